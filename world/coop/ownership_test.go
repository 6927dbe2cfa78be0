package coop_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
)

func TestTheWolfDen(t *testing.T) {
	land := new(wt.Land)
	lair := land.Add("Den", "Den", den)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", camp), p.arrive("guest", den)

	require.True(t, guest.owns(lair), "whoever loads it first owns it")
	spawner, _ := world.Get[scripts.Spawner](guest.item(lair))
	wolf := spawner.Offspring[0].ID
	require.NoError(t, world.Edit(guest.item(wolf), func(w *wt.Walker, _ *world.Ctx) { w.DX = 0.05 }))
	guest.save()
	assert.Equal(t, 1, host.World.Stats().Items, "the host saves it without loading it")
	assert.Len(t, wt.Saved(t, host.Store, "Wolf"), 3)

	host.goTo(den)
	p.run(60)
	seen := host.item(wolf)
	require.True(t, seen.Mirror())
	for range 30 {
		before := seen.Pos().X
		p.run(1)
		require.InDelta(t, 0.05, seen.Pos().X-before, 0.04, "it glides")
	}
	assert.InDelta(t, guest.item(wolf).Pos().X, seen.Pos().X, 1)
	assert.ErrorIs(t, seen.MoveTo(den), world.ErrMirror)
	assert.Contains(t, host.World.Why(seen.Group()).String(), `a mirror of "guest"'s`)

	guest.setGold(wolf, 5)
	require.NoError(t, guest.World.Close())
	p.until("it reverts to the host", func() bool { return host.owns(wolf) })
	assert.Equal(t, 5, host.gold(wolf))
	assert.True(t, seen.Live(), "with its handle")
	assert.Contains(t, host.heard(world.OwnerChanged), world.Event{Type: world.OwnerChanged, Group: seen.Group(), Peer: host.ID().String()})
	p.run(100)
	assert.Len(t, slices.Collect(world.Near[wt.Walker](host.World, den, 500)), 3)
}

func TestEditInTheTickOfAHandoverReachesTheNextOwner(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	p.arrive("host", camp)
	first, second := p.arrive("first", den), p.arrive("second", den)
	copied := second.item(chest)
	second.log = nil

	first.setGold(chest, 7)
	require.NoError(t, first.me.MoveTo(far))
	p.until("it is handed over", func() bool { return second.owns(chest) })
	assert.Equal(t, 7, second.gold(chest))
	assert.True(t, copied.Live())
	assert.False(t, slices.ContainsFunc(second.heard(world.ItemRemoved), func(e world.Event) bool { return e.ID == chest }), "it never popped")
}

func TestSimultaneousClaimsGiveOneOwner(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	p.arrive("host", camp)
	a, b := p.arrive("a", far), p.arrive("b", far)
	require.NoError(t, a.me.MoveTo(den))
	b.goTo(den)
	p.until("both see it", a.ready)
	assert.NotEqual(t, a.owns(chest), b.owns(chest))
	assert.True(t, a.item(chest).Live() && b.item(chest).Live())
}

func TestChangesReachMirrors(t *testing.T) {
	land := &wt.Land{Paved: true}
	old, doomed := land.Add("Gem", "Old", den), land.Add("Gem", "Doomed", den)
	p := newParty(t, 1, land)
	host := p.arrive("host", den)
	require.NoError(t, host.World.SetTile("ground", den, tile.Fill{Value: 2}))
	early := host.spawn("Gem", den)
	guest := p.arrive("guest", den)
	require.True(t, guest.item(early).Live(), "it gets the present state, saved or not")

	host.setGold(old, 3)
	late := host.spawn("Gem", den, wt.Purse{Gold: 4})
	require.NoError(t, host.item(doomed).Destroy())
	require.NoError(t, host.item(early).MoveTo(den.Add(300, 0)))
	require.NoError(t, host.World.SetTile("ground", den.Add(16, 0), tile.Fill{Value: 9}))
	assert.ErrorIs(t, guest.World.SetTile("ground", den, tile.Fill{}), world.ErrMirror)
	p.run(30)
	assert.Equal(t, []int{3, 4}, []int{guest.gold(old), guest.gold(late)})
	assert.False(t, guest.item(doomed).Live())
	for pos, want := range map[world.Pos]int32{den: 2, den.Add(16, 0): 9} {
		fill, _ := guest.World.TileAt("ground", pos)
		assert.Equal(t, want, fill.Value)
	}
	assert.NoError(t, p.Agree(nil))
	assert.True(t, guest.item(host.me.Avatar().ID()).Mirror(), "players see each other")
	assert.InDelta(t, host.World.Tick(), guest.World.Tick(), 3, "on one clock")
}

func TestGhostsReachEveryMirrorAndStopAtRest(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", den), p.arrive("guest", den.Add(1500, 0))
	wolf := host.spawn("Wolf", den, wt.Walker{DY: 0.01})
	_, err := guest.World.Pin(host.item(wolf).Group(), "spyglass")
	require.NoError(t, err)
	p.until("it is mirrored", func() bool { return guest.item(wolf).Live() })
	p.run(120)
	assert.InDelta(t, host.item(wolf).Pos().Y, guest.item(wolf).Pos().Y, 0.3)
	require.NoError(t, host.item(wolf).Destroy())
	p.run(400)
	assert.Zero(t, host.Peer.Ghosts())
}

