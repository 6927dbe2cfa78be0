package journal_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

func waking(s worlditem.StackItem, due int64) worlditem.StackItem {
	s.Timers = []worlditem.Timer{{Name: "plain", Due: 1}, {Name: "wake", Due: due, Wake: true}}
	return s
}

func (r *rig) far(t *testing.T) *journal.Far {
	far, err := r.Far(t.Context())
	require.NoError(t, err)
	return far
}

func TestTheScheduleFollowsTheRecords(t *testing.T) {
	r := newRig(t)
	egg, chest := waking(r.item(), 500), r.item()
	chest.Tracked = true
	for _, step := range []struct {
		what   string
		change func(*journal.Batch)
		want   []record.Wake
	}{
		{"set", func(b *journal.Batch) { put(b, home, egg) }, []record.Wake{{ID: egg.ID, Group: home, Due: 500}}},
		{"set again", func(b *journal.Batch) { put(b, home, waking(egg, 700)) }, []record.Wake{{ID: egg.ID, Group: home, Due: 700}}},
		{"moved", func(b *journal.Batch) {
			put(b, away, egg)
			remove(b, home, egg)
		}, []record.Wake{{ID: egg.ID, Group: away, Due: 500}}},
		{"held", func(b *journal.Batch) {
			remove(b, away, egg)
			put(b, home, r.holding(chest, r.item(egg)))
		}, []record.Wake{{ID: chest.ID, Group: home, Due: 500}}},
		{"in a child group", func(b *journal.Batch) {
			put(b, home, chest)
			put(b, within(chest), egg)
		}, []record.Wake{{ID: egg.ID, Group: within(chest), Due: 500}}},
		{"destroyed with its owner", func(b *journal.Batch) { destroy(b, home, chest) }, nil},
	} {
		report := r.commit(step.change)
		assert.Equal(t, step.want, r.far(t).Wakes, step.what)
		assert.Subset(t, report.Wakes, step.want, step.what)
	}
}

func TestTravellersAndFarActionsAreDueAtOnceUnlessOnARoad(t *testing.T) {
	r := newRig(t)
	stranded, onRoad, road := r.item(), r.item(), wigroup.RoadKey(3, 1)
	stranded.Journey = &worlditem.Journey{Route: []worlditem.Vec{{}, {X: 5}}, Speed: 1}
	onRoad.Journey = stranded.Journey
	post := record.Action{ID: r.item().ID, Target: stranded.ID, Name: "hail", Args: r.value(1), Far: true}
	r.commit(func(b *journal.Batch) {
		put(b, home, stranded)
		put(b, road, onRoad)
		b.Post(away, post)
	})
	far := r.far(t)
	assert.ElementsMatch(t, []record.Wake{{ID: stranded.ID, Group: home, Kind: stranded.Kind, Journey: stranded.Journey}, {ID: post.ID, Group: away}}, far.Wakes)
	require.Len(t, far.Roads, 1)
	assert.Equal(t, onRoad.ID, far.Roads[0].Items[0].ID())

	r.swap(record.WakeKey(post.ID), []byte("rot"))
	r.swap(record.GroupPrefix+road.String(), []byte("rot"))
	far = r.far(t)
	assert.Len(t, far.Wakes, 1)
	assert.Len(t, far.Damage, 2)
}
