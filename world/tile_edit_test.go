package world_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

var (
	rock, hole = tile.Fill{Value: 1}, tile.Fill{}
	quarry     = wt.At(50_000, 8)
)

func dig(places ...world.Pos) (cells []tile.Edit) {
	for _, pos := range places {
		cells = append(cells, tile.Edit{Layer: "ground", Pos: pos, If: &rock})
	}
	return cells
}

func editTiles(w *wt.Game, e world.TileEdit) (world.TileResult, error) {
	w.T.Helper()
	request, err := w.EditTiles(e)
	require.NoError(w.T, err)
	w.Rest()
	events := w.Heard(world.TilesEdited)
	last := events[len(events)-1]
	require.Equal(w.T, request, last.Request)
	return last.Result.(world.TileResult), last.Err
}

func groundAt(w *wt.Game, pos world.Pos) tile.Fill {
	w.T.Helper()
	w.Watch(pos)
	fill, _ := w.TileAt("ground", pos)
	return fill
}

func savedGroups(w *wt.Game) (n int) {
	w.Commit()
	require.NoError(w.T, w.Config.Store.Scan(context.Background(), record.GroupPrefix, func(store.Entry) error {
		n++
		return nil
	}))
	return n
}

func TestAnEditReachesUnloadedLandAndLetsItGo(t *testing.T) {
	w := wt.Open(t, wt.Config(&wt.Land{Paved: true}))
	cellar := world.Pos{Space: "cellar", X: -3, Y: -3}
	result, err := editTiles(w, world.TileEdit{Cells: dig(quarry, quarry.Add(1, 1), cellar)})
	require.NoError(t, err)
	assert.Equal(t, []tile.Change{
		{Layer: "ground", Pos: wt.At(50_008, 8), Was: rock}, {Layer: "ground", Pos: world.Pos{Space: "cellar", X: -8, Y: -8}, Was: rock},
	}, result.Done, "a cell that is named twice is dug once")
	assert.Len(t, w.Groups(), 1, "only the shared group stays")

	result, err = editTiles(w, world.TileEdit{Cells: dig(quarry, quarry.Add(16, 0))})
	assert.ErrorIs(t, err, world.ErrUnexpectedTile)
	assert.Equal(t, dig(quarry), result.Refused)
	assert.Len(t, result.Done, 1)
	assert.Equal(t, hole, groundAt(w.Restart(), cellar))
}

func TestAllOrNoneChangesNothingIfOneCellIsRefused(t *testing.T) {
	w := wt.Open(t, wt.Config(&wt.Land{Paved: true}))
	for _, odd := range []tile.Edit{{Layer: "ground", Pos: home, If: &hole}, {Layer: "gruond", Pos: home}} {
		result, err := editTiles(w, world.TileEdit{Cells: append(dig(quarry), odd), AllOrNone: true})
		assert.ErrorContains(t, err, odd.Layer)
		assert.Len(t, result.Refused, 2)
		assert.Empty(t, w.Heard(world.TilesChanged))
	}
	assert.Zero(t, savedGroups(w))
}

func TestEditsOfOneCellKeepTheirOrderThoughOneWaitsForLand(t *testing.T) {
	cfg := wt.Config(&wt.Land{Paved: true})
	cfg.WorkBudget = 1
	w := wt.Open(t, cfg)
	w.Watch(home)
	for _, cells := range [][]tile.Edit{dig(quarry, home), {{Layer: "ground", Pos: home, Fill: tile.Fill{Value: 7}}}} {
		_, err := w.EditTiles(world.TileEdit{Cells: cells})
		require.NoError(t, err)
	}
	w.Until("both are made", func() bool { return len(w.Heard(world.TilesEdited)) == 2 })
	assert.NoError(t, w.Heard(world.TilesEdited)[0].Err)
	assert.Equal(t, int32(7), groundAt(w, home).Value)
}

func TestRestoredCellsLeaveTheSave(t *testing.T) {
	w := wt.Open(t, wt.Config(&wt.Land{Paved: true}))
	var cells, undo []tile.Edit
	for i := range 256 {
		pos := wt.At(float64(i%16*16), float64(i/16*16))
		cells = append(cells, tile.Edit{Layer: "ground", Pos: pos, Fill: tile.Fill{Tile: world.Tile{Set: strings.Repeat("long name", 30)}}})
		undo = append(undo, tile.Edit{Layer: "ground", Pos: pos, Restore: true})
	}
	_, err := editTiles(w, world.TileEdit{Cells: cells})
	require.NoError(t, err)
	require.Greater(t, savedGroups(w), 1, "the record has pages")

	w = w.Restart()
	result, err := editTiles(w, world.TileEdit{Cells: undo})
	require.NoError(t, err)
	assert.Equal(t, rock, result.Done[255].Now)
	assert.Zero(t, savedGroups(w))
	assert.Equal(t, rock, groundAt(w, wt.At(0, 0)))
}

