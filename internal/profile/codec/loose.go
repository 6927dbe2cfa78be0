package codec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// Rough heap costs of loosely typed values, for decoder.reserve.
const (
	looseSize   = 64
	mapOverhead = 64
)

var errKey = errors.New("a map key of an interface type is a list, a struct, bytes or an item")

// DecodeProps decodes a map with text keys, without knowing its Go type. Its
// values are those that worlditem.Props lists, and also uint64 above the range
// of int64. Empty input is nil.
func DecodeProps(b []byte) (worlditem.Props, error) {
	if len(b) == 0 {
		return nil, nil
	}
	d := decoder{Reader: pack.NewReader(b)}
	props, ok := d.loose().(worlditem.Props)
	if !ok {
		d.Fail(errors.New("found something else where named values should be"))
	}
	if err := d.End(); err != nil {
		return nil, err
	}
	return props, nil
}

// loose reads a value of no known type with the msgpack library, once it is known to be within the limits.
func (d *decoder) loose() any {
	start := d.Rest()
	d.checkLoose()
	if d.Err() != nil {
		return nil
	}
	library := msgpack.GetDecoder()
	defer msgpack.PutDecoder(library)
	library.Reset(bytes.NewReader(start))
	return d.looseValue(library)
}

// checkLoose skips one value, and counts its depth and the memory that it would take.
func (d *decoder) checkLoose() {
	t := d.Next()
	if t.Kind != pack.KindArray && t.Kind != pack.KindMap {
		return
	}
	if d.enter() && d.reserve(int(t.Values())+1, looseSize) {
		for range t.Values() {
			d.checkLoose()
		}
	}
	d.depth--
}

// looseValue steers the library where its own types are not those of Props, and around
// extensions, which it could only be taught for the whole process.
func (d *decoder) looseValue(library *msgpack.Decoder) (v any) {
	code, err := library.PeekCode()
	switch {
	case msgpcode.IsExt(code):
		raw, _ := library.DecodeRaw() // checkLoose has seen that it is whole
		return d.looseExt(pack.Peek(raw))
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		return d.looseMap(library)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		count, _ := library.DecodeArrayLen()
		list := make([]any, count)
		for i := range list {
			list[i] = d.looseValue(library)
		}
		return list
	case msgpcode.IsBin(code):
		v, err = library.DecodeBytes()
	case err == nil:
		v, err = library.DecodeInterfaceLoose()
	}
	d.Fail(err)
	if n, ok := v.(uint64); ok && n <= math.MaxInt64 {
		return int64(n)
	}
	return v
}

func (d *decoder) looseExt(t pack.Token) any {
	if id, ok := IDOf(t); ok {
		return id
	}
	if !IsItem(t) {
		d.Fail(fmt.Errorf("extension %d of %d bytes is neither an ID nor an item", t.Tag, len(t.Data)))
		return nil
	}
	var s worlditem.StackItem
	d.Fail(d.items.decodeOwned(t.Data, &s))
	return s
}

// looseMap returns the simplest of Props, map[any]any and []MapEntry that suits the keys.
func (d *decoder) looseMap(library *msgpack.Decoder) any {
	count, _ := library.DecodeMapLen()
	entries := make([]worlditem.MapEntry, count)
	allText, allComparable := true, true
	for i := range entries {
		key := d.looseValue(library)
		entries[i] = worlditem.MapEntry{Key: key, Value: d.looseValue(library)}
		if _, isText := key.(string); !isText {
			allText = false
			allComparable = allComparable && (key == nil || reflect.TypeOf(key).Comparable())
		}
	}
	switch {
	case allText:
		return worlditem.Props(mapOf[string](entries))
	case allComparable:
		return mapOf[any](entries)
	}
	return entries
}

func mapOf[K comparable](entries []worlditem.MapEntry) map[K]any {
	m := make(map[K]any, len(entries))
	for _, e := range entries {
		key, _ := e.Key.(K) // nil is the zero any
		m[key] = e.Value
	}
	return m
}
