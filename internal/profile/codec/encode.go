package codec

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

var errTooDeep = fmt.Errorf("values are nested more than %d deep, or in a cycle", MaxDepth)

// Append encodes the value at p, which must be of t's type.
func (t *Type) Append(b []byte, p unsafe.Pointer) ([]byte, error) {
	var e encoder
	if t.version == 0 {
		b = e.value(b, t.root, p)
	} else {
		e.enter()
		b = pack.Int(pack.String(pack.Map(b, len(t.root.fields)+1), VersionKey), int64(t.version))
		b = e.fields(b, t.root, p)
	}
	return b, e.err
}

// AppendValue encodes a loosely typed value, such as worlditem.Props.
func AppendValue(b []byte, v any) ([]byte, error) {
	var e encoder
	b = e.loose(b, v)
	return b, e.err
}

type encoder struct {
	depth int
	err   error
}

// appendScalar appends a value whose op is at most opBytes.
func appendScalar(b []byte, o op, size uintptr, p unsafe.Pointer) []byte {
	switch o {
	case opBool:
		return pack.Bool(b, *(*bool)(p))
	case opInt:
		shift := 64 - 8*size
		return pack.Int(b, int64(loadBits(p, size)<<shift)>>shift)
	case opUint:
		return pack.Uint(b, loadBits(p, size))
	case opFloat:
		if size == 4 {
			return pack.Float(b, float64(*(*float32)(p)))
		}
		return pack.Float(b, *(*float64)(p))
	case opString:
		return pack.String(b, *(*string)(p))
	}
	return pack.Bytes(b, *(*[]byte)(p))
}

func (e *encoder) value(b []byte, n *node, p unsafe.Pointer) []byte {
	switch n.op {
	case opBool, opInt, opUint, opFloat, opString, opBytes:
		return appendScalar(b, n.op, n.size, p)
	case opID:
		return AppendID(b, *(*worlditem.ID)(p))
	case opItem:
		return appendHeld(b, (*worlditem.StackItem)(p))
	case opText:
		text, err := reflect.NewAt(n.typ, p).Interface().(textValue).MarshalText()
		e.fail(err)
		return pack.String(b, string(text))
	case opBinary:
		data, err := reflect.NewAt(n.typ, p).Interface().(binaryValue).MarshalBinary()
		e.fail(err)
		return pack.Bytes(b, data)
	case opAny:
		return e.loose(b, *(*any)(p))
	}
	if e.enter() {
		b = e.composite(b, n, p)
	}
	e.depth--
	return b
}

// appendHeld appends an item in a script's field, where a zero one is an empty place.
func appendHeld(b []byte, s *worlditem.StackItem) []byte {
	if s.ID.IsZero() {
		return pack.Nil(b)
	}
	return AppendItem(b, s, 0)
}

func (e *encoder) composite(b []byte, n *node, p unsafe.Pointer) []byte {
	switch n.op {
	case opStruct:
		return e.fields(pack.Map(b, len(n.fields)), n, p)
	case opSlice:
		s := *(*[]struct{})(p) // every slice has the same header
		return e.elements(b, n.elem, unsafe.Pointer(unsafe.SliceData(s)), len(s))
	case opArray:
		return e.elements(b, n.elem, p, n.typ.Len())
	case opMap:
		return e.entries(b, n, reflect.NewAt(n.typ, p).Elem())
	}
	if p = *(*unsafe.Pointer)(p); p == nil {
		return pack.Nil(b)
	}
	return e.value(b, n.elem, p)
}

func (e *encoder) fields(b []byte, n *node, p unsafe.Pointer) []byte {
	for i := range n.fields {
		f := &n.fields[i]
		b = e.value(append(b, f.packed...), f.node, unsafe.Add(p, f.offset))
	}
	return b
}

func (e *encoder) elements(b []byte, elem *node, p unsafe.Pointer, count int) []byte {
	b = pack.Array(b, count)
	for i := range uintptr(count) {
		b = e.value(b, elem, unsafe.Add(p, i*elem.size))
	}
	return b
}

// entries appends a map in the order of its encoded keys.
func (e *encoder) entries(b []byte, n *node, m reflect.Value) []byte {
	if m.Len() == 0 {
		return pack.Map(b, 0)
	}
	key, elem := reflect.New(n.key.typ), reflect.New(n.elem.typ)
	entries := make([][]byte, 0, m.Len())
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		elem.Elem().SetIterValue(it)
		entry := e.value(nil, n.key, key.UnsafePointer())
		if n.key.op == opAny && !isScalar(entry) {
			e.fail(errKey)
		}
		entries = append(entries, e.value(entry, n.elem, elem.UnsafePointer()))
	}
	return appendSorted(b, entries)
}

// isScalar reports whether an encoded value will decode as something that can be a key.
func isScalar(value []byte) bool {
	t := pack.Peek(value)
	return t.Kind != pack.KindArray && t.Kind != pack.KindMap && t.Kind != pack.KindBytes && !IsItem(t)
}

func appendSorted(b []byte, entries [][]byte) []byte {
	slices.SortFunc(entries, bytes.Compare)
	b = pack.Map(b, len(entries))
	for _, entry := range entries {
		b = append(b, entry...)
	}
	return b
}

func (e *encoder) loose(b []byte, v any) []byte {
	switch v := v.(type) {
	case nil:
		return pack.Nil(b)
	case bool:
		return pack.Bool(b, v)
	case int:
		return pack.Int(b, int64(v))
	case int64:
		return pack.Int(b, v)
	case float64:
		return pack.Float(b, v)
	case string:
		return pack.String(b, v)
	case worlditem.Props:
		if e.enter() {
			entries := make([][]byte, 0, len(v))
			for name, value := range v {
				entries = append(entries, e.loose(pack.String(nil, name), value))
			}
			b = appendSorted(b, entries)
		}
		e.depth--
		return b
	}
	t, err := Compile(reflect.TypeOf(v), 0)
	if err != nil {
		e.fail(err)
		return b
	}
	p := reflect.New(t.root.typ)
	p.Elem().Set(reflect.ValueOf(v))
	return e.value(b, t.root, p.UnsafePointer())
}

// enter goes one level down, and reports whether to carry on there.
func (e *encoder) enter() bool {
	e.depth++
	if e.depth > MaxDepth {
		e.fail(errTooDeep)
	}
	return e.err == nil
}

func (e *encoder) fail(err error) {
	if e.err == nil {
		e.err = err
	}
}

func loadBits(p unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	}
	return *(*uint64)(p)
}
