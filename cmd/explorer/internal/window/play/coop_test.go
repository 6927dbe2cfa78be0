package play_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// answered is the frames in which an action on a mirror, and those that it sends, are done.
const answered = 60

// pair is a host, who has loaded the town first, and a guest 100 ms away.
type pair struct {
	*party.Party
	host, guest *sitting
	clock       play.Clock
	roster      play.Roster // as the host sees it
}

func meet(t *testing.T, source world.Source) *pair {
	t.Helper()
	demo, _ := source.(*assets.Demo)
	cfg := world.Config{Source: source, Store: store.NewMemory(), Kinds: assets.Kinds(), Synchronous: true, WorkBudget: 1 << 20, Seed: 1}
	opened, err := party.Open(t.Context(), party.Options{Config: cfg, Name: "Ada"})
	require.NoError(t, err)
	t.Cleanup(opened.Abandon)
	require.NoError(t, opened.Split(t.Context()))
	p := &pair{Party: opened}
	frame := func() {
		p.Advance(time.Second / 60)
		due := p.clock.Due()
		for _, s := range []*sitting{p.host, p.guest} {
			_, err := p.clock.Run(s.World, due, true)
			require.NoError(t, err)
			s.notices.Observe(s.World.Events())
			s.Observe()
		}
		p.roster.Observe(p.Me.Peer, p.Me.World.Events(), p.host.notices)
	}
	pane := func(m party.Member) *sitting {
		notices := &play.Notices{}
		return &sitting{play.NewPlayer(m.World, m.Viewer, demo, notices), t, notices, frame}
	}
	p.host, p.guest = pane(p.Me), pane(p.Companion)
	p.guest.wait(150)
	return p
}

func meetInTown(t *testing.T) *pair {
	return meet(t, assets.New(assets.Options{Seed: 1, Caravans: true}))
}

// useMirror uses the nearest item of a kind, which must be another's.
func (s *sitting) useMirror(kind string) world.Item {
	s.t.Helper()
	item := s.use(kind)
	require.True(s.t, item.Mirror())
	s.wait(answered)
	return item
}

func (s *sitting) troubles() (texts []string) {
	for _, n := range s.notices.List {
		if n.Trouble {
			texts = append(texts, n.Text)
		}
	}
	return texts
}

func TestGuestLootsTradesAndEntersAHouseOnMirrors(t *testing.T) {
	p := meetInTown(t)
	g := p.guest
	chest := g.useMirror(assets.Chest)
	g.TakeAll()
	g.wait(answered)
	coins, apples := g.Count(assets.Coin), g.Count(assets.Apple)
	require.Greater(t, coins, 2)
	require.Empty(t, play.Stacks(chest))

	g.useMirror(assets.Merchant)
	g.Acquire(assets.Apple, false)
	g.wait(answered)
	assert.Equal(t, coins-2, g.Count(assets.Coin))
	assert.Equal(t, apples+1, g.Count(assets.Apple))
	g.Leave()

	house := g.approach(assets.House, 20)
	require.True(t, house.Mirror())
	g.walk(north, 2*answered)
	require.Equal(t, house.ID(), g.House().ID())
	g.GiveUp(assets.Apple, true)
	g.wait(answered)
	assert.Zero(t, g.Count(assets.Apple))

	require.NoError(t, p.host.Viewer.MoveTo(house.Pos().Add(0, 20)))
	p.host.walk(north, 2*answered)
	p.host.Use()
	p.host.wait(answered)
	assert.Equal(t, 1, p.host.Count(assets.Apple), "the host finds what the guest has left indoors")
	assert.Empty(t, append(g.troubles(), p.host.troubles()...))
}

func TestGuestPicksUpWhatADistantPlayerOwns(t *testing.T) {
	p := meetInTown(t)
	bread := p.host.approach(assets.Bread, 8)
	_, err := p.host.World.Pin(bread.Group(), "the test")
	require.NoError(t, err)
	require.NoError(t, p.host.Viewer.MoveTo(p.host.Pos().Add(30_000, 0)))
	p.host.wait(300)
	p.guest.useMirror(assets.Bread)
	assert.Equal(t, 1, p.guest.Count(assets.Bread))
}

