package codec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/hinterland/hinterland/internal/profile/pack"
)

const tagName = "hinterland"

type field struct {
	name, folded string
	packed       []byte // name, encoded
	offset       uintptr
	node         *node
	// private marks an embedded field of an unexported type. Older programs keep
	// scratch values in those, so what cannot be saved of one is only warned of.
	private bool
}

func newField(name string, offset uintptr, n *node) field {
	return field{name: name, folded: fold(name), packed: pack.String(nil, name), offset: offset, node: n}
}

// unsaved is a field that is left out.
type unsaved struct {
	reflect.StructField        // its Offset is from the start of the node
	reason              string // empty if it is left out by request
	scratch             bool   // which, in a script's own struct, it is taken to be
}

// compileStruct gives n the fields of t, which lies at an offset within it.
func (c *compiler) compileStruct(n *node, t reflect.Type, offset uintptr) error {
	embedded, err := c.addFields(n, t, offset)
	if err != nil {
		return err
	}
	for _, f := range embedded { // last, so that they take no other field's name
		c.addEmbedded(n, f)
	}
	return nil
}

// addFields adds the exported fields of t, and those of the structs that it embeds.
// It returns the embedded fields that are left for addEmbedded.
func (c *compiler) addFields(n *node, t reflect.Type, offset uintptr) (embedded []reflect.StructField, _ error) {
	for f := range t.Fields() {
		f.Offset += offset
		switch tag := f.Tag.Get(tagName); {
		case tag == "-" || f.Name == "_":
			n.unsaved = append(n.unsaved, unsaved{StructField: f})
		case promotesFields(f) && marshalerOf(f.Type) == nil:
			inner, err := c.addFields(n, f.Type, f.Offset)
			if err != nil {
				return nil, err
			}
			embedded = append(embedded, inner...)
		case promotesFields(f), f.Anonymous && !f.IsExported() && hasSavedPart(f.Type):
			embedded = append(embedded, f)
		case !f.IsExported():
			reason, meant := unexportedReason(t)
			own := t == n.typ || f.PkgPath == n.typ.PkgPath()
			n.unsaved = append(n.unsaved, unsaved{f, reason, own && tag == "" && !meant})
		default:
			name := savedName(f)
			if name == VersionKey || find(n.fields, []byte(name)) != nil {
				return nil, fmt.Errorf("field %s: the name %q is taken", f.Name, name)
			}
			child, err := c.compileField(f.Type)
			if err != nil {
				return nil, fmt.Errorf("field %s: %w", f.Name, err)
			}
			n.fields = append(n.fields, newField(name, f.Offset, child))
		}
	}
	return embedded, nil
}

// addEmbedded adds, under its type's name, an embedded field that is unexported or has a marshaler.
func (c *compiler) addEmbedded(n *node, f reflect.StructField) {
	var child *node
	if err := c.try(func() (err error) { child, err = c.compile(f.Type); return err }); err != nil {
		n.unsaved = append(n.unsaved, unsaved{StructField: f, reason: "it is left out, because of " + err.Error()})
		return
	}
	old := &node{typ: n.typ}
	if promotesFields(f) && c.try(func() error { return c.compileStruct(old, f.Type, f.Offset) }) == nil {
		n.former = slices.Concat(n.former, old.fields, old.former)
	}
	name := savedName(f)
	for name == VersionKey || n.fieldNamed([]byte(name)) != nil {
		name += "_"
	}
	added := newField(name, f.Offset, child)
	added.private = !f.IsExported() && child.op != opMarshaled
	n.fields = append(n.fields, added)
}

func (c *compiler) compileField(t reflect.Type) (*node, error) {
	n, err := c.compile(t)
	if err != nil {
		return nil, err
	}
	inner := n
	for range MaxDepth { // a type such as `type T []T` has no innermost element
		if inner.elem != nil {
			inner = inner.elem
		}
	}
	if inner.op == opStruct && inner.size > 0 && len(inner.fields) == 0 && !hasExportedFields(inner.typ) {
		return nil, fmt.Errorf(`%v has no exported fields, so nothing of it would be saved; unexport the field or tag it hinterland:"-"`, inner.typ)
	}
	return n, nil
}

func savedName(f reflect.StructField) string {
	if tag := f.Tag.Get(tagName); tag != "" {
		return tag
	}
	return f.Name
}

// promotesFields reports whether f is an embedded struct whose fields count as the outer one's.
func promotesFields(f reflect.StructField) bool {
	o, _ := opOf(f.Type)
	return f.Anonymous && f.Tag.Get(tagName) == "" && o == opStruct && !isOpaque(f.Type)
}

// hasSavedPart reports whether t, or what it points to, has exported fields or a marshaler.
func hasSavedPart(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return hasExportedFields(t) || marshalerOf(t) != nil
}

func hasExportedFields(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

func find(fields []field, name []byte) *field {
	for i := range fields {
		if fields[i].name == string(name) {
			return &fields[i]
		}
	}
	return nil
}

// fieldNamed finds the field that a saved name stands for, or returns nil.
func (n *node) fieldNamed(name []byte) *field {
	if f := find(n.fields, name); f != nil {
		return f
	}
	return find(n.former, name)
}

// fieldLike finds the field that an editor's property stands for.
func (n *node) fieldLike(name []byte) *field {
	folded := fold(string(name))
	for _, fields := range [...][]field{n.fields, n.former} {
		for i := range fields {
			if fields[i].folded == folded {
				return &fields[i]
			}
		}
	}
	return nil
}

// fold makes "max_hp", "Max HP" and "MaxHP" the same.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}
