package origin

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

func sample() Origin {
	return Origin{
		Kind: 7, Fields: Digests{}.Add(Digest("chest", "Gold", []byte{5}), true), Look: LookDigests(&worlditem.Look{Layer: 2}, false),
		Home: &Home{
			Revision: 9, Pos: worlditem.Pos{Space: "inn", X: 1.5}, Radius: 3, Group: wigroup.ChildKey(worlditem.AuthoredID("inn"), "cellar"),
			OwnerKind: "Inn", OwnerPos: worlditem.Pos{Y: 4}, OwnerProps: []byte{0x80},
		},
	}
}

func TestAnOriginMovesWithItsContent(t *testing.T) {
	want := sample()
	moved := Move(want.Encode(), func(p worlditem.Pos) worlditem.Pos { return p.Add(10, 0) })
	got, ok := Decode(moved)
	require.True(t, ok)
	want.Home.Pos.X, want.Home.OwnerPos.X = 11.5, 10
	assert.Equal(t, want, got)
}

func TestOnlyTheChangedPartsOfALookStay(t *testing.T) {
	given := worlditem.Look{Tile: worlditem.Tile{Set: "old", Index: 1}}
	look := given
	look.Tile.Flip = worlditem.FlipX
	digests := MergeLook(&look, LookDigests(&given, true), &worlditem.Look{Tile: worlditem.Tile{Set: "new", Index: 2}, Layer: 3}, true, true)
	assert.Equal(t, worlditem.Look{Tile: worlditem.Tile{Set: "new", Index: 2, Flip: worlditem.FlipX}, Layer: 3}, look)
	assert.Len(t, digests, 5*4)
}

func FuzzDecode(f *testing.F) {
	o := sample()
	f.Add(o.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if o, ok := Decode(data); ok {
			again, ok := Decode(o.Encode())
			require.True(t, ok)
			require.Equal(t, o.Encode(), again.Encode())
		}
	})
}
