package world_test

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tiled"
	"github.com/hinterland/hinterland/worlditem"
)

type stall struct {
	Gold, Price, Tax int
	Stock            []string
	Rolled           int `patch:"keep"`
}

// placed is an object in a map.
type placed struct {
	class        int
	x, y         int
	price, width int // no price is 0
	removed      bool
}

// release is one version of a game: its map, its kinds' defaults, and how often their names have changed.
type release struct {
	objects  []placed
	defaults [2]stall
	capacity int
	renames  int
}

func (r *release) className(class, renames int) string {
	return fmt.Sprint([]string{"Stall", "Cart"}[class], "V", renames)
}

func (r *release) kinds() []world.Kind {
	kinds := []world.Kind{{Name: "Player", Scripts: []world.ScriptDef{scripts.Container{Capacity: r.capacity}.Script()}}}
	for class := range 2 {
		k := world.Kind{Name: r.className(class, r.renames)}
		var formerScripts []string
		for n := range r.renames {
			k.FormerNames, formerScripts = append(k.FormerNames, r.className(class, n)), append(formerScripts, fmt.Sprint("stall", n))
		}
		k.Scripts = []world.ScriptDef{
			world.Script(fmt.Sprint("stall", r.renames), r.defaults[class], world.Formerly[stall](formerScripts...)), scripts.Portable{}.Script(),
		}
		kinds = append(kinds, k)
	}
	return kinds
}

// source is the map as Tiled saves it. It still has the classes' first names.
func (r *release) source() world.Source {
	text := `<map version="1.10" orientation="orthogonal" width="128" height="128" tilewidth="16" tileheight="16"><objectgroup id="1" name="things">`
	for i, o := range r.objects {
		if o.removed {
			continue
		}
		text += fmt.Sprintf(`<object id="%d" type="%s" x="%d" y="%d" width="%d" height="8"><properties><property name="Number" type="int" value="%d"/>`,
			i+1, r.className(o.class, 0), o.x, o.y, o.width, i)
		if o.price != 0 {
			text += fmt.Sprintf(`<property name="Price" type="int" value="%d"/>`, o.price)
		}
		text += `</properties></object>`
	}
	return tiled.Source(fstest.MapFS{"town.tmx": {Data: []byte(text + `</objectgroup></map>`)}}, "town.tmx")
}

// withoutAreas is a Source that cannot be searched, as a generator is.
type withoutAreas struct{ world.Source }

func (s withoutAreas) Describe(ctx context.Context) (world.Info, error) {
	info, err := s.Source.Describe(ctx)
	info.Areas = nil
	return info, err
}

func (r *release) patch(random *rand.Rand) {
	for range 1 + random.IntN(6) {
		o, n := &r.objects[random.IntN(len(r.objects))], 1+random.IntN(99)
		switch random.IntN(10) {
		case 0:
			o.x += n % 5
		case 1, 2:
			o.x, o.y = random.IntN(2000), random.IntN(2000)
		case 3:
			o.class = 1 - o.class
		case 4:
			o.price = n % 3 * n
		case 5:
			o.width = n
		case 6:
			r.defaults[n%2] = stall{Gold: n, Price: n + 1, Tax: n + 2, Stock: []string{fmt.Sprint(n)}}
			r.capacity = 100 + n
		case 7:
			r.renames++
		case 8:
			o.removed = !o.removed
		default:
			r.objects = append(r.objects, placed{x: random.IntN(2000), y: random.IntN(2000), width: n})
		}
	}
}

// seen is an item as a game can tell it.
type seen struct {
	Kind  string
	Pos   world.Pos
	Look  world.Look
	Props world.Props
	Stall stall
	Held  bool
}

// played is what play has done to one item.
type played struct {
	gold, price, tax int // 0 if unchanged
	pos              *world.Pos
	flipped          bool
	held, destroyed  bool
}

// over returns what a new game has of an item, with play's changes.
func (p *played) over(s seen) seen {
	s.Stall.Gold, s.Stall.Price, s.Stall.Tax = cmp.Or(p.gold, s.Stall.Gold), cmp.Or(p.price, s.Stall.Price), cmp.Or(p.tax, s.Stall.Tax)
	s.Pos, s.Held = *cmp.Or(p.pos, &s.Pos), p.held
	if p.flipped {
		s.Look.Tile.Flip = worlditem.FlipX
	}
	if p.held {
		s.Pos = world.Pos{}
	}
	return s
}

