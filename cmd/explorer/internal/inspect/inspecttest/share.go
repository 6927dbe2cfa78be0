package inspecttest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Share adds what co-op leaves in a profile: the branches "first" and "second",
// the merged branch "guest", and an action from the peer "ada" to Score.
func (s Story) Share(t testing.TB) {
	t.Helper()
	profile := journal.NewProfile(s.Config.Store)
	h, _, err := profile.Header(t.Context())
	require.NoError(t, err)
	h.Fork("first")
	guest := h
	guest.Fork("guest")
	h.Fork("second")
	h.NoteMerged(guest)
	h.Commit++

	var batch journal.Batch
	ids := worlditem.NewMinter(7)
	batch.Post(wigroup.SharedKey(), record.Action{
		ID: ids.Next(), Target: s.Score, Name: "loot", Args: pack.Map(nil, 0),
		Origin: record.Origin{Peer: "ada", Sender: s.Avatar, Group: s.Hero, Script: "purse", Seen: 2.5, Hops: 1},
	})
	_, err = profile.Commit(t.Context(), &batch, h)
	require.NoError(t, err)
}
