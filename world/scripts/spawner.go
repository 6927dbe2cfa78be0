package scripts

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// Spawner keeps up a population. It spawns Limit items when it is first seen,
// and while visible replaces those that are gone, one at a time. Offspring that
// have wandered off, unloaded or been put in a container still count.
type Spawner struct {
	// Kind is what it spawns, up to Spread away. It must be declared.
	Kind   string
	Spread float64
	// Limit is the population, at most MaxOffspring.
	Limit int
	// Every is the ticks between replacements. The default is 600.
	Every int64

	// Offspring are those not known to be gone.
	Offspring []world.Ref
	// Stocked is set once it has spawned its first population.
	Stocked bool

	searches []search
}

// MaxOffspring bounds a Spawner's Limit.
const MaxOffspring = 10_000

// search is a look-up of an offspring that is not live.
type search struct {
	ref    world.Ref
	lookup *world.Lookup
}

const countTimer = "census"

// Script declares it as "spawner".
func (s Spawner) Script() world.ScriptDef { return world.Script("spawner", s) }

// OnVisible spawns the first population, and starts counting it.
func (s *Spawner) OnVisible(ctx *world.Ctx) {
	if !s.Stocked {
		s.Stocked = true
		for s.spawn(ctx) {
			continue
		}
	}
	if _, set := ctx.TimerDue(countTimer); !set {
		ctx.After(s.period(), countTimer)
	}
}

// OnTimer counts the offspring, and replaces one that is gone.
func (s *Spawner) OnTimer(ctx *world.Ctx, _ string) {
	if ctx.Item().State() == worlditem.Inactive {
		s.searches = nil
		return
	}
	if s.searches == nil {
		s.lookUpOffspring(ctx.World())
	}
	if slices.ContainsFunc(s.searches, func(f search) bool { return f.lookup.Result().Status == world.StatusSearching }) {
		const askAgain = 10 // ticks
		ctx.After(askAgain, countTimer)
		return
	}
	for _, f := range s.searches {
		if f.lookup.Result().Status == world.StatusGone {
			s.Offspring = slices.DeleteFunc(s.Offspring, func(r world.Ref) bool { return r == f.ref })
		}
	}
	s.searches = nil
	s.spawn(ctx)
	ctx.After(s.period(), countTimer)
}

func (s *Spawner) period() int64 { return cmp.Or(s.Every, 600) }

func (s *Spawner) lookUpOffspring(w *world.World) {
	for _, ref := range s.Offspring {
		if _, live := w.Item(ref.ID); !live {
			s.searches = append(s.searches, search{ref, w.Lookup(ref.ID)})
		}
	}
}

// spawn adds one to the population, if there is room.
func (s *Spawner) spawn(ctx *world.Ctx) bool {
	if len(s.Offspring) >= min(s.Limit, MaxOffspring) {
		return false
	}
	sin, cos := math.Sincos(2 * math.Pi * ctx.Rand().Float64())
	away := s.Spread * math.Sqrt(ctx.Rand().Float64())
	item, err := ctx.World().Spawn(world.Spec{Kind: s.Kind, Pos: ctx.Item().Pos().Add(cos*away, sin*away), Tracked: true})
	if err != nil {
		ctx.Warn(err)
		return false
	}
	s.Offspring = append(s.Offspring, world.Ref{ID: item.ID()})
	return true
}
