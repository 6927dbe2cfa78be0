package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/merge"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// requestMerge asks for the profile of a guest whose branch has commits that the
// host's lacks, or merges it if it has come.
func (r *Role) requestMerge(g *guest) {
	switch {
	case g.uploading:
	case g.upload != nil:
		r.merge(g)
	default:
		g.uploading = true
		r.send(g, &wire.MergeRequest{Attempt: g.hello.Attempt})
	}
}

// gather keeps a part of a guest's profile in memory.
func (r *Role) gather(g *guest, p *wire.Part) error {
	if !g.uploading || p.Attempt != g.hello.Attempt {
		return nil
	}
	if p.First || g.upload == nil {
		g.upload, g.copySize = store.NewMemory(), 0
	}
	g.copySize += p.Size()
	if g.copySize > wire.MaxProfile {
		return errors.New("its profile is over 1 GiB")
	}
	if err := g.upload.Commit(context.Background(), p.Writes); err != nil {
		return err
	}
	if p.Last {
		g.uploading = false
		r.admit(g)
	}
	return nil
}

// merge takes a guest's branch into the host's. Every peer then reloads.
func (r *Role) merge(from *guest) {
	theirs, upload, hello := from.header(), from.upload, from.hello
	r.open, from.upload = false, nil
	for _, g := range r.guests {
		if g.epoch != 0 {
			r.restart(g)
		}
	}
	merged := r.nextHeader()
	var failure error
	var m *merge.Merge
	var report journal.Report
	r.queue(func(ctx context.Context, p *Profile) (err error) {
		if m == nil { // a second attempt goes on from the first
			m, failure = gatherChanges(ctx, upload, merged, theirs)
		}
		if failure != nil {
			return nil
		}
		merged.SavedAt = p.now()
		merged, report, err = m.Apply(ctx, p.store.Store, merged)
		if errors.Is(err, merge.ErrRefused) {
			failure, err = err, nil
		}
		return err
	}, func() {
		r.announceReport(report)
		if failure == nil {
			r.cfg.Stats.Merges++
		} else if from.hello == hello {
			from.hello = nil
			r.send(from, &wire.Refusal{Reason: fmt.Sprintf("its profile cannot be merged: %v", failure)})
		}
		r.reopen(merged)
	})
}

func gatherChanges(ctx context.Context, upload store.Store, ours, theirs record.Header) (*merge.Merge, error) {
	m, err := merge.New(ours, theirs)
	if err != nil {
		return nil, err
	}
	changes, err := merge.ListChanges(ctx, upload, ours)
	for err == nil {
		var part []byte
		if part, err = changes.Next(ctx); part == nil {
			break
		}
		err = m.Add(part)
	}
	return m, err
}
