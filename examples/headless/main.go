// Headless streams a world with no window, as a server or another engine would,
// and keeps an entity list of its own in step with it from events.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
)

// journey sends a viewer east across the demo world, and calls each after every tick.
func journey(ctx context.Context, cfg world.Config, distance float64, each func(*world.World, *scene)) error {
	cfg.Source, cfg.Kinds = assets.New(assets.Options{Seed: 1}), assets.Kinds()
	w, err := world.Open(cfg)
	if err != nil {
		return err
	}
	defer w.Abandon() // there is no store to save to

	start := w.Info().Start
	viewer, err := w.AddViewer("traveller", start)
	if err != nil {
		return err
	}
	if err := w.Settle(ctx); err != nil {
		return err
	}
	// Nothing here waits for a clock, so the route is Patient: it waits for the loaders.
	trip, err := viewer.Travel(world.Route{Via: []world.Pos{start.Add(distance, 0)}, Speed: 8, Patient: true})
	if err != nil {
		return err
	}
	var s scene
	for !trip.Done() {
		if err := w.Update(); err != nil {
			return err
		}
		s.follow(w)
		each(w, &s)
	}
	return nil
}

func run(ctx context.Context, out io.Writer, cfg world.Config) error {
	const distance, stage = 8000, 1000
	next := 0.0
	return journey(ctx, cfg, distance, func(w *world.World, s *scene) {
		for viewer := range w.Viewers() {
			if viewer.Pos().Dist(w.Info().Start) >= next {
				fmt.Fprintf(out, "%4.0f east: %4d entities, %2d awake; %5d added and %5d removed so far\n",
					next, len(s.entities), s.awake(), s.added, s.removed)
				next += stage
			}
		}
	})
}

func main() {
	if err := run(context.Background(), os.Stdout, world.Config{}); err != nil {
		log.Fatal(err)
	}
}
