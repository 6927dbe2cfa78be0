package patch

import (
	"bytes"
	"context"
	"errors"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/profile/replica"
	"github.com/hinterland/hinterland/store"
)

// Apply returns the store to play on, given one with a header, and says what differs in it. That is s
// itself if the profile is up to date, which takes one read to see.
//
// The patch is all or nothing. A small one is written with the store's next commit. A large one is
// written at once, in bounded memory, and after a crash replica.Recover finishes or discards it.
func Apply(ctx context.Context, s store.Store, h record.Header, c *Content) (store.Store, []Note, error) {
	return apply(ctx, s, h, c, 0)
}

// apply holds about so many bytes of changes in memory, or a default if that is 0.
func apply(ctx context.Context, s store.Store, h record.Header, c *Content, memory int) (store.Store, []Note, error) {
	framer := record.NewFramer()
	old, err := framer.ReadContent(ctx, s)
	damaged := errors.Is(err, store.ErrDamaged)
	if err != nil && !damaged {
		return nil, nil, err
	}
	draft := replica.NewDraft(s, memory)
	p := &pass{
		mover: newMover(old, c), header: h, grid: grid.Grid{Size: h.ChunkSize, Levels: h.Levels}, memory: memory,
		base: s, draft: draft, from: journal.NewProfile(s), to: journal.NewProfile(draft), batch: new(journal.Batch),
	}
	if damaged {
		p.problems = append(p.problems, tally{}.unplaced(ContentDamaged, ""))
	}
	needed := p.differs() || damaged || h.Format < 2 // which filed items by their radii alone
	if needed {
		if err := p.run(ctx); err != nil {
			return nil, nil, err
		}
	}
	now, leftToWitness := p.record(needed), old.Empty() && len(p.groups) == 0
	if damaged || !leftToWitness && !bytes.Equal(now.Encode(), old.Encode()) {
		if err := draft.Commit(ctx, []store.Write{framer.WriteOf(&now)}); err != nil {
			return nil, nil, err
		}
	}
	patched, err := draft.End(ctx)
	return patched, p.report(), err
}
