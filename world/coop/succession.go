package coop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/merge"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/internal/seam"
)

const (
	// partSize is about how much of a profile goes in one part.
	partSize = 256 << 10
	// maxBehind is how much may wait for a successor before the host gives it up.
	maxBehind = 256 << 20
	// maxProfile bounds a profile that is sent whole, since that passes through memory.
	maxProfile = 1 << 30
)

// cutUp reads a whole store into parts.
func cutUp(ctx context.Context, s store.Store, attempt uint64) ([]*part, error) {
	parts, size, total := []*part{{Attempt: attempt, First: true}}, 0, 0
	err := s.Scan(ctx, "", func(e store.Entry) error {
		if size > partSize {
			parts, size = append(parts, &part{Attempt: attempt}), 0
		}
		last := parts[len(parts)-1]
		last.Writes = append(last.Writes, store.Write{Key: e.Key, Value: e.Value})
		if size, total = size+len(e.Key)+len(e.Value), total+len(e.Key)+len(e.Value); total > maxProfile {
			return errors.New("it is over 1 GiB")
		}
		return e.Err
	})
	parts[len(parts)-1].Last = true
	return parts, err
}

// nameSuccessors starts copies until there are enough, and tells the session which are whole.
func (k *keeper) nameSuccessors() {
	var whole []session.PeerID
	heirs := 0
	for _, s := range k.stays {
		if s.guest.heir {
			heirs++
		}
		if s.guest.whole {
			whole = append(whole, s.id)
		}
	}
	for _, s := range k.stays {
		if g := &s.guest; heirs < k.Successors && k.mayInherit(s) {
			g.heir, heirs = true, heirs+1
			k.copyTo(s)
		}
	}
	if !slices.Equal(whole, k.session.Successors()) {
		_ = k.session.SetSuccessors(whole...) // a peer that plays alone has no session to tell
	}
}

func (k *keeper) mayInherit(s *stay) bool {
	g := &s.guest
	if g.epoch == 0 || g.heir || !g.hello.Heir {
		return false
	}
	m, _ := k.session.Member(s.id)
	g.hello.Heir = m.Addr != "" && (g.hello.Header == nil || k.header.Related(g.header()))
	return g.hello.Heir
}

func (k *keeper) copyTo(s *stay) {
	var parts []*part
	var failure error
	e, attempt := s.guest.epoch, s.guest.hello.Attempt
	k.later(func(ctx context.Context) error {
		parts, failure = cutUp(ctx, k.setup.Store, attempt)
		return nil
	}, func() {
		if s.guest.epoch != e {
			return
		}
		if failure != nil {
			k.disinherit(s, fmt.Errorf("the profile cannot be copied: %w", failure))
			return
		}
		s.guest.following, s.guest.copySize = true, -s.queued()
		for _, p := range parts {
			k.send(s, p)
		}
		s.guest.copySize += s.queued()
	})
}

// replicate passes a durable commit on to the successors. The host never waits for them.
func (k *keeper) replicate(writes []store.Write) {
	for _, s := range k.stays {
		switch g := &s.guest; {
		case !g.following:
		case s.queued() > maxBehind+g.copySize:
			k.disinherit(s, errors.New("it has fallen too far behind"))
		default:
			k.send(s, &part{Attempt: g.hello.Attempt, Writes: writes})
		}
	}
}

func (k *keeper) disinherit(s *stay, why error) {
	g := &s.guest
	g.heir, g.following, g.whole, g.hello.Heir = false, false, false, false
	k.world.Tell(seam.News{Kind: seam.Warning, Err: fmt.Errorf("%q cannot succeed this host: %w", s.name, why)})
}

func (c *copied) handle(l *link, from *stay) error {
	if g := &from.guest; l.keeper != nil && g.following && c.Attempt == g.hello.Attempt {
		if g.whole = c.Whole; !c.Whole {
			l.keeper.disinherit(from, errors.New("its store has failed"))
		}
	}
	return nil
}

// heir is a guest's copy of the host's profile, in its own store.
type heir struct {
	gathered  []store.Write // of a whole copy that is still arriving
	gathering bool
	copying   bool // commits follow
	declined  bool // its store is to be left alone
	// broken is set, on the worker, from a failed write until the next whole copy.
	broken bool
}

func (p *part) handle(l *link, from *stay) error {
	if err := store.CheckWrites(p.Writes); err != nil {
		return err
	}
	if g := &from.guest; l.keeper != nil && g.summoned && p.Attempt == g.hello.Attempt {
		return l.keeper.gather(from, p)
	}
	switch m := &l.member; {
	case from != m.host || p.Attempt != m.attempt || from == l.home:
	case m.offered:
		m.follow(p)
	case p.First: // it has withdrawn its offer, and another may have its place
		l.send(from, &copied{Attempt: m.attempt})
	}
	return nil
}

