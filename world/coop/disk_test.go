package coop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/cluster"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

var full = storetest.Fault{Ops: storetest.Commit, Lasting: true, Err: store.ErrFull}

// faultyDisk wraps the store of a player who has yet to start.
func (pl *player) faultyDisk() *storetest.Faulty {
	disk := storetest.NewFaulty(pl.Store)
	pl.Store = disk
	return disk
}

// diskStory has a host whose disk can fail, and a guest who owns a chest of 9 gold at the den.
type diskStory struct {
	*party
	disk        *storetest.Faulty
	host, owner *player
	chest       world.ID
}

func newDiskStory(t *testing.T) diskStory {
	land := new(wt.Land)
	s := diskStory{chest: land.Add("Chest", "Chest", den, wt.Purse{Gold: 9}), party: newParty(t, 1, land)}
	s.tune = func(cfg *world.Config, _ *coop.Options) { cfg.Autosave = 1e6 } // so that a test knows what each commit holds
	s.host = s.add("host", camp)
	s.disk = s.host.faultyDisk()
	s.host.Serve()
	s.until("the host is in", s.host.ready)
	s.owner = s.arrive("owner", den)
	s.owner.save()
	return s
}

func TestNoHandoverOutrunsAFailingDisk(t *testing.T) {
	s := newDiskStory(t)
	second := s.arrive("second", den)
	s.disk.Fail(full)
	s.owner.setGold(s.chest, 8)
	require.NoError(t, s.owner.me.MoveTo(far))
	s.run(300)
	assert.False(t, second.owns(s.chest))
	assert.ErrorIs(t, s.host.heard(world.SaveFailed)[0].Err, store.ErrFull)
	s.disk.Heal()
	s.until("it is handed over", func() bool { return second.owns(s.chest) })
	assert.Equal(t, 8, second.gold(s.chest))
}

func TestGrantHasTheLastOwnersCommitThoughThatWaitsForTheDisk(t *testing.T) {
	s := newDiskStory(t)
	next := s.arrive("next", far)
	pin, err := s.owner.World.Pin(s.owner.item(s.chest).Group(), "business")
	require.NoError(t, err)
	s.owner.goTo(camp)
	s.run(120)

	s.disk.Fail(full)
	s.owner.setGold(s.chest, 8)
	pin.Release()
	s.until("the den has unloaded", func() bool { return !s.owner.item(s.chest).Live() })
	s.run(30)
	require.NoError(t, next.me.MoveTo(den))
	s.run(60)
	assert.False(t, next.item(s.chest).Live())
	s.disk.Heal()
	s.until("it is granted", func() bool { return next.owns(s.chest) })
	assert.Equal(t, 8, next.gold(s.chest))
}

func TestSaveIsDoneOnlyOnceTheHostsDiskHasIt(t *testing.T) {
	s := newDiskStory(t)
	s.disk.Fail(full)
	s.owner.setGold(s.chest, 8)
	receipt := s.owner.World.Save()
	s.run(120)
	assert.False(t, receipt.Done())
	s.disk.Heal()
	s.until("it is saved", receipt.Done)
	assert.Contains(t, wt.Saved(t, s.disk, "Chest"), s.chest)
}

func TestNeitherAPostNorItsResultOutrunsAFailingDisk(t *testing.T) {
	s := newDiskStory(t)
	visitor := s.arrive("visitor", den)
	visitor.save()
	s.disk.Fail(full)
	request := visitor.World.Send(s.chest, wt.Loot{})
	s.run(120)
	assert.Equal(t, 9, s.owner.gold(s.chest), "the cause is not saved, so there is no effect")

	s.disk.Heal()
	s.until("it is looted", func() bool { return s.owner.gold(s.chest) == 0 })
	s.disk.Fail(full)
	s.run(120)
	assert.Empty(t, visitor.answers(request), "the effect is not saved, so there is no result")

	s.disk.Heal()
	assert.Equal(t, 9, visitor.await(request).Result)
}

func TestGuestsCloseGivesUpOnAHostThatCannotSave(t *testing.T) {
	s := newDiskStory(t)
	var first, second error
	quitter := s.Add("quitter", func(n *cluster.Node) error {
		s.disk.Fail(full)
		_, err := n.World.Spawn(world.Spec{Kind: "Gem", Pos: far})
		first = n.World.Close()
		s.disk.Heal()
		second = n.World.Close()
		return err
	})
	quitter.Join(s.host.Node)
	s.until("it has given up", func() bool { return first != nil })
	s.until("it has closed", func() bool { return !quitter.Up() })
	assert.ErrorIs(t, first, coop.ErrCutOff)
	assert.NoError(t, second)
	assert.Len(t, wt.Saved(t, s.host.Store, "Gem"), 1)
}
