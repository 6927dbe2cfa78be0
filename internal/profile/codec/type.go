// Package codec turns items and their scripts into MessagePack and back.
//
// A Go type is compiled once into a tree of nodes that know its fields'
// offsets, so that saving and loading need no reflection for ordinary fields.
// Equal values always give equal bytes, which is how the world tells whether a
// script has really changed.
package codec

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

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

// Keys of a script that are not fields.
const (
	// VersionKey holds its version, when that is not 0.
	VersionKey = "$version"
	// valueKey holds all of a script that has a marshaler.
	valueKey = "$value"
)

// Type encodes and decodes values of one Go type. It is safe for concurrent use.
type Type struct {
	root     *node
	script   bool
	version  int
	program  *program // nil unless it has a fixed shape
	fallible []field  // those of a script that can hold what cannot be saved
	mayLose  bool
}

// Compile prepares t, or says which part of it cannot be saved.
func Compile(t reflect.Type) (*Type, error) {
	root, err := new(compiler).root(t)
	if err != nil {
		return nil, err
	}
	return &Type{root: root, mayLose: root.mayLose(false)}, nil
}

// CompileScript is Compile for a script, which is a struct and is always saved as a
// map. A version other than 0 is written along with its fields.
func CompileScript(t reflect.Type, version int) (*Type, error) {
	root, err := new(compiler).root(t)
	if err != nil {
		return nil, err
	}
	if root.op != opStruct {
		root = wrap(root)
	}
	compiled := &Type{root: root, script: true, version: version, program: compileProgram(root, version), mayLose: root.mayLose(true)}
	for _, f := range root.fields {
		if f.node.mayFail() {
			compiled.fallible = append(compiled.fallible, f)
		}
	}
	return compiled, nil
}

// wrap returns a struct whose one field is the whole of n.
func wrap(n *node) *node {
	outer := &node{op: opStruct, typ: n.typ, size: n.size, fields: []field{newField(valueKey, 0, n)}}
	if n.plain != nil {
		outer.former = slices.Concat(n.plain.fields, n.plain.former)
	}
	outer.analyse()
	return outer
}

// Flat reports whether assignment copies all that is saved of a value.
func (t *Type) Flat() bool { return t.root.traits&^hasUnsaved == 0 }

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
	opMarshaled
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
	key, elem *node

	fields  []field
	former  []field   // read but not written: they have since become part of a marshaled value
	unsaved []unsaved // the fields that are left out

	marshaler *marshaler
	plain     *node // the type without its marshaler, as it was once saved; may be nil

	shape
}

type compiler struct{ nodes map[reflect.Type]*node }

func (c *compiler) root(t reflect.Type) (n *node, err error) {
	if known := c.nodes[t]; known != nil && known.analysed {
		return known, nil
	}
	if c.nodes == nil {
		c.nodes = make(map[reflect.Type]*node)
	}
	if err := c.try(func() error { n, err = c.compile(t); return err }); err != nil {
		return nil, err
	}
	n.analyse()
	return n, nil
}

// dynamic returns the node of a value from an interface, and a pointer to a copy of it.
func (c *compiler) dynamic(v any) (*node, unsafe.Pointer, error) {
	switch v := v.(type) {
	case worlditem.Props:
		return propsNode, unsafe.Pointer(&v), nil
	case []worlditem.MapEntry:
		return entriesNode, unsafe.Pointer(&v), nil
	}
	p := reflect.New(reflect.TypeOf(v))
	p.Elem().Set(reflect.ValueOf(v))
	n, err := c.root(p.Type().Elem())
	return n, p.UnsafePointer(), err
}

// try forgets the nodes that a failed attempt has left half made.
func (c *compiler) try(attempt func() error) error {
	before := maps.Clone(c.nodes)
	err := attempt()
	if err != nil {
		c.nodes = before
	}
	return err
}

func (c *compiler) compile(t reflect.Type) (*node, error) {
	if n := c.nodes[t]; n != nil {
		return n, nil
	}
	n := &node{typ: t, size: t.Size(), marshaler: marshalerOf(t)}
	c.nodes[t] = n
	if n.marshaler == nil {
		return n, c.compilePlain(n)
	}
	n.op = opMarshaled
	plain := &node{typ: t, size: t.Size()}
	if !n.marshaler.opaque && c.try(func() error { return c.compilePlain(plain) }) == nil {
		n.plain = plain
	}
	return n, nil
}

func (c *compiler) compilePlain(n *node) (err error) {
	t := n.typ
	if n.op, err = opOf(t); err != nil {
		return err
	}
	switch n.op {
	case opStruct:
		err = c.compileStruct(n, t, 0)
	case opMap:
		if n.key, err = c.compile(t.Key()); err != nil {
			return err
		}
		if !n.key.suitsKey() {
			return fmt.Errorf("%v cannot be saved: map keys must be free of pointers, which would not come back equal", t)
		}
		fallthrough
	case opSlice, opArray, opPointer:
		n.elem, err = c.compile(t.Elem())
	}
	return err
}

func (n *node) suitsKey() bool {
	if n.op == opArray {
		return n.elem == nil || n.elem.suitsKey() // nil while it is being compiled
	}
	return n.op != opPointer && !slices.ContainsFunc(n.fields, func(f field) bool { return !f.node.suitsKey() })
}

var (
	idType    = reflect.TypeFor[worlditem.ID]()
	refType   = reflect.TypeFor[worlditem.Ref]()
	itemType  = reflect.TypeFor[worlditem.StackItem]()
	keyType   = reflect.TypeFor[wigroup.Key]()
	propsType = reflect.TypeFor[worlditem.Props]()
)

// The two kinds of map that an interface can hold without a Go type of their own.
var (
	propsNode, _   = new(compiler).root(propsType)
	entriesNode, _ = new(compiler).root(reflect.TypeFor[[]worlditem.MapEntry]())
)

// opOf says how a type is saved when no marshaler is used.
func opOf(t reflect.Type) (op, error) {
	switch t {
	case idType, refType:
		return opID, nil
	case itemType:
		return opItem, nil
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