// follow applies the host's copy. The store goes from one whole state to another.
func (m *member) follow(p *part) {
	h := &m.heir
	if p.First {
		h.gathered, h.gathering = nil, true
	}
	switch {
	case h.gathering:
		if h.gathered = append(h.gathered, p.Writes...); p.Last {
			h.gathering, h.copying = false, true
			m.write(take(&h.gathered), true)
		}
	case h.copying:
		m.write(p.Writes, false)
	}
}

func (m *member) write(writes []store.Write, whole bool) {
	var failure error
	h, attempt := &m.heir, m.attempt
	m.disk.add(chore{
		run: func(ctx context.Context) error {
			switch {
			case whole:
				failure = replace(ctx, m.setup.Store, writes)
			case !h.broken:
				failure = m.setup.Store.Commit(ctx, writes)
			default:
				return nil
			}
			h.broken = failure != nil
			return nil
		},
		done: func() {
			if failure != nil {
				m.world.Tell(seam.News{Kind: seam.Warning, Err: fmt.Errorf("keep a copy of the host's profile: %w", failure)})
			}
			if m.attempt == attempt && (whole || failure != nil) {
				m.send(m.host, &copied{attempt, failure == nil})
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

// summon asks for the profile of a guest whose branch has commits that the host's lacks.
func (k *keeper) summon(s *stay) {
	switch g := &s.guest; {
	case g.upload != nil && !g.summoned:
		k.merge(s)
	case !g.summoned:
		g.summoned = true
		k.send(s, &summons{g.hello.Attempt})
	}
}

func (s *summons) handle(l *link, from *stay) error {
	m := &l.member
	if from != m.host || s.Attempt != m.attempt {
		return nil
	}
	var parts []*part
	var failure, errBackup error
	l.disk.add(chore{
		run: func(ctx context.Context) error {
			if parts, failure = cutUp(ctx, l.setup.Store, s.Attempt); failure == nil && l.Backup != nil {
				errBackup = l.Backup(ctx)
			}
			return nil
		},
		done: func() {
			switch {
			case failure != nil:
				l.world.Fail(fmt.Errorf("this peer's profile has changes that the host lacks, and cannot be sent: %w", failure))
			case errBackup != nil:
				m.heir.declined, m.offered = true, false
				l.world.Tell(seam.News{Kind: seam.Warning, Err: fmt.Errorf("this peer's profile is left as it is, since its backup failed: %w", errBackup)})
			}
			for i := 0; i < len(parts) && failure == nil && m.attempt == s.Attempt; i++ {
				l.send(from, parts[i])
			}
		},
	})
	return nil
}

func (k *keeper) gather(s *stay, p *part) error {
	g := &s.guest
	if p.First || g.upload == nil {
		g.upload, g.copySize = store.NewMemory(), 0
	}
	for _, w := range p.Writes {
		g.copySize += len(w.Key) + len(w.Value)
	}
	if g.copySize > maxProfile {
		return errors.New("its profile is over 1 GiB")
	}
	if err := g.upload.Commit(context.Background(), p.Writes); err != nil {
		return err
	}
	if p.Last {
		g.summoned = false
		k.consider(s)
	}
	return nil
}

// merge takes a guest's branch into the host's. Every peer then reloads.
func (k *keeper) merge(loser *stay) {
	theirs, upload, asked := loser.guest.header(), loser.guest.upload, loser.guest.hello
	forkTick, _ := k.header.Lacks(theirs)
	k.open, loser.guest.upload = false, nil
	for _, s := range k.everyone() {
		if s.guest.epoch != 0 {
			k.dismiss(s)
		}
	}
	before := k.header
	merged := k.advance()
	merged.Tick = max(merged.Tick, theirs.Tick)
	merged.NoteMerged(theirs)
	var failure error
	var batch *journal.Batch
	k.later(func(ctx context.Context) (err error) {
		if batch == nil { // a second attempt must not merge with the first
			batch, failure = merge.Plan(ctx, k.setup.Store, upload, forkTick, gridOf(merged))
		}
		if failure == nil {
			_, err = k.save(ctx, batch, merged)
		}
		return err
	}, func() {
		if failure == nil {
			k.stats.Merges++
		} else if merged = before; loser.guest.hello == asked {
			loser.guest.hello = nil
			k.send(loser, &refusal{Reason: fmt.Sprintf("its profile cannot be merged: %v", failure)})
		}
		k.reopen(merged)
	})
}

func gridOf(h record.Header) grid.Grid { return grid.Grid{Size: h.ChunkSize, Levels: h.Levels} }
