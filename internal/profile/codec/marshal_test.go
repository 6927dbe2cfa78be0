package codec_test

import (
	"encoding/hex"
	"fmt"
	"image"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/worlditem"
)

// seeded has a binary marshaler and an exported field.
type seeded struct {
	Name  string
	state byte
}

func (s seeded) MarshalBinary() ([]byte, error) { return append([]byte{s.state}, s.Name...), nil }

func (s *seeded) UnmarshalBinary(b []byte) error {
	s.state, s.Name = b[0], string(b[1:])
	return nil
}

// dice has a text marshaler on its pointer.
type dice struct {
	Count int
	sides int
}

func (d *dice) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%dd%d", d.Count, d.sides), nil }

func (d *dice) UnmarshalText(b []byte) error {
	_, err := fmt.Sscanf(string(b), "%dd%d", &d.Count, &d.sides)
	return err
}

// Swapped writes a map that looks just like its fields, and is not.
type Swapped struct{ A, B int }

func (s Swapped) MarshalMsgpack() ([]byte, error) {
	return msgpack.Marshal(struct{ A, B int }{s.B, s.A})
}

func (s *Swapped) UnmarshalMsgpack(b []byte) error {
	var v struct{ A, B int }
	err := msgpack.Unmarshal(b, &v)
	s.A, s.B = v.B, v.A
	return err
}

// negated is a number that the library's encoder writes as another.
type negated int32

func (n negated) EncodeMsgpack(e *msgpack.Encoder) error { return e.EncodeInt(-int64(n)) }

func (n *negated) DecodeMsgpack(d *msgpack.Decoder) error {
	v, err := d.DecodeInt64()
	*n = negated(-v)
	return err
}

// stamped only borrows its marshalers.
type stamped struct {
	time.Time
	Note string
}

// tally is a whole script that was always saved by its marshaler.
type tally struct{ marks string }

func (t tally) MarshalText() ([]byte, error) { return []byte(t.marks), nil }

func (t *tally) UnmarshalText(b []byte) error {
	t.marks = string(b)
	return nil
}

type marshalers struct {
	Swapped
	seeded
	Dice    dice
	List    []seeded
	Pointer *dice
	Map     map[string]Swapped
	Number  negated
	When    stamped
}

// dated has marshalers of its own, over those that it embeds.
type dated[T any] struct {
	time.Time
	tag string
}

func (d dated[T]) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%d %q", d.Unix(), d.tag), nil
}

func (d *dated[T]) UnmarshalText(b []byte) error {
	var seconds int64
	_, err := fmt.Sscanf(string(b), "%d %q", &seconds, &d.tag)
	d.Time = time.Unix(seconds, 0).UTC()
	return err
}

// borrowed has those of a generic type, through a pointer.
type borrowed[T any] struct {
	*dated[T]
	N T
}

type stats struct{ HP int }

// unusual has every sort of field that is saved by a marshaler, by embedding or under a composite key.
type unusual struct {
	*stats
	sealed
	Marshalers marshalers
	Dated      dated[int]
	Borrowed   borrowed[int]
	Array      [2]dice
	ByPoint    map[image.Point]string
	ByPair     map[[2]int8]map[worlditem.Vec]bool
	BySeed     map[seeded]negated
	ByDice     map[dice]int
	BySwapped  map[Swapped]*seeded
}

