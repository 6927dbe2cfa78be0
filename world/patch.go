package world

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/patch"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/load"
	"github.com/hinterland/hinterland/world/internal/tileedit"
	"github.com/hinterland/hinterland/world/tile"
)

// Placement says how to tell where an Area has gone when the content is patched. An Area
// without one is known by its Name.
type Placement struct {
	// Area is the name of the area. Areas that share a name take their Placements in order.
	Area string
	// ID, if set, stands for the area in profiles, so that its name may change.
	ID string
	// Origin is the point that the area's content is laid out from. If it is nil, that is the corner
	// of its Bounds, and Bounds that only grow or shrink are taken to have left the content where it was.
	Origin *Vec
	// Measure, if set, returns the area's true bounds, where its Bounds may be out of date.
	// It is called only when an area has moved.
	Measure func(context.Context) Rect `json:"-"`
}

// FormerNames lists, under each present name, the names that it has had.
type FormerNames struct {
	Layers, Tilesets, Spaces map[string][]string
}

// PatchNote is one thing that new content does to a profile.
type PatchNote struct {
	// Change is one of those that docs/patching.md lists, such as "area moved". Name says what has changed.
	Change string `json:"change"`
	Name   string `json:"name,omitempty"`
	From   string `json:"from,omitempty"`
	To     string `json:"to,omitempty"`
	// These count the saved things that it affects. An item counts as one with all that it holds.
	Items     int `json:"items,omitempty"`
	TileEdits int `json:"tileEdits,omitempty"`
	Actions   int `json:"actions,omitempty"`
	// Unplaced is set if they are kept although the content has no place for them.
	Unplaced bool `json:"unplaced,omitempty"`
}

// String says it in a sentence.
func (n PatchNote) String() string { return patch.Note(n).String() }

// PreviewPatch returns what opening a world and playing it would do to its profile, which it reads
// whole and does not change.
func PreviewPatch(ctx context.Context, cfg Config) ([]PatchNote, error) {
	if cfg.Store != nil {
		cfg.Store = readOnly{cfg.Store}
	}
	w, saved, err := openProfile(ctx, cfg)
	if err != nil {
		return nil, err
	}
	reviewer := patch.Reviewer{Content: saved.content, Layers: w.layersOf, HasTileset: func(name string) bool { return w.cfg.Source.Tileset(name) != nil }}
	later, err := reviewer.Review(ctx, w.cfg.Store)
	if err != nil {
		return nil, err
	}
	var notes []PatchNote
	for _, n := range append(saved.notes, later...) {
		notes = append(notes, PatchNote(n))
	}
	return notes, nil
}

type readOnly struct{ store.Store }

func (readOnly) Commit(context.Context, []store.Write) error { return store.ErrReadOnly }

func (w *World) layersOf(ctx context.Context, chunk GroupKey) (names []string, err error) {
	authored, err := w.readSource(ctx, chunk, live.Owner{})
	for _, p := range authored.Tiles {
		if p.Layer != nil {
			when, _ := condition.All(p.Layer.ContentLayer) // its chunk fails to load
			names = append(names, p.Layer.Name, p.Layer.Name+record.ConditionMark+when)
		}
	}
	for _, l := range w.cfg.TileLayers {
		names = append(names, l.Name)
	}
	for _, l := range w.info.TileLayers {
		if l != nil {
			names = append(names, l.Name)
		}
	}
	return names, err
}

// patchContent describes the content as a patch needs it.
func (w *World) patchContent() (*patch.Content, error) {
	kinds, source := w.catalog, w.cfg.Source
	c := &patch.Content{
		Areas: placeAreas(w.info), Kinds: kinds.Levels(), Find: load.NewFinder(kinds, w.readSource, w.areas()),
		Errand:  tileedit.Move,
		LevelOf: func(s *StackItem) uint8 { return kinds.ChunkFor(s).Level },
		Columns: func(name string) int {
			if sheet, ok := source.Tileset(name).(tile.Sheet); ok {
				return min(sheet.Columns(), math.MaxInt32)
			}
			return 0
		},
	}
	former := w.cfg.FormerNames
	layers, errLayers := patch.Renames(patch.Layer, former.Layers)
	tilesets, errTilesets := patch.Renames(patch.Tileset, former.Tilesets)
	spaces, errSpaces := patch.Renames(patch.Space, former.Spaces)
	c.Renames = slices.Concat(layers, tilesets, spaces)
	return c, errors.Join(errLayers, errTilesets, errSpaces)
}

func placeAreas(info Info) (areas []patch.Area) {
	placements := make(map[string][]Placement, len(info.Placements))
	for _, p := range info.Placements {
		placements[p.Area] = append(placements[p.Area], p)
	}
	for _, a := range info.Areas {
		var p Placement
		if left := placements[a.Name]; len(left) > 0 {
			p, placements[a.Name] = left[0], left[1:]
		}
		place := record.Area{ID: cmp.Or(p.ID, a.Name), Name: a.Name, Space: a.Space, Bounds: a.Bounds, Origin: *cmp.Or(p.Origin, &a.Bounds.Min)}
		areas = append(areas, patch.Area{Area: place, Exact: p.Origin != nil, Measure: p.Measure})
	}
	return areas
}
