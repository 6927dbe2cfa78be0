package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// copyTo makes bob a successor with an empty store, and returns the parts that it is sent.
func (r *rig) copyTo() []Send {
	r.note(r.role.Update())
	require.Equal(r.t, []Send{{bob, &wire.CopyRequest{Attempt: 1}}}, r.runJobs())
	r.say(bob, &wire.Digest{Attempt: 1, Sums: make([]byte, 8)})
	return r.runJobs()
}

func (r *rig) acknowledge(sent []Send) {
	for _, s := range sent {
		part := s.Message.(*wire.CopyPart)
		r.say(bob, &wire.Ack{Attempt: 1, Size: part.Size(), Whole: part.Whole})
	}
}

func TestSuccessorThatFallsBehindIsGivenUpUntilItCatchesUp(t *testing.T) {
	r := newRig(t)
	r.acknowledge(r.copyTo())
	require.Equal(t, []session.PeerID{bob}, r.role.Successors())

	commit := []store.Write{{Key: "large", Value: make([]byte, 1<<20)}}
	for range 2 * maxBehind >> 20 {
		r.role.replicate(commit)
	}
	r.note(r.role.Update())
	unstored := r.runJobs()
	assert.Len(t, unstored, maxBehind>>20)
	assert.Empty(t, r.role.Successors())
	assert.ErrorContains(t, r.Warnings[0], "behind")

	r.acknowledge(unstored)
	r.acknowledge(r.copyTo())
	assert.Equal(t, []session.PeerID{bob}, r.role.Successors())
}
