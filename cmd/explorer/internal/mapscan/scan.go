package mapscan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

const (
	// An area is read in chunks of at least chunkSide, and at most about twice
	// chunksAcross of them each way, so that a vast and empty one is quick.
	chunkSide    = 512
	chunksAcross = 64
	// everywhere is a power of two beyond worlditem.MaxCoordinate.
	everywhere = 1 << 40
)

// Scan loads every chunk of a finite Source, and counts what is in them.
func Scan(ctx context.Context, src world.Source) (Report, error) {
	s := scanner{src: src, drawn: map[world.Tile]bool{}}
	return s.run(ctx)
}

// Names returns, sorted, those of a finite Source's layers and kinds of item.
func Names(ctx context.Context, src world.Source) ([]string, error) {
	s := scanner{src: src}
	_, err := s.run(ctx)
	return slices.Sorted(maps.Keys(s.names)), err
}

// ObjectLayer returns the layer of an item from Tiled, given its properties.
func ObjectLayer(props world.Props) (name string, ok bool) {
	recorded, _ := props["Tiled"].(world.Props)
	name, ok = recorded["Layer"].(string)
	return name, ok
}

func (s *scanner) run(ctx context.Context) (Report, error) {
	info, err := s.src.Describe(ctx)
	if err != nil {
		return Report{}, err
	}
	s.ids, s.warned, s.names = map[world.ID]bool{}, map[string]bool{}, map[string]bool{}
	s.report = Report{Title: info.Title, Levels: len(info.Areas), Kinds: map[string]int{}, Bounds: []Bounds{}, Warnings: []string{}}
	s.warn(info.Warnings...)
	spaces := map[string][]world.Rect{}
	for _, area := range info.Areas {
		spaces[area.Space] = append(spaces[area.Space], area.Bounds)
	}
	for _, space := range slices.Sorted(maps.Keys(spaces)) {
		if err := s.visit(ctx, space, world.Rect{}.Grow(everywhere), spaces[space]); err != nil {
			return Report{}, err
		}
		var all world.Rect
		for _, r := range spaces[space] {
			all = all.Union(r)
		}
		s.report.Bounds = append(s.report.Bounds, Bounds{space, all.Min.X, all.Min.Y, all.Size().X, all.Size().Y})
	}
	return s.report, nil
}

type scanner struct {
	src    world.Source
	report Report
	ids    map[world.ID]bool
	warned map[string]bool
	names  map[string]bool
	drawn  map[world.Tile]bool // nil if pictures are not to be tried
}

// visit quarters a square until it is a chunk. One that no area touches is
// loaded whole, since it holds only what was left lying outside the levels.
func (s *scanner) visit(ctx context.Context, space string, square world.Rect, areas []world.Rect) error {
	var touched []world.Rect
	side, small := square.Size().X, true
	for _, r := range areas {
		if r.Overlaps(square) {
			touched = append(touched, r)
			small = small && side <= max(chunkSide, r.Size().X/chunksAcross, r.Size().Y/chunksAcross)
		}
	}
	if small {
		return s.load(ctx, space, square)
	}
	first := world.Rect{Min: square.Min, Max: square.Center()}
	for _, step := range [...]world.Vec{{}, {X: side / 2}, {Y: side / 2}, {X: side / 2, Y: side / 2}} {
		if err := s.visit(ctx, space, first.Add(step), touched); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) load(ctx context.Context, space string, square world.Rect) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	side := square.Size().X
	key := wigroup.ChunkKey(space, 0, int64(square.Min.X/side), int64(square.Min.Y/side))
	content, err := s.src.Load(ctx, world.Request{Group: key, Space: space, Bounds: square})
	if err != nil {
		return err
	}
	s.warn(content.Warnings...)
	for _, item := range content.Items {
		if !square.Contains(item.Pos.Vec()) {
			continue // as the world would drop it
		}
		if s.ids[item.ID] {
			s.warn(fmt.Sprintf("items of kind %.80q have the IDs of other items; the world keeps one of each", item.Kind))
		}
		s.ids[item.ID] = true
		if item.Look != nil {
			s.tryPicture(item.Look.Tile)
		}
		if layer, ok := ObjectLayer(item.Props); ok {
			s.names[layer] = true
		}
		s.names[item.Kind] = true
		s.report.Objects++
		s.report.Kinds[item.Kind]++
	}
	for _, patch := range content.Tiles {
		if !patch.Layer.Backdrop {
			s.names[patch.Layer.Name] = true
		}
		for _, cell := range patch.Cells {
			if patch.Layer.Backdrop {
				s.tryPicture(world.Tile{Set: cell.Tile.Set}) // all its cells are of one image
			} else if !cell.Tile.IsZero() && square.Contains(patch.Layer.Grid.Center(cell.Col, cell.Row)) {
				s.tryPicture(cell.Tile)
				s.report.Tiles++
			}
		}
	}
	return nil
}

// tryPicture decodes a tile's image. The readers look only at headers, so they
// miss an image that is damaged further in.
func (s *scanner) tryPicture(t world.Tile) {
	t.Flip = 0
	if t.IsZero() || s.drawn == nil || s.drawn[t] {
		return
	}
	s.drawn[t] = true
	set := s.src.Tileset(t.Set)
	if set == nil {
		return
	}
	_, err := set.Picture(t.Index)
	cause := errors.Unwrap(err) // nil if the tile has no image, which the readers warn of
	if cause == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if !slices.ContainsFunc(s.report.Warnings, func(w string) bool { return strings.Contains(w, cause.Error()) }) {
		s.warn(err.Error())
	}
}

func (s *scanner) warn(warnings ...string) {
	for _, w := range warnings {
		if !s.warned[w] {
			s.warned[w] = true
			s.report.Warnings = append(s.report.Warnings, w)
		}
	}
}
