// Package inspect reads, compares and repairs any game's profile, without that
// game's types.
package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Profile looks at a store. Its methods block, and belong to one goroutine.
//
// They read around damage and note it in Problems; their errors mean that the
// work could not be done at all. Most read the store more than once, so only
// a store that nobody writes to gives answers that are all from one commit.
type Profile struct {
	// Problems gathers what has been found wrong so far.
	Problems Problems
	// Progress, if set, is told the size of each value that is read or written.
	Progress func(bytes int)

	store  store.Store
	framer *record.Framer
}

// New wraps a store, which the caller closes.
func New(s store.Store) *Profile { return &Profile{store: s, framer: record.NewFramer()} }

// Header returns the profile's header. Found is false if that is damaged, or if
// nothing has been saved yet.
func (p *Profile) Header(ctx context.Context) (h record.Header, found bool, err error) {
	h, found, err = p.framer.ReadHeader(ctx, p.store)
	if found {
		if err := gridOf(h).Check(); err != nil {
			p.Problems.Add(Problem{Class: Damage, Text: "header: " + err.Error()})
			return record.Header{}, false, nil
		}
		err = p.checkLineage(ctx, h)
	}
	if errors.Is(err, store.ErrDamaged) {
		p.Problems.Add(Problem{Class: Damage, Text: err.Error()})
		return record.Header{}, false, nil
	}
	return h, found, err
}

// checkLineage notes the damage that ReadHeader reads around.
func (p *Profile) checkLineage(ctx context.Context, h record.Header) error {
	if !h.Shared() || h.Format < 2 {
		return nil
	}
	entries, err := p.store.Read(ctx, []string{record.LineageKey})
	if err != nil {
		return err
	}
	if err := p.framer.OpenLineage(entries[0], &h); err != nil {
		p.Problems.Add(Problem{Class: Damage, Text: "lineage: " + err.Error()})
	}
	return nil
}

// group is a group as a game would load it: its own record with its overflow folded in.
type group struct {
	record.Page
	key wigroup.Key
	// keys are those that it has in the store, and stored is the bytes that they take.
	keys   []string
	stored int
	// damaged says that part of it is unreadable, and overflowed that it has an overflow.
	damaged, overflowed bool
}

// eachGroup visits every group in the order of their keys' text, holding one at
// a time. visit must not call the store.
func (p *Profile) eachGroup(ctx context.Context, visit func(*group) error) error {
	var overflows []record.Stored // few, since only damage makes them
	err := p.eachRecord(ctx, record.OverflowPrefix, func(s record.Stored) error {
		overflows = append(overflows, s)
		return nil
	})
	if err != nil {
		return err
	}
	open := func(own, overflow record.Stored) error {
		g, err := p.openGroup(own, overflow)
		if g == nil {
			return err
		}
		return visit(g)
	}
	nextText := func() string { return strings.TrimPrefix(overflows[0].Head.Key, record.OverflowPrefix) }
	err = p.eachRecord(ctx, record.GroupPrefix, func(own record.Stored) error {
		text, overflow := strings.TrimPrefix(own.Head.Key, record.GroupPrefix), record.Stored{}
		for ; len(overflows) > 0 && nextText() <= text; overflows = overflows[1:] {
			if nextText() == text {
				overflow = overflows[0]
			} else if err := open(record.Stored{}, overflows[0]); err != nil {
				return err
			}
		}
		return open(own, overflow)
	})
	for ; len(overflows) > 0 && err == nil; overflows = overflows[1:] {
		err = open(record.Stored{}, overflows[0])
	}
	return err
}

func (p *Profile) eachRecord(ctx context.Context, prefix string, visit func(record.Stored) error) error {
	return record.ScanRecords(func(visit func(store.Entry) error) error { return p.scan(ctx, prefix, visit) }, visit)
}

