package navsuite

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/testkit/gridland"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
)

// The chase, in units and ticks.
const (
	chasers     = 500
	chaseTicks  = 20 * 60
	chaseRadius = 512 // within which they start
	preySpeed   = 2
)

// Chaser is an ordinary script that walks after its prey.
type Chaser struct {
	Prey  world.ID
	Speed float64
	// Walked counts the ticks in which it has had a way to go, or has been at its prey's heels.
	Walked int
}

// Tick is a hook.
func (c *Chaser) Tick(ctx *world.Ctx) {
	if prey, ok := ctx.World().Item(c.Prey); ok {
		status := nav.For(ctx.World(), Rules).Walk(ctx.Item(), nav.Goal{To: prey.Pos(), Body: nav.Circle(6), Speed: c.Speed, Within: 16})
		if status == nav.Walking || status == nav.Arrived {
			c.Walked++
		}
	}
}

// Chase is a player who walks from place to place, with a crowd after them.
type Chase struct {
	w      *world.World
	land   *gridland.Land
	rng    *rand.Rand
	player *world.Viewer
	goal   world.Pos
}

// ChaseConfig returns the Config of a world for a Chase.
func ChaseConfig(land *gridland.Land) world.Config {
	return world.Config{Source: land, Kinds: []world.Kind{
		{Name: "Player"}, {Name: "Chaser", ActiveRadius: 2 * chaseRadius, Scripts: []world.ScriptDef{world.Script("chaser", Chaser{})}},
	}, ViewDistance: 2}
}

// NewChase puts the player in the middle of the land and the chasers around them, and loads what they need to move.
func NewChase(w *world.World, land *gridland.Land, count int) (c *Chase, err error) {
	c = &Chase{w: w, land: land, rng: rand.New(rand.NewPCG(1, 1))}
	c.goal = c.openNear(land.Center(land.Width/2, land.Height/2))
	if c.player, err = w.AddPlayer(context.Background(), "prey", world.Spec{Kind: "Player", Pos: c.goal}); err != nil {
		return nil, err
	}
	for i := 0; i < count && err == nil; i++ {
		script := Chaser{Prey: c.player.Avatar().ID(), Speed: preySpeed * (0.5 + 0.5*c.rng.Float64())}
		_, err = w.Spawn(world.Spec{Kind: "Chaser", Pos: c.openNear(c.goal), Scripts: []any{script}})
	}
	return c, errors.Join(err, c.player.SetSight(2*chaseRadius), w.Settle(context.Background()), w.Stream())
}

func (c *Chase) openNear(pos world.Pos) world.Pos {
	for radius := float64(chaseRadius); ; radius++ {
		x, y := c.land.Grid.CellAt(pos.Add(radius*(2*c.rng.Float64()-1), radius*(2*c.rng.Float64()-1)).Vec())
		if c.land.Open(int(x), int(y)) {
			return c.land.Center(int(x), int(y))
		}
	}
}

// MovePlayer takes the player's step for a tick.
func (c *Chase) MovePlayer() {
	status := nav.For(c.w, Rules).Walk(c.player.Avatar(), nav.Goal{To: c.goal, Body: nav.Circle(6), Speed: preySpeed})
	if status != nav.Walking && status != nav.Searching {
		c.goal = c.openNear(c.player.Pos())
	}
}

// Walked returns the sum of the chasers' Walked.
func (c *Chase) Walked() (ticks float64) {
	for item := range c.w.All() {
		chaser, _ := world.Get[Chaser](item)
		ticks += float64(chaser.Walked)
	}
	return ticks
}

// chase plays at 60 ticks a second, from the first search on, with the default budget and autosave.
func chase(o measure.Options, land *gridland.Land) (figures []measure.Figure, err error) {
	err = o.Play("chase", ChaseConfig(land), func(w *world.World, _ *bolt.Store) error {
		c, err := NewChase(w, land, o.Size(chasers))
		if err != nil {
			return err
		}
		var ms, scripts []float64
		var ticking float64
		pace := time.Tick(time.Second / 60)
		for range o.Size(chaseTicks) {
			<-pace
			start := time.Now()
			c.MovePlayer()
			if err := w.Update(); err != nil {
				return err
			}
			ms = append(ms, time.Since(start).Seconds()*1000)
			scripts, ticking = append(scripts, w.Stats().Frame.Scripts.Seconds()*1000), ticking+float64(w.Stats().Ticking)
		}
		figures = []measure.Figure{
			{Key: "nav_p99_budget_ratio", Value: measure.Quantile(ms, 0.99) / (w.Stats().Budget.Seconds() * 1000), Target: "≤ 1.05"},
			{Key: "chase_median_update_ms", Value: measure.Median(ms)},
			{Key: "chase_median_scripts_ms", Value: measure.Median(scripts)},
			{Key: "chase_worst_update_ms", Value: slices.Max(ms)},
			{Key: "chase_active_agents", Value: ticking / float64(len(ms))},
			{Key: "chase_walking_share", Value: c.Walked() / ticking},
		}
		return nil
	})
	return figures, err
}
