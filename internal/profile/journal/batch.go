// Package journal carries changes from a running world to its store.
//
// The world never hands over whole groups. It notes each changed item in a
// Batch, as bytes, and a worker merges those into the stored records, deriving
// the index as it goes. So a frame pays only for what changed, an item can be
// sent to a group that is not loaded, and whatever this build does not
// understand is written back exactly as it was read.
package journal

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// entrySize is about what noting one change costs, besides its bytes.
	entrySize = 64
	// arenaSize is how much room for rows is allocated at a time. Without the
	// arena and the look at the last delta, saving takes 12% longer.
	arenaSize = 64 << 10
)

// Batch is every change between two commits. The zero Batch is empty. It
// belongs to the world's goroutine until it is committed, and is then only read.
type Batch struct {
	deltas    []*Delta
	byKey     map[wigroup.Key]*Delta
	destroyed []worlditem.ID
	inUse     func(wigroup.Key) bool
	removals  map[worlditem.ID]record.Removal // those that a merge has taken in
	arena     []byte
	size      int
	largest   int // the size of a row, or of an action's arguments
	watcher   Watcher
	earlier   int // the batches that have been taken
}

// Delta is the changes to one group, in order. Applying it twice is the same as
// applying it once, so neither a retry nor a reader needs to know if it landed.
type Delta struct {
	key     wigroup.Key
	earlier [][]change // full blocks, which come before items
	items   []change
	tiles   []record.TileEdit
	actions []record.Action // those with no Args have been delivered
	// forgotten has the IDs of tile edits that a patch takes away, and gone those of items that it lists as gone.
	forgotten, gone []worlditem.ID
	// revisions has those that a merge keeps. Other changes take their commit's.
	revisions map[worlditem.ID]record.Revision
}

// add keeps changes in blocks, since growing one list for a vast group would stall a frame.
func (d *Delta) add(c change) {
	const block = 1024
	if len(d.items) >= block {
		d.earlier, d.items = append(d.earlier, d.items), make([]change, 0, block)
	}
	d.items = append(d.items, c)
}

// changes returns the changes to items, in order. Others may be reading them.
func (d *Delta) changes() []change {
	if len(d.earlier) == 0 {
		return d.items
	}
	return slices.Concat(append(slices.Clip(d.earlier), d.items)...)
}

type change struct {
	id  worlditem.ID
	row codec.Row // nil for a removal
	Removal
}

// Removal describes an item that leaves a group.
type Removal struct {
	// Native is set if it is an authored item leaving its first group.
	Native bool
	// Indexed is set if the index is to follow it.
	Indexed bool
}

// Put notes an item's new state. It copies row.
func (b *Batch) Put(group wigroup.Key, id worlditem.ID, row codec.Row) {
	if len(row) > cap(b.arena)-len(b.arena) {
		b.arena = make([]byte, 0, max(min(2*b.size, arenaSize), 4*entrySize, len(row)))
	}
	start := len(b.arena)
	b.arena = append(b.arena, row...)
	b.delta(group, len(row)).add(change{id: id, row: b.arena[start:]})
	b.watcher.tell(group, false)
}

// Remove notes that an item has left a group.
func (b *Batch) Remove(group wigroup.Key, id worlditem.ID, how Removal) {
	b.delta(group, 0).add(change{id: id, Removal: how})
	b.watcher.tell(group, false)
}

// Destroy notes that an indexed item is gone for good, with its child groups,
// unless the batch also puts it somewhere that survives.
func (b *Batch) Destroy(id worlditem.ID) {
	b.destroyed = append(b.destroyed, id)
	b.size += entrySize
}

// Spare keeps the commit from deleting the groups that someone may yet take an item out of. It lists
// them as doomed instead, for the first commit that does not spare them. InUse is called on the committing goroutine.
func (b *Batch) Spare(inUse func(wigroup.Key) bool) { b.inUse = inUse }

func (b *Batch) spares(group wigroup.Key) bool { return b.inUse != nil && b.inUse(group) }

// EditTile notes a tile edit.
func (b *Batch) EditTile(group wigroup.Key, edit record.TileEdit) {
	d := b.delta(group, entrySize)
	d.tiles = append(d.tiles, edit)
	b.watcher.tell(group, true)
}

// Post notes an action that is on its way to an item in the group.
func (b *Batch) Post(group wigroup.Key, action record.Action) {
	d := b.delta(group, len(action.Args))
	d.actions = append(d.actions, action)
}

// Delivered cancels a Post, in the batch that holds the action's effect.
func (b *Batch) Delivered(group wigroup.Key, action worlditem.ID) {
	b.Post(group, record.Action{ID: action})
}

// KeepRevision gives the change to an item, tile edit or action of a group the revision
// that it has on another branch, in place of this commit's. It is for a merge.
func (b *Batch) KeepRevision(group wigroup.Key, id worlditem.ID, r record.Revision) {
	d := b.delta(group, 0)
	if d.revisions == nil {
		d.revisions = make(map[worlditem.ID]record.Revision)
	}
	d.revisions[id] = r
}

// KeepRemoval notes another branch's removal of an item. It is for a merge, which must
// also take the item out of any group that has it. One that is only Overruled is this commit's own.
func (b *Batch) KeepRemoval(id worlditem.ID, r record.Removal) {
	if b.removals == nil {
		b.removals = make(map[worlditem.ID]record.Removal)
	}
	b.removals[id] = r
	b.size += entrySize
	if r.Fate == record.Destroyed {
		b.Destroy(id)
	}
}

// Mentions reports whether b has a change to an item's own row. It looks at every change.
func (b *Batch) Mentions(id worlditem.ID) bool {
	return slices.ContainsFunc(b.deltas, func(d *Delta) bool {
		return slices.ContainsFunc(d.changes(), func(c change) bool { return c.id == id })
	})
}

// Size returns about how many bytes of memory b holds. It is 0 if b is nil or empty.
func (b *Batch) Size() int {
	if b == nil {
		return 0
	}
	return b.size
}

// Pending returns the changes so far to one group in the batches, which are
// given oldest first and may be nil. Another goroutine may read the result
// while the batches go on growing.
func Pending(group wigroup.Key, batches ...*Batch) []Delta {
	var deltas []Delta
	for _, b := range batches {
		if b != nil && b.byKey[group] != nil {
			deltas = append(deltas, *b.byKey[group])
		}
	}
	return deltas
}

func (b *Batch) delta(key wigroup.Key, size int) *Delta {
	b.size += entrySize + size
	b.largest = max(b.largest, size)
	if n := len(b.deltas); n > 0 && b.deltas[n-1].key == key {
		return b.deltas[n-1]
	}
	d := b.byKey[key]
	if d == nil {
		if b.byKey == nil {
			b.byKey = make(map[wigroup.Key]*Delta)
		}
		d = &Delta{key: key}
		// It is likely to have as many changes as the last. Growing its list instead makes saving take 7% longer.
		if n := len(b.deltas); n > 0 {
			d.items = make([]change, 0, len(b.deltas[n-1].items))
		}
		b.byKey[key] = d
		b.deltas = append(b.deltas, d)
		b.size += 4 * entrySize
	}
	return d
}
