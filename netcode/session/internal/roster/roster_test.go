package roster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session/internal/wire"
)

func entry(serial, parent uint64) wire.Entry {
	return wire.Entry{Serial: serial, Parent: parent, Key: wire.Key{byte(serial)}, FanOut: 2}
}

// sample has had a member 3, who has left.
func sample(t *testing.T) *Roster {
	var r Roster
	_, _, err := r.Apply(&wire.Update{Whole: true, Version: 5, Put: []wire.Entry{entry(1, 0), entry(2, 1), entry(4, 2)}})
	require.NoError(t, err)
	return &r
}

func TestAnUpdateThatRewritesHistoryChangesNothing(t *testing.T) {
	for why, spoil := range map[string]func(*wire.Update){
		"another roster":        func(u *wire.Update) { u.Term[0]++ },
		"version 7":             func(u *wire.Update) { u.Version++ },
		"without its server":    func(u *wire.Update) { u.Remove = 1 },
		"serial 3 is not a new": func(u *wire.Update) { u.Put = []wire.Entry{entry(3, 1)} },
		"serial 6 is not a new": func(u *wire.Update) { u.Put = []wire.Entry{{Serial: 6, Key: wire.Key{2}}} },
		"changes hands":         func(u *wire.Update) { u.Put = []wire.Entry{{Serial: 2}} },
		"out of order":          func(u *wire.Update) { u.Put = []wire.Entry{entry(4, 1), entry(2, 1)} },
	} {
		r := sample(t)
		u := r.Next()
		spoil(u)
		_, _, err := r.Apply(u)
		assert.ErrorContains(t, err, why)
		assert.Equal(t, sample(t).Whole(), r.Whole())
	}
}

func TestACycleIsCutOffFromTheServer(t *testing.T) {
	r := sample(t)
	u := r.Next()
	u.Put = []wire.Entry{entry(2, 4)}
	_, _, err := r.Apply(u)
	require.NoError(t, err)
	assert.Equal(t, []*Member{r.Server()}, r.WithRoom())
	assert.Nil(t, r.BySerial(2).Below(r.Server()))
}
