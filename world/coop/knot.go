package coop

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Two peers can each, at once, move an item into a child group of the other's.
// Neither sees the cycle, so the host looks for it, and drops one item to the ground.

// lookForKnots checks the child groups that a commit has changed, once it is saved.
func (k *keeper) lookForKnots(changed []wigroup.Key) {
	for _, child := range changed {
		if child.Class != wigroup.Child {
			continue
		}
		var knot journal.Cycle
		k.later(func(ctx context.Context) (err error) {
			knot, err = k.profile.Cycle(ctx, child)
			return err
		}, func() {
			if !knot.Group.IsZero() && k.open { // a merge unties its own
				k.untie(child, knot)
			}
		})
	}
}

func (k *keeper) untie(child wigroup.Key, found journal.Cycle) {
	if s := k.byEpoch[k.table.Owner(found.Group)]; s != nil {
		k.dismiss(s) // or it would write the item back
	}
	ground := grid.Grid{Size: k.header.ChunkSize, Levels: k.header.Levels}.Key(found.Item.Pos, 0)
	header, receiver, dropped := k.advance(), k.table.Owner(ground), seam.Post{Group: ground}
	batch := new(journal.Batch)
	k.later(func(ctx context.Context) error {
		// Commits that were waiting for the disk may have changed it.
		knot, err := k.profile.Cycle(ctx, child)
		if err == nil && knot.Group == found.Group {
			dropped.Item = batch.BreakCycle(knot, ground)
		}
		return err
	}, nil)
	var writes []store.Write
	k.later(func(ctx context.Context) (err error) {
		writes, err = k.save(ctx, batch, header)
		return err
	}, func() {
		if k.replicate(writes); dropped.Item != nil {
			k.tellNow(receiver, &post{dropped})
			k.world.Tell(seam.News{Kind: seam.Warning, Err: fmt.Errorf("item %v was moved into a group within itself, and drops to the ground", dropped.Item.ID())})
		}
	})
}
