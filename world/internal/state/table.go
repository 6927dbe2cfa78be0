package state

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
)

// Table holds the scripts of every live item of one kind, a row for each.
type Table struct {
	scripts []script
	rows    paged.Slots
	carried map[uint32]*carried
	head    pack.Fixed // of the map of its scripts
	words   codec.Words

	mayFail, mayLose bool // of any script
	shallow          bool // see codec.Type.Shallow
	scratch          []byte
	// sampled counts the audits in frame sampledIn.
	sampled, sampledIn int64
}

// noRow is the row of an item that has no scripts and carries none.
const noRow = math.MaxUint32

// carried is the part of a row's saved state that has no place in its columns.
type carried struct {
	// foreign has the names and values of unknown scripts, alternately.
	foreign [][]byte
	// old is each script's saved value, if it has unknown fields or is unreadable.
	old [][]byte
	// off marks the unreadable ones, which do not run.
	off []bool
	// whole is the saved state, if it is not even a map.
	whole []byte
}

// NewTable compiles a kind's scripts.
func NewTable(defs []Def) (*Table, error) {
	t := &Table{carried: make(map[uint32]*carried), head: pack.NewFixed(pack.Map(nil, len(defs))), shallow: true}
	for _, def := range defs {
		if def.typed == nil {
			return nil, errors.New("a script was not made by world.Script")
		}
		s, err := newScript(def)
		if err == nil && (t.Named(def.Name) >= 0 || t.Typed(def.Type) >= 0) {
			err = errors.New("the kind has another of that name or type")
		}
		if err != nil {
			return nil, fmt.Errorf("script %q: %w", def.Name, err)
		}
		t.scripts = append(t.scripts, s)
		t.mayFail, t.mayLose = t.mayFail || s.codec.MayFail(), t.mayLose || s.codec.MayLose()
		t.shallow = t.shallow && s.codec.Shallow()
	}
	for _, def := range defs {
		for _, name := range def.FormerNames {
			if t.Named(name) >= 0 || t.Current(name) != def.Name {
				return nil, fmt.Errorf("script %q: its former name %q is in use", def.Name, name)
			}
		}
	}
	return t, nil
}

// MayHoldItems reports whether any script can have an item in it.
func (t *Table) MayHoldItems() bool {
	return slices.ContainsFunc(t.scripts, func(s script) bool { return s.codec.MayHoldItems() })
}

// Named returns the index of a script, or -1.
func (t *Table) Named(name string) int {
	for i := range t.scripts {
		if t.scripts[i].Name == name {
			return i
		}
	}
	return -1
}

// Typed returns the index of a script, or -1.
func (t *Table) Typed(typ reflect.Type) int {
	for i := range t.scripts {
		if t.scripts[i].Type == typ {
			return i
		}
	}
	return -1
}

// Name returns the name of a script.
func (t *Table) Name(script int) string { return t.scripts[script].Name }

// Describe returns each script's name and version.
func (t *Table) Describe() (scripts []string) {
	for _, s := range t.scripts {
		scripts = append(scripts, fmt.Sprintf("%s v%d", s.Name, len(s.Migrations)))
	}
	return scripts
}

// Value returns a pointer to a row's script, or nil if its saved state was unreadable.
func (t *Table) Value(script int, row uint32) any {
	if p := t.Pointer(script, row); p != nil {
		return t.scripts[script].box(p)
	}
	return nil
}

// Pointer is Value without the type.
func (t *Table) Pointer(script int, row uint32) unsafe.Pointer {
	if len(t.carried) > 0 {
		if c := t.carried[row]; c != nil && c.off[script] {
			return nil
		}
	}
	return t.scripts[script].pointer(row)
}

// Add makes a row from saved state. A script that the state lacks starts from
// its defaults and the item's properties. The row is good even if there are
// problems: these say what could not be used.
func (t *Table) Add(saved, props []byte) (row uint32, problems error) {
	if len(t.scripts)+len(saved) == 0 {
		return noRow, nil
	}
	row = t.rows.Take()
	if t.quick(row, saved) {
		return row, nil
	}
	for i := range t.scripts {
		problems = join(problems, t.scripts[i].Name, t.scripts[i].start(row))
	}
	return row, errors.Join(problems, t.fill(row, saved, props))
}

