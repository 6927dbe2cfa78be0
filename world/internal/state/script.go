// Package state keeps the scripts of live items, in one column for each script
// of a kind, and converts an item's scripts to and from their saved form:
//
//	{script name: {field name: value}}
//
// What this build does not understand of that is carried along untouched.
package state

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// Def declares a script. It can be used in any number of Tables.
type Def struct {
	Name string
	Type reflect.Type
	// FormerNames are those that it has been saved under.
	FormerNames []string
	// Migrations bring saved fields up to date: the first from version 0 to 1, and so on.
	Migrations []func(worlditem.Props) error

	typed scriptType
}

// Define declares a script whose items start as copies of defaults.
func Define[T any](name string, defaults T) Def {
	return Def{Name: name, Type: reflect.TypeFor[T](), typed: &typeOf[T]{defaults}}
}

type script struct {
	Def
	column
	codec    *codec.Type
	key      pack.Fixed // Name, encoded
	defaults []byte
	// flaws are the faults of the defaults themselves.
	flaws         []*codec.Fault
	defaultFields []origin.Entry
	kept          []string // see keptFields
	private       []string // the saved names of the fields that mirrors are not sent
}

func newScript(def Def) (s script, err error) {
	switch {
	case def.Name == "":
		return s, errors.New("it has no name")
	case def.Type.Kind() != reflect.Struct:
		return s, fmt.Errorf("%v is not a struct; pass a value, not a pointer", def.Type)
	}
	s = script{Def: def, column: column{scriptType: def.typed, size: def.Type.Size()}, key: pack.NewFixed(pack.String(nil, def.Name))}
	if s.codec, err = codec.CompileScript(def.Type, len(def.Migrations)); err != nil {
		return s, err
	}
	s.defaults, err = s.codec.Append(nil, s.defaultValue())
	s.flaws = s.codec.Audit(s.defaultValue(), s.defaultValue())
	if fault, ok := errors.AsType[*codec.Fault](err); ok && fault.Tolerable() {
		s.flaws, err = append(s.flaws, fault), nil
	}
	s.defaultFields, _ = origin.Entries(s.defaults)
	s.kept = keptFields(def.Type)
	if err == nil {
		err = s.findPrivate(def.Type, true, make(map[reflect.Type]bool))
	}
	return s, err
}

// start gives a row the defaults, with slices and maps of its own.
func (s *script) start(row uint32) error {
	s.reset(row)
	if s.codec.Flat() {
		return nil
	}
	return s.decodeDefaults(row)
}

func (s *script) decodeDefaults(row uint32) error {
	r := pack.NewReader(s.defaults)
	_, err := s.codec.Decode(&r, s.pointer(row))
	return err
}

// migrate returns saved fields in the form of the current version.
func (s *script) migrate(saved []byte) ([]byte, error) {
	from := codec.VersionOf(saved)
	if from > len(s.Migrations) {
		return nil, fmt.Errorf("it was saved as version %d, and this build knows up to version %d", from, len(s.Migrations))
	}
	if from == len(s.Migrations) {
		return saved, nil
	}
	fields, err := codec.DecodeFields(saved)
	if err != nil {
		return nil, err
	}
	for i, step := range s.Migrations[from:] {
		if err := step(fields); err != nil {
			return nil, fmt.Errorf("migrate to version %d: %w", from+i+1, err)
		}
	}
	return codec.AppendValue(nil, fields)
}
