package owner

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	ada = session.PeerID{1}
	den = wigroup.ChunkKey("", 0, 0, 0)
	row = codec.Row("a wolf")
)

// rig stands in for a world with a wolf in its den, and for the network.
type rig struct {
	changes   []seam.ItemChange
	watched   bool
	sent      []wire.Message
	snapshots int
	backlog   wire.Backlog
}

func (r *rig) Unwatch(wigroup.Key)                   { r.watched = false }
func (r *rig) SetVisitors([]worlditem.Pos)           {}
func (r *rig) Send(_ session.PeerID, m wire.Message) { r.sent = append(r.sent, m) }
func (r *rig) SendDatagram(session.PeerID, []byte)   { r.snapshots++ }

func (r *rig) Backlog(session.PeerID) wire.Backlog { return r.backlog }

func (r *rig) Watch(wigroup.Key) (seam.Grant, bool) {
	r.watched = true
	return seam.Grant{}, true
}

func (r *rig) TakeChanges() (items []seam.ItemChange, _ []seam.TileChange) {
	items, r.changes = r.changes, nil
	return items, nil
}

func (r *rig) Describe(worlditem.ID, seam.Form) (seam.Description, bool) {
	return seam.Description{Group: den, Row: row}, true
}

func TestChangedItemIsAGhostUntilItRests(t *testing.T) {
	r := new(rig)
	role := New(r, r, 60)
	role.Join(ada)
	require.NoError(t, role.Handle(ada, &wire.Sight{Sight: seam.Sight{Eyes: []worlditem.Pos{{}}}}))
	require.NoError(t, role.Handle(ada, &wire.Watch{Token: 7, Group: den}))
	role.Update(1)
	require.Equal(t, []wire.Message{&wire.State{Token: 7, Group: den}}, r.sent)

	r.changes = []seam.ItemChange{{ID: worlditem.AuthoredID("wolf")}}
	role.Update(2)
	assert.Equal(t, 1, role.Ghosts())
	assert.Positive(t, r.snapshots)

	for frame := range int64(restAfter + reviewEvery) {
		role.Update(3 + frame)
	}
	assert.Zero(t, role.Ghosts())
	assert.Equal(t, &wire.Change{Token: 7, Group: den, Item: row, Final: true}, r.sent[len(r.sent)-1])

	role.Leave(ada)
	assert.False(t, r.watched)
}

func TestVisitorThatFallsBehindGetsAFreshStateInPlaceOfChanges(t *testing.T) {
	r := new(rig)
	role := New(r, r, 60)
	role.Join(ada)
	require.NoError(t, role.Handle(ada, &wire.Watch{Token: 7, Group: den}))
	role.Update(1)

	r.sent, r.backlog = nil, wire.Backlog{Play: maxBacklog + 1, Changes: maxBacklog + 1}
	r.changes = []seam.ItemChange{{ID: worlditem.AuthoredID("wolf"), From: den, Destroyed: true}}
	role.Update(2)
	assert.Empty(t, r.sent)
	assert.False(t, r.watched)

	r.backlog = wire.Backlog{}
	role.Update(3)
	assert.Equal(t, []wire.Message{&wire.State{Token: 7, Group: den}}, r.sent)
}
