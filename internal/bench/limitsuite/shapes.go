package limitsuite

import (
	"context"
	"errors"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

type pebble struct{ Weight int }

// nest keeps its child group loaded.
type nest struct{}

func (*nest) OnLoad(ctx *world.Ctx) {
	_ = ctx.Hold(ctx.Item().ChildGroup(""), "it is a nest") // the trial waits for the group
}

func bare() world.Config {
	return world.Config{Kinds: []world.Kind{
		{Name: "Pebble", Scripts: []world.ScriptDef{world.Script("pebble", pebble{})}},
		{Name: "Nest", Scripts: []world.ScriptDef{world.Script("nest", nest{})}},
	}}
}

var firstChunk = wigroup.ChunkKey("", 0, 0, 0)

// scattered returns the nth place of an even spread over a square.
func scattered(n int, side float64) world.Pos {
	fraction := func(step uint32) float64 { return float64(uint32(n)*step) / (1 << 32) }
	return world.Pos{X: side * fraction(3242174889), Y: side * fraction(2447445414)}
}

// cycle fills the first chunk, and then times its saving, unloading and loading.
func (t *trial) cycle(fill func() error) error {
	w, ctx := t.w, context.Background()
	pin, err := w.Pin(firstChunk, "benchmark")
	if err = errors.Join(err, w.Settle(ctx)); err != nil {
		return err
	}
	if err := errors.Join(fill(), w.Settle(ctx), w.Update(), w.Update()); err != nil {
		return err
	}
	full := w.Stats()
	if err := t.until("save", w.Save().Done); err != nil {
		return err
	}
	pin.Release()
	if err := t.until("unload", func() bool { return w.Stats().Items == 0 }); err != nil {
		return err
	}
	if _, err := w.Pin(firstChunk, "benchmark"); err != nil {
		return err
	}
	return t.until("load", func() bool { s := w.Stats(); return s.Items == full.Items && s.Groups == full.Groups && s.Loading == 0 })
}

func bigGroup(t *trial) error {
	return t.cycle(func() error { return t.scatter("Pebble", t.Size(100_000), 256) })
}

func siblings(t *trial) error {
	return t.cycle(func() error { return t.scatter("Nest", t.Size(10_000), 256) })
}

func deepTree(t *trial) error {
	return t.cycle(func() error {
		key := firstChunk
		for range t.Size(1000) {
			item, err := t.w.SpawnIn(key, world.Spec{Kind: "Nest"})
			if err = errors.Join(err, t.w.Settle(context.Background())); err != nil {
				return err
			}
			key = item.ChildGroup("")
		}
		return nil
	})
}

func (t *trial) scatter(kind string, count int, side float64) error {
	for n := range count {
		if _, err := t.w.Spawn(world.Spec{Kind: kind, Pos: scattered(n, side)}); err != nil {
			return err
		}
	}
	return nil
}

// million walks a viewer among a million resident items.
func million(t *trial) error {
	const side = 64 * 256
	w, ctx, before := t.w, context.Background(), measure.LiveHeap()
	_, errPin := w.PinArea("", world.Rect{Max: world.Vec{X: side, Y: side}}, "benchmark")
	v, err := w.AddViewer("walker", world.Pos{X: side / 2, Y: side / 2})
	if err = errors.Join(errPin, err, w.Settle(ctx)); err != nil {
		return err
	}
	if err := errors.Join(t.scatter("Pebble", t.Size(1_000_000), side), w.Flush(ctx), w.Settle(ctx), w.Update(), w.Update()); err != nil {
		return err
	}
	t.note("heap_bytes_per_item", (measure.LiveHeap()-before)/float64(w.Stats().Items))
	return t.frames("walk", func(frame int) bool { return frame < t.Size(600) && v.MoveTo(v.Pos().Add(2, 0)) == nil })
}
