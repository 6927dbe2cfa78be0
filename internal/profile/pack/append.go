// Package pack reads and writes MessagePack safely.
//
// Marshal and Unmarshal put the msgpack library behind a check of lengths, depth and
// ranges. The rest is for items and scripts, where speed shows and equal values must give
// equal bytes: it works without reflection, and checks bounds before every allocation.
package pack

import (
	"encoding/binary"
	"math"
	"slices"
)

// Nil appends nil.
func Nil(b []byte) []byte { return append(b, 0xc0) }

// Bool appends v.
func Bool(b []byte, v bool) []byte {
	if v {
		return append(b, 0xc3)
	}
	return append(b, 0xc2)
}

// Uint appends v in its shortest form.
func Uint(b []byte, v uint64) []byte {
	switch {
	case v <= math.MaxInt8:
		return append(b, byte(v))
	case v <= math.MaxUint8:
		return append(b, 0xcc, byte(v))
	case v <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(b, 0xcd), uint16(v))
	case v <= math.MaxUint32:
		return binary.BigEndian.AppendUint32(append(b, 0xce), uint32(v))
	}
	return binary.BigEndian.AppendUint64(append(b, 0xcf), v)
}

// Int appends v in its shortest form.
func Int(b []byte, v int64) []byte {
	switch {
	case v >= 0:
		return Uint(b, uint64(v))
	case v >= -32:
		return append(b, byte(v))
	case v >= math.MinInt8:
		return append(b, 0xd0, byte(v))
	case v >= math.MinInt16:
		return binary.BigEndian.AppendUint16(append(b, 0xd1), uint16(v))
	case v >= math.MinInt32:
		return binary.BigEndian.AppendUint32(append(b, 0xd2), uint32(v))
	}
	return binary.BigEndian.AppendUint64(append(b, 0xd3), uint64(v))
}

// Float appends v, in four bytes if that loses nothing.
func Float(b []byte, v float64) []byte {
	if short := float32(v); float64(short) == v {
		return binary.BigEndian.AppendUint32(append(b, 0xca), math.Float32bits(short))
	}
	return binary.BigEndian.AppendUint64(append(b, 0xcb), math.Float64bits(v))
}

// String appends v.
func String(b []byte, v string) []byte {
	switch n := len(v); {
	case n < 32:
		b = append(b, 0xa0|byte(n))
	case n <= math.MaxUint8:
		b = append(b, 0xd9, byte(n))
	default:
		b = wideLength(b, 0xda, n)
	}
	return append(b, v...)
}

// Bytes appends v.
func Bytes(b, v []byte) []byte {
	if len(v) <= math.MaxUint8 {
		return append(append(b, 0xc4, byte(len(v))), v...)
	}
	return append(wideLength(b, 0xc5, len(v)), v...)
}

// Array appends the head of an array of n values.
func Array(b []byte, n int) []byte {
	if n < 16 {
		return append(b, 0x90|byte(n))
	}
	return wideLength(b, 0xdc, n)
}

// Map appends the head of a map of n keys and values.
func Map(b []byte, n int) []byte {
	if n < 16 {
		return append(b, 0x80|byte(n))
	}
	return wideLength(b, 0xde, n)
}

// Ext16 appends an extension value of sixteen bytes.
func Ext16(b []byte, tag byte, v [16]byte) []byte {
	return append(append(b, 0xd8, tag), v[:]...)
}

// Ext appends the head of an extension value of n bytes, in the form that EndExt gives it.
func Ext(b []byte, tag byte, n int) []byte {
	if n <= math.MaxUint8 {
		return append(b, 0xc7, byte(n), tag)
	}
	return append(wideLength(b, 0xc8, n), tag)
}

// BeginExt starts an extension value whose length is not yet known. Append its
// payload, then call EndExt with the mark.
func BeginExt(b []byte, tag byte) (_ []byte, mark int) {
	return append(b, 0xc7, 0, tag), len(b)
}

// EndExt fills in the length of the value that BeginExt started.
func EndExt(b []byte, mark int) []byte {
	n := len(b) - mark - 3
	if n <= math.MaxUint8 {
		b[mark+1] = byte(n)
		return b
	}
	var head [5]byte
	return slices.Replace(b, mark, mark+2, wideLength(head[:0], 0xc8, n)...)
}

// wideLength appends the 16-bit form, whose code is given, or the 32-bit one after it.
func wideLength(b []byte, code16 byte, n int) []byte {
	if n <= math.MaxUint16 {
		return binary.BigEndian.AppendUint16(append(b, code16), uint16(n))
	}
	return binary.BigEndian.AppendUint32(append(b, code16+1), uint32(n))
}
