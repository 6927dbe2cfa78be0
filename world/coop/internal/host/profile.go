package host

import (
	"context"
	"time"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/worlditem"
)

// Profile is the store that a host's jobs work on. The Role itself never has it.
type Profile struct {
	*wholeStore
	store   store.Store
	journal *journal.Profile // on that store
}

// wholeStore is what all the jobs of one host share.
type wholeStore struct {
	meter *disk.Meter // the store, for copies and merges
	// searcher reads the store itself rather than a task's view of it, since any commit would outdate a search.
	searcher *journal.Profile
	now      func() time.Time
	witness  journal.Witness
	order    order
}

// NewProfile wraps a store. Its commits are dated by now, which is called by jobs.
func NewProfile(meter *disk.Meter, now func() time.Time, witness journal.Witness) *Profile {
	j := journal.NewProfile(meter.Store).WithWitness(witness)
	return &Profile{&wholeStore{meter: meter, searcher: j.On(meter.Store), now: now, witness: witness}, meter.Store, j}
}

// On returns the profile as a disk.Task sees it.
func (p *Profile) On(view store.Store) *Profile {
	return &Profile{p.wholeStore, view, p.journal.On(view)}
}

// number returns h as the header of the next commit.
func (p *Profile) number(h record.Header) record.Header {
	h.SavedAt = p.now()
	return p.order.number(h)
}

// draftCommit is a commit that has been worked out, and has yet to be written.
type draftCommit struct {
	after  *Profile // as it will be
	header record.Header
	writes []store.Write
	report journal.Report
}

func (p *Profile) prepare(ctx context.Context, batch *journal.Batch, header record.Header) (c *draftCommit, err error) {
	draft := journal.NewDraft(p.store)
	c = &draftCommit{after: p.On(draft), header: p.number(header)}
	if c.report, err = c.after.journal.Commit(ctx, batch, c.header); err != nil {
		return nil, err
	}
	c.writes = draft.Writes()
	return c, nil
}

// admit is a disk.Task's Writes.
func (c *draftCommit) admit() (_ []store.Write, ok bool) {
	c.writes, ok = c.after.order.admit(c.header, c.writes)
	return c.writes, ok
}

func (c *draftCommit) landed() { c.after.searcher.Follow(c.writes) }

// fill gives a grant the latest state of its group, or only of its tiles.
func (p *Profile) fill(ctx context.Context, g *wire.Grant, authored []worlditem.ID, items bool) error {
	saved, err := p.journal.Group(ctx, g.Group, nil)
	if err != nil {
		return err
	}
	if !items {
		saved.Items, saved.Actions = nil, nil
	}
	if len(authored) > 0 {
		void, err := p.journal.Void(ctx, g.Group)
		if err != nil {
			return err
		}
		if void { // they went with its owner, though the index does not name them
			authored = nil
		}
	}
	untouched, err := p.journal.Untouched(ctx, &saved, authored)
	if err != nil {
		return err
	}
	// An action that an earlier owner sent to itself has had its one result, if only
	// ErrInterrupted. With a peer as its origin, it runs without a second ActionDone.
	for i := range saved.Actions {
		if origin := &saved.Actions[i].Origin; origin.Peer == "" {
			origin.Peer = g.Owner.String()
		}
	}
	g.Record, g.Untouched = nil, nil // from an earlier run
	for i, id := range authored {
		if untouched[i] {
			g.Untouched = append(g.Untouched, id)
		}
	}
	saved.Gone = nil
	if !saved.Empty() {
		g.Record = saved.Append(nil)
	}
	g.Damage, g.Elsewhere = fault.ToRemote(saved.Damage), saved.Elsewhere
	return nil
}

// lookUp answers a commit's look-ups.
func (p *Profile) lookUp(ctx context.Context, c *wire.Commit, receipt *wire.Receipt) {
	for i, id := range c.Lookups {
		receipt.Answers[i] = p.find(ctx, id)
	}
}

// searchFor answers a commit's searches.
func (p *Profile) searchFor(ctx context.Context, c *wire.Commit, receipt *wire.Receipt) {
	for i, s := range c.Searches {
		receipt.Answers[len(c.Lookups)+i] = p.search(ctx, s)
	}
}

func (p *Profile) find(ctx context.Context, id worlditem.ID) wire.Answer {
	f := p.journal.Find(ctx, id)
	a := wire.Answer{Place: f.Place}
	if f.Err != nil {
		a.Err = fault.ToRemote(f.Err)
	} else if f.Fate == record.Kept {
		a.Item = codec.AppendItem(nil, &f.Item, 0)
	}
	return a
}

func (p *Profile) search(ctx context.Context, s wire.Search) wire.Answer {
	s.Query.Authored = s.Authored
	f := p.searcher.Search(ctx, &s.Query)
	a := wire.Answer{Err: fault.ToRemote(f.Err)}
	if f.Hits != nil {
		a.Hits = &wire.Hits{Saved: f.Hits.Saved}
		for _, fate := range f.Hits.Fates {
			a.Hits.Fates = append(a.Hits.Fates, byte(fate))
		}
	}
	return a
}
