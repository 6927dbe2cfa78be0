package journal_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

var homeKey = record.GroupPrefix + home.String()

func cellEdit(n int, value int32) record.TileEdit {
	return record.TileEdit{Layer: "ground", Center: worlditem.Vec{X: float64(n%200 - 100), Y: float64(n / 200)}, Fill: tile.Fill{Value: value}}
}

func TestOneChangeToAVastGroupWritesOnePage(t *testing.T) {
	const count, limit = 20_000, 32_000
	r, random, authored := newRig(t), rand.New(rand.NewPCG(1, 1)), worlditem.AuthoredID("forest")
	r.header.Fork("shared")
	pebble := func(id worlditem.ID) worlditem.StackItem {
		return worlditem.StackItem{ID: id, Kind: "Pebble", Pos: worlditem.Pos{X: random.Float64(), Y: random.Float64()}}
	}
	r.commit(func(b *journal.Batch) {
		for n := range count {
			put(b, home, pebble(authored.Sub(uint64(2*n))))
			b.EditTile(home, cellEdit(n, random.Int32()))
			b.Remove(home, authored.Sub(uint64(2*n+1)), journal.Removal{Native: true})
		}
	})
	require.Greater(t, r.written, 20*limit)
	for name, change := range map[string]func(*journal.Batch){
		"item":    func(b *journal.Batch) { put(b, home, pebble(authored.Sub(count))) },
		"tile":    func(b *journal.Batch) { b.EditTile(home, cellEdit(777, 1)) },
		"removal": func(b *journal.Batch) { b.Remove(home, authored.Sub(500), journal.Removal{Native: true}) },
		"action":  func(b *journal.Batch) { b.Post(home, record.Action{ID: r.ids.Next(), Args: pack.Nil(nil)}) },
	} {
		r.commit(change)
		assert.Less(t, r.written, limit, name)
	}
}

// A group grows, shrinks to nothing and is damaged and mended at random, beside a plain model of it.
func TestPagesHoldWhatAPlainModelDoes(t *testing.T) {
	packtest.Seeds(t, 6, func(random packtest.Rand) {
		r := newRig(t)
		pool := r.bulky(150)
		items, tiles := make(map[worlditem.ID]int64), make(map[worlditem.ID]record.TileEdit)
		var actions []worlditem.ID
		for round := range int64(16) {
			var mend func()
			if keys := r.keys(homeKey); len(keys) > 0 && random.IntN(4) == 0 {
				key := packtest.Pick(random, keys...)
				value := r.swap(key, []byte("spoilt"))
				mend = func() { assert.Equal(t, "spoilt", string(r.swap(key, value))) }
			}
			r.commit(func(b *journal.Batch) {
				for range random.IntN(200) {
					s := packtest.Pick(random, pool...)
					switch n := random.IntN(20); {
					case n < 2:
						e := cellEdit(random.IntN(50), int32(round))
						b.EditTile(home, e)
						tiles[e.ID()] = e
					case n == 2:
						actions = append(actions, worlditem.AuthoredID(r.ids.Next().String()))
						b.Post(home, record.Action{ID: actions[len(actions)-1], Args: pool[0].State})
					case n == 3 && len(actions) > 0:
						i := random.IntN(len(actions))
						b.Delivered(home, actions[i])
						actions = slices.Delete(actions, i, i+1)
					case n < 6 || round%8 > 4:
						remove(b, home, s)
						delete(items, s.ID)
					default:
						s.Stamp, items[s.ID] = round, round
						put(b, home, s)
					}
				}
			})
			if mend != nil {
				mend()
			}
			saved := r.load(home)
			require.NoError(t, saved.Damage)
			got := make(map[worlditem.ID]int64)
			for _, row := range saved.Items {
				var s worlditem.StackItem
				_, err := new(codec.ItemDecoder).Decode(row, &s)
				require.NoError(t, err)
				got[s.ID] = s.Stamp
			}
			require.Equal(t, items, got)
			require.Len(t, saved.Items, len(items))
			require.ElementsMatch(t, slices.Collect(maps.Values(tiles)), saved.Tiles)
			require.True(t, slices.EqualFunc(actions, saved.Actions, func(id worlditem.ID, a record.Action) bool { return a.ID == id }), "actions keep their order")
		}
	})
}

