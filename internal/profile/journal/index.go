package journal

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// indexer works out a commit's index rows from the items that it replaces and
// writes, so the index cannot disagree with the records. A nil indexer ignores all.
type indexer struct {
	was, now map[worlditem.ID]record.Place
}

func newIndexer() *indexer {
	return &indexer{make(map[worlditem.ID]record.Place), make(map[worlditem.ID]record.Place)}
}

// left notes an item that has left some group, whether or not it was ever saved there.
func (x *indexer) left(id worlditem.ID) {
	if x == nil {
		return
	}
	if _, known := x.was[id]; !known {
		x.was[id] = record.Place{}
	}
}

func (x *indexer) before(group wigroup.Key, row codec.Row) {
	if x != nil {
		noteRow(x.was, group, row)
	}
}

func (x *indexer) after(group wigroup.Key, row codec.Row) {
	if x != nil {
		noteRow(x.now, group, row)
	}
}

func (x *indexer) beforeAction(group wigroup.Key, a record.Action) {
	if x != nil {
		codec.FindItems(a.Args, a.ID, noter(x.was, group))
	}
}

func (x *indexer) afterAction(group wigroup.Key, a record.Action) {
	if x != nil {
		codec.FindItems(a.Args, a.ID, noter(x.now, group))
	}
}

func noteRow(places map[worlditem.ID]record.Place, group wigroup.Key, row codec.Row) {
	note := noter(places, group)
	note(row, worlditem.ID{})
	row.Nested(note)
}

func noter(places map[worlditem.ID]record.Place, group wigroup.Key) func(codec.Row, worlditem.ID) {
	return func(row codec.Row, holder worlditem.ID) {
		if row.Indexed() {
			places[row.ID()] = record.Place{Fate: record.Kept, Group: group, Holder: holder}
		}
	}
}

// writes returns the rows that have changed, in order of key.
func (x *indexer) writes(f *record.Framer) []store.Write {
	for id := range x.was {
		if _, placed := x.now[id]; !placed {
			x.now[id] = record.Place{Fate: record.Consumed}
		}
	}
	maps.DeleteFunc(x.now, func(id worlditem.ID, p record.Place) bool { return x.was[id] == p })
	writes := make([]store.Write, 0, len(x.now))
	for _, id := range slices.SortedFunc(maps.Keys(x.now), worlditem.ID.Compare) {
		key := record.IndexKey(id)
		writes = append(writes, store.Write{Key: key, Value: f.Seal(key, x.now[id].Encode())})
	}
	return writes
}
