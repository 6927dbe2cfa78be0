package journal_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

func TestAParallelCommitWritesTheSameBytes(t *testing.T) {
	var batch journal.Batch
	r, minter := rand.New(rand.NewPCG(1, 2)), worlditem.NewMinter(1)
	for batch.Size() < 4<<20 {
		item := worlditem.StackItem{ID: minter.Next(), Kind: "Pebble", Pos: worlditem.Pos{X: r.Float64()}, Tracked: r.IntN(50) == 0}
		batch.Put(wigroup.ChunkKey("", 0, r.Int64N(300), 0), item.ID, codec.AppendItem(nil, &item, 0))
	}
	plain, parallel := store.NewMemory(), store.NewMemory()
	_, err := journal.NewProfile(plain).Commit(t.Context(), &batch, record.Header{})
	require.NoError(t, err)
	_, err = journal.NewProfile(parallel).CommitParallel(t.Context(), &batch, record.Header{})
	require.NoError(t, err)

	entries := func(s store.Store) (all []store.Entry) {
		require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
			all = append(all, e)
			return nil
		}))
		return all
	}
	require.Greater(t, len(entries(plain)), 300)
	require.Equal(t, entries(plain), entries(parallel))
}
