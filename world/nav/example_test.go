package nav_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/internal/testkit/gridland"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

var solids = &nav.Rules{
	Layers: map[string]nav.TileRule{
		"walls": nav.Values(map[int32]nav.Terrain{
			1: {Block: nav.Wall},
			2: {Block: nav.OneWay}, // a platform
			3: {Cost: 8},           // a swamp
			4: {Block: nav.Low},    // water
		}),
	},
	Items: map[string]nav.ItemRule{
		"Tree": nav.Footprint(worlditem.XYWH(-4, -4, 8, 8)),
		"Door": door,
	},
	Fenced: true,
}

type Door struct{ Open bool }

func door(item nav.Item) nav.Terrain {
	if d, _ := nav.Script[Door](item); d.Open {
		return nav.Terrain{}
	}
	return nav.Terrain{Block: nav.Wall} // with no Shapes, its whole Look
}

type Wolf struct{ Prey world.ID }

func (wolf *Wolf) Tick(ctx *world.Ctx) {
	if prey, ok := ctx.World().Item(wolf.Prey); ok {
		goal := nav.Goal{To: prey.Pos(), Body: nav.Circle(6), Speed: 1.5, Within: 16}
		nav.For(ctx.World(), solids).Walk(ctx.Item(), goal)
	}
}

func kinds() []world.Kind {
	square := world.Look{Bounds: worlditem.XYWH(-8, -8, 16, 16)}
	return []world.Kind{
		{Name: "Player"},
		{Name: "Tree", Look: square},
		{Name: "Door", Look: square, Scripts: []world.ScriptDef{world.Script("door", Door{})}},
		{Name: "Wolf", ActiveRadius: 400, Scripts: []world.ScriptDef{world.Script("wolf", Wolf{})}},
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// open plays a picture of cells that are 16 wide, with the player in the one at its top left.
func open(picture string) (*world.World, *world.Viewer) {
	w := must(world.Open(world.Config{Source: gridland.Draw(picture), Kinds: kinds(), Synchronous: true, WorkBudget: 4000}))
	me := must(w.AddPlayer(context.Background(), "me", world.Spec{Kind: "Player", Pos: world.Pos{X: 8, Y: 8}}))
	check(w.Settle(context.Background()))
	return w, me
}

const yard = `
	...#....
	...#....
	...#....
	........`

func ExampleMap_Move() {
	w, me := open(yard)
	defer w.Close()

	ground := nav.For(w, solids)
	moved := ground.Move(nav.Box(12, 12), me.Pos(), world.Vec{X: 100, Y: 20})
	check(me.MoveTo(moved.Pos))

	fmt.Println(moved.Pos, moved.Right, moved.Hit.Layer, moved.Hit.Cell)
	// Output: (42.0, 28.0) true walls (56.0, 8.0)
}

func ExampleMap_Move_platformer() {
	w, me := open(`
		....
		....
		2222
		....
		####`)
	defer w.Close()
	ground := nav.For(w, solids)
	hero := nav.Body{Bounds: worlditem.XYWH(-4, -8, 8, 8)} // it stands on its position
	var velocity world.Vec
	play := func(jump, down bool) {
		hero.Drop = down
		velocity.Y += 0.5
		moved := ground.Move(hero, me.Pos(), velocity)
		if moved.Below || moved.Above {
			velocity.Y = 0
		}
		if moved.Below && jump {
			velocity.Y = -7
		}
		check(me.MoveTo(moved.Pos))
	}
	for _, key := range []string{"none", "down", "jump"} {
		for tick := range 60 {
			play(key == "jump" && tick == 0, key == "down")
		}
		fmt.Println(key, me.Pos().Y)
	}
	// Output:
	// none 32
	// down 64
	// jump 32
}

func ExampleMap_Ray() {
	w, me := open(`
		..4...#.
		........`)
	defer w.Close()
	ground := nav.For(w, solids)
	guard := world.Pos{X: 120, Y: 8}

	if hit, ok := ground.Ray(me.Pos(), world.Vec{X: 500}); ok {
		fmt.Println("the shot lands at", hit.Pos, "in the cell at", hit.Cell)
	}
	fmt.Println("the guard sees me:", ground.CanSee(guard, me.Pos()))
	// Output:
	// the shot lands at (96.0, 8.0) in the cell at (104.0, 8.0)
	// the guard sees me: false
}

func ExampleMap_Walk() {
	w, me := open(yard)
	defer w.Close()
	wolf := must(w.Spawn(world.Spec{Kind: "Wolf", Pos: world.Pos{X: 120, Y: 8}, Scripts: []any{Wolf{Prey: me.Avatar().ID()}}}))
	for range 120 {
		check(w.Update())
	}
	fmt.Println(wolf.Pos().Dist(me.Pos()) <= 16)
	// Output: true
}

func ExampleMap_Find() {
	w, me := open(yard)
	defer w.Close()
	ground := nav.For(w, solids)

	path := ground.Find(nav.Request{From: me.Pos(), To: world.Pos{X: 120, Y: 8}, Body: nav.Box(12, 12)})
	for path.Status() == nav.Searching {
		check(w.Update())
	}
	fmt.Println(path.Status(), path.Points())

	check(w.SetTile("walls", world.Pos{X: 56, Y: 56}, tile.Fill{Value: 1}))
	check(w.Settle(context.Background()))
	fmt.Println(path.Status())
	// Output:
	// Found [{8 8} {40 56} {72 56} {120 8}]
	// Blocked
}

func ExampleScript() {
	w, me := open(yard)
	defer w.Close()
	gate := must(w.Spawn(world.Spec{Kind: "Door", Pos: world.Pos{X: 56, Y: 56}}))
	for _, open := range []bool{false, true} {
		check(world.Edit(gate, func(d *Door, _ *world.Ctx) { d.Open = open }))
		path := nav.For(w, solids).Find(nav.Request{From: me.Pos(), To: world.Pos{X: 120, Y: 8}})
		check(w.Settle(context.Background()))
		fmt.Println(path.Status())
	}
	// Output:
	// NoWay
	// Found
}

func ExampleTerrain() {
	w, me := open(`
		.333.
		.333.
		.....`)
	defer w.Close()
	ground := nav.For(w, solids)

	path := ground.Find(nav.Request{From: me.Pos(), To: world.Pos{X: 72, Y: 8}, EveryCell: true})
	check(w.Settle(context.Background()))
	fmt.Println(path.Points())
	fmt.Println(ground.Cost(world.Pos{X: 40, Y: 8}))
	// Output:
	// [{8 8} {8 24} {24 40} {40 40} {56 40} {72 24} {72 8}]
	// 8
}
