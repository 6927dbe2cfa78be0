package codec

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	errTooDeep = fmt.Errorf("values are nested more than %d deep", MaxDepth)
	errCycle   = errors.New("it leads back to itself, in a cycle")
)

// Append encodes the value at p, which must be of t's type. The error is a *Fault for the
// first part that cannot be saved. The bytes are good even then, with nil for each such part.
func (t *Type) Append(b []byte, p unsafe.Pointer) ([]byte, error) {
	return t.append(b, p, false)
}

// AppendStable is Append for comparing a value with itself. Where it can, it avoids
// marshalers, which may write one value in several ways.
func (t *Type) AppendStable(b []byte, p unsafe.Pointer) ([]byte, error) {
	return t.append(b, p, true)
}

func (t *Type) append(b []byte, p unsafe.Pointer, stable bool) ([]byte, error) {
	e := encoder{stable: stable}
	out := e.root(b, t, p)
	if e.retry() {
		out = e.root(b, t, p)
	}
	return out, e.error()
}

// AppendValue is Append for a loosely typed value, such as worlditem.Props.
func AppendValue(b []byte, v any) ([]byte, error) {
	var e encoder
	out := e.loose(b, v)
	if e.retry() {
		out = e.loose(b, v)
	}
	return out, e.error()
}

// encoder makes one quick pass, which gives up at the first trouble. Only then does
// it make a second, which keeps track of where it is and saves all that it can.
type encoder struct {
	depth   int
	inLoose int // the interfaces around the present value
	stable  bool
	failed  bool
	types   *compiler // of the values in interfaces
	salvage *salvage  // nil in the first pass
}

func (e *encoder) root(b []byte, t *Type, p unsafe.Pointer) []byte {
	if t.version == 0 {
		return e.value(b, t.root, p)
	}
	e.depth = 1
	b = pack.Int(pack.String(pack.Map(b, len(t.root.fields)+1), VersionKey), int64(t.version))
	return e.fields(b, t.root, p)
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
	case opMarshaled:
		return e.marshaled(b, n, p, true)
	case opAny:
		return e.loose(b, *(*any)(p))
	}
	switch {
	case e.failed:
		return b
	case e.depth >= MaxDepth:
		return e.refuse(b, errTooDeep)
	}
	e.depth++
	if e.salvage == nil {
		b = e.composite(b, n, p)
	} else {
		b = e.compositeOnce(b, n, p)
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
		if n == entriesNode {
			return e.pairs(b, *(*[]worlditem.MapEntry)(p))
		}
		s := *(*[]struct{})(p) // every slice has the same header
		return e.elements(b, n.elem, unsafe.Pointer(unsafe.SliceData(s)), len(s))
	case opArray:
		return e.elements(b, n.elem, p, n.typ.Len())
	case opMap:
		if n == propsNode {
			return e.props(b, *(*worlditem.Props)(p))
		}
		return e.entries(b, n, reflect.NewAt(n.typ, p).Elem())
	}
	if p = *(*unsafe.Pointer)(p); p == nil {
		return pack.Nil(b)
	}
	if n.elem.op == opMarshaled {
		return e.marshaled(b, n.elem, p, false)
	}
	return e.value(b, n.elem, p)
}

func (e *encoder) fields(b []byte, n *node, p unsafe.Pointer) []byte {
	for i := range n.fields {
		f := &n.fields[i]
		b = append(b, f.packed...)
		switch {
		case f.node.op <= opBytes:
			b = appendScalar(b, f.node.op, f.node.size, unsafe.Add(p, f.offset))
		case e.salvage == nil:
			b = e.value(b, f.node, unsafe.Add(p, f.offset))
		default:
			b = e.salvageField(b, f, p)
		}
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
		refused := e.refused()
		entry := e.value(nil, n.key, key.UnsafePointer())
		if n.key.traits&hasInterface != 0 && e.inLoose == 0 && !readsAsKey(n.key, entry) {
			e.refuse(nil, errKey)
		}
		if e.refused() == refused {
			entries = append(entries, e.value(entry, n.elem, elem.UnsafePointer()))
		}
	}
	return appendSorted(b, entries)
}

// readsAsKey reports whether an encoded value will decode as something that can be a key.
func readsAsKey(n *node, value []byte) bool {
	key, d := reflect.New(n.typ), decoder{Reader: pack.NewReader(value)}
	d.value(n, key.UnsafePointer())
	return d.Err() == nil && key.Elem().Comparable()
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
	}
	if e.types == nil {
		e.types = new(compiler)
	}
	n, p, err := e.types.dynamic(v)
	if err != nil {
		return e.refuse(b, err)
	}
	e.inLoose++
	b = e.value(b, n, p)
	e.inLoose--
	return b
}

func (e *encoder) props(b []byte, props worlditem.Props) []byte {
	entries := make([][]byte, 0, len(props))
	for name, value := range props {
		entries = append(entries, e.loose(pack.String(nil, name), value))
	}
	return appendSorted(b, entries)
}

// pairs appends a map that is given as a list.
func (e *encoder) pairs(b []byte, pairs []worlditem.MapEntry) []byte {
	entries := make([][]byte, len(pairs))
	for i, pair := range pairs {
		entries[i] = e.loose(e.loose(nil, pair.Key), pair.Value)
	}
	return appendSorted(b, entries)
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