// openTown loads all of a release's map, and returns each stall in it or in the player's bag.
func openTown(t *testing.T, cfg world.Config) (*wt.Game, world.Item, map[world.ID]seen) {
	g := wt.Open(t, cfg)
	me := g.Play(world.Pos{}).Avatar()
	_, err := g.PinArea("", worlditem.XYWH(0, 0, 2100, 2100), "the test")
	require.NoError(t, err)
	g.Rest()
	require.Empty(t, g.Heard(world.Warning))
	all := map[world.ID]seen{}
	for item := range g.All() {
		if s, ok := world.Get[stall](item); ok {
			all[item.ID()] = seen{Kind: item.Kind(), Pos: item.Pos(), Look: item.Look(), Props: item.Props(), Stall: s}
		}
	}
	for held := range wt.Script[scripts.Container](g, me.ID()).All() {
		require.NotContains(t, all, held.ID)
		s, _ := world.Peek[stall](g.World, held)
		props, _ := codec.DecodeProps(held.Props)
		all[held.ID] = seen{Kind: held.Kind, Look: g.LookOf(held), Props: props, Stall: s, Held: true}
	}
	return g, me, all
}

func playInTown(g *wt.Game, me world.Item, random *rand.Rand, id world.ID, p *played) {
	item, _ := g.Item(id)
	unique := 1000 + random.IntN(1e6)
	to := wt.At(float64(random.IntN(2000))+0.5, float64(random.IntN(2000)))
	edit := func(change func(*stall)) {
		require.NoError(g.T, world.Edit(item, func(s *stall, _ *world.Ctx) { change(s) }))
	}
	switch n := random.IntN(12); {
	case p.destroyed:
	case p.held:
		require.NoError(g.T, g.Ask(me.ID(), scripts.Drop{Item: id, At: to}).Err)
		p.held, p.pos = false, &to
	case n < 3:
		edit(func(s *stall) { s.Gold, p.gold = unique, unique })
	case n < 4:
		edit(func(s *stall) { s.Price, p.price = unique, unique })
	case n < 6: // the first change to the item comes in the middle of the Edit
		edit(func(s *stall) {
			s.Tax, p.tax, p.pos = unique, unique, &to
			require.NoError(g.T, item.MoveTo(to))
		})
	case n < 8:
		look := item.Look()
		look.Tile.Flip, p.flipped = worlditem.FlipX, true
		require.NoError(g.T, item.SetLook(look))
	case n < 11:
		require.NoError(g.T, g.Ask(id, scripts.PickUp{By: me.ID()}).Err)
		p.held = true
	default:
		require.NoError(g.T, item.Destroy())
		p.destroyed = true
	}
	g.Run(2)
}

func TestAPatchReachesAllThatPlayDidNotChange(t *testing.T) {
	for seed := range uint64(wt.Runs(6, 1000)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { playPatchedTown(t, seed) })
	}
}

func TestAnItemThatReturnsToTheMapFollowsItAgain(t *testing.T) {
	for _, seed := range []uint64{35, 372, 701} {
		playPatchedTown(t, seed)
	}
}

func playPatchedTown(t *testing.T, seed uint64) {
	random, searchable := rand.New(rand.NewPCG(seed, 0)), seed%3 != 0
	r := &release{capacity: 100}
	for range 12 {
		r.objects = append(r.objects, placed{class: random.IntN(2), x: random.IntN(2000), y: random.IntN(2000), price: random.IntN(3), width: 8})
	}
	saves, plays, everRemoved := store.NewMemory(), map[world.ID]*played{}, map[world.ID]bool{}
	for round := range 10 {
		cfg := wt.Config(r.source())
		cfg.Kinds, cfg.Levels = r.kinds(), 2
		fresh, _, want := openTown(t, cfg)
		fresh.Abandon()
		cfg.Store = saves
		if !searchable {
			cfg.Source = withoutAreas{cfg.Source}
		}
		g, me, got := openTown(t, cfg)
		require.Equal(t, r.capacity, wt.Script[scripts.Container](g, me.ID()).Capacity)
		for id, p := range plays {
			_, authored := want[id]
			everRemoved[id] = everRemoved[id] && p.held || !authored
			switch {
			case p.destroyed:
				delete(want, id)
			case !authored, p.held && (!searchable || everRemoved[id]): // the content cannot be asked, but play's changes stand
				require.Contains(t, got, id, "round %d", round)
				want[id] = p.over(got[id])
			default:
				want[id] = p.over(want[id])
			}
		}
		require.Len(t, got, len(want), "round %d", round)
		for id := range want {
			require.Equal(t, want[id], got[id], "item %v, round %d", id, round)
		}

		ids := slices.SortedFunc(maps.Keys(got), world.ID.Compare)
		for range min(len(ids), 4) {
			id := ids[random.IntN(len(ids))]
			plays[id] = cmp.Or(plays[id], new(played))
			playInTown(g, me, random, id, plays[id])
		}
		require.NoError(t, g.Close())
		r.patch(random)
	}
}

