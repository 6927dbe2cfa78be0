package member

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

var host = session.PeerID{1}

// rig is a member that has been welcomed on its second attempt. It stands in for its world and network.
type rig struct {
	World
	wire.Sender
	role   *Role
	sent   []wire.Message
	epochs int
}

func (r *rig) Tell(seam.News)                        {}
func (r *rig) Send(_ session.PeerID, m wire.Message) { r.sent = append(r.sent, m) }

func newRig(t *testing.T) *rig {
	r := new(rig)
	queue := disk.NewQueue(disk.Config{Inline: true, RetryAfter: 1, Failed: func(err error) { t.Error(err) }})
	r.role = New(Config{Setup: seam.Setup{Store: store.NewMemory()}, World: r, Net: r, Disk: queue, Begin: func(int64) { r.epochs++ }})
	r.role.Greet(host)
	r.role.Greet(host)
	queue.Step(0)
	require.Equal(t, []wire.Message{&wire.Hello{Attempt: 2}}, r.sent)
	require.NoError(t, r.role.Handle(&wire.Welcome{Attempt: 2}))
	return r
}

func TestAnswersToAnEarlierHelloAreIgnored(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.role.Handle(&wire.Welcome{Attempt: 1}))
	require.NoError(t, r.role.Handle(&wire.Restart{Attempt: 1}))
	assert.True(t, r.role.Hears(host))
	assert.Equal(t, 1, r.epochs)
}

func TestReceiptEndsOneCommitOfItsOwnEpoch(t *testing.T) {
	r, saved := newRig(t), 0
	r.role.Commit(seam.Commit{}, func([]journal.Found) { saved++ })
	require.NoError(t, r.role.Handle(new(wire.Receipt)))
	assert.ErrorContains(t, r.role.Handle(new(wire.Receipt)), "answers no commit")

	r.role.Commit(seam.Commit{}, func([]journal.Found) { saved++ })
	require.NoError(t, r.role.Handle(&wire.Restart{Attempt: 2}))
	require.NoError(t, r.role.Handle(new(wire.Receipt)))
	assert.Equal(t, 1, saved)
}
