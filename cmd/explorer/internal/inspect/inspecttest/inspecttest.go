// Package inspecttest plays a short game that leaves one of everything in a profile.
package inspecttest

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
)

// Items is how many the game saves.
const Items = 11

// Diet is a script with a version, and with values that JSON lacks.
type Diet struct {
	Meals map[int]string
	Seed  uint64
	Bell  []byte
}

// Story is what became of each item. All starts in Home unless it says otherwise.
type Story struct {
	Config world.Config
	// Home and Away are neighbouring chunks, and Hero is the player's group.
	Home, Away, Hero world.GroupKey

	// These are authored.
	Chest   world.ID // holds Bag, and its gold went from 50 to 7
	Eaten   world.ID // taken, and kept nowhere
	Smashed world.ID // destroyed
	Carried world.ID // held by Avatar
	Mule    world.ID // led from Away to Home, with a Diet and a timer
	Statue  world.ID // never touched

	// These were made in play.
	Avatar world.ID
	Bag    world.ID // holds Coin
	Coin   world.ID
	Cart   world.ID // stands in Away, with Cargo in its child group
	Cargo  world.ID
	Gift   world.ID // in Request, which is on its way to Chest
	Posted world.ID // sent to a far chunk, with a name that is not safe to print
	Score  world.ID // in the shared group

	Request world.ID
}

// Play saves the story into an empty store.
func Play(t testing.TB, s store.Store) Story {
	t.Helper()
	at, land := worldtest.At, &worldtest.Land{ID: "story", Paved: true}
	story := Story{
		Config: worldtest.Config(land),
		Home:   wigroup.ChunkKey("", 0, 0, 0), Away: wigroup.ChunkKey("", 0, 1, 0), Hero: wigroup.PlayerKey("hero"),
		Chest: land.Add("Chest", "Old Chest", at(10, 10), worldtest.Purse{Gold: 50}),
		Eaten: land.Add("Bread", "Loaf", at(20, 10)), Smashed: land.Add("Gem", "Vase", at(30, 10)),
		Carried: land.Add("Gem", "Ruby", at(40, 10)), Mule: land.Add("Mule", "Dobbin", at(300, 10)),
		Statue: land.Add("Cart", "Statue", at(50, 10)),
	}
	story.Config.Store = s
	mule := &story.Config.Kinds[slices.IndexFunc(story.Config.Kinds, func(k world.Kind) bool { return k.Name == "Mule" })]
	mule.Scripts = append(mule.Scripts, world.Script("diet", Diet{}, world.Migrate[Diet](1, func(world.Props) error { return nil })))
	g := worldtest.Open(t, story.Config)
	story.Avatar = g.Play(at(200, 100)).Avatar().ID()
	story.useAuthored(g)
	story.makeThings(g)
	require.NoError(t, g.Flush(context.Background()))
	g.Abandon()
	return story
}

func (s *Story) useAuthored(g *worldtest.Game) {
	take := func(id world.ID) world.StackItem {
		item, err := g.Live(id).Take()
		require.NoError(g.T, err)
		return item
	}
	take(s.Eaten)
	worldtest.Set(g, s.Avatar, holding(take(s.Carried)))
	worldtest.Set(g, s.Chest, worldtest.Purse{Gold: 7})
	require.NoError(g.T, g.Live(s.Smashed).Destroy())
	require.NoError(g.T, g.Live(s.Mule).MoveTo(worldtest.At(100, 100)))
	require.NoError(g.T, world.Edit(g.Live(s.Mule), func(d *Diet, ctx *world.Ctx) {
		*d = Diet{map[int]string{6: "oats"}, 1<<64 - 1, []byte{0, 0xff}}
		ctx.After(1000, "hungry")
	}))
	require.NoError(g.T, g.SetTile("ground", worldtest.At(24, 24), tile.Fill{Value: 9, Fade: 0.25}))
}

func (s *Story) makeThings(g *worldtest.Game) {
	stack := func(spec world.Spec) world.StackItem {
		item, err := g.NewStack(spec)
		require.NoError(g.T, err)
		return item
	}
	coin := stack(world.Spec{Kind: "Gem", Name: "Coin", Tracked: true, Scripts: []any{worldtest.Purse{Gold: 1}}})
	bag := stack(world.Spec{Kind: "Chest", Name: "Bag", Scripts: []any{holding(coin)}})
	worldtest.Set(g, s.Chest, holding(bag))

	cart := g.Make("Cart", worldtest.At(400, 100))
	g.Hold(cart.ChildGroup("bed"))
	g.Rest()
	s.Cargo = g.MakeIn(cart.ChildGroup("bed"), "Bread", worldtest.At(401, 100)).ID()
	s.Score = g.MakeIn(wigroup.SharedKey(), "Gem", world.Pos{}).ID()
	posted, err := g.Spawn(world.Spec{
		Kind: "Bread", Name: "Sign\x1b[2J\u202e", Pos: world.Pos{Space: "cellar", X: -5000, Y: 0.1}, Radius: 12,
		Look:  &world.Look{Bounds: world.Rect{Max: world.Vec{X: 8, Y: 8}}, Layer: 2},
		Props: world.Props{"Text": "here be dragons", "Weight": float32(0.1), "Tags": []string{"old", "oak"}, "Points": s.Chest},
	})
	require.NoError(g.T, err)
	g.Run(3)

	gift := stack(world.Spec{Kind: "Bread", Name: "Gift", Tracked: true})
	s.Request = g.Send(s.Chest, scripts.Put{Item: gift})
	s.Bag, s.Coin, s.Cart, s.Posted, s.Gift = bag.ID, coin.ID, cart.ID(), posted.ID(), gift.ID
}

func holding(item world.StackItem) scripts.Container {
	return scripts.Container{Stacks: []scripts.Stack{{Items: []world.StackItem{item}}}}
}

// Resume opens the story's world on a store, with Home and Away loaded.
func (s Story) Resume(t testing.TB, saves store.Store) *worldtest.Game {
	t.Helper()
	s.Config.Store = saves
	g := worldtest.Open(t, s.Config)
	g.Play(worldtest.At(200, 100))
	require.Empty(t, g.Heard(world.LoadFailed))
	return g
}
