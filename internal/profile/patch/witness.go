package patch

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// Witness returns what keeps a profile's record of its content complete. It describes the content in the first
// commit that saves anything, and notes a tileset's columns in the commit that first has a picture from it.
// Tilesets cannot be listed beforehand, since a large world opens its maps only as they are needed.
func Witness(c *Content) journal.Witness { return (&witness{content: c}).writes }

type witness struct {
	content   *Content
	columns   sync.Map    // by tileset
	described atomic.Bool // the store has been seen to have the content, or there is nothing to say
}

func (w *witness) writes(ctx context.Context, s store.Store, f *record.Framer, b *journal.Batch) ([]store.Write, error) {
	used := w.sheetsIn(b)
	if len(used) == 0 && (b.Size() == 0 || w.described.Load()) {
		return nil, nil
	}
	known, err := f.ReadContent(ctx, s)
	if err != nil && !errors.Is(err, store.ErrDamaged) {
		return nil, err
	}
	wasEmpty, columns := known.Empty(), byName(known.Tilesets)
	for name, n := range used {
		if columns[name] == 0 {
			columns[name] = n
		}
	}
	if wasEmpty {
		known = w.content.record()
	}
	if (!wasEmpty || known.Empty()) && len(columns) == len(known.Tilesets) {
		w.described.Store(true)
		return nil, nil
	}
	known.Tilesets = counts(columns)
	return []store.Write{f.WriteOf(&known)}, nil
}

// sheetsIn returns the columns of the tilesets that play has taken pictures from.
func (w *witness) sheetsIn(b *journal.Batch) map[string]int {
	used, last := make(map[string]int), ""
	finder := rewriter{pos: func(p worlditem.Pos) worlditem.Pos { return p }, tile: func(t worlditem.Tile) worlditem.Tile {
		if t.Set != last && !t.IsZero() {
			last = t.Set
			if n := w.columnsOf(t.Set); n > 0 {
				used[t.Set] = n
			}
		}
		return t
	}}
	b.Walk(func(row codec.Row) {
		if row.HasLook() || row.Holds() || bytes.Contains(row, []byte(indexKey)) {
			finder.held(row)
		}
	}, func(e record.TileEdit) { finder.tile(e.Fill.Tile) }, func(a record.Action) {
		finder.values(a.Args)
		if a.Target.IsZero() {
			w.content.Errand(a, func(space string, e record.TileEdit) (string, record.TileEdit) {
				finder.tile(e.Fill.Tile)
				return space, e
			})
		}
	})
	return used
}

func (w *witness) columnsOf(tileset string) int {
	n, known := w.columns.Load(tileset)
	if !known {
		n = w.content.Columns(tileset)
		w.columns.Store(tileset, n)
	}
	return n.(int)
}
