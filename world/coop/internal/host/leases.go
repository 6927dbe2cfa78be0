package host

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/ownership"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// claim grants a group with its saved state, or names its owner.
func (r *Role) claim(from *guest, c *wire.Claim) {
	e := from.epoch
	if e == 0 {
		return
	}
	if from.requests >= maxRequests {
		r.warn("%q must rejoin, since %d of its claims are waiting for the disk", from.name, maxRequests)
		r.restart(from)
		return
	}
	var owner ownership.Epoch
	if c.Visit {
		owner = r.table.Visit(e, c.Group)
	} else {
		var handovers []ownership.Handover
		owner, handovers = r.table.Claim(e, c.Group)
		r.announce(handovers)
	}
	if from.id != r.cfg.Self {
		r.out.Far.Claimed = append(r.out.Far.Claimed, c.Group)
	}
	if c.Demand && owner != e {
		r.table.Prefer(e, c.Group)
		r.sendAfter(groupLock(c.Group), owner, &wire.Surrender{Group: c.Group})
	}
	grant := &wire.Grant{Token: c.Token, Group: c.Group}
	if owner != 0 {
		grant.Owner = r.byEpoch[owner].id
	}
	job := Job{Locks: []disk.Lock{groupLock(c.Group), requestLock(from)}, Answers: c}
	if owner == e {
		job.Run = func(ctx context.Context, p *Profile) error { return p.fill(ctx, grant, c.Authored, true) }
	}
	r.answer(from, grant, job)
}

// announce tells visitors that their groups have changed owners.
func (r *Role) announce(handovers []ownership.Handover) {
	for _, h := range handovers {
		if h.To != 0 && slices.Contains(h.Tell, h.To) {
			r.cfg.Stats.Handovers++
		}
		for _, e := range h.Tell {
			r.sendAfter(groupLock(h.Group), e, &wire.Handover{Group: h.Group})
		}
	}
}

// commit saves a member's changes and posts, and then tells all whom they concern.
func (r *Role) commit(from *guest, c *wire.Commit) error {
	batch, err := readBatch(c.Changes)
	e := from.epoch
	if err != nil || e == 0 {
		return err
	}
	if from.committing {
		return errors.New("it has sent a commit before the receipt for its last")
	}
	handovers, err := r.table.Commit(e, c.Number, batch.Groups(), c.Releases)
	if err != nil {
		r.warn("a commit of %q is refused: %w", from.name, err)
		r.restart(from)
		return nil
	}
	for _, p := range c.Posts {
		if p.Item != nil {
			batch.Put(p.Group, p.Item.ID(), p.Item)
		} else {
			batch.Post(p.Group, p.Action)
		}
	}
	from.committing = true
	batch.Spare(func(wigroup.Key) bool { return true }) // see doomed.go
	receipt := &wire.Receipt{Answers: make([]wire.Answer, len(c.Lookups)+len(c.Searches))}
	locks := commitLocks(from, slices.Concat(batch.Groups(), c.Releases))
	a := &aftermath{dropped: make(map[worlditem.ID]bool)}
	r.save(from, c, batch, locks, receipt, a)
	if len(c.Releases) > 0 {
		r.sweepReleased(e, a)
	}
	r.announce(handovers)
	r.forward(from, c, a)
	r.confirm(from, c, locks, receipt, a)
	return nil
}

// confirm sends a commit's receipt, after all that has been said so far of its groups, and after its sweeps.
func (r *Role) confirm(to *guest, c *wire.Commit, locks []disk.Lock, receipt *wire.Receipt, a *aftermath) {
	e := to.epoch
	send := func() {
		if to.epoch == e {
			to.committing = false
			r.send(to, receipt)
		}
	}
	answerAgain := func() { // so that the answers lack what has been swept away
		r.add(Job{Locks: commitLocks(to, nil), Member: to.id, done: send, Run: func(ctx context.Context, p *Profile) error {
			p.lookUp(ctx, c, receipt)
			p.searchFor(ctx, c, receipt)
			return nil
		}})
	}
	job := Job{Locks: locks, Member: to.id, Answers: c, done: func() {
		switch {
		case a.sweeps > 0:
			a.then = answerAgain
		case a.swept:
			answerAgain()
		default:
			send()
		}
	}}
	if len(c.Searches) > 0 { // the first reads the whole profile, and must keep no group waiting
		r.add(Job{Locks: locks})
		job.Locks = commitLocks(to, nil)
		job.Run = func(ctx context.Context, p *Profile) error {
			p.searchFor(ctx, c, receipt)
			return nil
		}
	}
	r.add(job)
}

