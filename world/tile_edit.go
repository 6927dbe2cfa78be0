package world

import (
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/switches"
	"github.com/hinterland/hinterland/world/internal/tileedit"
	"github.com/hinterland/hinterland/world/tile"
)

// MaxEditCells bounds the cells of one TileEdit, and MaxEditChunks the chunks that they lie in.
const (
	MaxEditCells  = tileedit.MaxCells
	MaxEditChunks = tileedit.MaxChunks
)

// TileEdit is a change to any number of cells, for World.EditTiles.
type TileEdit struct {
	// Cells may lie on any layers and in any spaces. Of those that name one cell, only the last counts.
	Cells []tile.Edit
	// AllOrNone refuses every cell if one is refused. Where several players own the cells,
	// some may be changed and then put back; one that somebody changes in between counts as Done.
	AllOrNone bool
	// Tell, if set, is a live item with an Action that takes a TileResult. It is sent the result in the
	// commit that holds the edit, so unlike an event, that reaches it exactly once whoever crashes.
	Tell ID
}

// TileResult says what came of a TileEdit, in the order of its cells.
type TileResult struct {
	// Request is what EditTiles returned.
	Request ID
	// Done has the cells that now are as was asked, with those that were so already.
	Done []tile.Change
	// Refused has those that were left as they were.
	Refused []tile.Edit
}

// EditTiles changes cells anywhere: it loads the chunks that are not loaded, and asks the owners of
// those that are not ours. If there are neither, it is done by the end of the next Update, Stream or Settle.
//
// Unless it returns an error, exactly one TilesEdited event answers, with the returned ID as its
// Request. A commit meanwhile saves the edit, so it is made if and only if what caused it is saved.
func (w *World) EditTiles(e TileEdit) (request ID, err error) {
	var tellIn GroupKey
	err = w.items.Frozen()
	if err == nil && !e.Tell.IsZero() {
		tellIn, err = w.listener(e.Tell)
	}
	if err == nil && w.saver.Paused() {
		err = ErrBacklog
	}
	if err == nil {
		request, err = w.ground.edits.Add(tileedit.Request(e), tellIn)
	}
	if err != nil {
		return ID{}, fmt.Errorf("edit tiles: %w", err)
	}
	return request, nil
}

// listener returns the group of an item that can be sent a TileResult.
func (w *World) listener(id ID) (GroupKey, error) {
	it := w.items.Find(id)
	if it == nil {
		return GroupKey{}, fmt.Errorf("item %v, which is to be told, is %w", id, ErrNotLoaded)
	}
	if action := w.catalog.ActionTaking(reflect.TypeFor[TileResult]()); action != nil {
		if _, ok := it.Kind().Actions[action.Name]; ok {
			return it.Group().Key(), nil
		}
	}
	return GroupKey{}, fmt.Errorf("kind %q has no action that takes a TileResult: %w", it.Kind().Name, ErrNoScript)
}

// tiles is the ground, with the edits that are on their way to it and the switches of the content layers.
type tiles struct {
	*ground.Ground
	edits    *tileedit.Queue
	switches *switches.Switches
}

// newTileEdits needs the loader and the actions.
func (w *World) newTileEdits(changes *journal.Batch) *tileedit.Queue {
	return tileedit.New(tileedit.Config{
		Ground: w.ground.Ground, Items: w.items, Groups: w.loader, Peers: w.authority, Changes: changes, Clock: &w.clock, Log: &w.log, Minter: &w.minter,
		Tell: func(item ID, in GroupKey, r tileedit.Result) { w.actions.Notify(item, in, TileResult(r)) },
		Publish: func(request ID, r *tileedit.Result, err error) {
			done := event.Event{Type: event.TilesEdited, Request: request, Err: err}
			if r != nil {
				done.Result = TileResult(*r)
			}
			w.log.Emit(done)
		},
	})
}
