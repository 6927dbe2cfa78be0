// Package navsuite measures paths: how long they are, how soon they are found, and what a crowd of chasers costs a frame.
package navsuite

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/testkit/gridland"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
)

// Rules are those of a gridland.Land.
var Rules = &nav.Rules{Layers: map[string]nav.TileRule{gridland.Layer: nav.Filled}, Fenced: true}

// Run measures the suite.
func Run(o measure.Options) ([]measure.Figure, error) {
	list, err := courses(o)
	if err != nil {
		return nil, err
	}
	var details []measure.Figure
	var all timing
	for _, c := range list {
		o.Progress(c.name)
		var t timing
		err := o.Play(c.name, world.Config{Source: c.land, Budget: -1}, func(w *world.World, _ *bolt.Store) error { return t.run(w, &c) })
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		all.worst, all.engine, all.plain = max(all.worst, t.worst), all.engine+t.engine, all.plain+t.plain
		mean := func(d time.Duration) float64 { return d.Seconds() * 1000 / float64(len(c.scenarios)) }
		details = append(details,
			measure.Figure{Key: c.name + "_length_ratio", Value: t.worst},
			measure.Figure{Key: c.name + "_search_ratio", Value: float64(t.engine) / float64(t.plain)},
			measure.Figure{Key: c.name + "_search_ms", Value: mean(t.engine)},
			measure.Figure{Key: c.name + "_plain_ms", Value: mean(t.plain)},
			measure.Figure{Key: c.name + "_first_pass_ms", Value: t.cold.Seconds() * 1000})
	}
	o.Progress("chase")
	chased, err := chase(o, list[0].land)
	return slices.Concat([]measure.Figure{
		{Key: "length_ratio", Value: all.worst, Target: "≤ 1.05"},
		{Key: "search_ratio", Value: float64(all.engine) / float64(all.plain), Target: "≤ 0.2"},
	}, chased, details), err
}

// timing is one course's results. Cold is the first pass, which reads the land and builds the graph.
type timing struct {
	worst               float64
	cold, engine, plain time.Duration
}

func (t *timing) run(w *world.World, c *course) error {
	m, baseline := nav.For(w, Rules), newPlain(c.land)
	find := func(s scenario) (*nav.Path, time.Duration, error) {
		start := time.Now()
		p := m.Find(nav.Request{From: c.land.Center(s.from.X, s.from.Y), To: c.land.Center(s.to.X, s.to.Y)})
		err := w.Settle(context.Background())
		if len(p.Points()) == 0 && err == nil {
			err = fmt.Errorf("from %v to %v: %v: %w", s.from, s.to, p.Status(), p.Err())
		}
		return p, time.Since(start), err
	}
	for _, s := range c.scenarios {
		_, took, err := find(s)
		if err != nil {
			return err
		}
		t.cold += took
	}
	for _, s := range c.scenarios {
		p, took, err := find(s)
		if err = cmp.Or(err, checkPath(c.land, p.Points())); err != nil {
			return err
		}
		start := time.Now()
		cells, length := baseline.find(s.from, s.to)
		t.engine, t.plain = t.engine+took, t.plain+time.Since(start)
		if len(cells) == 0 || math.Abs(length-s.optimum) > 0.01 {
			return fmt.Errorf("from %v to %v the baseline finds %g, and the scenario says %g", s.from, s.to, length, s.optimum)
		}
		t.worst = max(t.worst, p.Length()/gridland.Cell/s.optimum)
	}
	return nil
}

// checkPath looks for a wall at every unit of the way.
func checkPath(l *gridland.Land, points []world.Vec) error {
	for i := 1; i < len(points); i++ {
		a, b := points[i-1], points[i]
		for n, k := math.Ceil(math.Hypot(b.X-a.X, b.Y-a.Y)), 0.0; k < n; k++ {
			if x, y := l.Grid.CellAt(world.Vec{X: a.X + (b.X-a.X)*k/n, Y: a.Y + (b.Y-a.Y)*k/n}); !l.Open(int(x), int(y)) {
				return fmt.Errorf("a path crosses the wall at %d, %d", x, y)
			}
		}
	}
	return nil
}
