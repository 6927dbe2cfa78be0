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
	if len(r.rest) == 0 {
		r.Fail(errShort)
		return Token{}
	}
	c := r.rest[0]
	r.rest = r.rest[1:]
	var t Token
	switch {
	case c < 0x80:
		return Token{Kind: KindUint, N: uint64(c)}
	case c < 0x90:
		t = r.head(KindMap, uint64(c&0x0f))
	case c < 0xa0:
		t = r.head(KindArray, uint64(c&0x0f))
	case c < 0xc0:
		t = Token{Kind: KindString, Data: r.Take(uint64(c & 0x1f))}
	case c >= 0xe0:
		return Token{Kind: KindInt, N: uint64(int8(c))}
	default:
		t = r.wide(c)
	}
	if r.err != nil {
		return Token{}
	}
	return t
}

// wide reads a token whose first byte, c, says only what follows.
func (r *Reader) wide(c byte) Token {
	switch c {
	case 0xc0:
		return Token{Kind: KindNil}
	case 0xc2, 0xc3:
		return Token{Kind: KindBool, N: uint64(c - 0xc2)}
	case 0xc4, 0xc5, 0xc6:
		return Token{Kind: KindBytes, Data: r.Take(r.number(1 << (c - 0xc4)))}
	case 0xc7, 0xc8, 0xc9:
		return r.ext(r.number(1 << (c - 0xc7)))
	case 0xca:
		return Token{Kind: KindFloat, N: math.Float64bits(float64(math.Float32frombits(uint32(r.number(4)))))}
	case 0xcb:
		return Token{Kind: KindFloat, N: r.number(8)}
	case 0xcc, 0xcd, 0xce, 0xcf:
		return Token{Kind: KindUint, N: r.number(1 << (c - 0xcc))}
	case 0xd0, 0xd1, 0xd2, 0xd3:
		size := uint64(1) << (c - 0xd0)
		v := int64(r.number(size)<<(64-8*size)) >> (64 - 8*size)
		if v >= 0 {
			return Token{Kind: KindUint, N: uint64(v)}
		}
		return Token{Kind: KindInt, N: uint64(v)}
	case 0xd4, 0xd5, 0xd6, 0xd7, 0xd8:
		return r.ext(1 << (c - 0xd4))
	case 0xd9, 0xda, 0xdb:
		return Token{Kind: KindString, Data: r.Take(r.number(1 << (c - 0xd9)))}
	case 0xdc, 0xdd:
		return r.head(KindArray, r.number(2<<(c-0xdc)))
	case 0xde, 0xdf:
		return r.head(KindMap, r.number(2<<(c-0xde)))
	}
	r.Fail(fmt.Errorf("byte %#x starts no value", c))
	return Token{}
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

func (r *Reader) head(kind Kind, n uint64) Token {
	t := Token{Kind: kind, N: n}
	if t.Values() > uint64(len(r.rest)) {
		r.Fail(fmt.Errorf("%v of %d entries has only %d bytes", kind, n, len(r.rest)))
	}
	return t
}

func (r *Reader) ext(size uint64) Token {
	tag := byte(r.number(1))
	return Token{Kind: KindExt, Tag: tag, Data: r.Take(size)}
}

// Values returns how many values follow t as its contents.
func (t Token) Values() uint64 {
	switch t.Kind {
	case KindArray:
		return t.N
	case KindMap:
		return 2 * t.N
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
		left += r.Next().Values()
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

// Want reads a token, which must be of the given kind.
func (r *Reader) Want(kind Kind) Token {
	t := r.Next()
	if t.Kind != kind {
		r.Fail(fmt.Errorf("found %v where %v should be", t.Kind, kind))
		return Token{}
	}
	return t
}

// Text reads a string, as bytes that point into the input.
func (r *Reader) Text() []byte { return r.Want(KindString).Data }

// Array reads the head of an array, and returns its length.
func (r *Reader) Array() int { return int(r.Want(KindArray).N) }

// Map reads the head of a map, and returns its length.
func (r *Reader) Map() int { return int(r.Want(KindMap).N) }

// Float reads any number.
func (r *Reader) Float() float64 {
	switch t := r.Next(); t.Kind {
	case KindFloat:
		return math.Float64frombits(t.N)
	case KindUint:
		return float64(t.N)
	case KindInt:
		return float64(int64(t.N))
	default:
		r.Fail(fmt.Errorf("found %v where a number should be", t.Kind))
		return 0
	}
}

// Int reads a whole number that fits a signed integer of the given width.
func (r *Reader) Int(bits int) int64 {
	t := r.whole()
	v := int64(t.N)
	if (v < 0) != (t.Kind == KindInt) || v<<(64-bits)>>(64-bits) != v {
		r.failRange(t, "int", bits)
		return 0
	}
	return v
}

// Uint reads a whole number that fits an unsigned integer of the given width.
func (r *Reader) Uint(bits int) uint64 {
	t := r.whole()
	if t.Kind == KindInt || t.N<<(64-bits)>>(64-bits) != t.N {
		r.failRange(t, "uint", bits)
		return 0
	}
	return t.N
}

// whole reads an integer, or a float such as 3.0, which is how editors write them.
func (r *Reader) whole() Token {
	t := r.Next()
	switch f := math.Float64frombits(t.N); {
	case t.Kind == KindUint || t.Kind == KindInt:
		return t
	case t.Kind != KindFloat:
		r.Fail(fmt.Errorf("found %v where a whole number should be", t.Kind))
	case !isWhole(f):
		r.Fail(fmt.Errorf("found %g where a whole number should be", f))
	case f < 0:
		return Token{Kind: KindInt, N: uint64(int64(f))}
	default:
		return Token{Kind: KindUint, N: uint64(f)}
	}
	return Token{Kind: KindUint}
}

func isWhole(f float64) bool { return f == math.Trunc(f) && math.Abs(f) <= 1<<53 }

func (r *Reader) failRange(t Token, family string, bits int) {
	if t.Kind == KindInt {
		r.Fail(fmt.Errorf("%d does not fit %s%d", int64(t.N), family, bits))
	}
	r.Fail(fmt.Errorf("%d does not fit %s%d", t.N, family, bits))
}
