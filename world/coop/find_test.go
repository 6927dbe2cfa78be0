package coop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
)

func TestAGuestFindsWhatIsUntouchedAndWhatOthersHaveMoved(t *testing.T) {
	land := new(wt.Land)
	moved, untouched := land.Add("Gem", "Moved", den), land.Add("Gem", "Untouched", camp)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", den), p.arrive("guest", far)
	require.NoError(t, host.item(moved).MoveTo(den.Add(40, 0)))
	host.save()

	search := guest.World.FindNearest("Gem", far, 1e6, 5)
	p.until("the search is done", search.Done)
	found, err := search.Result()
	require.NoError(t, err)
	require.Len(t, found, 2)
	assert.Equal(t, den.Add(40, 0), found[0].Pos)
	assert.Equal(t, untouched, found[1].ID)
}