func TestAMovedItemLeavesItsOldPlaceAndIsFoundAtItsNew(t *testing.T) {
	for _, at := range []world.Pos{wt.At(10, 10), wt.At(1900, 1900)} {
		r := &release{objects: []placed{{x: 10, y: 10}}}
		cfg := wt.Config(r.source())
		cfg.Kinds = r.kinds()
		g, _, all := openTown(t, cfg)
		id := slices.Collect(maps.Keys(all))[0]
		wt.Set(g, id, stall{Gold: 7})
		require.NoError(t, g.Close())

		r.objects[0].x, r.objects[0].y = 1900, 1900
		cfg.Source = r.source()
		g = wt.Open(t, cfg)
		g.Watch(at)
		require.Equal(t, at.X == 1900, g.IsLive(id))
		g.Watch(wt.At(1900, 1900))
		assert.Equal(t, 7, wt.Script[stall](g, id).Gold)
		assert.Len(t, wt.Saved(t, g.Restart().Config.Store, "StallV0"), 1)
	}
}

func TestSpawnedItemsFollowTheirKindButForWhatIsKept(t *testing.T) {
	r := &release{defaults: [2]stall{{Price: 1, Tax: 1, Rolled: 1}}}
	cfg := wt.Config(nil)
	cfg.Kinds = r.kinds()
	cfg.Kinds[1].Look.Tile = world.Tile{Set: "old"}
	g := wt.Open(t, cfg)
	g.Watch(world.Pos{})
	item := g.Make("StallV0", world.Pos{}, stall{Price: 5, Tax: 1, Rolled: 1})
	require.NoError(t, item.SetLook(world.Look{Tile: world.Tile{Set: "old", Flip: worlditem.FlipX}}))
	kept, err := g.NewStack(world.Spec{Kind: "StallV0"})
	require.NoError(t, err)
	require.NoError(t, g.Close())

	r.defaults[0], r.renames = stall{Price: 2, Tax: 2, Rolled: 2}, 1
	cfg.Kinds = r.kinds()
	cfg.Kinds[1].Look.Tile = world.Tile{Set: "new"}
	g = wt.Open(t, cfg)
	g.Watch(world.Pos{})
	item = g.Live(item.ID())
	assert.Equal(t, stall{Price: 5, Tax: 2, Rolled: 1}, wt.Script[stall](g, item.ID()))
	assert.Equal(t, world.Tile{Set: "new", Flip: worlditem.FlipX}, item.Look().Tile)
	assert.Equal(t, "StallV1", item.Kind())
	assert.Contains(t, item.Name(), "StallV1")
	placed, err := g.Place(kept, world.Pos{})
	require.NoError(t, err)
	assert.Equal(t, "StallV1", placed.Kind())
}

type alarmClock struct{ Rung bool }

func (a *alarmClock) OnTimer(*world.Ctx, string) { a.Rung = true }

func TestARenamedScriptKeepsItsTimers(t *testing.T) {
	cfg := wt.Config(nil)
	cfg.Kinds = []world.Kind{{Name: "Clock", Scripts: []world.ScriptDef{world.Script("bell", alarmClock{})}}}
	g := wt.Open(t, cfg)
	g.Watch(world.Pos{})
	clock := g.Make("Clock", world.Pos{})
	require.NoError(t, world.Edit(clock, func(_ *alarmClock, ctx *world.Ctx) { ctx.After(5, "morning") }))
	g.Config.Kinds = []world.Kind{{Name: "Clock", Scripts: []world.ScriptDef{world.Script("alarm", alarmClock{}, world.Formerly[alarmClock]("bell"))}}}
	g = g.Restart()
	g.Watch(world.Pos{})
	g.Run(6)
	assert.True(t, wt.Script[alarmClock](g, clock.ID()).Rung)
}

func TestAFormerNameCannotBeInUse(t *testing.T) {
	_, err := world.Open(world.Config{Kinds: []world.Kind{{Name: "Wolf", FormerNames: []string{"Dog"}}, {Name: "Dog"}}})
	assert.ErrorContains(t, err, `its former name "Dog" is in use`)
}
