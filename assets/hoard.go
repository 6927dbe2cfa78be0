package assets

import (
	"slices"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// maxGold bounds the Coins of one Hoard.
const maxGold = 1000

// Hoard fills its item's Container when it is first opened. Until then the
// treasure is only a number, so a chest that nobody has opened is never saved.
type Hoard struct {
	Gold   int
	Opened bool
}

// Open is the action that opens a Hoard. Its result is how many items that made.
type Open struct{}

func hoardScript() world.ScriptDef {
	return world.Script("hoard", Hoard{}, world.Action("hoard.open", (*Hoard).open))
}

func (h *Hoard) open(ctx *world.Ctx, _ Open) (int, error) {
	if h.Opened {
		return 0, nil
	}
	chest := ctx.Item()
	rng := noise.RNG(0).At(int64(chest.Pos().X), int64(chest.Pos().Y))
	kinds := slices.Repeat([]string{Coin}, min(max(h.Gold, 0), maxGold))
	for range rng.Between(1, 3) {
		kinds = append(kinds, noise.Pick(&rng, Wares()...).Kind)
	}
	treasure, err := newStacks(ctx, kinds...)
	if err != nil {
		return 0, err
	}
	err = world.Edit(chest, func(c *scripts.Container, _ *world.Ctx) {
		for _, item := range treasure {
			if err := c.Add(item); err != nil {
				ctx.Warn(err)
			}
		}
	})
	if err != nil {
		return 0, err
	}
	*h = Hoard{Opened: true}
	return len(treasure), chest.SetLook(*art.Chest.Look(art.ChestOpen))
}

// newStacks makes a new item of each kind, for a container.
func newStacks(ctx *world.Ctx, kinds ...string) (items []world.StackItem, err error) {
	items = make([]world.StackItem, len(kinds))
	for i, kind := range kinds {
		if items[i], err = ctx.World().NewStack(world.Spec{Kind: kind, Pos: ctx.Item().Pos()}); err != nil {
			return nil, err
		}
	}
	return items, nil
}
