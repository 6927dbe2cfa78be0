package limitsuite

import (
	"context"
	"errors"
	"time"

	"github.com/hinterland/hinterland/internal/bench/farsuite"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/world"
)

// journeys walks among 1,000,000 travellers and 100,000 wakes an hour, skips a minute, and opens the profile again.
func journeys(t *trial) error {
	ctx, w, size := context.Background(), t.w, farsuite.Size{Travellers: t.Size(1_000_000), Hives: t.Size(100_000)}
	before := measure.LiveHeap()
	v, err := w.AddViewer("walker", world.Pos{X: 1e5, Y: 1e5})
	if err = errors.Join(err, size.Fill(w, farsuite.RouteLegs), w.Settle(ctx), w.Flush(ctx), w.Update(), w.Update()); err != nil {
		return err
	}
	t.note("bytes_each", (measure.LiveHeap()-before)/float64(size.Travellers))
	frames := t.Size(600)
	errPlay := t.frames("walk", func(frame int) bool {
		err = v.MoveTo(v.Pos().Add(4, 0))
		return frame < frames && err == nil
	})
	if err = errors.Join(err, errPlay, w.SkipTo(w.Tick()+3600)); err != nil {
		return err
	}
	err = t.until("skip", func() bool {
		_, skipping := w.Skipping()
		return !skipping
	})
	if err = errors.Join(err, w.Close()); err != nil {
		return err
	}
	start := time.Now()
	again, err := world.Open(world.Config{Kinds: farsuite.Kinds(), Store: t.saves})
	if err != nil {
		return err
	}
	t.note("open_ms", time.Since(start).Seconds()*1000)
	return again.Close()
}
