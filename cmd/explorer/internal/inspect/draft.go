package inspect

import (
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/worlditem"
)

// maxHolders bounds how many containers may lie around an imported item.
const maxHolders = 10_000

// draft is the lines of one imported group, gathered until every container has its items.
// Its Page has no Items, and has stubs in its actions, until it is assembled.
type draft struct {
	record.Page
	// byID has the items and the actions.
	byID           map[worlditem.ID]*draftItem
	items, actions []*draftItem
	// lineOf finds an ID in the whole import, or returns 0.
	lineOf func(worlditem.ID) int
}

// draftItem is an item, or the arguments of an action.
type draftItem struct {
	id, holder worlditem.ID
	line       int
	isAction   bool
	// values follow the ID in its encoding, with a stub for each item that it holds.
	values []byte
	// size is theirs once the stubs are filled in, and 0 until the item is claimed.
	size int
}

func (d *draft) add(e entry) {
	r := pack.NewReader(e.value)
	switch e.typ {
	case lineGroup:
		d.Stamp = r.Int(64)
	case lineGone:
		d.Gone = append(d.Gone, codec.ReadID(&r))
	case lineTile:
		edit := record.ReadTileEdit(&r)
		d.Tiles = append(d.Tiles, edit)
		d.SetRevision(edit.ID(), e.revision)
	case lineAction:
		a := record.ReadAction(&r)
		d.byID[a.ID] = &draftItem{id: a.ID, line: e.line, isAction: true, values: a.Args}
		d.Actions, d.actions = append(d.Actions, a), append(d.actions, d.byID[a.ID])
		d.SetRevision(a.ID, e.revision)
	case lineItem:
		it := &draftItem{id: codec.Row(e.value).ID(), holder: e.holder, line: e.line, values: r.Next().Data[worlditem.IDSize:]}
		d.byID[it.id], d.items = it, append(d.items, it)
		if it.holder.IsZero() {
			d.SetRevision(it.id, e.revision)
		}
	}
}

// assemble puts every held item in its place.
func (d *draft) assemble() error {
	loose := slices.DeleteFunc(slices.Clone(d.items), func(it *draftItem) bool { return !it.holder.IsZero() })
	for _, it := range slices.Concat(loose, d.actions) {
		if err := d.claim(it, 0); err != nil {
			return err
		}
		if it.size > record.MaxItemSize {
			return lineErrorf(it.line, "it takes %d MiB with all that it holds, and the limit is %d", it.size>>20, record.MaxItemSize>>20)
		}
	}
	if err := d.checkClaimed(); err != nil {
		return err
	}
	slices.SortFunc(loose, func(a, b *draftItem) int { return a.id.Compare(b.id) })
	for _, it := range loose {
		d.Items = append(d.Items, d.fill(it.appendHead(make([]byte, 0, it.size+32)), it.values))
	}
	for i := range d.Actions {
		d.Actions[i].Args = d.fill(nil, d.Actions[i].Args)
	}
	slices.SortFunc(d.Gone, worlditem.ID.Compare)
	d.Gone = slices.Compact(d.Gone)
	return nil
}

// claim checks that each item within a holder is there once and says so, and works out sizes.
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
		it := d.byID[id]
		switch {
		case it == nil && d.lineOf(id) > 0:
			return inOtherGroup(d.lineOf(id), holder.line)
		case it == nil || it.isAction:
			return lineErrorf(holder.line, "it holds the item %v, which has no line", id)
		case it.holder != holder.id:
			return lineErrorf(it.line, `line %d holds this item, so it needs "holder":"%v"`, holder.line, holder.id)
		case it.size > 0:
			return lineErrorf(holder.line, "it holds the item %v twice", id)
		}
		if err := d.claim(it, depth+1); err != nil {
			return err
		}
		holder.size += len(it.appendHead(nil)) + it.size - len(raw)
	}
	return nil
}

func inOtherGroup(line, holderLine int) error {
	return lineErrorf(line, "its group must be its holder's, on line %d", holderLine)
}

// checkClaimed returns an error for an item that names a holder which does not have it.
func (d *draft) checkClaimed() error {
	unclaimed := slices.DeleteFunc(slices.Clone(d.items), func(it *draftItem) bool { return it.size > 0 })
	for _, it := range unclaimed {
		switch holder := d.byID[it.holder]; {
		case holder == nil && d.lineOf(it.holder) > 0:
			return inOtherGroup(it.line, d.lineOf(it.holder))
		case holder == nil:
			return lineErrorf(it.line, "its holder %v has no line", it.holder)
		case holder.size > 0:
			return lineErrorf(it.line, `its holder %v has no {"$item":"%v"} among its values`, it.holder, it.id)
		}
	}
	if len(unclaimed) > 0 {
		return lineErrorf(unclaimed[0].line, "its holders hold each other, in a circle")
	}
	return nil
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
			b = d.fill(d.byID[id].appendHead(b), d.byID[id].values)
		} else {
			b = append(b, raw...)
		}
	}
	return b
}