func randomUnusual(r packtest.Rand) unusual {
	n := func() int { return r.IntN(5) - 1 }
	seed := func() seeded { return packtest.Pick(r, seeded{}, seeded{r.Text(), byte(n())}) }
	when := time.Unix(r.Int64N(1<<33), 0).UTC()
	u := unusual{
		stats: packtest.Pick(r, nil, &stats{n()}), sealed: sealed{byte(n())},
		Marshalers: marshalers{
			Swapped{n(), n()}, seed(), dice{n(), n()}, []seeded{seed(), seed()}, packtest.Pick(r, nil, &dice{}, &dice{n(), n()}),
			map[string]Swapped{r.Text(): {n(), n()}}, negated(n()), stamped{when, r.Text()},
		},
		Dated: dated[int]{when, r.Text()}, Borrowed: borrowed[int]{packtest.Pick(r, nil, &dated[int]{when, "x"}), n()},
		Array:   [2]dice{{n(), n()}},
		ByPoint: map[image.Point]string{}, ByPair: map[[2]int8]map[worlditem.Vec]bool{},
		BySeed: map[seeded]negated{}, ByDice: map[dice]int{}, BySwapped: map[Swapped]*seeded{},
	}
	for range r.IntN(8) {
		u.ByPoint[image.Pt(int(r.Int32()), n())] = r.Text()
		u.ByPair[[2]int8{int8(n()), int8(r.Whole())}] = map[worlditem.Vec]bool{{X: r.Float64()}: true}
		u.BySeed[seed()], u.ByDice[dice{n(), n()}], u.BySwapped[Swapped{n(), n()}] = negated(n()), n(), new(seed())
	}
	return u
}

func TestMarshalersEmbeddedPointersAndCompositeKeysComeBack(t *testing.T) {
	c := compile[unusual](t, 0)
	packtest.Seeds(t, 150, func(r packtest.Rand) {
		want := randomUnusual(r)
		b := encode(t, want)
		got := decode[unusual](t, b)
		require.Equal(t, want, got)
		require.Equal(t, b, encode(t, got))
		require.Empty(t, c.Audit(unsafe.Pointer(&want), nil))

		fields, err := codec.DecodeFields(b)
		require.NoError(t, err)
		require.Equal(t, want, decode[unusual](t, encode(t, fields)), "after a migration that changes nothing")
	})
}

func TestCompositeKeysAreEntriesInProps(t *testing.T) {
	fields, err := codec.DecodeProps(encode(t, worlditem.Props{"m": map[image.Point]bool{{2, 0}: false, {1, 5}: true}}))
	require.NoError(t, err)
	assert.Equal(t, []worlditem.MapEntry{
		{Key: worlditem.Props{"X": int64(1), "Y": int64(5)}, Value: true},
		{Key: worlditem.Props{"X": int64(2), "Y": int64(0)}, Value: false},
	}, fields["m"])
}

// The compiler inlines methods as short as these into the wrappers that promote them.
func TestPromotedMarshalersAreNotUsedHoweverShort(t *testing.T) {
	type byValue struct {
		unreadable
		HP int
	}
	type byPointer struct {
		*unreadable
		HP int
	}
	assert.Equal(t, 3, decode[byValue](t, encode(t, byValue{HP: 3})).HP)
	assert.Equal(t, 3, decode[byPointer](t, encode(t, byPointer{HP: 3})).HP)
	type blank struct {
		mute
		HP int
	}
	assert.Equal(t, 3, decode[blank](t, encode(t, blank{HP: 3})).HP)
}

type mute struct{}

func (mute) MarshalText() ([]byte, error) { return nil, nil }
func (*mute) UnmarshalText([]byte) error  { return nil }

// released returns what the first release saved.
func released(t testing.TB, digits string) []byte {
	b, err := hex.DecodeString(digits)
	require.NoError(t, err)
	return b
}

const releasedMarshalers = "89a14101a14202a44e616d65a161a44469636581a5436f756e7403a44c6973749181a44e616d65a162a7506f696e74657281a5436f756e7404" +
	"a34d617081a16b82a14105a14206a64e756d62657209a45768656e82a454696d65b4323030312d30392d30395430313a34363a34305aa44e6f7465a16e"

