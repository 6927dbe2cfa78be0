package authority

import (
	"context"
	"time"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

// Local is the authority of solo play: it grants every lease at once, and keeps
// the profile in the world's own store.
type Local struct {
	profile   *journal.Profile
	workers   *worker.Pool
	commits   *worker.Queue
	open, cut *journal.Batch
}

// NewLocal returns the authority of a profile. Open is where the world notes its changes.
func NewLocal(profile *journal.Profile, workers *worker.Pool, open *journal.Batch) *Local {
	return &Local{profile: profile, workers: workers, commits: workers.Queue(1, 1), open: open}
}

// AlwaysOurs implements Leases.
func (*Local) AlwaysOurs(wigroup.Key) bool { return true }

// Fetch implements Leases. The grant has the changes that are not yet durable too.
func (l *Local) Fetch(key wigroup.Key) Grant {
	pending := journal.Pending(key, l.cut, l.open)
	return Grant{Owned: true, Read: func(ctx context.Context, authored []worlditem.ID) (Saved, error) {
		saved, err := l.profile.Group(ctx, key, pending)
		if err != nil {
			return Saved{}, err
		}
		untouched, err := l.profile.Untouched(ctx, &saved, authored)
		return Saved{saved.Group, untouched, byID(saved.Elsewhere), saved.Damage}, err
	}}
}

func byID(strays []journal.Stray) (groups map[worlditem.ID]wigroup.Key) {
	for _, s := range strays {
		if groups == nil {
			groups = make(map[worlditem.ID]wigroup.Key)
		}
		groups[s.ID] = s.In
	}
	return groups
}

// Claim implements Leases.
func (l *Local) Claim(c seam.Claim, done func(Grant)) { done(l.Fetch(c.Group)) }

// Peek implements Leases.
func (l *Local) Peek(p seam.Peek, done func(Grant)) { done(l.Fetch(p.Group)) }

// Release implements Leases.
func (*Local) Release(wigroup.Key) {}

// Post implements Commits.
func (l *Local) Post(p seam.Post) {
	if p.Item != nil {
		l.open.Put(p.Group, p.Item.ID(), p.Item)
	} else {
		l.open.Post(p.Group, p.Action)
	}
}

// Queued implements Commits.
func (*Local) Queued() int { return 0 }

// Cut implements Commits.
func (l *Local) Cut(changes *journal.Batch) { l.cut = changes }

// Commit implements Commits.
func (l *Local) Commit(c Commit, done func(Outcome)) {
	cut, commit := l.cut, l.profile.Commit
	if c.Awaited {
		commit = l.profile.CommitParallel
	}
	l.commits.Start(func(ctx context.Context) func() {
		var o Outcome
		if cut != nil {
			c.Header.SavedAt = time.Now()
			if o.Report, o.Err = commit(ctx, cut, c.Header); o.Err != nil {
				return func() { done(o) }
			}
		}
		for _, id := range c.Lookups {
			o.Answers = append(o.Answers, l.profile.Find(ctx, id))
		}
		for i := range c.Searches {
			o.Answers = append(o.Answers, l.profile.Search(ctx, &c.Searches[i]))
		}
		return func() {
			l.cut = nil
			done(o)
		}
	})
}

// Reset implements Commits.
func (l *Local) Reset() { l.cut = nil }

// Receive implements Peers.
func (*Local) Receive(ticking bool) int {
	if ticking {
		return 1
	}
	return 0
}

// Send implements Peers.
func (*Local) Send() {}

// Wait implements Peers. It sleeps while only a worker can make progress.
func (l *Local) Wait(ctx context.Context, idle bool) error {
	if idle {
		return l.workers.Wait(ctx)
	}
	return ctx.Err()
}

// Close implements Peers.
func (*Local) Close(bool) {}

// Origin implements Peers.
func (*Local) Origin(wigroup.Key) record.Origin { return record.Origin{} }

// Reply implements Peers. The action was saved in co-op, and its sender is gone.
func (*Local) Reply(seam.Result) {}

// Players implements Peers.
func (*Local) Players() []string { return nil }

// Saw implements Peers.
func (*Local) Saw(record.Origin, worlditem.ID, worlditem.Vec, float64) (within, known bool) {
	return false, false
}

// Leased implements seam.FarLink.
func (*Local) Leased(wigroup.Key) bool { return false }

// AskSkip implements seam.FarLink. A solo world keeps all that is out of sight itself, and has nobody to ask or tell.
func (*Local) AskSkip(int64) bool { return false }

// AnnounceSkip implements seam.FarLink.
func (*Local) AnnounceSkip(int64, int64) {}

// Survey implements seam.FarLink.
func (*Local) Survey(_ seam.Survey, done func([]seam.Traveller)) { done(nil) }
