package world

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/tile"
)

// MaxViewDistance bounds Config.ViewDistance.
const MaxViewDistance = 64

// Config describes a World. The zero value of every field is a sensible default.
type Config struct {
	// Source gives the authored content. Nil is an empty world.
	Source Source
	// Store holds the profile; nil keeps it in memory. The game closes it, after the World.
	Store store.Store
	// Kinds declares the kinds of item that have scripts, a radius or a look.
	Kinds []Kind
	// TileLayers declares layers that can be built on anywhere, in every space. Where the Source has
	// a layer of the same name, that one is used. Saved edits are filed under the name.
	TileLayers []tile.Layer
	// FormerNames lets saves follow tile layers, tilesets and spaces that have been renamed.
	FormerNames FormerNames
	// Coop shares the world with other players; see package coop. Nil is solo play.
	Coop *Coop

	// ChunkSize is the side of the smallest chunks; the default is 256. Each of
	// the Levels above has chunks four times as wide, for items with a radius of up
	// to half that. The default is 4 levels, or as many as the Kinds need. A
	// profile keeps the size that it was made with, and never loses a level.
	ChunkSize float64
	Levels    int
	// ViewDistance times an item's active radius is its visible radius. The default is 4.
	ViewDistance float64

	// Budget is how long an Update should take. Scripts always tick; streaming and
	// saving get what they leave of it, a quarter if they keep taking it all, and half
	// if a chunk would otherwise be late. The default is 2 ms, and a negative Budget has no limit.
	Budget time.Duration
	// WorkBudget, if set, replaces Budget with a count: a unit is about one item loaded.
	WorkBudget int
	// Synchronous reads and writes the store inside Update. With a WorkBudget and
	// a Seed it makes a run repeat exactly, which is what tests want.
	Synchronous bool
	// Loaders is the number of goroutines that read groups. The default is 2 to 4.
	Loaders int
	// WorkerBudget matters only on wasm, where workers share the game's one thread. It is for how
	// long after each frame they may start jobs, or twice that if a chunk would otherwise be late.
	// The default is 4 ms, and a negative one has no limit. See [Yield].
	WorkerBudget time.Duration

	// Grace is how many frames a chunk stays once it is out of reach; the default
	// is 120. Prefetch is how many ticks ahead of a moving viewer chunks load; the
	// default is 45. Autosave is the frames between commits; the default is 300,
	// or 60 in co-op. A negative value turns each off.
	Grace, Prefetch, Autosave int
	// UnloadPause is how many frames an unloader rests before each depth.
	UnloadPause int
	// MaxBacklog is how many bytes of changes may wait for the store before
	// streaming pauses. The default is 64 MiB.
	MaxBacklog int

	// TickRate is the ticks in a second of play time. The default is 60.
	TickRate int
	// Seed, unless it is 0, fixes Ctx.Rand and the IDs of new items.
	Seed uint64
	// Check makes every Update look for scripts that changed behind the world's
	// back, through a slice, map or pointer from Get. It is slow.
	Check bool
}

func (c Config) withDefaults() (Config, error) {
	if c.Source == nil {
		c.Source = emptySource{}
	}
	if c.Store == nil {
		c.Store = store.NewMemory()
	}
	if c.Coop != nil {
		c.Autosave = cmp.Or(c.Autosave, 60)
	}
	c.ChunkSize, c.Levels = cmp.Or(c.ChunkSize, 256), cmp.Or(c.Levels, 4)
	c.ViewDistance, c.Budget = cmp.Or(c.ViewDistance, 4), cmp.Or(c.Budget, 2*time.Millisecond)
	c.Loaders = cmp.Or(c.Loaders, min(max(runtime.GOMAXPROCS(0)/2, 2), 4))
	c.Grace, c.Prefetch = max(cmp.Or(c.Grace, 120), 0), max(cmp.Or(c.Prefetch, 45), 0)
	c.Autosave, c.MaxBacklog = cmp.Or(c.Autosave, 300), cmp.Or(c.MaxBacklog, 64<<20)
	c.TickRate, c.WorkerBudget = cmp.Or(c.TickRate, 60), cmp.Or(c.WorkerBudget, 4*time.Millisecond)
	return c, errors.Join(
		grid.Grid{Size: c.ChunkSize, Levels: c.Levels}.Check(),
		checkViewDistance(c.ViewDistance), checkLayers(c.TileLayers),
		checkCount("WorkBudget", c.WorkBudget), checkCount("Loaders", c.Loaders), checkCount("UnloadPause", c.UnloadPause),
		checkCount("MaxBacklog", c.MaxBacklog), checkCount("TickRate", c.TickRate),
	)
}

func checkCount(name string, n int) error {
	if n < 0 {
		return fmt.Errorf("%s is %d, and cannot be negative", name, n)
	}
	return nil
}

func checkViewDistance(d float64) error {
	if !(d >= 1 && d <= MaxViewDistance) {
		return fmt.Errorf("view distance %g is not a number from 1 to %d", d, MaxViewDistance)
	}
	return nil
}
