package assets

import (
	"errors"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
)

// cropStage is the ticks for which a crop stays at each stage of its growth.
const cropStage = 1200

// Growth is the script of a crop, which is ripe until it is first harvested.
type Growth struct {
	// Stages is how many it has yet to grow through.
	Stages int64
	// Ripe is its picture when there are none.
	Ripe world.Tile
}

// Harvest is the action that takes a ripe crop's yield to the Container of an avatar, and sows it again.
type Harvest struct{ By world.ID }

func cropKind() world.Kind {
	return kind(Crop, art.Crop, smallRadius, world.Script("growth", Growth{}, world.Action("harvest", (*Growth).harvest)))
}

func (g *Growth) harvest(ctx *world.Ctx, h Harvest) (ripeAt int64, err error) {
	if g.Stages > 0 {
		return 0, errors.New("it is not ripe yet")
	}
	if err := deliver(ctx, h.By, Carrot, 1); err != nil {
		return 0, err
	}
	g.Stages, g.Ripe = art.SproutStages, ctx.Item().Look().Tile
	ctx.After(cropStage, "grow")
	g.show(ctx)
	return ctx.World().Tick() + art.SproutStages*cropStage, nil
}

// OnTimer is a hook. It needs no wake, since nobody can tell that a crop is late until it has loaded.
func (g *Growth) OnTimer(ctx *world.Ctx, name string) {
	g.Stages = max(g.Stages-ctx.Repeat(cropStage), 0)
	if g.Stages == 0 {
		ctx.CancelTimer(name)
	}
	g.show(ctx)
}

func (g *Growth) show(ctx *world.Ctx) {
	look := ctx.Item().Look()
	look.Tile = g.Ripe
	if g.Stages > 0 {
		look.Tile = art.Sprout.Tile(art.SproutStages - int(min(g.Stages, art.SproutStages)))
	}
	if err := ctx.Item().SetLook(look); err != nil {
		ctx.Warn(err)
	}
}
