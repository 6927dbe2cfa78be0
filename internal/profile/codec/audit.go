package codec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

var (
	errShared      = errors.New("it shares what it points to with another part, and each will get a copy")
	errPointsToNil = errors.New("it points to nil or to no item, and will itself be nil")
	errSameKeys    = errors.New("two of its keys are saved alike, and one entry will be lost")
	errHiddenItems = errors.New("its marshaler hides any items in it from Lookup, Destroy and merges; keep them in an exported field of the script")
	errBeside      = errors.New("its struct is saved by the marshaler of the field that it embeds, which knows nothing of it")
)

// MayLose reports whether Audit can find anything in a value of this type.
func (t *Type) MayLose() bool { return t.mayLose }

// Audit returns the parts of the value at p that are saved without complaint, but
// will come back different. Defaults is nil, or the value that it will be decoded over.
func (t *Type) Audit(p, defaults unsafe.Pointer) []*Fault {
	if !t.mayLose {
		return nil
	}
	a := auditor{script: t.script, pointers: t.root.traits&(hasPointer|hasInterface) != 0}
	a.note(p, t.root.size, "", false)
	a.value(t.root, p, defaults, "")
	a.findShared()
	slices.SortFunc(a.faults, func(x, y *Fault) int { return cmp.Compare(x.Field, y.Field) }) // not by address, or a map's order
	return a.faults
}

// AuditValue is Audit for a value that will be decoded as its own type.
func AuditValue(v any) []*Fault {
	if v == nil {
		return nil
	}
	n, p, err := new(compiler).dynamic(v)
	if err != nil {
		return nil // AppendValue reports it
	}
	return (&Type{root: n, mayLose: n.mayLose(false)}).Audit(p, nil)
}

type auditor struct {
	script   bool
	pointers bool // the value may have some, so it matters where its slices lie
	depth    int
	inProps  int
	types    compiler
	seen     map[reference]bool
	spans    []span
	faults   []*Fault
}

// span is memory that a value takes up or refers to.
type span struct {
	start, end uintptr
	path       string
	pointee    bool
}

func (a *auditor) report(path string, why error) {
	if !slices.ContainsFunc(a.faults, func(f *Fault) bool { return f.Field == path }) {
		a.faults = append(a.faults, &Fault{Field: path, Err: why})
	}
}

// worthVisit reports whether there can be anything to find or to note in a value.
func (a *auditor) worthVisit(n *node) bool {
	return n.traits&^hasSlice != 0 || a.pointers && n.traits != 0
}

func (a *auditor) value(n *node, p, defaults unsafe.Pointer, path string) {
	if !a.worthVisit(n) || a.depth > MaxDepth || a.revisits(n, p, path) {
		return
	}
	a.depth++
	switch n.op {
	case opStruct:
		a.fields(n, p, defaults, path)
	case opArray:
		a.elements(n.elem, p, defaults, n.typ.Len(), path)
	case opSlice:
		if ref, ok := referenceAt(n, p); ok {
			a.note(ref.to, uintptr(ref.length)*n.elem.size, path, false)
			a.elements(n.elem, ref.to, nil, ref.length, path)
		}
	case opMap:
		a.entries(n, reflect.NewAt(n.typ, p).Elem(), path)
	case opPointer:
		a.pointee(n.elem, *(*unsafe.Pointer)(p), path)
	case opAny:
		a.loose(*(*any)(p), path)
	case opMarshaled:
		a.marshaled(n, p, path)
	}
	a.depth--
}

// revisits reports whether the value at p refers to something that has been audited already.
func (a *auditor) revisits(n *node, p unsafe.Pointer, path string) bool {
	ref, ok := referenceAt(n, p)
	switch {
	case !ok || n.op != opMap && n.elem.size == 0 || n.op == opSlice && !n.mayFail():
		return false
	case !a.seen[ref]:
		if a.seen == nil {
			a.seen = make(map[reference]bool)
		}
		a.seen[ref] = true
		return false
	case n.op != opSlice:
		a.report(path, errShared)
	}
	return true
}

func (a *auditor) fields(n *node, p, defaults unsafe.Pointer, path string) {
	for i := range n.unsaved {
		if u := &n.unsaved[i]; u.watched(a.script && a.depth == 1) && holdsState(u.StructField, p, defaults) {
			a.report(within(path, u.Name), errors.New(u.reason))
		}
	}
	for i := range n.fields {
		if f := &n.fields[i]; a.worthVisit(f.node) {
			a.value(f.node, unsafe.Add(p, f.offset), offsetOrNil(defaults, f.offset), within(path, f.name))
		}
	}
}

