package storesuite

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// countingStore counts the bytes of the keys and values that it is handed.
type countingStore struct {
	store.Store
	bytes int
}

func (s *countingStore) Commit(ctx context.Context, writes []store.Write) error {
	for _, w := range writes {
		s.bytes += len(w.Key) + len(w.Value)
	}
	return s.Store.Commit(ctx, writes)
}

// randomCreature returns an item like the baseline's.
func randomCreature(chunk int, r *rand.Rand) world.Spec {
	return world.Spec{
		Kind: kindName(r.IntN(kindCount)), Pos: posInChunk(chunk, r),
		Scripts: []any{health{HP: r.Int32N(101), Max: 100}, brain{Mode: "idle", Timer: r.Float32() * 10}},
	}
}

// hotCommitBytes returns the most that any of 20 commits writes, each for one item of a crowded chunk.
func hotCommitBytes(o measure.Options) (most int, err error) {
	ctx, saves, l := context.Background(), &countingStore{Store: store.NewMemory()}, creatures(nil, false)
	w, err := world.Open(world.Config{Kinds: l.kinds, Store: saves, Budget: -1, Autosave: -1})
	if err != nil {
		return 0, err
	}
	defer w.Abandon()
	_, err = w.Pin(wigroup.ChunkKey("", 0, 0, 0), "benchmark")
	if err := errors.Join(err, w.Settle(ctx)); err != nil {
		return 0, err
	}
	r, items := rand.New(rand.NewPCG(3, 4)), make([]world.Item, o.Size(50_000))
	for i := range items {
		if items[i], err = w.Spawn(randomCreature(0, r)); err != nil {
			return 0, err
		}
	}
	err = errors.Join(w.Update(), w.Flush(ctx))
	for i := 0; i < 20 && err == nil; i++ {
		saves.bytes = 0
		err = errors.Join(l.change(items[r.IntN(len(items))]), w.Flush(ctx))
		most = max(most, saves.bytes)
	}
	return most, err
}
