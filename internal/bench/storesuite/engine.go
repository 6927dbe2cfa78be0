package storesuite

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// workload is some chunks of items to save, and then to load in a new world.
type workload struct {
	kinds  []world.Kind
	chunks int
	fill   func(w *world.World, chunk int) error
	read   func(item world.Item, into *result)
}

func runEngine(path string, groups [][]plainItem) (result, error) {
	var kinds []world.Kind
	for n := range kindCount {
		kinds = append(kinds, world.Kind{Name: kindName(n), Scripts: []world.ScriptDef{world.Script("health", health{}), world.Script("brain", brain{})}})
	}
	return workload{
		kinds: kinds, chunks: len(groups),
		fill: func(w *world.World, chunk int) error {
			for _, p := range groups[chunk] {
				if _, err := w.Spawn(world.Spec{Kind: p.Kind, Name: p.Name, Pos: world.Pos{X: p.X, Y: p.Y}, Scripts: []any{p.Health, p.Brain}}); err != nil {
					return err
				}
			}
			return nil
		},
		read: func(item world.Item, into *result) {
			h, _ := world.Get[health](item)
			b, _ := world.Get[brain](item)
			into.note(h, b)
		},
	}.run(path)
}

type blob struct{ State []byte }

// runBlobs is Luanti's workload: chunks of 50 items that hold 32 random bytes.
func runBlobs(path string, chunks int) (result, error) {
	random := rand.NewChaCha8([32]byte{})
	r := rand.New(random)
	return workload{
		kinds: []world.Kind{{Name: "Thing", Scripts: []world.ScriptDef{world.Script("blob", blob{})}}}, chunks: chunks,
		fill: func(w *world.World, chunk int) error {
			x, y := chunkCorner(chunk)
			for range 50 {
				b := blob{make([]byte, 32)}
				_, errRead := random.Read(b.State)
				_, err := w.Spawn(world.Spec{Kind: "Thing", Pos: world.Pos{X: x + r.Float64()*chunkSize, Y: y + r.Float64()*chunkSize}, Scripts: []any{b}})
				if err = errors.Join(errRead, err); err != nil {
					return err
				}
			}
			return nil
		},
		read: func(item world.Item, into *result) {
			if b, _ := world.Get[blob](item); len(b.State) == 32 {
				into.items++
			}
		},
	}.run(path)
}

func (l workload) run(path string) (r result, err error) {
	ctx := context.Background()
	err = l.with(path, func(w *world.World, saves *bolt.Store) error {
		if err := errors.Join(w.Flush(ctx), l.loadAll(w)); err != nil {
			return err
		}
		for chunk := range l.chunks {
			if err := l.fill(w, chunk); err != nil {
				return err
			}
		}
		if err := w.Stream(); err != nil {
			return err
		}
		empty := saves.Size()
		runtime.GC()
		start := time.Now()
		err := w.Flush(ctx)
		r.save, r.bytes = time.Since(start), saves.Size()-empty
		return err
	})
	if err != nil {
		return r, err
	}
	err = l.with(path, func(w *world.World, _ *bolt.Store) error {
		runtime.GC()
		start := time.Now()
		err := l.loadAll(w)
		for item := range w.All() {
			l.read(item, &r)
		}
		r.load = time.Since(start)
		return err
	})
	return r, err
}

func (l workload) with(path string, play func(*world.World, *bolt.Store) error) error {
	saves, err := bolt.Open(path)
	if err != nil {
		return err
	}
	defer saves.Close()
	w, err := world.Open(world.Config{Store: saves, Kinds: l.kinds, Budget: -1, Autosave: -1})
	if err != nil {
		return err
	}
	return errors.Join(play(w, saves), w.Close())
}

// loadAll pins the chunks, and waits until they are in.
func (l workload) loadAll(w *world.World) error {
	for n := range l.chunks {
		if _, err := w.Pin(wigroup.ChunkKey("", 0, int64(n%rowLength), int64(n/rowLength)), "benchmark"); err != nil {
			return err
		}
	}
	return w.Settle(context.Background())
}
