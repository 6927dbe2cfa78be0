package tiled_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hinterland/hinterland/world/internal/mapfile/maptest"
	"github.com/hinterland/hinterland/world/tiled"
)

func TestFilesAsPeopleSaveThemLoadLikeCleanOnes(t *testing.T) {
	clean := tmx(plainMap, `<tileset firstgid="1" source="mes tuiles/été.tsx"/>`+csv("L", "\n0,0,\n0,2\n")+things(`<object id="1" name="café" x="4" y="8"/>`))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.Replace(clean, "UTF-8", "UTF-16", 1))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":       clean,
		"BOM, CRLF":   "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"backslashes": strings.Replace(clean, "mes tuiles/", `.\mes tuiles\`, 1),
		"case":        strings.Replace(clean, "mes tuiles/été.tsx", "Mes Tuiles/ÉTÉ.TSX", 1),
		"accents":     strings.Replace(clean, "été", "e\u0301te\u0301", 1),
		"UTF-16":      wide,
		"Latin-1":     strings.NewReplacer("UTF-8", "ISO-8859-1", "é", "\xe9").Replace(clean),
		"doctype":     strings.Replace(clean, "<map", `<!DOCTYPE map SYSTEM "map.dtd"><!-- note --><map`, 1),
	} {
		r := load(t, "M.TMX", files{"M.TMX": text, "mes tuiles/été.tsx": "\uFEFF" + `{"tilewidth":16,"tileheight":16,"image":"..\\GROUND.png"}`})
		assert.Equal(t, pos(4, 8), r.Item("café").Pos, name)
		assert.Equal(t, "mes tuiles/été.tsx", r.At("L", 16, 16).Tile.Set, name)
		assert.Equal(t, 16, r.Picture(r.At("L", 16, 16).Tile).Rect.Min.X, name)
		assert.Empty(t, r.Warnings, name)
	}
}

