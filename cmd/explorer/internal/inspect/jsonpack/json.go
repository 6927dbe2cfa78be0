// Package jsonpack turns a profile's MessagePack values into JSON and back,
// losing nothing. What JSON lacks becomes an object with one key:
//
//	{"$id": "32 hex digits"}        an item's ID
//	{"$item": "32 hex digits"}      the place of an item, which is written elsewhere
//	{"$int": "9007199254740993"}    a whole number that a float64 would round
//	{"$float": "NaN"}               also "+Inf" and "-Inf"
//	{"$bytes": "base64"}
//	{"$text": "base64"}             text that is not UTF-8
//	{"$map": [key, value, ...]}     a map that an object cannot stand for
//	{"$raw": "base64"}              any other scalar, as MessagePack
//
// A float always has a point or an exponent, and a whole number never does.
package jsonpack

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxDepth bounds the nesting of a value, well above what a script may save.
const MaxDepth = 2 * codec.MaxDepth

// maxExact is the largest whole number that every JSON tool keeps.
const maxExact = 1 << 53

var errTooDeep = fmt.Errorf("values are nested more than %d deep", MaxDepth)

// Check returns an error unless value is exactly one value that Append can
// write. Held is the size of the items in it, which it does not look into.
func Check(value []byte) (held int, err error) {
	r := pack.NewReader(value)
	held = check(&r, 0)
	return held, r.End()
}

func check(r *pack.Reader, depth int) (held int) {
	t, raw := r.NextRaw()
	switch {
	case codec.IsItem(t):
		return len(raw)
	case t.Kind == pack.KindExt && t.Tag == codec.TagItem:
		r.Fail(errors.New("an item is cut short"))
	case t.Values() > 0 && depth == MaxDepth:
		r.Fail(errTooDeep)
	}
	for n := t.Values(); n > 0 && r.Err() == nil; n-- {
		held += check(r, depth+1)
	}
	return held
}

// Append appends the JSON form of a value that Check has passed, or Parse has made.
func Append(b, value []byte) []byte {
	r := pack.NewReader(value)
	return appendValue(b, &r)
}

func appendValue(b []byte, r *pack.Reader) []byte {
	t, raw := r.NextRaw()
	switch t.Kind {
	case pack.KindBool:
		return strconv.AppendBool(b, t.N != 0)
	case pack.KindInt:
		return appendInt(b, int64(t.N))
	case pack.KindUint:
		if t.N > maxExact {
			return closeTag(strconv.AppendUint(openTag(b, "$int"), t.N, 10))
		}
		return strconv.AppendUint(b, t.N, 10)
	case pack.KindFloat:
		return appendFloat(b, math.Float64frombits(t.N))
	case pack.KindString:
		return appendText(b, string(t.Data))
	case pack.KindBytes:
		return appendBase64(b, "$bytes", t.Data)
	case pack.KindExt:
		return appendExt(b, t, raw)
	case pack.KindArray:
		return appendList(b, r, t.N)
	case pack.KindMap:
		if !suitsObject(*r, t.N) {
			return append(appendList(append(b, `{"$map":`...), r, 2*t.N), '}')
		}
		return appendObject(b, r, t.N)
	}
	return append(b, "null"...)
}

func appendExt(b []byte, t pack.Token, raw []byte) []byte {
	if _, ok := codec.IDOf(t); ok {
		return closeTag(hex.AppendEncode(openTag(b, "$id"), t.Data))
	}
	if _, isStub := StubID(t); isStub || codec.IsItem(t) {
		return closeTag(hex.AppendEncode(openTag(b, "$item"), t.Data[:worlditem.IDSize]))
	}
	return appendBase64(b, "$raw", raw)
}

func appendList(b []byte, r *pack.Reader, n uint64) []byte {
	b = append(b, '[')
	for i := range n {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendValue(b, r)
	}
	return append(b, ']')
}

func appendObject(b []byte, r *pack.Reader, n uint64) []byte {
	b = append(b, '{')
	for i := range n {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendValue(append(appendValue(b, r), ':'), r)
	}
	return append(b, '}')
}

// suitsObject reports whether Parse would give back the n entries that r is at,
// if they were written as an object.
func suitsObject(r pack.Reader, n uint64) bool {
	keys := make([][]byte, 0, 16)
	for i := range n {
		key := r.Next()
		name := string(key.Data)
		if key.Kind != pack.KindString || !utf8.Valid(key.Data) || isTag(name) || i > 0 && name == codec.VersionKey {
			return false
		}
		keys = append(keys, key.Data)
		if i+1 < n {
			r.Raw()
		}
	}
	return repeated(keys) == nil
}

// repeated sorts keys, and returns one that is there twice, or nil.
func repeated(keys [][]byte) []byte {
	slices.SortFunc(keys, bytes.Compare)
	for i := 1; i < len(keys); i++ {
		if bytes.Equal(keys[i-1], keys[i]) {
			return keys[i]
		}
	}
	return nil
}

func isTag(key string) bool {
	switch key {
	case "$id", "$item", "$int", "$float", "$bytes", "$text", "$map", "$raw":
		return true
	}
	return false
}

func appendInt(b []byte, v int64) []byte {
	if v > maxExact || v < -maxExact {
		return closeTag(strconv.AppendInt(openTag(b, "$int"), v, 10))
	}
	return strconv.AppendInt(b, v, 10)
}

// appendFloat appends the fewest digits that give v back.
func appendFloat(b []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v) && math.Float64bits(v) != math.Float64bits(math.NaN()):
		return appendBase64(b, "$raw", pack.Float(nil, v))
	case math.IsNaN(v) || math.IsInf(v, 0):
		return closeTag(strconv.AppendFloat(openTag(b, "$float"), v, 'g', -1, 64))
	case size != 0 && (size < 1e-6 || size >= 1e15):
		return strconv.AppendFloat(b, v, 'e', -1, 64)
	case v == math.Trunc(v):
		return strconv.AppendFloat(b, v, 'f', 1, 64)
	}
	return strconv.AppendFloat(b, v, 'f', -1, 64)
}

// appendText appends text, with an escape for whatever a terminal might act on.
func appendText(b []byte, s string) []byte {
	if !utf8.ValidString(s) {
		return appendBase64(b, "$text", []byte(s))
	}
	b = append(b, '"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', byte(r))
		case r >= ' ' && r <= '~':
			b = append(b, byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case plain.Unsafe(r):
			for _, unit := range utf16.AppendRune(nil, r) {
				b = fmt.Appendf(b, `\u%04x`, unit)
			}
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return append(b, '"')
}

func appendBase64(b []byte, tag string, data []byte) []byte {
	return closeTag(base64.StdEncoding.AppendEncode(openTag(b, tag), data))
}

func openTag(b []byte, tag string) []byte {
	return append(append(append(b, `{"`...), tag...), `":"`...)
}

func closeTag(b []byte) []byte { return append(b, `"}`...) }
