package budget_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/world/internal/budget"
)

func TestBusyFramesStarveStreamingOnlyBriefly(t *testing.T) {
	var p budget.Pacer
	var allowed []time.Duration
	for _, used := range []time.Duration{0, 1000, 1250, 1400, 1700, 0, 5000, 5000, 5000, 5000, 5000, 0, 5000} {
		allowed = append(allowed, max(p.Allow(1600, used), 0))
	}
	assert.Equal(t, []time.Duration{1500, 500, 400, 250, 0, 1500, 0, 0, 0, 400, 400, 1500, 0}, allowed)
}
