package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// maxHolders bounds how many containers may lie around an imported item.
const maxHolders = 10_000

// draft is the lines of an import, gathered until every container has its items.
type draft struct {
	line        int // the one being read
	ended       bool
	fingerprint string
	header      record.Header
	headerLine  int
	groups      map[wigroup.Key]*draftGroup
	items       map[worlditem.ID]*draftItem
	inOrder     []*draftItem
	// actions has the line of each action, by its ID.
	actions    map[worlditem.ID]int
	tombstones map[worlditem.ID]draftTombstone
	other      []store.Write
}

// draftGroup has stubs in its Actions' Args, and no Items, until it is assembled.
type draftGroup struct {
	record.Group
	key   wigroup.Key
	line  int
	loose []*draftItem // those that nothing holds
}

type draftItem struct {
	id, holder worlditem.ID
	group      *draftGroup
	line       int
	// values follow the ID in its encoding, with a stub for each item that it holds.
	values []byte
	// size is theirs once the stubs are filled in, and 0 until the item is claimed.
	size int
}

type draftTombstone struct {
	fate record.Fate
	line int
}

func newDraft() *draft {
	return &draft{
		groups: make(map[wigroup.Key]*draftGroup), items: make(map[worlditem.ID]*draftItem),
		actions: make(map[worlditem.ID]int), tombstones: make(map[worlditem.ID]draftTombstone),
	}
}

func (d *draft) group(key wigroup.Key) *draftGroup {
	g := d.groups[key]
	if g == nil {
		g = &draftGroup{key: key, line: d.line}
		d.groups[key] = g
	}
	return g
}

// checkNew returns an error if an earlier line has spoken for an ID.
func (d *draft) checkNew(id worlditem.ID) error {
	line := max(d.actions[id], d.tombstones[id].line)
	if it := d.items[id]; it != nil {
		line = it.line
	}
	if line > 0 {
		return fmt.Errorf("the ID %v is on line %d too", id, line)
	}
	return nil
}

func (d *draft) addItem(it Item, f *fields) error {
	if err := cmp.Or(f.done(), checkItem(&it.StackItem), d.checkNew(it.ID)); err != nil {
		return err
	}
	r := pack.NewReader(codec.AppendItem(nil, &it.StackItem, it.Flags))
	item := &draftItem{id: it.ID, holder: it.Holder, group: d.group(it.Group), line: d.line, values: r.Next().Data[worlditem.IDSize:]}
	d.items[it.ID], d.inOrder = item, append(d.inOrder, item)
	if it.Holder.IsZero() {
		item.group.loose = append(item.group.loose, item)
	}
	return nil
}

func (d *draft) addAction(f *fields) error {
	f.need("request", "target", "action")
	g := d.group(f.group("in"))
	a := record.Action{ID: f.id("request"), Target: f.id("target"), Name: f.text("action"), Args: f.raw("args")}
	a.Origin = inner(f, "origin", readOrigin)
	if a.Args == nil {
		a.Args = pack.Nil(nil)
	}
	err := cmp.Or(f.done(), d.checkNew(a.ID))
	g.Actions, d.actions[a.ID] = append(g.Actions, a), d.line
	return err
}

func (d *draft) addTombstone(f *fields, fate record.Fate) error {
	f.need("item")
	id := f.id("item")
	err := cmp.Or(f.done(), d.checkNew(id))
	d.tombstones[id] = draftTombstone{fate, d.line}
	return err
}

// build writes a draft, derives the index, and checks the result.
func (p *Profile) build(ctx context.Context, d *draft) error {
	switch {
	case !d.ended:
		return errors.New(`the export is cut short: it lacks the line {"type":"end"}`)
	case d.headerLine == 0 && len(d.groups)+len(d.tombstones)+len(d.other) > 0:
		return errors.New(`the export lacks its first line, of the type "header"`)
	case d.headerLine == 0:
		return nil
	}
	groups := slices.SortedFunc(maps.Values(d.groups), func(a, b *draftGroup) int { return cmp.Compare(a.line, b.line) })
	if err := d.claimAll(groups); err != nil {
		return err
	}
	w := p.writer(ctx)
	w.header(d.header)
	for _, g := range groups {
		w.group(g.key, &record.Page{Group: *d.assemble(g)})
	}
	for _, id := range slices.SortedFunc(maps.Keys(d.tombstones), worlditem.ID.Compare) {
		w.place(id, record.Place{Fate: d.tombstones[id].fate})
	}
	for _, other := range d.other {
		w.add(other)
	}
	if err := w.flush(); err != nil {
		return err
	}
	// An item whose line was deleted stays away from a group that lists it as gone.
	if err := p.reindex(ctx, func(worlditem.ID, record.Place) record.Fate { return record.Consumed }); err != nil {
		return err
	}
	if _, err := p.Check(ctx); err != nil || p.Problems.Count() == 0 {
		return err
	}
	first := p.Problems.List[0]
	return &LineError{d.lineOf(first), errors.New(first.String())}
}

