package journal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Report says where a commit had to depart from its batch. It is nearly always zero.
type Report struct {
	// Dropped has the items that were put on the ground. Each is to be posted to its group if that is loaded.
	Dropped []Drop
	// Undelivered has the actions that can no longer reach their targets. Their items are in Dropped.
	Undelivered []record.Action
	// SetAside says what was too large to save, and what was damaged and has been replaced.
	SetAside []error
	// Doomed has all the groups that are still to be deleted, since they were spared.
	Doomed []wigroup.Key
	// Wakes has the rows of the schedule that have changed, whatever the cause. A deleted one has no Group.
	Wakes []record.Wake
}

// Drop is an item that a commit has moved to the chunk where it last stood.
type Drop struct {
	// Item is its row in To, which is flagged as posted.
	Item     codec.Row
	From, To wigroup.Key
	// Cycle is set if From lies within the item. Otherwise the owner of From was destroyed.
	Cycle bool
}

// Warnings returns what to tell the game.
func (r Report) Warnings() []error {
	warnings := slices.Clone(r.SetAside)
	for _, d := range r.Dropped {
		why := fmt.Sprintf("was on its way into %v, whose owner is destroyed", d.From)
		if d.Cycle {
			why = "was moved into a group within itself"
		}
		warnings = append(warnings, fmt.Errorf("item %v %s, and drops to the ground", d.Item.ID(), why))
	}
	return warnings
}

// Ground returns an item as a post to the lowest chunk at the place where it last
// stood. It finds its own level when that loads.
func Ground(h record.Header, row codec.Row) (wigroup.Key, codec.Row, error) {
	var item worlditem.StackItem
	_, errItem := new(codec.ItemDecoder).Decode(row, &item)
	if err := cmp.Or(errItem, item.Pos.Check()); err != nil {
		return wigroup.Key{}, nil, err
	}
	return grid.Grid{Size: h.ChunkSize, Levels: h.Levels}.Key(item.Pos, 0), codec.AppendItem(nil, &item, codec.Posted), nil
}

// drop adds an item to a batch of further changes, on the ground, and reports whether it could.
func (c *commit) drop(into *Batch, d Drop) bool {
	to, row, err := Ground(c.header, d.Item)
	if err != nil {
		c.report.SetAside = append(c.report.SetAside, fmt.Errorf("group %v: an unreadable item cannot be put on the ground: %w", d.From, err))
		return false
	}
	d.To, d.Item = to, row
	into.Put(to, row.ID(), row)
	c.report.Dropped = append(c.report.Dropped, d)
	return true
}

// dropCargo drops what an action carries, and reports the action.
func (c *commit) dropCargo(into *Batch, a record.Action, d Drop) {
	c.report.Undelivered = append(c.report.Undelivered, a)
	codec.FindItems(a.Args, a.ID, func(row codec.Row, holder worlditem.ID) {
		if holder == a.ID {
			d.Item = row
			c.drop(into, d)
		}
	})
}
