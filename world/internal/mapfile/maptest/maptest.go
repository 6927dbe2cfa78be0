// Package maptest helps to test Sources that read map files.
package maptest

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Files are the contents of files, by name.
type Files map[string]string

// FS returns a file system of the files.
func (f Files) FS() *FS {
	files := fstest.MapFS{}
	for name, text := range f {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return &FS{files: files}
}

// FS has only the one method that fs.FS requires, and notes what is opened.
type FS struct {
	files  fstest.MapFS
	mu     sync.Mutex
	opened []string
}

// Open implements fs.FS.
func (f *FS) Open(name string) (fs.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.opened = append(f.opened, name)
	return f.files.Open(name)
}

// Opened returns the names with a suffix that have been opened, sorted.
func (f *FS) Opened(suffix string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	names := slices.Compact(slices.Sorted(slices.Values(f.opened)))
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, suffix) })
}

// PNG returns an image in which each pixel's red and green are its X and Y.
func PNG(w, h int) string {
	img := image.NewNRGBA(image.Rect(0, 0, w, h))
	for i := range w * h {
		img.SetNRGBA(i%w, i/w, color.NRGBA{uint8(i % w), uint8(i / w), 0, 255})
	}
	var b bytes.Buffer
	if err := png.Encode(&b, img); err != nil {
		panic(err)
	}
	return b.String()
}

// Chunk returns a request for all that a rectangle holds.
func Chunk(space string, r world.Rect) world.Request {
	return world.Request{Group: wigroup.ChunkKey(space, 0, 0, 0), Space: space, Bounds: r}
}

// Read is what a Source gave.
type Read struct {
	world.Info
	Source world.Source
	Items  []world.Spec
	Cells  []Cell
	t      testing.TB
}

// Cell is a cell with its layer and its box.
type Cell struct {
	tile.Cell
	Layer *tile.Layer
	Box   world.Rect
}

// Try loads every space of a Source, in chunks of an awkward size near the
// origin and in large ones beyond, and checks that each chunk keeps to its bounds.
func Try(t testing.TB, src world.Source) (*Read, error) {
	t.Helper()
	info, err := src.Describe(t.Context())
	if err != nil {
		return nil, err
	}
	r := &Read{Info: info, Source: src, t: t}
	r.Warnings = slices.Clone(r.Warnings)
	spaces := []string{""}
	for _, area := range info.Areas {
		spaces = append(spaces, area.Space)
	}
	edges := []float64{-2e12, -1000, -24, 0, 24, 40.5, 100, 1000, 2e12}
	for _, space := range slices.Compact(slices.Sorted(slices.Values(spaces))) {
		for y := range edges[1:] {
			for x := range edges[1:] {
				bounds := world.Rect{Min: world.Vec{X: edges[x], Y: edges[y]}, Max: world.Vec{X: edges[x+1], Y: edges[y+1]}}
				if err := r.load(Chunk(space, bounds)); err != nil {
					return nil, err
				}
			}
		}
	}
	return r, nil
}

// Load is Try for a Source that must not fail.
func Load(t testing.TB, src world.Source) *Read {
	t.Helper()
	r, err := Try(t, src)
	require.NoError(t, err)
	return r
}

func (r *Read) load(req world.Request) error {
	c, err := r.Source.Load(r.t.Context(), req)
	for _, item := range c.Items {
		require.True(r.t, item.Pos.Space == req.Space && req.Bounds.Contains(item.Pos.Vec()), "%v is outside %v", item.Pos, req.Bounds)
		r.Items = append(r.Items, item)
	}
	for _, patch := range c.Tiles {
		require.True(r.t, slices.IsSortedFunc(patch.Cells, patch.Layer.Compare), "layer %q is out of order", patch.Layer.Name)
		for _, cell := range patch.Cells {
			box := patch.Layer.Grid.Box(cell.Col, cell.Row)
			require.True(r.t, req.Bounds.Contains(box.Center()), "%v is outside %v", box, req.Bounds)
			r.Cells = append(r.Cells, Cell{cell, patch.Layer, box})
		}
	}
	for _, warning := range c.Warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	return err
}

// Item returns the only item with a name or, failing that, a kind.
func (r *Read) Item(name string) world.Spec {
	r.t.Helper()
	found := slices.DeleteFunc(slices.Clone(r.Items), func(s world.Spec) bool { return s.Name != name })
	if len(found) == 0 {
		found = slices.DeleteFunc(slices.Clone(r.Items), func(s world.Spec) bool { return s.Kind != name })
	}
	require.Len(r.t, found, 1, "items called %q", name)
	return found[0]
}

// Stack returns the cells of a layer whose boxes have their top-left corner at a point.
func (r *Read) Stack(layer string, x, y float64) []Cell {
	return slices.DeleteFunc(slices.Clone(r.Cells), func(c Cell) bool { return c.Layer.Name != layer || c.Box.Min != world.Vec{X: x, Y: y} })
}

// At is Stack for a place with one cell.
func (r *Read) At(layer string, x, y float64) Cell {
	r.t.Helper()
	stack := r.Stack(layer, x, y)
	require.Len(r.t, stack, 1, "cells of layer %q at (%g, %g)", layer, x, y)
	return stack[0]
}

// Picture returns a tile's picture, which must exist.
func (r *Read) Picture(t worlditem.Tile) *tile.Picture {
	r.t.Helper()
	set := r.Source.Tileset(t.Set)
	require.NotNil(r.t, set, "tileset %q", t.Set)
	p, err := set.Picture(t.Index)
	require.NoError(r.t, err)
	return &p
}

// Probe is the body of a fuzz target. Whatever a Source accepts must be fit for
// a World, and have IDs that differ.
func Probe(t *testing.T, src world.Source) {
	info, err := src.Describe(t.Context())
	if err != nil {
		return
	}
	require.NoError(t, info.Start.Check())
	c, _ := src.Load(t.Context(), Chunk(info.Start.Space, world.Rect{}.Grow(256).Add(info.Start.Vec())))
	draw := func(what worlditem.Tile) {
		if set := src.Tileset(what.Set); set != nil {
			_, _ = set.Picture(what.Index) // it may fail, but not panic
		}
	}
	seen := map[world.ID]bool{}
	for _, item := range c.Items {
		require.True(t, item.ID.Authored() && !seen[item.ID] && item.Kind != "")
		seen[item.ID] = true
		require.NoError(t, item.Pos.Check())
		require.NoError(t, item.Look.Check())
		require.NoError(t, worlditem.CheckRadius(item.Radius))
		draw(item.Look.Tile)
	}
	for _, patch := range c.Tiles {
		require.NoError(t, patch.Layer.Grid.Check())
		for _, cell := range patch.Cells[:min(len(patch.Cells), 4)] {
			draw(cell.Tile)
		}
	}
}

// Play opens a World with a viewer at pos, and waits for it to load.
func Play(t testing.TB, cfg world.Config, pos world.Pos) (*world.World, *world.Viewer) {
	t.Helper()
	w, err := world.Open(cfg)
	require.NoError(t, err)
	t.Cleanup(w.Abandon)
	v, err := w.AddViewer("viewer", pos)
	require.NoError(t, err)
	require.NoError(t, w.Settle(t.Context()))
	return w, v
}
