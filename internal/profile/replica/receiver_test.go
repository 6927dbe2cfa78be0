package replica

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
)

func filled(t *testing.T, from, to int, value string) store.Store {
	s, writes := store.NewMemory(), []store.Write{{Key: record.HeaderKey, Value: []byte(value)}}
	for i := from; i < to; i++ {
		writes = append(writes, store.Write{Key: fmt.Sprint("z/", i), Value: []byte(value[:i%2])})
	}
	require.NoError(t, s.Commit(t.Context(), writes))
	return s
}

func all(t *testing.T, s store.Store) map[string]string {
	values := make(map[string]string)
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		values[e.Key] = string(e.Value)
		return e.Err
	}))
	return values
}

// copyInSmallBatches stages what differs a few keys at a time.
func copyInSmallBatches(ctx context.Context, from, to store.Store) error {
	digest, err := Digest(ctx, to)
	if err != nil {
		return err
	}
	sender, err := NewSender(ctx, from, digest)
	if err != nil {
		return err
	}
	r, err := NewReceiver(ctx, to, sender.Stale())
	if err != nil {
		return err
	}
	r.batch = 400
	writes, err := sender.Next(ctx)
	for i := 0; i < len(writes) && err == nil; i++ {
		err = r.Write(ctx, writes[i:i+1])
	}
	if err != nil {
		return err
	}
	return r.Finish(ctx)
}

// cutShort is a Store that takes only so many commits.
type cutShort struct {
	store.Store
	left int
}

func (c *cutShort) Commit(ctx context.Context, writes []store.Write) error {
	c.left--
	if c.left < 0 {
		return store.ErrFull
	}
	return c.Store.Commit(ctx, writes)
}

func TestStagedCopyCutShortAtAnyCommitRecoversToTheOldProfileOrTheNew(t *testing.T) {
	for _, header := range []string{"old", "new"} {
		host, outcomes := filled(t, 10, 50, "new"), make(map[bool]int)
		for commits, err := 0, store.ErrFull; err != nil; commits++ {
			guest := filled(t, 0, 30, header)
			before := all(t, guest)
			err = copyInSmallBatches(t.Context(), host, &cutShort{guest, commits})
			_, _, errHeader := record.NewFramer().ReadHeader(t.Context(), guest)
			require.NoError(t, Recover(t.Context(), guest))
			replaced := err == nil || errors.Is(errHeader, record.ErrReplacing)
			if replaced {
				before = all(t, host)
			}
			require.Equal(t, before, all(t, guest), "after %d commits", commits)
			outcomes[replaced]++
		}
		require.Greater(t, min(outcomes[false], outcomes[true]), 2)
	}
}
