package worlditem

import (
	"errors"
	"fmt"
	"math"
)

// Limits on one journey.
const (
	// MaxRoutePoints bounds the points that it passes through.
	MaxRoutePoints = 1 << 16
	// MaxJourneyTicks bounds how long it takes: over a year, at 60 ticks a second.
	MaxJourneyTicks = 1 << 31
)

// Journey is a walk along straight legs at a steady speed. Where the traveller is follows
// from the tick alone. A Journey is shared between copies of an item, and must not be changed.
type Journey struct {
	Space string
	// Route has the point where it set out, and then the end of each leg.
	Route []Vec
	// Speed is the distance covered in a tick, and Start the tick at which it set out.
	Speed float64
	Start int64
}

// Check returns an error unless an item can make the journey.
func (j *Journey) Check() error {
	switch {
	case len(j.Route) < 2:
		return errors.New("a journey needs a point to go to")
	case len(j.Route)-1 > MaxRoutePoints:
		return fmt.Errorf("a journey has %d points; the limit is %d", len(j.Route)-1, MaxRoutePoints)
	case !(j.Speed > 0 && j.Speed <= MaxCoordinate):
		return fmt.Errorf("a journey's speed is %g, and must be a number above 0", j.Speed)
	case j.Start < 0 || j.Start > math.MaxInt64-MaxJourneyTicks:
		return fmt.Errorf("a journey starts at tick %d, which is out of range", j.Start)
	}
	for _, point := range j.Route {
		if err := j.pos(point).Check(); err != nil {
			return fmt.Errorf("a journey's %w", err)
		}
	}
	if ticks := j.Length() / j.Speed; ticks > MaxJourneyTicks {
		return fmt.Errorf("a journey takes %.0f ticks; the limit is %d", ticks, int64(MaxJourneyTicks))
	}
	return nil
}

func (j *Journey) pos(v Vec) Pos { return Pos{j.Space, v.X, v.Y} }

// Destination returns where it ends.
func (j *Journey) Destination() Pos { return j.pos(j.Route[len(j.Route)-1]) }

// Length returns the distance along the whole route.
func (j *Journey) Length() (length float64) {
	for i := range len(j.Route) - 1 {
		length += j.legLength(i)
	}
	return length
}

// legLength, and the like below, round each product, so that every processor gets the same bits.
func (j *Journey) legLength(i int) float64 {
	dx, dy := j.Route[i+1].X-j.Route[i].X, j.Route[i+1].Y-j.Route[i].Y
	return math.Sqrt(float64(dx*dx) + float64(dy*dy))
}

// End returns the tick of arrival, which is later than Start.
func (j *Journey) End() int64 { return j.Start + max(int64(math.Ceil(j.Length()/j.Speed)), 1) }

// At returns where the traveller is at a tick.
func (j *Journey) At(tick int64) Pos {
	pos, _ := j.Follow(Leg{}, tick)
	return pos
}

// Leg is one of the straight parts of a Journey. The zero Leg is the first.
type Leg struct {
	// Index is that of the point where it begins, and From is the distance to there along the route.
	Index int
	From  float64
}

// Follow is At for one who asks often. Given the leg that it last returned, it need not measure those before.
func (j *Journey) Follow(leg Leg, tick int64) (Pos, Leg) {
	elapsed := float64(max(tick-j.Start, 0))
	covered := float64(elapsed * j.Speed)
	if covered < leg.From {
		leg = Leg{}
	}
	for {
		length, last := j.legLength(leg.Index), leg.Index == len(j.Route)-2
		end := leg.From + length
		if last && (covered >= end || elapsed >= end/j.Speed) {
			return j.Destination(), leg
		}
		if covered < end {
			a, b, part := j.Route[leg.Index], j.Route[leg.Index+1], (covered-leg.From)/length
			return Pos{j.Space, a.X + float64((b.X-a.X)*part), a.Y + float64((b.Y-a.Y)*part)}, leg
		}
		leg = Leg{leg.Index + 1, end}
	}
}
