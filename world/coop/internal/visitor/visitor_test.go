package visitor

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	self, ada = session.PeerID{1}, session.PeerID{2}
	den       = wigroup.ChunkKey("", 0, 0, 0)
)

// rig is a visitor that mirrors ada's den on its second claim. It stands in for its world and network.
type rig struct {
	World
	wire.Sender
	role      *Role
	grants    []seam.Grant
	removed   int
	last      wire.Message
	reclaimed []wigroup.Key
}

func (r *rig) Send(_ session.PeerID, m wire.Message) { r.last = m }
func (r *rig) Remove(seam.ItemChange)                { r.removed++ }
func (r *rig) Reclaim(key wigroup.Key)               { r.reclaimed = append(r.reclaimed, key) }

func newRig(t *testing.T) *rig {
	r := new(rig)
	r.role = New(Config{Self: self, TickRate: 60, World: r, Net: r})
	r.role.Join(ada, "Ada")
	for range 2 {
		r.role.Claim(ada, seam.Claim{Group: den}, func(g seam.Grant) { r.grants = append(r.grants, g) })
	}
	r.role.Grant(&wire.Grant{Token: 2, Group: den, Owner: ada})
	require.NoError(t, r.role.Handle(ada, &wire.State{Token: 2, Group: den}))
	require.Equal(t, []seam.Grant{{Owner: ada.String(), OwnerName: "Ada"}}, r.grants)
	return r
}

func TestAnswersToAnEarlierClaimAreIgnored(t *testing.T) {
	r := newRig(t)
	r.role.Grant(&wire.Grant{Token: 1, Group: den})
	r.role.Grant(&wire.Grant{Token: 1, Group: den, Owner: self})
	assert.Len(t, r.grants, 1)
	for _, token := range []uint64{1, 2} {
		require.NoError(t, r.role.Handle(ada, &wire.Items{Gone: []wire.Gone{{From: token}}}))
	}
	assert.Equal(t, 1, r.removed)
}

func TestGroupsOfAnOwnerThatLeavesAreClaimedAgain(t *testing.T) {
	r := newRig(t)
	r.role.Leave(ada)
	for frame := range int64(60) {
		r.role.Update(frame)
	}
	assert.Equal(t, []wigroup.Key{den}, r.reclaimed)
}

func TestAnItemThatMovesFromAGroupJustLetGoIsAskedFor(t *testing.T) {
	r, wolf := newRig(t), wire.IDs{worlditem.AuthoredID("wolf")}
	require.NoError(t, r.role.Handle(ada, &wire.Items{Moved: wolf, Places: []uint64{2, 0}}))
	r.role.Update(1)
	assert.Equal(t, &wire.Resend{Items: wolf}, r.last)
}
