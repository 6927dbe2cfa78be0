package farsuite

import (
	"context"
	"errors"
	"image/color"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/worlditem"
)

// fillAtlas times frames in which a player runs through the demo world, and its far view never
// catches up: a screen of 1920 by 1080 zooms between three scales, and a minimap follows.
// It returns the 99th percentile of Update over the budget, among other figures.
func fillAtlas(o measure.Options) (ratio float64, figures []measure.Figure, err error) {
	const speed, ticksAtEachZoom = 3.5, 150
	zooms := []float64{1. / 16, 1. / 64, 1. / 4}
	demo := assets.New(assets.Options{Seed: 1})
	cfg := world.Config{Source: demo, Kinds: assets.Kinds(), Autosave: 60}
	err = o.Play("atlas.db", cfg, func(w *world.World, _ *bolt.Store) error {
		me, err := w.AddPlayer(context.Background(), "runner", world.Spec{Kind: assets.Player, Pos: w.Info().Start})
		if err = errors.Join(err, w.Settle(context.Background())); err != nil {
			return err
		}
		heapBefore := measure.LiveHeap()
		a := atlas.New(w, atlas.Options{Landmarks: []string{assets.City}, Sketch: func(p world.Pos) color.NRGBA { return demo.MapColor(p.X, p.Y) }})
		defer a.Close()
		var updates, asking []float64
		ticks, filling, pace := o.Size(900), 0, time.Tick(time.Second/60)
		for tick := range ticks {
			<-pace
			start := time.Now()
			if err := errors.Join(me.MoveTo(me.Pos().Add(speed, 0)), w.Update()); err != nil {
				return err
			}
			updated, budget := time.Now(), float64(w.Stats().Budget)
			// Each zoom looks at new land.
			zoom, middle := zooms[tick/ticksAtEachZoom%len(zooms)], me.Pos().Add(0, float64(tick/ticksAtEachZoom)*1e5)
			a.Pictures("", screenAround(middle, 1920, 1080, zoom), zoom)
			a.Pictures("", screenAround(me.Pos(), 200, 200, 1./8), 1./8)
			updates, asking = append(updates, float64(updated.Sub(start))/budget), append(asking, time.Since(updated).Seconds()*1e6)
			filling += min(a.Stats().Pending, 1)
		}
		ratio = measure.Quantile(updates, 0.99)
		figures = []measure.Figure{
			{Key: "atlas_p99_budget_ratio", Value: ratio, Target: "≤ 1.05"},
			{Key: "atlas_median_budget_ratio", Value: measure.Median(updates)},
			{Key: "atlas_filling_share", Value: float64(filling) / float64(ticks)},
			{Key: "atlas_reads_per_s", Value: float64(a.Stats().Reads) * 60 / float64(ticks)},
			{Key: "atlas_pictures_us", Value: measure.Median(asking)},
			{Key: "atlas_counted_mb", Value: float64(a.Stats().Bytes) / (1 << 20), Target: "≤ 128"},
			{Key: "atlas_heap_mb", Value: (measure.LiveHeap() - heapBefore) / (1 << 20)},
		}
		return nil
	})
	return ratio, figures, err
}

func screenAround(middle world.Pos, width, height, zoom float64) world.Rect {
	return worlditem.XYWH(middle.X-width/2/zoom, middle.Y-height/2/zoom, width/zoom, height/zoom)
}
