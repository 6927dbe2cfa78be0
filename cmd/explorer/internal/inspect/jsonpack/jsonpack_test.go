package jsonpack_test

import (
	"encoding/json"
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/worlditem"
)

func encode(t testing.TB, v any) []byte {
	b, err := codec.AppendValue(nil, v)
	require.NoError(t, err)
	return b
}

func roundTrip(t *testing.T, value []byte) (text string) {
	_, err := jsonpack.Check(value)
	require.NoError(t, err)
	text = string(jsonpack.Append(nil, value))
	require.Equal(t, text, plain.Text(text))
	back, err := jsonpack.Parse([]byte(text))
	require.NoError(t, err, text)
	require.Equal(t, value, back, text)
	return text
}

func TestValuesComeBackByteForByte(t *testing.T) {
	packtest.Seeds(t, 1000, func(r packtest.Rand) { roundTrip(t, encode(t, r.Value(3))) })
}

func TestWhatJSONLacksIsSpelledOut(t *testing.T) {
	id := worlditem.IDFromBytes([16]byte{15: 0xab})
	twice := slices.Concat(pack.Map(nil, 2), encode(t, ""), encode(t, 1), encode(t, ""), encode(t, 2))
	for want, value := range map[string][]byte{
		`[1,1.0,-0.0,0.1,1e+21,null]`:                   encode(t, []any{1, 1.0, math.Copysign(0, -1), 0.1, 1e21, nil}),
		`{"$int":"-9007199254740993"}`:                  encode(t, int64(-(1<<53 + 1))),
		`[{"$float":"NaN"},{"$float":"-Inf"}]`:          encode(t, []any{math.NaN(), math.Inf(-1)}),
		`{"$raw":"y//4AAAAAAAA"}`:                       encode(t, math.Float64frombits(0xfff8<<48)),
		`[{"$bytes":"AQ=="},{"$text":"/w=="},"\u001b"]`: encode(t, []any{[]byte{1}, "\xff", "\x1b"}),
		`{"$id":"000000000000000000000000000000ab"}`:    encode(t, id),
		`{"$map":[7,true]}`:                             encode(t, map[int]bool{7: true}),
		`{"$map":[[1,2],true]}`:                         encode(t, map[[2]int]bool{{1, 2}: true}),
		`{"$map":[{"X":1,"Y":2},true]}`:                 encode(t, map[image.Point]bool{{1, 2}: true}),
		`{"$map":["$id","x"]}`:                          encode(t, map[string]string{"$id": "x"}),
		`{"$map":["",1,"",2]}`:                          twice,
		`{"$raw":"1GMH"}`:                               {0xd4, 99, 7},
	} {
		assert.Equal(t, want, roundTrip(t, value))
	}
}

func TestTheDeepestValueComesBackAndADeeperOneIsRefused(t *testing.T) {
	roundTrip(t, append(slices.Repeat([]byte{0x81, 1}, jsonpack.MaxDepth), encode(t, []byte{})...))
	_, err := jsonpack.Check(packtest.Nest(jsonpack.MaxDepth + 1))
	assert.ErrorContains(t, err, "nested more than")
	for _, depth := range []int{1000, 1 << 20} {
		_, err = jsonpack.Parse([]byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)))
		assert.ErrorContains(t, err, "nested more than")
	}
}

func TestAScriptsVersionGoesBackToFirstPlace(t *testing.T) {
	value, err := jsonpack.Parse([]byte(` { "Gold" : [ 1 , { } ] , "\u0024version" : 3 } `))
	require.NoError(t, err)
	assert.Equal(t, 3, codec.VersionOf(value))
	assert.Equal(t, `{"$version":3,"Gold":[1,{}]}`, string(jsonpack.Append(nil, value)))
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"é":1,}`:              "column 8: invalid character '}'",
		"\"\xe9\"":              "not UTF-8",
		`{"a":1,"b":1,"a":2}`:   `the key "a" appears twice`,
		`[1e999]`:               "1e999 is too large",
		`{"$id":"12"}`:          "32 hexadecimal digits",
		`{"$int":7}`:            "$int takes text",
		`{"a":1,"$bytes":""}`:   "$bytes must be the only key",
		`{"$map":[1]}`:          "a key without a value",
		`{"$float":"big"}`:      "is not NaN",
		`{"$raw":"kQE="}`:       "not one MessagePack scalar",
		`[[{"$text":"*"}],[1]]`: "illegal base64",
	} {
		_, err := jsonpack.Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a":[1,-2.5e3,"x\n",null,true,{}],"$version":1,"b":{"$map":[1,{"$bytes":"AQ=="},{"$int":"7"},{"$float":"NaN"}]}}`)
	f.Add(`[{"$item":"000000000000000000000000000000ab"},{"$raw":"1GMH"},{"$text":"/w=="}]`)
	f.Fuzz(func(t *testing.T, text string) {
		value, err := jsonpack.Parse([]byte(text))
		if err != nil {
			return
		}
		r := pack.NewReader(value)
		r.Raw()
		require.NoError(t, r.End())
		require.True(t, json.Valid(jsonpack.Append(nil, value)))
	})
}

func FuzzAppend(f *testing.F) {
	f.Add(encode(f, worlditem.Props{"a": []any{1, 0.5, "\xff", []byte{1}, worlditem.ID{}, map[int]bool{1: true}}}))
	f.Fuzz(func(t *testing.T, value []byte) {
		if _, err := jsonpack.Check(value); err != nil {
			return
		}
		text := jsonpack.Append(nil, value)
		back, err := jsonpack.Parse(text)
		require.NoError(t, err)
		require.Equal(t, string(text), string(jsonpack.Append(nil, back)))
	})
}
