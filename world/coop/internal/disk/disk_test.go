package disk

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/store"
)

func TestFailedJobIsTriedAgainAndHoldsBackTheRest(t *testing.T) {
	var log []string
	failure := store.ErrFull
	q := NewQueue(Config{Inline: true, RetryAfter: 10, Failed: func(error) { log = append(log, "failed") }})
	q.Add(Job{Run: func(context.Context) error { return failure }, Done: func() { log = append(log, "first") }})
	q.Add(Job{Done: func() { log = append(log, "cancelled") }, Cancelled: func() bool { return true }})
	q.Add(Job{Done: func() { log = append(log, "last") }})
	q.Step(0)
	failure = nil
	q.Step(9)
	assert.Equal(t, []string{"failed"}, log)
	q.Step(10)
	assert.Equal(t, []string{"failed", "first", "last"}, log)
	assert.False(t, q.Busy())
}
