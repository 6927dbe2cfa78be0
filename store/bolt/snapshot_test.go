package bolt

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
)

func TestSnapshotOfAnotherProcessIsOneWholeCommit(t *testing.T) {
	path := tempPath(t)
	g, want, n := startGame(t, path, ""), model{}, 0
	defer g.kill()
	for range rounds(15, 1000) {
		require.True(t, g.await())
		s, err := OpenSnapshot(t.Context(), path, nil)
		require.NoError(t, err)
		at := turnOf(t, s)
		require.GreaterOrEqual(t, at, g.acknowledged)
		for ; n < at; n++ {
			want.apply(turn(n + 1))
		}
		requireSound(t, s, want)
		require.NoError(t, s.Close())
	}
}

// ballast returns records that make a file large, sorted after the game's keys.
func ballast(first, n int, fill byte) (writes []store.Write) {
	for i := range n {
		value := make([]byte, 5000)
		value[0] = fill
		writes = append(writes, store.Write{Key: fmt.Sprintf("z/%06d", first+i), Value: value})
	}
	return writes
}

func TestSnapshotKeepsUpWithCommitsThatReuseCopiedPages(t *testing.T) {
	for _, commitsPerStep := range []int{1, 3} {
		s, want, rng := mustOpen(t, tempPath(t)), model{}, rand.New(rand.NewPCG(8, 0))
		commit := func(writes []store.Write) {
			require.NoError(t, s.Commit(t.Context(), writes))
			want.apply(writes)
		}
		commit(ballast(0, 800, 0))
		steps := 0
		copied, err := OpenSnapshot(t.Context(), s.Path(), func(int64, int64) {
			for range commitsPerStep {
				steps++
				if steps <= 24 {
					commit(append(turn(steps), ballast(rng.IntN(750), 50, byte(steps))...))
				}
			}
		})
		require.NoError(t, err)
		assert.Greater(t, steps, 6)
		requireSound(t, copied, want)
		require.NoError(t, copied.Close())
	}
}

func TestSnapshotDoesNotKeepAGameOut(t *testing.T) {
	path := played(t, 3)
	copied, err := OpenSnapshot(t.Context(), path, nil)
	require.NoError(t, err)
	defer copied.Close()
	play(t, mustOpen(t, path), 4, 9)
	requireSound(t, copied, after(3))
	assert.ErrorIs(t, copied.Commit(t.Context(), turn(4)), store.ErrReadOnly)
}

func TestSnapshotShowsTheDamageOfItsFile(t *testing.T) {
	v := newVictim(t)
	_, want := v.spoilt(t)
	s, err := OpenSnapshot(t.Context(), v.path, nil)
	require.NoError(t, err)
	defer s.Close()
	damaged, err := compare(t.Context(), s, v.want)
	require.NoError(t, err)
	assert.Equal(t, want, damaged)
	assert.ErrorContains(t, s.Damage(), v.path)
}

func TestSnapshotCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := OpenSnapshot(ctx, played(t, 1), nil)
	assert.ErrorIs(t, err, context.Canceled)
}
