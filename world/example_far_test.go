package world_test

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/testkit/gridland"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/worlditem"
)

const day = 24_000

// Smelter makes an ingot from each ore in 600 ticks.
type Smelter struct{ Ore, Ingots, Heat int64 }

func (s *Smelter) Tick(ctx *world.Ctx) { s.OnElapsed(ctx, 1) }

func (s *Smelter) OnElapsed(_ *world.Ctx, ticks int64) {
	s.Heat += min(ticks, s.Ore*600-s.Heat)
	done := s.Heat / 600
	s.Ore, s.Ingots, s.Heat = s.Ore-done, s.Ingots+done, s.Heat%600
}

type Petard struct{}

type Light struct{ Fuse int64 }

func (*Petard) light(ctx *world.Ctx, l Light) (bool, error) {
	return true, ctx.WakeAfter(l.Fuse, "bang")
}

func (*Petard) OnTimer(ctx *world.Ctx, _ string) {
	fmt.Println("bang at", ctx.Item().Pos(), "late by", ctx.Late())
	if err := ctx.Item().Destroy(); err != nil {
		ctx.Warn(err)
	}
}

// Milkmaid walks to market each morning, and home each evening.
type Milkmaid struct {
	Road     []world.Vec // from where she is to where she goes next
	Arrivals int
}

func (m *Milkmaid) OnTimer(ctx *world.Ctx, _ string) {
	ctx.Repeat(day / 2)
	if err := ctx.Item().StartJourney(m.Road, 1); err != nil {
		ctx.Warn(err)
	}
}

func (m *Milkmaid) OnJourneyEnd(*world.Ctx) {
	m.Arrivals++
	slices.Reverse(m.Road)
}

type Beacon struct{ Lit bool }

type Kindle struct{}

func (b *Beacon) kindle(*world.Ctx, Kindle) (wasLit bool, err error) {
	wasLit, b.Lit = b.Lit, true
	return wasLit, nil
}

// openVale opens a strip of land with a wall across most of it, and a player at its west end.
func openVale() (*world.World, *world.Viewer) {
	half := strings.Repeat(".", 200)
	w, err := world.Open(world.Config{
		Source: gridland.Draw(strings.Repeat(half+"#"+half+"\n", 3) + half + "." + half),
		Kinds: []world.Kind{
			{Name: "Hero", Scripts: []world.ScriptDef{scripts.Container{Capacity: 8}.Script()}},
			{Name: "Smelter", ActiveRadius: 48, Scripts: []world.ScriptDef{world.Script("smelter", Smelter{Ore: 20})}},
			{Name: "Petard", Scripts: []world.ScriptDef{scripts.Portable{}.Script(), world.Script("petard", Petard{}, world.Action("petard.light", (*Petard).light))}},
			{Name: "Milkmaid", Scripts: []world.ScriptDef{world.Script("milkmaid", Milkmaid{})}},
			{Name: "Beacon", Scripts: []world.ScriptDef{world.Script("beacon", Beacon{}, world.Action("beacon.kindle", (*Beacon).kindle))}},
		},
		Synchronous: true,
	})
	orExit(err)
	hero, err := w.AddPlayer(context.Background(), "hero", world.Spec{Kind: "Hero"})
	orExit(err)
	orExit(w.Settle(context.Background()))
	return w, hero
}

func spawnHere(w *world.World, kind string) world.Item {
	item, err := w.Spawn(world.Spec{Kind: kind, Pos: world.Pos{X: 8, Y: 8}})
	orExit(err)
	return item
}

func runTicks(w *world.World, ticks int) {
	for range ticks {
		orExit(w.Update())
	}
}

func leapTo(w *world.World, hero *world.Viewer, to world.Pos) {
	orExit(hero.MoveTo(to))
	orExit(w.Settle(context.Background()))
}

func sleepUntil(w *world.World, morning int64) {
	orExit(w.SkipTo(morning))
	for _, asleep := w.Skipping(); asleep; _, asleep = w.Skipping() {
		orExit(w.Update()) // and draw the night sky
	}
}