func TestAGroupThatEmptiesLeavesNoKey(t *testing.T) {
	r := newRig(t)
	books := r.bulky(100)
	r.commit(func(b *journal.Batch) { put(b, home, books...) })
	require.Greater(t, len(r.keys(homeKey)), 3)
	for some := range slices.Chunk(books, 30) {
		r.commit(func(b *journal.Batch) {
			for _, s := range some {
				remove(b, home, s)
			}
		})
	}
	assert.Equal(t, []string{record.HeaderKey}, r.keys(""))
}

func TestALostOrDamagedPageIsNoticedAndCostsOnlyItself(t *testing.T) {
	for _, value := range [][]byte{nil, []byte("spoilt")} {
		for lost := range 3 { // the list of pages, the first page and another
			r := newRig(t)
			books, newcomer := r.bulky(100), r.item()
			r.commit(func(b *journal.Batch) { put(b, home, books...) })
			key := r.keys(homeKey)[lost]
			inPage, err := record.NewFramer().OpenGroup(store.Entry{Key: key, Value: r.swap(key, value)})
			require.NoError(t, err)
			require.ErrorIs(t, r.load(home).Damage, store.ErrDamaged)

			r.commit(func(b *journal.Batch) {
				put(b, home, newcomer)
				remove(b, home, books[0])
				remove(b, home, books[25])
				remove(b, home, books[99])
			})
			want := slices.DeleteFunc(ids(append(books, newcomer)...), func(id worlditem.ID) bool {
				_, wasInPage := inPage.Find(id)
				return wasInPage || slices.Contains(ids(books[0], books[25], books[99]), id)
			})
			assert.Equal(t, want, r.all(home))
			assert.ErrorIs(t, r.load(home).Damage, store.ErrDamaged)
			assert.Equal(t, value, r.swap(key, value), "damage is not overwritten")
		}
	}
}

func TestADamagedOverflowIsSetAside(t *testing.T) {
	r := newRig(t)
	r.swap(homeKey, []byte("spoilt"))
	r.swap(record.OverflowPrefix+home.String(), []byte("spoilt too"))
	here, there := r.item(), r.item()
	report := r.commit(func(b *journal.Batch) {
		put(b, home, here)
		put(b, away, there)
	})
	require.Len(t, report.Warnings(), 1)
	assert.ErrorIs(t, report.Warnings()[0], store.ErrDamaged)
	assert.Equal(t, ids(here, there), slices.Concat(r.all(home), r.all(away)))
	assert.Equal(t, "spoilt too", string(r.swap("x/o/chunk//0/0,0@1", nil)))
	assert.Zero(t, r.commit(func(b *journal.Batch) { put(b, home, here) }))
}

func TestALoadSeesOneCommitThoughPagesSplitUnderIt(t *testing.T) {
	r := newRig(t)
	first, second := r.bulky(60), r.bulky(60)
	r.commit(func(b *journal.Batch) { put(b, home, first...) })
	r.skips, r.beforeRead = 1, func() { r.commit(func(b *journal.Batch) { put(b, home, second...) }) }
	assert.Equal(t, ids(slices.Concat(first, second)...), r.all(home))
}

func TestAnOversizedItemKeepsItsLastStateAndHoldsUpNothing(t *testing.T) {
	r := newRig(t)
	r.SetMaxItem(2000)
	kept, taken, other := r.item(), r.item(), r.item()
	chest := r.item(kept, taken)
	r.commit(func(b *journal.Batch) { put(b, home, chest) })

	report := r.commit(func(b *journal.Batch) {
		remove(b, home, chest)
		put(b, away, r.holding(chest, append(r.bulky(3), kept)...), taken, other, r.item(r.bulky(3)...))
		b.Post(away, record.Action{ID: r.ids.Next(), Args: r.value(r.bulky(3))})
	})
	require.Len(t, report.Warnings(), 3)
	assert.ErrorIs(t, report.Warnings()[0], store.ErrTooLarge)
	assert.ErrorContains(t, report.Warnings()[0], chest.ID.String())
	assert.ElementsMatch(t, ids(chest, kept, taken, other), r.all(away))
	assert.Empty(t, r.all(home))

	unsaved := func() []record.Unsaved {
		entries, err := r.Read(t.Context(), []string{record.UnsavedKey})
		require.NoError(t, err)
		list, err := record.NewFramer().OpenUnsaved(entries[0])
		require.NoError(t, err)
		return list
	}
	require.Len(t, unsaved(), 2)
	r.commit(func(b *journal.Batch) {
		put(b, away, r.holding(chest, kept))
		b.Remove(away, unsaved()[1].Item, journal.Removal{})
	})
	assert.Empty(t, r.keys(record.UnsavedKey))
}

