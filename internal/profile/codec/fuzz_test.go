package codec_test

import (
	"math/rand/v2"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/worlditem"
)

func addSeeds(f *testing.F, seed func(packtest.Rand) []byte) {
	for n := range uint64(4) {
		f.Add(seed(packtest.Rand{Rand: rand.New(rand.NewPCG(n, 0))}))
	}
}

func FuzzScript(f *testing.F) {
	type script struct {
		Embedded everything `hinterland:"all"`
		Parts    oldScript
		Unusual  unusual
	}
	c := compile[script](f, 0)
	addSeeds(f, func(r packtest.Rand) []byte {
		parts := newScript{Spare: &newPart{}, List: []newPart{{1, 2}}, Map: map[string]newPart{"a": {}}}
		return encode(f, packtest.Pick(r, worlditem.Props{"all": randomEverything(r)}, worlditem.Props{"Parts": parts}))
	})
	addSeeds(f, func(r packtest.Rand) []byte { return encode(f, worlditem.Props{"Unusual": randomUnusual(r)}) })
	f.Add(append([]byte("\x81\xa7Unusual\x81\xaaMarshalers"), released(f, releasedMarshalers)...))
	f.Fuzz(func(t *testing.T, b []byte) {
		_ = c.Fill(b, unsafe.Pointer(new(script))) // any answer but a panic will do
		var s script
		r := pack.NewReader(b)
		if _, err := c.Decode(&r, unsafe.Pointer(&s)); err != nil {
			return
		}
		fresh, err := c.Append(nil, unsafe.Pointer(&s))
		if err != nil {
			require.ErrorContains(t, err, "Time.Marshal") // it reads some times that it will not write
		}
		c.Audit(unsafe.Pointer(&s), nil) // any answer but a panic will do
		r = pack.NewReader(c.Graft(nil, fresh, b[:len(b)-len(r.Rest())]))
		_, err = c.Decode(&r, unsafe.Pointer(new(script)))
		require.NoError(t, err)
		require.NoError(t, r.End())
	})
}

func FuzzProps(f *testing.F) {
	addSeeds(f, func(r packtest.Rand) []byte {
		return encode(f, worlditem.Props{"a": r.Value(2), "item": randomItem(r), "keys": map[int]worlditem.ID{1: {}}, "pairs": map[[2]int]bool{{1, 2}: true}})
	})
	f.Fuzz(func(t *testing.T, b []byte) {
		props, err := codec.DecodeProps(b)
		if err != nil {
			return
		}
		first, err := codec.AppendValue(nil, props)
		require.NoError(t, err)
		props, err = codec.DecodeProps(first)
		require.NoError(t, err)
		second, err := codec.AppendValue(nil, props)
		require.NoError(t, err)
		require.Equal(t, first, second)
	})
}

func FuzzItem(f *testing.F) {
	addSeeds(f, func(r packtest.Rand) []byte {
		s := randomItem(r)
		s.State = encode(f, worlditem.Props{"bag": randomItem(r)})
		return codec.AppendItem(nil, &s, codec.Native)
	})
	f.Fuzz(func(t *testing.T, b []byte) {
		var decoder codec.ItemDecoder
		codec.FindItems(b, worlditem.ID{}, func(row codec.Row, _ worlditem.ID) {
			var s worlditem.StackItem
			flags, err := decoder.Decode(row, &s)
			if err != nil {
				return
			}
			require.Equal(t, s.Tracked || s.ID.Authored(), row.Indexed())
			first := codec.AppendItem(nil, &s, flags)
			flags, err = decoder.Decode(first, &s)
			require.NoError(t, err)
			require.Equal(t, first, codec.AppendItem(nil, &s, flags))
		})
	})
}

func FuzzRewrite(f *testing.F) {
	addSeeds(f, func(r packtest.Rand) []byte {
		return encode(f, worlditem.Props{"list": []any{1, randomItem(r), []any{randomItem(r)}}, "field": randomItem(r)})
	})
	f.Fuzz(func(t *testing.T, b []byte) {
		r := pack.NewReader(b)
		if row := codec.ReadSoundRow(&r); row != nil {
			require.False(t, row.ID().IsZero())
		}
		emptied, err := codec.Rewrite(nil, b, func(codec.Row) codec.Row { return nil })
		if err != nil {
			return
		}
		codec.FindItems(emptied, worlditem.ID{}, func(codec.Row, worlditem.ID) { t.Fatal("an item is left") })
		again, err := codec.Rewrite(nil, emptied, nil)
		require.NoError(t, err)
		require.Equal(t, emptied, again)
	})
}