func Example_furnace() {
	w, hero := openVale()
	defer w.Close()
	id := spawnHere(w, "Smelter").ID()
	runTicks(w, 100)
	leapTo(w, hero, world.Pos{X: 6000})
	runTicks(w, 5900)
	leapTo(w, hero, world.Pos{})

	item, _ := w.Item(id)
	smelter, _ := world.Get[Smelter](item)
	fmt.Printf("%+v\n", smelter)
	// Output: {Ore:10 Ingots:10 Heat:0}
}

func ExampleCtx_WakeAfter() {
	w, hero := openVale()
	defer w.Close()
	petard := spawnHere(w, "Petard")

	w.Send(petard.ID(), Light{Fuse: 180})
	w.Send(petard.ID(), scripts.PickUp{By: hero.Avatar().ID()})
	runTicks(w, 1)
	fmt.Println("live:", petard.Live())
	leapTo(w, hero, world.Pos{X: 3000})
	runTicks(w, 180)

	pocket, _ := world.Get[scripts.Container](hero.Avatar())
	fmt.Println("in the pocket:", pocket.Count("Petard"))
	// Output:
	// live: false
	// bang at (3000.0, 0.0) late by 0
	// in the pocket: 0
}

var valeWalls = &nav.Rules{Layers: map[string]nav.TileRule{"walls": nav.Values(map[int32]nav.Terrain{1: {Block: nav.Wall}})}, Fenced: true}

func ExampleItem_StartJourney() {
	w, hero := openVale()
	defer w.Close()
	maid, market := spawnHere(w, "Milkmaid"), world.Pos{X: 6008, Y: 8}

	path := nav.For(w, valeWalls).Find(nav.Request{From: maid.Pos(), To: market, Body: nav.Circle(6)})
	orExit(w.Settle(context.Background())) // or play on until path.Status() is nav.Found
	orExit(world.Edit(maid, func(m *Milkmaid, ctx *world.Ctx) {
		m.Road = path.Points()
		orExit(ctx.WakeAfter(day/4, "set out"))
	}))

	// On the third morning she is half way there.
	sleepUntil(w, 2*day+day/4+3000)
	travellers := w.Travellers("", worlditem.XYWH(0, 0, 10_000, 100)).Result()
	for _, t := range travellers {
		fmt.Printf("a %s at %.0f, bound for %v\n", t.Kind, t.Pos.X, t.Destination)
	}

	leapTo(w, hero, travellers[0].Pos)
	met, _ := w.Item(travellers[0].ID)
	m, _ := world.Get[Milkmaid](met)
	fmt.Println(met.Pos() == travellers[0].Pos, m.Arrivals)
	// Output:
	// a Milkmaid at 3007, bound for (6008.0, 8.0)
	// true 4
}

func ExampleWorld_Post() {
	w, hero := openVale()
	defer w.Close()
	beacon := spawnHere(w, "Beacon")
	address := beacon.Address()
	leapTo(w, hero, world.Pos{X: 6000})
	runTicks(w, 600)
	fmt.Println("live:", beacon.Live())

	request := w.Post(address, Kindle{})
	for answered := false; !answered; {
		orExit(w.Update())
		for _, ev := range w.Events() {
			if ev.Type == world.ActionDone && ev.Request == request {
				fmt.Println(ev.Result, ev.Err)
				answered = true
			}
		}
	}
	// Output:
	// live: false
	// false <nil>
}

func ExampleWorld_SkipTo() {
	w, _ := openVale()
	defer w.Close()
	item := spawnHere(w, "Smelter")

	sleepUntil(w, w.Tick()+day/3)
	smelter, _ := world.Get[Smelter](item)
	fmt.Printf("%d %+v\n", w.Tick(), smelter)
	// Output: 8000 {Ore:7 Ingots:13 Heat:200}
}
