package bolt

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
)

// patched changes a byte of image for every three of patch: a page, a place near its start, and a mask.
func patched(image, patch []byte) []byte {
	image = bytes.Clone(image)
	for ; len(patch) >= 3; patch = patch[3:] {
		image[(int(patch[0])*pageSize+int(patch[1]))%len(image)] ^= patch[2]
	}
	return image
}

// FuzzExamine requires any answer about a damaged file to be one that was true at some turn.
func FuzzExamine(f *testing.F) {
	image, written := readFile(f, "testdata/format1.profile"), map[string]bool{}
	for n := range 6 {
		for _, w := range turn(n + 1) {
			written[w.Key+string(w.Value)] = true
		}
	}
	f.Add([]byte{}, uint16(0))
	f.Add([]byte{4, 8, 3, 9, 24, 1, 12, 10, 255}, uint16(0))
	f.Add([]byte{0, 20, 9, 1, 20, 9}, uint16(9000))
	f.Fuzz(func(t *testing.T, patch []byte, cut uint16) {
		damaged := patched(image, patch)
		damaged = damaged[:max(0, len(damaged)-int(cut))]
		visit := func(e store.Entry) error {
			if e.Err == nil && !written[e.Key+string(e.Value)] {
				t.Fatalf("%q never had this value", e.Key)
			}
			return nil
		}
		var s salvage
		if s.examine(t.Context(), zeroFillReader{bytes.NewReader(damaged)}, int64(len(damaged))) == nil {
			require.NoError(t, newReader(s.tree).scan(t.Context(), "", visit))
			_, err := s.orphansByAge(t.Context())
			require.NoError(t, err)
		}
		x, err := examine(t.Context(), bytes.NewReader(damaged), int64(len(damaged)))
		if err != nil {
			require.True(t, errors.Is(err, store.ErrDamaged) || errors.Is(err, ErrNotProfile), err)
			return
		}
		require.NoError(t, newReader(x.tree).scan(t.Context(), "", visit))
	})
}

// FuzzCommitAfterDamage hands bbolt whatever file the checks let through.
func FuzzCommitAfterDamage(f *testing.F) {
	image := readFile(f, "testdata/format1.profile")
	f.Add([]byte{9, 24, 1}, uint8(7))
	f.Fuzz(func(t *testing.T, patch []byte, n uint8) {
		path := tempPath(t)
		writeFile(t, path, patched(image, patch))
		s, err := Open(path)
		if err != nil {
			return
		}
		defer s.Close()
		play(t, s, int(n)+1, int(n)+1)
		require.Equal(t, int(n)+1, turnOf(t, s))
		require.NoError(t, s.Close())
		require.NoError(t, mustOpen(t, path).Damage())
	})
}

// FuzzCommits reads a script of three bytes a write, over keys close to the manifest and to each other.
func FuzzCommits(f *testing.F) {
	f.Add([]byte("\x00\x01\x09\x04\x01\x00\x00\x01\x00\x07\xff\xff\x03\x02\x00\x07\xff\x00"))
	f.Fuzz(func(t *testing.T, script []byte) {
		s, want := mustOpen(t, tempPath(t)), model{}
		s.file.db.NoSync = true
		var writes []store.Write
		for ; len(script) >= 3; script = script[3:] {
			w := store.Write{Key: string([]byte{script[0] % 4, script[1]})[:1+script[0]/4%2]}
			w.Key += strings.Repeat("k", int(script[0]/128)*900)
			if script[2]%3 != 0 {
				w.Value = make([]byte, int(script[2])*int(script[2])/8)
			}
			writes = append(writes, w)
			if script[0]&0x70 == 0 || len(script) < 6 {
				require.NoError(t, s.Commit(t.Context(), writes))
				want.apply(writes)
				writes = nil
			}
		}
		requireSound(t, s, want)
		entries, err := s.Read(t.Context(), slices.Collect(maps.Keys(want)))
		require.NoError(t, err)
		for _, e := range entries {
			require.Equal(t, store.Entry{Key: e.Key, Value: want[e.Key]}, e)
		}
	})
}
