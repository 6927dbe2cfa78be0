package codec

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// Extension tags. Because items have one of their own, a tool can find them
// inside any game's scripts.
const (
	TagID   = 1
	TagItem = 2
	// TagOrigin is found only directly inside an item.
	TagOrigin = 3
)

// Flags describe an item's standing in the group whose record holds it.
type Flags uint8

// The flags that callers set. The others say which optional parts follow.
const (
	// Native marks an authored item that has never left its first group.
	Native Flags = 1 << iota
	// Posted marks an item sent to a group that was not loaded. It is renamed on arrival if its name is taken.
	Posted

	tracked
	hasRadius
	hasLook
	hasTimers
	hasProps
)

// An item is extension 2. Its payload is the 16 bytes of its ID and then these values:
//
//	flags, kind, name base (nil if the same as kind), name ordinal,
//	space, x, y, stamp, seen minus stamp,
//	radius                                                          if hasRadius
//	[minX, minY, maxX, maxY, rotation, layer, set, index, flip, fade] if hasLook
//	timers, as timers.go describes                                  if hasTimers
//	{property: value}                                               if hasProps
//	extension 4, as seat.go describes                               if it has a Seat
//	extension 3, as package origin describes                        if it has an Origin
//	{script: {field: value}}                                        unless the payload ends first

// AppendItem appends s, with its State.
func AppendItem(b []byte, s *worlditem.StackItem, flags Flags) []byte {
	b, mark := BeginItem(b, s, flags)
	return pack.EndExt(append(b, s.State...), mark)
}

// BeginItem appends all of s but its State. The caller appends that, and then
// calls pack.EndExt with the mark.
func BeginItem(b []byte, s *worlditem.StackItem, flags Flags) (_ []byte, mark int) {
	b, mark = pack.BeginExt(b, TagItem)
	id := s.ID.Bytes()
	b = append(b, id[:]...)
	flags |= flagIf(s.Tracked, tracked) | flagIf(s.Radius != 0, hasRadius) | flagIf(s.Look != nil, hasLook) |
		flagIf(keepsTime(s), hasTimers) | flagIf(len(s.Props) > 0, hasProps)
	b = pack.String(pack.Uint(b, uint64(flags)), s.Kind)
	if s.Name.Base == s.Kind {
		b = pack.Nil(b)
	} else {
		b = pack.String(b, s.Name.Base)
	}
	b = pack.String(pack.Uint(b, uint64(s.Name.Ordinal)), s.Pos.Space)
	b = pack.Float(pack.Float(b, s.Pos.X), s.Pos.Y)
	b = pack.Int(pack.Int(b, s.Stamp), s.Seen-s.Stamp)
	if s.Radius != 0 {
		b = pack.Float(b, s.Radius)
	}
	if s.Look != nil {
		b = AppendLook(b, s.Look)
	}
	if flags&hasTimers != 0 {
		b = appendTimers(b, s)
	}
	b = append(b, s.Props...)
	if s.Seat != nil {
		b = appendSeat(b, s.Seat)
	}
	if len(s.Origin) > 0 {
		b = append(pack.Ext(b, TagOrigin, len(s.Origin)), s.Origin...)
	}
	return b, mark
}

func flagIf(set bool, f Flags) Flags {
	if set {
		return f
	}
	return 0
}

// AppendLook appends a look as one array.
func AppendLook(b []byte, l *worlditem.Look) []byte {
	b = pack.Array(b, 10)
	for _, v := range [...]float64{l.Bounds.Min.X, l.Bounds.Min.Y, l.Bounds.Max.X, l.Bounds.Max.Y, l.Rotation} {
		b = pack.Float(b, v)
	}
	return pack.Float(AppendTile(pack.Int(b, int64(l.Layer)), l.Tile), float64(l.Fade))
}

// AppendTile appends a tile as three values.
func AppendTile(b []byte, t worlditem.Tile) []byte {
	return pack.Uint(pack.Int(pack.String(b, t.Set), int64(t.Index)), uint64(t.Flip))
}

// ReadTile undoes AppendTile.
func ReadTile(r *pack.Reader) worlditem.Tile {
	return worlditem.Tile{Set: string(r.Text()), Index: int32(r.Int(32)), Flip: worlditem.Flip(r.Uint(8))}
}

// AppendID appends an ID.
func AppendID(b []byte, id worlditem.ID) []byte { return pack.Ext16(b, TagID, id.Bytes()) }

// ReadID reads an ID.
func ReadID(r *pack.Reader) worlditem.ID {
	id, ok := IDOf(r.Next())
	if !ok {
		r.Fail(errors.New("found something else where an item ID should be"))
	}
	return id
}

