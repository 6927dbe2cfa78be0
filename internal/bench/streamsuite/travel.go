package streamsuite

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/world"
)

const (
	travelSpeed = 24 // units a tick; the explorer rides at 14, and faster only on long routes
	flockSize   = 5000
	// warmTicks lets the chunks behind the viewer start to unload before frames are timed.
	warmTicks = 150
	longTrip  = 30 * 60 // ticks
	shortTrip = 2 * 60
)

// follower is an ordinary script. It keeps up with the viewer and weaves as it
// goes, so that it is Active, changed and crossing chunks all the way.
type follower struct {
	Leader world.ID
	Weave  []float64 // steps sideways, taken in turn
	Step   int
	Speed  float64
}

func (f *follower) Tick(ctx *world.Ctx) {
	f.Step = (f.Step + 1) % len(f.Weave)
	item := ctx.Item()
	_ = item.MoveTo(item.Pos().Add(f.Speed, f.Weave[f.Step])) // the route is nowhere near the edge of the world
}

// trip is one timed run along the route. Its counts are sums over its frames.
type trip struct {
	frames                                  []world.FrameCost
	budget, scripts                         time.Duration
	heap                                    float64
	resident, moving, streamed, holes, late float64
}

func (t trip) millis() []float64 {
	ms := make([]float64, len(t.frames))
	for i, f := range t.frames {
		ms[i] = f.Total.Seconds() * 1000
	}
	return ms
}

func (s *suite) noteTravel(t trip) {
	ms, budget, frames := t.millis(), t.budget.Seconds()*1000, float64(len(t.frames))
	s.note("p99_budget_ratio", measure.Quantile(ms, 0.99)/budget, "≤ 1.05")
	s.note("p999_budget_ratio", measure.Quantile(ms, 0.999)/budget, "≤ 1.3")
	s.note("median_update_ms", measure.Median(ms), "")
	s.note("worst_update_ms", slices.Max(ms), "")
	s.note("ns_per_mover", float64(t.scripts)/t.moving, "")
	s.note("hole_frames", t.holes, "0")
	s.note("late_groups", t.late, "0")
	s.note("resident_items", t.resident/frames, "")
	s.note("moving_items", t.moving/frames, "")
	s.note("streamed_items_per_s", t.streamed*60/frames, "")
}

func (s *suite) travel(profile string, demoKinds []world.Kind, ticks int) (t trip, err error) {
	kinds := append(slices.Clip(demoKinds), world.Kind{Name: "Follower", ActiveRadius: 500, Scripts: []world.ScriptDef{world.Script("follower", follower{})}})
	err = s.with(profile, kinds, func(w *world.World, heapBefore float64) error {
		v, err := w.AddViewer("traveller", world.Pos{})
		if err = errors.Join(err, w.Settle(context.Background())); err != nil {
			return err
		}
		flock, err := s.setOut(w, v)
		if err != nil {
			return err
		}
		if err := t.record(w, v, s.Size(ticks)); err != nil {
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
func (s *suite) setOut(w *world.World, v *world.Viewer) (flock []world.Item, err error) {
	script := follower{Weave: []float64{1, 2, 1, -1, -2, -1}, Speed: travelSpeed}
	n := s.Size(flockSize)
	for i := range n {
		sin, cos := math.Sincos(float64(i))
		far := 400 * math.Sqrt(float64(i)/float64(n))
		item, err := w.Spawn(world.Spec{Kind: "Follower", Pos: world.Pos{X: cos * far, Y: sin * far}, Scripts: []any{script}})
		if err != nil {
			return nil, err
		}
		flock = append(flock, item)
		script.Leader = item.ID()
	}
	_, err = v.Travel(world.Route{Via: []world.Pos{{X: 1e6}}, Speed: travelSpeed})
	for tick := 1; tick <= warmTicks && err == nil; tick++ {
		err = w.Update()
		if tick%10 == 0 {
			err = errors.Join(err, w.Settle(context.Background()))
		}
	}
	return flock, errors.Join(err, w.Update())
}

// record plays at 60 ticks a second.
func (t *trip) record(w *world.World, v *world.Viewer, ticks int) error {
	pace := time.Tick(time.Second / 60)
	late := w.Stats().LateGroups
	for range ticks {
		<-pace
		start := time.Now()
		if err := w.Update(); err != nil {
			return err
		}
		took, stats := time.Since(start), w.Stats()
		stats.Frame.Total = took
		t.frames = append(t.frames, stats.Frame)
		t.budget, t.late = stats.Budget, float64(stats.LateGroups-late)
		t.scripts += stats.Frame.Scripts
		t.resident += float64(stats.Items)
		t.moving += float64(stats.Ticking)
		if measure.SeesHole(w, v) {
			t.holes++
		}
		for _, e := range w.Events() {
			if e.Type == world.ItemAdded {
				t.streamed++
			}
		}
	}
	return nil
}