func TestWhatWasSavedWithoutMarshalersStillLoads(t *testing.T) {
	var got marshalers
	unknown, err := decodeInto(t, released(t, releasedMarshalers), &got)
	require.NoError(t, err)
	assert.False(t, unknown, "or the old fields would be saved again, and override the new")
	assert.Equal(t, marshalers{
		Swapped{1, 2}, seeded{Name: "a"}, dice{Count: 3}, []seeded{{Name: "b"}}, &dice{Count: 4},
		map[string]Swapped{"k": {5, 6}}, 9, stamped{time.Unix(1e9, 0).UTC(), "n"},
	}, got)

	assert.Equal(t, seeded{Name: "whole"}, decode[seeded](t, released(t, "81a44e616d65a577686f6c65")))
	assert.Equal(t, tally{"IIII"}, decode[tally](t, released(t, "a449494949")))
	fields, err := codec.DecodeFields(released(t, "a449494949"))
	require.NoError(t, err)
	assert.Equal(t, worlditem.Props{"$value": "IIII"}, fields)
}

type rigged struct {
	dice
	Roll func() int `hinterland:"-"`
}

func (r *rigged) MarshalText() ([]byte, error) { return r.dice.MarshalText() }
func (r *rigged) UnmarshalText(b []byte) error { return r.dice.UnmarshalText(b) }

func TestAWholeScriptIsSavedByItsMarshalerAndStillTakesProperties(t *testing.T) {
	c, want := compile[rigged](t, 2), rigged{dice: dice{3, 6}}
	require.NoError(t, c.Fill(encode(t, worlditem.Props{"count": 4}), unsafe.Pointer(&want)))
	b, err := c.Append(nil, unsafe.Pointer(&want))
	require.NoError(t, err)
	fields, err := codec.DecodeProps(b)
	require.NoError(t, err)
	assert.Equal(t, worlditem.Props{"$version": int64(2), "$value": "4d6"}, fields)

	got := rigged{Roll: func() int { return 1 }}
	_, err = decodeInto(t, b, &got)
	require.NoError(t, err)
	assert.Equal(t, dice{4, 6}, got.dice)
	assert.NotNil(t, got.Roll)
}

// verbatim is saved as whatever bytes it has.
type verbatim struct{ data string }

func (v verbatim) MarshalMsgpack() ([]byte, error) { return []byte(v.data), nil }

func (v *verbatim) UnmarshalMsgpack(b []byte) error {
	v.data = string(b)
	return nil
}

func TestMsgpackMarshalersAreCheckedBothWays(t *testing.T) {
	type script struct{ V verbatim }
	for _, bad := range append(packtest.Liars(), packtest.Nest(1000), []byte{1, 2}) {
		_, err := compile[script](t, 0).Append(nil, unsafe.Pointer(&script{verbatim{string(bad)}}))
		assert.ErrorContains(t, err, "field V cannot be saved: the marshaler of codec_test.verbatim")
		_, err = decodeInto(t, encode(t, worlditem.Props{"V": worlditem.Props{"$msgpack": bad}}), new(script))
		assert.ErrorContains(t, err, "field V")
	}
}

func TestAnUnmarshalerThatPanicsIsAnError(t *testing.T) {
	_, err := decodeInto(t, encode(t, worlditem.Props{"List": []any{[]byte{}}}), new(marshalers))
	assert.ErrorContains(t, err, "field List: panic")
}

// satchel has a marshaler that would hide its items.
type satchel struct {
	Items []worlditem.StackItem
	wear  int
}

func (*satchel) MarshalText() ([]byte, error) { return nil, nil }
func (*satchel) UnmarshalText([]byte) error   { return nil }

func TestItemsInExportedFieldsAreNeverHiddenByAMarshaler(t *testing.T) {
	gem := worlditem.StackItem{ID: worlditem.AuthoredID("gem"), Kind: "Gem"}
	assert.Equal(t, []worlditem.ID{gem.ID}, itemsIn(encode(t, struct{ S satchel }{satchel{Items: []worlditem.StackItem{gem}}})))
}

func itemsIn(values []byte) (ids []worlditem.ID) {
	codec.FindItems(values, worlditem.ID{}, func(row codec.Row, _ worlditem.ID) { ids = append(ids, row.ID()) })
	return ids
}
