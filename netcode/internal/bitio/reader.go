package bitio

import (
	"errors"
	"fmt"
)

var errShort = errors.New("it ends in the middle of a value")

// Reader takes what a Writer wrote. After its first error it returns only
// zeros, so callers need check Err just once.
type Reader struct {
	rest []byte
	held uint64
	n    uint
	err  error
}

// NewReader reads from b.
func NewReader(b []byte) Reader { return Reader{rest: b} }

// Err returns the first error.
func (r *Reader) Err() error { return r.err }

// Fail records err, unless there is an earlier error.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		*r = Reader{err: err}
	}
}

// Finish returns the first error, or an error if more than padding is left.
func (r *Reader) Finish() error {
	if len(r.rest) > 0 || r.held != 0 {
		r.Fail(errors.New("it goes on after its end"))
	}
	return r.err
}

// Bits reads n bits, at most 32.
func (r *Reader) Bits(n uint) uint64 {
	for r.n < n {
		if len(r.rest) == 0 {
			r.Fail(errShort)
			return 0
		}
		r.held |= uint64(r.rest[0]) << r.n
		r.rest, r.n = r.rest[1:], r.n+8
	}
	v := r.held & (1<<n - 1)
	r.held, r.n = r.held>>n, r.n-n
	return v
}

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Bits(1) == 1 }

// Unary counts the zeros before a one, and stops early at most zeros.
func (r *Reader) Unary(most uint) uint {
	n := uint(0)
	for n < most && !r.Bool() {
		n++
	}
	return n
}

// Uint reads what Writer.Uint wrote.
func (r *Reader) Uint() uint64 {
	n := r.Unary(maxZeros)
	if n == maxZeros {
		return r.Wide()
	}
	return 1<<n + r.Bits(n) - 1
}

// UpTo reads a Uint, and fails, naming it as what, if it is above limit.
func (r *Reader) UpTo(limit int64, what string) int64 {
	v := r.Uint()
	if limit < 0 || v > uint64(limit) {
		r.Fail(fmt.Errorf("%s is %d: the limit is %d", what, v, limit))
		return 0
	}
	return int64(v)
}

// Wide reads what Writer.Wide wrote.
func (r *Reader) Wide() uint64 {
	top := uint(r.Bits(6))
	if top == 0 {
		return r.Bits(1)
	}
	low := min(top, 32)
	return 1<<top | r.Bits(low) | r.Bits(top-low)<<32
}

// Trit reads what AddTrit added.
func (r *Reader) Trit() int64 {
	if !r.Bool() {
		return 0
	}
	return 1 - 2*int64(r.Bits(1))
}

// Int reads what Writer.Int wrote.
func (r *Reader) Int() int64 { return Unfold(r.Uint()) }

// Leap reads what Writer.Leap wrote.
func (r *Reader) Leap(k uint) int64 {
	if !r.Bool() {
		return 0
	}
	return Unfold(r.scaled(k) + 1)
}

func (r *Reader) scaled(k uint) uint64 { return r.Uint()<<k | r.Bits(k) }

// Miss reads what Writer.Miss wrote.
func (r *Reader) Miss() int64 {
	if class := uint(r.Bits(2)); class < 3 {
		return Unfold(1<<class - 1 + r.Bits(class))
	}
	return Unfold(r.scaled(missScale) + 7)
}

// Raw fills b.
func (r *Reader) Raw(b []byte) {
	for i := range b {
		b[i] = byte(r.Bits(8))
	}
}

// Bytes reads a new slice of at most limit bytes, or nil for an empty one.
func (r *Reader) Bytes(limit int, what string) []byte {
	n := int(r.UpTo(int64(limit), what))
	if n > len(r.rest) {
		r.Fail(errShort)
	}
	if n == 0 || r.err != nil {
		return nil
	}
	b := make([]byte, n)
	r.Raw(b)
	return b
}
