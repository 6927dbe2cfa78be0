package coop_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/scripts"
)

// holds counts the items of a kind in a player's copy of a container.
func (pl *player) holds(container world.ID, kind string) int {
	c, _ := world.Get[scripts.Container](pl.item(container))
	return c.Count(kind)
}

func (pl *player) bag() world.ID { return pl.me.Avatar().ID() }

func TestActionRunsWhereItsTargetIsOwnedAndIsAnsweredOnce(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den, wt.Purse{Gold: 9})
	p := newParty(t, 1, land)
	host := p.arrive("host", camp)
	owner, visitor := p.arrive("owner", den), p.arrive("visitor", den)

	first, second := visitor.World.Send(chest, wt.Loot{}), visitor.World.Send(chest, wt.Loot{})
	assert.Equal(t, 9, visitor.await(first).Result)
	assert.Contains(t, wt.Saved(t, host.Store, "Chest"), chest, "the effect was durable before the result came")
	assert.ErrorIs(t, visitor.await(second).Err, wt.ErrEmpty)
	p.run(1500)
	assert.Len(t, visitor.heard(world.ActionDone), 2)
	assert.Empty(t, owner.heard(world.ActionDone))
}

// tally counts the times that it is rung.
type tally struct{ Rings int }

type ring struct{}

func (t *tally) rung(*world.Ctx, ring) (int, error) {
	t.Rings++
	return t.Rings, nil
}

func TestEachActionRunsOnceWhileItsTargetChangesOwner(t *testing.T) {
	const rings = 80
	land := new(wt.Land)
	bell := land.Add("Bell", "Bell", den)
	p := newParty(t, 1, land)
	p.tune = func(cfg *world.Config, _ *coop.Options) {
		cfg.Kinds = append(wt.Kinds(), world.Kind{Name: "Bell", Scripts: []world.ScriptDef{world.Script("tally", tally{}, world.Action("ring", (*tally).rung))}})
	}
	p.arrive("host", camp)
	first, second, ringer := p.arrive("first", den), p.arrive("second", den), p.arrive("ringer", den)
	for i := range rings {
		ringer.World.Send(bell, ring{})
		if i == rings/4 {
			require.NoError(t, first.me.MoveTo(far))
		}
		p.run(1)
	}
	require.True(t, second.owns(bell))
	p.run(120)
	second.goTo(far)
	p.until("it has changed hands again", func() bool { return ringer.owns(bell) })
	p.run(10)

	heard := ringer.heard(world.ActionDone)
	for _, e := range heard {
		require.NoError(t, e.Err)
	}
	got, _ := world.Get[tally](ringer.item(bell))
	assert.Equal(t, []int{rings, rings}, []int{got.Rings, len(heard)})
}

func TestSavedActionThatOutlivesItsSenderRunsWithNoResultForAnother(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den, wt.Purse{Gold: 9})
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	guest.World.Send(chest, wt.Loot{})
	require.NoError(t, guest.World.Close())
	host.goTo(den)
	p.run(30)
	assert.True(t, host.owns(chest))
	assert.Zero(t, host.gold(chest))
	assert.Empty(t, host.heard(world.ActionDone))
}

func TestItemSpawnedWhereNobodyIsAwaitsTheNextLoad(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	gem := guest.spawn("Gem", far)
	guest.save()
	host.goTo(far)
	assert.True(t, host.owns(gem))
}

func TestOfTwoLaggedPlayersOneGetsTheSwordAndTheOtherIsTold(t *testing.T) {
	land := new(wt.Land)
	sword := land.Add("Gem", "Sword", den)
	p := newParty(t, 1, land)
	p.arrive("host", den)
	a, b := p.arrive("a", den), p.arrive("b", den)
	p.run(60)
	grabA, grabB := a.World.Send(sword, scripts.PickUp{By: a.bag()}), b.World.Send(sword, scripts.PickUp{By: b.bag()})
	errA, errB := a.await(grabA).Err, b.await(grabB).Err
	p.run(60)
	assert.NotEqual(t, errA == nil, errB == nil)
	assert.ErrorIs(t, errors.Join(errA, errB), world.ErrNotLoaded)
	assert.Equal(t, 1, a.holds(a.bag(), "Gem")+b.holds(b.bag(), "Gem"))
	assert.Equal(t, errA == nil, a.holds(a.bag(), "Gem") == 1)
}

func TestItemThatAnotherOwnerRefusesReturnsToItsSender(t *testing.T) {
	land := new(wt.Land)
	chest := land.Add("Chest", "Chest", den)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", den), p.arrive("guest", den)
	for _, kind := range []string{"Bread", "Mule", "Gem"} {
		s, err := guest.World.NewStack(world.Spec{Kind: kind, Pos: den})
		require.NoError(t, err)
		guest.World.Send(guest.bag(), scripts.Put{Item: s})
		guest.World.Send(guest.bag(), scripts.Give{Item: s.ID, To: chest})
	}
	p.run(120)
	assert.Equal(t, []int{2, 1, 1}, []int{host.holds(chest, ""), guest.holds(guest.bag(), ""), guest.holds(guest.bag(), "Gem")})
}

func TestItemSpawnedIntoAnothersGroupIsTheirs(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", den), p.arrive("guest", den)
	gem := guest.spawn("Gem", den, wt.Purse{Gold: 2})
	p.until("it is seen", func() bool { return guest.item(gem).Live() })
	assert.True(t, host.owns(gem) && guest.item(gem).Mirror())
	assert.Equal(t, 2, guest.gold(gem))
	assert.Equal(t, 1, host.Peer.Stats().Transfers)
}

