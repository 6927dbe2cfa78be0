package limitsuite

import (
	"context"
	"errors"

	"github.com/hinterland/hinterland/world"
)

type bullet struct{ DX, DY float64 }

func (b *bullet) Tick(ctx *world.Ctx) {
	_ = ctx.Item().MoveTo(ctx.Item().Pos().Add(b.DX, b.DY)) // it is gone long before the edge of the world
}

func moving() world.Config {
	return world.Config{Kinds: []world.Kind{
		{Name: "Ship", Carries: true, ActiveRadius: 128},
		{Name: "Crate", Findable: true},
		{Name: "Bullet", Transient: true, Scripts: []world.ScriptDef{world.Script("bullet", bullet{})}},
	}}
}

// voyage sails a ship with 10,000 crates, and a viewer beside it.
func voyage(t *trial) error {
	w := t.w
	v, err := w.AddViewer("crew", world.Pos{})
	if err = errors.Join(err, w.Settle(context.Background())); err != nil {
		return err
	}
	ship, err := w.Spawn(world.Spec{Kind: "Ship"})
	for n := 0; n < t.Size(10_000) && err == nil; n++ {
		_, err = w.SpawnIn(ship.ChildGroup(""), world.Spec{Kind: "Crate", Pos: scattered(n, 100)})
	}
	if err = errors.Join(err, w.Settle(context.Background()), w.Update(), w.Flush(context.Background())); err != nil {
		return err
	}
	frames := t.Size(600)
	errPlay := t.frames("sail", func(frame int) bool {
		err = errors.Join(ship.MoveTo(ship.Pos().Add(4, 0)), v.MoveTo(ship.Pos()))
		return frame < frames && err == nil
	})
	return errors.Join(err, errPlay)
}

// barrage fires 50 bullets on every tick, which keeps about 5,000 in flight.
func barrage(t *trial) error {
	w := t.w
	_, err := w.AddViewer("gunner", world.Pos{})
	if err = errors.Join(err, w.Settle(context.Background())); err != nil {
		return err
	}
	frames, fired := t.Size(600), 0
	errPlay := t.frames("fire", func(frame int) bool {
		for n := 0; n < 50 && err == nil; n++ {
			fired++
			_, err = w.Spawn(world.Spec{Kind: "Bullet", Scripts: []any{bullet{8, scattered(fired, 8).Y - 4}}})
		}
		return frame < frames && err == nil
	})
	t.note("in_flight", float64(w.Stats().Items))
	return errors.Join(err, errPlay)
}

// searches finds the nearest 100 of 100,000 saved crates, twice.
func searches(t *trial) error {
	w := t.w
	for n := range t.Size(100_000) {
		if _, err := w.Spawn(world.Spec{Kind: "Crate", Pos: scattered(n, 20_000)}); err != nil {
			return err
		}
	}
	if err := w.Flush(context.Background()); err != nil {
		return err
	}
	for _, phase := range []string{"first", "next"} {
		search := w.FindNearest("Crate", world.Pos{X: 9000, Y: 9000}, 1e6, 100)
		errPlay := t.until(phase, search.Done)
		if _, err := search.Result(); err != nil || errPlay != nil {
			return errors.Join(err, errPlay)
		}
	}
	return nil
}
