package state

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/internal/profile/pack"
)

// The methods here work on saved state alone, so any goroutine may call them.

// Given returns the whole state that an item would start with, given its Starting state and its properties.
func (t *Table) Given(starting, props []byte) []byte {
	given, _ := origin.Entries(starting)
	scripts := make([]origin.Entry, len(t.scripts))
	for i := range t.scripts {
		s := &t.scripts[i]
		scripts[i] = origin.Entry{Name: s.Name, Value: s.defaults}
		if at := indexOf(given, s.Name); at >= 0 {
			scripts[i] = given[at]
		} else if len(props) > 0 {
			scripts[i].Value = s.filled(props)
		}
	}
	return origin.EncodeEntries(scripts)
}

// filled returns the defaults with properties applied. Making the item live reports any problem.
func (s *script) filled(props []byte) []byte {
	p, r := reflect.New(s.Type).UnsafePointer(), pack.NewReader(s.defaults)
	_, _ = s.codec.Decode(&r, p)
	_ = s.codec.Fill(props, p)
	fields, _ := s.codec.Append(nil, p)
	return fields
}

func indexOf(entries []origin.Entry, name string) int {
	return slices.IndexFunc(entries, func(e origin.Entry) bool { return e.Name == name })
}

// Digests returns those of a whole state that play has not touched.
func (t *Table) Digests(given []byte) (digests origin.Digests) {
	scripts, _ := origin.Entries(given)
	for _, script := range scripts {
		if i := t.Named(script.Name); i >= 0 {
			fields, _ := origin.Entries(script.Value)
			for _, f := range fields {
				digests = t.scripts[i].addDigest(digests, f)
			}
		}
	}
	return digests
}

func (s *script) addDigest(digests origin.Digests, f origin.Entry) origin.Digests {
	if f.Name == codec.VersionKey || slices.Contains(s.kept, f.Name) {
		return digests
	}
	at := indexOf(s.defaultFields, f.Name)
	return digests.Add(origin.Digest(s.Name, f.Name, f.Value), at < 0 || !bytes.Equal(s.defaultFields[at].Value, f.Value))
}

// keptFields returns the saved names of the fields that are tagged to stay as they were first saved.
func keptFields(t reflect.Type) (names []string) {
	for _, f := range reflect.VisibleFields(t) {
		if f.Tag.Get("patch") == "keep" {
			names = append(names, cmp.Or(f.Tag.Get("hinterland"), f.Name))
		}
	}
	return names
}

// Current returns the name that a script has now, given one that it has had.
func (t *Table) Current(name string) string {
	for i := range t.scripts {
		if slices.Contains(t.scripts[i].FormerNames, name) {
			return t.scripts[i].Name
		}
	}
	return name
}

// HasFormerNames reports whether any script has been renamed.
func (t *Table) HasFormerNames() bool {
	return slices.ContainsFunc(t.scripts, func(s script) bool { return len(s.FormerNames) > 0 })
}

// Rebase returns saved state with each field that still matches its digest taken from
// the given state, and the new digests. Unless the content is known, the fields that it gave stay.
func (t *Table) Rebase(saved []byte, digests origin.Digests, given []byte, contentKnown bool) ([]byte, origin.Digests) {
	old, ok := origin.Entries(saved)
	if !ok {
		return saved, digests
	}
	m := merger{old: digests, contentKnown: contentKnown}
	scripts, _ := origin.Entries(given)
	for i := range scripts {
		s := &t.scripts[i]
		at := indexOf(old, s.Name)
		if at < 0 {
			at = slices.IndexFunc(old, func(e origin.Entry) bool { return slices.Contains(s.FormerNames, e.Name) })
		}
		if at < 0 {
			scripts[i].Value = m.merge(s, origin.Entry{}, scripts[i].Value)
			continue
		}
		scripts[i].Value = m.merge(s, old[at], scripts[i].Value)
		old = slices.Delete(old, at, at+1)
	}
	for _, unknown := range old { // kept only for what play has put in them
		fields, ok := origin.Entries(unknown.Value)
		if !ok || len(digests) == 0 || slices.ContainsFunc(fields, func(f origin.Entry) bool { return f.Name != codec.VersionKey && !m.follows(unknown.Name, f) }) {
			scripts = append(scripts, unknown)
			m.carry(unknown.Name, unknown.Name, fields)
		}
	}
	if len(scripts) == 0 {
		return nil, nil
	}
	return origin.EncodeEntries(scripts), m.digests
}

type merger struct {
	old, digests origin.Digests
	contentKnown bool
}

// follows reports whether a saved field is to take the value that it would now be given.
func (m *merger) follows(script string, f origin.Entry) bool {
	found, fromContent := m.old.Find(origin.Digest(script, f.Name, f.Value))
	return found && (m.contentKnown || !fromContent)
}

// carry keeps the digests of saved fields that stay as they are, if they have any.
func (m *merger) carry(savedAs, name string, fields []origin.Entry) {
	for _, f := range fields {
		if found, fromContent := m.old.Find(origin.Digest(savedAs, f.Name, f.Value)); found {
			m.digests = m.digests.Add(origin.Digest(name, f.Name, f.Value), fromContent)
		}
	}
}

// merge returns one script's fields. Saved is zero if the item lacked the script.
func (m *merger) merge(s *script, saved origin.Entry, given []byte) []byte {
	old, ok := origin.Entries(saved.Value)
	if saved.Value != nil && (!ok || codec.VersionOf(saved.Value) != len(s.Migrations)) {
		return saved.Value // a migration is to see all of it
	}
	old = slices.DeleteFunc(old, func(f origin.Entry) bool { return m.follows(saved.Name, f) && !slices.Contains(s.kept, f.Name) })
	m.carry(saved.Name, s.Name, old)
	fields, _ := origin.Entries(given)
	for i, f := range fields {
		if at := indexOf(old, f.Name); at >= 0 {
			fields[i] = old[at]
			old = slices.Delete(old, at, at+1)
		} else {
			m.digests = s.addDigest(m.digests, f)
		}
	}
	return origin.EncodeEntries(append(fields, old...))
}
