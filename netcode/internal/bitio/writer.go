// Package bitio packs numbers into bits, least significant first.
// docs/wire.md defines the codes.
package bitio

import (
	"encoding/binary"
	"math/bits"
)

// maxZeros is the most zeros that start a Uint before it escapes to a Wide.
const maxZeros = 10

// missScale is the bits that a Miss of over 3 usually has.
const missScale = 3

// Writer appends bits to a byte slice. A copy of a Writer is a bookmark:
// assigning it back forgets what was written since.
type Writer struct {
	out   []byte
	start int
	held  uint64
	n     uint
}

// NewWriter appends to dst.
func NewWriter(dst []byte) Writer { return Writer{out: dst, start: len(dst)} }

// Len returns how many bits have been written.
func (w *Writer) Len() int { return 8*(len(w.out)-w.start) + int(w.n) }

// Finish pads to a whole byte with zeros and returns the slice.
func (w *Writer) Finish() []byte {
	for n := int(w.n); n > 0; n -= 8 {
		w.out = append(w.out, byte(w.held))
		w.held >>= 8
	}
	w.n = 0
	return w.out
}

// Bits writes v, which must fit in n bits. n is at most 32.
func (w *Writer) Bits(v uint64, n uint) {
	w.held |= v << (w.n & 63)
	w.n += n
	if w.n >= 32 {
		w.out = binary.LittleEndian.AppendUint32(w.out, uint32(w.held))
		w.held >>= 32
		w.n -= 32
	}
}

// Bool writes one bit.
func (w *Writer) Bool(b bool) {
	if b {
		w.Bits(1, 1)
	} else {
		w.Bits(0, 1)
	}
}

// Unary writes n zeros and a one. n is at most 31.
func (w *Writer) Unary(n uint) { w.Bits(1<<n, n+1) }

// Uint writes a number that is usually small: 0 takes one bit, 1 and 2 take three.
func (w *Writer) Uint(v uint64) {
	if v >= 1<<maxZeros-1 {
		w.Bits(0, maxZeros)
		w.Wide(v)
		return
	}
	n := uint(bits.Len64(v+1)) - 1
	w.Bits(((v+1)&^(1<<n)<<1|1)<<n, 2*n+1)
}

// Wide writes a number of any size as its length and its digits.
func (w *Writer) Wide(v uint64) {
	top := uint(bits.Len64(v|1)) - 1
	w.Bits(uint64(top), 6)
	n := max(top, 1) // The top bit goes without saying, except in 0 and 1.
	v &= 1<<n - 1
	if n > 32 {
		w.Bits(v&(1<<32-1), 32)
		v, n = v>>32, n-32
	}
	w.Bits(v, n)
}

// AddTrit appends the code for -1, 0 or 1 to the n bits in word, for Writer.Bits.
func AddTrit(word uint64, n uint, v int64) (uint64, uint) {
	return word | uint64(v)&3<<(n&63), n + 1 + uint(v&1)
}

// Int writes a signed number that is usually near zero.
func (w *Writer) Int(v int64) { w.Uint(Fold(v)) }

// Leap writes a signed number that is either zero or usually of about k bits.
func (w *Writer) Leap(v int64, k uint) {
	w.Bool(v != 0)
	if v != 0 {
		w.scaled(Fold(v)-1, k)
	}
}

func (w *Writer) scaled(v uint64, k uint) {
	w.Uint(v >> k)
	w.Bits(v&(1<<k-1), k)
}

// Miss writes a signed number that is as likely to be 0, ±1, up to ±3, or more.
func (w *Writer) Miss(v int64) {
	switch u := Fold(v); {
	case u == 0:
		w.Bits(0, 2)
	case u < 3:
		w.Bits(1|(u-1)<<2, 3)
	case u < 7:
		w.Bits(2|(u-3)<<2, 4)
	default:
		w.Bits(3, 2)
		w.scaled(u-7, missScale)
	}
}

// Raw writes bytes without their length.
func (w *Writer) Raw(b []byte) {
	for _, c := range b {
		w.Bits(uint64(c), 8)
	}
}

// Bytes writes a length and then b.
func (w *Writer) Bytes(b []byte) {
	w.Uint(uint64(len(b)))
	w.Raw(b)
}

// Fold maps 0, -1, 1, -2, … to 0, 1, 2, 3, ….
func Fold(v int64) uint64 { return uint64(v<<1 ^ v>>63) }

// Unfold undoes Fold.
func Unfold(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