// ExtID is an ID that the msgpack library writes as AppendID does.
type ExtID worlditem.ID

// MarshalMsgpack implements msgpack.Marshaler.
func (id ExtID) MarshalMsgpack() ([]byte, error) { return AppendID(nil, worlditem.ID(id)), nil }

// UnmarshalMsgpack implements msgpack.Unmarshaler.
func (id *ExtID) UnmarshalMsgpack(data []byte) error {
	r := pack.NewReader(data)
	*id = ExtID(ReadID(&r))
	return r.End()
}

// IDOf returns the ID that t is, if it is one.
func IDOf(t pack.Token) (worlditem.ID, bool) {
	if t.Kind != pack.KindExt || t.Tag != TagID || len(t.Data) != worlditem.IDSize {
		return worlditem.ID{}, false
	}
	return worlditem.IDFromBytes([worlditem.IDSize]byte(t.Data)), true
}

// Row is one encoded item, at least long enough to hold an ID and flags.
type Row []byte

// ReadRow reads an item without decoding it.
func ReadRow(r *pack.Reader) Row {
	start := r.Rest()
	if len(start) > 2 && start[0] == shortExt && start[1] > worlditem.IDSize && start[2] == TagItem {
		return r.Take(3 + uint64(start[1]))
	}
	t, row := r.NextRaw()
	if !IsItem(t) {
		r.Fail(errors.New("found something else where an item should be"))
		return nil
	}
	return row
}

// IsItem reports whether t is an item. Its Data then starts with the item's ID.
func IsItem(t pack.Token) bool {
	return t.Kind == pack.KindExt && t.Tag == TagItem && len(t.Data) > worlditem.IDSize
}

// shortExt begins an extension value of up to 255 bytes, as most items are.
// Without the case for it, saving takes 55% longer.
const shortExt = 0xc7

func (row Row) payload() []byte {
	if row[0] == shortExt {
		return row[3 : 3+int(row[1])]
	}
	return pack.Peek(row).Data
}

// ID returns the item's ID.
func (row Row) ID() worlditem.ID { return worlditem.IDFromBytes([worlditem.IDSize]byte(row.payload())) }

// Is reports whether the item has a flag.
func (row Row) Is(flag Flags) bool { return Flags(row.payload()[worlditem.IDSize])&flag != 0 }

// HasLook reports whether the item has a look of its own.
func (row Row) HasLook() bool { return row.Is(hasLook) }

// Indexed reports whether the profile's index has a row for the item.
func (row Row) Indexed() bool {
	p := row.payload()
	return Flags(p[worlditem.IDSize])&tracked != 0 || worlditem.IDFromBytes([worlditem.IDSize]byte(p)).Authored()
}

// Track returns a copy of the item that is Indexed.
func (row Row) Track() Row {
	row = slices.Clone(row)
	row.payload()[worlditem.IDSize] |= byte(tracked)
	return row
}

// Holds reports whether there is an item inside this one.
func (row Row) Holds() (holds bool) {
	if MayHoldItem(row.payload()[worlditem.IDSize:]) {
		row.Nested(func(Row, worlditem.ID) { holds = true })
	}
	return holds
}

// Nested calls visit for every item inside this one, at any depth, containers first.
func (row Row) Nested(visit func(item Row, holder worlditem.ID)) {
	FindItems(row.payload()[worlditem.IDSize:], row.ID(), visit)
}

// FindItems calls visit for every item in a sequence of values that belongs to
// holder, and for the items inside those. It stops at anything malformed.
func FindItems(values []byte, holder worlditem.ID, visit func(item Row, holder worlditem.ID)) {
	type level struct {
		rest   []byte
		holder worlditem.ID
	}
	if !MayHoldItem(values) {
		return
	}
	var outer []level
	for r := pack.NewReader(values); ; {
		for len(r.Rest()) == 0 {
			if len(outer) == 0 {
				return
			}
			top := outer[len(outer)-1]
			r, holder, outer = pack.NewReader(top.rest), top.holder, outer[:len(outer)-1]
		}
		if t, raw := r.NextRaw(); IsItem(t) {
			row := Row(raw)
			visit(row, holder)
			outer = append(outer, level{r.Rest(), holder})
			r, holder = pack.NewReader(t.Data[worlditem.IDSize:]), row.ID()
		}
	}
}

