package archive_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/archive"
)

// golden is version 1, which every later build must read.
const golden = "Hinterland archive\r\n\x1a\x01" +
	"\x00\x00\x00\x01\x00\x00\x00\x03aone" + "\x00\x00\x00\x02\x00\x00\x00\x00\xff\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00" + "\x71\x6e\x88\xac"

func pack(t testing.TB, s store.Store) []byte {
	var b bytes.Buffer
	require.NoError(t, archive.Write(t.Context(), &b, s))
	return b.Bytes()
}

func TestAnArchiveKeepsEveryEntry(t *testing.T) {
	s := store.NewMemory()
	require.NoError(t, archive.Read(t.Context(), bytes.NewReader([]byte(golden)), s))
	entries, err := s.Read(t.Context(), []string{"a", "\xff\x00"})
	require.NoError(t, err)
	assert.Equal(t, []store.Entry{{Key: "a", Value: []byte("one")}, {Key: "\xff\x00", Value: []byte{}}}, entries)
	assert.Equal(t, golden, string(pack(t, s)))

	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: "b", Value: make([]byte, 5<<20)}}))
	again, large := store.NewMemory(), pack(t, s)
	require.NoError(t, archive.Read(t.Context(), bytes.NewReader(large), again))
	assert.True(t, bytes.Equal(large, pack(t, again)), "an archive of several batches")
}

func TestNoCutFlipOrAdditionGoesUnnoticed(t *testing.T) {
	read := func(b []byte) error { return archive.Read(t.Context(), bytes.NewReader(b), store.NewMemory()) }
	for i := range len(golden) {
		assert.Error(t, read([]byte(golden[:i])), "cut at %d", i)
		for bit := range 8 {
			flipped := []byte(golden)
			flipped[i] ^= 1 << bit
			assert.Error(t, read(flipped), "bit %d of byte %d", bit, i)
		}
	}
	assert.ErrorIs(t, read([]byte(golden+"\n")), store.ErrDamaged)
	assert.ErrorIs(t, read([]byte("a picture")), archive.ErrNotArchive)
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(golden))
	f.Fuzz(func(t *testing.T, data []byte) {
		s := store.NewMemory()
		if archive.Read(t.Context(), bytes.NewReader(data), s) == nil {
			assert.True(t, archive.Is(bytes.NewReader(data)))
			assert.LessOrEqual(t, len(pack(t, s)), len(data))
		}
	})
}
