package world_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

func orExit(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// openExample opens an empty world that is loaded around a viewer at the origin.
func openExample(saves store.Store, kinds ...world.Kind) (*world.World, *world.Viewer) {
	w, err := world.Open(world.Config{Store: saves, Kinds: kinds, Synchronous: true, WorkBudget: 1000, Grace: -1})
	orExit(err)
	viewer, err := w.AddViewer("camera", world.Pos{})
	orExit(err)
	orExit(w.Settle(context.Background()))
	return w, viewer
}

func spawnExample(w *world.World, kind string) world.Item {
	item, err := w.Spawn(world.Spec{Kind: kind})
	orExit(err)
	return item
}

func playTicks(w *world.World, n int) {
	for range n {
		orExit(w.Update())
	}
}

type Lamp struct {
	Oil int
	Lit bool `hinterland:"burning"`
}

// Tick burns oil while a viewer is near.
func (l *Lamp) Tick(*world.Ctx) {
	if l.Lit {
		l.Oil--
		l.Lit = l.Oil > 0
	}
}

// What a game changes is there when it opens the profile again.
func Example() {
	kind := world.Kind{
		Name:         "Lamp",
		ActiveRadius: 48,
		Scripts:      []world.ScriptDef{world.Script("lamp", Lamp{Oil: 100})},
	}
	saves := store.NewMemory()
	w, _ := openExample(saves, kind)
	item := spawnExample(w, "Lamp")

	err := world.Edit(item, func(l *Lamp, _ *world.Ctx) { l.Lit = true })
	orExit(err)
	playTicks(w, 30)
	orExit(w.Close())

	w, _ = openExample(saves, kind)
	defer w.Close()
	for item := range world.Near[Lamp](w, world.Pos{}, 10) {
		lamp, _ := world.Get[Lamp](item)
		fmt.Println(item.Name(), "has", lamp.Oil)
	}
	// Output: Lamp-0 has 70
}

type Well struct{ Buckets int }

type DrawWater struct{ Buckets int }

func (well *Well) draw(_ *world.Ctx, d DrawWater) (left int, err error) {
	if d.Buckets > well.Buckets {
		return 0, errors.New("the well is too low")
	}
	well.Buckets -= d.Buckets
	return well.Buckets, nil
}

func ExampleAction() {
	script := world.Script("well", Well{Buckets: 3}, world.Action("well.draw", (*Well).draw))
	w, _ := openExample(nil, world.Kind{Name: "Well", Scripts: []world.ScriptDef{script}})
	defer w.Close()
	well := spawnExample(w, "Well")

	for range 2 {
		request := w.Send(well.ID(), DrawWater{Buckets: 2})
		orExit(w.Update())
		for _, ev := range w.Events() {
			if ev.Type == world.ActionDone && ev.Request == request {
				fmt.Println(ev.Result, ev.Err)
			}
		}
	}
	// Output:
	// 1 <nil>
	// <nil> the well is too low
}

type Bramble struct{ Berries int }

type PickBerries struct{}

func (b *Bramble) pick(ctx *world.Ctx, _ PickBerries) (picked int, err error) {
	picked, b.Berries = b.Berries, 0
	ctx.After(600, "ripen")
	return picked, nil
}

func (b *Bramble) OnTimer(*world.Ctx, string) { b.Berries = 5 }

// A timer that falls due while its item is unloaded fires when it returns.
func ExampleCtx_After() {
	script := world.Script("bramble", Bramble{Berries: 2}, world.Action("bramble.pick", (*Bramble).pick))
	w, viewer := openExample(nil, world.Kind{Name: "Bramble", Scripts: []world.ScriptDef{script}})
	defer w.Close()
	id := spawnExample(w, "Bramble").ID()
	w.Send(id, PickBerries{})
	playTicks(w, 1)

	for _, x := range []float64{100_000, 0} {
		orExit(viewer.MoveTo(world.Pos{X: x}))
		playTicks(w, 700)
		item, live := w.Item(id)
		bramble, _ := world.Get[Bramble](item)
		fmt.Println(live, bramble.Berries)
	}
	// Output:
	// false 0
	// true 5
}

type Trapdoor struct{}

func (*Trapdoor) OnActive(ctx *world.Ctx) {
	if err := ctx.Hold(ctx.Item().ChildGroup("cellar"), "someone is at the trapdoor"); err != nil {
		ctx.Warn(err)
	}
}

func (*Trapdoor) OnInactive(ctx *world.Ctx) { ctx.Release(ctx.Item().ChildGroup("cellar")) }

func ExampleCtx_Hold() {
	w, _ := openExample(nil, world.Kind{Name: "Trapdoor", Scripts: []world.ScriptDef{world.Script("trapdoor", Trapdoor{})}})
	defer w.Close()
	trapdoor := spawnExample(w, "Trapdoor")
	playTicks(w, 2)

	fmt.Println(w.Why(trapdoor.ChildGroup("cellar")))
	// Output:
	// chunk//0/0,0/Trapdoor-0:cellar is Loaded
	// held: Trapdoor-0: someone is at the trapdoor
}

type Pedlar struct{ Trading bool }

func (p *Pedlar) ReadyToUnload(*world.Ctx) error {
	if p.Trading {
		return errors.New("in the middle of a trade")
	}
	return nil
}

// An item can refuse to unload, and Why names it.
func ExampleWorld_Why() {
	w, viewer := openExample(nil, world.Kind{Name: "Pedlar", Scripts: []world.ScriptDef{world.Script("pedlar", Pedlar{Trading: true})}})
	defer w.Close()
	pedlar := spawnExample(w, "Pedlar")
	orExit(viewer.MoveTo(world.Pos{X: 100_000}))
	playTicks(w, 10)

	fmt.Println(w.Why(pedlar.Group()))
	// Output:
	// chunk//0/0,0 is PreparingToUnload
	// nothing holds it
	// the unloader of chunk//0/0,0 takes depth 0 next
	// blocked by Pedlar-0: in the middle of a trade
}

func ExampleMigrate() {
	saves := store.NewMemory()
	type OldTill struct{ Shillings int }
	w, _ := openExample(saves, world.Kind{Name: "Till", Scripts: []world.ScriptDef{world.Script("till", OldTill{Shillings: 3})}})
	id := spawnExample(w, "Till").ID()
	orExit(w.Close())

	type Till struct{ Pence int }
	script := world.Script("till", Till{}, world.Migrate[Till](1, func(fields world.Props) error {
		shillings, _ := fields["Shillings"].(int64)
		fields["Pence"] = 12 * shillings
		delete(fields, "Shillings")
		return nil
	}))

	w, _ = openExample(saves, world.Kind{Name: "Till", Scripts: []world.ScriptDef{script}})
	defer w.Close()
	item, _ := w.Item(id)
	fmt.Println(world.Get[Till](item))
	// Output: {36} true
}

// An item keeps its ID and state on its way into a container and out again.
func Example_container() {
	kinds := []world.Kind{
		{Name: "Basket", Scripts: []world.ScriptDef{scripts.Container{Capacity: 8}.Script()}},
		{Name: "Apple", Scripts: []world.ScriptDef{scripts.Portable{}.Script()}},
	}
	w, _ := openExample(nil, kinds...)
	defer w.Close()
	basket, apple := spawnExample(w, "Basket"), spawnExample(w, "Apple")

	w.Send(apple.ID(), scripts.PickUp{By: basket.ID()})
	playTicks(w, 2) // one for the apple to leave, and one for it to arrive
	held, _ := world.Get[scripts.Container](basket)
	fmt.Println(apple.Live(), held.Count("Apple"))

	w.Send(basket.ID(), scripts.Drop{Item: apple.ID(), At: world.Pos{X: 5}})
	playTicks(w, 1)
	apple, live := w.Item(apple.ID())
	fmt.Println(live, apple.Pos().X)
	// Output:
	// false 1
	// true 5
}
