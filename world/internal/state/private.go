package state

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/origin"
)

// findPrivate notes the fields of t that are tagged to be kept from mirrors. It refuses a tag
// that would hide nothing. Own is set for the script's type and the structs that it embeds.
func (s *script) findPrivate(t reflect.Type, own bool, seen map[reflect.Type]bool) error {
	if !own {
		if seen[t] {
			return nil
		}
		seen[t] = true
	}
	switch t.Kind() {
	case reflect.Array, reflect.Slice, reflect.Map, reflect.Pointer:
		return s.findPrivate(t.Elem(), false, seen)
	case reflect.Struct:
	default:
		return nil
	}
	for f := range t.Fields() {
		rename := f.Tag.Get("hinterland")
		name := cmp.Or(rename, f.Name)
		switch tag := f.Tag.Get("coop"); {
		case rename == "-" || !f.IsExported() && !f.Anonymous: // it is not sent anyway
		case tag == "":
			if err := s.findPrivate(f.Type, own && f.Anonymous && rename == "", seen); err != nil {
				return err
			}
		case tag != "private":
			return fmt.Errorf(`field %s: the tag coop:%q is not known; the only one is coop:"private"`, f.Name, tag)
		case !own || indexOf(s.defaultFields, name) < 0:
			return fmt.Errorf("field %s of %v cannot be private by itself; tag the script's own field that holds it", f.Name, t)
		default:
			s.private = append(s.private, name)
		}
	}
	return nil
}

// HasPrivate reports whether any script has a private field.
func (t *Table) HasPrivate() bool {
	return slices.ContainsFunc(t.scripts, func(s script) bool { return len(s.private) > 0 })
}

// Public returns saved state with the default in each private field. Where it cannot tell
// which those are, as before a migration, it has the defaults of the whole script.
func (t *Table) Public(saved []byte) []byte {
	scripts, _ := origin.Entries(saved)
	for at, entry := range scripts {
		if i := t.Named(t.Current(entry.Name)); i >= 0 && len(t.scripts[i].private) > 0 {
			scripts[at].Value = t.scripts[i].public(entry.Value)
		}
	}
	return origin.EncodeEntries(scripts)
}

func (s *script) public(saved []byte) []byte {
	fields, ok := origin.Entries(saved)
	if !ok || codec.VersionOf(saved) != len(s.Migrations) {
		return s.defaults
	}
	for i, f := range fields {
		if slices.Contains(s.private, f.Name) {
			fields[i] = s.defaultFields[indexOf(s.defaultFields, f.Name)]
		}
	}
	return origin.EncodeEntries(fields)
}
