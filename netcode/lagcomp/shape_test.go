package lagcomp

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func somewhere(random *rand.Rand, spread float64) Vec {
	return Vec{spread * random.NormFloat64(), spread * random.NormFloat64()}
}

func someShape(random *rand.Rand, spread, size float64) Shape {
	if random.IntN(2) == 0 {
		return Circle(somewhere(random, spread), size*(0.2+random.Float64()))
	}
	return Box(somewhere(random, spread), somewhere(random, size).abs().add(Vec{0.4, 0.4}), float64(random.IntN(3))*random.Float64()*7)
}

// contains is the plain definition of a shape, with its edge moved out by margin.
func contains(s Shape, p Vec, margin float64) bool {
	d := p.sub(s.center)
	if !s.box {
		return math.Hypot(d.X, d.Y) <= s.half.X+margin
	}
	sin, cos := math.Sincos(s.angle)
	return math.Abs(d.X*cos+d.Y*sin) <= s.half.X+margin && math.Abs(d.Y*cos-d.X*sin) <= s.half.Y+margin
}

func TestARayStopsWhereItFirstEntersAShape(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		s, from, direction := someShape(random, 1, 1), somewhere(random, 2), Vec{1, 0}.turned(float64(random.IntN(8))*random.Float64())
		at := func(d float64) Vec { return from.add(direction.times(d)) }
		distance, normal, hit := s.cast(from, direction)
		for d := 0.0; d < 12 && (!hit || d < distance); d += 0.05 {
			if contains(s, at(d), -1e-9) {
				t.Fatalf("a ray from %v along %v passes through %v", from, direction, s)
			}
		}
		if hit {
			require.True(t, contains(s, at(distance), 1e-9))
			require.Equal(t, distance == 0, contains(s, at(distance).add(normal.times(0.01)), 0))
		}
	}
}

func TestShapesOverlapWhenTheyShareAPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 150 {
		a, b := someShape(random, 0.7, 1), someShape(random, 0.7, 1)
		var surely, maybe bool
		for i := range 100 * 100 {
			p := a.center.add(Vec{float64(i%100 - 50), float64(i/100 - 50)}.times(0.05))
			if contains(a, p, 0.04) && contains(b, p, 0.04) {
				maybe, surely = true, surely || contains(a, p, 0) && contains(b, p, 0)
			}
		}
		if surely == maybe {
			require.Equal(t, surely, a.overlaps(b), "%v and %v", a, b)
		}
	}
}

func TestTheGridOfStaticCollidersFindsWhatAPlainSearchFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	indexed, plain := New[int](Config{CellSize: 4}), New[int](Config{})
	for key := range 600 {
		s := someShape(random, 60, 2)
		if key%200 == 0 {
			s = Box(s.center, Vec{150, 0.5}, 1)
		}
		require.NoError(t, indexed.SetStatic(key, s))
		require.NoError(t, plain.Set(key, s))
	}
	require.NoError(t, indexed.Record(0))
	require.NoError(t, plain.Record(0))
	touching := func(h *History[int], area Shape) (keys []int) {
		for c := range h.At(0).Overlap(area) {
			keys = append(keys, c.Key)
		}
		slices.Sort(keys)
		return keys
	}
	odd := func(key int) bool { return key%2 == 1 }
	for i := range 600 {
		size := []float64{0, 1, 10, 100, 1e9}[i%5]
		from := somewhere(random, 80)
		to := from.add(somewhere(random, size))
		want, wantHit := plain.At(0).Ray(from, to, odd)
		got, gotHit := indexed.At(0).Ray(from, to, odd)
		require.Equal(t, wantHit, gotHit)
		require.InDelta(t, want.Distance, got.Distance, 1e-9)
		require.Equal(t, gotHit, odd(got.Key) && got.Static)
		area := someShape(random, 60, size)
		require.Equal(t, touching(plain, area), touching(indexed, area))
	}
}
