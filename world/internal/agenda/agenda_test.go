package agenda

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFirstIsAlwaysTheEarliest(t *testing.T) {
	var q Queue[int]
	var places [100]Place
	r, model := rand.New(rand.NewPCG(1, 1)), make(map[int]int64)
	for range 5000 {
		if i := r.IntN(len(places)); r.IntN(3) == 0 {
			q.Remove(&places[i])
			delete(model, i)
		} else {
			model[i] = r.Int64N(500)
			q.Set(&places[i], i, model[i])
		}
		require.Equal(t, len(model), q.Len())
		require.Equal(t, slices.Min(slices.AppendSeq([]int64{Never}, maps.Values(model))), q.Due())
		require.True(t, q.Len() == 0 || model[q.First()] == q.Due())
	}
}
