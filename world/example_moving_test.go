package world_test

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/world"
)

type Ferry struct{ Speed float64 }

type Steer struct{ Speed float64 }

func (f *Ferry) steer(_ *world.Ctx, s Steer) (was float64, err error) {
	was, f.Speed = f.Speed, s.Speed
	return was, nil
}

func (f *Ferry) Tick(ctx *world.Ctx) {
	if err := ctx.Item().MoveTo(ctx.Item().Pos().Add(f.Speed, 0)); err != nil {
		ctx.Warn(err)
	}
}

func enter(kinds ...world.Kind) (*world.World, *world.Viewer) {
	w, err := world.Open(world.Config{Kinds: append(kinds, world.Kind{Name: "Hero"}, world.Kind{Name: "Crate"}), Synchronous: true})
	orExit(err)
	me, err := w.AddPlayer(context.Background(), "Ada", world.Spec{Kind: "Hero"})
	orExit(err)
	orExit(w.Settle(context.Background()))
	return w, me
}

func ExampleItem_Board() {
	kind := world.Kind{
		Name:    "Ferry",
		Carries: true,
		Scripts: []world.ScriptDef{world.Script("ferry", Ferry{}, world.Action("ferry.steer", (*Ferry).steer))},
	}
	w, me := enter(kind)
	defer w.Abandon()

	ferry, err := w.Spawn(world.Spec{Kind: "Ferry", Pos: me.Pos().Add(10, 0)})
	orExit(err)
	crate, err := w.SpawnIn(ferry.ChildGroup(""), world.Spec{Kind: "Crate", Pos: ferry.Pos().Add(5, 0)})
	orExit(err)
	orExit(me.Avatar().Board(ferry))
	w.Send(ferry.ID(), Steer{Speed: 2})

	orExit(w.Settle(context.Background()))
	for range 100 {
		orExit(w.Update())
	}
	fmt.Println(me.Pos().X, ferry.Pos().X, crate.Pos().X)
	// Output: 200 210 215
}

type Arrow struct{ DX, DY float64 }

func (a *Arrow) Tick(ctx *world.Ctx) {
	if err := ctx.Item().MoveTo(ctx.Item().Pos().Add(a.DX, a.DY)); err != nil {
		ctx.Warn(err)
	}
}

func ExampleKind_transient() {
	kind := world.Kind{Name: "Arrow", Transient: true, Scripts: []world.ScriptDef{world.Script("arrow", Arrow{})}}
	w, me := enter(kind)
	defer w.Abandon()

	arrow, err := w.Spawn(world.Spec{Kind: "Arrow", Pos: me.Pos(), Scripts: []any{Arrow{DX: 12}}})
	orExit(err)
	for arrow.Live() {
		orExit(w.Update())
	}
	fmt.Println("It has flown out of the loaded land.")
	// Output: It has flown out of the loaded land.
}
