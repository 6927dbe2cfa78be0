// Package patch describes one byte string by its differences from another.
package patch

import (
	"encoding/binary"
	"errors"
)

// worthKeeping is the shortest run of equal bytes that pays for a new edit.
const worthKeeping = 4

// Patch leads from one byte string to another.
type Patch struct {
	// Edits are each three unsigned varints: how many bytes to keep, how many to
	// drop and how many to insert. What follows the last edit is kept.
	Edits []byte
	// Inserted has the new bytes of all the edits.
	Inserted []byte
}

// Make makes p the patch from old to next. It gives up, returning false, if that would
// be longer than limit.
func (p *Patch) Make(old, next []byte, limit int) bool {
	p.Edits, p.Inserted = p.Edits[:0], p.Inserted[:0]
	for len(old) >= 8 && len(next) >= 8 && [8]byte(old[len(old)-8:]) == [8]byte(next[len(next)-8:]) {
		old, next = old[:len(old)-8], next[:len(next)-8]
	}
	for len(old) > 0 && len(next) > 0 && old[len(old)-1] == next[len(next)-1] {
		old, next = old[:len(old)-1], next[:len(next)-1]
	}
	for len(old) > 0 || len(next) > 0 {
		keep := 0
		for keep+8 <= min(len(old), len(next)) && [8]byte(old[keep:]) == [8]byte(next[keep:]) {
			keep += 8
		}
		for keep < min(len(old), len(next)) && old[keep] == next[keep] {
			keep++
		}
		old, next = old[keep:], next[keep:]
		drop, insert := differing(old, next)
		for _, n := range [...]int{keep, drop, insert} {
			p.Edits = binary.AppendUvarint(p.Edits, uint64(n))
		}
		if len(p.Edits)+len(p.Inserted)+insert > limit {
			return false
		}
		p.Inserted = append(p.Inserted, next[:insert]...)
		old, next = old[drop:], next[insert:]
	}
	return true
}

// differing returns how much of a and of b comes before they agree again.
func differing(a, b []byte) (int, int) {
	equal := 0
	for i := range min(len(a), len(b)) {
		equal++
		if a[i] != b[i] {
			equal = 0
		}
		if equal == worthKeeping {
			return i + 1 - equal, i + 1 - equal
		}
	}
	return len(a), len(b)
}

// Apply returns a new slice that is old with the edits. It calls read to fill
// each run of inserted bytes, of which there may be limit in all.
func Apply(old, edits []byte, limit int, read func([]byte)) ([]byte, error) {
	next := make([]byte, 0, len(old)+len(edits))
	for len(edits) > 0 {
		var edit [3]uint64
		for i := range edit {
			v, n := binary.Uvarint(edits)
			if n <= 0 {
				return nil, errors.New("a patch ends in the middle of an edit")
			}
			edit[i], edits = v, edits[n:]
		}
		keep, drop, insert := edit[0], edit[1], edit[2]
		if keep > uint64(len(old)) || drop > uint64(len(old))-keep || insert > uint64(limit) {
			return nil, errors.New("a patch reaches past the end of its data")
		}
		next = append(append(next, old[:keep]...), make([]byte, insert)...)
		read(next[len(next)-int(insert):])
		old, limit = old[keep+drop:], limit-int(insert)
	}
	return append(next, old...), nil
}
