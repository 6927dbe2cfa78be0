package assets

import (
	"math"

	"github.com/hinterland/hinterland/world"
)

// wanderer strolls about its home, on dry land.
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
}

func (g gait) script() world.ScriptDef { return world.Script("wanderer", wanderer{Gait: g}) }

// Tick is a hook.
func (c *wanderer) Tick(ctx *world.Ctx) {
	if c.resting > 0 {
		c.resting--
		return
	}
	item := ctx.Item()
	at := item.Pos()
	if c.walking == 0 {
		c.setOut(ctx, at)
	}
	// One that is in the water already, or on ground not yet loaded, keeps going.
	if w := ctx.World(); !Dry(w, at.Add(c.step.X, c.step.Y)) && Dry(w, at) {
		c.step, c.walking = world.Vec{X: -c.step.X, Y: -c.step.Y}, min(c.walking, 20)
		if !Dry(w, at.Add(c.step.X, c.step.Y)) {
			c.walking = 0
			return
		}
	}
	if err := item.MoveTo(at.Add(c.step.X, c.step.Y)); err != nil {
		ctx.Warn(err)
	}
	c.walking--
	if c.walking == 0 && c.Gait.Rest > 0 {
		c.resting = ctx.Rand().IntN(c.Gait.Rest)
	}
}

// setOut aims for a random point within range of home.
func (c *wanderer) setOut(ctx *world.Ctx, at world.Pos) {
	const longestWalk = 600 // ticks
	if !c.Settled {
		c.Home, c.Settled = at.Vec(), true
	}
	dx := c.Home.X - at.X + c.Gait.RangeX*(2*ctx.Rand().Float64()-1)
	dy := c.Home.Y - at.Y + c.Gait.RangeY*(2*ctx.Rand().Float64()-1)
	sin, cos := math.Sincos(math.Atan2(dy, dx))
	c.step = world.Vec{X: cos * c.Gait.Speed, Y: sin * c.Gait.Speed}
	c.walking = min(max(int(math.Hypot(dx, dy)/c.Gait.Speed), 1), longestWalk)
}
