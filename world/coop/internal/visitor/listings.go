package visitor

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// listing is an item's state in a group, as that group's owner last sent it reliably.
type listing struct {
	group wigroup.Key
	row   codec.Row
	final bool // it is newer than the item's ghost
}

// endedGhost is an item whose ghost has ended without its final state. That is
// most likely on its way; if it has not come when due, the ghost was older than the listing.
type endedGhost struct {
	id  worlditem.ID
	due int64
}

// list notes a listing. The item's ghost, if it has one, is newer or soon will be.
func (r *Role) list(c *claim, now listing) {
	id := now.row.ID()
	c.listed[id] = true
	r.listings[id] = append(slices.DeleteFunc(r.listings[id], func(l listing) bool { return l.group == now.group }), now)
	c.owner.reapply(id)
}

// unlist ends a listing, and puts the item where another still has it.
func (r *Role) unlist(key wigroup.Key, id worlditem.ID) {
	rest := slices.DeleteFunc(r.listings[id], func(l listing) bool { return l.group == key })
	if len(rest) == 0 {
		delete(r.listings, id)
		return
	}
	r.listings[id] = rest
	if at, ok := r.cfg.World.Mirrored(id); !ok || at == key {
		r.misplaced = append(r.misplaced, id)
	}
}

// findMisplaced looks for listed items that are not where they are listed: an
// out-of-date message from one owner can come after a newer one from another.
func (r *Role) findMisplaced() {
	from := len(r.misplaced)
	for id, listed := range r.listings {
		at, _ := r.cfg.World.Mirrored(id)
		if !slices.ContainsFunc(listed, func(l listing) bool { return l.group == at }) {
			r.misplaced = append(r.misplaced, id)
		}
	}
	slices.SortFunc(r.misplaced[from:], worlditem.ID.Compare)
}

func (r *Role) restoreMisplaced() {
	misplaced := r.misplaced
	r.misplaced = nil
	for _, id := range misplaced {
		if listed := r.listings[id]; len(listed) > 0 {
			last := listed[len(listed)-1]
			r.cfg.World.Upsert(last.group, last.row)
			r.claims[last.group].owner.reapply(id)
		}
	}
}

// expireEnded undoes what the ghosts showed whose final states are overdue.
func (r *Role) expireEnded(frame int64) {
	for ; len(r.ended) > 0 && r.ended[0].due <= frame; r.ended = r.ended[1:] {
		id := r.ended[0].id
		if key, ok := r.cfg.World.Mirrored(id); ok && len(r.listings[id]) == 0 {
			r.cfg.World.Reclaim(key) // it is untouched, and only the Source can say what that is
		} else if ok {
			r.misplaced = append(r.misplaced, id)
		}
	}
}
