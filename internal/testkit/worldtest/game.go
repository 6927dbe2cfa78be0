package worldtest

import (
	"cmp"
	"context"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

// Game is a world under test. It keeps every event, and fails the test on an error.
type Game struct {
	*world.World
	T      testing.TB
	Config world.Config
	Log    []world.Event
}

// Config returns the settings under which a run repeats exactly, with no grace and no autosave.
func Config(source world.Source) world.Config {
	return world.Config{
		Source: source, Store: store.NewMemory(), Kinds: Kinds(),
		Synchronous: true, WorkBudget: 1 << 20, Seed: 1, Grace: -1, Autosave: -1,
	}
}

// Open opens a world that is abandoned when the test ends.
func Open(t testing.TB, cfg world.Config) *Game {
	t.Helper()
	w, err := world.Open(cfg)
	require.NoError(t, err)
	t.Cleanup(w.Abandon)
	return &Game{World: w, T: t, Config: cfg}
}

// Restart closes the world and opens its profile again.
func (g *Game) Restart() *Game {
	g.T.Helper()
	require.NoError(g.T, g.Close())
	return Open(g.T, g.Config)
}

// Crash abandons the world and opens its profile again.
func (g *Game) Crash() *Game {
	g.T.Helper()
	g.Abandon()
	return Open(g.T, g.Config)
}

// Run runs some ticks.
func (g *Game) Run(ticks int) {
	g.T.Helper()
	for range ticks {
		if err := g.Update(); err != nil {
			g.T.Fatal(err)
		}
		g.Log = append(g.Log, g.Events()...)
	}
}

// Until runs ticks until done reports true, checking the invariants after each.
func (g *Game) Until(what string, done func() bool) {
	g.T.Helper()
	for i := 0; !done(); i++ {
		require.Less(g.T, i, 5000, "waiting until %s", what)
		g.Run(1)
		require.NoError(g.T, g.Verify())
	}
}

// Rest settles the world, hears its events and checks its invariants.
func (g *Game) Rest() {
	g.T.Helper()
	require.NoError(g.T, cmp.Or(g.Settle(context.Background()), g.Stream(), g.Verify()))
	g.Log = append(g.Log, g.Events()...)
}

// Commit makes the world durable.
func (g *Game) Commit() {
	g.T.Helper()
	require.NoError(g.T, g.Flush(context.Background()))
}

// Watch adds a viewer and loads what it sees.
func (g *Game) Watch(pos world.Pos) *world.Viewer {
	g.T.Helper()
	v, err := g.AddViewer("test", pos)
	require.NoError(g.T, err)
	g.Rest()
	return v
}

// Play adds the player "hero" and loads what it sees.
func (g *Game) Play(pos world.Pos) *world.Viewer {
	g.T.Helper()
	v, err := g.AddPlayer(context.Background(), "hero", world.Spec{Kind: "Player", Pos: pos})
	require.NoError(g.T, err)
	g.Rest()
	return v
}

// Go moves a viewer and settles the world.
func (g *Game) Go(v *world.Viewer, pos world.Pos) {
	g.T.Helper()
	require.NoError(g.T, v.MoveTo(pos))
	g.Rest()
}

// Hold pins a group, without waiting for it.
func (g *Game) Hold(key world.GroupKey) *world.Pin {
	g.T.Helper()
	p, err := g.Pin(key, "the test wants it")
	require.NoError(g.T, err)
	return p
}

// Make spawns an item on the ground.
func (g *Game) Make(kind string, pos world.Pos, scripts ...any) world.Item {
	g.T.Helper()
	return g.MakeIn(world.GroupKey{}, kind, pos, scripts...)
}

// MakeIn spawns an item in a group.
func (g *Game) MakeIn(key world.GroupKey, kind string, pos world.Pos, scripts ...any) world.Item {
	g.T.Helper()
	item, err := g.SpawnIn(key, world.Spec{Kind: kind, Pos: pos, Scripts: scripts})
	if err != nil {
		g.T.Fatal(err)
	}
	return item
}

// Live returns an item that must be live.
func (g *Game) Live(id world.ID) world.Item {
	g.T.Helper()
	item, ok := g.Item(id)
	require.True(g.T, ok, "item %v is not live", id)
	return item
}

// IsLive reports whether an item is live.
func (g *Game) IsLive(id world.ID) bool {
	_, ok := g.Item(id)
	return ok
}

// Count counts the live items of a kind.
func (g *Game) Count(kind string) (n int) {
	for item := range g.All() {
		if item.Kind() == kind {
			n++
		}
	}
	return n
}

// Heard returns the events of a type so far.
func (g *Game) Heard(t world.EventType) (events []world.Event) {
	for _, e := range g.Log {
		if e.Type == t {
			events = append(events, e)
		}
	}
	return events
}

// Ask sends an action, and runs until it is answered.
func (g *Game) Ask(target world.ID, args any) (answer world.Event) {
	g.T.Helper()
	request, from := g.Send(target, args), len(g.Log)
	g.Until("the action is answered", func() bool {
		for _, e := range g.Log[from:] {
			if e.Type == world.ActionDone && e.Request == request {
				answer = e
			}
		}
		return answer.Type != 0
	})
	return answer
}

// Script returns a copy of a script that an item must have.
func Script[T any](g *Game, id world.ID) T {
	g.T.Helper()
	script, ok := world.Get[T](g.Live(id))
	require.True(g.T, ok, "item %v has no %T", id, script)
	return script
}

// Set replaces a script of an item.
func Set[T any](g *Game, id world.ID, value T) {
	g.T.Helper()
	require.NoError(g.T, world.Edit(g.Live(id), func(script *T, _ *world.Ctx) { *script = value }))
}

var framer = sync.OnceValue(record.NewFramer)

// Saved returns the items of a kind in a store, wherever they are held. One that
// is there twice fails the test.
func Saved(t testing.TB, s store.Store, kind string) map[world.ID]world.StackItem {
	t.Helper()
	items, framer := make(map[world.ID]world.StackItem), framer()
	var decoder codec.ItemDecoder
	require.NoError(t, s.Scan(context.Background(), record.GroupPrefix, func(e store.Entry) error {
		group, err := framer.OpenGroup(e)
		group.Walk(func(row codec.Row, _ world.ID) {
			var item world.StackItem
			if _, err := decoder.Decode(row, &item); err != nil {
				t.Fatal(err)
			}
			if _, twice := items[item.ID]; twice {
				t.Fatalf("%s %v is saved twice, once in %s", item.Kind, item.ID, e.Key)
			}
			if item.Kind == kind {
				items[item.ID] = item
			}
		})
		return err
	}))
	return items
}

// Runs returns how often to repeat a seeded test: usual, or soak if HINTERLAND_SOAK is set.
func Runs(usual, soak int) int {
	if os.Getenv("HINTERLAND_SOAK") != "" {
		return soak
	}
	return usual
}
