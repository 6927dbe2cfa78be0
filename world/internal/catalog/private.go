package catalog

import (
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/worlditem"
)

// Public returns an item as other peers' mirrors have it: without its private fields,
// or those of the items that it holds. It may return row itself.
func (c *Catalog) Public(row codec.Row) codec.Row {
	if !c.hasPrivate {
		return row
	}
	row = row.MapHeld(c.Public)
	var s worlditem.StackItem
	flags, err := new(codec.ItemDecoder).Decode(row, &s)
	k := c.Kind(s.Kind)
	if err != nil || k == nil || !k.Table.HasPrivate() {
		return row
	}
	s.State, s.Origin = k.Table.Public(s.State), nil // a digest would give a small value away
	return codec.AppendItem(nil, &s, flags)
}
