// Package generator_test is the Source of docs/generators.md: an endless galaxy.
package generator_test

import (
	"context"
	"errors"
	"fmt"
	"image/color"
	"log"
	"math"
	"math/rand/v2"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

type galaxy struct{ seed uint64 }

func (g galaxy) Describe(context.Context) (world.Info, error) {
	return world.Info{ID: fmt.Sprint("galaxy/", g.seed), Title: "Galaxy"}, nil
}

func (g galaxy) Load(_ context.Context, req world.Request) (c world.Content, err error) {
	if req.Owner.Kind == "Star" {
		c.Items = stations(req.Owner)
	}
	if req.Takes("Star", 0) {
		c.Items = append(c.Items, g.stars(req.Space, req.Bounds)...)
	}
	if req.TakesTiles() {
		c.Tiles = []tile.Patch{g.dust(req.Bounds)}
	}
	return c, nil
}

func (galaxy) Tileset(string) tile.Set { return nil }

// at returns the random numbers of one cell of a grid.
func (g galaxy) at(col, row int32) *rand.Rand {
	return rand.New(rand.NewPCG(g.seed, uint64(uint32(col))<<32|uint64(uint32(row))))
}

const sector = 1000

func (g galaxy) stars(space string, area world.Rect) (stars []world.Spec) {
	for y := math.Floor(area.Min.Y / sector); y*sector < area.Max.Y; y++ {
		for x := math.Floor(area.Min.X / sector); x*sector < area.Max.X; x++ {
			r := g.at(int32(x), int32(y))
			stars = append(stars, world.Spec{
				ID:   worlditem.AuthoredID(fmt.Sprintf("star/%s/%.0f,%.0f", space, x, y)),
				Kind: "Star",
				Pos:  world.Pos{Space: space, X: (x + r.Float64()) * sector, Y: (y + r.Float64()) * sector},
			})
		}
	}
	return stars
}

func stations(star world.Owner) []world.Spec {
	return []world.Spec{
		{ID: star.ID.Sub(0), Kind: "Station", Pos: star.Pos.Add(-60, 0), Props: world.Props{"Ore": 10}},
		{ID: star.ID.Sub(1), Kind: "Station", Pos: star.Pos.Add(90, 0), Props: world.Props{"Ore": 25}},
	}
}

var dustLayer = &tile.Layer{
	Name:    "Dust",
	Order:   -1,
	Grid:    tile.Grid{CellSize: world.Vec{X: 32, Y: 32}},
	Palette: map[int32]color.NRGBA{1: {R: 40, G: 30, B: 80, A: 255}},
}

func (g galaxy) dust(area world.Rect) tile.Patch {
	patch := tile.Patch{Layer: dustLayer}
	left, top := dustLayer.Grid.CellAt(area.Min)
	right, bottom := dustLayer.Grid.CellAt(area.Max)
	for row := top; row <= bottom; row++ {
		for col := left; col <= right; col++ {
			if area.Contains(dustLayer.Grid.Center(col, row)) && g.at(col, row).IntN(4) == 0 {
				patch.Cells = append(patch.Cells, tile.Cell{Col: col, Row: row, Fill: tile.Fill{Value: 1}})
			}
		}
	}
	return patch
}

type Market struct{ Ore int }

var kinds = []world.Kind{
	{Name: "Star", ActiveRadius: 400, Scripts: []world.ScriptDef{scripts.Location{}.Script()}},
	{Name: "Station", Scripts: []world.ScriptDef{world.Script("market", Market{})}},
}

// visit flies to the star of the first sector, and takes one ore from each of its stations.
func visit(saves store.Store) (err error) {
	g := galaxy{seed: 1}
	w, err := world.Open(world.Config{Source: g, Store: saves, Kinds: kinds})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()

	star := g.stars("", worlditem.XYWH(0, 0, sector, sector))[0].Pos
	if _, err = w.AddViewer("ship", star); err == nil {
		err = w.Settle(context.Background())
	}
	for station := range world.Near[Market](w, star, 100) {
		err = errors.Join(err, world.Edit(station, func(m *Market, _ *world.Ctx) {
			fmt.Println("ore:", m.Ore)
			m.Ore--
		}))
	}
	dusty := false
	for _, fill := range w.TilesIn("Dust", "", worlditem.XYWH(star.X, star.Y, 256, 256)) {
		dusty = dusty || fill.Value == 1
	}
	fmt.Println("dust:", dusty)
	return err
}

// The second visit finds the same galaxy, less what the first took.
func Example() {
	saves := store.NewMemory()
	if err := errors.Join(visit(saves), visit(saves)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ore: 10
	// ore: 25
	// dust: true
	// ore: 9
	// ore: 24
	// dust: true
}
