package member

import (
	"context"
	"errors"

	"github.com/hinterland/hinterland/internal/profile/replica"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// maxUnstored bounds the parts that wait for the disk. A correct host stops well short of it.
const maxUnstored = 256 << 20

// hostCopy is a successor's copy of the host's profile, in its own store.
type hostCopy struct {
	whole    bool
	unstored int
	progress wire.Progress

	// The rest is for jobs alone.
	receiver *replica.Receiver // until the copy is whole
	begun    bool
	failed   bool // it has missed a part, and so may take no later one
}

// Copying returns how much of the host's profile has been stored, while a copy is on its way.
func (r *Role) Copying() (p wire.Progress, ok bool) {
	if r.copy == nil || r.copy.whole {
		return p, false
	}
	return r.copy.progress, true
}

// startCopy tells the host what this peer's store has already.
func (r *Role) startCopy() {
	if !r.offered { // it has withdrawn its offer, and another may have its place
		r.cfg.Net.Send(r.host, &wire.Decline{Attempt: r.attempt})
		return
	}
	r.copy = new(hostCopy)
	digest := &wire.Digest{Attempt: r.attempt}
	r.copyJob(func(ctx context.Context) (err error) {
		if err := replica.Recover(ctx, r.cfg.Meter); err != nil {
			return err
		}
		digest.Sums, err = replica.Digest(ctx, r.cfg.Meter)
		return err
	}, func() { r.cfg.Net.Send(r.host, digest) })
}

// store saves a part, and then acknowledges it. The store goes from one whole state to another.
func (r *Role) store(part *wire.CopyPart) error {
	c, size := r.copy, part.Size()
	if c.unstored > maxUnstored {
		return errors.New("it sends more of its profile than can be stored")
	}
	c.unstored += size
	r.copyJob(func(ctx context.Context) (err error) {
		if !c.begun {
			c.begun = true
			if c.receiver, err = replica.NewReceiver(ctx, r.cfg.Meter, part.Stale); err != nil {
				return err
			}
		}
		if c.receiver == nil {
			return r.cfg.Setup.Store.Commit(ctx, part.Writes)
		}
		err = c.receiver.Write(ctx, part.Writes)
		if err == nil && part.Whole {
			err = c.receiver.Finish(ctx)
			c.receiver = nil
		}
		return err
	}, func() {
		c.unstored -= size
		c.whole = part.Whole
		if part.Total > 0 {
			c.progress = part.Progress
		}
		r.cfg.Net.Send(r.host, &wire.Ack{Attempt: part.Attempt, Size: size, Whole: part.Whole, Progress: part.Progress})
	})
	return nil
}

// copyJob works on the present copy, and gives that up if the work fails. What has arrived
// is stored even if the host is lost meanwhile, since this peer may take its place.
func (r *Role) copyJob(run func(context.Context) error, done func()) {
	var failure error
	c := r.copy
	r.cfg.Disk.Add(disk.Job{
		Run: func(ctx context.Context) error {
			if !c.failed {
				failure = run(ctx)
				c.failed = failure != nil
			}
			return nil
		},
		Done: func() {
			if failure != nil {
				r.warn("keep a copy of the host's profile: %w", failure)
			}
			switch {
			case r.copy != c:
			case failure != nil:
				r.copy = nil
				r.cfg.Net.Send(r.host, &wire.Decline{Attempt: r.attempt})
			default:
				done()
			}
		},
	})
}
