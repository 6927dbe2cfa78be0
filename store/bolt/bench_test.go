package bolt

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
)

const benchGroups, benchRows = 1000, 200_000

func groupKey(i int) string { return fmt.Sprintf("g/%06d", i) }

// rowKey leaves room for absent keys between those that are written.
func rowKey(i, within int) string { return fmt.Sprintf("i/%012d%04d", i, within) }

func benchWrites(rows int) (writes []store.Write) {
	for i := range benchGroups {
		writes = append(writes, store.Write{Key: groupKey(i), Value: make([]byte, 5000)})
	}
	for i := range rows {
		writes = append(writes, store.Write{Key: rowKey(i, 0), Value: make([]byte, 24)})
	}
	return writes
}

func benchStore(b *testing.B) *Store {
	s := mustOpen(b, tempPath(b))
	require.NoError(b, s.Commit(b.Context(), benchWrites(benchRows)))
	return s
}

func benchRead(b *testing.B, batch func(rng *rand.Rand) []string) {
	s, rng := benchStore(b), rand.New(rand.NewPCG(1, 0))
	var batches [256][]string
	for i := range batches {
		batches[i] = batch(rng)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		_, err := s.Read(b.Context(), batches[i%len(batches)])
		require.NoError(b, err)
	}
}

func BenchmarkRead300AbsentRows(b *testing.B) {
	benchRead(b, func(rng *rand.Rand) (keys []string) {
		row := rng.IntN(benchRows)
		for i := range 300 {
			keys = append(keys, rowKey(row, 1+i))
		}
		return keys
	})
}

func BenchmarkReadGroup(b *testing.B) {
	benchRead(b, func(rng *rand.Rand) []string { return []string{groupKey(rng.IntN(benchGroups)), "o/absent"} })
}

func BenchmarkCommit1000GroupsAnd10000Rows(b *testing.B) {
	s, writes := benchStore(b), benchWrites(10_000)
	for b.Loop() {
		require.NoError(b, s.Commit(b.Context(), writes))
	}
}

func BenchmarkOpen(b *testing.B) {
	s := benchStore(b)
	b.SetBytes(s.Size())
	require.NoError(b, s.Close())
	for b.Loop() {
		require.NoError(b, mustOpen(b, s.Path()).Close())
	}
}
