package host

import (
	"context"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/ownership"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/worlditem"
)

// A room has a lease of its own, so its owner may be taking things out of it while another member
// destroys the house. A member's commit therefore deletes no group, and only lists them as doomed.
// The host asks for each one's lease, and sweeps it away after the commit that gives that up.

// aftermath is what has come of one commit.
type aftermath struct {
	dropped map[worlditem.ID]bool
	// sweeps counts those that it has led to and that are not done, and then is called after the last.
	sweeps int
	then   func()
	swept  bool
}

// doom acts on those of a report's doomed groups that are news.
func (r *Role) doom(groups []wigroup.Key, a *aftermath) {
	var free []wigroup.Key
	for _, key := range groups {
		if _, known := r.doomed[key]; known {
			continue
		}
		owner := r.table.Owner(key)
		r.doomed[key] = owner
		if owner == 0 {
			free = append(free, key)
		} else {
			r.sendAfter(groupLock(key), owner, &wire.Surrender{Group: key})
		}
	}
	r.sweep(free, a)
}

// sweepReleased sweeps the doomed groups that an epoch has just given up.
func (r *Role) sweepReleased(e ownership.Epoch, a *aftermath) {
	var released []wigroup.Key
	for key, owner := range r.doomed {
		if owner == e && r.table.Owner(key) != e {
			released = append(released, key)
		}
	}
	slices.SortFunc(released, func(a, b wigroup.Key) int { return strings.Compare(a.String(), b.String()) })
	r.sweep(released, a)
}

// sweep deletes some doomed groups, before they are next granted. The groups of the items in them become doomed in turn.
func (r *Role) sweep(groups []wigroup.Key, a *aftermath) {
	if len(groups) == 0 || !r.open { // a merge begins by deleting them all
		return
	}
	locks, swept := make([]disk.Lock, len(groups)), make(map[wigroup.Key]bool, len(groups))
	for i, key := range groups {
		locks[i], swept[key], r.doomed[key] = groupLock(key), true, 0
	}
	batch, header := new(journal.Batch), r.nextHeader()
	batch.Spare(func(key wigroup.Key) bool { return !swept[key] })
	a.sweeps++
	a.swept = true
	var draft *draftCommit
	job := Job{Locks: locks, Member: r.cfg.Self}
	job.Run = func(ctx context.Context, p *Profile) (err error) {
		draft, err = p.prepare(ctx, batch, header)
		return err
	}
	job.Writes = func() ([]store.Write, bool) { return draft.admit() }
	job.done = func() {
		for _, key := range groups {
			delete(r.doomed, key)
		}
		r.out.Far.Wakes = draft.report.Wakes
		r.follow(draft, a)
		a.sweeps--
		if a.sweeps == 0 && a.then != nil {
			a.then()
		}
	}
	r.add(job)
}
