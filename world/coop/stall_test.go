package coop_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

func TestAStallOf25SecondsLosesNothingAndHoldsNobodyElseUp(t *testing.T) {
	for i, name := range []string{"host", "relay", "leaf"} {
		t.Run(name, func(t *testing.T) {
			land := new(wt.Land)
			chest := land.Add("Chest", "Chest", den)
			p := newParty(t, 1, land)
			p.tune = func(_ *world.Config, o *coop.Options) { o.Session.FanOut = 1 }
			host, relay, leaf := p.arrive("host", camp), p.arrive("relay", far), p.arrive("leaf", den)
			host.goTo(den)
			leaf.setGold(leaf.me.Avatar().ID(), 5)
			p.run(60)
			stalled, asker := p.players[i], host
			if stalled == host {
				asker = relay
			}
			leaf.setGold(chest, 7) // not yet committed
			stalled.Stall()
			request := asker.World.Send(leaf.me.Avatar().ID(), wt.Loot{})
			ticksBehind := p.Steps - int(asker.World.Tick())
			p.run(25 * 60)
			stalled.Resume()
			require.EqualValues(t, 5, asker.await(request).Result)
			p.run(120)

			assert.InDelta(t, p.Steps-ticksBehind, asker.World.Tick(), 10, "the clock has neither paused nor leapt")
			for _, pl := range p.players {
				assert.Equal(t, 1, pl.Totals().Epochs, pl.Name)
				assert.InDelta(t, asker.World.Tick(), pl.World.Tick(), 3, pl.Name)
				if pl != stalled {
					assert.Equal(t, []world.Event{{Type: world.PeerBusy, Peer: stalled.ID().String()}}, pl.heard(world.PeerBusy))
					assert.Len(t, pl.heard(world.PeerResumed), 1)
				}
			}
			assert.Equal(t, []int{7, 7}, []int{host.gold(chest), leaf.gold(chest)})
			assert.True(t, leaf.owns(chest))
		})
	}
}

func TestClosingWaitsOutABusyHostWhateverThePatience(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	host := p.arrive("host", camp)
	resumeAt := -1
	p.tune = func(_ *world.Config, o *coop.Options) {
		wait := o.Wait
		o.Patience, o.Wait = 3*time.Second, func() error {
			if p.Steps == resumeAt {
				host.Resume()
			}
			return wait()
		}
	}
	guest := p.arrive("guest", den)
	guest.setGold(chest, 7)
	host.Stall()
	resumeAt = p.Steps + 6*60
	require.NoError(t, guest.World.Close())
	guest.Crash()
	host.goTo(den)
	assert.Equal(t, 7, host.gold(chest))
}
