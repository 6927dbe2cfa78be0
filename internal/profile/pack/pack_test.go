package pack_test

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
)

func write(b []byte, v any) []byte {
	switch v := v.(type) {
	case bool:
		return pack.Bool(b, v)
	case int64:
		return pack.Int(b, v)
	case uint64:
		return pack.Uint(b, v)
	case float64:
		return pack.Float(b, v)
	case string:
		return pack.String(b, v)
	case []byte:
		return pack.Bytes(b, v)
	case []any:
		b = pack.Array(b, len(v))
		for _, elem := range v {
			b = write(b, elem)
		}
		return b
	case map[string]any:
		b = pack.Map(b, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			b = write(pack.String(b, key), v[key])
		}
		return b
	}
	return pack.Nil(b)
}

func read(r *pack.Reader) any {
	switch t := r.Next(); t.Kind {
	case pack.KindBool:
		return t.N != 0
	case pack.KindUint, pack.KindInt:
		if t.Kind == pack.KindUint && t.N > math.MaxInt64 {
			return t.N
		}
		return int64(t.N)
	case pack.KindFloat:
		return math.Float64frombits(t.N)
	case pack.KindString:
		return string(t.Data)
	case pack.KindBytes:
		return t.Data
	case pack.KindArray:
		list := make([]any, t.N)
		for i := range list {
			list[i] = read(r)
		}
		return list
	case pack.KindMap:
		m := make(map[string]any)
		for range t.N {
			key := string(r.Text())
			m[key] = read(r)
		}
		return m
	}
	return nil
}

func readAll(t *testing.T, b []byte) any {
	r := pack.NewReader(b)
	v := read(&r)
	require.NoError(t, r.End())
	return v
}

// large has a value for each of the longest forms of length.
func large() []any {
	m := make(map[string]any)
	for i := range 1 << 16 {
		m[string([]byte{byte(i), byte(i >> 8)})] = nil
	}
	return []any{strings.Repeat("x", 1<<16-1), strings.Repeat("x", 1<<16), make([]byte, 1<<16), make([]any, 1<<16), m}
}

func TestValuesComeBack(t *testing.T) {
	packtest.Seeds(t, 200, func(r packtest.Rand) {
		v := r.Value(4)
		require.Equal(t, v, readAll(t, write(nil, v)))
	})
}

func TestAgreesWithAnotherLibraryInBothDirections(t *testing.T) {
	agree := func(v any, compact bool) {
		var theirs any
		require.NoError(t, msgpack.Unmarshal(write(nil, v), &theirs))
		var again bytes.Buffer
		encoder := msgpack.NewEncoder(&again)
		encoder.UseCompactInts(compact)
		require.NoError(t, encoder.EncodeMulti(v, theirs))
		r := pack.NewReader(again.Bytes())
		require.Equal(t, v, read(&r), "what it writes")
		require.Equal(t, v, read(&r), "what it reads")
		require.NoError(t, r.End())
	}
	agree(large(), false)
	packtest.Seeds(t, 200, func(r packtest.Rand) { agree(r.Value(4), r.IntN(2) == 0) })
}

func TestWholeNumbersTakeTheirShortestForm(t *testing.T) {
	packtest.Seeds(t, 2000, func(r packtest.Rand) {
		v := r.Whole()
		var theirs bytes.Buffer
		require.NoError(t, msgpack.NewEncoder(&theirs).EncodeInt(v))
		require.Equal(t, theirs.Bytes(), pack.Int(nil, v))
	})
}