func readBatch(changes []byte) (*journal.Batch, error) {
	if changes == nil {
		return new(journal.Batch), nil
	}
	in := pack.NewReader(changes)
	return journal.ReadBatch(&in), in.End()
}

// save commits a batch and answers its look-ups.
func (r *Role) save(from *guest, c *wire.Commit, batch *journal.Batch, locks []disk.Lock, receipt *wire.Receipt, a *aftermath) {
	job := Job{Locks: locks, Member: from.id}
	// The host's own save records the clock, even if nothing has changed.
	if batch.Size() == 0 && (from.id != r.cfg.Self || c.Changes == nil || len(c.Releases) > 0) {
		if len(c.Lookups) > 0 {
			job.Run = func(ctx context.Context, p *Profile) error {
				p.lookUp(ctx, c, receipt)
				return nil
			}
			r.add(job)
		}
		return
	}
	header := r.nextHeader()
	var draft *draftCommit
	job.Run = func(ctx context.Context, p *Profile) (err error) {
		if draft, err = p.prepare(ctx, batch, header); err == nil {
			draft.after.lookUp(ctx, c, receipt)
		}
		return err
	}
	job.Writes = func() ([]store.Write, bool) { return draft.admit() }
	job.done = func() {
		for _, d := range draft.report.Dropped {
			a.dropped[d.Item.ID()] = true
		}
		r.out.Far.Wakes = r.newsToHost(from, c.Posts, draft.report)
		r.follow(draft, a)
	}
	r.add(job)
	batch.Tell(r.outdate)
}

// follow passes a commit that is durable on to the successors, and acts on its report.
func (r *Role) follow(c *draftCommit, a *aftermath) {
	c.landed()
	r.header.Commit = max(r.header.Commit, c.header.Commit)
	r.replicate(c.writes)
	r.announceReport(c.report)
	r.doom(c.report.Doomed, a)
}

// announceReport warns of what a commit could not save as it was, posts the items that it
// dropped, and fails the actions that it could not deliver.
func (r *Role) announceReport(report journal.Report) {
	for _, d := range report.Dropped {
		if g := r.byEpoch[r.table.Owner(d.From)]; g != nil && d.Cycle {
			r.restart(g) // or it would write the item back
		}
	}
	for _, d := range report.Dropped {
		r.outdate(d.To, false)
		r.sendInEpoch(r.table.Owner(d.To), &wire.Post{Post: seam.Post{Group: d.To, Item: d.Item}})
	}
	for _, a := range report.Undelivered {
		failure := fault.ToRemote(fmt.Errorf("item %v is %w: what it was in has been destroyed", a.Target, fault.ErrNotLoaded))
		r.sendInEpoch(r.epochOf(a.Origin.Peer), &wire.Result{Result: seam.Result{Peer: a.Origin.Peer, Request: a.ID, Failure: failure}})
	}
	for _, warning := range report.Warnings() {
		r.warn("%w", warning)
	}
}

// forward passes a commit's posts and results on. A post that reaches nobody is
// in its group's record all the same, unless the commit has dropped it.
func (r *Role) forward(from *guest, c *wire.Commit, a *aftermath) {
	for _, p := range c.Posts {
		owner := r.table.Owner(p.Group)
		if owner == 0 {
			continue
		}
		r.add(Job{Locks: []disk.Lock{groupLock(p.Group)}, done: func() {
			if p.Item == nil || !a.dropped[p.Item.ID()] {
				r.sendInEpoch(owner, &wire.Post{Post: p})
			}
		}})
		if owner != from.epoch {
			r.cfg.Stats.Transfers++
		}
	}
	for _, result := range c.Results {
		if e := r.epochOf(result.Peer); e != 0 {
			r.sendAfter(commitLock(from), e, &wire.Result{Result: result})
		}
	}
}

// epochOf returns that of the member with an ID's text, or 0.
func (r *Role) epochOf(peer string) ownership.Epoch {
	for _, g := range r.guests {
		if g.id.String() == peer {
			return g.epoch
		}
	}
	return 0
}
