package codec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// Rough heap costs of loosely typed values, for decoder.afford.
const (
	looseSize   = 64
	mapOverhead = 64
)

var errKey = errors.New("a map key is a list, a map or an item")

// DecodeProps decodes a map with text keys, without knowing its Go type. Its
// values are those that worlditem.Props lists, and also uint64 above the range
// of int64, and map[any]any for a map whose keys are not all text. Empty input is nil.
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

func (d *decoder) loose() any {
	switch t := d.Next(); t.Kind {
	case pack.KindBool:
		return t.N != 0
	case pack.KindUint, pack.KindInt:
		if t.Kind == pack.KindUint && t.N > math.MaxInt64 {
			return t.N
		}
		return int64(t.N)
	case pack.KindFloat:
		return math.Float64frombits(t.N)
	case pack.KindString:
		return string(t.Data)
	case pack.KindBytes:
		return bytes.Clone(t.Data)
	case pack.KindExt:
		return d.looseExt(t)
	case pack.KindArray, pack.KindMap:
		defer func() { d.depth-- }()
		if !d.enter() || !d.afford(int(t.Values())+1, looseSize) {
			return nil
		}
		if t.Kind == pack.KindMap {
			return d.looseMap(int(t.N))
		}
		list := make([]any, t.N)
		for i := range list {
			list[i] = d.loose()
		}
		return list
	}
	return nil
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
	d.check(d.items.decodeOwned(t.Data, &s))
	return s
}

func (d *decoder) looseMap(count int) any {
	props := make(worlditem.Props, count)
	var other map[any]any
	for i := 0; i < count && d.Err() == nil; i++ {
		key, value := d.loose(), d.loose()
		switch name, isText := key.(string); {
		case isText:
			props[name] = value
		case key != nil && !reflect.ValueOf(key).Comparable():
			d.Fail(errKey)
		case other == nil:
			other = map[any]any{key: value}
		default:
			other[key] = value
		}
	}
	if other == nil {
		return props
	}
	for name, value := range props {
		other[name] = value
	}
	return other
}
