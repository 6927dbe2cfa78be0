package inspect

import (
	"context"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// commitSize is about how much memory a writer lets one commit take.
	commitSize = 4 << 20
	// writeOverhead is about what a store needs for each write, besides its bytes.
	writeOverhead = 256
)

// writer spreads many writes over commits of a bounded size. It keeps the
// store's first error for flush.
type writer struct {
	ctx     context.Context
	profile *Profile
	writes  []store.Write
	places  map[worlditem.ID]record.Place
	size    int
	err     error
}

func (p *Profile) writer(ctx context.Context) *writer {
	return &writer{ctx: ctx, profile: p, places: make(map[worlditem.ID]record.Place)}
}

func (w *writer) add(write store.Write) {
	w.writes = append(w.writes, write)
	w.profile.advance(len(write.Value))
	w.grow(len(write.Key) + len(write.Value))
}

func (w *writer) grow(bytes int) {
	w.size += writeOverhead + bytes
	if w.size > commitSize {
		w.err = w.flush()
	}
}

func (w *writer) put(key string, payload []byte) {
	w.add(store.Write{Key: key, Value: w.profile.framer.Seal(key, payload)})
}

func (w *writer) remove(key string) { w.add(store.Write{Key: key}) }

// header replaces the header, with its lineage.
func (w *writer) header(h record.Header) {
	header, lineage := h.Payloads()
	w.put(record.HeaderKey, header)
	if lineage != nil {
		w.put(record.LineageKey, lineage)
	}
}

// group writes the record of a group that has none, unless it is empty.
func (w *writer) group(key wigroup.Key, whole *record.Page) {
	whole.Layout(record.GroupPrefix+key.String(), func(key string, p record.Page) { w.put(key, p.Append(nil)) })
}

// rewrite replaces a group that was read, with its pages and its overflow.
func (w *writer) rewrite(g *group) {
	for _, key := range g.keys {
		w.remove(key)
	}
	w.group(g.key, &g.Page)
}

// place replaces a row of the index, or deletes it if place is zero.
func (w *writer) place(id worlditem.ID, place record.Place) {
	w.places[id] = place
	w.grow(worlditem.IDSize)
}

func (w *writer) flush() error {
	rows := make([]record.IndexRow, 0, len(w.places))
	for _, id := range slices.SortedFunc(maps.Keys(w.places), worlditem.ID.Compare) {
		rows = append(rows, record.IndexRow{ID: id, Place: w.places[id]})
	}
	clear(w.places)
	if w.err == nil {
		w.err = w.profile.framer.WriteIndex(w.ctx, w.profile.store, rows, func(key string, value []byte) {
			w.writes = append(w.writes, store.Write{Key: key, Value: value})
		})
	}
	if w.err == nil && len(w.writes) > 0 {
		w.err = w.profile.store.Commit(w.ctx, w.writes)
	}
	w.writes, w.size = w.writes[:0], 0
	return w.err
}
