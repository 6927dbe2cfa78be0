package codec_test

import (
	"bytes"
	"fmt"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/worlditem"
)

// fixed has every sort of field that the fast path takes.
type fixed struct {
	On    bool
	Small int8
	Count uint16
	Inner struct {
		Big    int64
		Huge   uint64
		Weight float32
	}
	Exact float64
	Mode  string
	Blob  []byte
}

func randomFixed(r packtest.Rand) fixed {
	v := fixed{On: r.IntN(2) == 0, Small: int8(r.Whole()), Count: uint16(r.Whole()), Exact: r.Number(), Mode: r.Text(), Blob: r.Blob()}
	v.Inner.Big, v.Inner.Huge, v.Inner.Weight = packtest.Pick(r, 1, -7, r.Whole()), uint64(packtest.Pick(r, 70_000, r.Whole())), r.Float32()
	return v
}

// plainItem has none of the optional parts.
func plainItem(r packtest.Rand) worlditem.StackItem {
	s := randomItem(r)
	s.Radius, s.Look, s.Timers, s.Props, s.Journey, s.ElapsedFrom = 0, nil, nil, nil, nil, 0
	s.Stamp, s.Seen = packtest.Pick(r, 300, s.Stamp), packtest.Pick(r, 299, s.Seen)
	return s
}

// spoil returns b with one byte changed.
func spoil(r packtest.Rand, b []byte) []byte {
	b = bytes.Clone(b)
	b[r.IntN(len(b))] = byte(r.Uint32())
	return b
}

// sameScript holds the fast path to the plain one, and reports whether it took b.
func sameScript(t *testing.T, c *codec.Type, b []byte) bool {
	var quick, plain fixed
	next := c.Quick(b, 0, unsafe.Pointer(&quick), new(codec.Words))
	if next == pack.Unusual {
		return false
	}
	r := pack.NewReader(b)
	unknown, err := c.Decode(&r, unsafe.Pointer(&plain))
	require.NoError(t, err)
	require.False(t, unknown)
	require.Len(t, r.Rest(), len(b)-next)
	require.Equal(t, fmt.Sprintf("%#v", plain), fmt.Sprintf("%#v", quick)) // as text, for NaN's sake
	return true
}

func sameItem(t *testing.T, b []byte) {
	quickly, plainly := pack.NewReader(b), pack.NewReader(b)
	row, token := codec.ReadRow(&quickly), plainly.Next()
	require.Equal(t, codec.IsItem(token), quickly.Err() == nil)
	if quickly.Err() != nil {
		return
	}
	require.Len(t, quickly.Rest(), len(plainly.Rest()))
	var quick, plain worlditem.StackItem
	gotFlags, gotErr := new(codec.ItemDecoder).Decode(row, &quick)
	wantFlags, wantErr := new(codec.ItemDecoder).DecodePlainly(token.Data, &plain)
	require.Equal(t, fmt.Sprint(wantFlags, wantErr), fmt.Sprint(gotFlags, gotErr))
	quick.Look, plain.Look = nil, nil
	require.Equal(t, fmt.Sprintf("%#v", plain), fmt.Sprintf("%#v", quick))
}

func TestFastScriptsEqualPlainOnes(t *testing.T) {
	types, taken := []*codec.Type{compile[fixed](t, 0), compile[fixed](t, 3)}, 0
	packtest.Seeds(t, 1000, func(r packtest.Rand) {
		c, v := packtest.Pick(r, types...), randomFixed(r)
		saved, err := c.Append(nil, unsafe.Pointer(&v))
		require.NoError(t, err)
		if sameScript(t, c, saved) {
			taken++
		}
		for range 20 {
			sameScript(t, c, spoil(r, saved))
		}
		require.False(t, sameScript(t, c, saved[:r.IntN(len(saved))]))
	})
	require.Greater(t, taken, 50)
}

func TestFastItemsEqualPlainOnes(t *testing.T) {
	packtest.Seeds(t, 300, func(r packtest.Rand) {
		item := plainItem(r)
		row := codec.AppendItem(nil, &item, packtest.Pick(r, 0, codec.Native, codec.Posted))
		sameItem(t, row)
		sameItem(t, row[:r.IntN(len(row))])
		for range 10 {
			sameItem(t, spoil(r, row))
		}
	})
}

func TestAHeldItemOfAnySizeIsFound(t *testing.T) {
	for _, size := range []int{0, 300, 70_000} {
		item := worlditem.StackItem{ID: worlditem.AuthoredID("held"), Kind: "Book", State: pack.Bytes(nil, make([]byte, size))}
		var found []worlditem.ID
		codec.FindItems(codec.AppendItem([]byte{codec.TagItem}, &item, 0), worlditem.ID{}, func(row codec.Row, _ worlditem.ID) {
			found = append(found, row.ID())
		})
		require.Equal(t, []worlditem.ID{item.ID}, found)
	}
}

func FuzzFastPaths(f *testing.F) {
	c := compile[fixed](f, 0)
	f.Add(encode(f, fixed{Mode: "idle"}))
	addSeeds(f, func(r packtest.Rand) []byte {
		item := plainItem(r)
		return codec.AppendItem(nil, &item, 0)
	})
	f.Fuzz(func(t *testing.T, b []byte) {
		sameScript(t, c, b)
		sameItem(t, b)
	})
}
