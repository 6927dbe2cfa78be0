package budget

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAShareIsExactHoweverVastTheBudget(t *testing.T) {
	const vast = math.MaxInt/2 + 1
	for units, want := range map[int]int{1: 1, 7: 6, 100: 87, vast: vast / 8 * 7} {
		whole := Units(units)
		assert.Equal(t, Units(want), whole.Share(7, 8), "of %d", units)
	}
}
