// Package patch describes one byte string by its differences from another.
//
// A patch is a list of edits, each three unsigned varints and some bytes: how
// many bytes to keep, how many to drop, how many to insert, and those. What
// follows the last edit is kept.
package patch

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// worthKeeping is the shortest run of equal bytes that pays for a new edit.
const worthKeeping = 4

// Append adds the patch from old to next to dst. It gives up, returning false,
// if the patch would be longer than limit.
func Append(dst, old, next []byte, limit int) ([]byte, bool) {
	limit += len(dst)
	for len(old) > 0 && len(next) > 0 && old[len(old)-1] == next[len(next)-1] {
		old, next = old[:len(old)-1], next[:len(next)-1]
	}
	for len(old) > 0 || len(next) > 0 {
		keep := 0
		for keep < min(len(old), len(next)) && old[keep] == next[keep] {
			keep++
		}
		old, next = old[keep:], next[keep:]
		drop, insert := differing(old, next)
		for _, n := range [...]int{keep, drop, insert} {
			dst = binary.AppendUvarint(dst, uint64(n))
		}
		if len(dst)+insert > limit {
			return dst, false
		}
		dst = append(dst, next[:insert]...)
		old, next = old[drop:], next[insert:]
	}
	return dst, true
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

// Apply returns a new slice, of at most limit bytes, that is old with the patch.
func Apply(old, patch []byte, limit int) ([]byte, error) {
	next := make([]byte, 0, len(old)+len(patch))
	for len(patch) > 0 {
		var edit [3]uint64
		for i := range edit {
			v, n := binary.Uvarint(patch)
			if n <= 0 {
				return nil, errors.New("a patch ends in the middle of an edit")
			}
			edit[i], patch = v, patch[n:]
		}
		keep, drop, insert := edit[0], edit[1], edit[2]
		if keep > uint64(len(old)) || drop > uint64(len(old))-keep || insert > uint64(len(patch)) {
			return nil, errors.New("a patch reaches past the end of its data")
		}
		next = append(append(next, old[:keep]...), patch[:insert]...)
		old, patch = old[keep+drop:], patch[insert:]
	}
	if size := len(next) + len(old); size > limit {
		return nil, fmt.Errorf("a patch makes %d bytes: the limit is %d", size, limit)
	}
	return append(next, old...), nil
}
