package member

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// replica is a successor's copy of the host's profile, in its own store.
type replica struct {
	offered   bool          // its hello has offered the store for a copy
	declined  bool          // the store is to be left alone
	gathered  []store.Write // of a whole copy that is still arriving
	gathering bool
	following bool // commits follow
	// broken is set, on the worker, from a failed write until the next whole copy.
	broken bool
}

// follow applies the host's copy. The store goes from one whole state to another.
func (r *Role) follow(p *wire.Part) {
	c := &r.replica
	if !c.offered {
		if p.First { // it has withdrawn its offer, and another may have its place
			r.cfg.Net.Send(r.host, &wire.Copied{Attempt: r.attempt})
		}
		return
	}
	if p.First {
		c.gathered, c.gathering = nil, true
	}
	switch {
	case c.gathering:
		c.gathered = append(c.gathered, p.Writes...)
		if p.Last {
			r.write(c.gathered, true)
			c.gathered, c.gathering, c.following = nil, false, true
		}
	case c.following:
		r.write(p.Writes, false)
	}
}

func (r *Role) write(writes []store.Write, whole bool) {
	var failure error
	c, attempt := &r.replica, r.attempt
	r.cfg.Disk.Add(disk.Job{
		Run: func(ctx context.Context) error {
			switch {
			case whole:
				failure = replace(ctx, r.cfg.Setup.Store, writes)
			case !c.broken:
				failure = r.cfg.Setup.Store.Commit(ctx, writes)
			default:
				return nil
			}
			c.broken = failure != nil
			return nil
		},
		Done: func() {
			if failure != nil {
				r.warn("keep a copy of the host's profile: %w", failure)
			}
			if r.attempt == attempt && (whole || failure != nil) {
				r.cfg.Net.Send(r.host, &wire.Copied{Attempt: attempt, Whole: failure == nil})
			}
		},
	})
}

// replace makes a store hold exactly the given values, in one commit.
func replace(ctx context.Context, s store.Store, values []store.Write) error {
	var writes []store.Write
	err := s.Scan(ctx, "", func(e store.Entry) error {
		writes = append(writes, store.Write{Key: e.Key})
		return e.Err
	})
	if err != nil {
		return err
	}
	return s.Commit(ctx, append(writes, values...))
}

// upload sends this peer's own profile to the host, to be merged.
func (r *Role) upload() {
	var parts []*wire.Part
	var failure, errBackup error
	attempt := r.attempt
	r.cfg.Disk.Add(disk.Job{
		Run: func(ctx context.Context) error {
			parts, failure = wire.Split(ctx, r.cfg.Setup.Store, attempt)
			if failure == nil && r.cfg.Backup != nil {
				errBackup = r.cfg.Backup(ctx)
			}
			return nil
		},
		Done: func() {
			if failure != nil {
				r.cfg.World.Fail(fmt.Errorf("this peer's profile has changes that the host lacks, and cannot be sent: %w", failure))
				return
			}
			if errBackup != nil {
				r.replica.declined, r.replica.offered = true, false
				r.warn("this peer's profile is left as it is, since its backup failed: %w", errBackup)
			}
			for i := 0; i < len(parts) && r.attempt == attempt; i++ {
				r.cfg.Net.Send(r.host, parts[i])
			}
		},
	})
}
