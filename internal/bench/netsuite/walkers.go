package netsuite

import (
	"math"
	"math/rand/v2"
)

// pose is an entity as it is replicated: centimetres, 256ths of a turn and hit points.
type pose struct{ x, y, heading, hp int64 }

type walker struct {
	x, y, angle, speed, turn float64
	wait                     int
	hp                       int64
}

// film returns every entity's pose at every tick. Walkers roam a 500 m square
// at 1.5 to 6 m/s, and every 1 to 3 s take a new heading or, if steering, a new
// rate of turn of up to a quarter turn a second.
func film(entities, ticks int, steering bool) [][]pose {
	random := rand.New(rand.NewPCG(1, 0))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	walkers := make([]walker, entities)
	for i := range walkers {
		walkers[i] = walker{x: between(70, 570), y: between(70, 570), angle: between(0, 2*math.Pi),
			speed: between(1.5, 6), wait: 1 + random.IntN(2*tickRate), hp: 100}
	}
	frames := make([][]pose, ticks)
	for t := range frames {
		for i := range walkers {
			w := &walkers[i]
			w.wait--
			if w.wait == 0 {
				w.wait, w.speed = tickRate+random.IntN(2*tickRate+1), between(1.5, 6)
				if steering {
					w.turn = between(-1, 1) * math.Pi / 2 / tickRate
				} else {
					w.angle = between(0, 2*math.Pi)
				}
			}
			if random.IntN(100) == 0 {
				w.hp = 1 + (w.hp+random.Int64N(99))%100
			}
			w.angle += w.turn
			w.x += math.Cos(w.angle) * w.speed / tickRate
			w.y += math.Sin(w.angle) * w.speed / tickRate
			frames[t] = append(frames[t], poseOf(w.x, w.y, w.angle, w.hp))
		}
	}
	return frames
}

func poseOf(x, y, angle float64, hp int64) pose {
	return pose{int64(math.Round(x * 100)), int64(math.Round(y * 100)), int64(math.Round(angle/headingStep)) & 255, hp}
}
