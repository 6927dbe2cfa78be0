package host

import (
	"context"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// findCycles checks the child groups that a commit has changed, once it is saved.
// Two peers can each, at once, move an item into a child group of the other's.
// Neither sees the cycle, so the host looks for it.
func (r *Role) findCycles(changed []wigroup.Key) {
	for _, child := range changed {
		if child.Class != wigroup.Child {
			continue
		}
		var cycle journal.Cycle
		r.queue(func(ctx context.Context, p *Profile) (err error) {
			cycle, err = p.journal.Cycle(ctx, child)
			return err
		}, func() {
			if !cycle.Group.IsZero() && r.open { // a merge breaks its own
				r.breakCycle(child, cycle)
			}
		})
	}
}

// breakCycle drops one item of a cycle to the ground.
func (r *Role) breakCycle(child wigroup.Key, found journal.Cycle) {
	if g := r.byEpoch[r.table.Owner(found.Group)]; g != nil {
		r.restart(g) // or it would write the item back
	}
	ground := gridOf(r.header).Key(found.Item.Pos, 0)
	receiver, dropped := r.table.Owner(ground), seam.Post{Group: ground}
	batch := new(journal.Batch)
	r.queue(func(ctx context.Context, p *Profile) error {
		// Commits that were waiting for the disk may have changed it.
		cycle, err := p.journal.Cycle(ctx, child)
		if err == nil && cycle.Group == found.Group {
			dropped.Item = batch.BreakCycle(cycle, ground)
		}
		return err
	}, nil)
	r.save(batch, r.nextHeader(), func() {
		if dropped.Item != nil {
			r.sendInEpoch(receiver, &wire.Post{Post: dropped})
			r.warn("item %v was moved into a group within itself, and drops to the ground", dropped.Item.ID())
		}
	})
}

func gridOf(h record.Header) grid.Grid { return grid.Grid{Size: h.ChunkSize, Levels: h.Levels} }
