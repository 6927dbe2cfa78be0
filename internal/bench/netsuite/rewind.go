package netsuite

import (
	"errors"
	"math"
	"math/rand/v2"
	"time"

	"github.com/hinterland/hinterland/netcode/lagcomp"
)

// rewinder is a world of static colliders, one to each 100 m², with the walkers
// of a film among them.
type rewinder struct {
	history *lagcomp.History[int]
	random  *rand.Rand
	side    float64
	tick    int64
}

func newRewinder(statics int) (*rewinder, error) {
	r := &rewinder{history: lagcomp.New[int](lagcomp.Config{}), random: rand.New(rand.NewPCG(2, 0)),
		side: 10 * math.Sqrt(float64(statics))}
	for i := range statics {
		size := lagcomp.Vec{X: 0.5 + 2*r.random.Float64(), Y: 0.5 + 2*r.random.Float64()}
		if err := r.history.SetStatic(-1-i, lagcomp.Box(r.anywhere(), size, r.random.Float64()*math.Pi)); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *rewinder) anywhere() lagcomp.Vec {
	return lagcomp.Vec{X: r.side * r.random.Float64(), Y: r.side * r.random.Float64()}
}

// run appends to micros the time to record each tick and to cast one 100 m ray,
// from anywhere in the world, ten and a half ticks back.
func (r *rewinder) run(micros []float64, frames [][]pose) ([]float64, error) {
	hits := 0
	for _, frame := range frames {
		for i, p := range frame {
			if err := r.history.Set(i, lagcomp.Circle(lagcomp.Vec{X: float64(p.x) / 100, Y: float64(p.y) / 100}, 0.4)); err != nil {
				return nil, err
			}
		}
		r.tick++
		from := r.anywhere()
		sin, cos := math.Sincos(2 * math.Pi * r.random.Float64())
		start := time.Now()
		if err := r.history.Record(r.tick); err != nil {
			return nil, err
		}
		if _, hit := r.history.At(float64(r.tick)-10.5).Ray(from, lagcomp.Vec{X: from.X + 100*cos, Y: from.Y + 100*sin}, nil); hit {
			hits++
		}
		micros = append(micros, time.Since(start).Seconds()*1e6)
	}
	if hits == 0 {
		return nil, errors.New("no ray hit anything")
	}
	return micros, nil
}
