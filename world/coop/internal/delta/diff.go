package delta

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// A diff is a list of steps. Each is a run of new bytes, and then a uvarint count of bytes to
// copy from the old version. A count of 0 ends the list. After any other comes a varint: where
// the copy starts, less where the last one ended. A run is a uvarint length and its bytes.

const (
	// block is the shortest copy, and the step at which the old version is indexed.
	block = 16
	// nearby is how far to look around where the last long copy would have gone on.
	nearby = 8
	// long is the length from which a copy is taken to be no coincidence.
	long = 16 * block
)

// differ has the memory that diffs are made with.
type differ struct {
	index []int32 // places of old blocks, by hash
}

func (d *differ) append(b, old, next []byte) []byte {
	d.index = d.index[:0]
	var written, copied, shift int // the last is from a place in next to the likely one in old
	for at, misses := 0, 0; at+block <= len(next) && len(old) >= block; {
		from, n := d.match(old, next, at, shift, misses)
		if n == 0 {
			misses++
			at += 1 + misses/(4*block)*2 // odd strides hurry over what is new, and still meet a block's start
			continue
		}
		for at > written && from > 0 && old[from-1] == next[at-1] {
			at, from, n = at-1, from-1, n+1
		}
		b = binary.AppendVarint(binary.AppendUvarint(appendRun(b, next[written:at]), uint64(n)), int64(from-copied))
		if n >= long {
			shift = from - at
		}
		at, misses = at+n, 0
		written, copied = at, from+n
	}
	return append(appendRun(b, next[written:]), 0)
}

// match finds the old bytes that next has at a place, if there is at least a block of them.
func (d *differ) match(old, next []byte, at, shift, misses int) (from, n int) {
	head := [block]byte(next[at:])
	try := func(place int) {
		if place >= 0 && place+block <= len(old) && [block]byte(old[place:]) == head {
			if same := commonPrefix(old[place:], next[at:]); same > n {
				from, n = place, same
			}
		}
	}
	try(at + shift)
	try(at + len(old) - len(next))
	for off := 1; off <= nearby && misses < 4*block && n < long; off++ {
		try(at + shift + off)
		try(at + shift - off)
	}
	if n == 0 && misses >= 4*block { // most changes are shorter, and so need no index
		try(int(*d.slot(old, head[:])))
	}
	return from, n
}

// slot returns the index's entry for a block, and makes the index if need be.
func (d *differ) slot(old, data []byte) *int32 {
	if len(d.index) == 0 {
		size := 2 << bits.Len(uint(len(old)/block))
		d.index = slices.Grow(d.index, size)[:size]
		clear(d.index)
		for at := len(old)/block*block - block; at >= 0; at -= block {
			*d.slot(old, old[at:]) = int32(at)
		}
	}
	const mix = 0x9e3779b97f4a7c15
	hash := (binary.LittleEndian.Uint64(data)*mix>>7 ^ binary.LittleEndian.Uint64(data[8:])) * mix
	return &d.index[hash>>32&uint64(len(d.index)-1)]
}

func commonPrefix(a, b []byte) (n int) {
	size := min(len(a), len(b))
	for n+long <= size && bytes.Equal(a[n:n+long], b[n:n+long]) {
		n += long
	}
	for n < size && a[n] == b[n] {
		n++
	}
	return n
}

func appendRun(b, run []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(run))), run...)
}

// reader returns only nothing once it has failed.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) fail() { *r = reader{failed: true} }

func (r *reader) take(n uint64) (taken []byte) {
	if n > uint64(len(r.rest)) {
		r.fail()
		return nil
	}
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

func (r *reader) uvarint() uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *reader) run() []byte { return r.take(r.uvarint()) }

// applyDiff appends the new version to b, and fails if that passes limit.
func (r *reader) applyDiff(b, old []byte, limit int) []byte {
	for copied := uint64(0); ; {
		b = append(b, r.run()...)
		n := r.uvarint()
		if n == 0 {
			return b
		}
		folded := r.uvarint()
		from := copied + (folded>>1 ^ -(folded & 1))
		if from > uint64(len(old)) || n > uint64(len(old))-from || len(b)+int(n) > limit {
			r.fail()
			return b
		}
		b, copied = append(b, old[from:from+n]...), from+n
	}
}
