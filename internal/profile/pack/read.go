package pack

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Kind is the family of a value.
type Kind uint8

// The kinds. KindInvalid is also what a Reader sees after an error.
const (
	KindInvalid Kind = iota
	KindNil
	KindBool
	KindUint // any integer that is not negative
	KindInt  // a negative one
	KindFloat
	KindString
	KindBytes
	KindArray
	KindMap
	KindExt
)

// String names the kind for error messages.
func (k Kind) String() string {
	return [...]string{"nothing", "nil", "a boolean", "a whole number", "a negative number", "a number",
		"text", "bytes", "a list", "a map", "an extension"}[k]
}

var errShort = errors.New("data ends in the middle of a value")

// Token is a scalar, or the head of an array or map.
type Token struct {
	Kind Kind
	// Tag is an extension's type.
	Tag byte
	// N is a bool's or integer's value, a float64's bits, or the length of an
	// array or map, which the rest of the input is long enough to hold.
	N uint64
	// Data is the text, bytes or payload. It points into the input.
	Data []byte
}

// Reader takes values off the front of a byte slice. After its first error it
// returns only zero values, so callers need check Err just once.
type Reader struct {
	rest []byte
	err  error
}

// NewReader reads from b.
func NewReader(b []byte) Reader { return Reader{rest: b} }

// Peek returns the first token of b, which is of KindInvalid if there is none.
func Peek(b []byte) Token {
	r := NewReader(b)
	return r.Next()
}

// Rest returns what has not been read.
func (r *Reader) Rest() []byte { return r.rest }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail makes err the Reader's error, unless it has one or err is nil.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.err, r.rest = err, nil
	}
}

// End returns the first error, or one for any bytes left over.
func (r *Reader) End() error {
	if len(r.rest) > 0 {
		r.Fail(fmt.Errorf("%d stray bytes follow the last value", len(r.rest)))
	}
	return r.err
}

