package live

import (
	"fmt"

	"github.com/hinterland/hinterland/world/internal/state"
)

// Fault is a part of an item that cannot be saved, or will not come back as it is.
type Fault struct {
	Kind string
	state.Fault
}

func (f Fault) Error() string { return fmt.Sprintf("kind %q: %v", f.Kind, f.Fault) }

// place is what one warning is about. Its text may vary, since a game's marshaler writes some.
type place struct {
	kind, script, field string
	unsavable           bool
}

func blame(it *Item, found []state.Fault) (faults []Fault) {
	for _, f := range found {
		faults = append(faults, Fault{it.kind.Name, f})
	}
	return faults
}

// Warn gives a warning for each fault whose field has had none.
func (t *Table) Warn(faults []Fault) {
	for _, f := range faults {
		if at := (place{f.Kind, f.Script, f.Field, f.Unsavable}); !t.faulted[at] {
			t.faulted[at] = true
			t.cfg.Log.Warn(f)
		}
	}
}

// audit warns of what will not come back of an item's scripts.
func (t *Table) audit(it *Item) {
	if scripts := it.kind.Table; scripts.MayLose() {
		t.Warn(blame(it, scripts.Audit(it.row)))
	}
}
