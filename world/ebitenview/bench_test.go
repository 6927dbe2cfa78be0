package ebitenview_test

import (
	"fmt"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
)

// BenchmarkDraw draws the demo's first city at 1280 by 720, and waits for the GPU.
func BenchmarkDraw(b *testing.B) {
	for _, zoom := range []float64{3, 1, 0.25, 0.125} {
		b.Run(fmt.Sprintf("zoom=%g", zoom), func(b *testing.B) {
			s := openStage(b, world.Config{Source: assets.New(assets.Options{Seed: 1}), Kinds: assets.Kinds()}, ebitenview.Options{})
			start := s.w.Info().Start
			s.screen = ebiten.NewImage(1280, 720)
			s.look(start.X, start.Y, zoom)
			require.NoError(b, s.viewer.MoveTo(start))
			require.NoError(b, s.viewer.SetSight(s.camera.Sight(s.screen.Bounds())))
			s.settle()
			stats, frame := s.draw(), pixelsOf(b, s.screen)
			for b.Loop() {
				s.drawOnce()
				s.screen.ReadPixels(frame.Pix)
			}
			b.ReportMetric(float64(stats.Sprites), "sprites")
			b.ReportMetric(float64(stats.Sprites+stats.Omitted), "items")
			b.ReportMetric(float64(stats.Images), "images")
		})
	}
}
