package bitio

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzEveryCodeSurvivesTheTrip(f *testing.F) {
	for _, v := range []uint64{0, 1, 2, 1022, 1023, 1 << 32, 1<<33 - 1, 1 << 63, math.MaxUint64} {
		f.Add(v, []byte("ghost"))
	}
	f.Fuzz(func(t *testing.T, v uint64, data []byte) {
		trit := int64(v%3) - 1
		w := NewWriter([]byte{0xff})
		w.Unary(uint(v % 20))
		w.Uint(v)
		w.Wide(v)
		w.Int(int64(v))
		w.Bits(AddTrit(0, 0, trit))
		w.Bytes(data)
		length, out := w.Len(), w.Finish()
		require.Len(t, out, 1+(length+7)/8)

		r := NewReader(out[1:])
		require.EqualValues(t, v%20, r.Unary(20))
		require.Equal(t, v, r.Uint())
		require.Equal(t, v, r.Wide())
		require.Equal(t, int64(v), r.Int())
		require.Equal(t, trit, r.Trit())
		require.Equal(t, string(data), string(r.Bytes(len(data), "data")))
		require.NoError(t, r.Finish())
	})
}

func TestALengthIsCheckedBeforeAnythingIsAllocated(t *testing.T) {
	w := NewWriter(nil)
	w.Uint(1 << 30)
	for limit, want := range map[int]string{10: "a name is 1073741824: the limit is 10", math.MaxInt32: "ends in the middle"} {
		r := NewReader(w.Finish())
		require.Nil(t, r.Bytes(limit, "a name"))
		require.ErrorContains(t, r.Err(), want)
	}
}
