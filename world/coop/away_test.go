package coop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
)

func TestAnAwayPlayerHandsOverWhatTheyOwnAndReturnsToIt(t *testing.T) {
	land := &wt.Land{}
	purse := land.Add("Chest", "purse", wt.At(5020, 20))
	p := newParty(t, 1, land)
	host := p.arrive("host", wt.At(0, 0))
	guest := p.arrive("guest", wt.At(5000, 0))
	host.goTo(wt.At(5000, 0))
	p.until("the host visits", func() bool { return host.item(purse).Live() })
	guest.setGold(purse, 7)

	guest.me.SetAway(true)
	p.until("the host owns it", func() bool { return host.owns(purse) })
	assert.Equal(t, 7, host.gold(purse))
	assert.False(t, guest.item(purse).Live())
	assert.True(t, guest.me.Avatar().Live())

	host.setGold(purse, 8)
	guest.me.SetAway(false)
	p.until("the guest is back", guest.ready)
	assert.Equal(t, 8, guest.gold(purse))
	assert.Zero(t, guest.World.Stats().LateGroups)
	assert.Equal(t, 1, guest.Peer.Stats().Epochs)
}