// holdsState reports whether a field differs from what it will be after decoding.
func holdsState(f reflect.StructField, p, defaults unsafe.Pointer) bool {
	now := fieldAt(f, p)
	switch kind := now.Kind(); {
	case defaults == nil && (kind == reflect.Slice || kind == reflect.Map):
		return now.Len() > 0
	case defaults == nil:
		return !now.IsZero()
	}
	memory := func(of unsafe.Pointer) []byte { return unsafe.Slice((*byte)(unsafe.Add(of, f.Offset)), f.Type.Size()) }
	// To DeepEqual, no function or NaN equals itself.
	return !bytes.Equal(memory(p), memory(defaults)) && !reflect.DeepEqual(now.Interface(), fieldAt(f, defaults).Interface())
}

func offsetOrNil(p unsafe.Pointer, offset uintptr) unsafe.Pointer {
	if p == nil {
		return nil
	}
	return unsafe.Add(p, offset)
}

func (a *auditor) elements(elem *node, p, defaults unsafe.Pointer, count int, path string) {
	for i := uintptr(0); i < uintptr(count) && a.worthVisit(elem); i++ {
		a.value(elem, unsafe.Add(p, i*elem.size), offsetOrNil(defaults, i*elem.size), path)
	}
}

func (a *auditor) entries(n *node, m reflect.Value, path string) {
	if !a.worthVisit(n.key) && !a.worthVisit(n.elem) {
		return
	}
	if n.typ == propsType {
		a.inProps++
		defer func() { a.inProps-- }()
	}
	key, elem := reflect.New(n.key.typ), reflect.New(n.elem.typ)
	keys := make(map[string]bool)
	for it := m.MapRange(); it.Next(); {
		key.Elem().SetIterKey(it)
		elem.Elem().SetIterValue(it)
		a.value(n.key, key.UnsafePointer(), nil, path)
		a.value(n.elem, elem.UnsafePointer(), nil, path)
		if n.key.traits&^hasSlice != 0 {
			keys[string(new(encoder).value(nil, n.key, key.UnsafePointer()))] = true
		}
	}
	if len(keys) > 0 && len(keys) < m.Len() {
		a.report(path, errSameKeys)
	}
}

func (a *auditor) pointee(n *node, p unsafe.Pointer, path string) {
	if p == nil {
		return
	}
	if (n.op == opPointer || n.op == opAny || n.op == opItem) && reflect.NewAt(n.typ, p).Elem().IsZero() {
		a.report(path, errPointsToNil)
	}
	a.note(p, n.size, path, true)
	a.value(n, p, nil, path)
}

func (a *auditor) loose(v any, path string) {
	switch v.(type) {
	case nil, bool, int64, float64, string, []byte, worlditem.ID, worlditem.StackItem:
		return
	}
	n, p, err := a.types.dynamic(v)
	if err != nil {
		return // it is not saved without complaint
	}
	if a.inProps == 0 && !keepsType(v) { // Props promises no more than the like of a value
		a.report(path, fmt.Errorf("an interface keeps no Go types, so a %T will be one of those that world.Props lists", v))
	}
	a.value(n, p, nil, path)
}

// keepsType reports whether a value that is not a scalar of Props is decoded as the same type.
func keepsType(v any) bool {
	switch v := v.(type) {
	case []any, worlditem.Props, []worlditem.MapEntry:
		return true
	case uint64:
		return v > math.MaxInt64
	case map[any]any:
		for key := range v {
			if _, isText := key.(string); !isText {
				return true
			}
		}
	}
	return false
}

func (a *auditor) marshaled(n *node, p unsafe.Pointer, path string) {
	if reflect.NewAt(n.typ, p).Elem().IsZero() {
		return
	}
	if n.marshaler.hidesItems {
		a.report(path, errHiddenItems)
	}
	for _, f := range n.marshaler.beside {
		if holdsState(f, p, nil) {
			a.report(within(path, f.Name), errBeside)
		}
	}
	var e encoder
	d := decoder{Reader: pack.NewReader(e.marshal(nil, n, p))}
	d.unmarshal(n, reflect.New(n.typ).UnsafePointer())
	if !e.failed && d.Err() != nil {
		a.report(path, fmt.Errorf("%v cannot read what it writes: %w", n.typ, d.Err()))
	}
}

func (a *auditor) note(p unsafe.Pointer, size uintptr, path string, pointee bool) {
	if a.pointers && size > 0 {
		a.spans = append(a.spans, span{uintptr(p), uintptr(p) + size, path, pointee})
	}
}

// findShared reports the pointers that lead into another part of the value, such as an element of a slice.
func (a *auditor) findShared() {
	slices.SortStableFunc(a.spans, func(x, y span) int { return cmp.Compare(x.start, y.start) })
	var furthest span
	for _, s := range a.spans {
		switch overlaps := s.start < furthest.end; {
		case overlaps && s.pointee:
			a.report(s.path, errShared)
		case overlaps && furthest.pointee:
			a.report(furthest.path, errShared)
		}
		if s.end > furthest.end {
			furthest = s
		}
	}
}
