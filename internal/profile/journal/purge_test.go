package journal_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

func destroy(b *journal.Batch, group wigroup.Key, s worlditem.StackItem) {
	remove(b, group, s)
	b.Destroy(s.ID)
}

// sameOrLater runs a test with two steps in one commit, and then in two.
func sameOrLater(t *testing.T, test func(r *rig, commit func(first, second func(*journal.Batch)) journal.Report)) {
	r := newRig(t)
	test(r, func(first, second func(*journal.Batch)) journal.Report {
		return r.commit(func(b *journal.Batch) {
			first(b)
			second(b)
		})
	})
	r = newRig(t)
	test(r, func(first, second func(*journal.Batch)) journal.Report {
		r.commit(first)
		return r.commit(second)
	})
}

func TestDestroyingAnOwnerTakesItsGroupsAtAnyDepth(t *testing.T) {
	sameOrLater(t, func(r *rig, commit func(_, _ func(*journal.Batch)) journal.Report) {
		house, cage, hen := r.item(), r.item(), r.item()
		report := commit(func(b *journal.Batch) {
			put(b, home, house)
			put(b, within(house), append(r.bulky(60), r.item(r.item(cage)))...)
			put(b, within(cage), hen)
		}, func(b *journal.Batch) { destroy(b, home, house) })
		assert.Zero(t, report)
		assert.Empty(t, r.keys(record.GroupPrefix))
		assert.Equal(t, record.Destroyed, r.place(hen).Fate)
	})
}

func TestWhatIsSpilledInTheSameCommitSurvivesWithItsGroups(t *testing.T) {
	r := newRig(t)
	house, cage, hen := r.item(), r.item(), r.item()
	r.commit(func(b *journal.Batch) {
		put(b, home, house)
		put(b, within(cage), hen)
	})
	r.commit(func(b *journal.Batch) {
		put(b, away, cage)
		put(b, within(house), r.item(cage))
		destroy(b, home, house)
		b.Destroy(cage.ID)
	})
	assert.Equal(t, record.Place{Fate: record.Kept, Group: away}, r.place(cage))
	assert.Equal(t, ids(hen), r.all(within(cage)))
}

func TestWhatAnActionCarriesIntoADestroyedHouseDrops(t *testing.T) {
	for _, destroyedFirst := range []bool{false, true} {
		sameOrLater(t, func(r *rig, commit func(_, _ func(*journal.Batch)) journal.Report) {
			house, gem := r.item(), r.item()
			bag := r.item(gem)
			r.commit(func(b *journal.Batch) { put(b, away, house) })
			gift := record.Action{ID: r.ids.Next(), Name: "put", Args: r.value(bag)}
			steps := map[bool]func(*journal.Batch){
				true:  func(b *journal.Batch) { destroy(b, away, house) },
				false: func(b *journal.Batch) { b.Post(within(house), gift) },
			}
			report := commit(steps[destroyedFirst], steps[!destroyedFirst])
			assert.Equal(t, []record.Action{gift}, report.Undelivered)
			assert.Equal(t, []journal.Drop{{Item: codec.AppendItem(nil, &bag, codec.Posted), From: within(house), To: home}}, report.Dropped)
			assert.Equal(t, []string{homeKey}, r.keys(record.GroupPrefix))
			assert.Equal(t, record.Place{Fate: record.Kept, Group: home, Holder: bag.ID}, r.place(gem))
		})
	}
}

func TestAPostToAHouseThatIsAlreadyGoneDrops(t *testing.T) {
	r := newRig(t)
	house, posted, stale := r.item(), r.item(), r.item()
	r.commit(func(b *journal.Batch) { destroy(b, away, house) })
	report := r.commit(func(b *journal.Batch) {
		b.Put(within(house), posted.ID, codec.AppendItem(nil, &posted, codec.Posted))
		put(b, within(house), stale)
	})
	require.Len(t, report.Warnings(), 1)
	assert.Equal(t, ids(posted), r.all(home))
	assert.Equal(t, record.Destroyed, r.place(stale).Fate)
}

func TestEveryCycleIsBrokenAtWhatTheCommitMoved(t *testing.T) {
	for name, enter := range map[string]func(r *rig, b *journal.Batch, tent worlditem.StackItem, into wigroup.Key){
		"moved": func(_ *rig, b *journal.Batch, tent worlditem.StackItem, into wigroup.Key) { put(b, into, tent) },
		"held": func(r *rig, b *journal.Batch, tent worlditem.StackItem, into wigroup.Key) {
			put(b, into, r.item(r.item(tent)))
		},
		"carried": func(r *rig, b *journal.Batch, tent worlditem.StackItem, into wigroup.Key) {
			b.Post(into, record.Action{ID: r.ids.Next(), Args: r.value(r.item(tent))})
		},
	} {
		for depth := range 3 {
			r := newRig(t)
			tent := r.item()
			innermost := tent
			r.commit(func(b *journal.Batch) {
				put(b, away, tent)
				for range depth {
					next := r.item()
					put(b, within(innermost), r.item(next))
					innermost = next
				}
			})
			report := r.commit(func(b *journal.Batch) {
				remove(b, away, tent)
				enter(r, b, tent, within(innermost))
			})
			require.Len(t, report.Dropped, 1, name)
			assert.Equal(t, journal.Drop{Item: report.Dropped[0].Item, From: within(innermost), To: home, Cycle: true}, report.Dropped[0], name)
			assert.Equal(t, home, r.place(tent).Group, name)
			assert.Empty(t, r.all(within(innermost)), name)
		}
	}
}

