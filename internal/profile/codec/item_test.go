package codec_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/worlditem"
)

func randomItem(r packtest.Rand) worlditem.StackItem {
	some := func() bool { return r.IntN(2) == 0 }
	s := worlditem.StackItem{
		ID: randomID(r), Kind: r.Text(), Name: worlditem.Name{Base: r.Text(), Ordinal: r.Uint32N(1 << 24)},
		Pos: worlditem.Pos{Space: r.Text(), X: r.Number(), Y: r.Number()}, Stamp: r.Whole(), Seen: r.Whole(), Tracked: some(),
	}
	if some() {
		s.Radius, s.Name.Base = r.Number(), s.Kind
	}
	if some() {
		s.Look = &worlditem.Look{
			Bounds: worlditem.XYWH(r.Float64(), -2, 3, 4), Rotation: r.Number(), Layer: int32(r.Whole()), Fade: r.Float32(),
			Tile: worlditem.Tile{Set: r.Text(), Index: int32(r.Whole()), Flip: worlditem.Flip(r.Whole())},
		}
	}
	for range r.IntN(3) {
		s.Timers = append(s.Timers, worlditem.Timer{Script: r.Text(), Name: r.Text(), Due: r.Whole(), Wake: some()})
	}
	if some() {
		s.ElapsedFrom = r.Int64()
	}
	if some() {
		s.Journey = &worlditem.Journey{Space: r.Text(), Route: []worlditem.Vec{{X: r.Float64()}, {Y: 7}}, Speed: 1 + r.Float64(), Start: r.Int64N(1 << 40)}
	}
	for _, part := range []*[]byte{&s.Props, &s.State} {
		if some() {
			*part, _ = codec.AppendValue(nil, worlditem.Props{r.Text(): r.Value(2)})
		}
	}
	return s
}

func TestAnItemComesBackWithItsFlags(t *testing.T) {
	var decoder codec.ItemDecoder
	packtest.Seeds(t, 500, func(r packtest.Rand) {
		want, flags := randomItem(r), packtest.Pick(r, 0, codec.Native, codec.Posted)
		row := codec.Row(codec.AppendItem(nil, &want, flags))
		var got worlditem.StackItem
		gotFlags, err := decoder.Decode(row, &got)
		require.NoError(t, err)
		require.Equal(t, want, got)
		require.Equal(t, flags, gotFlags)
		require.Equal(t, want.ID, row.ID())
	})
}

func TestOnlyAuthoredAndTrackedItemsAreIndexed(t *testing.T) {
	minter := worlditem.NewMinter(1)
	indexed := func(s worlditem.StackItem) bool { return codec.Row(codec.AppendItem(nil, &s, 0)).Indexed() }
	assert.True(t, indexed(worlditem.StackItem{ID: worlditem.AuthoredID("a")}))
	assert.True(t, indexed(worlditem.StackItem{ID: minter.Next(), Tracked: true}))
	assert.False(t, indexed(worlditem.StackItem{ID: minter.Next()}))
}

func TestNestedFindsItemsAtAnyDepthWithTheirHolders(t *testing.T) {
	const depth = 1000
	root := worlditem.AuthoredID("bags")
	bag := worlditem.StackItem{ID: root.Sub(depth)}
	for n := uint64(depth); n > 0; n-- {
		coin := worlditem.StackItem{ID: root.Sub(depth + n)}
		bag = worlditem.StackItem{ID: root.Sub(n - 1), State: encode(t, worlditem.Props{"bag": []any{bag, "between", coin}})}
	}
	holders := make(map[worlditem.ID]worlditem.ID)
	codec.Row(codec.AppendItem(nil, &bag, 0)).Nested(func(row codec.Row, holder worlditem.ID) {
		require.True(t, holder == bag.ID || !holders[holder].IsZero(), "containers come first")
		holders[row.ID()] = holder
	})
	require.Len(t, holders, 2*depth)
	for n := range uint64(depth) {
		require.Equal(t, [2]worlditem.ID{root.Sub(n), root.Sub(n)}, [2]worlditem.ID{holders[root.Sub(n+1)], holders[root.Sub(depth+n+1)]})
	}
}

func TestABadLookIsAnErrorEveryTime(t *testing.T) {
	s := worlditem.StackItem{ID: worlditem.AuthoredID("a"), Look: &worlditem.Look{Layer: 0x55}}
	row := codec.AppendItem(nil, &s, 0)
	row[bytes.LastIndexByte(row, 0x55)] = pack.Nil(nil)[0]
	var decoder codec.ItemDecoder
	for range 2 {
		_, err := decoder.Decode(row, &s)
		assert.ErrorContains(t, err, "look: found nil where a whole number should be")
	}
}

func TestTimersComeInThrees(t *testing.T) {
	s := worlditem.StackItem{ID: worlditem.AuthoredID("a"), Timers: []worlditem.Timer{{}}}
	row := codec.AppendItem(nil, &s, 0)
	copy(row[len(row)-4:], pack.Array(nil, 2))
	_, err := new(codec.ItemDecoder).Decode(row, &s)
	assert.ErrorContains(t, err, "timers")
}

func TestWakesAndJourneysAreSeenWithoutDecoding(t *testing.T) {
	packtest.Seeds(t, 500, func(r packtest.Rand) {
		s, want := randomItem(r), int64(codec.Never)
		for _, timer := range s.Timers {
			if timer.Wake && timer.Due > 0 {
				want = min(want, timer.Due)
			}
		}
		row := codec.Row(codec.AppendItem(nil, &s, 0))
		assert.Equal(t, want, row.OwnWake(0))
		assert.Equal(t, s.Journey != nil, row.Travelling())
	})
}
