package mapscan_test

import (
	"bytes"
	"cmp"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// drawn is something in a map, and the box that it is drawn in.
type drawn struct {
	space string
	box   world.Rect
	item  world.ID
	chunk world.GroupKey // that of a tile
}

// loadWhole returns all of a map's items, and for each chunk the box around each layer's pictures.
func loadWhole(t *testing.T, m *mapscan.Map) (all []drawn) {
	cfg := wt.Config(m)
	cfg.Kinds = nil
	g := wt.Open(t, cfg)
	defer g.Abandon()
	for _, a := range g.Info().Areas {
		_, err := g.PinArea(a.Space, a.Bounds.Grow(600), "the whole map")
		require.NoError(t, err)
	}
	g.Rest()
	for item := range g.All() {
		all = append(all, drawn{space: item.Pos().Space, box: item.Bounds().Union(worlditem.XYWH(item.Pos().X, item.Pos().Y, 1, 1)), item: item.ID()})
		if item.Bounds().Size() != (world.Vec{}) {
			all[len(all)-1].box = item.Bounds()
		}
	}
	pictures := map[world.Tile]tile.Picture{}
	for _, group := range g.Groups() {
		for _, patch := range g.Patches(group.Key) {
			for _, cell := range patch.Cells {
				p, known := pictures[cell.Tile]
				if set := m.Tileset(cell.Tile.Set); !known && set != nil {
					p, _ = set.Picture(cell.Tile.Index) // one that is missing has no size
					pictures[cell.Tile] = p
				}
				// Only a picture that leaves its chunk could be missed.
				if box := boxOf(&p, patch.Layer.Grid, cell); !box.Empty() && group.Bounds.Union(box) != group.Bounds {
					all = append(all, drawn{space: group.Space, box: box, chunk: group.Key})
				}
			}
		}
	}
	return all
}

func boxOf(p *tile.Picture, grid tile.Grid, cell tile.Cell) world.Rect {
	m, size := p.InCell(grid, cell), p.Box().Size()
	a, b := world.Vec{X: m[2], Y: m[5]}, world.Vec{X: m[0]*size.X + m[1]*size.Y + m[2], Y: m[3]*size.X + m[4]*size.Y + m[5]}
	return world.Rect{Min: world.Vec{X: min(a.X, b.X), Y: min(a.Y, b.Y)}, Max: world.Vec{X: max(a.X, b.X), Y: max(a.Y, b.Y)}}
}

// walk has a viewer with the least sight visit the corners of the largest things, and points across each area.
func walk(t *testing.T, file string) {
	const sight = 100
	m, err := mapscan.Open(file)
	require.NoError(t, err)
	all := loadWhole(t, m)
	m, err = mapscan.Open(file) // with no file opened yet
	require.NoError(t, err)
	cfg := wt.Config(m)
	cfg.Kinds, cfg.ViewDistance, cfg.Prefetch = nil, 1, -1
	g := wt.Open(t, cfg)

	var stops []world.Pos
	slices.SortStableFunc(all, func(a, b drawn) int { return cmp.Compare(b.box.Size().X+b.box.Size().Y, a.box.Size().X+a.box.Size().Y) })
	for _, d := range all[:min(len(all), wt.Runs(6, 200))] {
		stops = append(stops, world.Pos{Space: d.space, X: d.box.Max.X, Y: d.box.Max.Y}, world.Pos{Space: d.space, X: d.box.Min.X, Y: d.box.Min.Y})
	}
	for _, a := range g.Info().Areas {
		steps := wt.Runs(3, 40)
		for i := range steps {
			along := (float64(i) + 0.5) / float64(steps)
			stops = append(stops, world.Pos{Space: a.Space, X: a.Bounds.Min.X + along*a.Bounds.Size().X, Y: a.Bounds.Min.Y + along*a.Bounds.Size().Y})
		}
	}
	v := g.Watch(g.Info().Start)
	require.NoError(t, v.SetSight(sight))
	for _, at := range stops {
		require.NoError(t, cmp.Or(v.MoveTo(at), g.Settle(t.Context()), g.Stream()))
		for _, d := range all {
			if d.space == at.Space && d.box.Dist(at.Vec()) <= sight {
				require.True(t, g.IsLive(d.item) || g.LoadState(d.chunk).Usable(), "%+v is missing from %v", d, at)
			}
		}
	}
}

func TestAWalkingViewerSeesAllThatAWholeMapHas(t *testing.T) {
	const shared = "../../../../../shared"
	table, err := os.ReadFile(filepath.Join(shared, "maps", "expected.tsv"))
	if err != nil {
		t.Skipf("the public maps are not beside the checkout: %v", err)
	}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[1:] {
		name, _, _ := strings.Cut(row, "\t")
		t.Run(name, func(t *testing.T) { walk(t, filepath.Join(shared, "maps", name)) })
	}
}

func TestLargeObjectsAndTilesAreSeenFromTheirFarEnds(t *testing.T) {
	dir := t.TempDir()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1500, 700))))
	for name, text := range map[string]string{
		"cliff.png": picture.String(),
		"a.tmx": `<map orientation="orthogonal" width="200" height="2" tilewidth="16" tileheight="16">
			<tileset firstgid="1" name="s" tilewidth="1500" tileheight="700"><image source="cliff.png"/></tileset>
			<layer name="cliffs" width="200" height="2"><data encoding="csv">1` + strings.Repeat(",0", 399) + `</data></layer>
			<objectgroup name="o"><object id="1" x="0" y="20" width="3000" height="8"/></objectgroup></map>`,
		"b.tmx":   `<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16"/>`,
		"w.world": `{"maps":[{"fileName":"b.tmx","x":0,"y":0,"width":32,"height":32},{"fileName":"a.tmx","x":9000,"y":0,"width":3200,"height":32}]}`,
		"p.ldtk": `{"jsonVersion":"1.5.3","iid":"p","worldLayout":"Free",
			"defs":{"layers":[{"__type":"Entities","identifier":"E","uid":5,"gridSize":16}],"entities":[{"identifier":"Wall","uid":6,"width":16,"height":16}]},
			"levels":[{"identifier":"A","iid":"a","worldX":0,"worldY":0,"pxWid":256,"pxHei":256,"layerInstances":[
			{"__type":"Entities","__gridSize":16,"layerDefUid":5,"entityInstances":[{"iid":"w","defUid":6,"px":[32,32],"width":4000,"height":16}]}]}]}`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, name := range []string{"a.tmx", "w.world", "p.ldtk"} {
		t.Run(name, func(t *testing.T) { walk(t, filepath.Join(dir, name)) })
	}
}
