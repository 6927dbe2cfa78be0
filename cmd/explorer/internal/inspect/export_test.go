package inspect_test

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

func TestEverySavedItemHasOneLineAndNoOtherLineLooksLikeOne(t *testing.T) {
	s := play(t)
	var ids []worlditem.ID
	for line := range strings.Lines(export(t, s)) {
		var keys struct {
			ID                *worlditem.ID
			Kind, Group, Type *string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &keys))
		isItem := keys.Type == nil
		require.Equal(t, []bool{isItem, isItem, isItem}, []bool{keys.ID != nil, keys.Kind != nil, keys.Group != nil}, line)
		if isItem {
			ids = append(ids, *keys.ID)
		}
	}
	assert.Len(t, ids, inspecttest.Items)
	assert.ElementsMatch(t, []worlditem.ID{s.Chest, s.Carried, s.Mule, s.Avatar, s.Bag, s.Coin, s.Cart, s.Cargo, s.Gift, s.Posted, s.Score}, ids)
}

func TestImportRebuildsTheSameBytes(t *testing.T) {
	s := play(t)
	s.write("a game's own\xff", []byte{0, 1, 2})
	s.write("empty", []byte{})
	assert.Equal(t, contents(t, s), contents(t, imported(t, export(t, s))))
}

func TestAnEmptyProfileComesBackEmpty(t *testing.T) {
	assert.Empty(t, contents(t, imported(t, export(t, store.NewMemory()))))
}

func randomItem(t *testing.T, r packtest.Rand, ids *worlditem.Minter, depth int) worlditem.StackItem {
	near := func() float64 { return math.Mod(packtest.Pick(r, r.NormFloat64(), float64(r.Whole())), 1e12) }
	s := worlditem.StackItem{
		ID: ids.Next(), Kind: "k" + r.Text(), Name: worlditem.Name{Base: r.Text(), Ordinal: r.Uint32N(3)}, Radius: math.Abs(near()),
		Pos: worlditem.Pos{Space: r.Text(), X: near(), Y: near()}, Stamp: r.Whole(), Seen: r.Whole(),
		Timers:      []worlditem.Timer{{Script: r.Text(), Name: r.Text(), Due: r.Whole()}, {Wake: true}}[:r.IntN(3)],
		Journey:     packtest.Pick(r, nil, &worlditem.Journey{Space: r.Text(), Route: []worlditem.Vec{{X: r.Float64()}, {Y: 3}}, Speed: 1 + r.Float64(), Start: 9}),
		ElapsedFrom: r.Int64N(3),
		Look: packtest.Pick(r, nil, &worlditem.Look{
			Bounds: worlditem.XYWH(near()/2, 0, 1, 1), Rotation: near(), Fade: r.Float32(),
			Tile: worlditem.Tile{Set: r.Text(), Index: int32(r.Whole()), Flip: worlditem.Flip(r.Whole())},
		}),
	}
	for _, part := range []*[]byte{&s.Props, &s.State} {
		values := worlditem.Props{r.Text(): r.Value(2), "keys": map[any]any{r.Whole(): math.NaN(), s.ID: r.Number()}}
		for range r.IntN(depth + 1) {
			values[r.Text()] = []any{randomItem(t, r, ids, depth-1)}
		}
		var err error
		*part, err = codec.AppendValue(nil, values)
		require.NoError(t, err)
	}
	return s
}

func TestValuesOfEveryKindSurviveExportAndImport(t *testing.T) {
	s := play(t)
	ids := worlditem.NewMinter(7)
	packtest.Seeds(t, 100, func(r packtest.Rand) {
		item := randomItem(t, r, &ids, 2)
		s.insert(wigroup.PlayerKey(r.Text()), codec.AppendItem(nil, &item, packtest.Pick(r, 0, codec.Posted)))
	})
	back := imported(t, export(t, s))
	assert.Empty(t, problems(t, back))
	for key := range contents(t, s) {
		if group, ok := record.GroupOf(key); ok {
			saved, err := journal.NewProfile(back).Group(t.Context(), group, nil)
			require.NoError(t, err)
			require.True(t, reflect.DeepEqual(s.group(group), saved.Group), group)
		}
	}
}