func TestOnlyASharedProfileRecordsRemovals(t *testing.T) {
	for _, shared := range []bool{false, true} {
		r := newRig(t)
		if shared {
			r.header.Fork("first")
		}
		books := r.bulky(3)
		chest := r.item(books[0], books[1])
		r.commit(func(b *journal.Batch) { put(b, home, chest, books[2]) })
		r.commit(func(b *journal.Batch) {
			put(b, home, r.holding(chest))
			put(b, away, books[1])
			remove(b, home, books[2])
		})
		if !shared {
			assert.Equal(t, []string{homeKey, record.GroupPrefix + away.String(), record.IndexPageKey(chest.ID), record.HeaderKey}, r.keys(""))
			continue
		}
		assert.Equal(t, []string{record.RemovalKey(books[0].ID), record.RemovalKey(books[2].ID)}, r.keys(record.RemovalPrefix))
		r.commit(func(b *journal.Batch) { put(b, home, books[0]) })
		assert.Len(t, r.keys(record.RemovalPrefix), 1, "what is put back is not removed")
	}
}

func TestALongLineageIsKeptAndIsNotRewrittenByEachCommit(t *testing.T) {
	r := newRig(t)
	for n := range uint64(300) {
		r.header.Fork(record.BranchName(n * 0x9e3779b97f4a7c15))
	}
	r.commit(func(*journal.Batch) {})
	r.commit(func(*journal.Batch) {})
	assert.Less(t, r.written, 200)
	h, _, err := r.Header(t.Context())
	require.NoError(t, err)
	assert.Equal(t, r.header.Branches, h.Branches)
	assert.Zero(t, h.Unrecorded)

	r.swap(record.LineageKey, []byte("spoilt"))
	r.header, _, err = r.Header(t.Context())
	require.NoError(t, err)
	assert.Equal(t, h.Revision(), r.header.Unrecorded)
	assert.Len(t, r.commit(func(*journal.Batch) {}).SetAside, 1)
}

// BenchmarkLoad reads a group of 50,000 items from one record, as format 1 has it, and from pages.
func BenchmarkLoad(b *testing.B) {
	var whole record.Page
	ids, random, framer := worlditem.NewMinter(1), rand.New(rand.NewPCG(1, 1)), record.NewFramer()
	for range 50_000 {
		item := worlditem.StackItem{ID: ids.Next(), Kind: "Pebble", Pos: worlditem.Pos{X: random.Float64(), Y: random.Float64()}}
		item.State, _ = codec.AppendValue(nil, worlditem.Props{"health": worlditem.Props{"HP": random.IntN(100), "Max": 100}})
		whole.Items = append(whole.Items, codec.AppendItem(nil, &item, 0))
	}
	layouts := map[string][]store.Write{"whole": {{Key: homeKey, Value: framer.Seal(homeKey, whole.Append(nil))}}}
	whole.Layout(homeKey, func(key string, p record.Page) {
		layouts["paged"] = append(layouts["paged"], store.Write{Key: key, Value: framer.Seal(key, p.Append(nil))})
	})
	for _, name := range []string{"whole", "paged"} {
		b.Run(name, func(b *testing.B) {
			s := store.NewMemory()
			require.NoError(b, s.Commit(b.Context(), layouts[name]))
			profile := journal.NewProfile(s)
			for b.Loop() {
				if saved, err := profile.Group(b.Context(), home, nil); err != nil || len(saved.Items) != len(whole.Items) {
					b.Fatal(err, saved.Damage)
				}
			}
		})
	}
}
