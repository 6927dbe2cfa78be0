// Package playtest runs a game's scripts in its tests, alone or as two peers, with no
// window, disk or socket. Time passes only when a test asks, and every run is the same.
//
//	playtest.Both(t, world.Config{Kinds: kinds}, func(g *playtest.Game) {
//		boar := g.Spawn(world.Spec{Kind: "Boar"})
//		g.Ask(boar, Strike{})
//		g.Until("the boar is hurt", func() bool { return playtest.Get[Boar](g, boar).Health == 2 })
//	})
package playtest

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

const (
	// avatarKind is declared, with no scripts, unless the game has a kind of this name.
	avatarKind = "Player"
	// patience is the ticks after which Until gives up.
	patience = 3600
	// delay is the time that a packet takes, each way.
	delay = 50 * time.Millisecond
	// catchUp is the ticks in which a mirror comes to show what its owner has.
	catchUp = 30
	// unloading is the ticks in which land that has been left unloads, with the default Grace.
	unloading = 240
)

// Game is a world under test, with a player at its Start. The avatar is of the kind "Player",
// which the game need not declare. Any error fails the test, as does a script that is
// changed outside an Edit, a hook or an action.
type Game struct {
	// T is the test, or with Both the subtest.
	T testing.TB
	// World is that of the player, whose ID is "player", and Me is their viewer.
	World *world.World
	Me    *world.Viewer
	// Host is the world that keeps the profile and owns the land around the Start. In
	// solo play it is World. Otherwise it has a player of its own there, "host".
	Host *world.World
	// Events are all of World's so far, and Messages likewise.
	Events   []world.Event
	Messages []world.Message

	config  world.Config
	host    *world.Viewer    // the Host's player
	cluster *cluster.Cluster // nil in solo play
}

// Solo starts a game for one. Only the Config's Kinds are needed. It is made Synchronous,
// and given a Store, a Seed and a WorkBudget if it has none.
func Solo(t testing.TB, cfg world.Config) *Game {
	t.Helper()
	g := newGame(t, cfg)
	g.start()
	return g
}

// Pair is Solo for a player who is a guest, with a round trip of 100 ms to the host. All
// that is near the Start is a mirror to them.
func Pair(t testing.TB, cfg world.Config) *Game {
	t.Helper()
	g := newGame(t, cfg)
	g.cluster = cluster.New(g.config.Seed, g.config)
	g.cluster.Net.SetConditions(transport.Conditions{Delay: delay})
	g.cluster.Add("host", g.play).Store = g.config.Store
	g.cluster.Add("player", g.play)
	g.start()
	return g
}

// Both runs a test twice, as the subtests "solo" and "pair". Leave the Config's Store nil,
// or the second will start with the first one's save.
func Both(t *testing.T, cfg world.Config, test func(g *Game)) {
	t.Helper()
	t.Run("solo", func(t *testing.T) { test(Solo(t, cfg)) })
	t.Run("pair", func(t *testing.T) { test(Pair(t, cfg)) })
}

func newGame(t testing.TB, cfg world.Config) *Game {
	cfg.Synchronous, cfg.Check = true, true
	cfg.Seed, cfg.WorkBudget = cmp.Or(cfg.Seed, 1), cmp.Or(cfg.WorkBudget, 1<<20)
	if cfg.Store == nil {
		cfg.Store = store.NewMemory()
	}
	if !slices.ContainsFunc(cfg.Kinds, func(k world.Kind) bool { return k.Name == avatarKind }) {
		cfg.Kinds = append(slices.Clip(cfg.Kinds), world.Kind{Name: avatarKind})
	}
	g := &Game{T: t, config: cfg}
	t.Cleanup(g.stop)
	return g
}

// Spawn makes an item in the Host, and runs until the player's world has it.
func (g *Game) Spawn(spec world.Spec) world.ID {
	g.T.Helper()
	item, err := g.Host.Spawn(spec)
	g.check(err)
	if !item.Live() {
		g.T.Fatalf("playtest: %v is too far from the players to be loaded", spec.Pos)
	}
	g.Until("the player sees the new "+spec.Kind, func() bool {
		_, live := g.World.Item(item.ID())
		return live || !item.Live()
	})
	return item.ID()
}

// Ask has the player send an action, and returns its result. By then the player's
// world shows what it did.
func (g *Game) Ask(target world.ID, args any) (result any, err error) {
	g.T.Helper()
	request, next := g.World.Send(target, args), len(g.Events)
	g.Until("the action is answered", func() bool {
		for ; next < len(g.Events); next++ {
			if e := g.Events[next]; e.Type == world.ActionDone && e.Request == request {
				result, err = e.Result, e.Err
				return true
			}
		}
		return false
	})
	g.awaitMirrors()
	return result, err
}

func (g *Game) awaitMirrors() {
	g.T.Helper()
	if g.cluster != nil {
		g.Run(catchUp)
	}
}

// Get returns an item's script, as the player sees it.
func Get[T any](g *Game, id world.ID) T {
	g.T.Helper()
	item, live := g.World.Item(id)
	if !live {
		g.T.Fatalf("playtest: item %v is not live", id)
	}
	script, ok := world.Get[T](item)
	if !ok {
		g.T.Fatalf("playtest: %s has no script %T", item.Name(), script)
	}
	return script
}

// Run lets some ticks pass.
func (g *Game) Run(ticks int) {
	g.T.Helper()
	for range ticks {
		g.check(g.step())
	}
}

// Until runs ticks until done reports true, and fails the test after 3,600.
func (g *Game) Until(what string, done func() bool) {
	g.T.Helper()
	for i := 0; !done(); i++ {
		if i == patience {
			g.T.Fatalf("playtest: gave up after %d ticks of waiting until %s", patience, what)
		}
		g.Run(1)
	}
}

// Skip has the player skip some ticks, as by sleeping, and runs until their world shows what happened in those.
func (g *Game) Skip(ticks int64) {
	g.T.Helper()
	g.check(g.World.SkipTo(g.World.Tick() + ticks))
	g.Until("the skip is over", func() bool {
		_, skipping := g.World.Skipping()
		return !skipping
	})
	g.awaitMirrors()
}

// Teleport puts every player at a place, and runs until its land has loaded and
// what they have left has had time to unload.
func (g *Game) Teleport(to world.Pos) {
	g.T.Helper()
	g.check(g.Me.MoveTo(to))
	g.check(g.host.MoveTo(to))
	g.Until("the land has loaded", func() bool { return g.Me.Ready() && g.host.Ready() })
	g.Run(max(g.config.Grace, 0) + unloading)
}

// Restart saves and closes the game, and opens it again. IDs stay good, and Items do not.
func (g *Game) Restart() {
	g.T.Helper()
	g.check(g.close())
	g.stop()
	g.start()
}

func (g *Game) check(err error) {
	g.T.Helper()
	if err != nil {
		g.T.Fatalf("playtest: %v", err)
	}
}
