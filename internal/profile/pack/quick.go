package pack

import (
	"encoding/binary"
	"math"
)

// The Quick functions read the usual encodings of a value at b[i], and return
// where the next begins. For anything else, or if i is already Unusual, they return
// Unusual: the caller then starts again with a Reader, which can say what is wrong.

// Unusual is the place that a Quick function returns when it gives up.
const Unusual = math.MaxInt - 16

// QuickInt reads a whole number of up to 32 bits, or a small negative one.
func QuickInt(b []byte, i int) (v int64, next int) {
	if i >= len(b) {
		return 0, Unusual
	}
	switch c := b[i]; {
	case int8(c) >= -32:
		return int64(int8(c)), i + 1
	case c == 0xcc && i+2 <= len(b):
		return int64(b[i+1]), i + 2
	case c == 0xcd && i+3 <= len(b):
		return int64(binary.BigEndian.Uint16(b[i+1:])), i + 3
	case c == 0xce && i+5 <= len(b):
		return int64(binary.BigEndian.Uint32(b[i+1:])), i + 5
	}
	return 0, Unusual
}

// QuickFloat reads a number that was written as a float.
func QuickFloat(b []byte, i int) (v float64, next int) {
	switch {
	case i+5 <= len(b) && b[i] == 0xca:
		return float64(math.Float32frombits(binary.BigEndian.Uint32(b[i+1:]))), i + 5
	case i+9 <= len(b) && b[i] == 0xcb:
		return math.Float64frombits(binary.BigEndian.Uint64(b[i+1:])), i + 9
	}
	return 0, Unusual
}

// QuickText reads a string of under 32 bytes.
func QuickText(b []byte, i int) (text []byte, next int) {
	if i < len(b) && b[i]&0xe0 == 0xa0 {
		if next = i + 1 + int(b[i]&0x1f); next <= len(b) {
			return b[i+1 : next], next
		}
	}
	return nil, Unusual
}

// QuickBytes reads up to 255 bytes.
func QuickBytes(b []byte, i int) (data []byte, next int) {
	if i+2 <= len(b) && b[i] == 0xc4 {
		if next = i + 2 + int(b[i+1]); next <= len(b) {
			return b[i+2 : next], next
		}
	}
	return nil, Unusual
}

// Fixed is some bytes that are expected as they stand.
type Fixed struct{ Text string }

// NewFixed prepares some bytes for Skip.
func NewFixed(b []byte) Fixed { return Fixed{string(b)} }

// Skip passes over exactly f's bytes.
func (f *Fixed) Skip(b []byte, i int) (next int) {
	next = i + len(f.Text)
	if next <= len(b) && next >= i && string(b[i:next]) == f.Text {
		return next
	}
	return Unusual
}