func TestActionReachesAPlayerWhomTheOwnerCannotSee(t *testing.T) {
	land := new(wt.Land)
	gem := land.Add("Gem", "Gem", den)
	p := newParty(t, 1, land)
	host := p.arrive("host", den)
	_, err := host.World.Pin(host.item(gem).Group(), "business")
	require.NoError(t, err)
	host.goTo(far)
	guest := p.arrive("guest", den)
	require.NoError(t, guest.await(guest.World.Send(gem, scripts.PickUp{By: guest.bag()})).Err)
	p.until("it is in the bag", func() bool { return guest.holds(guest.bag(), "Gem") == 1 })
}

func TestGuestLooksUpThroughTheHost(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", camp), p.arrive("guest", den)
	ref := host.item(host.spawn("Gem", camp)).Ref()
	host.save()
	l := guest.World.Lookup(ref.ID)
	p.until("it is found", func() bool { return l.Result().Status != world.StatusSearching })
	assert.Equal(t, world.StatusStored, l.Result().Status)
	assert.Equal(t, camp, l.Result().Item.Pos)
}

func TestGemMovedBetweenAnOwnersGroupsSurvivesItsCrashOnce(t *testing.T) {
	for crashAfter := range 50 {
		land := new(wt.Land)
		gem := land.Add("Gem", "Gem", den)
		p := newParty(t, 1, land)
		p.arrive("host", camp)
		owner, visitor := p.arrive("owner", den), p.arrive("visitor", den.Add(-500, 0))
		require.NoError(t, owner.item(gem).MoveTo(den.Add(300, 0)))
		p.run(crashAfter)
		owner.Crash()
		visitor.goTo(den.Add(100, 0))
		p.until("the visitor has the gem", func() bool { return visitor.owns(gem) && visitor.ready() })
		p.run(30)
		visitor.save()
		require.LessOrEqual(t, len(wt.Saved(t, p.players[0].Store, "Gem")), 1)
		require.True(t, visitor.owns(gem))
	}
}

// target is hit by an attack that was aimed at it.
type target struct{}

type attack struct{ At world.Pos }

func (*target) attacked(ctx *world.Ctx, a attack) (hit bool, err error) {
	return ctx.SeenWithin(a.At, 1), nil
}

func TestAttackIsJudgedAsTheAttackerSawIt(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	p.tune = func(cfg *world.Config, _ *coop.Options) {
		cfg.Kinds = append(wt.Kinds(), world.Kind{Name: "Hare", ActiveRadius: 400, Scripts: []world.ScriptDef{
			world.Script("walker", wt.Walker{DX: 2}), world.Script("target", target{}, world.Action("attack", (*target).attacked)),
		}})
	}
	p.arrive("host", camp)
	owner, hunter := p.arrive("owner", den), p.arrive("hunter", den)
	hare := owner.spawn("Hare", den.Add(-100, 0))
	p.run(90)
	seen, truly := hunter.item(hare).Pos(), owner.item(hare).Pos()
	require.Greater(t, seen.Dist(truly), 10.0)
	fair, guess := hunter.World.Send(hare, attack{seen}), hunter.World.Send(hare, attack{truly})
	assert.Equal(t, []any{true, false}, []any{hunter.await(fair).Result, hunter.await(guess).Result})
}

func TestTwoChestsMovedIntoEachOtherAtOnceAreNotLost(t *testing.T) {
	for _, pinned := range []bool{false, true} {
		land := new(wt.Land)
		west, east := land.Add("Chest", "West", wt.At(250, 100)), land.Add("Chest", "East", wt.At(1200, 100))
		p := newParty(t, 1, land)
		host := p.arrive("host", camp)
		one, two := p.arrive("one", wt.At(0, 100)), p.arrive("two", wt.At(1500, 100))
		_, errOne := one.World.Pin(one.World.ChunkAt(wt.At(1200, 100), 0), "a look")
		_, errTwo := two.World.Pin(two.World.ChunkAt(wt.At(250, 100), 0), "a look")
		require.NoError(t, errors.Join(errOne, errTwo))
		p.until("each sees the other's", func() bool { return one.item(east).Mirror() && two.item(west).Mirror() })
		if pinned { // so that each moves its chest within its own groups
			_, errOne := one.World.Pin(one.item(east).ChildGroup(""), "a look inside")
			_, errTwo := two.World.Pin(two.item(west).ChildGroup(""), "a look inside")
			require.NoError(t, errors.Join(errOne, errTwo))
			p.run(60)
		}
		require.NoError(t, one.item(west).MoveInto(one.item(east).ChildGroup("")))
		require.NoError(t, two.item(east).MoveInto(two.item(west).ChildGroup("")))
		p.until("the host has untied them", func() bool { return len(host.heard(world.Warning)) > 0 })
		p.run(300)
		assert.Len(t, host.heard(world.Warning), 1)
		assert.Len(t, wt.Saved(t, host.Store, "Chest"), 2)
		onGround := func(id world.ID) bool {
			return one.item(id).Group().Class == wigroup.Chunk && two.item(id).Group().Class == wigroup.Chunk
		}
		assert.NotEqual(t, onGround(west), onGround(east), "one is on the ground, with the other inside")
	}
}
