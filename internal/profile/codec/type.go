// Package codec turns items and their scripts into MessagePack and back.
//
// A Go type is compiled once into a tree of nodes that know its fields'
// offsets, so that saving and loading need no reflection for ordinary fields.
// Equal values always give equal bytes, which is how the world tells whether a
// script has really changed.
package codec

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Limits on one script's state.
const (
	// MaxDepth bounds the nesting of values. An item inside a container starts afresh.
	MaxDepth = 100
	// maxAlloc bounds the memory that decoding it may ask for.
	maxAlloc = 256 << 20
)

// VersionKey is the field that holds a script's version, when that is not 0.
const VersionKey = "$version"

// Type encodes and decodes values of one Go type. It is safe for concurrent use.
type Type struct {
	root    *node
	version int
	flat    bool
	program *program // nil unless it has a fixed shape
}

// Compile prepares t, or says which part of it cannot be saved. A version
// other than 0 is written along with a struct's fields.
func Compile(t reflect.Type, version int) (*Type, error) {
	c := compiler{nodes: make(map[reflect.Type]*node), flat: true}
	root, err := c.compile(t)
	if err != nil {
		return nil, err
	}
	return &Type{root: root, version: version, flat: c.flat, program: compileProgram(root, version)}, nil
}

// Flat reports whether assignment copies all that is saved of a value.
func (t *Type) Flat() bool { return t.flat }

// Version returns the version given to Compile.
func (t *Type) Version() int { return t.version }

type op uint8

const (
	opBool op = iota
	opInt
	opUint
	opFloat
	opString
	opBytes
	opID
	opItem
	opText
	opBinary
	opAny
	opStruct
	opSlice
	opArray
	opMap
	opPointer
)

type node struct {
	op        op
	typ       reflect.Type
	size      uintptr
	fields    []field
	key, elem *node
}

type field struct {
	name, folded string
	packed       []byte // name, encoded
	offset       uintptr
	node         *node
}

type compiler struct {
	nodes map[reflect.Type]*node
	flat  bool
}

func (c *compiler) compile(t reflect.Type) (n *node, err error) {
	if n = c.nodes[t]; n != nil {
		return n, nil
	}
	n = &node{typ: t, size: t.Size()}
	c.nodes[t] = n
	if n.op, err = opOf(t); err != nil {
		return nil, err
	}
	c.flat = c.flat && (n.op <= opString || n.op == opID || n.op == opStruct || n.op == opArray)
	switch n.op {
	case opStruct:
		err = c.addFields(n, t, 0)
	case opMap:
		if n.key, err = c.compile(t.Key()); err != nil {
			return nil, err
		}
		if !slices.Contains([]op{opBool, opInt, opUint, opString, opID, opText, opAny}, n.key.op) {
			return nil, fmt.Errorf("%v cannot be saved: map keys must be text, whole numbers, booleans or IDs", t)
		}
		fallthrough
	case opSlice, opArray, opPointer:
		n.elem, err = c.compile(t.Elem())
	}
	return n, err
}

func opOf(t reflect.Type) (op, error) {
	switch ptr := reflect.PointerTo(t); {
	case t == reflect.TypeFor[worlditem.ID](), t == reflect.TypeFor[worlditem.Ref]():
		return opID, nil
	case t == reflect.TypeFor[worlditem.StackItem]():
		return opItem, nil
	case t == reflect.TypeFor[wigroup.Key]():
		return opText, nil
	case t.Kind() == reflect.Struct && hasExportedFields(t):
		return opStruct, nil // before the marshalers, which it may only have by embedding
	case ptr.Implements(reflect.TypeFor[textValue]()):
		return opText, nil
	case ptr.Implements(reflect.TypeFor[binaryValue]()):
		return opBinary, nil
	}
	switch t.Kind() {
	case reflect.Bool:
		return opBool, nil
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return opInt, nil
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return opUint, nil
	case reflect.Float32, reflect.Float64:
		return opFloat, nil
	case reflect.String:
		return opString, nil
	case reflect.Struct:
		return opStruct, nil
	case reflect.Slice:
		if t.Elem() == reflect.TypeFor[byte]() {
			return opBytes, nil
		}
		return opSlice, nil
	case reflect.Array:
		return opArray, nil
	case reflect.Map:
		return opMap, nil
	case reflect.Pointer:
		return opPointer, nil
	case reflect.Interface:
		if t.NumMethod() == 0 {
			return opAny, nil
		}
	}
	return 0, fmt.Errorf(`%v cannot be saved; unexport the field or tag it hinterland:"-"`, t)
}

type textValue interface {
	encoding.TextMarshaler
	encoding.TextUnmarshaler
}

type binaryValue interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

func hasExportedFields(t reflect.Type) bool {
	return slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported)
}

// addFields adds the saved fields of t, which lies at an offset within n.
func (c *compiler) addFields(n *node, t reflect.Type, offset uintptr) error {
	for f := range t.Fields() {
		name := f.Tag.Get("hinterland")
		if o, _ := opOf(f.Type); f.Anonymous && name == "" && o == opStruct {
			if err := c.addFields(n, f.Type, offset+f.Offset); err != nil {
				return err
			}
			continue
		}
		if name == "-" || !f.IsExported() {
			continue
		}
		if name == "" {
			name = f.Name
		}
		child, err := c.compileField(n, name, f.Type)
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
		n.fields = append(n.fields, field{name, fold(name), pack.String(nil, name), offset + f.Offset, child})
	}
	return nil
}

func (c *compiler) compileField(parent *node, name string, t reflect.Type) (*node, error) {
	if name == VersionKey || parent.fieldNamed([]byte(name), 0) != nil {
		return nil, fmt.Errorf("the name %q is taken", name)
	}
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
	if inner.op == opStruct && inner.size > 0 && !hasExportedFields(inner.typ) {
		return nil, fmt.Errorf(`%v has no exported fields, so nothing of it would be saved; unexport the field or tag it hinterland:"-"`, inner.typ)
	}
	return n, nil
}

// fieldNamed finds a field, trying first the one at index hint.
func (n *node) fieldNamed(name []byte, hint int) *field {
	if hint < len(n.fields) && n.fields[hint].name == string(name) {
		return &n.fields[hint]
	}
	for i := range n.fields {
		if n.fields[i].name == string(name) {
			return &n.fields[i]
		}
	}
	return nil
}

// fieldLike finds the field that an editor's property stands for.
func (n *node) fieldLike(name []byte) *field {
	folded := fold(string(name))
	for i := range n.fields {
		if n.fields[i].folded == folded {
			return &n.fields[i]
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
