package codec

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

var errTooLarge = fmt.Errorf("it would take more than %d MiB of memory", maxAlloc>>20)

// Decode reads one value from r into p, which must be of t's type. Fields that
// the data lacks keep their values, and no slice, map or pointee that p had is
// written to. It reports whether the data has fields that the type lacks; see Graft.
func (t *Type) Decode(r *pack.Reader, p unsafe.Pointer) (unknown bool, err error) {
	d := decoder{Reader: *r}
	if whole := t.whole(); whole != nil && pack.Peek(r.Rest()).Kind != pack.KindMap {
		d.value(whole, p) // it was once saved with no map around it
	} else {
		d.value(t.root, p)
	}
	*r = d.Reader
	return d.unknown, d.error()
}

// whole returns the node of a script that has a marshaler, or nil.
func (t *Type) whole() *node {
	if fields := t.root.fields; len(fields) == 1 && fields[0].node.typ == t.root.typ {
		return fields[0].node
	}
	return nil
}

// Fill sets the fields of the struct at p that an editor's properties name,
// matching loosely and passing over nils. It sets all it can, and reports the rest.
func (t *Type) Fill(props []byte, p unsafe.Pointer) (err error) {
	r := pack.NewReader(props)
	for range r.Map() {
		name, value := r.Text(), r.Raw()
		f := t.root.fieldNamed(name)
		if f == nil {
			f = t.root.fieldLike(name)
		}
		if f == nil || r.Err() != nil {
			continue
		}
		// Decode into a copy, so that a bad value leaves the default whole.
		target := reflect.NewAt(f.node.typ, unsafe.Add(p, f.offset)).Elem()
		trial := reflect.New(f.node.typ)
		trial.Elem().Set(target)
		d := decoder{Reader: pack.NewReader(value), fromEditor: true}
		d.value(f.node, trial.UnsafePointer())
		if d.Err() != nil {
			err = errors.Join(err, fmt.Errorf("property %q: %w", name, d.error()))
			continue
		}
		target.Set(trial.Elem())
	}
	return errors.Join(err, r.Err())
}

// VersionOf returns the version that an encoded script was written with.
func VersionOf(script []byte) int {
	r := pack.NewReader(script)
	if r.Map() == 0 || string(r.Text()) != VersionKey {
		return 0
	}
	return int(r.Uint(31))
}

// DecodeFields returns the fields of an encoded script, for a migration to edit.
func DecodeFields(script []byte) (worlditem.Props, error) {
	if kind := pack.Peek(script).Kind; kind == pack.KindString || kind == pack.KindBytes {
		script = append(pack.String(pack.Map(nil, 1), valueKey), script...)
	}
	fields, err := DecodeProps(script)
	delete(fields, VersionKey)
	return fields, err
}

type decoder struct {
	pack.Reader
	items      ItemDecoder
	fromEditor bool
	unknown    bool
	depth      int
	allocated  uint64
	where      string // the fields around the first error
}

func (d *decoder) error() error {
	if d.Err() != nil && d.where != "" {
		return fmt.Errorf("field %s: %w", d.where[1:], d.Err())
	}
	return d.Err()
}

func (d *decoder) value(n *node, p unsafe.Pointer) {
	if d.SkipNil() {
		if !d.fromEditor {
			setZero(n, p)
		}
		return
	}
	if d.quickScalar(n, p) {
		return
	}
	switch n.op {
	case opBool:
		*(*bool)(p) = d.Bool()
	case opInt:
		storeBits(p, n.size, uint64(d.Int(int(8*n.size))))
	case opUint:
		storeBits(p, n.size, d.Uint(int(8*n.size)))
	case opFloat:
		d.float(n, p)
	case opString:
		*(*string)(p) = string(d.Text())
	case opBytes:
		*(*[]byte)(p) = append([]byte(nil), d.Bytes()...)
	case opID:
		*(*worlditem.ID)(p) = ReadID(&d.Reader)
	case opItem:
		if row := ReadRow(&d.Reader); row != nil {
			d.Fail(d.items.decodeOwned(row.payload(), (*worlditem.StackItem)(p)))
		}
	case opMarshaled:
		d.unmarshal(n, p)
	case opAny:
		*(*any)(p) = d.loose()
	default:
		if d.enter() {
			d.composite(n, p)
		}
		d.depth--
	}
}

func (d *decoder) float(n *node, p unsafe.Pointer) {
	switch v := d.Float(); {
	case n.size == 8:
		*(*float64)(p) = v
	case math.Abs(v) > math.MaxFloat32 && !math.IsInf(v, 0):
		d.Fail(fmt.Errorf("%g does not fit float32", v))
	default:
		*(*float32)(p) = float32(v)
	}
}

