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

// Snapshot is what Repair needs of a row that is about to be written to. Its memory can be used again.
type Snapshot struct {
	fields []byte
	// copy is a row of its own, which stands in for fields if the scripts are shallow. Without it,
	// a mover with a time.Time and a GroupKey costs 2.8 times as much.
	copy uint32
}

// Snapshot fills s, until Discard.
func (t *Table) Snapshot(s *Snapshot, row uint32) {
	if !t.shallow {
		s.fields = t.appendFallible(s.fields[:0], row)
		return
	}
	s.copy = t.rows.Take()
	for i := range t.scripts {
		c := &t.scripts[i].column
		c.assign(c.reach(s.copy), c.pointer(row))
	}
}

func (t *Table) appendFallible(b []byte, row uint32) []byte {
	for i := range t.scripts {
		s := &t.scripts[i]
		b = s.codec.Snapshot(b, s.pointer(row))
	}
	return b
}

// Discard ends a Snapshot.
func (t *Table) Discard(s *Snapshot) {
	if t.shallow {
		t.rows.Give(s.copy)
	}
}

// sameFallible reports whether two rows of shallow scripts agree in all that may fail.
func (t *Table) sameFallible(a, b uint32) bool {
	for i := range t.scripts {
		if s := &t.scripts[i]; !s.codec.SameFallible(s.pointer(a), s.pointer(b)) {
			return false
		}
	}
	return true
}

// Repair undoes whatever since a Snapshot has made a row's fields unsavable, and returns the faults.
func (t *Table) Repair(row uint32, before *Snapshot) (faults []Fault) {
	if t.shallow {
		if t.sameFallible(row, before.copy) {
			return nil
		}
		before.fields = t.appendFallible(before.fields[:0], before.copy)
	}
	r := pack.NewReader(before.fields)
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

// Sampling reports whether the next Sample would be true.
func (t *Table) Sampling(frame int64) bool {
	const perFrame = 8
	return t.mayLose && (t.sampledIn != frame || t.sampled < perFrame)
}

// Sample reports whether to audit a row now. It lets a game hear of most losses as it
// makes them, at no cost to a crowd. Every item is audited when it is saved.
func (t *Table) Sample(frame int64) bool {
	if !t.Sampling(frame) {
		return false
	}
	if t.sampledIn != frame {
		t.sampled, t.sampledIn = 0, frame
	}
	t.sampled++
	return true
}
