package ldtk_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/ldtk"
)

var furnished = level("A", 0, 0, `"__bgColor":"#010203","bgRelPath":"art/ground.png","bgPos":"Repeat",`,
	things(chest("c", 3, 4, field("gold", "Int", "1"), field("to", "Array<Point>", `[{"cx":1,"cy":1}]`)),
		`{"defUid":21,"px":[1,1],"width":9,"__tile":{"tilesetUid":9,"x":1,"y":0,"w":8,"h":8}}`),
	walls(`"intGridCsv":[1,0,0,0,0,0],"autoLayerTiles":[{"px":[16,0],"t":1},{"px":[32,0],"t":1}]`))

func TestFilesAsPeopleSaveThemLoadLikeCleanOnes(t *testing.T) {
	text := strings.NewReplacer("levels/A.ldtkl", `Mes niveaux\\\u00e9t\u00e9.ldtkl`, "\n", "\r\n").Replace(project("Free", apart("A", 16)))
	r := maptest.Load(t, ldtk.Source(files{
		"jeu/P.LDTK": "\uFEFF" + text, "jeu/mes niveaux/e\u0301te\u0301.LDTKL": "\uFEFF" + furnished, "jeu/Art/Ground.PNG": groundImage,
	}.FS(), `jeu\P.LDTK`))
	assert.Equal(t, pos(19, 4), r.Item("Chest").Pos)
	assert.Equal(t, 16, r.Picture(r.At("Walls", 32, 0).Tile).Rect.Min.X)
	assert.Empty(t, r.Warnings)
}

func TestATilesetWithoutItsImageGivesOneWarning(t *testing.T) {
	for want, path := range map[string]string{
		"has no image":          `null`,
		"built into the editor": `null,"embedAtlas":"LdtkIcons"`,
		"file does not exist":   `"gone.aseprite"`,
	} {
		r := load(t, strings.Replace(project("Free", furnished), `"art/ground.png"`, path, 1))
		require.Len(t, r.Warnings, 1)
		assert.Contains(t, r.Warnings[0], want)
		_, err := r.Source.Tileset("Ground").Picture(r.At("Walls", 16, 0).Tile.Index)
		assert.ErrorContains(t, err, want)
	}
}

func TestATilesetMayBeAnAsepriteFile(t *testing.T) {
	src, _ := open(files{
		"p.ldtk":       strings.Replace(project("Free", furnished), "art/ground.png", "art.aseprite", 1),
		"art.aseprite": maptest.Aseprite(64, 32),
	})
	r := maptest.Load(t, src)
	p := r.Picture(r.At("Walls", 16, 0).Tile)
	red, _, _, _ := p.Sheet.At(p.Rect.Min.X, 0).RGBA()
	assert.EqualValues(t, 16, red>>8)
}

func TestWhatIsUnsupportedGivesOneWarningEach(t *testing.T) {
	odd := func(name string) string {
		return level(name, 0, 0, "", layer("Roofs", "Voxels", 1, `"x":0`), things(chest(name, 0, 0, field("a", "Rune", "[1]"))))
	}
	r := load(t, strings.Replace(project("Spiral", odd("A"), odd("B")), "1.5.3", "2.0.0", 1))
	want := []string{"newer than", `"Spiral"`, `"Rune"`, `"Voxels"`}
	require.Len(t, r.Warnings, len(want))
	for i, warning := range r.Warnings {
		assert.Contains(t, warning, want[i])
	}
	assert.Equal(t, "[1]", byIID(t, r, "A").Props["a"])
}

func TestErrorsNameTheFileTheLayerAndTheEntity(t *testing.T) {
	with := func(layers ...string) string { return project("Free", level("A", 0, 0, "", layers...)) }
	for _, c := range [][2]string{
		{"the file is empty", ""},
		{"line 2, column 1: not valid JSON", "{\n]"},
		{"exceeded max depth", strings.Repeat("[", 20000)},
		{"too few to describe them", `{"defs":{},"levels":[` + strings.Repeat("{},", 100000) + "{}]}"},
		{`"levels.pxWid" cannot be a JSON string`, strings.Replace(with(), `"pxWid":48`, `"pxWid":"48"`, 1)},
		{`"levels.layerInstances.layerDefUid" cannot be a JSON number 3.5`, with(walls(`"__cHei":2.0,"layerDefUid":3.5`))},
		{"not an LDtk project", "{}"},
		{"open the .ldtk project", furnished},
		{"older than 0.5", strings.Replace(with(), "1.5.3", "0.2.0", 1)},
		{`level "A": its size is 2000000000`, strings.Replace(with(), `"pxWid":48`, `"pxWid":2e9`, 1)},
		{`level "A": "p.ldtk": this is not a level file`, strings.Replace(project("Free", apart("A", 0)), "levels/A.ldtkl", "p.ldtk", 1)},
		{`layer "Walls": it has 2 values for 3 by 2 cells`, with(walls(`"intGridCsv":[1,1]`))},
		{`layer "Walls": it has 60000 by 60000 cells`, with(walls(`"__cWid":60000,"__cHei":60000,"intGridCsv":[1]`))},
		{`layer "Things": entity "Chest" ("c"): field "gold": "\"much\"" is not a value of type "Int"`, with(things(chest("c", 0, 0, field("gold", "Int", `"much"`))))},
		{`entity "Chest" ("c"): field "ActiveRadius": radius -1`, with(things(chest("c", 0, 0, field("ActiveRadius", "Int", "-1"))))},
	} {
		src, _ := open(files{"p.ldtk": c[1]})
		_, err := maptest.Try(t, src)
		assert.ErrorContains(t, err, c[0])
		assert.ErrorContains(t, err, `LDtk project "p.ldtk": `)
	}
}

func FuzzProject(f *testing.F) {
	f.Add(project("Free", furnished))
	f.Add(strings.Replace(project("LinearVertical", apart("B", 0), furnished), `"uid":21,`, `"uid":21,"tileRenderMode":"NineSlice","nineSliceBorders":[1,2,3,4],`, 1))
	f.Fuzz(func(t *testing.T, text string) {
		src, _ := open(files{"p.ldtk": text, "levels/B.ldtkl": level("B", 0, 0, "")})
		maptest.Probe(t, src)
	})
}

func FuzzLevelFile(f *testing.F) {
	f.Add(furnished)
	f.Fuzz(func(t *testing.T, text string) {
		src, _ := open(files{"p.ldtk": project("Free", apart("A", 0)), "levels/A.ldtkl": text})
		maptest.Probe(t, src)
	})
}
