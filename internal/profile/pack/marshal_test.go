package pack_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

type parcel struct {
	Small  int8
	Count  uint64
	Weight float64
	Fade   float32
	Name   string
	Blobs  [][]byte
	ID     worlditem.ID
	Group  wigroup.Key
	Next   *parcel
}

func sampleParcel() parcel {
	id := worlditem.IDFromBytes([16]byte{3: 1})
	return parcel{-7, math.MaxUint64, 3, 0.1, "\xff", [][]byte{nil, {}, {1}}, id, wigroup.ChildKey(id, "a b"), &parcel{Weight: 0.1, Fade: -2}}
}

func TestMarshalledValuesComeBack(t *testing.T) {
	var got parcel
	require.NoError(t, pack.Unmarshal(pack.Marshal(sampleParcel()), &got))
	assert.Equal(t, sampleParcel(), got)
}

func TestUnmarshalReadsAnyFormOfANumber(t *testing.T) {
	var got []int8
	require.NoError(t, pack.Unmarshal(pack.Float([]byte{0xdc, 0, 2, 0xcd, 0, 5}, -3), &got))
	assert.Equal(t, []int8{5, -3}, got)
}

func TestUnmarshalRefusesWhatTheLibraryWouldLetThrough(t *testing.T) {
	type pair struct {
		N    uint8
		Name string
	}
	for name, data := range map[string][]byte{
		"too large": write(nil, []any{int64(300), ""}),
		"negative":  write(nil, []any{int64(-1), ""}),
		"fraction":  write(nil, []any{0.5, ""}),
		"nil":       write(nil, []any{int64(1), nil}),
		"bytes":     write(nil, []any{int64(1), []byte{}}),
		"empty":     write(nil, []any{}),
		"map":       write(nil, map[string]any{"N": int64(1), "Name": ""}),
		"trailing":  append(write(nil, []any{int64(1), ""}), 0),
	} {
		assert.Error(t, pack.Unmarshal(data, new(pair)), name)
	}
}

func TestUnmarshalSpendsLittleOnHostileValues(t *testing.T) {
	many := append(pack.Array(nil, 3<<20), make([]byte, 3<<20)...)
	inputs := append(packtest.Liars(), packtest.Nest(1<<20), many)
	allocated := packtest.Allocated(func() {
		for _, data := range inputs {
			assert.Error(t, pack.Unmarshal(data, new([]parcel)))
		}
	})
	assert.Less(t, allocated, 8<<20)
}

func FuzzUnmarshal(f *testing.F) {
	f.Add(pack.Marshal(sampleParcel()))
	f.Fuzz(func(t *testing.T, data []byte) {
		var p parcel
		if pack.Unmarshal(data, &p) == nil {
			require.NoError(t, pack.Unmarshal(pack.Marshal(p), new(parcel)))
		}
	})
}
