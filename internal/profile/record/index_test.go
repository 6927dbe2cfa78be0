package record_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// index is a store with nothing but an index.
type index struct {
	*store.Memory
	framer *record.Framer
	t      *testing.T
}

func newIndex(t *testing.T) index { return index{store.NewMemory(), record.NewFramer(), t} }

func (x index) set(key string, value []byte) {
	require.NoError(x.t, x.Commit(x.t.Context(), []store.Write{{Key: key, Value: value}}))
}

func (x index) write(rows ...record.IndexRow) {
	require.NoError(x.t, x.framer.WriteIndex(x.t.Context(), x, rows, x.set))
}

func (x index) read(ids ...worlditem.ID) []record.IndexRow {
	rows, err := x.framer.ReadIndex(x.t.Context(), x, ids...)
	require.NoError(x.t, err)
	return rows
}

func (x index) scan() (rows []record.IndexRow, spoilt []string) {
	scan := func(visit func(store.Entry) error) error { return x.Scan(x.t.Context(), record.IndexPrefix, visit) }
	require.NoError(x.t, x.framer.ScanIndex(scan, func(row record.IndexRow) error {
		rows = append(rows, row)
		return nil
	}, func(key string, damage error) error {
		assert.ErrorIs(x.t, damage, store.ErrDamaged)
		spoilt = append(spoilt, key)
		return nil
	}))
	return rows, spoilt
}

func mintIDs(count int) (ids []worlditem.ID) {
	minter := worlditem.NewMinter(7)
	for range count {
		ids = append(ids, minter.Next())
	}
	return ids
}

func TestTheIndexIsAMapWhereverItsRowsAreStored(t *testing.T) {
	x, r := newIndex(t), rand.New(rand.NewPCG(1, 1))
	ids := append(mintIDs(600), worlditem.AuthoredID("well"))
	places := []record.Place{{}, {Fate: record.Destroyed}, {Fate: record.Kept, Group: wigroup.SharedKey(), Holder: ids[0]}}
	want := make([]record.IndexRow, len(ids))
	for i, id := range ids {
		want[i].ID = id
		if key := record.IndexKey(id); i%50 == 0 { // as format 1 has it
			want[i].Fate = record.Consumed
			x.set(key, x.framer.Seal(key, want[i].Encode()))
		}
	}
	for round := range 12 {
		var changes []record.IndexRow
		for i := range want {
			if r.IntN(12) <= round {
				want[i].Place = places[r.IntN(len(places))]
				changes = append(changes, want[i])
			}
		}
		x.write(changes...)
		require.Equal(t, want, x.read(ids...))
		scanned, spoilt := x.scan()
		require.Empty(t, spoilt)
		require.Equal(t, slices.DeleteFunc(slices.Clone(want), func(row record.IndexRow) bool { return row.Fate == 0 }), scanned)
	}
	for i := range want {
		want[i].Place = record.Place{}
	}
	x.write(want...)
	assert.NoError(t, x.Scan(t.Context(), "", func(e store.Entry) error { return fmt.Errorf("key %q is left", e.Key) }))
}

func TestADamagedPageOfTheIndexIsKeptAndCostsOnlyItsOwnRows(t *testing.T) {
	x, ids := newIndex(t), mintIDs(300)
	kept := func(i int) record.IndexRow {
		return record.IndexRow{ID: ids[i], Place: record.Place{Fate: record.Kept, Group: wigroup.SharedKey()}}
	}
	x.write(kept(0), kept(1), kept(299))
	page := record.IndexPageKey(ids[0])
	entries, err := x.Read(t.Context(), []string{page})
	require.NoError(t, err)
	sound := entries[0].Value
	x.set(page, sound[:len(sound)-1])

	gone := record.IndexRow{ID: ids[1], Place: record.Place{Fate: record.Destroyed}}
	x.write(gone)
	assert.ErrorIs(t, x.read(ids[0])[0].Err, store.ErrDamaged)
	assert.Equal(t, []record.IndexRow{gone, kept(299)}, x.read(ids[1], ids[299]))
	scanned, spoilt := x.scan()
	assert.Equal(t, []record.IndexRow{gone, kept(299)}, scanned)
	assert.Equal(t, []string{page}, spoilt)

	x.set(page, sound)
	scanned, _ = x.scan()
	assert.Equal(t, []record.IndexRow{kept(0), gone, kept(299)}, scanned, "a page that can be read again does not undo the change")
}

func FuzzIndexPage(f *testing.F) {
	f.Add(pack.Marshal([]any{[]any{1, 2, []any{record.Destroyed}}, []any{255, 1, []any{record.Kept, "shared"}}}))
	ids, framer := mintIDs(2), record.NewFramer()
	f.Fuzz(func(t *testing.T, payload []byte) {
		x, page := index{store.NewMemory(), framer, t}, record.IndexPageKey(ids[0])
		x.set(page, framer.Seal(page, payload))
		written := record.IndexRow{ID: ids[1], Place: record.Place{Fate: record.Consumed}}
		before := x.read(ids[0])[0]
		x.write(written)
		require.Equal(t, []record.IndexRow{before, written}, x.read(ids...))
		scanned, _ := x.scan()
		require.Contains(t, scanned, written)
	})
}
