package codec

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/hinterland/hinterland/internal/profile/pack"
)

// msgpackHead begins {"$msgpack": bytes}, the form of a msgpack marshaler. As bytes, its value
// cannot be taken for the type's fields or for an item, and no migration or export alters it.
const msgpackHead = "\x81\xa8$msgpack"

// marshaled spares a marshaler the zero value, which is most fields' default and which many
// are not written for. Nil can stand for that, except behind a pointer.
func (e *encoder) marshaled(b []byte, n *node, p unsafe.Pointer, mayBeNil bool) []byte {
	switch zero := !n.marshaler.opaque && reflect.NewAt(n.typ, p).Elem().IsZero(); {
	case zero && mayBeNil:
		return pack.Nil(b)
	case n.plain != nil && (e.stable || zero && n.plain.op == opStruct):
		return e.value(b, n.plain, p)
	}
	return e.marshal(b, n, p)
}

func (e *encoder) marshal(b []byte, n *node, p unsafe.Pointer) []byte {
	data, err := n.marshaler.write.marshal(reflect.NewAt(n.typ, p).Interface())
	switch {
	case err != nil:
		return e.refuse(b, marshalerError{fmt.Errorf("the marshaler of %v: %w", n.typ, err)})
	case n.marshaler.write == marshalText:
		return pack.String(b, string(data))
	case n.marshaler.write == marshalBinary:
		return pack.Bytes(b, data)
	}
	return pack.Bytes(append(b, msgpackHead...), data)
}

// marshalerError comes from a game's own code.
type marshalerError struct{ error }

func (e marshalerError) Unwrap() error { return e.error }

func (m *method) marshal(v any) (data []byte, err error) {
	defer recoverTo(&err)
	switch m {
	case marshalText:
		return v.(encoding.TextMarshaler).MarshalText()
	case marshalBinary:
		return v.(encoding.BinaryMarshaler).MarshalBinary()
	case marshalMsgpack:
		data, err = v.(msgpack.Marshaler).MarshalMsgpack()
	default:
		var out bytes.Buffer
		library := msgpack.NewEncoder(&out)
		library.SetSortMapKeys(true)
		err = v.(msgpack.CustomEncoder).EncodeMsgpack(library)
		data = out.Bytes()
	}
	if err != nil {
		return nil, err
	}
	return data, checkMsgpack(data)
}

func (m *method) unmarshal(v any, data []byte) (err error) {
	defer recoverTo(&err)
	switch m {
	case unmarshalText:
		return v.(encoding.TextUnmarshaler).UnmarshalText(data)
	case unmarshalBinary:
		return v.(encoding.BinaryUnmarshaler).UnmarshalBinary(data)
	}
	if err := checkMsgpack(data); err != nil {
		return err
	}
	if m == unmarshalMsgpack {
		return v.(msgpack.Unmarshaler).UnmarshalMsgpack(data)
	}
	return v.(msgpack.CustomDecoder).DecodeMsgpack(msgpack.NewDecoder(bytes.NewReader(data)))
}

// checkMsgpack returns an error unless data is one value that is safe to give to the library.
func checkMsgpack(data []byte) error {
	d := decoder{Reader: pack.NewReader(data)}
	d.checkLoose()
	return d.End()
}

// recoverTo keeps a game's marshaler from ending the program over one value.
func recoverTo(err *error) {
	if p := recover(); p != nil {
		*err = fmt.Errorf("panic: %v", p)
	}
}

// unmarshal reads what a marshaler wrote, or else what was saved before the type's was used.
func (d *decoder) unmarshal(n *node, p unsafe.Pointer) {
	read, kind := n.marshaler.read, pack.Peek(d.Rest()).Kind
	var data []byte
	switch isMsgpack := read != unmarshalText && read != unmarshalBinary; {
	case isMsgpack && bytes.HasPrefix(d.Rest(), []byte(msgpackHead)):
		d.Take(uint64(len(msgpackHead)))
		data = d.Bytes()
	case read == unmarshalText && kind == pack.KindString, read == unmarshalBinary && kind == pack.KindBytes:
		data = d.Next().Data
	case n.plain != nil:
		d.value(n.plain, p)
		return
	case kind != pack.KindBytes && pairs[0].implementedBy(n.typ):
		read, data = unmarshalText, d.Text()
	case pairs[1].implementedBy(n.typ):
		read, data = unmarshalBinary, d.Bytes()
	default:
		d.Fail(fmt.Errorf("found %v where a marshaled %v should be", kind, n.typ))
	}
	if d.Err() != nil {
		return
	}
	fresh := blank(n, p)
	d.Fail(read.unmarshal(fresh.Addr().Interface(), bytes.Clone(data)))
	if d.Err() == nil {
		reflect.NewAt(n.typ, p).Elem().Set(fresh)
	}
}

// blank returns a value for an unmarshaler to fill. It shares only the kept fields with the one at p.
func blank(n *node, p unsafe.Pointer) reflect.Value {
	fresh := reflect.New(n.typ)
	if n.typ.Kind() == reflect.Map {
		fresh.Elem().Set(reflect.MakeMap(n.typ))
	}
	for _, f := range n.marshaler.kept {
		fieldAt(f, fresh.UnsafePointer()).Set(fieldAt(f, p))
	}
	return fresh.Elem()
}

// fieldAt returns a field of the struct at p, as if it were exported.
func fieldAt(f reflect.StructField, p unsafe.Pointer) reflect.Value {
	return reflect.NewAt(f.Type, unsafe.Add(p, f.Offset)).Elem()
}
