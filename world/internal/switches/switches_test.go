package switches

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// peer has the shared group, as its own or as a mirror.
type peer struct {
	*Switches
	posts    []seam.Post
	outdated int
}

func (p *peer) OutdateLayered() { p.outdated++ }

func newPeer(t *testing.T, owner bool) *peer {
	kinds, err := catalog.New(nil, grid.Grid{Size: 256, Levels: 1})
	require.NoError(t, err)
	p, clock, log, changes := new(peer), new(live.Clock), new(event.Log), new(journal.Batch)
	items := live.New(live.Config{Catalog: kinds, Clock: clock, Log: log, Changes: changes, AlwaysOurs: func(wigroup.Key) bool { return owner }})
	p.Switches = New(Config{
		Items: items, Ground: ground.New(ground.Config{Grid: kinds.Grid}), Groups: p, Changes: changes, Clock: clock, Log: log, Minter: new(worlditem.NewMinter(1)),
		Scripts: behaviour.NewRunner(behaviour.Config{Items: items, Catalog: kinds, Clock: clock, Log: log}),
		Post:    func(post seam.Post) { p.posts = append(p.posts, post) },
	})
	shared := items.EnsureRoot(wigroup.SharedKey())
	shared.Hold("a test")
	shared.FinishLoading()
	return p
}

func TestTheOwnerMakesAnothersSwitchesInOrder(t *testing.T) {
	guest, owner := newPeer(t, false), newPeer(t, true)
	for _, r := range []request{{"a", true}, {"b", true}, {"a", false}, {"b", true}} {
		require.NoError(t, guest.Set(r.Layer, r.On))
	}
	guest.Update()
	assert.Empty(t, guest.cfg.Items.LayersOn())
	for _, post := range append(guest.posts, guest.posts[0]) {
		require.True(t, owner.Resume(post.Group, post.Action))
	}
	owner.Update()
	owner.Update()
	assert.EqualValues(t, map[string]bool{"b": true}, owner.cfg.Items.LayersOn())
	assert.Equal(t, []int{1, 1}, []int{owner.outdated, owner.cfg.Items.Len()})
}

func TestTheLayersThatAreOnAreBounded(t *testing.T) {
	p := newPeer(t, true)
	for i := range MaxOn {
		require.NoError(t, p.Set(strconv.Itoa(i), true))
	}
	assert.ErrorContains(t, p.Set("one more", true), "limit")
}
