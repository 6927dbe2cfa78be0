package merge_test

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/merge"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// save is a copy of a profile that is changed without a world. Its items are Rocks, and a change sets one's Radius.
type save struct {
	store.Store
	t       *testing.T
	journal *journal.Profile
	ids     *worlditem.Minter
}

func newSave(t *testing.T) *save {
	s := &save{Store: store.NewMemory(), t: t, ids: new(worlditem.NewMinter(1 << 40))}
	s.journal = journal.NewProfile(s.Store)
	return s
}

func (s *save) copy() *save {
	copied := &save{Store: clone(s.t, s), t: s.t, ids: s.ids}
	copied.journal = journal.NewProfile(copied.Store)
	return copied
}

// session commits on a branch of its own.
func (s *save) session(play func(*journal.Batch)) {
	h := headerOf(s.t, s)
	h.ChunkSize, h.Levels = 256, 4
	h.Fork(s.ids.Next().String())
	h.Commit++
	h.Tick++
	var b journal.Batch
	play(&b)
	_, err := s.journal.Commit(s.t.Context(), &b, h)
	require.NoError(s.t, err)
}

func (s *save) rocks() map[worlditem.ID]worlditem.StackItem { return wt.Saved(s.t, s, "Rock") }

func (s *save) newRock() worlditem.StackItem {
	return worlditem.StackItem{ID: s.ids.Next(), Kind: "Rock"}
}

func chunkOf(rock worlditem.StackItem) wigroup.Key {
	return wigroup.ChunkKey("", 0, int64(rock.Pos.X)/256, 0)
}

func put(b *journal.Batch, rock worlditem.StackItem) {
	b.Put(chunkOf(rock), rock.ID, codec.AppendItem(nil, &rock, 0))
}

func remove(b *journal.Batch, rock worlditem.StackItem) {
	b.Remove(chunkOf(rock), rock.ID, journal.Removal{Indexed: rock.Tracked})
}

// version is a state of a rock in the model, and seen is the versions that a copy has had.
type (
	version struct {
		id     worlditem.ID
		number float64
	}
	seen map[version]bool
)

// Three copies play alone, copy each other and merge in any order, whole or in steps. The model
// knows every state that each has had, and so what each merge must give.
func TestMergesAgreeWithAModelThatRemembersEverything(t *testing.T) {
	packtest.Seeds(t, uint64(wt.Runs(10, 2000)), func(r packtest.Rand) {
		const removed = -1
		first := newSave(t)
		first.session(func(*journal.Batch) {})
		saves, had := []*save{first, first.copy(), first.copy()}, []seen{{}, {}, {}}
		changes := 0.0
		play := func(i int, b *journal.Batch) {
			rocks := saves[i].rocks()
			for _, id := range slices.SortedFunc(maps.Keys(rocks), worlditem.ID.Compare) {
				switch rock := rocks[id]; r.IntN(8) {
				case 0:
					remove(b, rock)
					had[i][version{id, removed}] = true
				case 1, 2:
					remove(b, rock)
					changes++
					rock.Radius, rock.Pos.X = changes, float64(r.IntN(1000))
					put(b, rock)
					had[i][version{id, changes}] = true
				}
			}
			rock := saves[i].newRock()
			rock.Tracked = r.IntN(2) == 0
			put(b, rock)
			had[i][version{rock.ID, 0}] = true
		}
		for range 30 {
			i, j := r.IntN(3), r.IntN(3)
			switch {
			case i == j || r.IntN(3) == 0:
				saves[i].session(func(b *journal.Batch) { play(i, b) })
				continue
			case r.IntN(5) == 0:
				saves[i], had[i] = saves[j].copy(), maps.Clone(had[j])
				continue
			}
			want := saves[i].rocks()
			for id, theirs := range saves[j].rocks() {
				ours, both := want[id]
				if !had[i][version{id, theirs.Radius}] && (!both || had[j][version{id, ours.Radius}]) {
					want[id] = theirs
				}
			}
			maps.Copy(had[i], had[j])
			maps.DeleteFunc(want, func(id worlditem.ID, _ worlditem.StackItem) bool { return had[i][version{id, removed}] })

			saves[i].session(func(*journal.Batch) {}) // hosting starts a branch
			m, _, err := upload(t, saves[i], saves[j], r.IntN(2) == 0)
			require.NoError(t, err)
			h, _, err := m.Apply(t.Context(), saves[i], headerOf(t, saves[i]))
			require.NoError(t, err)
			require.Equal(t, want, saves[i].rocks())
			_, lacks := h.Lacks(headerOf(t, saves[j]))
			require.False(t, lacks)
		}
	})
}

func TestNoNumberOfSessionsHidesWhatTwoCopiesShare(t *testing.T) {
	host := newSave(t)
	host.session(func(*journal.Batch) {})
	rock := host.newRock()
	host.session(func(b *journal.Batch) { put(b, rock) })
	guest := host.copy()
	host.session(func(b *journal.Batch) { remove(b, rock) })
	for range 100 {
		host.session(func(*journal.Batch) {})
	}
	ours := headerOf(t, host)
	_, lacks := ours.Lacks(headerOf(t, guest))
	assert.False(t, lacks)
}

func TestAGuestSendsOnlyWhatItChanged(t *testing.T) {
	host := newSave(t)
	host.session(func(b *journal.Batch) {
		for range 5000 {
			put(b, host.newRock())
		}
	})
	guest := host.copy()
	guest.session(func(b *journal.Batch) { put(b, guest.newRock()) })
	_, sent, err := upload(t, host, guest, false)
	require.NoError(t, err)
	assert.Less(t, sent, 300)
}

