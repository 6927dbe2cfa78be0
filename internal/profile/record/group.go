package record

import (
	"errors"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Group is what a profile holds of one group: only what was touched.
type Group struct {
	// Stamp is the tick of the last commit that changed it.
	Stamp int64
	// Items are in order of ID.
	Items []codec.Row
	// Gone lists, in order, the authored items that have left it.
	Gone    []worlditem.ID
	Tiles   []TileEdit
	Actions []Action
}

// TileEdit replaces whatever a layer has in one cell.
type TileEdit struct {
	Layer string
	// Center is the middle of the cell, which outlasts a change to the grid's origin.
	Center worlditem.Vec
	Fill   tile.Fill
	// Restored, in place of a Fill, undoes the edit of the cell. It stays in a record only while
	// another branch, or the damaged record behind an overflow, may still have that edit.
	Restored bool
}

// Empty reports whether there is nothing to save.
func (g *Group) Empty() bool { return len(g.Items)+len(g.Gone)+len(g.Tiles)+len(g.Actions) == 0 }

// Find returns the index in Items of an item.
func (g *Group) Find(id worlditem.ID) (int, bool) {
	return slices.BinarySearchFunc(g.Items, id, func(row codec.Row, id worlditem.ID) int { return row.ID().Compare(id) })
}

// Walk calls visit for every item of the record, including those that other
// items and actions hold. The holder of the rest is zero.
func (g *Group) Walk(visit func(item codec.Row, holder worlditem.ID)) {
	for _, row := range g.Items {
		visit(row, worlditem.ID{})
		row.Nested(visit)
	}
	for _, a := range g.Actions {
		codec.FindItems(a.Args, a.ID, visit)
	}
}

// Append encodes g as
//
//	[stamp, [item...], [gone ID...], [tile edit...], [action...]]
func (g *Group) Append(b []byte) []byte { return g.appendValues(pack.Array(b, 5)) }

func (g *Group) appendValues(b []byte) []byte {
	b = pack.Array(pack.Int(b, g.Stamp), len(g.Items))
	for _, row := range g.Items {
		b = append(b, row...)
	}
	b = pack.Array(b, len(g.Gone))
	for _, id := range g.Gone {
		b = codec.AppendID(b, id)
	}
	b = pack.Array(b, len(g.Tiles))
	for _, e := range g.Tiles {
		b = e.Append(b)
	}
	b = pack.Array(b, len(g.Actions))
	for _, a := range g.Actions {
		b = a.Append(b)
	}
	return b
}

// DecodeGroup undoes Group.Append. The result points into payload. A nil
// payload is an empty Group.
func DecodeGroup(payload []byte) (Group, error) {
	p, err := DecodePage(payload, Contents)
	return p.Group, err
}

func readGroupValues(r *pack.Reader) Group {
	g := Group{
		Stamp:   r.Int(64),
		Items:   pack.List(r, worlditem.IDSize, codec.ReadRow),
		Gone:    pack.List(r, worlditem.IDSize, codec.ReadID),
		Tiles:   pack.List(r, 4, ReadTileEdit),
		Actions: pack.List(r, 2*worlditem.IDSize, ReadAction),
	}
	if r.Err() == nil && (!ascending(g.Items, codec.Row.ID) || !slices.IsSortedFunc(g.Gone, worlditem.ID.Compare)) {
		r.Fail(errors.New("its items are out of order, or doubled"))
	}
	return g
}

// Append encodes e as [layer, x, y, set, index, flip, value, fade, offset x, offset y], or if it is Restored as [layer, x, y].
func (e TileEdit) Append(b []byte) []byte {
	if e.Restored {
		return e.appendCell(pack.Array(b, 3))
	}
	b = e.appendCell(pack.Array(b, 10))
	b = pack.Int(codec.AppendTile(b, e.Fill.Tile), int64(e.Fill.Value))
	for _, v := range [...]float32{e.Fill.Fade, e.Fill.OffsetX, e.Fill.OffsetY} {
		b = pack.Float(b, float64(v))
	}
	return b
}

func (e TileEdit) appendCell(b []byte) []byte {
	return pack.Float(pack.Float(pack.String(b, e.Layer), e.Center.X), e.Center.Y)
}

// ReadTileEdit undoes TileEdit.Append.
func ReadTileEdit(r *pack.Reader) TileEdit {
	restored := wantArrayOf(r, 10, 3)
	e := TileEdit{Layer: string(r.Text()), Center: worlditem.Vec{X: r.Float(), Y: r.Float()}, Restored: restored}
	if !restored {
		e.Fill = tile.Fill{
			Tile: codec.ReadTile(r), Value: int32(r.Int(32)),
			Fade: float32(r.Float()), OffsetX: float32(r.Float()), OffsetY: float32(r.Float()),
		}
	}
	return e
}

func ascending[T any](list []T, idOf func(T) worlditem.ID) bool {
	var last worlditem.ID
	for _, v := range list {
		id := idOf(v)
		if id.Compare(last) <= 0 {
			return false
		}
		last = id
	}
	return true
}

// OpenGroup returns what one entry holds of a group: all of a small one, or one page of a large one.
func (f *Framer) OpenGroup(e store.Entry) (Group, error) {
	p, err := f.OpenPage(e, Contents)
	return p.Group, err
}
