package codec

import (
	"encoding"
	"reflect"
	"runtime"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
)

// marshaler is the pair of methods by which a type saves itself.
type marshaler struct {
	write, read *method
	// opaque marks a type that has no other saved form.
	opaque bool
	// hidesItems marks one that can hold items, which nothing can find in its bytes.
	hidesItems bool
	// kept are the fields that are no marshaler's business: functions, channels, and those tagged "-".
	kept []reflect.StructField
	// beside are the other fields of a struct that has its marshaler only by embedding.
	beside []reflect.StructField
}

// method is one of the interfaces that a type may implement.
type method struct {
	iface reflect.Type
	// find names it by a constant, or the linker would keep every method of the program.
	find func(reflect.Type) (reflect.Method, bool)
}

var (
	marshalText = &method{reflect.TypeFor[encoding.TextMarshaler](),
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("MarshalText") }}
	unmarshalText = &method{reflect.TypeFor[encoding.TextUnmarshaler](),
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("UnmarshalText") }}
	marshalBinary = &method{reflect.TypeFor[encoding.BinaryMarshaler](),
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("MarshalBinary") }}
	unmarshalBinary = &method{reflect.TypeFor[encoding.BinaryUnmarshaler](),
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("UnmarshalBinary") }}
	encodeMsgpack = &method{reflect.TypeFor[msgpack.CustomEncoder](),
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("EncodeMsgpack") }}
	decodeMsgpack = &method{reflect.TypeFor[msgpack.CustomDecoder](),
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("DecodeMsgpack") }}
	marshalMsgpack = &method{reflect.TypeFor[msgpack.Marshaler](),
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("MarshalMsgpack") }}
	unmarshalMsgpack = &method{reflect.TypeFor[msgpack.Unmarshaler](),
		func(t reflect.Type) (reflect.Method, bool) { return t.MethodByName("UnmarshalMsgpack") }}
)

// pairs are in order of preference.
var pairs = []marshaler{
	{write: marshalText, read: unmarshalText},
	{write: marshalBinary, read: unmarshalBinary},
	{write: encodeMsgpack, read: decodeMsgpack},
	{write: encodeMsgpack, read: unmarshalMsgpack},
	{write: marshalMsgpack, read: decodeMsgpack},
	{write: marshalMsgpack, read: unmarshalMsgpack},
}

// marshalerOf returns how t saves itself, or nil if it is saved by its parts.
func marshalerOf(t reflect.Type) *marshaler {
	if t == idType || t.PkgPath() == "" && t.Kind() != reflect.Struct {
		return nil
	}
	opaque := isOpaque(t)
	i := slices.IndexFunc(pairs, func(m marshaler) bool { return m.declaredBy(t) })
	promoted := i < 0 && opaque
	if promoted {
		i = slices.IndexFunc(pairs, func(m marshaler) bool { return m.implementedBy(t) })
	}
	if i < 0 || !opaque && holdsItems(t, true, map[reflect.Type]bool{}) {
		return nil
	}
	m := pairs[i]
	m.opaque, m.hidesItems = opaque, holdsItems(t, false, map[reflect.Type]bool{})
	for _, f := range fieldsOf(t) {
		switch kind := f.Type.Kind(); {
		case f.Tag.Get(tagName) == "-", kind == reflect.Func, kind == reflect.Chan:
			m.kept = append(m.kept, f)
		case promoted && !lendsMarshaler(f):
			m.beside = append(m.beside, f)
		}
	}
	return &m
}

// fieldsOf returns nil unless t is a struct.
func fieldsOf(t reflect.Type) []reflect.StructField {
	if t.Kind() != reflect.Struct {
		return nil
	}
	return slices.Collect(t.Fields())
}

// isOpaque reports whether t has a text or binary marshaler, even by embedding, and no fields to save.
func isOpaque(t reflect.Type) bool {
	if t == keyType {
		return true
	}
	if !pairs[0].implementedBy(t) && !pairs[1].implementedBy(t) || hasExportedFields(t) {
		return false
	}
	// One that an embedded pointer lends would be called on nil.
	return t.Kind() != reflect.Struct || pairs[0].declaredBy(t) || pairs[1].declaredBy(t) || slices.ContainsFunc(fieldsOf(t), lendsMarshaler)
}

// lendsMarshaler reports whether f is the embedded field that an opaque struct is saved by.
func lendsMarshaler(f reflect.StructField) bool { return f.Anonymous && isOpaque(f.Type) }

func (m *marshaler) implementedBy(t reflect.Type) bool {
	ptr := reflect.PointerTo(t)
	return ptr.Implements(m.write.iface) && ptr.Implements(m.read.iface)
}

func (m *marshaler) declaredBy(t reflect.Type) bool {
	onCopy := t.Kind() == reflect.Struct && t.Implements(m.read.iface) // which could set nothing
	return !onCopy && m.write.declaredBy(t) && m.read.declaredBy(t)
}

// declaredBy reports whether t has the method as its own, and not by embedding.
func (m *method) declaredBy(t reflect.Type) bool {
	ptr := reflect.PointerTo(t)
	if !ptr.Implements(m.iface) {
		return false
	}
	lends := func(f reflect.StructField) bool {
		return f.Anonymous && (f.Type.Implements(m.iface) || reflect.PointerTo(f.Type).Implements(m.iface))
	}
	if !slices.ContainsFunc(fieldsOf(t), lends) {
		return true
	}
	// Reflection cannot tell the two apart, but a promoted method is code that the compiler wrote.
	found, ok := m.find(t)
	if !ok {
		found, _ = m.find(ptr)
	}
	code := runtime.FuncForPC(found.Func.Pointer())
	file, _ := code.FileLine(code.Entry())
	return file != "<autogenerated>"
}

// holdsItems reports whether t has a StackItem in it, perhaps looking only at the fields that can be saved.
func holdsItems(t reflect.Type, savedOnly bool, seen map[reflect.Type]bool) bool {
	if t == itemType || seen[t] {
		return t == itemType
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Slice, reflect.Array, reflect.Map, reflect.Pointer:
		return holdsItems(t.Elem(), savedOnly, seen)
	case reflect.Struct:
		for f := range t.Fields() {
			visible := !savedOnly || f.IsExported() || f.Anonymous
			if visible && f.Tag.Get(tagName) != "-" && holdsItems(f.Type, savedOnly, seen) {
				return true
			}
		}
	}
	return false
}

// unexportedReason says why an unexported field of t is not saved. Meant tells that
// t has a marshaler or a part of one, so that the field was probably meant to be.
func unexportedReason(t reflect.Type) (reason string, meant bool) {
	switch {
	case slices.ContainsFunc(pairs, func(m marshaler) bool { return m.declaredBy(t) }):
		return "it is unexported, and the marshaler of " + t.String() + " is not used, because it would hide the items in its fields", true
	case slices.ContainsFunc(pairs, func(m marshaler) bool { return m.write.declaredBy(t) }):
		return "it is unexported, and " + t.String() + " has a marshaler but no unmarshaler on its pointer to match", true
	case slices.ContainsFunc(pairs, func(m marshaler) bool { return m.read.declaredBy(t) }):
		return "it is unexported, and " + t.String() + " has an unmarshaler but no marshaler to match", true
	}
	return `it is unexported; export it, give its type a marshaler, or tag it hinterland:"-"`, false
}
