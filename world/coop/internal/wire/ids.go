package wire

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// maxIDs bounds a list of IDs.
const maxIDs = 1 << 22

// IDs is a list in which the items of a generated chunk take about a byte each.
type IDs []worlditem.ID

// MarshalBinary writes each ID as a uvarint: how far it follows the one before, or 0
// and then its 16 bytes.
func (ids IDs) MarshalBinary() (packed []byte, _ error) {
	var last [worlditem.IDSize]byte
	for _, id := range ids {
		b := id.Bytes()
		step := binary.BigEndian.Uint64(b[8:]) - binary.BigEndian.Uint64(last[8:])
		if [8]byte(b[:]) == [8]byte(last[:]) && step != 0 {
			packed = binary.AppendUvarint(packed, step)
		} else {
			packed = append(append(packed, 0), b[:]...)
		}
		last = b
	}
	return packed, nil
}

// UnmarshalBinary appends the IDs that MarshalBinary wrote.
func (ids *IDs) UnmarshalBinary(packed []byte) error {
	var b [worlditem.IDSize]byte
	for len(packed) > 0 {
		step, n := binary.Uvarint(packed)
		switch {
		case n <= 0 || step == 0 && len(packed) < n+len(b) || len(*ids) == maxIDs:
			return errors.New("a list of IDs is malformed or too long")
		case step == 0:
			n += copy(b[:], packed[n:])
		default:
			binary.BigEndian.PutUint64(b[8:], binary.BigEndian.Uint64(b[8:])+step)
		}
		*ids, packed = append(*ids, worlditem.IDFromBytes(b)), packed[n:]
	}
	return nil
}

// SortedKeys orders a map's groups, so that what is sent about them replays exactly.
func SortedKeys[V any](m map[wigroup.Key]V) []wigroup.Key {
	return slices.SortedFunc(maps.Keys(m), func(a, b wigroup.Key) int { return cmp.Compare(a.String(), b.String()) })
}
