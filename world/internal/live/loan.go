package live

import (
	"bytes"
	"fmt"
	"hash/fnv"
	"reflect"
	"unsafe"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/state"
	"github.com/hinterland/hinterland/worlditem"
)

// maxLoans bounds how deeply hooks and edits may nest.
const maxLoans = 10_000

// loans are the Loans in progress, which nest.
type loans struct {
	stack     paged.Array[Loan]
	depth     uint32
	ofMirrors int
	freedRows []freedRow                  // to release once no loan can point into them
	checksums map[worlditem.Handle]uint64 // with Config.Check
}

type freedRow struct {
	table *state.Table
	row   uint32
}

// Loan is a time in which an item's scripts may be written to. It is the only way to reach them.
type Loan struct {
	item    *Item
	handle  worlditem.Handle
	compare bool   // the item was clean, so a change must be looked for
	mirror  bool   // and undone
	before  []byte // its scripts then
	// snapshot has those of its fields that can be made unsavable.
	snapshot state.Snapshot
	scripts  *state.Table
}

// Script returns a pointer to one of the item's scripts. It returns nil if the
// item has been freed, or the script's saved state was unreadable.
func (l *Loan) Script(index int) any {
	if !l.item.Is(l.handle) {
		return nil
	}
	return l.scripts.Value(index, l.item.row)
}

// Pointer is Script without the type.
func (l *Loan) Pointer(index int) unsafe.Pointer {
	if !l.item.Is(l.handle) {
		return nil
	}
	return l.scripts.Pointer(index, l.item.row)
}

// Loans returns how many are in progress.
func (t *Table) Loans() uint32 { return t.loans.depth }

// Borrow begins a Loan.
func (t *Table) Borrow(it *Item) *Loan {
	l := t.pushLoan()
	l.item, l.handle, l.scripts = it, it.handle, it.kind.Table
	l.mirror, l.compare = it.is(mirror), it.generation != t.marks.generation && !it.is(transient)
	if l.mirror {
		t.loans.ofMirrors++
	}
	if l.compare {
		l.before = t.AppendScripts(l.before[:0], it)
		if t.InCut(it) {
			t.marks.keep(it, l.before)
		}
	}
	if l.scripts.MayFail() {
		l.scripts.Snapshot(&l.snapshot, it.row)
	}
	return l
}

func (t *Table) pushLoan() *Loan {
	if t.loans.depth == maxLoans {
		panic(fmt.Sprintf("world: hooks and edits are nested over %d deep", maxLoans))
	}
	t.loans.depth++
	return t.loans.stack.At(t.loans.depth - 1)
}

// BorrowMany begins a Loan that has no item until PassTo gives it one. ReturnMany ends it.
func (t *Table) BorrowMany() *Loan {
	l := t.pushLoan()
	l.compare = false
	return l
}

// PassTo moves such a Loan on to an item, unless that needs one of its own. An item that is
// already marked as changed has nothing to compare. With a Loan each, ns_per_mover is 20% higher.
func (t *Table) PassTo(l *Loan, it *Item) bool {
	scripts := it.kind.Table
	if it.generation != t.marks.generation && !it.is(transient) || it.is(mirror|holdsWakes) ||
		scripts.MayFail() || scripts.Sampling(t.cfg.Clock.Frame) || t.cfg.Check {
		return false
	}
	l.item, l.handle, l.scripts = it, it.handle, scripts
	t.feedChange(it)
	return true
}

// ReturnMany ends the last Loan, which BorrowMany began.
func (t *Table) ReturnMany() { t.popLoan() }

// Return ends the last Loan. An item whose scripts now differ is marked as
// changed; a mirror's are put back. So is a field that can no longer be saved: the
// caller must report those faults.
func (t *Table) Return(l *Loan) (faults []Fault) {
	if it := l.item; it.Is(l.handle) {
		if l.scripts.MayFail() {
			faults = blame(it, l.scripts.Repair(it.row, &l.snapshot))
		}
		if l.scripts.Sample(t.cfg.Clock.Frame) {
			t.audit(it)
		}
		switch {
		case !l.compare || it.generation == t.marks.generation:
			t.feedChange(it)
		case bytes.Equal(t.encodeScripts(it), l.before):
		case it.is(mirror):
			_ = it.kind.Table.Set(it.row, l.before, nil) // it held this state a moment ago
		default:
			t.touch(it)
		}
		if it.is(holdsWakes) {
			t.reviewLater(it)
		}
		t.noteChecksum(it)
	}
	if l.scripts.MayFail() {
		l.scripts.Discard(&l.snapshot)
	}
	if l.mirror {
		t.loans.ofMirrors--
	}
	t.popLoan()
	return faults
}

func (t *Table) popLoan() {
	t.loans.depth--
	if rows := t.loans.freedRows; t.loans.depth == 0 && len(rows) > 0 {
		for _, f := range rows {
			f.table.Remove(f.row)
		}
		t.loans.freedRows = paged.DropFirst(rows, len(rows))
	}
}

// AbandonLoans forgets the loans that a panic has cut short.
func (t *Table) AbandonLoans() { t.loans.depth, t.loans.ofMirrors = 0, 0 }

// encodeScripts returns an item's scripts in the Table's scratch memory.
func (t *Table) encodeScripts(it *Item) []byte {
	t.scratch = t.AppendScripts(t.scratch[:0], it)
	return t.scratch
}

func (t *Table) freeScripts(it *Item) {
	delete(t.loans.checksums, it.handle)
	if t.loans.depth == 0 {
		it.kind.Table.Remove(it.row)
	} else {
		t.loans.freedRows = append(t.loans.freedRows, freedRow{it.kind.Table, it.row})
	}
}

// Runs reports whether an item has a script at an index, and its saved state was readable.
func (it *Item) Runs(script int) bool {
	return script >= 0 && it.kind.Table.Pointer(script, it.row) != nil
}

// Get returns a copy of an item's script.
func Get[T any](it *Item) (script T, ok bool) {
	return copyOf[T](it.kind.Table, it.row)
}

// Peek returns a copy of a script of an item that is not live.
func Peek[T any](k *catalog.Kind, s *worlditem.StackItem) (script T, ok bool) {
	row, _ := k.Table.Add(s.State, s.Props) // a script with a problem is not returned
	defer k.Table.Remove(row)
	return copyOf[T](k.Table, row)
}

func copyOf[T any](table *state.Table, row uint32) (script T, ok bool) {
	if index := table.Typed(reflect.TypeFor[T]()); index >= 0 {
		if p := table.Pointer(index, row); p != nil {
			return *(*T)(p), true
		}
	}
	return script, false
}

func (t *Table) noteChecksum(it *Item) {
	if t.loans.checksums != nil {
		t.loans.checksums[it.handle] = t.checksum(it)
	}
}

func (t *Table) checksum(it *Item) uint64 {
	sum := fnv.New64a()
	t.scratch = it.kind.Table.AppendStable(t.scratch[:0], it.row)
	sum.Write(t.scratch)
	return sum.Sum64()
}

// CheckScripts finds a script that has changed outside a Loan. It needs Config.Check.
func (t *Table) CheckScripts() error {
	for it := range t.All() {
		if it.is(located) && t.loans.checksums[it.handle] != t.checksum(it) {
			return fmt.Errorf("a script of %s (%v) changed outside Edit, a hook or an action, so the change might never be saved; "+
				"look for a write through a slice, map or pointer from Get, or a kept *T", t.Name(it), it.id)
		}
	}
	return nil
}