func TestExtensionsAgreeWithAnotherLibrary(t *testing.T) {
	for _, n := range []int{0, 1, 2, 4, 8, 16, 17, 255, 256, 1<<16 - 1, 1 << 16} {
		payload := bytes.Repeat([]byte{7}, n)
		ours, mark := pack.BeginExt([]byte{0xc0}, 9)
		ours = pack.EndExt(append(ours, payload...), mark)[1:]
		assert.Equal(t, ours, append(pack.Ext(nil, 9, n), payload...))
		tag, size, err := msgpack.NewDecoder(bytes.NewReader(ours)).DecodeExtHeader()
		require.NoError(t, err)
		assert.Equal(t, [2]int{9, n}, [2]int{int(tag), size})

		var theirs bytes.Buffer
		require.NoError(t, msgpack.NewEncoder(&theirs).EncodeExtHeader(9, n))
		r := pack.NewReader(append(theirs.Bytes(), payload...))
		assert.Equal(t, pack.Token{Kind: pack.KindExt, Tag: 9, Data: payload}, r.Next())
		assert.NoError(t, r.End())
	}
}

func TestANumberThatDoesNotFitIsAnError(t *testing.T) {
	signed := func(bits int) func(*pack.Reader) { return func(r *pack.Reader) { r.Int(bits) } }
	unsigned := func(bits int) func(*pack.Reader) { return func(r *pack.Reader) { r.Uint(bits) } }
	for _, c := range []struct {
		value any
		read  func(*pack.Reader)
		want  string
	}{
		{int64(128), signed(8), "128 does not fit int8"},
		{int64(-129), signed(8), "-129 does not fit int8"},
		{uint64(1 << 63), signed(64), "9223372036854775808 does not fit int64"},
		{int64(-1), unsigned(64), "-1 does not fit uint64"},
		{int64(256), unsigned(8), "256 does not fit uint8"},
		{2.5, signed(64), "found 2.5 where a whole number should be"},
		{math.NaN(), signed(64), "found NaN where a whole number should be"},
		{1e30, unsigned(64), "found 1e+30 where a whole number should be"},
		{"7", signed(64), "found text where a whole number should be"},
	} {
		r := pack.NewReader(write(nil, c.value))
		c.read(&r)
		assert.EqualError(t, r.Err(), c.want)
	}
	r := pack.NewReader(pack.Int(pack.Float(pack.Int(nil, -128), -3), 4))
	assert.Equal(t, []any{int64(-128), int64(-3), 4.0}, []any{r.Int(8), r.Int(8), r.Float()})
	assert.NoError(t, r.End())
}

func TestEveryTruncationAndEveryExtraByteIsAnError(t *testing.T) {
	packtest.Seeds(t, 100, func(rnd packtest.Rand) {
		b := write(nil, rnd.Value(2))
		for n := range b {
			r := pack.NewReader(b[:n])
			require.Nil(t, r.Raw())
			require.Error(t, r.Err())
		}
		r := pack.NewReader(append(b, 0))
		require.Equal(t, b, r.Raw())
		require.ErrorContains(t, r.End(), "stray")
	})
}

func TestHostileValuesCostNoMemory(t *testing.T) {
	deep := packtest.Nest(1 << 20)
	allocated := packtest.Allocated(func() {
		for _, b := range packtest.Liars() {
			r := pack.NewReader(b)
			assert.Equal(t, pack.KindInvalid, r.Next().Kind)
			assert.Error(t, r.Err())
		}
		r := pack.NewReader(deep)
		assert.Len(t, r.Raw(), len(deep))
	})
	assert.Less(t, allocated, 64<<10)
}

func FuzzReader(f *testing.F) {
	f.Add(write(nil, []any{nil, true, int64(-70000), 0.1, "text", []byte{1}, map[string]any{"a": uint64(1 << 63)}}))
	f.Add(pack.Ext16(nil, 1, [16]byte{}))
	for _, b := range packtest.Liars() {
		f.Add(b)
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		r := pack.NewReader(b)
		raw := r.Raw()
		if r.Err() != nil {
			require.Empty(t, r.Rest())
			return
		}
		theirs := bytes.NewReader(b)
		require.NoError(t, msgpack.NewDecoder(theirs).Skip())
		require.Equal(t, len(b)-theirs.Len(), len(raw))
	})
}
