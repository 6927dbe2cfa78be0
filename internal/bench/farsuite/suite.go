// Package farsuite measures what goes on out of sight: journeys, wakes, skips and the atlas.
package farsuite

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
)

// Run measures the suite.
func Run(o measure.Options) ([]measure.Figure, error) {
	o.Progress("journeys")
	var runs []*run
	defer func() {
		for _, r := range runs {
			r.close()
		}
	}()
	size := Size{Travellers: o.Size(100_000), Hives: o.Size(10_000)}
	for _, setup := range []struct {
		name string
		fill func(*world.World) error
	}{
		{"timers", size.fillWithTimers},
		{"routes", func(w *world.World) error { return size.Fill(w, RouteLegs) }},
		{"hops", func(w *world.World) error { return size.Fill(w, 1) }},
	} {
		r, err := open(filepath.Join(o.Dir, setup.name), setup.fill)
		if err != nil {
			return nil, err
		}
		runs = append(runs, r)
	}
	// The worlds take turns, an autosave at a time. The first two are to warm up.
	for turn := range 2 + o.Size(7) {
		for _, r := range runs {
			if err := r.play(turn > 1); err != nil {
				return nil, err
			}
		}
	}
	timers, routes, hops := runs[0], runs[1], runs[2]
	nightFrames, nightP99, err := routes.sleep(o.Size(24_000))
	if err != nil {
		return nil, err
	}
	figures := []measure.Figure{
		{Key: "far_frame_ratio", Value: routes.meanMs() / timers.meanMs(), Target: "≤ 0.2"},
		{Key: "far_commit_bytes", Value: routes.commitBytes(), Target: "≤ 200,000"},
		{Key: "far_p99_budget_ratio", Value: routes.p99(), Target: "≤ 1.05"},
		{Key: "far_frame_ms", Value: routes.meanMs()},
		{Key: "journeys_p99_budget_ratio", Value: routes.p99()},
		{Key: "timers_frame_ms", Value: timers.meanMs()},
		{Key: "timers_commit_bytes", Value: timers.commitBytes()},
		{Key: "hops_frame_ratio", Value: hops.meanMs() / timers.meanMs()},
		{Key: "hops_commit_bytes", Value: hops.commitBytes()},
		{Key: "hops_p99_budget_ratio", Value: hops.p99()},
		{Key: "night_frames", Value: nightFrames},
		{Key: "night_p99_budget_ratio", Value: nightP99},
	}
	for _, r := range runs {
		r.close()
	}
	runs = nil

	o.Progress("atlas")
	atlasP99, more, err := fillAtlas(o)
	figures[2].Value = max(figures[2].Value, atlasP99)
	return append(figures, more...), err
}

// rest is the pause between frames, in which a game would draw.
const rest = time.Millisecond

// run is one world on bbolt, with a viewer that walks.
type run struct {
	w       *world.World
	saves   *countingStore
	viewer  *world.Viewer
	ms      []float64
	bytes   []float64 // of each autosave
	budgets float64   // in a millisecond
}

type countingStore struct {
	store.Store
	bytes chan int
}

func (s *countingStore) Commit(ctx context.Context, writes []store.Write) error {
	total := 0
	for _, w := range writes {
		total += len(w.Key) + len(w.Value)
	}
	s.bytes <- total
	return s.Store.Commit(ctx, writes)
}

func open(path string, fill func(*world.World) error) (_ *run, err error) {
	file, err := bolt.Open(path)
	if err != nil {
		return nil, err
	}
	r := &run{saves: &countingStore{file, make(chan int, 1<<12)}}
	if r.w, err = world.Open(world.Config{Kinds: Kinds(), Store: r.saves, Seed: 1}); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r.budgets = float64(time.Millisecond) / float64(r.w.Stats().Budget)
	r.viewer, err = r.w.AddViewer("walker", world.Pos{X: landSide / 2, Y: landSide / 2})
	ctx := context.Background()
	if err = errors.Join(err, fill(r.w), r.w.Settle(ctx), r.w.Flush(ctx)); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *run) close() {
	r.w.Abandon()
	_ = r.saves.Close() // the profile is thrown away
}

// frame returns the milliseconds of one Update.
func (r *run) frame() (float64, error) {
	errMove := r.viewer.MoveTo(r.viewer.Pos().Add(2, 0))
	start := time.Now()
	err := r.w.Update()
	took := time.Since(start)
	time.Sleep(rest)
	return took.Seconds() * 1000, errors.Join(errMove, err)
}

// play runs the frames from one autosave to the next, and notes them if they count.
func (r *run) play(count bool) error {
	const autosave = 300
	for range autosave {
		ms, err := r.frame()
		if err != nil {
			return err
		}
		if count {
			r.ms = append(r.ms, ms)
		}
	}
	for len(r.saves.bytes) > 0 {
		if size := <-r.saves.bytes; count {
			r.bytes = append(r.bytes, float64(size))
		}
	}
	return nil
}

// sleep skips some ticks, and returns the frames that took, and the 99th percentile of their cost over the budget.
func (r *run) sleep(ticks int) (frames, p99 float64, err error) {
	var costs []float64
	err = r.w.SkipTo(r.w.Tick() + int64(ticks))
	for _, skipping := r.w.Skipping(); skipping && err == nil; _, skipping = r.w.Skipping() {
		var ms float64
		ms, err = r.frame()
		costs = append(costs, ms*r.budgets)
	}
	if err != nil {
		return 0, 0, err
	}
	return float64(len(costs)), measure.Quantile(costs, 0.99), nil
}

func (r *run) meanMs() float64      { return measure.Sum(r.ms) / float64(len(r.ms)) }
func (r *run) p99() float64         { return measure.Quantile(r.ms, 0.99) * r.budgets }
func (r *run) commitBytes() float64 { return measure.Sum(r.bytes) / float64(max(len(r.bytes), 1)) }