func TestOwnerSimulatesForItsVisitors(t *testing.T) {
	land := new(wt.Land)
	wolf := land.Add("Wolf", "Wolf", den)
	p := newParty(t, 1, land)
	host := p.arrive("host", den.Add(300, 0))
	require.Zero(t, host.World.Stats().Ticking)
	guest := p.arrive("guest", den)
	p.run(60)
	walker, _ := world.Get[wt.Walker](guest.item(wolf))
	assert.Positive(t, walker.Steps)
	assert.Equal(t, []int{1, 0}, []int{host.World.Stats().Ticking, guest.World.Stats().Ticking})
}

func TestNestedGroupsHaveOwnersOfTheirOwn(t *testing.T) {
	land := new(wt.Land)
	house := land.Add("Cart", "Wagon", den)
	inside := wigroup.ChildKey(house, "")
	bed := land.AddIn(inside, "Chest", "Bed", den)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", den), p.arrive("guest", den)
	_, err := guest.World.Pin(inside, "napping")
	require.NoError(t, err)
	p.until("the guest is inside", func() bool { return guest.owns(bed) })
	assert.True(t, host.owns(house))

	guest.setGold(bed, 1)
	host.goTo(far)
	p.until("the wagon is handed over", func() bool { return guest.owns(house) })
	assert.Equal(t, 1, guest.gold(bed))
}

func TestCreatureWalksAcrossABorderBetweenOwners(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	west, east := p.arrive("west", wt.At(-300, 100)), p.arrive("east", wt.At(700, 100))
	west.goTo(wt.At(100, 100))
	east.goTo(wt.At(400, 100))
	border := 256.0
	require.True(t, west.World.Why(west.World.ChunkAt(wt.At(border, 100), 0)).Mirror)
	require.False(t, west.World.Why(west.World.ChunkAt(wt.At(border-1, 100), 0)).Mirror)
	west.goTo(wt.At(border, 100))
	wolf := west.spawn("Wolf", wt.At(border-30, 100), wt.Walker{DX: 1})
	p.until("both see it", func() bool { return east.item(wolf).Live() })
	here, there := west.item(wolf), east.item(wolf)

	p.until("it has crossed", func() bool { return east.owns(wolf) })
	p.run(40)
	assert.True(t, here.Mirror() && there.Live(), "neither handle went stale")
	walker, _ := world.Get[wt.Walker](there)
	assert.Equal(t, border-30+float64(walker.Steps), there.Pos().X, "no step was lost or repeated")
	east.save()
	assert.Len(t, wt.Saved(t, west.Store, "Wolf"), 1)
}

func TestGuestFindsTheirAvatarAndBagOnReturning(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	bag := guest.me.Avatar().ID()
	guest.await(guest.World.Send(guest.spawn("Gem", den), scripts.PickUp{By: bag}))
	guest.goTo(far)
	require.NoError(t, guest.World.Close())

	guest.Join(host.Node)
	p.until("the guest is back", guest.ready)
	held, _ := world.Get[scripts.Container](guest.item(bag))
	assert.Equal(t, 1, held.Count("Gem"))
	assert.Equal(t, far, guest.me.Pos())
}

func TestSuspendedOwnerLosesItsLeasesAndRejoins(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	guest.setGold(chest, 1)
	guest.save()
	host.goTo(den)

	guest.setGold(chest, 2)
	guest.Socket().Suspend()
	p.until("the host has it", func() bool { return host.owns(chest) })
	assert.Equal(t, 1, host.gold(chest), "it resumes from the last commit")
	host.setGold(chest, 3)

	guest.Socket().Resume()
	p.until("the guest has rejoined", func() bool { return guest.Totals().Epochs == 2 && guest.ready() })
	p.run(60)
	assert.Equal(t, []int{3, 3}, []int{host.gold(chest), guest.gold(chest)})
	assert.True(t, guest.item(chest).Mirror() && !guest.me.Avatar().Mirror())
}

func TestPlayerWhoReturnsBeforeTheDropIsNoticedReplacesTheOldLink(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	before := p.Steps
	guest.Join(host.Node)
	p.until("the guest is back", guest.ready)
	assert.Less(t, p.Steps-before, 120, "it did not wait for a time-out")
	assert.True(t, guest.owns(chest))
	assert.Len(t, host.Peer.Members(), 2)
}

func TestNameThatIsFreedAndTakenInOneTickIsTheSameOnAMirror(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host := p.arrive("host", den)
	old := host.spawn("Gem", den)
	guest := p.arrive("guest", den)
	require.NoError(t, host.item(old).Destroy())
	heir := host.spawn("Gem", den)
	p.run(30)
	assert.Equal(t, []string{"Gem-0", "Gem-0"}, []string{host.item(heir).Name(), guest.item(heir).Name()})
}