func TestImportAcceptsWhatEditorsDo(t *testing.T) {
	s := play(t)
	text := export(t, s)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	reversed := slices.Collect(strings.Lines(text))
	slices.Reverse(reversed)
	for name, variant := range map[string]string{
		"byte-order mark": "\ufeff" + text,
		"UTF-16":          utf16,
		"CRLF":            strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(text, "\n", "\r"),
		"blank lines":     "\n" + strings.ReplaceAll(text, "\n", " \n\t\n  "),
		"other time":      strings.Replace(text, `Z"}`, `+0000"}`, 1),
		"no last break":   strings.TrimSpace(text),
		"other order":     strings.Join(reversed, ""),
	} {
		got := store.NewMemory()
		_, err := inspect.New(got).Import(t.Context(), iotest.OneByteReader(strings.NewReader(variant)))
		require.NoError(t, err, name)
		assert.Equal(t, contents(t, s), contents(t, got), name)
	}
}

func TestAGamePlaysOnFromAnExportThatAToolHasRewritten(t *testing.T) {
	s := play(t)
	text := edited(t, export(t, s), s.Chest, `"Gold":7`, `"Gold":1000`)
	text = edited(t, text, s.Mule, "", "")
	minter := worlditem.NewMinter(7)
	added := minter.Next()
	text += fmt.Sprintf(`{"id":"%v","kind":"Gem","group":"%v","x":5,"y":5}`, added, s.Home)
	var sorted strings.Builder // with keys in order, and 1 for 1.0
	for values := json.NewDecoder(strings.NewReader(text)); values.More(); {
		var v any
		require.NoError(t, values.Decode(&v))
		require.NoError(t, json.NewEncoder(&sorted).Encode(v))
	}
	g := s.Resume(t, imported(t, sorted.String()))
	assert.Equal(t, 1000, worldtest.Script[worldtest.Purse](g, s.Chest).Gold)
	assert.Equal(t, "Gem-0", g.Live(added).Name())
	assert.False(t, g.IsLive(s.Mule), "its line was deleted")
	g.Run(1)
	g.Commit()
	assert.Empty(t, problems(t, g.Config.Store))
}

func TestImportNamesTheLineOfAMistake(t *testing.T) {
	s := play(t)
	text := export(t, s)
	lines := strings.Split(text, "\n")
	stub := func(id worlditem.ID) string { return `{"$item":"` + id.String() + `"}` }
	for _, c := range []struct {
		id, blamed     worlditem.ID
		from, to, want string
	}{
		{s.Mule, s.Mule, `"x":`, `"x"`, "invalid character"},
		{s.Mule, s.Mule, `"name"`, `"nmae"`, `the key "nmae" is unknown`},
		{s.Mule, s.Mule, `"kind":"Mule",`, ``, `the key "kind" is missing`},
		{s.Mule, s.Mule, `"x":100.0`, `"x":"100"`, "x: found text where a number should be"},
		{s.Mule, s.Mule, `"x":100.0`, `"x":1e13`, "position (1e+13, 100)"},
		{s.Mule, s.Mule, `chunk//0/0,0`, `chunk/0/0`, "is not chunk/SPACE/LEVEL/X,Y"},
		{s.Mule, s.Mule, `"scripts":`, `"scripts":7,"props":`, "scripts: found a whole number where a map should be"},
		{s.Mule, s.Mule, `false`, strings.Repeat("[", 300) + strings.Repeat("]", 300), "nested more than"},
		{s.Mule, s.Mule, "", "{", "a whole one on each line"},
		{s.Score, s.Score, s.Score.String(), s.Cart.String(), fmt.Sprintf("is on line %d too", lineOf(lines, s.Cart)+1)},
		{s.Coin, s.Bag, "", "", "which has no line"},
		{s.Coin, s.Coin, s.Home.String(), s.Away.String(), "its group must be its holder's"},
		{s.Coin, s.Coin, s.Bag.String(), s.Chest.String(), `it needs "holder"`},
		{s.Bag, s.Coin, stub(s.Coin), "null", "has no " + stub(s.Coin)},
		{s.Bag, s.Bag, stub(s.Coin), stub(s.Coin) + "," + stub(s.Coin), "twice"},
		{s.Avatar, s.Carried, "", "", "has no line"},
		{s.Cart, s.Cart, s.Away.String(), wigroup.ChildKey(s.Cart, "bed").String(), "its owner lies within it"},
	} {
		mistaken := edited(t, text, c.id, c.from, c.to)
		for _, lineBreak := range []string{"\n", "\r\n"} {
			_, err := inspect.New(store.NewMemory()).Import(t.Context(), strings.NewReader(strings.ReplaceAll(mistaken, "\n", lineBreak)))
			assert.ErrorContains(t, err, c.want)
			assert.ErrorContains(t, err, fmt.Sprintf("line %d: ", lineOf(lines, c.blamed)+1))
		}
	}
}