func setZero(n *node, p unsafe.Pointer) {
	if target := reflect.NewAt(n.typ, p).Elem(); n.op == opMarshaled && len(n.marshaler.kept) > 0 {
		target.Set(blank(n, p))
	} else {
		target.SetZero()
	}
}

// quickScalar reads a number or a boolean that is in its usual form.
func (d *decoder) quickScalar(n *node, p unsafe.Pointer) bool {
	if n.op > opFloat || len(d.Rest()) == 0 {
		return false
	}
	s := step{op: n.op, size: n.size}
	next := s.read(d.Rest(), 0, p, nil)
	return next != pack.Unusual && d.Take(uint64(next)) != nil
}

func (d *decoder) composite(n *node, p unsafe.Pointer) {
	if n.op == opStruct {
		d.fields(n, p)
		return
	}
	target := reflect.NewAt(n.typ, p).Elem()
	switch n.op {
	case opSlice:
		target.SetZero()
		if count := d.Array(); count > 0 && d.reserve(count, n.elem.size) {
			target.Set(reflect.MakeSlice(n.typ, count, count))
			d.elements(n.elem, target.UnsafePointer(), count)
		}
	case opArray:
		count := d.Array()
		if count > n.typ.Len() {
			d.Fail(fmt.Errorf("%d values do not fit %v", count, n.typ))
		}
		d.elements(n.elem, p, count)
	case opMap:
		d.entries(n, target)
	case opPointer:
		if d.reserve(1, n.elem.size) {
			fresh := reflect.New(n.elem.typ)
			d.value(n.elem, fresh.UnsafePointer())
			*(*unsafe.Pointer)(p) = fresh.UnsafePointer()
		}
	}
}

func (d *decoder) fields(n *node, p unsafe.Pointer) {
	expected := n.fields
	for range d.Map() {
		var f *field
		if len(expected) > 0 && bytes.HasPrefix(d.Rest(), expected[0].packed) {
			f, expected = &expected[0], expected[1:]
			d.Take(uint64(len(f.packed)))
		} else {
			f = d.fieldName(n)
		}
		if f == nil {
			d.Raw()
		} else {
			d.value(f.node, unsafe.Add(p, f.offset))
		}
		if d.Err() != nil {
			if f != nil {
				d.where = "." + f.name + d.where
			}
			return
		}
	}
}

// fieldName reads a name, and returns its field or nil.
func (d *decoder) fieldName(n *node) *field {
	name := d.Text()
	f := n.fieldNamed(name)
	if f == nil && d.fromEditor {
		f = n.fieldLike(name)
	}
	d.unknown = d.unknown || f == nil && string(name) != VersionKey
	return f
}

func (d *decoder) elements(elem *node, p unsafe.Pointer, count int) {
	for i := 0; i < count && d.Err() == nil; i++ {
		d.value(elem, unsafe.Add(p, uintptr(i)*elem.size))
	}
}

// entries always makes a map, even an empty one, so that scripts can write to it.
func (d *decoder) entries(n *node, target reflect.Value) {
	count := d.Map()
	if !d.reserve(count, 2*(n.key.size+n.elem.size)+mapOverhead) {
		return
	}
	m := reflect.MakeMapWithSize(n.typ, count)
	for i := 0; i < count && d.Err() == nil; i++ {
		key, elem := reflect.New(n.key.typ), reflect.New(n.elem.typ)
		d.value(n.key, key.UnsafePointer())
		d.value(n.elem, elem.UnsafePointer())
		if !key.Elem().Comparable() {
			d.Fail(errKey)
			return
		}
		m.SetMapIndex(key.Elem(), elem.Elem())
	}
	target.Set(m)
}

func (d *decoder) enter() bool {
	d.depth++
	if d.depth > MaxDepth {
		d.Fail(errTooDeep)
	}
	return d.Err() == nil
}

// reserve counts values of a size against maxAlloc, and reports whether they may be allocated.
func (d *decoder) reserve(count int, size uintptr) bool {
	d.allocated += uint64(count) * uint64(size)
	if d.allocated > maxAlloc {
		d.Fail(errTooLarge)
	}
	return d.Err() == nil
}

func storeBits(p unsafe.Pointer, size uintptr, v uint64) {
	switch size {
	case 1:
		*(*uint8)(p) = uint8(v)
	case 2:
		*(*uint16)(p) = uint16(v)
	case 4:
		*(*uint32)(p) = uint32(v)
	default:
		*(*uint64)(p) = v
	}
}
