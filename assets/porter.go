package assets

import (
	"fmt"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// Fetch is the action of a Player that puts an Item, which its peer owns, into the
// Container To. It is how to pick up what has no scripts, and so takes no actions.
// Its result is the item's ID.
type Fetch struct{ Item, To world.ID }

type porter struct{}

func porterScript() world.ScriptDef {
	return world.Script("porter", porter{}, world.Action("porter.fetch", (*porter).fetch))
}

func (*porter) fetch(ctx *world.Ctx, a Fetch) (world.ID, error) {
	item, _ := ctx.World().Item(a.Item)
	s, err := item.Take()
	if err != nil {
		return a.Item, fmt.Errorf("pick up: %w", err)
	}
	ctx.Send(a.To, scripts.Put{Item: s})
	return a.Item, nil
}