func TestWhatIsMissingOrUnsupportedGivesOneWarningEach(t *testing.T) {
	r := maptest.Load(t, tiled.Source(files{"x.tiled-project": "{", "m.tmx": tmx(plainMap, ground+`<tileset firstgid="9" source=":/automap-tiles.tsx"/>
		<layer name="L" mode="add" parallaxx="0.5"><data encoding="csv">1,1,1,1</data></layer><hologram/><hologram/>
		<imagelayer name="Sky"><image source="C:\art\sky.png"/></imagelayer><objectgroup name="O" tintcolor="#ff0000">
		<object id="1"><text>a</text><properties><property name="a" type="object" value="44"/><property name="b" type="rune" value="r"/></properties></object>
		<object id="2"><text>b</text></object></objectgroup>`)}.FS(), "m.tmx"))
	want := []string{
		`classes lack their defaults`, `image "ground.png": file does not exist`, "built into the editor", "blend mode", `"hologram"`,
		"the path is absolute", `"rune"`, "object 44",
	}
	require.Len(t, r.Warnings, len(want), strings.Join(r.Warnings, "\n"))
	for i, warning := range r.Warnings {
		assert.Contains(t, warning, want[i])
	}
	assert.Len(t, r.Cells, 4)
	assert.Len(t, r.Items, 2)
	_, err := r.Source.Tileset("m#ground").Picture(0)
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestErrorsNameTheFileTheLayerAndTheObject(t *testing.T) {
	body := func(s string) string { return tmx(plainMap, ground+s) }
	data := func(attrs, text string) string {
		return body(`<layer name="L"><data ` + attrs + `>` + text + `</data></layer>`)
	}
	property := func(p string) string {
		return body(things(`<object id="7" name="rat"><properties>` + p + `</properties></object>`))
	}
	zipped := packed("gzip", 1, 1, 1, 1)
	for _, c := range [][2]string{
		{"the file is empty", " \n"},
		{"neither XML nor a JSON object", "PK\x03\x04"},
		{"Git LFS pointer", "version https://git-lfs.github.com/spec/v1\n"},
		{"line 3: not valid XML", strings.TrimSuffix(body(""), "\n</map>\n")},
		{"line 2, column 3: not valid JSON", "{\n  ,}"},
		{"this is a tileset, not a map", "<tileset/>"},
		{"this is not a Tiled map", `{"name":"a package"}`},
		{`"tilewidth" is missing`, `<map width="1" height="1"/>`},
		{`"orientation" is "round"`, tmx(strings.Replace(plainMap, "orthogonal", "round", 1), "")},
		{"leads outside the file system", body(`<tileset firstgid="9" source="../up.tsx"/>`)},
		{`layer "L": its data ends in row 2 of 2 by 2 cells`, body(csv("L", "1,1,1"))},
		{`layer "L": its data holds more than its 2 by 2 cells`, body(csv("L", "1,1,1,1,1"))},
		{`layer "L": row 2: "4294967296" is not a tile ID`, body(csv("L", "1,1,4294967296,1"))},
		{`layer "L": no tileset has the tile ID 1`, tmx(plainMap, csv("L", "1,1,1,1"))},
		{`layer "L": the compression "lzma"`, data(`encoding="base64" compression="lzma"`, "AAAA")},
		{`layer "L": its data is damaged`, data(`encoding="base64"`, "!!!!")},
		{`layer "L": the end of its data is damaged`, data(`encoding="base64" compression="gzip"`, zipped[:len(zipped)-8]+"AAAAAAAA")},
		{`layer "Things": object 7 ("rat"): "x" is "NaN"`, body(things(`<object id="7" name="rat" x="NaN"/>`))},
		{`layer "Things": object number 2: the point "1"`, body(things(`<object/><object><polygon points="1"/></object>`))},
		{`object 7 ("rat"): property "hp": "1,5" is not a value of type float`, property(`<property name="hp" type="float" value="1,5"/>`)},
		{`object 7 ("rat"): property "ActiveRadius" is "-1"`, property(`<property name="ActiveRadius" type="int" value="-1"/>`)},
		{"must capture two numbers", `{"patterns":[{"regexp":"(\\d)"}]}`},
	} {
		_, err := maptest.Try(t, tiled.Source(files{"m.tmx": c[1]}.FS(), "m.tmx"))
		assert.ErrorContains(t, err, c[0])
		assert.ErrorContains(t, err, `Tiled file "m.tmx": `)
	}
}

func TestBombsCyclesAndAbsurdSizesAreRefused(t *testing.T) {
	body := func(s string) string { return tmx(plainMap, ground+s) }
	var laughs strings.Builder // forty classes, each with two of the next
	for i := range 40 {
		fmt.Fprintf(&laughs, `{"name":"L%d","members":[{"name":"a","type":"class","propertyType":"L%d"},{"name":"b","type":"class","propertyType":"L%[2]d"},
			{"name":"c","type":"string","value":%q}]},`, i, i+1, strings.Repeat("ha", 8000))
	}
	cases := [][2]string{
		{`"width" is "2000000000"`, tmx(`width="2000000000" height="1" tilewidth="1" tileheight="1"`, "")},
		{"more than the limit of 134217728 cells", tmx(`width="1000000" height="1000000" tilewidth="1" tileheight="1"`, csv("L", "1"))},
		{"more than the limit of 134217728 cells", tmx(`width="8192" height="8192" tilewidth="1" tileheight="1"`, strings.Repeat(csv("L", "1"), 3))},
		{"more than 4096 layers", body(strings.Repeat("<layer/>", 5000))},
		{"nested more than 200 deep", body(strings.Repeat("<group>", 1000) + strings.Repeat("</group>", 1000))},
		{"nested more than 200 deep", `{"layers":` + strings.Repeat("[", 1000) + strings.Repeat("]", 1000) + "}"},
		{"not valid XML", `<!DOCTYPE map [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><map class="&b;"/>`},
		{"a template cannot have a template", body(things(`<object template="loop.tx"/>`))},
		{"cannot refer to another tileset", body(`<tileset firstgid="9" source="loop.tsx"/>`)},
		{"this is a map, not a tileset", body(`<tileset firstgid="9" source="m.tmx"/>`)},
		{"this is a world, not a map", `{"maps":[{"fileName":"m.tmx"}]}`},
		{`property "self": its class contains itself`, body(things(`<object type="Loop"/>`))},
		{"more than 4194304 values", body(things(`<object type="L0"/>`))},
	}
	for _, method := range []string{"gzip", "zlib", "zstd"} {
		bomb := packed(method, make([]uint32, 1<<20)...)
		cases = append(cases, [2]string{"holds more than its 2 by 2 cells", body(`<layer><data encoding="base64" compression="` + method + `">` + bomb + `</data></layer>`)})
	}
	for _, c := range cases {
		all := files{"m.tmx": c[1], "loop.tx": `<template><object template="loop.tx"/></template>`, "loop.tsx": `<tileset source="loop.tsx"/>`}
		if strings.Contains(c[1], "<object type=") {
			all["p.tiled-project"] = `{"propertyTypes":[` + laughs.String() + `{"name":"Loop","members":[{"name":"self","type":"class","propertyType":"Loop"}]}]}`
		}
		_, err := tiled.Source(all.FS(), "m.tmx").Describe(t.Context())
		require.ErrorContains(t, err, c[0])
		assert.Less(t, len(err.Error()), 300)
	}
}