// readGroup returns one group, which is empty if the profile has nothing of it.
func (p *Profile) readGroup(ctx context.Context, key wigroup.Key) (*group, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	entries, err := p.store.Read(ctx, []string{record.GroupPrefix + key.String(), record.OverflowPrefix + key.String()})
	if err != nil {
		return nil, err
	}
	var records [2]record.Stored
	for i, head := range entries {
		records[i].Head = head
		err := p.store.Scan(ctx, record.PagePrefix(head.Key), func(e store.Entry) error {
			records[i].Pages = append(records[i].Pages, e)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return p.openGroup(records[0], records[1])
}

// openGroup returns nil if the records' key names no group, as where a store reports lost keys.
func (p *Profile) openGroup(own, overflow record.Stored) (*group, error) {
	name := cmp.Or(own.Head.Key, overflow.Head.Key)
	key, ok := record.GroupOf(name)
	if !ok {
		why := errors.Join(own.Head.Err, overflow.Head.Err)
		if why == nil {
			why = fmt.Errorf("a record is filed under %.80q, which names no group", name)
		}
		p.Problems.Add(Problem{Class: Damage, Text: why.Error()})
		return nil, nil
	}
	g := &group{key: key, overflowed: overflow.Head.Value != nil}
	for _, e := range append(own.Entries(), overflow.Entries()...) {
		g.keys, g.stored = append(g.keys, e.Key), g.stored+sizeOf(e)
	}
	saved, errOwn := p.framer.Assemble(own, record.Everything)
	since, errOverflow := p.framer.Assemble(overflow, record.Everything)
	for _, err := range [...]error{errOwn, errOverflow} {
		if errors.Is(err, record.ErrNewer) {
			return nil, fmt.Errorf("group %v: %w", key, err)
		}
		if err != nil {
			g.damaged = true
			p.Problems.Add(Problem{Class: Damage, Group: key, Text: err.Error()})
		}
	}
	journal.Fold(&saved, since)
	g.Page = saved
	return g, nil
}

func sizeOf(e store.Entry) int {
	if e.Value == nil {
		return 0
	}
	return len(e.Key) + len(e.Value)
}

// eachPlace visits the index in order of ID. A damaged row has the zero Place. Stored is
// the bytes that have been read since the last row.
func (p *Profile) eachPlace(ctx context.Context, visit func(id worlditem.ID, place record.Place, stored int) error) error {
	stored := 0
	scan := func(visit func(store.Entry) error) error {
		return p.scan(ctx, record.IndexPrefix, func(e store.Entry) error {
			stored += sizeOf(e)
			return visit(e)
		})
	}
	return p.framer.ScanIndex(scan, func(row record.IndexRow) error {
		if err := p.noteIndexDamage(row.ID, row.Err); err != nil {
			return err
		}
		read := stored
		stored = 0
		return visit(row.ID, row.Place, read)
	}, func(_ string, damage error) error { return p.noteIndexDamage(worlditem.ID{}, damage) })
}

// noteIndexDamage returns the error if it is no damage, but a later format.
func (p *Profile) noteIndexDamage(id worlditem.ID, err error) error {
	if err == nil || errors.Is(err, record.ErrNewer) {
		return err
	}
	p.Problems.Add(Problem{Class: Damage, Item: id, Text: "index: " + err.Error()})
	return nil
}

// eachOther visits the keys outside the families that this build knows, such as a game's own.
func (p *Profile) eachOther(ctx context.Context, visit func(store.Entry) error) error {
	return p.scan(ctx, "", func(e store.Entry) error {
		switch {
		case record.Reserved(e.Key):
			return nil
		case e.Err != nil:
			p.Problems.Add(Problem{Class: Damage, Text: e.Err.Error()})
			return nil
		}
		return visit(e)
	})
}

func (p *Profile) scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	return p.store.Scan(ctx, prefix, func(e store.Entry) error {
		p.advance(len(e.Value))
		return visit(e)
	})
}

func (p *Profile) advance(bytes int) {
	if p.Progress != nil {
		p.Progress(bytes)
	}
}
