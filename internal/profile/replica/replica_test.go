package replica_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/replica"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/store"
)

func contents(t *testing.T, s store.Store) map[string]string {
	all := make(map[string]string)
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		all[e.Key] = string(e.Value)
		return nil
	}))
	return all
}

// randomWrites changes and deletes some of 2,000 keys, whose values take a kilobyte each.
func randomWrites(r packtest.Rand, n int) (writes []store.Write) {
	for range n {
		value := append(make([]byte, 1000), r.Text()...)
		writes = append(writes, store.Write{Key: fmt.Sprint("key", r.IntN(2000)), Value: packtest.Pick(r, nil, value, value)})
	}
	return writes
}

// copyStore calls between after each part, and returns the bytes that were sent.
func copyStore(t *testing.T, from, to store.Store, between func() []store.Write) int64 {
	digest, err := replica.Digest(t.Context(), to)
	require.NoError(t, err)
	sender, err := replica.NewSender(t.Context(), from, digest)
	require.NoError(t, err)
	receiver, err := replica.NewReceiver(t.Context(), to, sender.Stale())
	require.NoError(t, err)
	for {
		part, err := sender.Next(t.Context())
		require.NoError(t, err)
		if part == nil {
			break
		}
		require.Less(t, len(part), 300)
		commit := between()
		require.NoError(t, from.Commit(t.Context(), commit))
		require.NoError(t, receiver.Write(t.Context(), append(part, commit...)))
	}
	require.NoError(t, receiver.Finish(t.Context()))
	require.Equal(t, contents(t, from), contents(t, to))
	done, total := sender.Progress()
	require.Equal(t, total, done)
	return total
}

func TestACopyEndsEqualThoughCommitsGoOnAndTheNextSendsOnlyWhatDiffers(t *testing.T) {
	packtest.Seeds(t, 3, func(r packtest.Rand) {
		from, to := store.NewMemory(), store.NewMemory()
		require.NoError(t, from.Commit(t.Context(), randomWrites(r, 3000)))
		require.NoError(t, to.Commit(t.Context(), randomWrites(r, packtest.Pick(r, 0, 500))))
		assert.Greater(t, copyStore(t, from, to, func() []store.Write { return randomWrites(r, 50) }), int64(500_000))

		require.NoError(t, from.Commit(t.Context(), randomWrites(r, 5)))
		require.NoError(t, to.Commit(t.Context(), randomWrites(r, 5)))
		assert.Less(t, copyStore(t, from, to, func() []store.Write { return nil }), int64(30_000))
	})
}

func FuzzDigest(f *testing.F) {
	f.Add(make([]byte, 16))
	f.Add(make([]byte, 24))
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		s := store.NewMemory()
		require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: "a", Value: []byte{1}}}))
		if sender, err := replica.NewSender(t.Context(), s, data); err == nil {
			require.Len(t, sender.Stale(), len(data)/8)
		}
		if receiver, err := replica.NewReceiver(t.Context(), s, data); err == nil {
			require.NoError(t, receiver.Finish(t.Context()))
		} else {
			require.Len(t, contents(t, s), 1)
		}
	})
}
