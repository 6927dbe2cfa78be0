package netcode

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABadTypeIsRefusedByName(t *testing.T) {
	for want, bad := range map[string]Type{
		`field "x": precision 0`:    {Fields: []Field{{Name: "x"}}},
		`field "x": precision NaN`:  {Fields: []Field{{Name: "x", Kind: Angle, Precision: math.NaN()}}},
		`field "x": unknown kind 9`: {Fields: []Field{{Name: "x", Kind: 9}}},
		`field "x": only a Float`:   {Fields: []Field{{Name: "x", Kind: Int, Interpolate: true}}},
		`33 fields`:                 {Fields: make([]Field, MaxFields+1)},
		`unknown mode 3`:            {Mode: 3},
	} {
		bad.Name = "cart\x1b"
		_, err := NewSchema([]Type{bad})
		require.ErrorContains(t, err, `type "cart\x1b": `+want)
	}
	_, err := NewSchema(nil, Prespawn{Type: 2})
	require.ErrorContains(t, err, "no type 2")
	_, err = newRig(t).sender.Spawn(wolf, make([]byte, MaxTag+1))
	require.ErrorContains(t, err, "tag of 65 bytes")
}

func TestSchemasThatDisagreeHashDifferently(t *testing.T) {
	finer := testTypes()
	finer[wolf].Fields[posX].Precision = 0.001
	other, err := NewSchema(finer)
	require.NoError(t, err)
	hashes := map[uint64]bool{}
	for _, s := range []*Schema{testSchema(t), testSchema(t), other, testSchema(t, door(1)), testSchema(t, door(2))} {
		hashes[s.Hash()] = true
	}
	require.Len(t, hashes, 4)
}

func TestFieldsKeepTheirDeclaredPrecision(t *testing.T) {
	r := newRig(t)
	o := r.spawn(wolf)
	for _, c := range [][2]float64{{0.304, 0.3}, {-1e9 - 0.006, -1e9 - 0.01}, {math.Inf(1), (1 << 53) / 100.0}, {7, 7}, {math.NaN(), 7}} {
		o.SetFloat(posX, c[0])
		r.run(4)
		require.Equal(t, c[1], o.Float(posX))
		require.Equal(t, c[1], r.ghost(o).Float(posX))
	}
	require.PanicsWithValue(t, `netcode: field 2 of "wolf" is used as the wrong kind`, func() { o.Float(health) })
}

func TestEventKindsHaveNames(t *testing.T) {
	require.Equal(t, []string{"spawned", "confirmed", "joined", "left", "unknown", "unknown"},
		[]string{Spawned.String(), Confirmed.String(), Joined.String(), Left.String(), EventKind(0).String(), (Left + 1).String()})
}
