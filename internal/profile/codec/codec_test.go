package codec_test

import (
	"errors"
	"math"
	"net/netip"
	"reflect"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/testkit/packtest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

func compile[T any](t testing.TB, version int) *codec.Type {
	c, err := codec.Compile(reflect.TypeFor[T]())
	if reflect.TypeFor[T]().Kind() == reflect.Struct {
		c, err = codec.CompileScript(reflect.TypeFor[T](), version)
	}
	require.NoError(t, err)
	return c
}

func encode[T any](t testing.TB, v T) []byte {
	b, err := compile[T](t, 0).Append(nil, unsafe.Pointer(&v))
	require.NoError(t, err)
	return b
}

func decodeInto[T any](t testing.TB, b []byte, v *T) (unknown bool, err error) {
	r := pack.NewReader(b)
	if unknown, err = compile[T](t, 0).Decode(&r, unsafe.Pointer(v)); err == nil {
		err = r.End()
	}
	return unknown, err
}

func decode[T any](t testing.TB, b []byte) (v T) {
	_, err := decodeInto(t, b, &v)
	require.NoError(t, err)
	return v
}

type Embedded struct{ Depth uint16 }

type link struct {
	N    int8
	Next *link
}

type sealed struct{ b byte }

func (s sealed) MarshalBinary() ([]byte, error) { return []byte{s.b}, nil }

func (s *sealed) UnmarshalBinary(data []byte) error {
	if len(data) != 1 {
		return errors.New("not one byte")
	}
	s.b = data[0]
	return nil
}

// everything has a field of each sort that can be saved.
type everything struct {
	Embedded
	Flag    bool
	Small   int8
	Medium  int32 `hinterland:"m"`
	Large   int64
	Huge    uint64
	Short   float32
	Long    float64
	Text    string
	Blob    []byte
	ID      worlditem.ID
	Ref     worlditem.Ref
	Group   wigroup.Key
	Held    worlditem.StackItem
	When    time.Time
	Address netip.Addr
	Sealed  sealed
	Pair    [2]int16
	List    []string
	Chain   *link
	Counts  map[string]int
	ByID    map[worlditem.ID][]bool
	Loose   any
}

func randomID(r packtest.Rand) worlditem.ID { return worlditem.AuthoredID(r.Text()).Sub(r.Uint64()) }

// asProps turns a random value into what decoding gives.
func asProps(v any) any {
	switch v := v.(type) {
	case []any:
		for i := range v {
			v[i] = asProps(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = asProps(v[key])
		}
		return worlditem.Props(v)
	}
	return v
}

func randomEverything(r packtest.Rand) everything {
	e := everything{
		Embedded: Embedded{uint16(r.Whole())}, Flag: r.IntN(2) == 0, Small: int8(r.Whole()), Medium: int32(r.Whole()),
		Large: r.Whole(), Huge: uint64(r.Whole()), Short: float32(r.Number()), Long: r.Number(), Text: r.Text(),
		Blob: append([]byte(nil), r.Blob()...), ID: randomID(r), Ref: worlditem.Ref{ID: randomID(r)},
		Group: packtest.Pick(r, wigroup.Key{}, wigroup.ChunkKey(r.Text(), 1, r.Whole(), r.Whole()), wigroup.PlayerKey(r.Text())),
		Held:  packtest.Pick(r, worlditem.StackItem{}, randomItem(r)), When: time.Unix(r.Int64N(1<<33), 5).UTC(),
		Address: netip.AddrFrom4([4]byte{byte(r.Whole())}), Sealed: sealed{byte(r.Whole())}, Pair: [2]int16{int16(r.Whole()), -1},
		Counts: map[string]int{}, ByID: map[worlditem.ID][]bool{}, Loose: asProps(r.Value(3)),
	}
	for range r.IntN(20) {
		e.List, e.Chain = append(e.List, r.Text()), &link{int8(r.Whole()), e.Chain}
		e.Counts[r.Text()], e.ByID[randomID(r)] = int(r.Int32()), []bool{true}
	}
	return e
}

func TestEverySortOfFieldComesBackAndGivesTheSameBytes(t *testing.T) {
	packtest.Seeds(t, 150, func(r packtest.Rand) {
		want := randomEverything(r)
		b := encode(t, want)
		got := decode[everything](t, b)
		require.Equal(t, want, got)
		require.Equal(t, b, encode(t, got))
	})
}

func TestAScriptIsAnOrdinaryMessagePackMap(t *testing.T) {
	type chest struct {
		Gold  int
		Tags  []string
		Locks map[string]bool
	}
	want := chest{-300, []string{"oak"}, map[string]bool{"lid": true}}
	var theirs chest
	require.NoError(t, msgpack.Unmarshal(encode(t, want), &theirs))
	assert.Equal(t, want, theirs)
	b, err := msgpack.Marshal(want)
	require.NoError(t, err)
	assert.Equal(t, want, decode[chest](t, b))
}

func TestDecodingKeepsMissingFieldsAndWritesToNothingShared(t *testing.T) {
	type script struct {
		HP    int
		List  []int
		Map   map[string]int
		Chain *link
		Cache int `hinterland:"-"`
	}
	defaults := script{10, []int{1}, map[string]int{"a": 1}, &link{N: 1}, 7}
	got := defaults
	_, err := decodeInto(t, encode(t, worlditem.Props{
		"List": []int{2}, "Map": worlditem.Props{"a": 2}, "Chain": link{N: 2}, "Cache": 2,
	}), &got)
	require.NoError(t, err)
	assert.Equal(t, script{10, []int{2}, map[string]int{"a": 2}, &link{N: 2}, 7}, got)
	assert.Equal(t, script{10, []int{1}, map[string]int{"a": 1}, &link{N: 1}, 7}, defaults)
}

func TestAValueThatDoesNotFitNamesItsField(t *testing.T) {
	for want, saved := range map[string]worlditem.Props{
		"field Chain.Next.N: 300 does not fit int8":           {"Chain": worlditem.Props{"Next": worlditem.Props{"N": 300}}},
		"field Short: 1e+300 does not fit float32":            {"Short": 1e300},
		"field Pair: 3 values do not fit [2]int16":            {"Pair": []int{1, 2, 3}},
		"field Text: found a boolean where text should be":    {"Text": true},
		"field ID: found something else where an item ID sho": {"ID": "x"},
	} {
		_, err := decodeInto(t, encode(t, saved), new(everything))
		assert.ErrorContains(t, err, want)
	}
}

func TestATypeThatCannotBeSavedIsRefusedByName(t *testing.T) {
	for want, v := range map[string]any{
		"field F: func() cannot be saved": struct{ F func() }{},
		"field E: error cannot be saved":  struct{ E error }{},
		"map keys must be":                struct{ M map[[1]*int]int }{},
		"has no exported fields":          struct{ S []struct{ x int } }{},
		`the name "Depth" is taken`: struct {
			Embedded
			Depth int
		}{},
	} {
		_, err := codec.Compile(reflect.TypeOf(v))
		assert.ErrorContains(t, err, want)
	}
}

func TestFillMatchesAnEditorsNamesAndSparesDefaultsFromBadValues(t *testing.T) {
	type guard struct {
		MaxHP int
		Post  worlditem.Vec
		Pair  [2]int8
		Motto string
	}
	g := guard{Pair: [2]int8{1, 2}, Motto: "halt"}
	props := worlditem.Props{"max_hp": 30.0, "post": worlditem.Props{"x": 4}, "Pair": []int{5, 500}, "motto": nil, "colour": "red"}
	err := compile[guard](t, 0).Fill(encode(t, props), unsafe.Pointer(&g))
	assert.EqualError(t, err, `property "Pair": 500 does not fit int8`)
	assert.Equal(t, guard{30, worlditem.Vec{X: 4}, [2]int8{1, 2}, "halt"}, g)
}

func TestWhateverCanBeSavedCanBeLoaded(t *testing.T) {
	type script struct{ Loose any }
	for version := range 2 {
		c := compile[script](t, version)
		var s script
		for depth := 1; ; depth++ {
			b, err := c.Append(nil, unsafe.Pointer(&s))
			if err != nil {
				require.ErrorContains(t, err, "nested more than")
				require.Equal(t, codec.MaxDepth+1, depth)
				break
			}
			r := pack.NewReader(b)
			_, err = c.Decode(&r, unsafe.Pointer(new(script)))
			require.NoError(t, err, "version %d, depth %d", version, depth)
			require.Equal(t, version, codec.VersionOf(b))
			s.Loose = []any{s.Loose}
		}
	}
	for _, key := range []any{worlditem.Vec{X: 1}, [2]int{1, 2}} {
		_, err := compile[map[any]int](t, 0).Append(nil, unsafe.Pointer(&map[any]int{key: 1}))
		assert.ErrorContains(t, err, "a map key of an interface type")
	}
}

func TestACycleIsAnError(t *testing.T) {
	ring := new(link)
	ring.Next = ring
	props := worlditem.Props{}
	props["a"], props["b"] = props, props
	for _, v := range []any{ring, props} {
		_, err := codec.AppendValue(nil, v)
		assert.ErrorContains(t, err, "cycle")
	}
}

func TestHostileValuesAreRefusedWithLittleMemory(t *testing.T) {
	field := func(name string, value []byte) []byte { return append(pack.String(pack.Map(nil, 1), name), value...) }
	nils := func(n int) []byte {
		b := pack.Array(nil, n)
		for range n {
			b = pack.Nil(b)
		}
		return b
	}
	type script struct {
		Loose any
		Wide  [][1 << 20]byte
		Boxes []*[1 << 28]int
	}
	inputs := [][]byte{
		field("Loose", packtest.Nest(1<<20)), field("Loose", nils(5<<20)),
		field("Wide", nils(1000)), field("Boxes", pack.Array(pack.Array(nil, 1), 0)),
	}
	for _, liar := range packtest.Liars() {
		inputs = append(inputs, field("Loose", liar), field("Wide", liar), field("Unknown", liar))
	}
	for _, b := range inputs {
		allocated := packtest.Allocated(func() {
			_, err := decodeInto(t, b, new(script))
			assert.Error(t, err)
		})
		assert.Less(t, allocated, 1<<20)
	}
}

func TestLooseValuesKeepKeysThatAreNotText(t *testing.T) {
	id := worlditem.AuthoredID("key")
	props, err := codec.DecodeProps(encode(t, worlditem.Props{"m": map[any]any{1: "a", "b": uint64(math.MaxUint64), id: id}}))
	require.NoError(t, err)
	assert.Equal(t, worlditem.Props{"m": map[any]any{int64(1): "a", "b": uint64(math.MaxUint64), id: id}}, props)
}
