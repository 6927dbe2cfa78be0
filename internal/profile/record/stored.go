package record

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// Stored is the entries of one record, as a store has them.
type Stored struct {
	// Head always has its Key, but may have no value.
	Head store.Entry
	// Pages are in order of key.
	Pages []store.Entry

	opened *openedHead // spares decoding Head twice
}

type openedHead struct {
	page   Page
	damage error
}

// OpenHead returns a record that lacks its Pages, and the keys that its head gives for them.
// What is later read from the record has no more than the given detail.
func (f *Framer) OpenHead(head store.Entry, detail Detail) (s Stored, pageKeys []string, damage error) {
	s = Stored{Head: head}
	if head.Value == nil {
		return s, nil, head.Err
	}
	p, damage := f.OpenPage(head, detail)
	s.opened = &openedHead{p, damage}
	for _, first := range p.Directory {
		pageKeys = append(pageKeys, PageKey(head.Key, first))
	}
	return s, pageKeys, damage
}

func (f *Framer) headOf(s *Stored, detail Detail) (Page, error) {
	if s.opened == nil {
		return f.OpenPage(s.Head, detail)
	}
	return s.opened.page, s.opened.damage
}

// Entries returns those that have a value or an error.
func (s Stored) Entries() []store.Entry {
	return slices.DeleteFunc(append([]store.Entry{s.Head}, s.Pages...), func(e store.Entry) bool { return !exists(e) })
}

// ScanRecords visits the records that a scan of a store finds, in order of key.
// Each stretch of keys that the store has lost is a record of its own, and damaged.
func ScanRecords(scan func(visit func(store.Entry) error) error, visit func(Stored) error) error {
	var open []Stored // a record, and the lost stretches among its pages
	flush := func() (err error) {
		for i := 0; i < len(open) && err == nil; i++ {
			err = visit(open[i])
		}
		open = open[:0]
		return err
	}
	err := scan(func(e store.Entry) error {
		if e.Err != nil && strings.HasSuffix(e.Key, "\x00") {
			open = append(open, Stored{Head: e})
			return nil
		}
		key, _, isPage := strings.Cut(e.Key, pageMark)
		if len(open) == 0 || open[0].Head.Key != key {
			if err := flush(); err != nil {
				return err
			}
			open = append(open, Stored{Head: store.Entry{Key: key}})
		}
		if isPage {
			open[0].Pages = append(open[0].Pages, e)
		} else {
			open[0].Head = e
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// EachPage opens a record a page at a time, and visits those that can be read. If the
// list of pages is unreadable, it goes by the pages that s has. The error is the first damage.
func (f *Framer) EachPage(s Stored, detail Detail, visit func(key string, p Page)) error {
	head, damage := f.headOf(&s, detail)
	if damage == nil && s.Head.Value == nil && len(s.Pages) > 0 {
		damage = damaged(errors.New("its list of pages is missing"))
	}
	if damage != nil {
		head.Directory = directoryOf(s)
	} else if s.Head.Value != nil {
		visit(s.Head.Key, head)
	}
	listed := 0
	for i, first := range head.Directory {
		e := store.Entry{Key: PageKey(s.Head.Key, first)}
		if at, found := slices.BinarySearchFunc(s.Pages, e.Key, compareKey); found {
			e = s.Pages[at]
			listed++
		}
		p, err := f.OpenListed(&head, i, e, detail)
		if err == nil {
			visit(e.Key, p)
		}
		damage = cmp.Or(damage, err)
	}
	if damage == nil && listed < len(s.Pages) {
		return damaged(fmt.Errorf("it lists only %d of its %d pages", listed, len(s.Pages)))
	}
	return damage
}

func compareKey(e store.Entry, key string) int { return strings.Compare(e.Key, key) }

// directoryOf rebuilds a record's list of pages from their keys.
func directoryOf(s Stored) (firsts []worlditem.ID) {
	for _, e := range s.Pages {
		first, err := worlditem.ParseID(strings.TrimPrefix(e.Key, PagePrefix(s.Head.Key)))
		if err == nil && PageKey(s.Head.Key, first) == e.Key {
			firsts = append(firsts, first)
		}
	}
	return firsts
}

// Assemble returns all that can be read of a record as one Page, and the first damage.
func (f *Framer) Assemble(s Stored, detail Detail) (Page, error) {
	if len(s.Pages) == 0 {
		if p, err := f.headOf(&s, detail); len(p.Directory) == 0 {
			return p, err
		}
	}
	var whole Page
	items := make([][]codec.Row, 0, 1+len(s.Pages))
	order := make(map[worlditem.ID]int64)
	damage := f.EachPage(s, detail, func(_ string, p Page) {
		items = append(items, p.Items)
		whole.Stamp = max(whole.Stamp, p.Stamp)
		whole.Gone = append(whole.Gone, p.Gone...)
		whole.Tiles = append(whole.Tiles, p.Tiles...)
		whole.Actions = append(whole.Actions, p.Actions...)
		maps.Copy(order, p.Order)
		for id, r := range p.Revisions {
			whole.SetRevision(id, r)
		}
	})
	whole.Items = slices.Concat(items...)
	slices.SortFunc(whole.Gone, worlditem.ID.Compare)
	sortByOrder(whole.Tiles, order, TileEdit.ID)
	sortByOrder(whole.Actions, order, func(a Action) worlditem.ID { return a.ID })
	return whole, damage
}

func sortByOrder[T any](list []T, order map[worlditem.ID]int64, idOf func(T) worlditem.ID) {
	type ranked struct {
		order int64
		index int
	}
	ranks := make([]ranked, len(list))
	for i, v := range list {
		ranks[i] = ranked{order[idOf(v)], i}
	}
	slices.SortFunc(ranks, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.order, b.order), a.index-b.index) })
	unsorted := slices.Clone(list)
	for i, r := range ranks {
		list[i] = unsorted[r.index]
	}
}
