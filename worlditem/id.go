// Package worlditem says what a thing in the world is, as plain data: its
// identity, place, look, radii and saved form. Package world brings it to life.
package worlditem

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
)

// ID names an item for ever: it survives saves, moves and containers, and is
// never reused. The zero ID names nothing.
type ID struct{ hi, lo uint64 }

// IDSize is the length of an ID's binary form.
const IDSize = 16

const authoredBit = 1 << 63

// AuthoredID derives an ID from a key that the content keeps stable across
// edits, such as an editor's own identifier for the object.
func AuthoredID(key string) ID {
	sum := sha256.Sum256([]byte(key))
	id := IDFromBytes([IDSize]byte(sum[:]))
	id.hi |= authoredBit
	return id
}

// Sub derives the authored ID of the nth thing that belongs to id, such as a
// tree in a generated chunk. Siblings sort together, which keeps saves compact.
func (id ID) Sub(n uint64) ID {
	return ID{mix(id.hi^mix(id.lo+1)) | authoredBit, n}
}

// mix is the SplitMix64 finaliser. Saved IDs depend on it: it cannot change.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Minter makes the IDs of items created during play.
type Minter struct{ last ID }

// NewMinter starts a sequence. Each run must pass its own random number.
func NewMinter(random uint64) Minter { return Minter{ID{hi: random &^ authoredBit}} }

// Next returns an ID that this Minter has not returned before.
func (m *Minter) Next() ID {
	m.last.lo++
	return m.last
}

// IsZero reports whether id names nothing.
func (id ID) IsZero() bool { return id == ID{} }

// Authored reports whether id comes from content rather than from play.
func (id ID) Authored() bool { return id.hi&authoredBit != 0 }

// Compare orders IDs as their binary and text forms sort.
func (id ID) Compare(other ID) int {
	if id.hi != other.hi {
		return cmp.Compare(id.hi, other.hi)
	}
	return cmp.Compare(id.lo, other.lo)
}

// Bytes returns the binary form.
func (id ID) Bytes() (b [IDSize]byte) {
	binary.BigEndian.PutUint64(b[:8], id.hi)
	binary.BigEndian.PutUint64(b[8:], id.lo)
	return b
}

// IDFromBytes undoes ID.Bytes.
func IDFromBytes(b [IDSize]byte) ID {
	return ID{binary.BigEndian.Uint64(b[:8]), binary.BigEndian.Uint64(b[8:])}
}

// String returns 32 hexadecimal digits.
func (id ID) String() string {
	b := id.Bytes()
	return hex.EncodeToString(b[:])
}

// ParseID undoes ID.String.
func ParseID(s string) (ID, error) {
	var b [IDSize]byte
	if len(s) == 2*IDSize {
		if _, err := hex.Decode(b[:], []byte(s)); err == nil {
			return IDFromBytes(b), nil
		}
	}
	return ID{}, fmt.Errorf("item ID %.40q is not 32 hexadecimal digits", s)
}

// MarshalText writes the form of ID.String.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText reads the form of ID.String.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}

// Ref is a saved reference to an item whose whereabouts the profile tracks, so
// that a look-up can tell unloaded from destroyed. The zero Ref refers to nothing.
type Ref struct{ ID ID }

// Handle is a cheap, checked reference to a live item. It goes stale when the
// item unloads, and is never saved. The zero Handle is always stale.
type Handle struct {
	// Slot is small and dense, so it can index a game's own arrays.
	Slot uint32
	// Gen tells apart the items that have used the slot.
	Gen uint32
}
