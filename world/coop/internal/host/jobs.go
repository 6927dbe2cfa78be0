package host

import (
	"context"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/ownership"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// Job is work on the profile. Once it has run, the caller passes it to Role.Done.
type Job struct {
	// Locks make it a disk.Task for the Member. Without any it is a disk.Job, and has the store to itself.
	Locks  []disk.Lock
	Member session.PeerID
	// Run may be called on any goroutine, and more than once. It is nil if the job
	// only waits for those before it.
	Run func(context.Context, *Profile) error
	// Writes is the Task's.
	Writes func() ([]store.Write, bool)
	// Answers is the request that the job serves, if it is a claim or a commit.
	Answers wire.Message
	done    func()
}

// groupLock orders the reads, writes and news of one group.
func groupLock(key wigroup.Key) disk.Lock { return disk.Lock{Subject: disk.Subject{Group: key}} }

// requestLock is shared by a member's requests, so that memberLock can wait for them all.
func requestLock(g *guest) disk.Lock {
	return disk.Lock{Subject: disk.Subject{Member: g.id}, Shared: true}
}

func memberLock(g *guest) disk.Lock { return disk.Lock{Subject: disk.Subject{Member: g.id}} }

// commitLock orders a member's commit and what is said of it.
func commitLock(g *guest) disk.Lock {
	return disk.Lock{Subject: disk.Subject{Member: g.id, Commits: true}}
}

// commitLocks returns those of a member's commit to some groups.
func commitLocks(g *guest, groups []wigroup.Key) []disk.Lock {
	locks, seen := []disk.Lock{commitLock(g), requestLock(g)}, make(map[wigroup.Key]bool, len(groups))
	for _, key := range groups {
		if !seen[key] {
			seen[key] = true
			locks = append(locks, groupLock(key))
		}
	}
	return locks
}

// queue adds a job that waits for all before it, and holds up all after it.
func (r *Role) queue(run func(context.Context, *Profile) error, done func()) {
	r.add(Job{Run: run, done: done})
}

func (r *Role) add(j Job) { r.out.Jobs = append(r.out.Jobs, j) }

// sendAfter is sendInEpoch, once all that has been decided so far under a lock is durable.
func (r *Role) sendAfter(lock disk.Lock, e ownership.Epoch, m wire.Message) {
	r.add(Job{Locks: []disk.Lock{lock}, done: func() { r.sendInEpoch(e, m) }})
}

// answer sends the answer to one of a member's requests, once a job has run.
func (r *Role) answer(g *guest, m wire.Message, j Job) {
	e := g.epoch
	g.requests++
	j.Member = g.id
	j.done = func() {
		g.requests--
		r.sendInEpoch(e, m)
	}
	r.add(j)
}