// MayHoldItem looks for the bytes that begin an item, which most items lack.
// Reading the values instead makes saving take nearly three times as long.
func MayHoldItem(values []byte) bool {
	for i := 0; ; i++ {
		n := bytes.IndexByte(values[i:], TagItem)
		if n < 0 {
			return false
		}
		i += n
		if i >= 2 && values[i-2] == shortExt || i >= 3 && values[i-3] == shortExt+1 || i >= 5 && values[i-5] == shortExt+2 {
			return true
		}
	}
}

// ItemDecoder decodes rows, sharing the strings and Looks that repeat among
// them. The zero value is ready to use.
type ItemDecoder struct {
	words   *Words
	strings map[string]string
	looks   map[string]*worlditem.Look
}

// Decode fills s from a row. Its Props, State and Origin point into the row.
func (d *ItemDecoder) Decode(row Row, s *worlditem.StackItem) (Flags, error) {
	payload := row.payload()
	if flags, ok := d.quick(payload, s); ok {
		return flags, nil
	}
	return d.decode(payload, s)
}

func (d *ItemDecoder) decode(payload []byte, s *worlditem.StackItem) (Flags, error) {
	*s = worlditem.StackItem{ID: worlditem.IDFromBytes([worlditem.IDSize]byte(payload))}
	r := pack.NewReader(payload[worlditem.IDSize:])
	flags := Flags(r.Uint(7))
	s.Tracked = flags&tracked != 0
	s.Kind = d.text(&r)
	s.Name.Base = s.Kind
	if !r.SkipNil() {
		s.Name.Base = d.text(&r)
	}
	s.Name.Ordinal = uint32(r.Uint(24))
	s.Pos = worlditem.Pos{Space: d.text(&r), X: r.Float(), Y: r.Float()}
	s.Stamp = r.Int(64)
	s.Seen = s.Stamp + r.Int(64)
	if flags&hasRadius != 0 {
		s.Radius = r.Float()
	}
	if flags&hasLook != 0 {
		s.Look = d.look(&r)
	}
	if flags&hasTimers != 0 {
		d.readTimers(&r, s)
	}
	if flags&hasProps != 0 {
		s.Props = r.Raw()
	}
	seat, rest := splitSeat(r.Rest())
	s.Seat = seat
	s.Origin, s.State = splitOrigin(rest)
	if err := r.Err(); err != nil {
		return 0, fmt.Errorf("item %v: %w", s.ID, err)
	}
	return flags & (Native | Posted), nil
}

// splitOrigin parts what follows an item's properties.
func splitOrigin(rest []byte) (origin, state []byte) {
	if len(rest) > 2 && rest[0] == shortExt && rest[2] == TagOrigin && int(rest[1]) <= len(rest)-3 {
		end := 3 + int(rest[1])
		origin, rest = rest[3:end:end], rest[end:]
	} else if len(rest) > 0 && (rest[0] == shortExt+1 || rest[0] == shortExt+2) {
		r := pack.NewReader(rest)
		if t := r.Next(); t.Tag == TagOrigin && r.Err() == nil {
			origin, rest = slices.Clip(t.Data), r.Rest()
		}
	}
	if len(rest) == 0 {
		return origin, nil
	}
	return origin, rest
}

// decodeOwned is decode for an item that outlives its input.
func (d *ItemDecoder) decodeOwned(payload []byte, s *worlditem.StackItem) error {
	_, err := d.decode(payload, s)
	s.Props, s.State, s.Origin = bytes.Clone(s.Props), bytes.Clone(s.State), bytes.Clone(s.Origin)
	return err
}

func (d *ItemDecoder) text(r *pack.Reader) string {
	b := r.Text()
	if len(b) == 0 {
		return ""
	}
	s, ok := d.strings[string(b)]
	if !ok {
		if d.strings == nil {
			d.strings = make(map[string]string)
		}
		s = string(b)
		d.strings[s] = s
	}
	return s
}

func (d *ItemDecoder) look(outer *pack.Reader) *worlditem.Look {
	raw := outer.Raw()
	if l := d.looks[string(raw)]; l != nil {
		return l
	}
	r := pack.NewReader(raw)
	r.Array()
	l := &worlditem.Look{
		Bounds:   worlditem.Rect{Min: worlditem.Vec{X: r.Float(), Y: r.Float()}, Max: worlditem.Vec{X: r.Float(), Y: r.Float()}},
		Rotation: r.Float(), Layer: int32(r.Int(32)), Tile: ReadTile(&r), Fade: float32(r.Float()),
	}
	if err := r.End(); err != nil {
		outer.Fail(fmt.Errorf("look: %w", err))
		return nil
	}
	if d.looks == nil {
		d.looks = make(map[string]*worlditem.Look)
	}
	d.looks[string(raw)] = l
	return l
}
