package record

import (
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Fate is what has become of an item that the index lists.
type Fate uint8

// The fates.
const (
	// Kept is an item in a group's record.
	Kept Fate = iota + 1
	// Destroyed is an item gone for good, with its child groups.
	Destroyed
	// Consumed is an item that became a StackItem which no saved script holds,
	// like eaten bread. Its child groups stay, since the game may yet put it back.
	Consumed
)

// Place is a row of the index. An authored item that has one belongs to the
// profile, and its Source's copy is skipped wherever a patch puts it.
type Place struct {
	Fate  Fate
	Group wigroup.Key // if Kept
	// Holder is the item or action that holds it as a StackItem, if any.
	Holder worlditem.ID
}

// Encode returns [fate], [fate, group] or [fate, group, holder], or nil for the zero Place.
func (p Place) Encode() []byte {
	switch {
	case p.Fate == 0:
		return nil
	case p.Fate != Kept:
		return pack.Uint(pack.Array(nil, 1), uint64(p.Fate))
	case p.Holder.IsZero():
		return pack.String(pack.Uint(pack.Array(nil, 2), uint64(Kept)), p.Group.String())
	}
	return codec.AppendID(pack.String(pack.Uint(pack.Array(nil, 3), uint64(Kept)), p.Group.String()), p.Holder)
}

// OpenPlace opens and decodes a row of the index. A key with no value is the zero Place.
func (f *Framer) OpenPlace(e store.Entry) (Place, error) {
	payload, err := f.Open(e)
	if payload == nil {
		return Place{}, err
	}
	return DecodePlace(payload)
}

// DecodePlace undoes Place.Encode.
func DecodePlace(payload []byte) (p Place, err error) {
	var group string
	n, err := pack.UnmarshalList(payload, &p.Fate, &group, (*codec.ExtID)(&p.Holder))
	switch {
	case err != nil:
	case p.Fate == Kept && n > 1:
		err = p.Group.UnmarshalText([]byte(group))
	case n != 1 || p.Fate != Destroyed && p.Fate != Consumed:
		err = fmt.Errorf("fate %d with %d values is not a place", p.Fate, n)
	}
	if err != nil {
		return Place{}, damaged(err)
	}
	return p, nil
}
