package coop_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

func (p *party) untilCopied(n int) {
	p.t.Helper()
	p.until("the profile is copied", func() bool { return len(p.Host().Peer.Successors()) == n })
	p.run(30)
}

func TestWhenTheHostLeavesExactlyOneSurvivorIsHost(t *testing.T) {
	for _, crash := range []bool{false, true} {
		p := newParty(t, 1, new(wt.Land))
		host := p.arrive("host", camp)
		guests := []*player{p.arrive("a", den), p.arrive("b", den), p.arrive("c", far)}
		gem := guests[2].spawn("Gem", far, wt.Purse{Gold: 4})
		guests[2].save()
		p.untilCopied(2)
		if !crash {
			require.NoError(t, host.World.Close())
		}
		host.Crash()

		p.until("all have a new host", func() bool {
			return !slices.ContainsFunc(guests, func(g *player) bool { return g.Totals().Epochs < 2 || !g.ready() })
		})
		for _, g := range guests {
			assert.Equal(t, p.Host().ID(), g.Peer.HostID())
			assert.Equal(t, p.Host().ID().String(), g.heard(world.HostChanged)[len(g.heard(world.HostChanged))-1].Peer)
		}
		assert.NotEqual(t, guests[2].Node, p.Host(), "only one with a copy may")
		assert.Equal(t, 4, guests[2].gold(gem))
		guests[2].save()
	}
}

func TestCutOffGuestPlaysOnAndCanWaitOrLeave(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	wolf := guest.spawn("Wolf", den, wt.Walker{})
	guest.Peer.Choose(session.Wait)
	p.Net.Partition([]string{"host"}, []string{"guest"})
	p.until("the loss is noticed", func() bool { return len(guest.heard(world.HostLost)) > 0 })
	before, _ := world.Get[wt.Walker](guest.item(wolf))
	p.run(600)
	after, _ := world.Get[wt.Walker](guest.item(wolf))
	assert.Equal(t, 600, after.Steps-before.Steps)
	assert.False(t, guest.Peer.Connected())

	p.Net.Heal()
	p.until("it is back", guest.ready)
	assert.False(t, guest.item(wolf).Live(), "what was never saved is undone")
	assert.Equal(t, host.ID(), guest.Peer.HostID())

	guest.Peer.Choose(session.Leave)
	host.Crash()
	p.until("it has left", func() bool { return !guest.Up() })
	assert.ErrorIs(t, guest.Err, session.ErrHostLost)
}

func TestBranchesMergeWhenAPartitionHeals(t *testing.T) {
	land := new(wt.Land)
	theirs, ours, both := land.Add("Gem", "Theirs", den), land.Add("Gem", "Ours", den), land.Add("Gem", "Both", den)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", den), p.arrive("guest", den)
	p.untilCopied(1)
	p.Net.Partition([]string{"host"}, []string{"guest"})
	p.until("each is a host", func() bool { return guest.owns(both) && guest.ready() })
	host.setGold(ours, 1)
	host.setGold(both, 1)
	guest.setGold(theirs, 2)
	guest.setGold(both, 2)
	made := guest.spawn("Gem", den, wt.Purse{Gold: 2})
	host.save()
	guest.save()

	p.Net.Heal()
	p.until("they have merged", func() bool { return host.Totals().Merges == 1 && host.ready() && guest.ready() })
	p.run(120)
	for _, pl := range p.players {
		assert.Equal(t, []int{1, 1, 2, 2}, []int{pl.gold(ours), pl.gold(both), pl.gold(theirs), pl.gold(made)}, pl.Name)
	}
	assert.Equal(t, []int{0, 1}, []int{host.Backups, guest.Backups})

	guest.Join(host.Node)
	p.until("it is back", guest.ready)
	assert.Equal(t, 1, host.Totals().Merges, "and never again")
}

// playAloneOnACopy has the only successor leave, and make a gem in solo play.
func (p *party) playAloneOnACopy(land *wt.Land, guest *player) (gem world.ID) {
	p.untilCopied(1)
	require.NoError(p.t, guest.World.Close())
	guest.Crash()

	cfg := wt.Config(land)
	cfg.Store, cfg.Levels = guest.Store, 1
	alone := wt.Open(p.t, cfg)
	alone.Run(10)
	gem = alone.Make("Gem", camp).ID()
	require.NoError(p.t, alone.Close())
	return gem
}

func TestSoloPlayOnACopyIsMergedLater(t *testing.T) {
	land := new(wt.Land)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", camp), p.arrive("guest", camp)
	gem := p.playAloneOnACopy(land, guest)
	guest.Join(host.Node)
	p.until("the gem is there", func() bool { return host.item(gem).Live() })
}

