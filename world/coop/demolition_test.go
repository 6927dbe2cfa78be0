package coop_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// ruin is a house that one player owns, and a room in it that another does. The room has a bed, and a cart with a gem inside.
type ruin struct {
	*party
	host, owner, lodger   *player
	house, bed, cart, gem world.ID
}

func newRuin(t *testing.T) ruin {
	land := new(wt.Land)
	r := ruin{house: land.Add("Cart", "House", den)}
	room := wigroup.ChildKey(r.house, "")
	r.bed, r.cart = land.AddIn(room, "Chest", "Bed", den), land.AddIn(room, "Cart", "Cart", den)
	r.party = newParty(t, 1, land)
	r.host, r.owner, r.lodger = r.arrive("host", camp), r.arrive("owner", den), r.arrive("lodger", den)
	_, err := r.lodger.World.Pin(room, "lodging")
	require.NoError(t, err)
	r.until("the lodger is inside", func() bool { return r.lodger.owns(r.cart) })
	r.lodger.setGold(r.bed, 1)
	gem, err := r.lodger.World.SpawnIn(wigroup.ChildKey(r.cart, ""), world.Spec{Kind: "Gem", Pos: den, Tracked: true})
	require.NoError(t, err)
	r.gem = gem.ID()
	r.run(400)
	require.False(t, r.lodger.item(r.gem).Live())
	return r
}

// demolish saves the house as destroyed, while the lodger hears nothing.
func (r ruin) demolish() {
	r.lodger.Stall()
	require.NoError(r.t, r.owner.item(r.house).Destroy())
	r.owner.save()
}

func (r ruin) saved(id world.ID) bool {
	_, ok := wt.Locations(r.t, r.host.Store)[id]
	return ok
}

func TestWhatIsTakenFromAHouseThatAnotherIsDestroyingIsKeptWhole(t *testing.T) {
	r := newRuin(t)
	r.demolish()
	require.NoError(t, r.lodger.item(r.cart).MoveInto(world.GroupKey{}))
	r.lodger.Resume()
	r.afterStep = func() { require.True(t, r.saved(r.gem)) }
	r.until("the cart is outside", func() bool { return r.owner.owns(r.cart) })
	r.until("the rest is gone", func() bool { return !r.saved(r.bed) })
	assert.Empty(t, r.lodger.heard(world.Warning))
}

func TestARoomThatStaysPinnedStaysEmpty(t *testing.T) {
	r := newRuin(t)
	r.demolish()
	r.run(2500) // the lodger loses its place
	r.lodger.Resume()
	r.until("the lodger is back", r.lodger.ready)
	r.run(300)
	assert.False(t, r.saved(r.bed) || r.lodger.item(r.bed).Live() || r.lodger.item(r.cart).Live())
}

func TestAGiftToAChestInADoomedRoomDrops(t *testing.T) {
	for delay := range 4 {
		r := newRuin(t)
		giver := r.arrive("giver", den)
		_, errRoom := giver.World.Pin(wigroup.ChildKey(r.house, ""), "a look inside")
		_, errFar := giver.World.Pin(giver.World.ChunkAt(far, 0), "its hoard")
		require.NoError(t, errors.Join(errRoom, errFar))
		r.run(60)
		gift := giver.spawn("Gem", far)
		require.NoError(t, r.owner.item(r.house).Destroy())
		r.owner.World.Save()
		r.run(2 * delay)
		giver.World.Send(gift, scripts.PickUp{By: r.bed})
		r.run(120)
		assert.True(t, giver.owns(gift), "after %d frames", 2*delay)
	}
}

func TestARoomFillsAgainWhenACrashUndoesItsHousesDestruction(t *testing.T) {
	r := newRuin(t)
	_, err := r.host.World.Pin(r.host.World.ChunkAt(den, 0), "a look")
	require.NoError(t, err)
	r.until("the host sees the house", func() bool { return r.host.item(r.house).Live() })
	_, err = r.host.World.Pin(wigroup.ChildKey(r.house, ""), "a look inside")
	require.NoError(t, err)
	r.until("the host sees the bed", func() bool { return r.host.item(r.bed).Live() })

	r.owner.save() // so that no other commit is due
	require.NoError(t, r.owner.item(r.house).Destroy())
	r.until("the room is empty", func() bool { return !r.lodger.item(r.bed).Live() && !r.host.item(r.bed).Live() })
	r.owner.Crash()
	r.until("the bed is back", func() bool { return r.lodger.gold(r.bed) == 1 && r.host.gold(r.bed) == 1 })
}

func TestADoomedRoomDoesNotOutliveItsHost(t *testing.T) {
	r := newRuin(t)
	r.demolish()
	require.True(t, r.saved(r.bed))
	for _, pl := range r.players {
		pl.Crash()
	}
	r.host.Serve()
	r.until("the room is gone", func() bool { return !r.saved(r.bed) && !r.saved(r.gem) })
}

func TestALookupAfterADestructionFindsItsContentsGone(t *testing.T) {
	r := newRuin(t)
	require.NoError(t, r.lodger.item(r.cart).Destroy())
	l := r.lodger.World.Lookup(r.gem)
	r.until("it is answered", func() bool { return l.Result().Status != world.StatusSearching })
	assert.Equal(t, world.StatusGone, l.Result().Status)
}

