package streamsuite

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/world"
)

const (
	travelSpeed = 24 // units a tick; the explorer rides at 14, and faster only on long routes
	flockSize   = 5000
	// warmTicks lets the chunks behind the viewer start to unload before frames are timed.
	warmTicks  = 150
	timedTicks = 150
)

// swift flies beside the viewer, so that it is Active, dirty and changing chunk all the way.
type swift struct{ Speed float64 }

func (s *swift) Tick(ctx *world.Ctx) {
	item := ctx.Item()
	_ = item.MoveTo(item.Pos().Add(s.Speed, 0)) // the route is nowhere near the edge of the world
}

// trip is one timed run along the route.
type trip struct {
	frames                 []world.FrameCost
	budget                 time.Duration
	heap, resident, moving float64
	late, streamed         int
}

func (t trip) totals() []float64 {
	ms := make([]float64, len(t.frames))
	for i, f := range t.frames {
		ms[i] = f.Total.Seconds() * 1000
	}
	return ms
}

func mean(samples []float64) (m float64) {
	for _, v := range samples {
		m += v / float64(len(samples))
	}
	return m
}

func (s *suite) noteTrips(small, large trip) {
	both := slices.Concat(small.totals(), large.totals())
	s.note("p99_budget_ratio", measure.Quantile(both, 0.99)/(small.budget.Seconds()*1000))
	s.note("median_update_ms", measure.Median(both))
	s.note("worst_update_ms", slices.Max(both))
	s.note("scale_time_ratio", mean(large.totals())/mean(small.totals()))
	s.note("scale_heap_ratio", large.heap/small.heap)
	s.note("late_groups", float64(small.late+large.late))
	s.note("resident_items", small.resident)
	s.note("moving_items", small.moving)
	s.note("streamed_items_per_s", float64(small.streamed)*60/float64(len(small.frames)))
}

func (s *suite) travel(path string) (t trip, err error) {
	kinds := append(assets.Kinds(), world.Kind{Name: "Swift", ActiveRadius: 500, Scripts: []world.ScriptDef{world.Script("swift", swift{travelSpeed})}})
	err = s.with(path, kinds, func(w *world.World, heapBefore float64) error {
		flock, err := s.setOut(w)
		if err != nil {
			return err
		}
		if err := t.record(w, s.Size(timedTicks)); err != nil {
			return err
		}
		if err := errors.Join(w.Settle(context.Background()), w.Flush(context.Background())); err != nil {
			return err
		}
		t.heap = measure.LiveHeap() - heapBefore
		for _, item := range flock {
			err = errors.Join(err, item.Destroy())
		}
		return err
	})
	return t, err
}

// setOut starts the viewer and its flock on the route, and hurries through the first ticks.
func (s *suite) setOut(w *world.World) (flock []world.Item, err error) {
	ctx := context.Background()
	v, err := w.AddViewer("traveller", world.Pos{})
	if err = errors.Join(err, w.Settle(ctx)); err != nil {
		return nil, err
	}
	n := s.Size(flockSize)
	for i := range n {
		sin, cos := math.Sincos(float64(i))
		far := 400 * math.Sqrt(float64(i)/float64(n))
		item, err := w.Spawn(world.Spec{Kind: "Swift", Pos: world.Pos{X: cos * far, Y: sin * far}})
		if err != nil {
			return nil, err
		}
		flock = append(flock, item)
	}
	_, err = v.Travel(world.Route{Via: []world.Pos{{X: 1e6}}, Speed: travelSpeed})
	for tick := 1; tick <= warmTicks && err == nil; tick++ {
		if err = w.Update(); tick%10 == 0 {
			err = errors.Join(err, w.Settle(ctx))
		}
	}
	return flock, errors.Join(err, w.Update())
}

// record plays at 60 ticks a second.
func (t *trip) record(w *world.World, ticks int) error {
	pace := time.NewTicker(time.Second / 60)
	defer pace.Stop()
	late := w.Stats().LateGroups
	for range ticks {
		<-pace.C
		start := time.Now()
		if err := w.Update(); err != nil {
			return err
		}
		took, stats := time.Since(start), w.Stats()
		stats.Frame.Total = took
		t.frames, t.budget, t.late = append(t.frames, stats.Frame), stats.Budget, stats.LateGroups-late
		t.resident, t.moving = t.resident+float64(stats.Items)/float64(ticks), t.moving+float64(stats.Ticking)/float64(ticks)
		for _, e := range w.Events() {
			if e.Type == world.ItemAdded {
				t.streamed++
			}
		}
	}
	return nil
}
