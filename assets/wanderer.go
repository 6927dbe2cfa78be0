package assets

import (
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
)

// wanderer strolls about its home, and chases any player who comes near if it is that sort.
type wanderer struct {
	// Home is where it stood at its first tick.
	Home    world.Vec
	Settled bool
	Gait    gait

	step    world.Vec
	walking int // ticks left
	resting int
}

// gait is how a kind of creature moves.
type gait struct {
	Speed          float64 // in units a tick
	RangeX, RangeY float64 // from home
	// Rest is the longest pause between walks, in ticks. At 0 it never stands still.
	Rest int
	// Scent is how far from it a player is chased, at the speed Run.
	Scent, Run float64
}

func (g gait) script() world.ScriptDef { return world.Script("wanderer", wanderer{Gait: g}) }

// paws is the room that a creature takes up.
var paws = nav.Circle(3)

// Tick is a hook.
func (c *wanderer) Tick(ctx *world.Ctx) {
	item := ctx.Item()
	at := item.Pos()
	if !c.Settled {
		c.Home, c.Settled = at.Vec(), true
	}
	if c.Gait.Scent > 0 && c.chase(ctx) {
		c.walking, c.resting = 0, c.Gait.Rest/2
		return
	}
	if c.resting > 0 {
		c.resting--
		return
	}
	if c.walking == 0 {
		c.setOut(ctx, at)
	}
	moved := nav.For(ctx.World(), Solids).Move(paws, at, c.step)
	if moved.Stuck { // it began in a lake or a rock, and keeps going
		moved.Pos = at.Add(c.step.X, c.step.Y)
	} else if moved.Pos.Dist(at) < c.Gait.Speed/2 {
		c.step, c.walking = world.Vec{X: -c.step.X, Y: -c.step.Y}, min(c.walking, 20)
	}
	if err := item.MoveTo(moved.Pos); err != nil {
		ctx.Warn(err)
	}
	c.walking--
	if c.walking == 0 && c.Gait.Rest > 0 {
		c.resting = ctx.Rand().IntN(c.Gait.Rest)
	}
}

// chase runs after the nearest player, within its territory. It reports whether there is one that it can reach.
func (c *wanderer) chase(ctx *world.Ctx) bool {
	const heels = 14
	w, me := ctx.World(), ctx.Item()
	for prey := range world.Near[Mason](w, me.Pos(), c.Gait.Scent) {
		if prey.Pos().Dist(world.Pos{X: c.Home.X, Y: c.Home.Y}) < 2*c.Gait.Scent {
			status := nav.For(w, Solids).Walk(me, nav.Goal{To: prey.Pos(), Body: paws, Speed: c.Gait.Run, Within: heels, Limit: 256})
			return status != nav.NoWay && status != nav.GaveUp
		}
	}
	return false
}

// setOut aims for a random point within range of home.
func (c *wanderer) setOut(ctx *world.Ctx, at world.Pos) {
	const longestWalk = 600 // ticks
	dx := c.Home.X - at.X + c.Gait.RangeX*(2*ctx.Rand().Float64()-1)
	dy := c.Home.Y - at.Y + c.Gait.RangeY*(2*ctx.Rand().Float64()-1)
	sin, cos := math.Sincos(math.Atan2(dy, dx))
	c.step = world.Vec{X: cos * c.Gait.Speed, Y: sin * c.Gait.Speed}
	c.walking = min(max(int(math.Hypot(dx, dy)/c.Gait.Speed), 1), longestWalk)
}
