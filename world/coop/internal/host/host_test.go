package host

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/ownership"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	ada, bob = session.PeerID{1}, session.PeerID{2}
	cells    = grid.Grid{Size: 256, Levels: 1}
	den      = wigroup.ChunkKey("", 0, 0, 0)
	gem      = worlditem.AuthoredID("gem")
)

// rig is a host that has admitted ada and bob. Its jobs run only when a test says so.
type rig struct {
	t       *testing.T
	role    *Role
	profile *Profile
	Effects
}

func newRig(t *testing.T) *rig {
	role, effects := New(Config{
		Header: record.Header{ChunkSize: 256, Levels: 1}, Branch: "test", TickRate: 60, Stats: new(Stats), Tick: func() int64 { return 0 },
		Successors: 1, Dialable: func(session.PeerID) bool { return true }, BytesRead: func() int64 { return 0 },
	})
	r := &rig{t, role, NewProfile(&disk.Meter{Store: store.NewMemory()}, time.Now, nil), effects}
	for _, id := range []session.PeerID{ada, bob} {
		role.Join(id, id.String())
		r.say(id, &wire.Hello{Attempt: 1, Successor: id == bob})
	}
	require.Equal(t, []Send{{ada, &wire.Welcome{Attempt: 1, Grid: cells}}, {bob, &wire.Welcome{Attempt: 1, Grid: cells}}}, r.runJobs())
	return r
}

func (r *rig) note(e Effects) {
	r.Sends, r.Jobs, r.Warnings = append(r.Sends, e.Sends...), append(r.Jobs, e.Jobs...), append(r.Warnings, e.Warnings...)
}

func (r *rig) say(from session.PeerID, m wire.Message) {
	effects, err := r.role.Handle(from, m)
	require.NoError(r.t, err)
	r.note(effects)
}

// runJobs runs every job, and takes what has been sent.
func (r *rig) runJobs() (sent []Send) {
	for len(r.Jobs) > 0 {
		j := r.Jobs[0]
		r.Jobs = r.Jobs[1:]
		if j.Run != nil {
			require.NoError(r.t, j.Run(r.t.Context(), r.profile))
		}
		if j.Writes != nil {
			writes, _ := j.Writes()
			require.NoError(r.t, r.profile.store.Commit(r.t.Context(), writes))
		}
		r.note(r.role.Done(j))
	}
	sent, r.Sends = r.Sends, nil
	return sent
}

func putGem() []byte {
	var b journal.Batch
	b.Put(den, gem, codec.AppendItem(nil, &worlditem.StackItem{ID: gem, Kind: "Gem"}, 0))
	return b.Append(nil)
}

func TestLeasePassesOnlyOnceItsLastCommitIsSaved(t *testing.T) {
	r := newRig(t)
	r.say(ada, &wire.Claim{Token: 1, Group: den})
	r.say(bob, &wire.Claim{Token: 1, Group: den})
	named := &wire.Grant{Token: 1, Group: den, Owner: ada}
	assert.Equal(t, []Send{{ada, named}, {bob, named}}, r.runJobs())

	r.say(ada, &wire.Commit{Number: 1, Changes: putGem(), Releases: []wigroup.Key{den}})
	assert.Empty(t, r.Sends)
	assert.Contains(t, r.runJobs(), Send{bob, &wire.Handover{Group: den}})

	r.say(bob, &wire.Claim{Token: 2, Group: den})
	grant := r.runJobs()[0].Message.(*wire.Grant)
	saved, err := record.DecodeGroup(grant.Record)
	require.NoError(t, err)
	assert.Equal(t, bob, grant.Owner)
	assert.Equal(t, gem, saved.Items[0].ID())
}

func TestCommitWithoutALeaseEndsTheEpoch(t *testing.T) {
	r := newRig(t)
	r.say(bob, &wire.Commit{Number: 1, Changes: putGem()})
	assert.Empty(t, r.Jobs)
	assert.Equal(t, []Send{{bob, &wire.Restart{Attempt: 1}}}, r.Sends)
	assert.ErrorIs(t, r.Warnings[0], ownership.ErrNotOwner)
}

func TestRequestsCannotPileUpBehindAStalledDisk(t *testing.T) {
	r := newRig(t)
	for range 2 * maxRequests {
		r.say(ada, &wire.Claim{Group: den, Visit: true})
	}
	assert.Len(t, r.Jobs, maxRequests)
	assert.Equal(t, []Send{{ada, &wire.Restart{Attempt: 1}}}, r.Sends)
	assert.Len(t, r.Warnings, 1)

	r.say(bob, &wire.Commit{Number: 1})
	_, err := r.role.Handle(bob, &wire.Commit{Number: 2})
	assert.ErrorContains(t, err, "before the receipt")
}

func TestAnswersAreNotSentIntoALaterEpoch(t *testing.T) {
	r := newRig(t)
	r.say(ada, &wire.Claim{Token: 1, Group: den})
	r.say(ada, &wire.Hello{Attempt: 2})
	assert.Equal(t, []Send{{ada, &wire.Welcome{Attempt: 2, Grid: cells}}}, r.runJobs())
}

func TestThoseWhoWaitForTheDiskHearThatItIsWorking(t *testing.T) {
	r := newRig(t)
	r.role.cfg.Successors, r.role.cfg.BytesRead = 0, func() int64 { return 7 }
	r.say(ada, &wire.Claim{Group: den})
	for range 60 {
		r.note(r.role.Update())
	}
	assert.Equal(t, []Send{{ada, new(wire.Working)}}, r.Sends, "and only while it reads on")
}

func TestActionIntoADestroyedHouseFailsAtOnce(t *testing.T) {
	r, house := newRig(t), worlditem.AuthoredID("house")
	var b journal.Batch
	b.Destroy(house)
	r.say(ada, &wire.Commit{Number: 1, Changes: b.Append(nil)})
	action := record.Action{ID: gem.Sub(1), Target: gem, Name: "loot", Args: []byte{0x80}, Origin: record.Origin{Peer: bob.String()}}
	r.say(bob, &wire.Commit{Number: 1, Posts: []seam.Post{{Group: wigroup.ChildKey(house, ""), Action: action}}})
	sent := r.runJobs()
	require.Len(t, sent, 3, "two receipts and a result")
	result := sent[1].Message.(*wire.Result)
	assert.Equal(t, bob, sent[1].To)
	assert.Equal(t, action.ID, result.Request)
	assert.ErrorIs(t, result.Failure, fault.ErrNotLoaded)
}
