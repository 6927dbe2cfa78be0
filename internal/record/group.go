package record

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/codec"
	"github.com/hinterland/hinterland/internal/pack"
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
}

// Action is a request that was sent to an item, and not yet delivered.
type Action struct {
	ID, Target worlditem.ID
	Name       string
	// Args is one encoded value.
	Args []byte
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
//	tile edit: [layer, x, y, set, index, flip, value, fade, offset x, offset y]
//	action:    [ID, target ID, name, args]
func (g *Group) Append(b []byte) []byte {
	b = pack.Array(pack.Int(pack.Array(b, 5), g.Stamp), len(g.Items))
	for _, row := range g.Items {
		b = append(b, row...)
	}
	b = pack.Array(b, len(g.Gone))
	for _, id := range g.Gone {
		b = codec.AppendID(b, id)
	}
	b = pack.Array(b, len(g.Tiles))
	for _, e := range g.Tiles {
		b = pack.Float(pack.Float(pack.String(pack.Array(b, 10), e.Layer), e.Center.X), e.Center.Y)
		b = pack.Int(codec.AppendTile(b, e.Fill.Tile), int64(e.Fill.Value))
		for _, v := range [...]float32{e.Fill.Fade, e.Fill.OffsetX, e.Fill.OffsetY} {
			b = pack.Float(b, float64(v))
		}
	}
	b = pack.Array(b, len(g.Actions))
	for _, a := range g.Actions {
		b = pack.String(codec.AppendID(codec.AppendID(pack.Array(b, 4), a.ID), a.Target), a.Name)
		b = append(b, a.Args...)
	}
	return b
}

// DecodeGroup undoes Group.Append. The result points into payload. A nil
// payload is an empty Group.
func DecodeGroup(payload []byte) (Group, error) {
	if payload == nil {
		return Group{}, nil
	}
	r := pack.NewReader(payload)
	wantArray(&r, 5)
	g := Group{
		Stamp:   r.Int(64),
		Items:   readList(&r, worlditem.IDSize, codec.ReadRow),
		Gone:    readList(&r, worlditem.IDSize, codec.ReadID),
		Tiles:   readList(&r, 11, readTileEdit),
		Actions: readList(&r, 2*worlditem.IDSize, readAction),
	}
	if r.End() == nil && !(ascending(g.Items, codec.Row.ID) && slices.IsSortedFunc(g.Gone, worlditem.ID.Compare)) {
		r.Fail(errors.New("its items are out of order, or doubled"))
	}
	if r.Err() != nil {
		return Group{}, damaged(r.Err())
	}
	return g, nil
}

// readList reads an array whose values take at least minSize bytes each.
func readList[T any](r *pack.Reader, minSize int, read func(*pack.Reader) T) []T {
	n := r.Array()
	if n > len(r.Rest())/minSize {
		r.Fail(fmt.Errorf("a list of %d values has only %d bytes", n, len(r.Rest())))
	}
	if n == 0 || r.Err() != nil {
		return nil
	}
	const trusted = 1 << 13 // past this many, room is made only for values that turn up
	list := make([]T, 0, min(n, trusted))
	for len(list) < n && r.Err() == nil {
		if len(list) == cap(list) {
			list = slices.Grow(list, min(n-len(list), 7*len(list)))
		}
		list = append(list, read(r))
	}
	return list
}

func readTileEdit(r *pack.Reader) TileEdit {
	wantArray(r, 10)
	return TileEdit{
		Layer:  string(r.Text()),
		Center: worlditem.Vec{X: r.Float(), Y: r.Float()},
		Fill: tile.Fill{
			Tile: codec.ReadTile(r), Value: int32(r.Int(32)),
			Fade: float32(r.Float()), OffsetX: float32(r.Float()), OffsetY: float32(r.Float()),
		},
	}
}

func readAction(r *pack.Reader) Action {
	wantArray(r, 4)
	return Action{ID: codec.ReadID(r), Target: codec.ReadID(r), Name: string(r.Text()), Args: r.Raw()}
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

// OpenGroup opens and decodes an entry. A key with no value is an empty Group.
func (f *Framer) OpenGroup(e store.Entry) (Group, error) {
	payload, err := f.Open(e)
	if err != nil {
		return Group{}, err
	}
	return DecodeGroup(payload)
}
