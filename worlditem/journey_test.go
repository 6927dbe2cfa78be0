package worlditem_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/worlditem"
)

func TestAJourneyKeepsItsSpeedRoundCorners(t *testing.T) {
	j := worlditem.Journey{Space: "moor", Route: []worlditem.Vec{{}, {X: 10}, {X: 10}, {X: 10, Y: 11}}, Speed: 4, Start: 100}
	require.NoError(t, j.Check())
	assert.EqualValues(t, 106, j.End())
	for tick, want := range map[int64]worlditem.Vec{0: {}, 100: {}, 102: {X: 8}, 103: {X: 10, Y: 2}, 105: {X: 10, Y: 10}, 106: {X: 10, Y: 11}, 900: {X: 10, Y: 11}} {
		assert.Equal(t, worlditem.Pos{Space: "moor", X: want.X, Y: want.Y}, j.At(tick), "tick %d", tick)
	}
}

func TestFollowingAJourneyAgreesWithAskingAfresh(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		j := worlditem.Journey{Speed: 0.1 + 30*r.Float64()}
		for range 2 + r.IntN(6) {
			j.Route = append(j.Route, worlditem.Vec{X: 100 * r.Float64(), Y: float64(r.IntN(3))})
		}
		var leg worlditem.Leg
		for range 20 {
			var pos worlditem.Pos
			tick := r.Int64N(j.End() + 2)
			pos, leg = j.Follow(leg, tick)
			require.Equal(t, j.At(tick), pos)
		}
		require.Equal(t, j.Destination(), j.At(j.End()))
	}
}

func TestABadJourneyIsRefusedByName(t *testing.T) {
	route := []worlditem.Vec{{}, {X: 100}}
	for want, j := range map[string]worlditem.Journey{
		"needs a point":      {Route: route[:1], Speed: 1},
		"the limit is 65536": {Route: make([]worlditem.Vec, worlditem.MaxRoutePoints+2), Speed: 1},
		"speed is 0":         {Route: route},
		"speed is NaN":       {Route: route, Speed: math.NaN()},
		"tick -1":            {Route: route, Speed: 1, Start: -1},
		"position":           {Route: []worlditem.Vec{{}, {X: math.Inf(1)}}, Speed: 1},
		"ticks; the limit":   {Route: route, Speed: 1e-9},
	} {
		assert.ErrorContains(t, j.Check(), want)
	}
}
