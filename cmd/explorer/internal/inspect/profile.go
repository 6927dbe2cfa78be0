// Package inspect reads, compares and repairs any game's profile, without that
// game's types.
package inspect

import (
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
	}
	if errors.Is(err, store.ErrDamaged) {
		p.Problems.Add(Problem{Class: Damage, Text: err.Error()})
		return record.Header{}, false, nil
	}
	return h, found, err
}

// group is a group as a game would load it: its own record with its overflow folded in.
type group struct {
	record.Group
	key wigroup.Key
	// stored is the bytes that it takes in the store.
	stored int
	// damaged says that part of it is unreadable, and overflowed that it has an overflow.
	damaged, overflowed bool
}

// eachGroup visits every group in the order of their keys' text, holding one at
// a time. visit must not call the store.
func (p *Profile) eachGroup(ctx context.Context, visit func(*group) error) error {
	var overflows []store.Entry // few, since only damage makes them
	err := p.scan(ctx, record.OverflowPrefix, func(e store.Entry) error {
		overflows = append(overflows, e)
		return nil
	})
	if err != nil {
		return err
	}
	open := func(text string, own, overflow store.Entry) error {
		g, err := p.openGroup(text, own, overflow)
		if g == nil {
			return err
		}
		return visit(g)
	}
	nextText := func() string { return strings.TrimPrefix(overflows[0].Key, record.OverflowPrefix) }
	err = p.scan(ctx, record.GroupPrefix, func(own store.Entry) error {
		text, overflow := strings.TrimPrefix(own.Key, record.GroupPrefix), store.Entry{}
		for ; len(overflows) > 0 && nextText() <= text; overflows = overflows[1:] {
			if nextText() == text {
				overflow = overflows[0]
			} else if err := open(nextText(), store.Entry{}, overflows[0]); err != nil {
				return err
			}
		}
		return open(text, own, overflow)
	})
	for ; len(overflows) > 0 && err == nil; overflows = overflows[1:] {
		err = open(nextText(), store.Entry{}, overflows[0])
	}
	return err
}

// readGroup returns one group, which is empty if the profile has nothing of it.
func (p *Profile) readGroup(ctx context.Context, key wigroup.Key) (*group, error) {
	if err := key.Check(); err != nil {
		return nil, err
	}
	text := key.String()
	entries, err := p.store.Read(ctx, []string{record.GroupPrefix + text, record.OverflowPrefix + text})
	if err != nil {
		return nil, err
	}
	return p.openGroup(text, entries[0], entries[1])
}

// openGroup returns nil if text names no group, as where a store reports lost keys.
func (p *Profile) openGroup(text string, own, overflow store.Entry) (*group, error) {
	key, ok := groupKey(text)
	if !ok {
		why := errors.Join(own.Err, overflow.Err)
		if why == nil {
			why = fmt.Errorf("a record is filed under %.80q, which names no group", text)
		}
		p.Problems.Add(Problem{Class: Damage, Text: why.Error()})
		return nil, nil
	}
	g := &group{key: key, stored: sizeOf(own) + sizeOf(overflow), overflowed: overflow.Value != nil}
	saved, errOwn := p.framer.OpenGroup(own)
	since, errOverflow := p.framer.OpenGroup(overflow)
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
	g.Group = saved
	return g, nil
}

// groupKey parses the one spelling of a key that a game would look for.
func groupKey(text string) (wigroup.Key, bool) {
	key, err := wigroup.ParseKey(text)
	return key, err == nil && key.String() == text
}

func sizeOf(e store.Entry) int {
	if e.Value == nil {
		return 0
	}
	return len(e.Key) + len(e.Value)
}

// eachPlace visits the index in order of ID. A damaged row has the zero Place.
func (p *Profile) eachPlace(ctx context.Context, visit func(id worlditem.ID, place record.Place, stored int) error) error {
	return p.scan(ctx, record.IndexPrefix, func(e store.Entry) error {
		id, named := indexedID(e.Key)
		place, err := p.openPlace(e)
		if errors.Is(err, record.ErrNewer) {
			return err
		}
		if err == nil && !named {
			err = fmt.Errorf("key %.80q names no item", e.Key)
		}
		if err != nil {
			p.Problems.Add(Problem{Class: Damage, Item: id, Text: "index: " + err.Error()})
		}
		if !named {
			return nil
		}
		return visit(id, place, sizeOf(e))
	})
}

func indexedID(key string) (worlditem.ID, bool) {
	b := []byte(strings.TrimPrefix(key, record.IndexPrefix))
	if len(b) != worlditem.IDSize {
		return worlditem.ID{}, false
	}
	return worlditem.IDFromBytes([worlditem.IDSize]byte(b)), true
}

func (p *Profile) openPlace(e store.Entry) (record.Place, error) {
	payload, err := p.framer.Open(e)
	if payload == nil {
		return record.Place{}, err
	}
	place, err := record.DecodePlace(payload)
	if err != nil {
		return record.Place{}, err
	}
	return place, nil
}

// eachOther visits the keys outside the families that this build knows, such as a game's own.
func (p *Profile) eachOther(ctx context.Context, visit func(store.Entry) error) error {
	return p.scan(ctx, "", func(e store.Entry) error {
		switch {
		case known(e.Key):
			return nil
		case e.Err != nil:
			p.Problems.Add(Problem{Class: Damage, Text: e.Err.Error()})
			return nil
		}
		return visit(e)
	})
}

func known(key string) bool {
	return key == record.HeaderKey || strings.HasPrefix(key, record.GroupPrefix) ||
		strings.HasPrefix(key, record.OverflowPrefix) || strings.HasPrefix(key, record.IndexPrefix)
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
