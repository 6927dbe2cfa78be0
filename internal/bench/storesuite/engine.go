package storesuite

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// workload is some items to save, to change and save again, and then to load in a new world.
type workload struct {
	kinds  []world.Kind
	chunks int
	specs  []world.Spec
	change func(item world.Item) error
	read   func(item world.Item, into *checksum)
}

// creatures is the baseline's items. Only tracked ones have rows in the index.
func creatures(groups [][]plainItem, tracked bool) *workload {
	l := &workload{chunks: len(groups)}
	for n := range kindCount {
		l.kinds = append(l.kinds, world.Kind{Name: kindName(n), Scripts: []world.ScriptDef{world.Script("health", health{}), world.Script("brain", brain{})}})
	}
	for _, p := range slices.Concat(groups...) {
		l.specs = append(l.specs, world.Spec{Kind: p.Kind, Name: p.Name, Pos: world.Pos{X: p.X, Y: p.Y}, Scripts: []any{p.Health, p.Brain}, Tracked: tracked})
	}
	l.change = func(item world.Item) error {
		return world.Edit(item, func(h *health, _ *world.Ctx) { h.HP -= damage })
	}
	l.read = func(item world.Item, into *checksum) {
		h, _ := world.Get[health](item)
		b, _ := world.Get[brain](item)
		into.add(h, b)
	}
	return l
}

type blob struct{ State []byte }

// blobs is Luanti's workload: chunks of 50 items that hold 32 random bytes.
func blobs(chunks int) *workload {
	l := &workload{kinds: []world.Kind{{Name: "Thing", Scripts: []world.ScriptDef{world.Script("blob", blob{})}}}, chunks: chunks}
	source := rand.NewChaCha8([32]byte{})
	for n := range chunks * 50 {
		b := blob{make([]byte, 32)}
		_, _ = source.Read(b.State) // it never fails
		l.specs = append(l.specs, world.Spec{Kind: "Thing", Pos: posInChunk(n/50, rand.New(source)), Scripts: []any{b}})
	}
	l.change = func(world.Item) error { return nil }
	l.read = func(item world.Item, into *checksum) {
		if b, _ := world.Get[blob](item); len(b.State) == 32 {
			into.items++
		}
	}
	return l
}

func (l *workload) run(o measure.Options, profile string) (r result, err error) {
	ctx, cfg := context.Background(), world.Config{Kinds: l.kinds, Budget: -1, Autosave: -1}
	err = o.Play(profile, cfg, func(w *world.World, saves *bolt.Store) error {
		if err := errors.Join(w.Flush(ctx), l.loadAll(w)); err != nil {
			return err
		}
		empty := saves.Size()
		for _, spec := range l.specs {
			if _, err := w.Spawn(spec); err != nil {
				return err
			}
		}
		l.specs = nil // or the collector would go through them while the clock runs
		if err := errors.Join(w.Stream(), w.Flush(ctx)); err != nil {
			return err
		}
		r.bytes = saves.Size() - empty
		for item := range w.All() {
			if err := l.change(item); err != nil {
				return err
			}
		}
		r.save, err = timed(func() error { return w.Flush(ctx) })
		return err
	})
	if err != nil {
		return r, err
	}
	err = o.Play(profile, cfg, func(w *world.World, _ *bolt.Store) error {
		r.load, err = timed(func() error {
			err := l.loadAll(w)
			for item := range w.All() {
				l.read(item, &r.checksum)
			}
			return err
		})
		return err
	})
	return r, err
}

// loadAll pins the chunks, and waits until they are in.
func (l *workload) loadAll(w *world.World) error {
	for n := range l.chunks {
		if _, err := w.Pin(wigroup.ChunkKey("", 0, int64(n%rowLength), int64(n/rowLength)), "benchmark"); err != nil {
			return err
		}
	}
	return w.Settle(context.Background())
}
