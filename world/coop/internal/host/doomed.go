package host

import (
	"context"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
)

// A room has a lease of its own, so its owner may be taking things out of it while another member destroys
// the house. A member's commit therefore deletes no group. It lists them as doomed, and the host sweeps
// each away once nobody has its lease.

// sweep deletes the doomed groups that are free, if there are any. It has the store to itself,
// so it follows the last commit of each one's last owner, and comes before any later claim.
func (r *Role) sweep() {
	free := func(key wigroup.Key) bool { return r.table.Owner(key) == 0 }
	if !r.open || r.sweeping || !slices.ContainsFunc(r.doomed, free) {
		return
	}
	leases := r.table.Leases()
	batch := new(journal.Batch)
	batch.Spare(func(key wigroup.Key) bool { return leases[key] != 0 })
	header := r.nextHeader()
	var draft *draftCommit
	r.sweeping = true
	r.queue(func(ctx context.Context, p *Profile) (err error) {
		if draft == nil { // a commit that has failed may have happened, so it is repeated as it was
			if draft, err = p.prepare(ctx, batch, header); err != nil {
				return err
			}
		}
		return p.store.Commit(ctx, draft.writes)
	}, func() {
		r.sweeping = false
		r.out.Far.Wakes = draft.report.Wakes
		r.follow(draft)
	})
}
