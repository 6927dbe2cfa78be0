package ebitenview

import (
	"image"
	"math"
	"time"

	"github.com/hinterland/hinterland/world"
)

// Follower is a camera that trails a target. The zero Follower keeps it in the middle
// of the screen, as LookAt does. Its fields may be changed between frames.
type Follower struct {
	// Zoom is the pixels to a unit. The default is 1.
	Zoom float64
	// Lag is the time in which the camera makes up half of its distance from the target.
	Lag time.Duration
	// Slack is how far the target may stray each way, in world units, before the camera moves.
	Slack world.Vec
	// Bounds, unless empty, is all that may be shown. If it is narrower or lower than the
	// screen, it is shown in the middle.
	Bounds world.Rect

	following bool
	target    world.Pos
	middle    world.Pos
	at        time.Duration
}

// Follow moves the camera towards a target, and returns it. Now is any steady clock,
// such as World.PlayTime, so the motion does not depend on how often Follow is called.
//
// Bounds allowing, the target never leaves the middle half of the screen. If it leaps
// by more than a screen or into another space, the camera cuts to it.
func (f *Follower) Follow(target world.Pos, now time.Duration, screen image.Rectangle) Camera {
	zoom := f.Zoom
	if !(zoom > 0) || math.IsInf(zoom, 1) {
		zoom = 1
	}
	if target.Check() != nil {
		return LookAt(f.middle, zoom, screen)
	}
	half := world.Vec{X: float64(screen.Dx()) / zoom / 2, Y: float64(screen.Dy()) / zoom / 2}
	if !f.following || target.Dist(f.target) > 2*max(half.X, half.Y) {
		f.middle = target
	}
	left := 0.0 // the share of the distance that is not made up
	if f.Lag > 0 {
		left = math.Exp2(-max(now-f.at, 0).Seconds() / f.Lag.Seconds())
	}
	f.middle.X = trail(f.middle.X, target.X, f.Slack.X, left, half.X/2)
	f.middle.Y = trail(f.middle.Y, target.Y, f.Slack.Y, left, half.Y/2)
	if b := f.Bounds; !b.Empty() {
		f.middle.X = confine(f.middle.X, b.Min.X+half.X, b.Max.X-half.X)
		f.middle.Y = confine(f.middle.Y, b.Min.Y+half.Y, b.Max.Y-half.Y)
	}
	f.following, f.target, f.at = true, target, now
	return LookAt(f.middle, zoom, screen)
}

// Cut has the next Follow start on its target.
func (f *Follower) Cut() { f.following = false }

// Pos returns the point that the last Follow put in the middle of the screen.
func (f *Follower) Pos() world.Pos { return f.middle }

// trail moves along one axis, and ends no farther than limit from the target.
func trail(from, target, slack, left, limit float64) float64 {
	goal := from
	if !(math.Abs(from-target) <= slack) {
		goal = target
		if slack > 0 {
			goal += math.Copysign(slack, from-target)
		}
	}
	return confine(goal+(from-goal)*left, target-limit, target+limit)
}

// confine returns the nearest value from low to high, or their mean if they have crossed.
func confine(v, low, high float64) float64 {
	if low > high {
		return (low + high) / 2
	}
	return min(max(v, low), high)
}
