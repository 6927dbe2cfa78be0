package mapscan_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/compose"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

// edited is a folder in which some files have been replaced.
type edited struct {
	fs.FS
	files fstest.MapFS
}

func (e edited) Open(name string) (fs.File, error) {
	if e.files[name] != nil {
		return e.files.Open(name)
	}
	return e.FS.Open(name)
}

// spreadOut moves each level or map of a file by more than the one before. A linear layout's first level is widened.
func spreadOut(t *testing.T, fsys fs.FS, name string) fs.FS {
	data, err := fs.ReadFile(fsys, name)
	require.NoError(t, err)
	var doc map[string]any
	require.NoError(t, json.Unmarshal(data, &doc))
	add := func(to any, key string, n int) {
		old, _ := to.(map[string]any)[key].(float64)
		to.(map[string]any)[key] = old + float64(n)
	}
	worlds, _ := doc["worlds"].([]any)
	for _, w := range append(worlds, doc) {
		listed, _ := w.(map[string]any)["maps"].([]any)
		levels, _ := w.(map[string]any)["levels"].([]any)
		for i, m := range listed {
			add(m, "x", 20_000*(i+1))
		}
		for i, level := range levels {
			add(level, "worldX", 4096*(i+1))
			if layout, _ := w.(map[string]any)["worldLayout"].(string); i == 0 && strings.HasPrefix(layout, "Linear") {
				add(level, "pxWid", 96)
				add(level, "pxHei", 96)
			}
		}
	}
	data, err = json.Marshal(doc)
	require.NoError(t, err)
	return edited{fsys, fstest.MapFS{name: {Data: data}}}
}

// visit loads a world's first areas, and if asked changes every item and a tile in each, and drops a gem. It returns what is then there.
func visit(t *testing.T, source world.Source, saves store.Store, play bool) (seen []string) {
	const areas, side = 6, 1024
	cfg := wt.Config(source)
	cfg.Store, cfg.Kinds = saves, []world.Kind{{Name: "(gem)"}}
	g := wt.Open(t, cfg)
	for _, a := range g.Info().Areas[:min(len(g.Info().Areas), areas)] {
		corner := world.Pos{Space: a.Space, X: a.Bounds.Min.X, Y: a.Bounds.Min.Y}
		part, spot := worlditem.XYWH(corner.X, corner.Y, min(a.Bounds.Size().X, side), min(a.Bounds.Size().Y, side)), corner.Add(13, 13)
		_, err := g.PinArea(a.Space, part.Grow(side), "the test")
		require.NoError(t, err)
		g.Rest()
		if play {
			for item := range g.Items(a.Space, part) {
				look := item.Look()
				look.Fade = 0.25
				require.NoError(t, item.SetLook(look))
			}
			g.Make("(gem)", spot)
		}
		for c := range g.Chunks(a.Space, world.Rect{Min: spot.Vec(), Max: spot.Vec()}) {
			for _, p := range g.Patches(c.Key) {
				if play && !p.Layer.Backdrop && a.Bounds.Contains(p.Layer.Grid.Center(p.Layer.Grid.CellAt(spot.Vec()))) {
					require.NoError(t, g.SetTile(p.Layer.Name, spot, tile.Fill{Value: 77}))
				}
				if fill, _ := g.TileAt(p.Layer.Name, spot); fill.Value == 77 {
					seen = append(seen, fmt.Sprint(a.Name, p.Layer.Name))
				}
			}
		}
	}
	for item := range g.All() {
		if item.Look().Fade == 0.25 || item.Kind() == "(gem)" {
			seen = append(seen, fmt.Sprintf("%s %s %.3f", item.Kind(), item.Pos().Space, item.Pos().Vec()))
		}
	}
	require.NoError(t, g.Close())
	slices.Sort(seen)
	return slices.Compact(seen)
}

func TestSavesFollowPublicMapsThatAreMoved(t *testing.T) {
	folder := os.DirFS("../../../../../shared/maps")
	table, err := fs.ReadFile(folder, "expected.tsv")
	if err != nil {
		t.Skipf("the public maps are not beside the checkout: %v", err)
	}
	names := []string{"tiled/tiled/examples/sticker-knight/sticker-knight.world"}
	for i, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		if name, _, _ := strings.Cut(row, "\t"); i%wt.Runs(40, 1) == 0 && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			var before, after world.Source
			switch path.Ext(name) {
			case ".ldtk":
				before, after = ldtk.Source(folder, name), ldtk.Source(spreadOut(t, folder, name), name)
			case ".world":
				before, after = tiled.Source(folder, name), tiled.Source(spreadOut(t, folder, name), name)
			default:
				place := func(x float64) world.Source {
					return compose.Over(nil, compose.Place{Name: "map", Source: tiled.Source(folder, name), At: wt.At(x, x)})
				}
				before, after = place(0), place(5000)
			}
			saves := store.NewMemory()
			played := visit(t, before, saves, true)
			patched := visit(t, after, saves, false)
			require.Len(t, patched, len(played))
			require.Subset(t, visit(t, after, store.NewMemory(), true), patched)
		})
	}
}