func (d *draft) lineOf(p Problem) int {
	if it := d.items[p.Item]; it != nil {
		return it.line
	}
	if g := d.groups[p.Group]; g != nil {
		return g.line
	}
	return d.headerLine
}

// claimAll checks that every held item is in exactly one place, and works out sizes.
func (d *draft) claimAll(groups []*draftGroup) error {
	for _, g := range groups {
		for _, it := range g.loose {
			if err := d.claim(it, 0); err != nil {
				return err
			}
		}
		for _, a := range g.Actions {
			if err := d.claim(&draftItem{id: a.ID, group: g, line: d.actions[a.ID], values: a.Args}, 0); err != nil {
				return err
			}
		}
	}
	for _, it := range d.inOrder {
		holder := d.items[it.holder]
		switch {
		case it.size > 0:
		case holder == nil && d.actions[it.holder] == 0:
			return lineErrorf(it.line, "its holder %v has no line", it.holder)
		case holder == nil || holder.size > 0:
			return lineErrorf(it.line, `its holder %v has no {"$item":"%v"} among its values`, it.holder, it.id)
		}
	}
	if i := slices.IndexFunc(d.inOrder, func(it *draftItem) bool { return it.size == 0 }); i >= 0 {
		return lineErrorf(d.inOrder[i].line, "its holders hold each other, in a circle")
	}
	return nil
}

func (d *draft) claim(holder *draftItem, depth int) error {
	if depth > maxHolders {
		return lineErrorf(holder.line, "it lies within more than %d containers", maxHolders)
	}
	holder.size = len(holder.values)
	for r := pack.NewReader(holder.values); len(r.Rest()) > 0; {
		t, raw := r.NextRaw()
		id, isStub := jsonpack.StubID(t)
		if !isStub {
			continue
		}
		it := d.items[id]
		switch {
		case it == nil:
			return lineErrorf(holder.line, "it holds the item %v, which has no line", id)
		case it.holder != holder.id:
			return lineErrorf(it.line, `line %d holds this item, so it needs "holder":"%v"`, holder.line, holder.id)
		case it.size > 0:
			return lineErrorf(holder.line, "it holds the item %v twice", id)
		case it.group != holder.group:
			return lineErrorf(it.line, "its group must be its holder's, %v", holder.group.key)
		}
		if err := d.claim(it, depth+1); err != nil {
			return err
		}
		holder.size += len(it.appendHead(nil)) + it.size - len(raw)
	}
	return nil
}

func (d *draft) assemble(g *draftGroup) *record.Group {
	whole := g.Group
	slices.SortFunc(g.loose, func(a, b *draftItem) int { return a.id.Compare(b.id) })
	for _, it := range g.loose {
		whole.Items = append(whole.Items, d.fill(it.appendHead(make([]byte, 0, it.size+32)), it.values))
	}
	for i := range whole.Actions {
		whole.Actions[i].Args = d.fill(nil, whole.Actions[i].Args)
	}
	slices.SortFunc(whole.Gone, worlditem.ID.Compare)
	whole.Gone = slices.Compact(whole.Gone)
	return &whole
}

func (it *draftItem) appendHead(b []byte) []byte {
	id := it.id.Bytes()
	return append(pack.Ext(b, codec.TagItem, len(id)+it.size), id[:]...)
}

// fill appends values, with each stub replaced by its item.
func (d *draft) fill(b, values []byte) []byte {
	for r := pack.NewReader(values); len(r.Rest()) > 0; {
		t, raw := r.NextRaw()
		if id, isStub := jsonpack.StubID(t); isStub {
			b = d.fill(d.items[id].appendHead(b), d.items[id].values)
		} else {
			b = append(b, raw...)
		}
	}
	return b
}
