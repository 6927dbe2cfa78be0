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
	store   *recorder
	meter   *disk.Meter // the same store, for copies and merges
	journal *journal.Profile
	now     func() time.Time
	witness journal.Witness
}

// NewProfile wraps a store. Its commits are dated by now, which is called by jobs.
func NewProfile(meter *disk.Meter, now func() time.Time, witness journal.Witness) *Profile {
	r := &recorder{Store: meter.Store}
	return &Profile{store: r, meter: meter, journal: journal.NewProfile(r).WithWitness(witness), now: now, witness: witness}
}

// recorder is a Store that remembers its last commit.
type recorder struct {
	store.Store
	writes []store.Write
}

func (r *recorder) Commit(ctx context.Context, writes []store.Write) error {
	r.writes = writes
	return r.Store.Commit(ctx, writes)
}

// commit saves a batch, and returns what that wrote.
func (p *Profile) commit(ctx context.Context, batch *journal.Batch, header record.Header) (writes []store.Write, report journal.Report, err error) {
	header.SavedAt = p.now()
	report, err = p.journal.Commit(ctx, batch, header)
	writes, p.store.writes = p.store.writes, nil
	return writes, report, err
}

// fill gives a grant the latest state of its group, or only of its tiles.
func (p *Profile) fill(ctx context.Context, g *wire.Grant, authored []worlditem.ID, items bool) error {
	saved, err := p.journal.Group(ctx, g.Group, nil)
	if err != nil {
		return err
	}
	if !items {
		saved.Items, saved.Actions = nil, nil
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
	f := p.journal.Search(ctx, &s.Query)
	a := wire.Answer{Err: fault.ToRemote(f.Err)}
	if f.Hits != nil {
		a.Hits = &wire.Hits{Saved: f.Hits.Saved}
		for _, fate := range f.Hits.Fates {
			a.Hits.Fates = append(a.Hits.Fates, byte(fate))
		}
	}
	return a
}
