package event

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/wigroup"
)

func published(l *Log) (types []Type) {
	l.Publish()
	for e := range l.Published() {
		types = append(types, e.Type)
	}
	return types
}

func TestEventsKeepTheirOrderAndLastOneFrame(t *testing.T) {
	var l Log
	l.Emit(Event{Type: GroupLoaded})
	*l.Item() = Item{Type: ItemAdded, Group: new(wigroup.Tree).Ensure(wigroup.SharedKey(), nil, "")}
	l.Emit(Event{Type: Saved})
	assert.Equal(t, []Type{GroupLoaded, ItemAdded, Saved}, published(&l))
	assert.Empty(t, published(&l))
}

func TestEachWarningIsGivenOnceUpToALimit(t *testing.T) {
	var l Log
	for i := range 4000 {
		l.Warn(fmt.Errorf("warning %d", i/2))
	}
	assert.Len(t, published(&l), 1001)
}

func TestTheFirstFailureStands(t *testing.T) {
	var l Log
	first := errors.New("first")
	l.Fail(nil)
	l.Fail(first)
	l.Fail(errors.New("second"))
	assert.Equal(t, first, l.Err())
}
