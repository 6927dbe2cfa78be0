package state

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
)

// Append appends a row's saved form, which is nothing if it has no scripts. It is good
// even if there are faults: it has nil for each value that cannot be saved.
func (t *Table) Append(b []byte, row uint32) ([]byte, []Fault) {
	return t.append(b, row, (*codec.Type).Append)
}

// AppendStable appends bytes that differ only if a row's scripts do, whatever their marshalers write.
func (t *Table) AppendStable(b []byte, row uint32) []byte {
	b, _ = t.append(b, row, (*codec.Type).AppendStable) // Append reports the faults
	return b
}

func (t *Table) append(b []byte, row uint32, encode func(*codec.Type, []byte, unsafe.Pointer) ([]byte, error)) (_ []byte, faults []Fault) {
	var c carried
	if found := t.carried[row]; found != nil {
		c = *found
	}
	if c.whole != nil || len(t.scripts)+len(c.foreign) == 0 {
		return append(b, c.whole...), nil
	}
	b = pack.Map(b, len(t.scripts)+len(c.foreign)/2)
	for i := range t.scripts {
		s := &t.scripts[i]
		b = append(b, s.key.Text...)
		var err error
		switch {
		case c.old == nil || c.old[i] == nil && !c.off[i]:
			b, err = encode(s.codec, b, s.pointer(row))
		case c.off[i]:
			b = append(b, c.old[i]...)
		default:
			var fresh []byte
			fresh, err = encode(s.codec, nil, s.pointer(row))
			b = s.codec.Graft(b, fresh, c.old[i])
		}
		if fault, ok := errors.AsType[*codec.Fault](err); ok {
			faults = s.blame(faults, fault)
		}
	}
	for _, part := range c.foreign {
		b = append(b, part...)
	}
	return b, faults
}

// Starting returns the saved state of an item that starts with the given script
// values, its properties applied on top. The warnings are of properties that did not
// suit their fields, and of values that will not come back. Any goroutine may call it.
func (t *Table) Starting(values []any, props []byte) (saved []byte, warnings []error, err error) {
	if len(values) == 0 {
		return nil, nil, nil
	}
	saved = pack.Map(make([]byte, 0, 64), len(values))
	var unfilled error
	seen := make([]bool, len(t.scripts))
	for _, v := range values {
		i := t.Typed(reflect.TypeOf(v))
		if i < 0 || seen[i] {
			return nil, nil, fmt.Errorf("%T is not one of the kind's scripts, or is given twice", v)
		}
		seen[i] = true
		s, p := &t.scripts[i], reflect.New(t.scripts[i].Type)
		p.Elem().Set(reflect.ValueOf(v))
		if len(props) > 0 {
			unfilled = join(unfilled, s.Name, s.codec.Fill(props, p.UnsafePointer()))
		}
		if saved, err = s.codec.Append(append(saved, s.key.Text...), p.UnsafePointer()); err != nil {
			return nil, nil, join(nil, s.Name, err)
		}
		for _, fault := range s.codec.Audit(p.UnsafePointer(), s.defaultValue()) {
			warnings = append(warnings, Fault{s.Name, fault})
		}
	}
	if unfilled != nil {
		warnings = append(warnings, unfilled)
	}
	return bytes.Clone(saved), warnings, nil
}