func TestACommitWhoseOutcomeWasUnknownIsRepeatedToTheSameEnd(t *testing.T) {
	r := newRig(t)
	house, gem := r.item(), r.item()
	r.commit(func(b *journal.Batch) {
		put(b, away, house)
		b.Post(within(house), record.Action{ID: r.ids.Next(), Args: r.value(gem)})
	})
	var b journal.Batch
	destroy(&b, away, house)
	r.fail = errors.New("the answer was lost")
	_, err := r.Profile.Commit(t.Context(), &b, r.header)
	require.Error(t, err)
	report, err := r.Profile.Commit(t.Context(), &b, r.header)
	require.NoError(t, err)
	assert.Len(t, report.Dropped, 1)
	assert.Equal(t, ids(gem), r.all(home))
}

func TestAnItemThatIsRewrittenInPlaceKeepsItsRowWhateverElseTheCommitSays(t *testing.T) {
	r := newRig(t)
	for name, also := range map[string]func(*journal.Batch, worlditem.StackItem){
		"removed elsewhere": func(b *journal.Batch, s worlditem.StackItem) { remove(b, away, s) },
		"destroyed":         func(b *journal.Batch, s worlditem.StackItem) { b.Destroy(s.ID) },
	} {
		item := r.item()
		r.commit(func(b *journal.Batch) { put(b, home, item) })
		r.commit(func(b *journal.Batch) {
			also(b, item)
			put(b, home, item)
		})
		assert.Equal(t, record.Place{Fate: record.Kept, Group: home}, r.Find(t.Context(), item.ID).Place, name)
	}
}

func TestAGroupThatIsInUseIsDeletedOnlyOnceItIsNot(t *testing.T) {
	r := newRig(t)
	house, tent, hen, bed, parcel := r.item(), r.item(), r.item(), r.item(), r.item()
	r.commit(func(b *journal.Batch) {
		put(b, away, house)
		put(b, within(house), tent, bed)
		put(b, within(tent), hen)
	})
	inUse := func(key wigroup.Key) bool { return key == within(house) }
	report := r.commit(func(b *journal.Batch) {
		destroy(b, away, house)
		b.Spare(inUse)
	})
	assert.Equal(t, []wigroup.Key{within(house)}, report.Doomed)

	report = r.commit(func(b *journal.Batch) {
		remove(b, within(house), tent)
		put(b, away, tent)
		b.Put(within(house), parcel.ID, codec.AppendItem(nil, &parcel, codec.Posted))
		b.Spare(inUse)
	})
	assert.Equal(t, []wigroup.Key{within(house)}, report.Doomed)
	assert.Equal(t, ids(bed), r.all(within(house)))
	assert.Equal(t, record.Place{Fate: record.Kept, Group: home}, r.place(parcel))

	assert.Zero(t, r.commit(func(*journal.Batch) {}))
	assert.Equal(t, record.Destroyed, r.place(bed).Fate)
	assert.Equal(t, ids(hen), r.all(within(tent)))
	assert.Empty(t, r.all(within(house)))
	assert.Empty(t, r.keys(record.DoomedKey))
}

func TestADamagedListOfDoomedGroupsIsSetAside(t *testing.T) {
	r := newRig(t)
	r.swap(record.DoomedKey, []byte("spoilt"))
	assert.Len(t, r.commit(func(*journal.Batch) {}).SetAside, 1)
	assert.Empty(t, r.keys(record.DoomedKey))
}

func TestAnUntouchedHouseThatIsYetToBeSavedGoesWithItsTown(t *testing.T) {
	sameOrLater(t, func(r *rig, commit func(_, _ func(*journal.Batch)) journal.Report) {
		town, house, gem := r.item(), worlditem.StackItem{ID: worlditem.AuthoredID("house")}, r.item()
		commit(func(b *journal.Batch) { destroy(b, away, town) }, func(b *journal.Batch) {
			put(b, within(house), gem)
			b.Post(within(town), record.SaveRequest(r.ids.Next(), house.ID))
		})
		assert.Empty(t, r.keys(record.GroupPrefix))
	})
}
