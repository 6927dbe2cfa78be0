package journal

import (
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Groups returns the groups that b changes.
func (b *Batch) Groups() []wigroup.Key {
	keys := make([]wigroup.Key, len(b.deltas))
	for i, d := range b.deltas {
		keys[i] = d.key
	}
	return keys
}

// Append encodes b, for a guest to send to its host, as
//
//	[[group, [change...], [tile edit...], [action or delivered ID...]]...], [destroyed ID...]
//	change: an item, or [ID, native, indexed] for a removal
func (b *Batch) Append(out []byte) []byte {
	out = pack.AppendList(out, b.deltas, func(out []byte, d *Delta) []byte {
		out = pack.AppendList(record.AppendKey(pack.Array(out, 4), d.key), d.changes(), appendChange)
		out = pack.AppendList(out, d.tiles, func(out []byte, e record.TileEdit) []byte { return e.Append(out) })
		return pack.AppendList(out, d.actions, func(out []byte, a record.Action) []byte {
			if a.Args == nil {
				return codec.AppendID(out, a.ID)
			}
			return a.Append(out)
		})
	})
	return pack.AppendList(out, b.destroyed, codec.AppendID)
}

func appendChange(out []byte, c change) []byte {
	if c.row != nil {
		return append(out, c.row...)
	}
	return pack.Bool(pack.Bool(codec.AppendID(pack.Array(out, 3), c.id), c.Native), c.Indexed)
}

// ReadBatch undoes Batch.Append.
func ReadBatch(r *pack.Reader) *Batch {
	b := new(Batch)
	for n := r.Array(); n > 0 && r.Err() == nil; n-- {
		r.Array()
		key := record.ReadKey(r)
		if err := key.Check(); err != nil {
			r.Fail(err)
		}
		for n := r.Array(); n > 0 && r.Err() == nil; n-- {
			b.readChange(r, key)
		}
		for _, e := range pack.List(r, 4, record.ReadTileEdit) {
			b.EditTile(key, e)
		}
		for _, a := range pack.List(r, worlditem.IDSize, readActionChange) {
			b.Post(key, a)
		}
	}
	for _, id := range pack.List(r, worlditem.IDSize, codec.ReadID) {
		b.Destroy(id)
	}
	return b
}

func (b *Batch) readChange(r *pack.Reader, key wigroup.Key) {
	if nextIsArray(*r) {
		r.Array()
		b.Remove(key, codec.ReadID(r), Removal{Native: r.Bool(), Indexed: r.Bool()})
	} else if row := codec.ReadSoundRow(r); row != nil {
		b.Put(key, row.ID(), row)
	}
}

func readActionChange(r *pack.Reader) record.Action {
	if nextIsArray(*r) {
		return record.ReadAction(r)
	}
	return record.Action{ID: codec.ReadID(r)}
}

func nextIsArray(r pack.Reader) bool { return r.Next().Kind == pack.KindArray }
