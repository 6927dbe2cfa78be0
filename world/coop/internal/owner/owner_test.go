package owner

import (
	"bytes"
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
	ada       = session.PeerID{1}
	den, wood = wigroup.ChunkKey("", 0, 0, 0), wigroup.ChunkKey("", 0, 1, 0)
	wolf      = worlditem.AuthoredID("wolf")
)

// rig stands in for a world with a wolf in its den, and for the network. Ada watches the den as 7, and the wood as 8.
type rig struct {
	*Role
	frame     int64
	changes   seam.Changes
	group     wigroup.Key
	row       codec.Row
	encodings int
	watched   bool
	sent      []wire.Message
	snapshots int
	backlog   wire.Backlog
}

func (r *rig) Unwatch(wigroup.Key)                   { r.watched = false }
func (r *rig) SetVisitors([]worlditem.Pos)           {}
func (r *rig) Send(_ session.PeerID, m wire.Message) { r.sent = append(r.sent, m) }
func (r *rig) SendSnapshot(session.PeerID, []byte)   { r.snapshots++ }
func (r *rig) Backlog(session.PeerID) wire.Backlog   { return r.backlog }

func (r *rig) Watch(wigroup.Key) (seam.Grant, []seam.Touch, bool) {
	r.watched = true
	return seam.Grant{}, nil, true
}

func (r *rig) TakeChanges() (c seam.Changes) {
	c, r.changes = r.changes, seam.Changes{}
	return c
}

func (r *rig) Describe(_ worlditem.ID, form seam.Form) (seam.Description, bool) {
	if form != seam.Place {
		r.encodings++
	}
	return seam.Description{Group: r.group, Row: r.row, Ordinal: 3}, !r.group.IsZero()
}

func newRig(t *testing.T) *rig {
	r := &rig{group: den, row: codec.Row("a wolf"), backlog: wire.Backlog{Snapshots: 1000}}
	r.Role = New(Config{World: r, Net: r, TickRate: 60, SnapshotRate: 100_000})
	r.Join(ada)
	require.NoError(t, r.Handle(ada, &wire.Watch{Token: 7, Group: den}))
	require.NoError(t, r.Handle(ada, &wire.Watch{Token: 8, Group: wood}))
	require.Equal(t, []wire.Message{&wire.State{Token: 7, Group: den}, &wire.State{Token: 8, Group: wood}}, r.run(1))
	return r
}

// run returns what is sent reliably in some frames.
func (r *rig) run(frames int) []wire.Message {
	r.sent = nil
	for range frames {
		r.frame++
		r.Update(r.frame)
	}
	return r.sent
}

func (r *rig) touchWolf() { r.changes.Touched = []seam.Touch{{ID: wolf}} }

func (r *rig) moveWolf(to wigroup.Key) {
	r.changes.Left, r.group = []seam.ItemChange{{ID: wolf, From: r.group, Destroyed: to.IsZero()}}, to
}

func items(m wire.Items) []wire.Message { return []wire.Message{&m} }

func TestChangedItemIsAGhostUntilItRests(t *testing.T) {
	r := newRig(t)
	r.touchWolf()
	assert.Equal(t, items(wire.Items{Puts: []wire.Put{{Group: 7, Item: r.row}}}), r.run(1))
	assert.Equal(t, 1, r.Ghosts())
	assert.Positive(t, r.snapshots)

	r.moveWolf(wood)
	assert.Equal(t, items(wire.Items{Moved: wire.IDs{wolf}, Places: []uint64{8, 3}}), r.run(gatherFor))
	assert.Equal(t, items(wire.Items{Puts: []wire.Put{{Group: 8, Item: r.row, Final: true}}}), r.run(restAfter+2*reviewEvery))
	assert.Zero(t, r.Ghosts())

	r.Leave(ada)
	assert.False(t, r.watched)
}

func TestAVisitorWithNoRoomIsToldOnlyHowThingsEnd(t *testing.T) {
	r := newRig(t)
	r.backlog.Mirrors = 1 << 20
	r.touchWolf()
	for _, to := range []wigroup.Key{wood, den, wood, {}} {
		assert.Empty(t, r.run(reviewEvery))
		r.moveWolf(to)
	}
	r.backlog.Mirrors = 0
	assert.Equal(t, items(wire.Items{Gone: []wire.Gone{{ID: wolf, From: 7, Destroyed: true}}}), r.run(1))
}

func TestALargeItemIsEncodedSeldomAndSentOnlyIfItHasChanged(t *testing.T) {
	r := newRig(t)
	r.row = bytes.Repeat([]byte{1}, 10*largeBytes)
	r.touchWolf()
	require.Len(t, r.run(1), 1)
	r.encodings = 0
	for range 100 {
		r.touchWolf()
		require.Empty(t, r.run(1))
	}
	assert.LessOrEqual(t, r.encodings, 10)
	r.row[0]++
	r.touchWolf()
	assert.Len(t, r.run(12), 1)
}

func TestVisitorThatFallsBehindGetsAFreshStateInPlaceOfChanges(t *testing.T) {
	r := newRig(t)
	r.backlog = wire.Backlog{Mirrors: maxBacklog + 1, Changes: maxBacklog + 1}
	r.changes.Tiles = []seam.TileChange{{Group: den}}
	assert.Empty(t, r.run(1))
	assert.False(t, r.watched)

	r.backlog = wire.Backlog{}
	assert.Equal(t, []wire.Message{&wire.State{Token: 7, Group: den}, &wire.State{Token: 8, Group: wood}}, r.run(1))
}
