// Package wire is the layout of what neighbours in a session say to each other.
//
// A message is its kind, in one byte, and then its fields in the order of its
// code method. Numbers are unsigned varints, and booleans are 0 or 1. Text,
// bytes and lists start with their length. Keys, nonces and proofs are raw.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// Limits, which decoding enforces before it allocates.
const (
	MaxMembers = 256
	MaxName    = 64  // bytes, of a peer's or a session's name
	MaxText    = 256 // bytes, of an address, a version or a reason
	MaxSize    = 256 << 10
)

// Message is any of this package's messages.
type Message interface {
	kind() byte
	code(*coder)
}

// Append encodes m.
func Append(b []byte, m Message) []byte {
	c := coder{buf: append(b, m.kind())}
	m.code(&c)
	return c.buf
}

// Decode returns the message in b, which may share b's memory.
func Decode(b []byte) (Message, error) {
	if len(b) == 0 || len(b) > MaxSize {
		return nil, fmt.Errorf("a message of %d bytes", len(b))
	}
	if b[0] == 0 || int(b[0]) >= len(constructors) {
		return nil, fmt.Errorf("a message of unknown kind %d", b[0])
	}
	m := constructors[b[0]]()
	c := coder{buf: b[1:], reading: true}
	m.code(&c)
	if len(c.buf) > 0 {
		c.fail("bytes left over")
	}
	if c.err != nil {
		return nil, fmt.Errorf("%T: %w", m, c.err)
	}
	return m, nil
}

// CheckName says why s cannot name a peer or a session. Names that pass can be
// printed on a terminal as they are.
func CheckName(s string) error { return checkPrintable(s, MaxName) }

func checkPrintable(s string, limit int) error {
	if len(s) > limit {
		return fmt.Errorf("it has %d bytes, and the limit is %d", len(s), limit)
	}
	if !utf8.ValidString(s) {
		return errors.New("it is not UTF-8")
	}
	for _, r := range s {
		if r < ' ' || r > '~' && unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return fmt.Errorf("it holds the control character %U", r)
		}
	}
	return nil
}

// coder reads or writes, so that one method states a layout for both.
type coder struct {
	buf     []byte
	reading bool
	err     error
}

func (c *coder) fail(why string) {
	if c.err == nil {
		c.err = errors.New(why)
	}
	c.buf = nil
}

func (c *coder) take(n int) []byte {
	if n > len(c.buf) {
		c.fail("cut short")
		return nil
	}
	b := c.buf[:n:n]
	c.buf = c.buf[n:]
	return b
}

func (c *coder) number(v *uint64) {
	if !c.reading {
		c.buf = binary.AppendUvarint(c.buf, *v)
		return
	}
	value, n := binary.Uvarint(c.buf)
	if n <= 0 {
		c.fail("a bad number")
		return
	}
	*v, c.buf = value, c.buf[n:]
}

func bounded[T ~int | ~uint8](c *coder, v *T, limit T) {
	n := uint64(*v)
	c.number(&n)
	switch {
	case !c.reading:
	case n > uint64(limit):
		c.fail(fmt.Sprintf("%d is past the limit of %d", n, limit))
	default:
		*v = T(n)
	}
}

func (c *coder) flag(v *bool) {
	n := 0
	if *v {
		n = 1
	}
	bounded(c, &n, 1)
	*v = n == 1
}

func (c *coder) raw(v []byte) {
	if c.reading {
		copy(v, c.take(len(v)))
	} else {
		c.buf = append(c.buf, v...)
	}
}

func (c *coder) text(v *string) {
	n := min(len(*v), MaxText)
	bounded(c, &n, MaxText)
	if c.reading {
		*v = string(c.take(n))
	} else {
		c.buf = append(c.buf, (*v)[:n]...)
	}
}

func (c *coder) printable(v *string, limit int) {
	c.text(v)
	if err := checkPrintable(*v, limit); err != nil && c.reading {
		c.fail(fmt.Sprintf("%q: %v", *v, err))
	}
}

func (c *coder) name(v *string) { c.printable(v, MaxName) }
func (c *coder) addr(v *string) { c.printable(v, MaxText) }

// rest is everything up to the end, with no length.
func (c *coder) rest(v *[]byte) {
	if c.reading {
		*v = c.take(len(c.buf))
	} else {
		c.buf = append(c.buf, *v...)
	}
}

func list[T any](c *coder, v *[]T, each func(*coder, *T)) {
	n := len(*v)
	bounded(c, &n, MaxMembers)
	if c.reading && n > 0 {
		*v = make([]T, min(n, len(c.buf)+1)) // an item has at least one byte
	}
	for i := range *v {
		each(c, &(*v)[i])
	}
}
