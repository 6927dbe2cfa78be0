package state

import (
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
)

// Fault is a part of a script that cannot be saved, or will not come back as it is.
type Fault struct {
	Script string
	*codec.Fault
}

func (f Fault) Error() string { return fmt.Sprintf("script %q: %v", f.Script, f.Fault) }

func (s *script) blame(faults []Fault, found ...*codec.Fault) []Fault {
	for _, f := range found {
		faults = append(faults, Fault{s.Name, f})
	}
	return faults
}

// Flaws returns the faults of the scripts' defaults.
func (t *Table) Flaws() (faults []Fault) {
	for i := range t.scripts {
		faults = t.scripts[i].blame(faults, t.scripts[i].flaws...)
	}
	return faults
}

// MayFail reports whether a row can hold what cannot be saved. If not, it needs no Snapshot or Repair.
func (t *Table) MayFail() bool { return t.mayFail }

// MayLose reports whether Audit can find anything.
func (t *Table) MayLose() bool { return t.mayLose }

// Snapshot appends what Repair needs of a row that is about to be written to.
func (t *Table) Snapshot(b []byte, row uint32) []byte {
	for i := range t.scripts {
		s := &t.scripts[i]
		b = s.codec.Snapshot(b, s.pointer(row))
	}
	return b
}

// Repair undoes whatever since a Snapshot has made a row's fields unsavable, and returns the faults.
func (t *Table) Repair(row uint32, snapshot []byte) (faults []Fault) {
	r := pack.NewReader(snapshot)
	for i := range t.scripts {
		s := &t.scripts[i]
		var found []*codec.Fault
		t.scratch, found = s.codec.Repair(&r, t.scratch, s.pointer(row))
		faults = s.blame(faults, found...)
	}
	return faults
}

// Audit returns the parts of a row that will not come back as they are.
func (t *Table) Audit(row uint32) (faults []Fault) {
	for i := range t.scripts {
		s := &t.scripts[i]
		faults = s.blame(faults, s.codec.Audit(s.pointer(row), s.defaultValue())...)
	}
	return faults
}
