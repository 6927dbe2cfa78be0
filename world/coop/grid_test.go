package coop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/journal"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

func TestGuestTakesTheGridOfTheHostsProfile(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den.Add(600, 0))
	p := newParty(t, 1, land)
	p.tune = func(cfg *world.Config, _ *coop.Options) { cfg.ChunkSize = 1024 } // the present build's
	host := p.add("host", den.Add(600, 0))
	cfg := wt.Config(land)
	cfg.Store, cfg.ChunkSize, cfg.Levels = host.Store, 256, 6
	old := wt.Open(t, cfg)
	old.Watch(den.Add(600, 0))
	wt.Set(old, chest, wt.Purse{Gold: 7})
	require.NoError(t, old.Close())

	host.Serve()
	p.until("the host is in", host.ready)
	guest := p.arrive("guest", den.Add(600, 0))
	assert.EqualValues(t, 256, guest.World.ChunkSize())
	assert.Equal(t, 7, guest.await(guest.World.Send(chest, wt.Loot{})).Result)

	p.untilCopied(1)
	host.Crash()
	p.until("the guest has taken over", func() bool { return guest.owns(chest) })
	guest.save()
	header, _, err := journal.NewProfile(guest.Store).Header(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 6, header.Levels)
}

func TestWorldThatIsOpenCannotTakeAnotherGrid(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.add("host", den), p.add("guest", den)
	guest.Tune = func(cfg *world.Config, _ *coop.Options) { cfg.ChunkSize = 1024 }
	guest.Start(func(o coop.Options) (*coop.Peer, error) {
		o.Session.Discovery = session.Addresses{"host"}
		return coop.Pair(o)
	})
	p.until("it plays alone", guest.ready)
	host.Serve()
	p.until("it has met the host", func() bool { return !guest.Up() })
	assert.ErrorIs(t, guest.Err, coop.ErrOtherContent)
	assert.ErrorContains(t, guest.Err, "open it again")
}
