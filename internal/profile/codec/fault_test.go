package codec_test

import (
	"bytes"
	"errors"
	"image"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

type writeOnly struct {
	Name   string
	secret int
}

func (writeOnly) MarshalText() ([]byte, error) { return nil, nil }

type unreadable struct{ N int }

func (unreadable) MarshalText() ([]byte, error) { return nil, nil }
func (*unreadable) UnmarshalText([]byte) error  { return errors.New("no") }

type pocket struct{ item worlditem.StackItem }

func (pocket) MarshalText() ([]byte, error) { return nil, nil }
func (*pocket) UnmarshalText([]byte) error  { return nil }

type callbacks struct {
	HP    int
	OnHit func()
}

type cached struct {
	N     int
	cache int
	memo  int `hinterland:"-"`
}

func audit[T any](t *testing.T, script T) (faults []string) {
	for _, f := range compile[T](t, 0).Audit(unsafe.Pointer(&script), unsafe.Pointer(new(T))) {
		faults = append(faults, f.Field+": "+f.Err.Error())
	}
	return faults
}

type one[T any] struct{ V T }

func TestAnAuditNamesWhatWillNotComeBack(t *testing.T) {
	type beside struct {
		sealed
		extra int
	}
	type key struct {
		N    int
		Note string `hinterland:"-"`
	}
	type cursor struct {
		Slots   []stats
		Current *stats
	}
	type tagged struct {
		hp int `hinterland:"hp"`
	}
	shared, counts, slots := &stats{}, map[string]int{}, make([]stats, 3)
	for want, faults := range map[string][]string{
		"V.cache: it is unexported":              audit(t, one[[]cached]{[]cached{{}, {cache: 1}, {cache: 2}}}),
		"V.cache: it is unexported;":             audit(t, one[map[int]*cached]{map[int]*cached{1: {cache: 1}}}),
		"hp: it is unexported":                   audit(t, tagged{1}),
		"buf: it is unexported":                  audit(t, struct{ bytes.Buffer }{*bytes.NewBufferString("x")}),
		"has a marshaler but no unmarshaler":     audit(t, writeOnly{secret: 1}),
		"V: codec_test.unreadable cannot read":   audit(t, one[unreadable]{unreadable{1}}),
		"V.extra: its struct is saved by":        audit(t, one[beside]{beside{extra: 1}}),
		"V: its marshaler hides any items":       audit(t, one[pocket]{pocket{worlditem.StackItem{Kind: "Gem"}}}),
		"because it would hide the items":        audit(t, one[satchel]{satchel{wear: 1}}),
		"callbacks: it is left out":              audit(t, struct{ *callbacks }{&callbacks{HP: 1}}),
		"V: an interface keeps no Go types":      audit(t, one[any]{5}),
		"so a image.Point will be":               audit(t, one[any]{[]any{image.Pt(1, 2)}}),
		"V: it shares what it points to":         audit(t, one[[]*stats]{[]*stats{shared, shared}}),
		"V: it shares what it points to with":    audit(t, one[[2]map[string]int]{[2]map[string]int{counts, counts}}),
		"Current: it shares what it points to":   audit(t, cursor{slots, &slots[1]}),
		"Current: it shares what it points to w": audit(t, cursor{slots, &slots[0]}),
		"V: it points to nil":                    audit(t, one[**int]{new(*int)}),
		"V: two of its keys are saved alike":     audit(t, one[map[key]int]{map[key]int{{1, "a"}: 1, {1, "b"}: 2}}),
	} {
		if assert.Len(t, faults, 1, want) {
			assert.Contains(t, faults[0], want)
		}
	}
}

func TestAnAuditIsQuietAboutWhatIsDeliberate(t *testing.T) {
	type script struct {
		cached
		Inner   cached
		Skipped any `hinterland:"-"`
		Props   worlditem.Props
		A, B    *stats
		scratch []int
	}
	assert.Empty(t, audit(t, script{cached{1, 2, 3}, cached{N: 1, memo: 3}, 1, worlditem.Props{"n": 1}, &stats{}, &stats{}, []int{1}}))

	set := one[cached]{cached{cache: 1}}
	assert.Empty(t, compile[one[cached]](t, 0).Audit(unsafe.Pointer(&set), unsafe.Pointer(new(set))), "the defaults bring it back")
	packtest.Seeds(t, 50, func(r packtest.Rand) { assert.Empty(t, audit(t, randomEverything(r))) })
}

func TestOrdinaryScriptsPayForNoChecks(t *testing.T) {
	type ordinary struct {
		Pos     worlditem.Pos
		Group   wigroup.Key
		Items   [][]worlditem.StackItem
		Seen    map[image.Point]bool
		scratch func() //nolint:unused // only its presence matters
	}
	assert.False(t, compile[ordinary](t, 0).MayFail())
	assert.False(t, compile[ordinary](t, 0).MayLose())
	assert.False(t, compile[one[*stats]](t, 0).MayFail())
	assert.True(t, compile[link](t, 0).MayFail())
}

type room struct {
	Doors []*room
	Loot  worlditem.StackItem
}

func TestAllThatCanBeSavedOfADenseCycleIsSavedOnce(t *testing.T) {
	rooms := make([]*room, 30)
	var loot []worlditem.ID
	for i := range rooms {
		loot = append(loot, worlditem.AuthoredID("loot").Sub(uint64(i)))
		rooms[i] = &room{rooms, worlditem.StackItem{ID: loot[i], Kind: "Gem"}}
	}
	for _, r := range rooms {
		r.Doors = slices.Clone(rooms)
	}
	b, err := compile[one[*room]](t, 0).Append(nil, unsafe.Pointer(&one[*room]{rooms[0]}))
	require.EqualError(t, err, "field V.Doors cannot be saved: it leads back to itself, in a cycle")
	assert.ElementsMatch(t, loot, itemsIn(b))
	assert.Len(t, decode[one[*room]](t, b).V.Doors, len(rooms))
}

func TestWhatIsLeftOfAnUnsavableValueLoads(t *testing.T) {
	var chain *link
	for range 3 * codec.MaxDepth {
		chain = &link{1, chain}
	}
	list, table := []any{1, nil}, map[string]any{}
	list[1], table["self"] = list, table
	type script struct {
		Bad  any
		Good int
	}
	for _, bad := range []any{chain, list, table, func() {}, time.Date(1e5, 1, 1, 0, 0, 0, 0, time.UTC), map[verbatim]int{{"\xc1"}: 1}} {
		b, err := compile[script](t, 1).Append(nil, unsafe.Pointer(&script{bad, 7}))
		require.ErrorContains(t, err, "field Bad")
		assert.Equal(t, 7, decode[script](t, b).Good)
		assert.NotPanics(t, func() { audit(t, script{bad, 7}) })
	}
}
