package coop_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// neighbours returns two players, of whom the first owns the land west of a border and the second that east of it.
func neighbours(t *testing.T, land *wt.Land) (p *party, west, east *player, border world.Pos) {
	p = newParty(t, 1, land)
	west, east = p.arrive("west", den), p.arrive("east", den.Add(700, 0))
	for border = den; !west.World.Why(west.World.ChunkAt(border, 0)).Mirror && west.World.LoadState(west.World.ChunkAt(border, 0)).Usable(); {
		border.X += 256
	}
	border.X -= den.X
	west.goTo(border.Add(-30, 0))
	east.goTo(border.Add(-30, 5))
	return p, west, east, border
}

func TestCargoAndRidersCrossToAnotherOwnerWithTheirCarrier(t *testing.T) {
	p, west, east, border := neighbours(t, new(wt.Land))
	start := border.Add(-40, 0)
	boat := west.spawn("Boat", start)
	p.until("the boat's hold is loaded", func() bool { return west.World.LoadState(wigroup.ChildKey(boat, "")).Usable() })
	gem, err := west.World.SpawnIn(wigroup.ChildKey(boat, ""), world.Spec{Kind: "Gem", Pos: start.Add(3, 4)})
	require.NoError(t, err)
	p.until("east sees the gem", func() bool { return east.item(gem.ID()).Live() })
	require.NoError(t, east.me.Avatar().Board(east.item(boat)))
	rider := east.me.Avatar().ID()
	p.until("west sees the rider aboard", func() bool { _, rides := west.item(rider).Carrier(); return rides })
	west.setGold(gem.ID(), 9)

	p.afterStep = func() {
		for _, pl := range p.players {
			at := pl.item(boat).Pos()
			require.InDelta(t, 0, pl.item(gem.ID()).Pos().Dist(at.Add(3, 4)), 1e-6, "the gem on %v", pl)
			require.InDelta(t, 0, pl.item(rider).Pos().Dist(at.Add(10, 5)), 1e-6, "the rider on %v", pl)
		}
	}
	for _, leg := range []struct {
		from, to *player
		step     float64
	}{{west, east, 2}, {east, west, -2}} {
		for leg.from.owns(boat) {
			require.NoError(t, leg.from.item(boat).MoveTo(leg.from.item(boat).Pos().Add(leg.step, 0)))
			p.run(1)
		}
		p.until("the cargo has followed", func() bool { return leg.to.owns(boat) && leg.to.owns(gem.ID()) })
		assert.False(t, leg.from.owns(gem.ID()))
		assert.Equal(t, 9, leg.to.gold(gem.ID()))
	}
}

func TestARiderFollowsACarrierThatAnotherPeerSendsFarAway(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", den), p.arrive("guest", den.Add(5, 0))
	boat := host.spawn("Boat", den)
	p.until("the guest sees the boat", func() bool { return guest.item(boat).Live() })
	require.NoError(t, guest.me.Avatar().Board(guest.item(boat)))

	sea := world.Pos{Space: "sea", X: 1e5}
	require.NoError(t, host.item(boat).MoveTo(sea))
	p.until("the guest has the boat", func() bool { return guest.owns(boat) })
	assert.Equal(t, sea.Add(5, 0), guest.me.Pos())
}

func TestABulletStaysWithItsMakerAndIsSeenOverAnothersLand(t *testing.T) {
	p, west, east, border := neighbours(t, new(wt.Land))
	bullet := east.spawn("Bullet", border.Add(-60, 0), wt.Walker{DX: 2})
	for range 60 {
		p.run(1)
		require.True(t, east.owns(bullet))
		require.False(t, west.owns(bullet))
	}
	assert.Equal(t, border.Add(60, 0), east.item(bullet).Pos())
	assert.Greater(t, west.item(bullet).Pos().X, border.X)
	east.save()
	assert.Empty(t, wt.Saved(t, west.Store, "Bullet"))

	require.NoError(t, world.Edit(east.item(bullet), func(w *wt.Walker, _ *world.Ctx) { w.DX = -20 }))
	p.until("it has left the loaded land", func() bool { return !east.item(bullet).Live() && !west.item(bullet).Live() })
}

// sail has a player of the simulation do something with a boat or a bullet, now and then.
func (s *simulation) sail(w *world.World, me *world.Viewer) {
	boat := s.pick(w, "Boat")
	switch s.rand.IntN(12) {
	case 0, 1, 2:
		_ = boat.MoveTo(boat.Pos().Add(s.rand.NormFloat64()*150, s.rand.NormFloat64()*20))
	case 3:
		if boat.Live() && me.MoveTo(boat.Pos().Add(4, 4)) == nil {
			_ = me.Avatar().Board(boat)
		}
	case 4:
		_, _ = w.Spawn(world.Spec{Kind: "Bullet", Pos: me.Pos(), Scripts: []any{wt.Walker{DX: 10, DY: s.rand.NormFloat64()}}})
	}
}

// cargoFollows returns an error unless all cargo has its carrier's owner.
func (s *simulation) cargoFollows() error {
	for _, pl := range s.players {
		for item := range pl.World.All() {
			carrier, rides := item.Carrier()
			if rides && item.Kind() != "Player" && carrier.Live() && carrier.Mirror() != item.Mirror() {
				return fmt.Errorf("on %v, %v and its carrier have different owners", pl, item)
			}
		}
	}
	return nil
}
