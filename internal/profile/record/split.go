package record

import (
	"slices"

	"github.com/hinterland/hinterland/worlditem"
)

const (
	// maxPageSize is about the most that a page holds before compression, unless that is
	// one entry. It bounds what a commit writes for one change.
	maxPageSize = 30 << 10
	// newPageSize leaves the pages of a split room to grow.
	newPageSize = 24 << 10
	// MaxItemSize bounds an item with all that it holds, or the arguments of an action.
	MaxItemSize = MaxSize - 2<<20
)

// entrySize is about what one entry of a page takes.
type entrySize struct {
	id   worlditem.ID
	size int
}

// eachSize visits the entries of a page, kind by kind.
func (p *Page) eachSize(visit func(worlditem.ID, int)) {
	const idSize, tileSize, actionSize = 2 + worlditem.IDSize, 44, 64
	for _, row := range p.Items {
		visit(row.ID(), len(row))
	}
	for _, id := range p.Gone {
		visit(id, idSize)
	}
	for _, e := range p.Tiles {
		visit(e.ID(), tileSize+len(e.Layer)+len(e.Fill.Tile.Set))
	}
	for _, a := range p.Actions {
		visit(a.ID, actionSize+len(a.Name)+len(a.Args))
	}
}

// Split cuts a page that is too large into even parts, and returns them with the ID at
// which each starts. That of the first is given. It returns nil if the page can stay as it is.
func (p *Page) Split(first worlditem.ID) (parts []Page, firsts []worlditem.ID) {
	head := Page{Directory: p.cuts(first)}
	if len(head.Directory) < 2 {
		return nil, nil
	}
	order := p.Order
	if order == nil {
		order = make(map[worlditem.ID]int64)
		for i, id := range p.orderedIDs() {
			order[id] = int64(i)
		}
	}
	parts = make([]Page, len(head.Directory))
	items := p.Items
	for i := len(parts) - 1; i > 0; i-- {
		start, _ := p.Find(head.Directory[i])
		parts[i].Items, items = items[start:], items[:start]
	}
	parts[0].Items = items
	for i := range parts {
		parts[i].Stamp, parts[i].Revisions, parts[i].Order = p.Stamp, p.Revisions, order
	}
	partOf := func(id worlditem.ID) *Page { return &parts[max(head.PageOf(id), 0)] }
	for _, id := range p.Gone {
		part := partOf(id)
		part.Gone = append(part.Gone, id)
	}
	for _, e := range p.Tiles {
		part := partOf(e.ID())
		part.Tiles = append(part.Tiles, e)
	}
	for _, a := range p.Actions {
		part := partOf(a.ID)
		part.Actions = append(part.Actions, a)
	}
	return parts, head.Directory
}

// cuts returns first and the IDs at which further parts should start, or nil if there is no need.
func (p *Page) cuts(first worlditem.ID) []worlditem.ID {
	total, count := 0, 0
	p.eachSize(func(_ worlditem.ID, size int) { total, count = total+size, count+1 })
	if total <= maxPageSize {
		return nil
	}
	entries := make([]entrySize, 0, count)
	p.eachSize(func(id worlditem.ID, size int) { entries = append(entries, entrySize{id, size}) })
	if count > len(p.Items) {
		slices.SortFunc(entries, func(a, b entrySize) int { return a.id.Compare(b.id) })
	}
	cuts, size, even := []worlditem.ID{first}, 0, total/(total/newPageSize+1)+1
	for i, e := range entries {
		full := size >= even || size > 0 && size+e.size > maxPageSize
		if full && e.id != entries[i-1].id && e.id.Compare(first) > 0 {
			cuts, size = append(cuts, e.id), 0
		}
		size += e.size
	}
	return cuts
}

// Layout passes put the keys and pages that store p as a whole record, unless p is empty.
func (p *Page) Layout(key string, put func(key string, p Page)) {
	parts, firsts := p.Split(worlditem.ID{})
	switch {
	case p.Empty():
	case parts == nil:
		put(key, *p)
	default:
		put(key, Page{Group: Group{Stamp: p.Stamp}, Directory: firsts})
		for i, part := range parts {
			put(PageKey(key, firsts[i]), part)
		}
	}
}