// The guest removes a rock, takes a gem out of a chest and pitches a tent, which four steps bring in.
func TestAMergeInStepsThatIsCutShortAnywhereEndsTheSame(t *testing.T) {
	base := newSave(t)
	gem, chest, tent, doomed := base.newRock(), base.newRock(), base.newRock(), base.newRock()
	chest.State, _ = codec.AppendValue(nil, worlditem.Props{"box": []worlditem.StackItem{gem}})
	base.session(func(b *journal.Batch) {
		put(b, chest)
		put(b, doomed)
	})
	guest := base.copy()
	guest.session(func(b *journal.Batch) {
		remove(b, doomed)
		chest.State, gem.Pos.X, tent.Pos.X, tent.Tracked = nil, 300, 600, true
		put(b, chest)
		put(b, gem)
		put(b, tent)
	})
	for failAt := range 5 {
		for _, sameMerge := range []bool{false, true} {
			host := base.copy()
			host.session(func(*journal.Batch) {})
			m, _, err := upload(t, host, guest, true)
			require.NoError(t, err)
			_, _, err = m.Apply(t.Context(), &failingStore{host, failAt}, headerOf(t, host))
			require.Equal(t, failAt < 4, err != nil)
			require.Contains(t, host.rocks(), gem.ID)
			if !sameMerge {
				m, _, err = upload(t, host, guest, true)
				require.NoError(t, err)
			}
			_, _, err = m.Apply(t.Context(), host, headerOf(t, host))
			require.NoError(t, err)
			assert.Equal(t, guest.rocks(), host.rocks())
		}
	}
}

// failingStore fails one commit, after that has taken effect.
type failingStore struct {
	store.Store
	left int
}

func (s *failingStore) Commit(ctx context.Context, writes []store.Write) error {
	err := s.Store.Commit(ctx, writes)
	s.left--
	if s.left == -1 {
		return errors.New("the answer was lost")
	}
	return err
}

// inFormat1 takes from a profile all that format 1 lacked.
func (s *save) inFormat1() {
	h, framer := headerOf(s.t, s), record.NewFramer()
	h.Unrecorded = record.Revision{}
	frame := append([]byte{1, 0}, h.Encode()...)
	sum := crc32.Checksum(append([]byte(record.HeaderKey), frame...), crc32.MakeTable(crc32.Castagnoli))
	writes := []store.Write{{Key: record.HeaderKey, Value: append(binary.BigEndian.AppendUint32(nil, sum), frame...)}, {Key: record.LineageKey}}
	require.NoError(s.t, s.Scan(s.t.Context(), "", func(e store.Entry) error {
		if _, isRemoval := record.IDOfKey(record.RemovalPrefix, e.Key); isRemoval {
			writes = append(writes, store.Write{Key: e.Key})
		} else if g, err := framer.OpenGroup(e); err == nil {
			writes = append(writes, store.Write{Key: e.Key, Value: framer.Seal(e.Key, g.Append(nil))})
		}
		return nil
	}))
	require.NoError(s.t, s.Commit(s.t.Context(), writes))
}

func TestWhatFormat1DidNotRecordIsRefusedByName(t *testing.T) {
	base := newSave(t)
	plain, tracked, other := base.newRock(), base.newRock(), base.newRock()
	tracked.Tracked = true
	base.session(func(b *journal.Batch) {
		put(b, plain)
		put(b, tracked)
		put(b, other)
	})
	base.inFormat1()
	ahead := base.copy()
	ahead.session(func(b *journal.Batch) {
		remove(b, plain)
		remove(b, tracked)
	})
	ahead.inFormat1()
	changing := func(rocks ...worlditem.StackItem) *save {
		s := base.copy()
		s.session(func(b *journal.Batch) {
			for _, rock := range rocks {
				rock.Radius = 7
				put(b, rock)
			}
		})
		return s
	}

	err := mergeInto(t, changing(other), ahead)
	assert.ErrorIs(t, err, merge.ErrUndecidable, "a guest that played alone in format 1")
	assert.ErrorContains(t, err, "format 1")

	before := headerOf(t, ahead)
	m, _, err := upload(t, ahead, changing(other, worlditem.StackItem{ID: plain.ID, Kind: "Rock", Pos: worlditem.Pos{X: 999}}), true)
	require.NoError(t, err)
	_, _, err = m.Apply(t.Context(), ahead, before)
	assert.ErrorIs(t, err, merge.ErrUndecidable, "a host that may have destroyed an item in format 1")
	assert.ErrorContains(t, err, plain.ID.String())
	assert.Equal(t, before, headerOf(t, ahead))

	require.NoError(t, mergeInto(t, ahead, changing(tracked, other)), "the index tells of a tracked one")
	other.Radius = 7
	assert.Equal(t, map[worlditem.ID]worlditem.StackItem{other.ID: other}, ahead.rocks())

	fresh := base.newRock()
	host := changing(other)
	require.NoError(t, mergeInto(t, host, changing(fresh)), "both went on from one profile of format 1")
	assert.Len(t, host.rocks(), 4)
}

func TestDamageOnEitherSideIsRefused(t *testing.T) {
	for _, value := range [][]byte{nil, []byte("spoilt")} {
		sound := newSave(t)
		sound.session(func(b *journal.Batch) {
			for range 1500 {
				put(b, sound.newRock())
			}
		})
		damaged := sound.copy()
		for _, s := range []*save{sound, damaged} {
			s.session(func(b *journal.Batch) { put(b, s.newRock()) })
		}
		require.NoError(t, damaged.Commit(t.Context(), []store.Write{{Key: record.PageKey("g/chunk//0/0,0", worlditem.ID{}), Value: value}}))
		assert.ErrorIs(t, mergeInto(t, sound, damaged), store.ErrDamaged)
		assert.ErrorIs(t, mergeInto(t, damaged, sound), merge.ErrRefused)
	}
}
