package ldtk_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/world/tile"
)

func TestWhatTheProjectHasLostGivesOneWarning(t *testing.T) {
	twice := func(layer string) string {
		return project("Free", level("A", 0, 0, "", layer, things(chest("c", 3, 4))), level("B", 48, 0, "", layer))
	}
	lostTiles := `"intGridCsv":[1,0,0,0,0,0],"gridTiles":[{"px":[16,0],"src":[-1,-1],"t":3}]`
	beside := project("Free", furnished, apart("B", 48))
	for _, c := range []struct{ want, project, levelB string }{
		{"a tileset that the project lacks", twice(walls(`"__tilesetDefUid":4,` + lostTiles)), ""},
		{"a tileset that the project lacks", strings.ReplaceAll(twice(walls(lostTiles)), `"tilesetDefUid":9`, `"tilesetDefUid":null`), ""},
		{"defines no layer with UID 44", twice(layer("Old", "Tiles", 44, lostTiles)), ""},
		{"defines no entity with UID 44", twice(things(`{"defUid":44,"px":[1,1]}`)), ""},
		{"file does not exist", strings.Replace(beside, "B.ldtkl", "gone.ldtkl", 1), ""},
		{"Git LFS pointer", beside, "version https://git-lfs.github.com/spec/v1\n"},
		{"not valid JSON", beside, "<<<<<<< HEAD"},
	} {
		src, _ := open(files{"p.ldtk": c.project, "levels/B.ldtkl": c.levelB})
		r := maptest.Load(t, src)
		require.Len(t, r.Warnings, 1, c.want)
		assert.Contains(t, r.Warnings[0], c.want)
		assert.Equal(t, pos(3, 4), byIID(t, r, "c").Pos)
		if !strings.Contains(c.want, "UID") {
			assert.EqualValues(t, 1, r.At("Walls", 0, 0).Value, c.want)
		}
	}
}

func TestWholeNumbersMayHaveAFraction(t *testing.T) {
	const note = `"1.0 \" 2.0"`
	clean := project("Free", furnished, level("B", 48, 0, "", things(chest("n", 0, 0, field("note", "String", note)))))
	want := load(t, clean)
	for _, suffix := range []string{".0", ".00e0"} {
		got := load(t, regexp.MustCompile(`([:\[,]\d+)\b`).ReplaceAllString(clean, "${1}"+suffix))
		assert.Equal(t, want.Items, got.Items)
		assert.Equal(t, want.Cells, got.Cells)
		assert.Equal(t, `1.0 " 2.0`, byIID(t, got, "n").Props["note"])
	}
}

func TestParallaxIsAnchoredAsInTheEditor(t *testing.T) {
	follow := world.Vec{X: 0.5, Y: 0.25}
	for scaling, want := range map[string]tile.Parallax{
		"false": {Follow: follow, Origin: world.Vec{X: 120, Y: 16}},
		"true":  {Follow: follow, Origin: world.Vec{X: 96}, Shrink: 0.5},
	} {
		text := project("Free", level("A", 96, 0, "", walls(`"intGridCsv":[1,0,0,0,0,0]`)))
		r := load(t, strings.Replace(text, `"uid":3,`, `"uid":3,"parallaxFactorX":0.5,"parallaxFactorY":0.25,"parallaxScaling":`+scaling+",", 1))
		assert.Equal(t, want, r.At("Walls", 96, 0).Layer.Parallax)
		assert.Empty(t, r.Warnings)
	}
}

func TestAnEntityWithNoPictureTakesItsKinds(t *testing.T) {
	look := world.Look{Tile: world.Tile{Set: "Ground", Index: 7}, Bounds: xywh(-1, -1, 2, 2)}
	src, _ := open(files{"p.ldtk": project("Free", furnished)})
	w, _ := maptest.Play(t, world.Config{Source: src, Kinds: []world.Kind{{Name: "Chest", Look: look}, {Name: "Player", Look: look}}}, pos(0, 0))
	item, _ := w.Item(ldtk.EntityID("c"))
	assert.Equal(t, world.Look{Tile: look.Tile, Bounds: xywh(0, 0, 8, 8)}, item.Look())
	for other := range w.All() {
		assert.Equal(t, other == item, other.Look().Tile == look.Tile, "one with a picture keeps it")
	}
}