type pick struct{ Ore int }

func (p *pick) mined(_ *world.Ctx, r world.TileResult) (struct{}, error) {
	p.Ore += len(r.Done)
	return struct{}{}, nil
}

func TestASavedEditIsMadeAndToldOnceWheneverTheGameCrashes(t *testing.T) {
	for frames := range 8 {
		cfg := wt.Config(&wt.Land{Paved: true})
		cfg.Kinds = []world.Kind{{Name: "Player", Scripts: []world.ScriptDef{world.Script("pick", pick{}, world.Action("mined", (*pick).mined))}}}
		cfg.Autosave, cfg.WorkBudget = 1, 4
		w := wt.Open(t, cfg)
		w.Play(home)
		hero := slices.Collect(w.All())[0].ID()
		_, err := w.EditTiles(world.TileEdit{Cells: dig(quarry, quarry.Add(1000, 0)), Tell: hero})
		require.NoError(t, err)
		w.Commit()
		w.Run(frames)

		w = w.Crash()
		w.Rest() // the edit goes on though nobody is there
		w.Play(home)
		w.Run(2)
		assert.Equal(t, 2, wt.Script[pick](w, hero).Ore, "after %d frames", frames)
		assert.Equal(t, hole, groundAt(w, quarry))
	}
}

func TestADeclaredLayerCanBeBuiltOnAnywhere(t *testing.T) {
	cfg := wt.Config(new(wt.Land))
	cfg.TileLayers = []tile.Layer{{Name: "ground", Grid: tile.Grid{CellSize: world.Vec{X: 48, Y: 24}, Layout: tile.Isometric}}}
	w, corner := wt.Open(t, cfg), wt.At(256, 255)
	_, err := editTiles(w, world.TileEdit{Cells: []tile.Edit{{Layer: "ground", Pos: corner, Fill: rock, If: &hole}}})
	require.NoError(t, err)

	w.Config.TileLayers = nil
	w = w.Restart()
	assert.Equal(t, hole, groundAt(w, corner))
	_, err = w.Cells("ground", corner)
	assert.ErrorIs(t, err, world.ErrNoLayer)
	w.Config = cfg
	assert.Equal(t, rock, groundAt(w.Restart(), corner), "the edit outlasts a run without its layer")

	cfg.TileLayers = append(cfg.TileLayers, cfg.TileLayers...)
	_, err = world.Open(cfg)
	assert.ErrorContains(t, err, `tile layer "ground": it is declared twice`)
}

func TestAnEditThatCannotBeMadeSaysWhy(t *testing.T) {
	land := &wt.Land{Paved: true}
	w := wt.Open(t, wt.Config(land))
	w.Watch(home)
	var scattered []tile.Edit
	for i := range world.MaxEditChunks + 1 {
		scattered = append(scattered, dig(wt.At(float64(i*256), 0))...)
	}
	for want, e := range map[string]world.TileEdit{
		"cell 1: position (NaN":   {Cells: dig(home, wt.At(math.NaN(), 0))},
		"both Restore and a Fill": {Cells: []tile.Edit{{Restore: true, Fill: rock}}},
		"65537 cells":             {Cells: make([]tile.Edit, world.MaxEditCells+1)},
		"1025 chunks":             {Cells: scattered},
		"takes a TileResult":      {Tell: w.Make("Gem", home).ID()},
	} {
		_, err := w.EditTiles(e)
		assert.ErrorContains(t, err, want)
	}
	broken := errors.New("the disc is scratched")
	land.Break(broken)
	result, err := editTiles(w, world.TileEdit{Cells: dig(quarry, home)})
	assert.ErrorIs(t, err, broken)
	assert.Equal(t, dig(quarry), result.Refused)
}

func TestSettleEndsThoughAnEditedChunkMustWaitForATickToUnload(t *testing.T) {
	land := &wt.Land{Paved: true}
	chest := land.Add("Chest", "chest", home, wt.Purse{Gold: 5})
	w := wt.Open(t, wt.Config(land))
	w.Watch(home)
	w.Send(chest, wt.Loot{})
	w = w.Restart()
	_, err := editTiles(w, world.TileEdit{Cells: dig(home)})
	require.NoError(t, err)
	assert.True(t, w.IsLive(chest), "its saved action has yet to be delivered")
	w.Run(1)
	w.Rest()
	assert.Len(t, w.Heard(world.ActionDone), 1)
}
