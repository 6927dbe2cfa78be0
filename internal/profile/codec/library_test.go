package codec_test

import (
	"bytes"
	"io"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/worlditem"
)

// requireSameTokens reads some values with the library and with pack, inside items too.
func requireSameTokens(t *testing.T, values []byte) {
	ours, theirs := pack.NewReader(values), msgpack.NewDecoder(bytes.NewReader(values))
	for len(ours.Rest()) > 0 {
		code, err := theirs.PeekCode()
		require.NoError(t, err)
		var want, got any
		switch token, raw := ours.NextRaw(); token.Kind {
		case pack.KindArray:
			want = token.N
			got, err = theirs.DecodeArrayLen()
		case pack.KindMap:
			want = token.N
			got, err = theirs.DecodeMapLen()
		case pack.KindExt:
			require.True(t, msgpcode.IsExt(code))
			want = raw
			got, err = theirs.DecodeRaw()
			if codec.IsItem(token) {
				requireSameTokens(t, token.Data[worlditem.IDSize:])
			}
		default:
			scalar, errScalar := theirs.DecodeInterface()
			require.NoError(t, errScalar)
			want = raw
			got, err = codec.AppendValue(nil, scalar)
		}
		require.NoError(t, err)
		require.EqualValues(t, want, got)
	}
	_, err := theirs.PeekCode()
	require.ErrorIs(t, err, io.EOF)
}

func TestTheLibraryReadsAllThatTheCodecWrites(t *testing.T) {
	packtest.Seeds(t, 60, func(r packtest.Rand) {
		item := randomItem(r)
		item.State = encode(t, randomEverything(r))
		requireSameTokens(t, codec.AppendItem(nil, &item, codec.Posted))
	})
}

// BenchmarkScript saves and loads an ordinary script with the compiled codec and with the library.
func BenchmarkScript(b *testing.B) {
	type guard struct {
		HP, Gold  int
		Speed     float64
		Awake     bool
		Motto     string
		Post      worlditem.Vec
		Waypoints []int32
	}
	want := guard{80, 1250, 1.7, true, "halt", worlditem.Vec{X: 120.5, Y: -33.1}, []int32{4, 700, 12}}
	compiled, data := compile[guard](b, 0), encode(b, want)
	var out bytes.Buffer
	var in bytes.Reader
	encoder, decoder := msgpack.NewEncoder(&out), msgpack.NewDecoder(&in)
	buf, got := make([]byte, 0, len(data)), new(guard)
	for _, c := range []struct {
		name string
		run  func() error
	}{
		{"encode/compiled", func() error { _, err := compiled.Append(buf, unsafe.Pointer(&want)); return err }},
		{"encode/library", func() error { out.Reset(); return encoder.Encode(&want) }},
		{"decode/compiled", func() error {
			*got = guard{}
			r := pack.NewReader(data)
			_, err := compiled.Decode(&r, unsafe.Pointer(got))
			return err
		}},
		{"decode/library", func() error { *got = guard{}; in.Reset(data); return decoder.Decode(got) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if err := c.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
