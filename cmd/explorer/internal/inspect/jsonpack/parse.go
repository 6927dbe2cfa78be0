package jsonpack

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// maxJSONDepth leaves room for every level being a $map, inside a line's own object.
const maxJSONDepth = 2*MaxDepth + 3

// Parse undoes Append. Each $item becomes a stub, which StubID recognises.
//
// It translates the text itself once encoding/json has validated it, because
// that package's values lose the order of keys and hide doubled ones.
func Parse(text []byte) ([]byte, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8; save the file in that encoding")
	}
	if !json.Valid(text) {
		return nil, syntaxError(text)
	}
	counts, err := countEntries(text)
	if err != nil {
		return nil, err
	}
	p := parser{rest: text, counts: counts}
	b := p.value(make([]byte, 0, len(text)))
	return b, p.err
}

// StubID returns the ID of the item that t stands for, if t is a stub.
func StubID(t pack.Token) (worlditem.ID, bool) {
	if t.Kind != pack.KindExt || t.Tag != codec.TagItem || len(t.Data) != worlditem.IDSize {
		return worlditem.ID{}, false
	}
	return worlditem.IDFromBytes([worlditem.IDSize]byte(t.Data)), true
}

func syntaxError(text []byte) error {
	err := json.Unmarshal(text, new(json.RawMessage))
	if strings.HasSuffix(err.Error(), "exceeded max depth") {
		return errTooDeep
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("column %d: %w", utf8.RuneCount(text[:syntax.Offset]), err)
	}
	return err
}

// countEntries returns the length of each array and object, in the order that
// they open, since MessagePack puts lengths first.
func countEntries(text []byte) ([]int32, error) {
	var counts []int32
	var open []int
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += quotedSize(text[i:]) - 1
		case '[', '{':
			if len(open) == maxJSONDepth {
				return nil, errTooDeep
			}
			open, counts = append(open, len(counts)), append(counts, 1)
			if next := skip(text[i+1:])[0]; next == ']' || next == '}' {
				counts[len(counts)-1] = 0
			}
		case ',':
			counts[open[len(open)-1]]++
		case ']', '}':
			open = open[:len(open)-1]
		}
	}
	return counts, nil
}

func quotedSize(text []byte) int {
	i := 1
	for ; text[i] != '"'; i++ {
		if text[i] == '\\' {
			i++
		}
	}
	return i + 1
}

// skip drops spaces and separators, which mean nothing once lengths are known.
func skip(text []byte) []byte {
	for len(text) > 0 && (text[0] <= ' ' || text[0] == ',' || text[0] == ':') {
		text = text[1:]
	}
	return text
}

// parser reads valid JSON. After an error it reads no further.
type parser struct {
	rest   []byte
	counts []int32
	err    error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
}

func (p *parser) peek() byte {
	p.rest = skip(p.rest)
	return p.rest[0]
}

// open enters an array or object, and returns its length.
func (p *parser) open() int {
	n := p.counts[0]
	p.rest, p.counts = skip(p.rest)[1:], p.counts[1:]
	return int(n)
}

func (p *parser) close() { p.rest = skip(p.rest)[1:] }

func (p *parser) value(b []byte) []byte {
	switch p.peek() {
	case '{':
		return p.object(b)
	case '[':
		n := p.open()
		return p.elements(pack.Array(b, n), n)
	case '"':
		return pack.String(b, string(p.text()))
	}
	end := bytes.IndexAny(p.rest, ",]} \t\r\n")
	if end < 0 {
		end = len(p.rest)
	}
	word := string(p.rest[:end])
	p.rest = p.rest[end:]
	switch word {
	case "null":
		return pack.Nil(b)
	case "true", "false":
		return pack.Bool(b, word == "true")
	}
	return p.number(b, word)
}

func (p *parser) elements(b []byte, n int) []byte {
	for i := 0; i < n && p.err == nil; i++ {
		b = p.value(b)
	}
	p.close()
	return b
}

func (p *parser) text() []byte {
	p.peek()
	quoted := p.rest[:quotedSize(p.rest)]
	p.rest = p.rest[len(quoted):]
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var s string
	if err := json.Unmarshal(quoted, &s); err != nil {
		p.fail("%w", err)
	}
	return []byte(s)
}

func (p *parser) number(b []byte, word string) []byte {
	if !strings.ContainsAny(word, ".eE") && word != "-0" {
		if b, ok := appendWhole(b, word); ok {
			return b
		}
	}
	v, err := strconv.ParseFloat(word, 64)
	if err != nil {
		p.fail("the number %.40s is too large", word)
	}
	return pack.Float(b, v)
}

func appendWhole(b []byte, digits string) ([]byte, bool) {
	if v, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return pack.Int(b, v), true
	}
	v, err := strconv.ParseUint(digits, 10, 64)
	return pack.Uint(b, v), err == nil
}

func (p *parser) object(b []byte) []byte {
	n, head := p.open(), len(b)
	b = pack.Map(b, n)
	first, keys := len(b), make([][]byte, 0, 16)
	for i := 0; i < n && p.err == nil; i++ {
		key, start := p.text(), len(b)
		if isTag(string(key)) {
			if n > 1 {
				p.fail("%s must be the only key of its object", key)
			}
			b = p.tagged(b[:head], string(key))
			break
		}
		keys, b = append(keys, key), p.value(pack.String(b, string(key)))
		if string(key) == codec.VersionKey { // it counts only in first place, and tools reorder keys
			b = slices.Insert(b[:start], first, bytes.Clone(b[start:])...)
		}
	}
	if key := repeated(keys); key != nil {
		p.fail("the key %.80q appears twice", key)
	}
	p.close()
	return b
}

func (p *parser) tagged(b []byte, tag string) []byte {
	switch next := p.peek(); {
	case tag == "$map" && next == '[':
		n := p.open()
		if n%2 != 0 {
			p.fail("$map has a key without a value")
		}
		return p.elements(pack.Map(b, n/2), n)
	case tag == "$map":
		p.fail("$map takes a list of keys and values")
	case next != '"':
		p.fail("%s takes text", tag)
	default:
		b, err := appendTagged(b, tag, string(p.text()))
		if err != nil {
			p.fail("%s: %w", tag, err)
		}
		return b
	}
	return b
}

func appendTagged(b []byte, tag, text string) ([]byte, error) {
	switch tag {
	case "$id":
		id, err := worlditem.ParseID(text)
		return codec.AppendID(b, id), err
	case "$item":
		id, err := worlditem.ParseID(text)
		return pack.Ext16(b, codec.TagItem, id.Bytes()), err
	case "$int":
		if b, ok := appendWhole(b, text); ok {
			return b, nil
		}
		return b, fmt.Errorf("%.40q is not a whole number of 64 bits", text)
	case "$float":
		v, ok := map[string]float64{"NaN": math.NaN(), "+Inf": math.Inf(1), "-Inf": math.Inf(-1)}[text]
		if !ok {
			return b, fmt.Errorf("%.40q is not NaN, +Inf or -Inf", text)
		}
		return pack.Float(b, v), nil
	}
	data, err := base64.StdEncoding.DecodeString(text)
	switch {
	case err != nil:
		return b, err
	case tag == "$bytes":
		return pack.Bytes(b, data), nil
	case tag == "$text":
		return pack.String(b, string(data)), nil
	}
	r := pack.NewReader(data)
	if t := r.Next(); r.End() != nil || t.Values() > 0 || t.Kind == pack.KindExt && t.Tag == codec.TagItem {
		return b, errors.New("it is not one MessagePack scalar")
	}
	return append(b, data...), nil
}
