package bolt

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

var soaking = os.Getenv("HINTERLAND_SOAK") == "1"

func rounds(usual, soak int) int {
	if soaking {
		return soak
	}
	return usual
}

// gameKeys is every key that the game of these tests can write, in order.
var gameKeys = func() (keys []string) {
	for i := range 40 {
		keys = append(keys, fmt.Sprintf("g/%02d", i))
	}
	for i := range 1500 {
		keys = append(keys, fmt.Sprintf("i/%016d", i))
	}
	return append(keys, "meta")
}()

// turn returns the game's nth commit: some large records, runs of small rows,
// deletions of both, and n itself under "meta".
func turn(n int) []store.Write {
	rng := rand.New(rand.NewPCG(uint64(n), 0))
	writes := []store.Write{{Key: "meta", Value: []byte(strconv.Itoa(n))}}
	change := func(keys []string, size int) {
		deleting := rng.IntN(4) == 0
		for _, key := range keys {
			w := store.Write{Key: key}
			if !deleting {
				w.Value = bytes.Repeat(fmt.Append(nil, key, "@", n), 1+size/6)[:size]
			}
			writes = append(writes, w)
		}
	}
	for range 4 {
		change(gameKeys[rng.IntN(40):][:1], rng.IntN(3000))
		change(gameKeys[40+rng.IntN(1450):][:rng.IntN(50)], 22)
	}
	return writes
}

// model is what a store should hold.
type model map[string][]byte

func (m model) apply(writes []store.Write) model {
	for _, w := range writes {
		m[w.Key] = w.Value
		if w.Value == nil {
			delete(m, w.Key)
		}
	}
	return m
}

// after returns the state after n turns.
func after(n int) model {
	m := model{}
	for i := range n {
		m.apply(turn(i + 1))
	}
	return m
}

func tempPath(t testing.TB) string { return filepath.Join(t.TempDir(), "slot.profile") }

const pageSize = 4096

// emptyProfile returns the path of a new profile with the given page size.
func emptyProfile(t testing.TB, size pages.Size) string {
	f, err := os.Create(tempPath(t))
	require.NoError(t, err)
	b, err := newBuilder(f, size)
	require.NoError(t, err)
	require.NoError(t, b.finish())
	return f.Name()
}

func mustOpen(t testing.TB, path string) *Store {
	t.Helper()
	s, err := Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func play(t testing.TB, s *Store, first, last int) {
	t.Helper()
	for n := first; n <= last; n++ {
		require.NoError(t, s.Commit(t.Context(), turn(n)))
	}
}

// played returns the path of a closed profile, after n turns.
func played(t testing.TB, n int) string {
	s := mustOpen(t, tempPath(t))
	play(t, s, 1, n)
	require.NoError(t, s.Close())
	return s.Path()
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	b, err := os.ReadFile(path)
	require.NoError(t, err)
	return b
}

func writeFile(t testing.TB, path string, b []byte) {
	t.Helper()
	_ = os.Remove(path) // Overwriting in place makes some file systems sync.
	require.NoError(t, os.WriteFile(path, b, 0o644))
}

// turnOf returns the turn that a store says it stands at.
func turnOf(t testing.TB, s *Store) int {
	t.Helper()
	entries, err := s.Read(t.Context(), []string{"meta"})
	require.NoError(t, err)
	require.NoError(t, entries[0].Err)
	n, _ := strconv.Atoi(string(entries[0].Value))
	return n
}

// compare returns how many keys s admits are damaged, or its first wrong answer.
func compare(ctx context.Context, s *Store, want model) (damaged int, err error) {
	entries, err := s.Read(ctx, gameKeys)
	if err != nil {
		return 0, err
	}
	right := func(e store.Entry) bool {
		return bytes.Equal(e.Value, want[e.Key]) && (e.Value == nil) == (want[e.Key] == nil)
	}
	for _, e := range entries {
		if e.Err != nil {
			damaged++
		} else if !right(e) {
			return 0, fmt.Errorf("Read is wrong about %q", e.Key)
		}
	}
	unseen := maps.Clone(want)
	err = s.Scan(ctx, "", func(e store.Entry) error {
		if gap := gapOf(e.Err); gap != nil {
			maps.DeleteFunc(unseen, func(key string, _ []byte) bool {
				return key > gap.After && (gap.Before == "" || key < gap.Before)
			})
			return nil
		}
		delete(unseen, e.Key)
		if e.Err == nil && !right(e) {
			return fmt.Errorf("Scan is wrong about %q", e.Key)
		}
		return nil
	})
	if err == nil && len(unseen) > 0 {
		err = fmt.Errorf("Scan passed over %q", slices.Sorted(maps.Keys(unseen)))
	}
	return damaged, err
}

func requireSound(t testing.TB, s *Store, want model) {
	t.Helper()
	damaged, err := compare(t.Context(), s, want)
	require.NoError(t, err)
	require.Zero(t, damaged)
	report, err := s.Verify(t.Context(), nil)
	require.NoError(t, err)
	require.Empty(t, report.Problems)
	require.EqualValues(t, len(want), report.Entries)
}

func requireSoundFile(t testing.TB, path string, want model) {
	t.Helper()
	s, err := OpenReadOnly(path)
	require.NoError(t, err)
	defer s.Close()
	requireSound(t, s, want)
}

func namesIn(t testing.TB, folder string) (names []string) {
	files, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, f := range files {
		names = append(names, f.Name())
	}
	return names
}