func TestGuestsOwnSaveIsNeverOverwritten(t *testing.T) {
	land := new(wt.Land)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", camp), p.add("guest", den)
	cfg := wt.Config(land)
	cfg.Store, cfg.Levels = guest.Store, 1
	alone := wt.Open(t, cfg)
	alone.Make("Gem", far)
	require.NoError(t, alone.Close())
	disk := guest.faultyDisk()

	guest.Join(host.Node)
	p.until("it is in", guest.ready)
	p.run(200)
	assert.Empty(t, host.Peer.Successors())
	assert.Zero(t, disk.Calls(storetest.Commit))
}

func TestPeerWithOtherContentIsRefusedByName(t *testing.T) {
	for want, tune := range map[string]func(*world.Config, *coop.Options){
		`it has the world "", and this peer has the world "highlands"`: func(c *world.Config, _ *coop.Options) { c.Source = &wt.Land{ID: "highlands"} },
		`this peer has the kind "Dragon"`:                              func(c *world.Config, _ *coop.Options) { c.Kinds = append(wt.Kinds(), world.Kind{Name: "Dragon"}) },
		`it has the kind "Player"`:                                     func(c *world.Config, _ *coop.Options) { c.Kinds = wt.Kinds()[1:] },
	} {
		p := newParty(t, 1, new(wt.Land))
		host, guest := p.arrive("host", camp), p.add("guest", den)
		guest.Tune = tune
		guest.Join(host.Node)
		p.until("it is refused", func() bool { return !guest.Up() })
		assert.ErrorIs(t, guest.Err, coop.ErrOtherContent)
		assert.ErrorContains(t, guest.Err, want)
	}
}

func TestOnePlayerCannotBeOnTwoPeers(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	_, err := guest.World.AddPlayer(context.Background(), "host", world.Spec{Kind: "Player"})
	assert.ErrorContains(t, err, `in the world already, with "host"`)
	assert.False(t, host.me.Avatar().Mirror())
}

// contents returns all that a store holds.
func contents(t *testing.T, s store.Store) map[string]string {
	all := make(map[string]string)
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		all[e.Key] = string(e.Value)
		return e.Err
	}))
	return all
}

func TestNewCopyKeepsNothingOfTheOld(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	gem := host.spawn("Gem", camp)
	host.save()
	p.untilCopied(1)
	require.NoError(t, guest.World.Close())
	require.NoError(t, host.item(gem).Destroy())
	host.save()

	guest.Join(host.Node)
	p.until("it is back", guest.ready)
	p.untilCopied(1)
	p.run(60)
	assert.Empty(t, wt.Saved(t, guest.Store, "Gem"))
	assert.Equal(t, contents(t, host.Store), contents(t, guest.Store))
}

func TestGuestIsNoSuccessorUntilItsCopyIsWhole(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", camp), p.add("guest", den)
	guest.faultyDisk().Fail(full)
	guest.Join(host.Node)
	for range 200 {
		p.run(1)
		require.Empty(t, host.Peer.Successors())
	}
	assert.ErrorIs(t, guest.heard(world.Warning)[0].Err, store.ErrFull)
}

func TestCopyThatMissesACommitTakesNoLaterOne(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", camp), p.add("guest", den)
	disk := guest.faultyDisk()
	guest.Join(host.Node)
	p.until("it is in", guest.ready)
	p.untilCopied(1)
	p.run(60)

	before := contents(t, disk)
	disk.Fail(storetest.Fault{Ops: storetest.Commit})
	for range 5 {
		host.spawn("Gem", camp)
		host.save()
	}
	p.run(60)
	assert.Equal(t, before, contents(t, disk))
	assert.Empty(t, host.Peer.Successors())
}

func TestProfileWhoseBackupFailsIsMergedButLeftAsItIs(t *testing.T) {
	land := new(wt.Land)
	p := newParty(t, 1, land)
	p.tune = func(_ *world.Config, o *coop.Options) {
		o.Successors, o.Backup = 1, func(context.Context) error { return store.ErrFull }
	}
	host, guest := p.arrive("host", camp), p.arrive("guest", camp)
	gem := p.playAloneOnACopy(land, guest)
	before := contents(t, guest.Store)

	guest.Join(host.Node)
	p.until("the gem is there", func() bool { return host.item(gem).Live() && guest.ready() })
	other := p.arrive("other", den)
	p.untilCopied(1)
	assert.Equal(t, before, contents(t, guest.Store))
	assert.Equal(t, []session.PeerID{other.ID()}, host.Peer.Successors(), "another takes its place")
}
