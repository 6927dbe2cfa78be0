package solid

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/worlditem"
)

func square(x, y, side float64) []Vec {
	return []Vec{{X: x, Y: y}, {X: x + side, Y: y}, {X: x + side, Y: y + side}, {X: x, Y: y + side}}
}

func TestSubtractLeavesWhatIsOutside(t *testing.T) {
	var area float64
	for _, piece := range Subtract(square(0, 0, 10), []Vec{{X: 5, Y: 0}, {X: 0, Y: 5}, {X: 5, Y: 10}, {X: 10, Y: 5}}) {
		area += twiceArea(piece) / 2
	}
	assert.InDelta(t, 50, area, 1e-9)
	assert.Empty(t, Subtract(square(0, 0, 10), square(-5, -5, 20)))
}

func TestDifferenceIsJustWhatHasChanged(t *testing.T) {
	set := func(xs ...float64) *Set {
		var solids []Solid
		for _, x := range xs {
			solids = append(solids, Solid{Shapes(square(0, 0, 1), Traits{Block: Wall})[0], Vec{X: x}})
		}
		return new(NewSet(solids, 10))
	}
	_, differ := Difference(set(1, 5, 9), set(9, 5, 1))
	assert.False(t, differ)
	box, _ := Difference(set(1, 5, 9), set(1, 7, 9))
	assert.Equal(t, worlditem.XYWH(5, 0, 3, 1), box)
}

// FuzzPolygon takes any outline that a map might hold. Its pieces must be convex, and no slide may end in one.
func FuzzPolygon(f *testing.F) {
	f.Add([]byte{0, 0, 10, 0, 10, 20, 20, 20, 20, 0, 30, 0, 30, 30, 0, 30}, uint8(4), int8(9), true)
	f.Add([]byte{0, 0, 30, 30, 30, 0, 0, 30}, uint8(0), int8(15), false)
	f.Add([]byte{0, 0, 9, 9, 20, 20, 9, 9}, uint8(7), int8(3), false)
	f.Fuzz(func(t *testing.T, data []byte, size uint8, aim int8, round bool) {
		var outline []Vec
		for i := 0; i+1 < min(len(data), 64); i += 2 {
			outline = append(outline, Vec{X: float64(data[i] % 64), Y: float64(data[i+1] % 64)})
		}
		var solids []Solid
		for _, s := range Shapes(outline, Traits{Block: Wall}) {
			require.True(t, len(s.Points) == 2 || convex(s.Points), s.Points)
			solids = append(solids, Solid{Shape: s})
		}
		body := Box(Vec{X: float64(size % 16), Y: float64(size / 16)})
		if round {
			body = Circle(float64(size) / 16)
		}
		field, pos := Field{Gather: func(Rect) []Solid { return solids }, Stride: 64}, Vec{X: float64(aim), Y: -40}
		for i := range 12 {
			sin, cos := math.Sincos(float64(i))
			var stuck bool
			pos, stuck = field.Slide(body, pos, Sub(Vec{X: 32 + 20*cos, Y: 32 + 20*sin}, pos), func(Hit) {})
			require.False(t, stuck)
			require.Nil(t, field.Obstacle(body, pos).Shape, "at %v", pos)
		}
	})
}