// Take reads n raw bytes, or returns nil if there are fewer.
func (r *Reader) Take(n uint64) []byte {
	if n > uint64(len(r.rest)) {
		r.Fail(errShort)
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// Next reads one token.
func (r *Reader) Next() Token {
	kind, n, data := r.next()
	if kind == KindExt {
		return Token{Kind: kind, Tag: byte(n), Data: data}
	}
	return Token{Kind: kind, N: n, Data: data}
}

// next returns the parts of a Token, with an extension's Tag as n. Unlike a Token
// they fit in registers, without which decoding a script takes 45% longer.
func (r *Reader) next() (kind Kind, n uint64, data []byte) {
	if len(r.rest) == 0 {
		r.Fail(errShort)
		return KindInvalid, 0, nil
	}
	c := r.rest[0]
	r.rest = r.rest[1:]
	switch {
	case c < 0x80:
		return KindUint, uint64(c), nil
	case c < 0x90:
		kind, n = KindMap, uint64(c&0x0f)
	case c < 0xa0:
		kind, n = KindArray, uint64(c&0x0f)
	case c < 0xc0:
		kind, data = KindString, r.Take(uint64(c&0x1f))
	case c >= 0xe0:
		return KindInt, uint64(int8(c)), nil
	default:
		kind, n, data = r.wide(c)
	}
	if valuesIn(kind, n) > uint64(len(r.rest)) {
		r.Fail(fmt.Errorf("%v of %d entries has only %d bytes", kind, n, len(r.rest)))
	}
	if r.err != nil {
		return KindInvalid, 0, nil
	}
	return kind, n, data
}

// wide reads a token whose first byte, c, says only what follows.
func (r *Reader) wide(c byte) (Kind, uint64, []byte) {
	switch c {
	case 0xc0:
		return KindNil, 0, nil
	case 0xc2, 0xc3:
		return KindBool, uint64(c - 0xc2), nil
	case 0xc4, 0xc5, 0xc6:
		return KindBytes, 0, r.Take(r.number(1 << (c - 0xc4)))
	case 0xc7, 0xc8, 0xc9:
		size := r.number(1 << (c - 0xc7))
		return KindExt, r.number(1), r.Take(size)
	case 0xca:
		return KindFloat, math.Float64bits(float64(math.Float32frombits(uint32(r.number(4))))), nil
	case 0xcb:
		return KindFloat, r.number(8), nil
	case 0xcc, 0xcd, 0xce, 0xcf:
		return KindUint, r.number(1 << (c - 0xcc)), nil
	case 0xd0, 0xd1, 0xd2, 0xd3:
		size := uint64(1) << (c - 0xd0)
		v := int64(r.number(size)<<(64-8*size)) >> (64 - 8*size)
		if v >= 0 {
			return KindUint, uint64(v), nil
		}
		return KindInt, uint64(v), nil
	case 0xd4, 0xd5, 0xd6, 0xd7, 0xd8:
		return KindExt, r.number(1), r.Take(1 << (c - 0xd4))
	case 0xd9, 0xda, 0xdb:
		return KindString, 0, r.Take(r.number(1 << (c - 0xd9)))
	case 0xdc, 0xdd:
		return KindArray, r.number(2 << (c - 0xdc)), nil
	case 0xde, 0xdf:
		return KindMap, r.number(2 << (c - 0xde)), nil
	}
	r.Fail(fmt.Errorf("byte %#x starts no value", c))
	return KindInvalid, 0, nil
}

func (r *Reader) number(size uint64) uint64 {
	switch b := r.Take(size); len(b) {
	case 1:
		return uint64(b[0])
	case 2:
		return uint64(binary.BigEndian.Uint16(b))
	case 4:
		return uint64(binary.BigEndian.Uint32(b))
	case 8:
		return binary.BigEndian.Uint64(b)
	}
	return 0
}

// Values returns how many values follow t as its contents.
func (t Token) Values() uint64 { return valuesIn(t.Kind, t.N) }

func valuesIn(kind Kind, n uint64) uint64 {
	switch kind {
	case KindArray:
		return n
	case KindMap:
		return 2 * n
	}
	return 0
}

// NextRaw is Next, and also returns the token's own bytes.
func (r *Reader) NextRaw() (Token, []byte) {
	start := r.rest
	t := r.Next()
	n := len(start) - len(r.rest)
	return t, start[:n:n]
}

// Raw reads one whole value, however deep, and returns its bytes.
func (r *Reader) Raw() []byte {
	start := r.rest
	for left := uint64(1); left > 0 && r.err == nil; left-- {
		kind, n, _ := r.next()
		left += valuesIn(kind, n)
	}
	if r.err != nil {
		return nil
	}
	n := len(start) - len(r.rest)
	return start[:n:n]
}

// SkipNil reads the next value if it is nil, and reports whether it was.
func (r *Reader) SkipNil() bool {
	if len(r.rest) == 0 || r.rest[0] != 0xc0 {
		return false
	}
	r.rest = r.rest[1:]
	return true
}

// want reads a token that must be of the given kind.
func (r *Reader) want(kind Kind) (n uint64, data []byte) {
	found, n, data := r.next()
	if found != kind {
		r.Fail(fmt.Errorf("found %v where %v should be", found, kind))
		return 0, nil
	}
	return n, data
}

// Bool reads a boolean.
func (r *Reader) Bool() bool {
	n, _ := r.want(KindBool)
	return n != 0
}

// Text reads a string, as bytes that point into the input.
func (r *Reader) Text() []byte {
	_, data := r.want(KindString)
	return data
}

// Bytes reads binary data, which points into the input.
func (r *Reader) Bytes() []byte {
	_, data := r.want(KindBytes)
	return data
}

// Array reads the head of an array, and returns its length.
func (r *Reader) Array() int {
	n, _ := r.want(KindArray)
	return int(n)
}

// Map reads the head of a map, and returns its length.
func (r *Reader) Map() int {
	n, _ := r.want(KindMap)
	return int(n)
}

// Float reads any number.
func (r *Reader) Float() float64 {
	switch kind, n, _ := r.next(); kind {
	case KindFloat:
		return math.Float64frombits(n)
	case KindUint:
		return float64(n)
	case KindInt:
		return float64(int64(n))
	default:
		r.Fail(fmt.Errorf("found %v where a number should be", kind))
		return 0
	}
}

// Int reads a whole number that fits a signed integer of the given width.
func (r *Reader) Int(bits int) int64 {
	n, negative := r.whole()
	v := int64(n)
	if (v < 0) != negative || v<<(64-bits)>>(64-bits) != v {
		r.failRange(n, negative, "int", bits)
		return 0
	}
	return v
}

// Uint reads a whole number that fits an unsigned integer of the given width.
func (r *Reader) Uint(bits int) uint64 {
	n, negative := r.whole()
	if negative || n<<(64-bits)>>(64-bits) != n {
		r.failRange(n, negative, "uint", bits)
		return 0
	}
	return n
}

// whole reads an integer, or a float such as 3.0, which is how editors write them.
func (r *Reader) whole() (n uint64, negative bool) {
	kind, n, _ := r.next()
	switch f := math.Float64frombits(n); {
	case kind == KindUint || kind == KindInt:
		return n, kind == KindInt
	case kind != KindFloat:
		r.Fail(fmt.Errorf("found %v where a whole number should be", kind))
	case !isWhole(f):
		r.Fail(fmt.Errorf("found %g where a whole number should be", f))
	default:
		return uint64(int64(f)), f < 0
	}
	return 0, false
}

func isWhole(f float64) bool { return f == math.Trunc(f) && math.Abs(f) <= 1<<53 }

func (r *Reader) failRange(n uint64, negative bool, family string, bits int) {
	if negative {
		r.Fail(fmt.Errorf("%d does not fit %s%d", int64(n), family, bits))
	}
	r.Fail(fmt.Errorf("%d does not fit %s%d", n, family, bits))
}