// quick fills a row from state that is just as this build would write it. Without it,
// loading takes 1.5 times as long.
func (t *Table) quick(row uint32, saved []byte) bool {
	at := t.head.Skip(saved, 0)
	for i := 0; i < len(t.scripts) && at != pack.Unusual; i++ {
		s := &t.scripts[i]
		at = s.codec.Quick(saved, s.key.Skip(saved, at), s.reset(row), &t.words)
	}
	return at == len(saved)
}

// Set gives a row's saved fields the values that Add would. Its other fields stay as they are.
func (t *Table) Set(row uint32, saved, props []byte) (problems error) {
	if row == noRow {
		return nil
	}
	delete(t.carried, row)
	for i := range t.scripts {
		problems = join(problems, t.scripts[i].Name, t.scripts[i].decodeDefaults(row))
	}
	return errors.Join(problems, t.fill(row, saved, props))
}

func (t *Table) fill(row uint32, saved, props []byte) (problems error) {
	var few [8]bool
	restored := slices.Grow(few[:0], len(t.scripts))[:len(t.scripts)]
	if len(saved) > 0 {
		problems = t.restore(row, saved, restored)
	}
	for i := 0; i < len(t.scripts) && len(props) > 0; i++ {
		if s := &t.scripts[i]; !restored[i] {
			problems = join(problems, s.Name, s.codec.Fill(props, s.pointer(row)))
		}
	}
	return problems
}

func (t *Table) restore(row uint32, saved []byte, restored []bool) (problems error) {
	r := pack.NewReader(saved)
	for range r.Map() {
		name := r.Text()
		if i := t.Named(string(name)); i >= 0 {
			restored[i] = true
			problems = join(problems, t.scripts[i].Name, t.restoreScript(i, row, &r))
		} else if value := r.Raw(); value != nil {
			c := t.carry(row)
			c.foreign = append(c.foreign, pack.String(nil, string(name)), bytes.Clone(value))
		}
	}
	if err := r.End(); err != nil {
		c := t.carry(row)
		c.whole = bytes.Clone(saved)
		for i := range c.off {
			c.off[i] = true
		}
		return fmt.Errorf("its saved scripts are unreadable, and are kept as they are: %w", err)
	}
	return problems
}

func (t *Table) restoreScript(i int, row uint32, r *pack.Reader) error {
	s, saved := &t.scripts[i], r.Raw()
	if saved == nil {
		return nil // the whole state is malformed, as the caller finds
	}
	fields, err := s.migrate(saved)
	if err == nil {
		var unknown bool
		migrated := pack.NewReader(fields)
		unknown, err = s.codec.Decode(&migrated, s.pointer(row))
		if unknown {
			t.carry(row).old[i] = bytes.Clone(fields)
		}
	}
	if err != nil {
		c := t.carry(row)
		c.old[i], c.off[i] = bytes.Clone(saved), true
		return fmt.Errorf("%w; the script is off for this item, and its saved state is kept", err)
	}
	return nil
}

func (t *Table) carry(row uint32) *carried {
	c := t.carried[row]
	if c == nil {
		c = &carried{old: make([][]byte, len(t.scripts)), off: make([]bool, len(t.scripts))}
		t.carried[row] = c
	}
	return c
}

// Remove frees a row.
func (t *Table) Remove(row uint32) {
	if row == noRow {
		return
	}
	for i := range t.scripts {
		s := &t.scripts[i]
		s.clear(s.reach(row))
	}
	delete(t.carried, row)
	t.rows.Give(row)
}

func join(problems error, script string, err error) error {
	if err == nil {
		return problems
	}
	return errors.Join(problems, fmt.Errorf("script %q: %w", script, err))
}
