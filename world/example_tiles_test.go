package world_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// cave is solid rock for ever, on the layer "Rock". A cell's Value is its ore.
type cave struct{}

var rockLayer = &tile.Layer{Name: "Rock", Grid: tile.Grid{CellSize: world.Vec{X: 16, Y: 16}}}

func (cave) Describe(context.Context) (world.Info, error) { return world.Info{ID: "cave"}, nil }
func (cave) Tileset(string) tile.Set                      { return nil }

func (cave) Load(_ context.Context, req world.Request) (c world.Content, err error) {
	if !req.TakesTiles() {
		return c, nil
	}
	patch := tile.Patch{Layer: rockLayer}
	left, top := rockLayer.Grid.CellAt(req.Bounds.Min)
	for i := range int32(16 * 16) {
		patch.Cells = append(patch.Cells, tile.Cell{Col: left + i%16, Row: top + i/16, Fill: tile.Fill{Value: 3}})
	}
	return world.Content{Tiles: []tile.Patch{patch}}, nil
}

type Miner struct{ Ore int }

func (m *Miner) mined(_ *world.Ctx, r world.TileResult) (ore int, err error) {
	for _, cell := range r.Done {
		m.Ore += int(cell.Was.Value)
	}
	return m.Ore, nil
}

var minerKind = world.Kind{Name: "Miner", Scripts: []world.ScriptDef{
	world.Script("miner", Miner{}, world.Action("mined", (*Miner).mined)),
}}

func enterCave(cfg world.Config) (*world.World, *world.Viewer) {
	cfg.Source, cfg.Kinds = cave{}, []world.Kind{minerKind}
	w, err := world.Open(cfg)
	if err != nil {
		log.Panic(err)
	}
	me, err := w.AddPlayer(context.Background(), "Ada", world.Spec{Kind: "Miner"})
	if err := errors.Join(err, w.Settle(context.Background())); err != nil {
		log.Panic(err)
	}
	return w, me
}

// finish runs frames until the edits so far are made and told.
func finish(w *world.World) {
	if err := errors.Join(w.Settle(context.Background()), w.Update()); err != nil {
		log.Panic(err)
	}
}

func ExampleWorld_Cells() {
	w, me := enterCave(world.Config{})
	defer w.Abandon()

	rock, err := w.Cells("Rock", me.Pos())
	if err != nil {
		log.Panic(err)
	}
	col, row := rock.Layer().Grid.CellAt(me.Pos().Vec())
	below, loaded := rock.At(col, row+1)
	fmt.Println(below.Value, loaded)

	_, err = w.Cells("rock", me.Pos())
	fmt.Println(err)
	// Output:
	// 3 true
	// read cells at (0.0, 0.0): there is no layer "rock" there; the world has had ["Rock"]
}

func ExampleWorld_EditTiles() {
	w, me := enterCave(world.Config{})
	defer w.Abandon()

	for range 2 { // as two players might
		block := me.Pos().Add(16, 0)
		seen, _ := w.TileAt("Rock", block)
		_, err := w.EditTiles(world.TileEdit{
			Cells: []tile.Edit{{Layer: "Rock", Pos: block, If: &seen}}, // the zero Fill clears it
			Tell:  me.Avatar().ID(),
		})
		if err != nil {
			log.Panic(err)
		}
	}
	finish(w)
	miner, _ := world.Get[Miner](me.Avatar())
	fmt.Println(miner.Ore, "ore")
	// Output: 3 ore
}

func ExampleTileEdit() {
	w, _ := enterCave(world.Config{
		TileLayers: []tile.Layer{{Name: "Built", Order: 1, Grid: tile.Grid{CellSize: world.Vec{X: 16, Y: 16}}}},
	})
	defer w.Abandon()

	hut := world.TileEdit{AllOrNone: true}
	for i := range 4 {
		at := world.Pos{X: 90_000 + float64(i)*16, Y: 8}
		hut.Cells = append(hut.Cells, tile.Edit{Layer: "Built", Pos: at, Fill: tile.Fill{Value: 1}, If: &tile.Fill{}})
	}
	request, err := w.EditTiles(hut)
	if err != nil {
		log.Panic(err)
	}
	finish(w)
	for _, ev := range w.Events() {
		if ev.Type == world.TilesEdited && ev.Request == request {
			result, _ := ev.Result.(world.TileResult)
			fmt.Println(len(result.Done), "built, and the error is", ev.Err)
		}
	}
	// Output: 4 built, and the error is <nil>
}

func ExampleWorld_ChangedTiles() {
	w, me := enterCave(world.Config{})
	defer w.Abandon()
	if err := w.SetTile("Rock", me.Pos(), tile.Fill{}); err != nil {
		log.Panic(err)
	}
	finish(w)

	_, err := w.EditTiles(world.TileEdit{Cells: []tile.Edit{{Layer: "Rock", Pos: me.Pos(), Restore: true}}})
	if err != nil {
		log.Panic(err)
	}
	finish(w)

	for c := range w.ChangedTiles() {
		fmt.Printf("%s at %v went from %d to %d\n", c.Layer, c.Pos, c.Was.Value, c.Now.Value)
	}
	// Output: Rock at (8.0, 8.0) went from 0 to 3
}