func TestWhatIsSavedInAnothersUntouchedHouseGoesWithItsTown(t *testing.T) {
	land := new(wt.Land)
	town := land.Add("Cart", "Town", den)
	house := land.AddIn(wigroup.ChildKey(town, ""), "Cart", "House", den)
	p := newParty(t, 1, land)
	host, guest := p.arrive("host", den), p.arrive("guest", den)
	var pins []*world.Pin
	for _, pl := range p.players {
		pin, err := pl.World.Pin(wigroup.ChildKey(town, ""), "a visit")
		require.NoError(t, err)
		p.until("the house is seen", func() bool { return pl.item(house).Live() })
		pins = append(pins, pin)
	}
	_, err := guest.World.SpawnIn(wigroup.ChildKey(house, ""), world.Spec{Kind: "Gem", Pos: den})
	require.NoError(t, err)
	p.until("it is saved", func() bool { return len(wt.Saved(t, host.Store, "Gem")) == 1 })
	for _, pin := range pins {
		pin.Release()
	}
	p.until("the town is unloaded", func() bool { return !host.item(house).Live() && !guest.item(house).Live() })
	require.NoError(t, host.item(town).Destroy())
	p.until("the gem is gone", func() bool { return len(wt.Saved(t, host.Store, "Gem")) == 0 })
}

// wreckers make a simulation all about houses: they pitch tents, nest them, go inside, and
// carry things in and out while others destroy them.
type wreckers struct {
	*simulation
	pins map[string][]*world.Pin
}

func (s *wreckers) act(name string, w *world.World, me *world.Viewer) {
	house, thing := s.pick(w, "Tent", "District", "Bag", "Chest"), s.pick(w, "Gem", "Bag", "Tent")
	if !house.Live() {
		s.simulation.act(name, w, me)
		return
	}
	room := house.ChildGroup("")
	switch s.rand.IntN(10) {
	case 0:
		_, _ = w.Spawn(world.Spec{Kind: []string{"Bag", "Tent"}[s.rand.IntN(2)], Pos: me.Pos(), Tracked: true})
	case 1, 2:
		s.spawnIn(name, w, room)
	case 3:
		s.visit(name, w)
	case 4:
		if thing.MoveInto(room) == nil {
			s.ledger.post(name, thing.ID(), room)
		}
	case 5:
		s.carryOut(w)
	case 6, 7:
		s.demolish(name, w)
		return // time has passed, and this world may be gone
	default:
		s.simulation.act(name, w, me)
	}
	s.ledger.seeWorld(name, w)
	s.ledger.spreadDoom()
}

// visit pins the rooms of others' houses, so that a house and its room have different owners.
func (s *wreckers) visit(name string, w *world.World) {
	for _, pin := range s.pins[name] {
		pin.Release()
	}
	s.pins[name] = nil
	for _, house := range slices.Collect(w.All()) {
		if house.Mirror() && (house.Kind() == "Tent" || house.Kind() == "Bag") && s.rand.IntN(4) > 0 {
			if pin, err := w.Pin(house.ChildGroup(""), "a visit"); err == nil {
				s.pins[name] = append(s.pins[name], pin)
			}
		}
	}
}

// demolish destroys a house whose room is another player's, or else any. The others act before they can hear of it.
func (s *wreckers) demolish(name string, w *world.World) {
	house := s.pick(w, "Tent", "District", "Bag")
	for item := range w.All() {
		if owner, _ := w.Item(item.Group().Owner); item.Mirror() && owner.Live() && !owner.Mirror() {
			house = owner
		}
	}
	room := wigroup.ChildKey(house.ID(), "")
	if !s.destroy(name, w, house) {
		return
	}
	if s.rand.IntN(3) > 0 {
		w.Save()
	}
	s.run(s.rand.IntN(4))
	for _, pl := range s.players {
		if pl.me == nil {
			continue
		}
		s.carryOut(pl.World)
		if thing := s.pick(pl.World, "Gem", "Bag", "Tent"); thing.MoveInto(room) == nil {
			s.ledger.post(pl.Name, thing.ID(), room)
		}
	}
	s.observe()
}

// carryOut moves some of what a player has in rooms to the ground.
func (s *wreckers) carryOut(w *world.World) {
	var indoors []world.Item
	for item := range w.All() {
		if !item.Group().Owner.IsZero() && item.Kind() != "Player" && s.rand.IntN(3) == 0 {
			indoors = append(indoors, item)
		}
	}
	for _, item := range indoors {
		_ = item.MoveInto(world.GroupKey{})
	}
}

func TestRandomDemolitionNeverLosesDoublesOrBringsBackAnItem(t *testing.T) {
	eachSeed(t, 28, 2000, func(t *testing.T, seed uint64) {
		s := &wreckers{newSimulation(t, seed), make(map[string][]*world.Pin)}
		s.Net.SetConditions(transport.Conditions{Delay: time.Duration(s.rand.IntN(200)) * time.Millisecond})
		site := s.somewhere()
		for _, pl := range s.players {
			if pl.me != nil {
				require.NoError(t, pl.me.MoveTo(site))
			}
		}
		s.play(700, s.act)
		for _, pl := range s.players {
			for _, pin := range s.pins[pl.Name] {
				pin.Release()
			}
		}
		s.converge()
	})
}
