package assets

import (
	"math"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
)

const (
	boatSpeed = 1.6 // units a tick
	// StrokeTicks is how long one Row moves a boat, so it stops if its rower vanishes.
	StrokeTicks = 40
	foamTicks   = 36
)

// Row is the action that moves a boat. The zero Row stops it.
type Row struct{ Heading world.Vec }

// Rowboat goes where it is rowed, as far as the water reaches.
type Rowboat struct {
	Step world.Vec
	Left int // ticks of the stroke
}

func rowboatScript() world.ScriptDef {
	return world.Script("rowboat", Rowboat{}, world.Action("row", (*Rowboat).row))
}

func (b *Rowboat) row(_ *world.Ctx, r Row) (moving bool, err error) {
	*b = Rowboat{}
	if length := math.Hypot(r.Heading.X, r.Heading.Y); length > 0 {
		*b = Rowboat{world.Vec{X: r.Heading.X / length * boatSpeed, Y: r.Heading.Y / length * boatSpeed}, StrokeTicks}
	}
	return b.Left > 0, nil
}

// Tick is a hook.
func (b *Rowboat) Tick(ctx *world.Ctx) {
	if b.Left == 0 {
		return
	}
	b.Left--
	w, from := ctx.World(), ctx.Item().Pos()
	to := from
	for _, step := range [...]world.Vec{{X: b.Step.X}, {Y: b.Step.Y}} {
		const bow = 5 // steps ahead
		if afloat(w, to.Add(bow*step.X, bow*step.Y)) {
			to = to.Add(step.X, step.Y)
		}
	}
	if err := ctx.Item().MoveTo(to); err != nil {
		ctx.Warn(err)
	}
	if to != from && w.Tick()%6 == 0 {
		_, _ = w.Spawn(world.Spec{Kind: Foam, Pos: from}) // nobody misses it
	}
}

func afloat(w *world.World, p world.Pos) bool {
	fill, loaded := w.TileAt(GroundLayer, p)
	return loaded && fill.Value != 0 && flooded(fill.Value, p)
}

// foam fades away behind a boat.
type foam struct{}

// OnLoad is a hook.
func (*foam) OnLoad(ctx *world.Ctx) { ctx.After(foamTicks, "fade") }

// OnTimer is a hook.
func (*foam) OnTimer(ctx *world.Ctx, _ string) {
	if err := ctx.Item().Destroy(); err != nil {
		ctx.Warn(err)
	}
}

func boatKinds() []world.Kind {
	boat, wake := kind(Boat, art.Boat, houseRadius, rowboatScript()), kind(Foam, art.Foam, smallRadius, world.Script("foam", foam{}))
	boat.Carries, wake.Transient = true, true
	return []world.Kind{boat, wake, kind(Passenger, art.Villager, smallRadius)}
}

func hasMooring(x, y int64) bool { return (x+y)%3 == 0 }

// mooring puts a boat on the first water of a block that lies beside the shore.
func (d *Demo) mooring(items []world.Spec, b *block, area world.Rect) []world.Spec {
	if !hasMooring(b.x, b.y) {
		return items
	}
	for j := 1; j < blockTiles-1; j++ {
		for i := 1; i < blockTiles; i++ {
			if g, plain := b.plain(i, j); plain && g == art.Water && b.ground[j-1][i] == art.Sand {
				at := cornerPos(b.col+int64(i), b.row+int64(j)).Add(tileSize/2, 4)
				return appendInside(items, area, world.Spec{ID: d.idAt(streamBoats, b.x, b.y), Kind: Boat, Pos: at})
			}
		}
	}
	return items
}

func passengerOf(boat world.Owner) []world.Spec {
	return []world.Spec{{ID: boat.ID.Sub(0), Kind: Passenger, Pos: boat.Pos.Add(-8, 1)}}
}
