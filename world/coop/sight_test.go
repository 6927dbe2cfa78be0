package coop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

func TestAGuestWithAWideScreenSeesThingsMoveAllOverIt(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", den.Add(1500, 0)), p.arrive("guest", den)
	wolf := host.spawn("Wolf", den.Add(1500, 0), wt.Walker{DY: 0.2})
	require.NoError(t, guest.me.SetSight(1600))
	p.run(120)
	places := map[world.Pos]bool{}
	for range 60 {
		p.run(1)
		places[guest.item(wolf).Pos()] = true
	}
	assert.Greater(t, len(places), 40)
	assert.True(t, guest.item(host.me.Avatar().ID()).Live())
	assert.False(t, host.item(guest.me.Avatar().ID()).Live(), "the host's own sight is short")
}

func TestAnAvatarsRadiusDecidesWhoSeesIt(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	p.tune = func(cfg *world.Config, _ *coop.Options) { cfg.Levels = 3 }
	host, guest := p.arrive("host", den.Add(3000, 0)), p.arrive("guest", den)
	giant := host.me.Avatar()
	p.run(60)
	require.False(t, guest.item(giant.ID()).Live())
	require.NoError(t, giant.SetRadius(1600))
	p.until("the guest sees the giant", func() bool { return guest.item(giant.ID()).Live() })
}

func TestAnItemPutInAHouseThatIsNeverSavedIsNotLost(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	p.arrive("host", camp)
	p.tune = func(cfg *world.Config, _ *coop.Options) { cfg.Autosave = -1 }
	builder, guest := p.arrive("builder", den), p.arrive("guest", den)
	cart, err := builder.World.Spawn(world.Spec{Kind: "Cart", Pos: den, Tracked: true})
	require.NoError(t, err)
	p.until("the guest sees it", func() bool { return guest.item(cart.ID()).Live() })
	gem, err := guest.World.SpawnIn(cart.ChildGroup(""), world.Spec{Kind: "Gem", Pos: den})
	require.NoError(t, err)
	builder.Crash()
	p.until("the gem is on the ground", func() bool { return guest.owns(gem.ID()) })
}
