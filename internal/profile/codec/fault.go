package codec

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// Fault is a part of a value that cannot be saved, or will not come back as it is.
type Fault struct {
	// Field is the way to it, such as "Root.Kids.Parent". It has no indexes or keys, and
	// no name twice, so that a type has few. It is empty for the value as a whole.
	Field string
	Err   error
	// Unsavable is false if something is saved, though it will come back different.
	Unsavable bool

	private bool // it is within a private field
}

func (f *Fault) Error() string {
	what := "will not come back as it is: "
	if f.Unsavable {
		what = "cannot be saved: "
	}
	if f.Field == "" {
		return "it " + what + f.Err.Error()
	}
	return "field " + f.Field + " " + what + f.Err.Error()
}

func (f *Fault) Unwrap() error { return f.Err }

// Tolerable reports whether a script's defaults may have the fault. Older programs' can.
func (f *Fault) Tolerable() bool { return f.private || errors.As(f.Err, new(marshalerError)) }

// within returns the way to a field of the struct that path leads to.
func within(path, name string) string {
	switch {
	case name == valueKey:
		return path
	case path == "":
		return name
	case slices.Contains(strings.Split(path, "."), name):
		return path
	}
	return path + "." + name
}

// salvage is the state of an encoder's second pass.
type salvage struct {
	path    string
	private bool
	first   *Fault
	refused int
	// closed has the references that are being written, and those that had something refused.
	// To write one of the latter again, by each way that leads to it, might never end.
	closed map[reference]bool
}

// reference identifies a pointer, a map or a slice.
type reference struct {
	typ    reflect.Type
	to     unsafe.Pointer
	length int
}

// referenceAt reports false unless the value at p is a pointer, a map or a slice that leads somewhere.
func referenceAt(n *node, p unsafe.Pointer) (reference, bool) {
	switch n.op {
	case opPointer, opMap:
		to := *(*unsafe.Pointer)(p)
		return reference{n.typ, to, 1}, to != nil
	case opSlice:
		s := *(*[]struct{})(p) // every slice has the same header
		return reference{n.typ, unsafe.Pointer(unsafe.SliceData(s)), len(s)}, len(s) > 0
	}
	return reference{}, false
}

// retry reports whether the first pass has failed, and if so prepares the second.
func (e *encoder) retry() bool {
	if !e.failed {
		return false
	}
	e.failed, e.salvage = false, &salvage{closed: make(map[reference]bool)}
	return true
}

func (e *encoder) error() error {
	if e.salvage == nil || e.salvage.first == nil {
		return nil
	}
	return e.salvage.first
}

// refuse appends nil in place of a value that cannot be saved.
func (e *encoder) refuse(b []byte, why error) []byte {
	s := e.salvage
	if s == nil {
		e.failed = true
		return b
	}
	s.refused++
	if s.first == nil {
		s.first = &Fault{Field: s.path, Err: why, Unsavable: true, private: s.private}
	}
	return pack.Nil(b)
}

// refused counts the values refused in the second pass.
func (e *encoder) refused() int {
	if e.salvage == nil {
		return 0
	}
	return e.salvage.refused
}

func (e *encoder) salvageField(b []byte, f *field, p unsafe.Pointer) []byte {
	s := e.salvage
	path, private := s.path, s.private
	s.path, s.private = within(path, f.name), private || f.private
	b = e.value(b, f.node, unsafe.Add(p, f.offset))
	s.path, s.private = path, private
	return b
}

// compositeOnce is composite, but cuts cycles.
func (e *encoder) compositeOnce(b []byte, n *node, p unsafe.Pointer) []byte {
	ref, ok := referenceAt(n, p)
	if !ok {
		return e.composite(b, n, p)
	}
	s := e.salvage
	if s.closed[ref] {
		return e.refuse(b, errCycle)
	}
	refused := s.refused
	s.closed[ref] = true
	b = e.composite(b, n, p)
	s.closed[ref] = s.refused > refused
	return b
}

// MayFail reports whether a script of this type can hold what cannot be saved.
func (t *Type) MayFail() bool { return len(t.fallible) > 0 }

// Snapshot appends what Repair needs of a script that is about to be written to: for each
// field that may fail, whether it can be saved now, and its value.
func (t *Type) Snapshot(b []byte, p unsafe.Pointer) []byte {
	for i := range t.fallible {
		start := len(b)
		var fault *Fault
		b, fault = appendField(pack.Bool(b, true), &t.fallible[i], p)
		if fault != nil {
			b = pack.Nil(pack.Bool(b[:start], false))
		}
	}
	return b
}

// Repair returns a Fault for each field of a script that could be saved at its Snapshot and
// no longer can, and puts the field back as it was. If that might lose or double an item, the
// field loses only what cannot be saved. It reads the snapshot, and returns scratch for reuse.
func (t *Type) Repair(snapshot *pack.Reader, scratch []byte, p unsafe.Pointer) (_ []byte, faults []*Fault) {
	for i := range t.fallible {
		f := &t.fallible[i]
		wasSound, value := snapshot.Next().N != 0, snapshot.Raw()
		var fault *Fault
		scratch, fault = appendField(scratch[:0], f, p)
		if fault == nil || !wasSound {
			continue
		}
		faults = append(faults, fault)
		if fault.private {
			continue
		}
		if hasItems(value) || hasItems(scratch) {
			value = scratch
		}
		d := decoder{Reader: pack.NewReader(value), depth: 1}
		d.value(f.node, unsafe.Add(p, f.offset)) // if this fails, saving makes do with what is there
	}
	return scratch, faults
}

// Shallow reports whether assignment copies all of a script's fields that may fail,
// so that a copy can wait to be Snapshot until one has changed.
func (t *Type) Shallow() bool {
	return !slices.ContainsFunc(t.fallible, func(f field) bool { return !shallow(f.node.typ) })
}

func shallow(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return shallow(t.Elem())
	case reflect.Struct:
		// A time's zone is shared, and never changes.
		return t == reflect.TypeFor[time.Time]() || !slices.ContainsFunc(fieldsOf(t), func(f reflect.StructField) bool { return !shallow(f.Type) })
	case reflect.Slice, reflect.Map, reflect.Pointer, reflect.UnsafePointer, reflect.Interface, reflect.Func, reflect.Chan:
		return false
	}
	return true
}

// SameFallible reports whether two values of a Shallow script have the same bits in all that may fail.
func (t *Type) SameFallible(a, b unsafe.Pointer) bool {
	for i := range t.fallible {
		f := &t.fallible[i]
		if unsafe.String((*byte)(unsafe.Add(a, f.offset)), f.node.size) != unsafe.String((*byte)(unsafe.Add(b, f.offset)), f.node.size) {
			return false
		}
	}
	return true
}

func appendField(b []byte, f *field, p unsafe.Pointer) ([]byte, *Fault) {
	e := encoder{depth: 1}
	out := e.value(b, f.node, unsafe.Add(p, f.offset))
	if !e.retry() {
		return out, nil
	}
	out = e.salvageField(b, f, p)
	return out, e.salvage.first
}

func hasItems(value []byte) (found bool) {
	FindItems(value, worlditem.ID{}, func(Row, worlditem.ID) { found = true })
	return found
}
