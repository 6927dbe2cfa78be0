package lagcomp

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// runner returns a History in which "runner" was at x = 10 × tick, for ticks 1 to last.
func runner(t *testing.T, config Config, last int64) *History[string] {
	h := New[string](config)
	for tick := int64(1); tick <= last; tick++ {
		require.NoError(t, h.Set("runner", Circle(Vec{10 * float64(tick), 0}, 1)))
		require.NoError(t, h.Record(tick))
	}
	return h
}

// shoot fires straight down the line at x.
func shoot(v View[string], x float64) (Hit[string], bool) { return v.Ray(Vec{x, 50}, Vec{x, -50}, nil) }

func hits(v View[string], x float64) bool {
	_, hit := shoot(v, x)
	return hit
}

func TestARewindInterpolatesToTheFractionOfATick(t *testing.T) {
	h := runner(t, Config{}, 10)
	hit, ok := shoot(h.At(4.25), 42.5)
	require.True(t, ok)
	require.Equal(t, Hit[string]{Collider[string]{Key: "runner", Shape: Circle(Vec{42.5, 0}, 1)}, Vec{42.5, 1}, Vec{0, 1}, 49}, hit)
	require.False(t, hits(h.At(4), 42.5))
}

func TestCirclesAndBoxesQueryThePastToo(t *testing.T) {
	h := runner(t, Config{}, 10)
	for _, area := range []Shape{Circle(Vec{35, 2}, 1.5), Box(Vec{35, 2}, Vec{3, 0.2}, math.Pi/2)} {
		require.Len(t, slices.Collect(h.At(3.5).Overlap(area)), 1)
		require.Empty(t, slices.Collect(h.At(3).Overlap(area)))
	}
}

func TestHistoryIsThirtyTwoTicksUnlessSet(t *testing.T) {
	for ticks, oldest := range map[int]float64{0: 69, 8: 93} {
		h := runner(t, Config{Ticks: ticks}, 100)
		require.Equal(t, oldest, h.At(0).Time())
		require.True(t, hits(h.At(0), 10*oldest))
		require.Equal(t, 100.0, h.At(500).Time())
	}
}

func TestAClientRunsTheSameQueriesOnOneTickOfHistory(t *testing.T) {
	server, client := runner(t, Config{}, 20), runner(t, Config{Ticks: 1}, 7)
	want, _ := shoot(server.At(7), 70.5)
	got, ok := shoot(client.At(7), 70.5)
	require.True(t, ok)
	require.Equal(t, want, got)
}

func TestOnlyRecordedStateIsSeenAndARewindLeavesThePresentUntouched(t *testing.T) {
	h := runner(t, Config{}, 5)
	require.NoError(t, h.Set("runner", Circle(Vec{-7, 0}, 1)))
	require.True(t, hits(h.At(2), 20))
	require.True(t, hits(h.At(6), 50))
	require.NoError(t, h.Record(6))
	require.True(t, hits(h.At(6), -7))
}

func TestAHitOnSomethingSinceDestroyedSaysSo(t *testing.T) {
	h := runner(t, Config{}, 5)
	require.NoError(t, h.SetStatic("crate", Box(Vec{0, 0}, Vec{2, 2}, 0)))
	require.NoError(t, h.Record(6))
	for key, x := range map[string]float64{"runner": 50, "crate": 0} {
		hit, _ := shoot(h.At(6), x)
		require.False(t, hit.Destroyed)
		h.Remove(key)
		require.NoError(t, h.Set(key, Circle(Vec{900, 0}, 1)), "a namesake is another thing")
		hit, _ = shoot(h.At(6), x)
		require.Equal(t, key, hit.Key)
		require.True(t, hit.Destroyed)
	}
	require.NoError(t, h.Record(7))
	require.True(t, hits(h.At(6.9), 50))
	require.False(t, hits(h.At(7), 50))
}

func TestATeleportIsNeverInterpolatedAcross(t *testing.T) {
	h := runner(t, Config{}, 5)
	require.NoError(t, h.Teleport("runner", Circle(Vec{150, 0}, 1)))
	require.NoError(t, h.Record(6))
	require.False(t, hits(h.At(5.5), 100))
	require.True(t, hits(h.At(5.99), 50))
	require.True(t, hits(h.At(6), 150))
}

func TestATurningBoxTakesTheShortWay(t *testing.T) {
	h := New[string](Config{})
	for tick, angle := range []float64{-0.5 + 2*math.Pi, 0.5} {
		require.NoError(t, h.Set("beam", Box(Vec{}, Vec{20, 0.2}, angle)))
		require.NoError(t, h.Record(int64(4*tick)))
	}
	hit, _ := shoot(h.At(3), 5)
	require.InDelta(t, 5*math.Tan(0.25), hit.Point.Y, 0.11)
}

func TestStaticCollidersAreSharedYetEachTickSeesItsOwn(t *testing.T) {
	h := runner(t, Config{Ticks: 4}, 4)
	require.NoError(t, h.SetStatic("wall", Box(Vec{0, 0}, Vec{2, 2}, 0)))
	require.NoError(t, h.Record(5))
	h.Remove("wall")
	require.NoError(t, h.Record(6))
	require.Equal(t, []bool{false, true, false}, []bool{hits(h.At(4.9), 0), hits(h.At(5.9), 0), hits(h.At(6), 0)})
	for tick := int64(7); tick < 10; tick++ {
		require.Len(t, h.statics.all, 1)
		require.NoError(t, h.Record(tick))
		require.Len(t, h.frames[3].bodies, 1)
	}
	require.Empty(t, h.statics.all)
	require.Empty(t, h.statics.cells)
}

func TestRecordingAndRewindingDoNotAllocate(t *testing.T) {
	h, tick := runner(t, Config{}, 40), int64(40)
	require.NoError(t, h.SetStatic("wall", Box(Vec{}, Vec{2, 2}, 0)))
	require.Zero(t, testing.AllocsPerRun(50, func() {
		tick++
		if h.Record(tick) != nil || !hits(h.At(float64(tick)-0.5), 400) {
			t.Fail()
		}
	}))
}

func TestBadInputIsRefused(t *testing.T) {
	h := runner(t, Config{}, 5)
	require.ErrorContains(t, h.Record(5), "tick 5 after tick 5")
	for _, bad := range []Shape{Circle(Vec{math.NaN(), 0}, 1), Circle(Vec{}, -1), Box(Vec{}, Vec{1, math.Inf(1)}, 0), Box(Vec{}, Vec{1, 1}, math.NaN())} {
		require.ErrorContains(t, h.Teleport("runner", bad), "numbers must be within")
		require.Error(t, h.SetStatic("runner", bad))
		require.Empty(t, slices.Collect(h.At(5).Overlap(bad)))
	}
	require.False(t, hits(h.At(5), math.NaN()))
	require.True(t, hits(h.At(math.NaN()), 50))
	require.False(t, hits(New[string](Config{}).At(0), 0))
}
