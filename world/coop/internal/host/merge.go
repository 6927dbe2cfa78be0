package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/merge"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// upload is a guest's branch, on its way to be merged. Play goes on meanwhile.
type upload struct {
	merge    *merge.Merge // for jobs alone
	pending  int          // the bytes that wait for the disk
	ended    bool
	progress wire.Progress
}

// requestMerge asks for the changes of a guest whose branch has commits that the host's lacks.
func (r *Role) requestMerge(g *guest) {
	if g.upload != nil {
		return
	}
	var m *merge.Merge
	theirs := g.header()
	err := fmt.Errorf("it has %d levels of chunks, and the host's has %d; raise the host's Config.Levels", theirs.Levels, r.header.Levels)
	if theirs.Levels <= r.header.Levels {
		m, err = merge.New(r.header, theirs)
	}
	if err != nil {
		r.refuseMerge(g, err)
		return
	}
	g.upload = &upload{merge: m}
	r.send(g, &wire.MergeRequest{Attempt: g.hello.Attempt, Header: r.header.Encode()})
}

func (r *Role) refuseMerge(g *guest, why error) {
	g.attempt = attempt{}
	r.send(g, &wire.Refusal{Reason: fmt.Sprintf("its profile cannot be merged: %v", why)})
}

// addPart keeps a part of a guest's changes, and merges them after the last.
func (r *Role) addPart(g *guest, part *wire.MergePart) error {
	u := g.upload
	if u == nil || part.Attempt != g.hello.Attempt {
		return nil
	}
	if u.ended || u.pending > 2*wire.Window {
		return errors.New("it sends more of its profile than was asked for")
	}
	var failure error
	var added bool
	u.ended = len(part.Data) == 0
	u.pending += len(part.Data)
	add := func(context.Context, *Profile) error {
		if len(part.Data) > 0 && !added { // a job may be run again
			failure, added = u.merge.Add(part.Data), true
		}
		return nil
	}
	r.add(Job{Locks: []disk.Lock{memberLock(g)}, Member: g.id, Run: add, done: func() {
		u.pending -= len(part.Data)
		switch {
		case g.upload != u:
		case failure != nil:
			r.refuseMerge(g, failure)
		case len(part.Data) == 0:
			r.merge(g)
		default:
			u.progress = part.Progress
			r.send(g, &wire.Ack{Attempt: part.Attempt, Size: len(part.Data), Progress: part.Progress})
		}
	}})
	return nil
}

// merge takes a guest's branch into the host's. Every peer then reloads, and
// other uploads start again, since they were chosen against the old header.
func (r *Role) merge(from *guest) {
	m, hello := from.upload.merge, from.hello
	from.upload = nil
	r.open, r.merging, r.mergeFrom = false, true, r.cfg.BytesRead()
	for _, g := range r.guests {
		if g.epoch != 0 || g.upload != nil {
			r.restart(g)
		}
	}
	header, numbered := r.nextHeader(), false
	var report journal.Report
	var refusal error
	r.queue(func(ctx context.Context, p *Profile) (err error) {
		if !numbered {
			header, numbered = p.number(header), true
		}
		m.Witness = p.witness
		p.searcher = p.searcher.On(p.meter.Store) // so that searches start afresh
		header, report, err = m.Apply(ctx, p.meter, header)
		if errors.Is(err, merge.ErrRefused) {
			refusal, err = err, nil
		}
		return err
	}, func() {
		r.merging = false
		r.announceReport(report)
		if refusal == nil {
			r.cfg.Stats.Merges++
		} else if from.hello == hello {
			r.refuseMerge(from, refusal)
		}
		r.reopen(header)
	})
}
