package mapscan_test

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
	"github.com/hinterland/hinterland/world/tiled"
)

const (
	tileset = `<tileset name="s" tilewidth="16" tileheight="16"><image source="s.png"/></tileset>`
	village = `<map width="2" height="1" tilewidth="16" tileheight="16"><tileset firstgid="1" source="../../art/s.tsx"/>
		<layer visible="0"><data encoding="csv">1,2</data></layer>
		<objectgroup><object id="1" type="Well"/><object id="2" type="Well" x="-400000000"/><object id="3"/></objectgroup></map>`
	island = `{"jsonVersion":"1.5.3","defs":{},"worldLayout":"Free","levels":[{"pxWid":8,"pxHei":8,"__bgColor":"#000000","layerInstances":[]}]}`
)

// write saves pairs of name and text in a folder.
func write(t *testing.T, dir string, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		path := filepath.Join(dir, pairs[i])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(pairs[i+1]), 0o600))
	}
}

func scan(t *testing.T, path string) (*mapscan.Map, mapscan.Report) {
	t.Helper()
	m, err := mapscan.Open(path)
	require.NoError(t, err)
	r, err := mapscan.Scan(t.Context(), m)
	require.NoError(t, err)
	return m, r
}

func TestAScanReportsAllThatAMapHoldsEvenFarOutsideIt(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, ".", "art/s.tsx", tileset, "maps/old town/Vé.TMX", village)
	t.Chdir("maps")
	m, r := scan(t, "old town/Vé.TMX")
	text, err := json.Marshal(r)
	require.NoError(t, err)
	assert.JSONEq(t, `{"title":"Vé","levels":1,"objects":3,"tiles":2,"kinds":{"Object":1,"Well":2},
		"bounds":[{"space":"","x":0,"y":0,"width":32,"height":16}],
		"warnings":["\"../../art/s.tsx\": tileset \"s\": image \"../../art/s.png\": file does not exist"]}`, string(text))

	assert.NotNil(t, m.Tileset("../../art/s.tsx"))
	rooted := tiled.Source(os.DirFS(".."), "maps/old town/Vé.TMX")
	assert.NotNil(t, rooted.Tileset("../../art/s.tsx"), "a save must suit a game that opens the map from another root")
}

func TestOpenPicksTheReaderByNameAndContent(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a.ldtk", island, "b.json", island, "c.json", `{"type":"map","width":1,"height":1,"tilewidth":8,"tileheight":8}`,
		"d.World", `{"maps":[{"fileName":"c.json"}]}`)
	for name, id := range map[string]string{"a.ldtk": "ldtk/a", "b.json": "ldtk/b", "c.json": "tiled/c", "d.World": "tiled/d"} {
		m, r := scan(t, filepath.Join(dir, name))
		info, err := m.Describe(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []any{id, 1, 0}, []any{info.ID, r.Levels, r.Tiles})
	}
}

func TestOpenSaysWhatIsWrongWithAFile(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a.txt", "", "b.json", "{", "c.tsx", tileset, "d.ldtk", village, "e.tmx/x", "")
	for name, want := range map[string]string{
		"a.txt": "does not end in .ldtk", "b.json": "not valid JSON", "c.tsx": "this is a tileset, not a map", "d.ldtk": "not valid JSON", "e.tmx": "this is a folder",
	} {
		_, err := mapscan.Open(filepath.Join(dir, name))
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, name)
	}
	_, err := mapscan.Open(filepath.Join(dir, "gone.tmx"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestASaveOfAnyFileThatWasReadIsNoticed(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "art/s.tsx", tileset, "a/b/m.tmx", village)
	for _, change := range [][]string{{"a/b/m.tmx", village + "\n"}, {"art/s.tsx", tileset + "\n"}, {"art/s.png", "it was missing"}} {
		m, _ := scan(t, filepath.Join(dir, "a/b/m.tmx"))
		write(t, dir, "a/b/profile.db", change[0])
		assert.False(t, m.Changed())
		write(t, dir, change...)
		assert.True(t, m.Changed(), change[0])
	}
}

func TestAVastEmptyMapIsScannedAndAScanCanBeCancelled(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "m.tmx", `<map width="1000000" height="1000000" tilewidth="64" tileheight="64"><objectgroup><object x="5000000"/></objectgroup></map>`)
	m, r := scan(t, filepath.Join(dir, "m.tmx"))
	assert.Equal(t, 1, r.Objects)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := mapscan.Scan(ctx, m)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAReportSendsATerminalOnlyText(t *testing.T) {
	var out strings.Builder
	r := mapscan.Report{Title: "a\x1b[2J", Objects: 2, Kinds: map[string]int{"b\r": 2}, Warnings: []string{"c\x07"}, Bounds: []mapscan.Bounds{{Space: "d\x1b"}}}
	require.NoError(t, r.WriteText(&out))
	assert.Contains(t, out.String(), "objects  2\n")
	assert.False(t, strings.ContainsAny(out.String(), "\x1b\r\x07"), out.String())
}

func TestAScanWarnsOnceOfEachImageThatCannotBeDrawn(t *testing.T) {
	var whole bytes.Buffer
	require.NoError(t, png.Encode(&whole, image.NewRGBA(image.Rect(0, 0, 32, 16))))
	const bmpHeader = "BM\x00\x00\x00\x00\x00\x00\x00\x00\x36\x00\x00\x00\x28\x00\x00\x00\x20\x00\x00\x00\x10\x00\x00\x00\x01\x00\x10\x00"
	for want, data := range map[string]string{
		"export it as PNG": "<svg/>",
		"Git LFS pointer":  "version https://git-lfs.github.com/spec/v1\n",
		"this kind of BMP": bmpHeader + strings.Repeat("\x00", 24),
		"not enough pixel": whole.String()[:50],
	} {
		dir := t.TempDir()
		write(t, dir, "art/s.tsx", tileset, "art/s.png", data, "a/b/m.tmx", village,
			"p.ldtk", strings.Replace(island, `"pxWid"`, `"bgRelPath":"art/s.png","bgPos":"Repeat","pxWid"`, 1))
		for _, name := range []string{"a/b/m.tmx", "p.ldtk"} {
			_, r := scan(t, filepath.Join(dir, name))
			require.Len(t, r.Warnings, 1, "%s: %s", name, want)
			assert.Contains(t, r.Warnings[0], want)
		}
	}
}
