// Package origin is how a saved item tells what play has changed in it.
//
// An item is saved whole, along with digests of the values that it was given: by its
// kind's defaults, and by the content if it is authored. A value that still matches its
// digest is not play's, so a patch may replace it. Nothing is compared while the game runs.
package origin

import (
	"encoding/binary"
	"hash/crc32"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Origin is what worlditem.StackItem.Origin holds. An item with none, as all of
// format 1 are, has no digests, so everything in it counts as changed.
type Origin struct {
	// Kind is a fingerprint of the kind that the digests were made with.
	Kind uint32
	// Fields has a Digest for each field of its scripts that is still as it was given.
	Fields Digests
	// Look has those of the parts of its own look. It is empty while it uses its kind's.
	Look Digests
	// Home is nil unless the item is authored.
	Home *Home
}

// Home is where the content had an item, when that was last looked at.
type Home struct {
	// Revision stands for the version of the content then.
	Revision uint32
	// Lost is set if the content no longer had the item anywhere.
	Lost bool
	// Pos and Radius are as authored. Play has changed the item's if they differ.
	Pos    worlditem.Pos
	Radius float64
	// Level is that of its chunk, if Group is zero.
	Level uint8
	Group wigroup.Key
	// The owner of Group, as its Source must be told of it. Its Props are encoded.
	OwnerKind  string
	OwnerPos   worlditem.Pos
	OwnerProps []byte
}

// Is reports whether an item in a group is in the one that it was authored in. All chunks count as one.
func (h *Home) Is(group wigroup.Key) bool {
	if h.Group.IsZero() {
		return group.Class == wigroup.Chunk
	}
	return group == h.Group
}

// Digests are 4 bytes each, big-endian. The lowest bit of one is set if the content gave the value.
type Digests []byte

// Digest returns that of a value in its place, such as a script and a field.
func Digest(place, name string, value []byte) uint32 {
	sum := crc32.ChecksumIEEE(pack.String(pack.String(nil, place), name))
	return crc32.Update(sum, crc32.IEEETable, value) &^ 1
}

// Add appends a Digest.
func (d Digests) Add(digest uint32, fromContent bool) Digests {
	if fromContent {
		digest |= 1
	}
	return binary.BigEndian.AppendUint32(d, digest)
}

// Find reports whether d has a Digest, and whether the content gave that value.
func (d Digests) Find(digest uint32) (found, fromContent bool) {
	for ; len(d) >= 4; d = d[4:] {
		if v := binary.BigEndian.Uint32(d); v&^1 == digest {
			return true, v&1 != 0
		}
	}
	return false, false
}

// Encode returns the fingerprint in 4 bytes, and then these values, up to the last that is needed:
//
//	field digests, look digests,
//	revision, lost, space, x, y, radius, level,
//	group, owner's kind, owner's space, x, y, owner's properties
func (o *Origin) Encode() []byte {
	b := pack.Bytes(binary.BigEndian.AppendUint32(nil, o.Kind), o.Fields)
	h := o.Home
	if len(o.Look) > 0 || h != nil {
		b = pack.Bytes(b, o.Look)
	}
	if h == nil {
		return b
	}
	b = appendPos(pack.Bool(pack.Uint(b, uint64(h.Revision)), h.Lost), h.Pos)
	b = pack.Uint(pack.Float(b, h.Radius), uint64(h.Level))
	if h.Group.IsZero() {
		return b
	}
	b = pack.String(pack.String(b, h.Group.String()), h.OwnerKind)
	return pack.Bytes(appendPos(b, h.OwnerPos), h.OwnerProps)
}

func appendPos(b []byte, p worlditem.Pos) []byte {
	return pack.Float(pack.Float(pack.String(b, p.Space), p.X), p.Y)
}

// Decode undoes Encode. The result points into b. Ok is false if b is empty or malformed.
func Decode(b []byte) (o Origin, ok bool) {
	if len(b) <= 4 {
		return o, false
	}
	r := pack.NewReader(b[4:])
	o.Kind, o.Fields = binary.BigEndian.Uint32(b), slices.Clip(r.Bytes())
	if len(r.Rest()) > 0 {
		o.Look = slices.Clip(r.Bytes())
	}
	if len(r.Rest()) > 0 {
		o.Home = &Home{Revision: uint32(r.Uint(32)), Lost: r.Bool(), Pos: readPos(&r), Radius: r.Float(), Level: uint8(r.Uint(8))}
	}
	if h := o.Home; len(r.Rest()) > 0 {
		if err := h.Group.UnmarshalText(r.Text()); err != nil {
			r.Fail(err)
		}
		h.OwnerKind, h.OwnerPos, h.OwnerProps = string(r.Text()), readPos(&r), r.Bytes()
	}
	if r.End() != nil {
		return Origin{}, false
	}
	return o, true
}

func readPos(r *pack.Reader) worlditem.Pos {
	p := worlditem.Pos{Space: string(r.Text()), X: r.Float(), Y: r.Float()}
	if err := p.Check(); err != nil {
		r.Fail(err)
	}
	return p
}

// Move returns an encoded Origin whose authored positions have been passed through
// move. Whatever moves an item along with its content must do this too, or play would
// seem to have moved it.
func Move(encoded []byte, move func(worlditem.Pos) worlditem.Pos) []byte {
	o, ok := Decode(encoded)
	if !ok || o.Home == nil {
		return encoded
	}
	o.Home.Pos = move(o.Home.Pos)
	if o.Home.Group.Class == wigroup.Child {
		o.Home.OwnerPos = move(o.Home.OwnerPos)
	}
	return o.Encode()
}
