package state

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/internal/profile/pack"
)

// Append appends a row's saved form, which is nothing if it has no scripts.
func (t *Table) Append(b []byte, row uint32) (_ []byte, problems error) {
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
			b, err = s.codec.Append(b, s.pointer(row))
		case c.off[i]:
			b = append(b, c.old[i]...)
		default:
			var fresh []byte
			if fresh, err = s.codec.Append(nil, s.pointer(row)); err == nil {
				b = s.codec.Graft(b, fresh, c.old[i])
			}
		}
		problems = join(problems, s.Name, err)
	}
	for _, part := range c.foreign {
		b = append(b, part...)
	}
	return b, problems
}

// Starting returns the saved state of an item that starts with the given script
// values, its properties applied on top. Any goroutine may call it.
func (t *Table) Starting(values []any, props []byte) (saved []byte, unfilled, err error) {
	if len(values) == 0 {
		return nil, nil, nil
	}
	saved = pack.Map(make([]byte, 0, 64), len(values))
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
	}
	return bytes.Clone(saved), unfilled, nil
}