func TestTradeGoesOnWhenTheMerchantChangesOwner(t *testing.T) {
	p := meetInTown(t)
	g := p.guest
	g.useMirror(assets.Chest)
	g.TakeAll()
	g.wait(answered)
	apples := g.Count(assets.Apple)
	merchant := g.useMirror(assets.Merchant)

	p.host.Jump(g.Pos().Add(30_000, 0), "far away")
	g.wait(400)
	require.True(t, merchant.Live() && !merchant.Mirror())
	trader, _ := world.Get[assets.Trader](merchant)
	assert.True(t, trader.Trading())
	g.Acquire(assets.Apple, false)
	g.wait(answered)
	assert.Equal(t, apples+1, g.Count(assets.Apple))
	assert.Empty(t, g.troubles())
}

func TestCreaturesMoveOnMirrorsAndAfterAHandover(t *testing.T) {
	p := meetInTown(t)
	strolling := func(mirror bool) (n int) {
		before := make(map[world.Item]world.Pos)
		for item := range p.guest.World.Near(p.guest.Pos(), 250) {
			before[item] = item.Pos()
		}
		p.guest.wait(240)
		for item, pos := range before {
			if item.Kind() == assets.Villager && item.Live() && item.Mirror() == mirror && item.Pos() != pos {
				n++
			}
		}
		return n
	}
	assert.Positive(t, strolling(true))
	p.host.Jump(p.host.Pos().Add(30_000, 0), "far away")
	p.host.wait(400)
	assert.Positive(t, strolling(false))
}

func TestLongPauseKeepsTheSession(t *testing.T) {
	p := meetInTown(t)
	p.clock.Paused = true
	tick := p.host.World.Tick()
	p.host.wait(20 * 60)
	assert.Equal(t, tick, p.host.World.Tick())
	p.clock = play.Clock{Slow: true}
	p.guest.use(assets.Bread)
	p.guest.wait(2 * answered)
	assert.Equal(t, 1, p.guest.Count(assets.Bread))
	assert.Equal(t, 1, p.Companion.Peer.Stats().Epochs)
	assert.Empty(t, p.guest.troubles())
}

func TestCompanyShowsTheTreeAndItsTraffic(t *testing.T) {
	p := meetInTown(t)
	p.SetConditions(transport.Conditions{Delay: 100 * time.Millisecond})
	p.guest.walk(east, 300)
	rows := p.roster.Rows
	require.Len(t, rows, 2)
	assert.Equal(t, []string{"Ada", "Companion"}, []string{rows[0].Name, rows[1].Name})
	assert.InDelta(t, 200, rows[1].RTT.Milliseconds(), 40)
	assert.Positive(t, rows[1].Up)

	runHostAlone := func(seconds int) {
		for range seconds * 60 {
			p.Advance(time.Second / 60)
			require.NoError(t, p.Me.World.Update())
			p.roster.Observe(p.Me.Peer, p.Me.World.Events(), p.host.notices)
		}
	}
	runHostAlone(2)
	assert.True(t, p.roster.Rows[1].Busy)
	assert.Contains(t, p.host.notices.List[len(p.host.notices.List)-1].Text, "Companion is busy")
	runHostAlone(33)
	assert.Len(t, p.roster.Rows, 1)
	assert.Equal(t, "Companion has left", p.host.notices.List[len(p.host.notices.List)-1].Text)
}

// oneKey is a map with an object of a class that has no scripts.
type oneKey struct{ *assets.Demo }

func (oneKey) Describe(context.Context) (world.Info, error) {
	return world.Info{ID: "key", Start: world.Pos{X: 50, Y: 50}}, nil
}

func (oneKey) Load(_ context.Context, r world.Request) (c world.Content, err error) {
	if at := (world.Pos{X: 100, Y: 100}); r.TakesTiles() && r.Bounds.Contains(at.Vec()) {
		c.Items = []world.Spec{{ID: worlditem.AuthoredID("key"), Kind: "Key", Pos: at}}
	}
	return c, nil
}

func TestGuestPicksUpAnObjectThatHasNoScripts(t *testing.T) {
	p := meet(t, oneKey{})
	key := p.guest.approach("Key", 4)
	require.True(t, key.Mirror())
	p.guest.Use()
	p.guest.wait(answered)
	assert.Equal(t, 1, p.guest.Count("Key"))
	assert.False(t, key.Live())
}
