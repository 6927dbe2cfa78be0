package behaviour

import (
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// The profile does not know where an authored item is until that is saved. These
// methods have the owners of groups saved, even if play has not touched them.

// recordOwners saves the items that a group lies within. The index then leads from the group to the ground.
func (r *Runner) recordOwners(key wigroup.Key) {
	for depth := 0; key.Class == wigroup.Child && depth <= live.MaxDepth; depth++ {
		owner := r.items.Find(key.Owner)
		if owner == nil {
			return
		}
		r.record(owner)
		key = owner.Place()
	}
}

// recordNestedOwner saves the owner of a group if that lies in a child group itself.
// A commit that destroys what lies around it can then find the group.
func (r *Runner) recordNestedOwner(key wigroup.Key) {
	if owner := r.items.Find(key.Owner); owner != nil && owner.Place().Class == wigroup.Child {
		r.record(owner)
	}
}

func (r *Runner) record(it *live.Item) {
	if it.Untouched() {
		r.items.Resave(it)
	} else if it.Mirror() && it.ID().Authored() && !r.askedToRecord[it.ID()] {
		r.askedToRecord[it.ID()] = true
		r.cfg.Post(seam.Post{Group: it.Place(), Action: record.SaveRequest(r.cfg.Minter.Next(), it.ID())})
	}
}