func TestImportRefusesWhatIsNotAWholeExport(t *testing.T) {
	s := play(t)
	text := export(t, s)
	_, headless, _ := strings.Cut(text, "\n")
	s.spoil(recordKey(s.Away))
	for want, text := range map[string]string{
		"cut short":             strings.TrimSuffix(text, `{"type":"end"}`+"\n"),
		"lacks its first line":  headless,
		"line 1 is a header":    text + text,
		record.ErrNewer.Error(): strings.Replace(text, `"format":2`, `"format":3,"novelty":1`, 1),
		"chunk size 0":          strings.Replace(text, `"chunkSize":256.0`, `"chunkSize":0`, 1),
		"profile was damaged":   export(t, s),
	} {
		_, err := inspect.New(store.NewMemory()).Import(t.Context(), strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

type endless struct{}

func (endless) Read(b []byte) (int, error) {
	clear(b)
	return len(b), nil
}

func TestImportRefusesAnEndlessLine(t *testing.T) {
	_, err := inspect.New(store.NewMemory()).Import(t.Context(), io.MultiReader(strings.NewReader(" \n"), endless{}))
	assert.EqualError(t, err, "line 2: it is longer than 128 MiB")
}

func FuzzImport(f *testing.F) {
	s := play(f)
	s.Share(f)
	text := export(f, s)
	f.Add(text)
	header, _, _ := strings.Cut(text, "\n")
	for line := range strings.Lines(text) {
		f.Add(header + "\n" + line + `{"type":"end"}`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := store.NewMemory()
		if _, err := inspect.New(s).Import(t.Context(), strings.NewReader(text)); err != nil {
			return
		}
		once := export(t, s)
		require.Equal(t, once, export(t, imported(t, once)))
	})
}

func TestRestoredCellsAndEditsUnderWaySurviveAnExport(t *testing.T) {
	s := play(t)
	profile := journal.NewProfile(s)
	header, _, err := profile.Header(t.Context())
	require.NoError(t, err)
	header.Fork("shared")
	_, err = profile.Commit(t.Context(), new(journal.Batch), header)
	require.NoError(t, err)

	g := worldtest.Open(t, s.Config)
	for _, e := range []tile.Edit{
		{Layer: "ground", Pos: worldtest.At(24, 24), Restore: true},
		{Layer: "ground", Pos: worldtest.At(9000.5, 0), Fill: tile.Fill{Fade: 0.1}, If: &tile.Fill{Value: 1}},
	} {
		g.Rest()
		_, err := g.EditTiles(world.TileEdit{Cells: []tile.Edit{e}})
		require.NoError(t, err)
	}
	g.Commit()
	text := export(t, s)
	assert.Contains(t, text, `"restored":true`)
	assert.Contains(t, text, `"(edit tiles)"`)
	assert.Empty(t, problems(t, s))
	assert.Equal(t, contents(t, s), contents(t, imported(t, text)))
}
