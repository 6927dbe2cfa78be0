package tour

import (
	"context"
	"errors"
	"time"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// pace returns a function that waits for the next of 60 ticks a second, and
// reports whether ctx has yet to end.
func pace(ctx context.Context) (next func() bool) {
	ticks := time.Tick(time.Second / 60)
	return func() bool {
		<-ticks
		return ctx.Err() == nil
	}
}

// SeedRelics gives a profile its relics, alone, so that no two peers can both do so.
func SeedRelics(ctx context.Context, cfg world.Config) error {
	w, err := world.Open(cfg)
	if err != nil {
		return err
	}
	defer w.Abandon()
	if hasRelics(w) {
		return nil
	}
	return errors.Join(createRelics(w, w.Info().Start, world.Item{}), w.Flush(ctx))
}

// Visit plays a tour as one peer of a real session, at the speed of the game. A
// negative number of Stops goes on until ctx ends. The relics are not counted,
// since the profile is the host's.
func Visit(ctx context.Context, o Options, player string) (*Report, error) {
	r, err := playOne(ctx, o, player, pace(ctx))
	if errors.Is(err, coop.ErrCutOff) && r != nil {
		r.Warnings = append(r.Warnings, "the last changes were not saved: "+err.Error())
		return r, nil
	}
	return r, err
}
