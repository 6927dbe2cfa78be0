package find

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

// endless runs a query on an endless row of posts, one unit apart, of which those below a number are destroyed.
func endless(t *testing.T, q Query, destroyedBelow int) (hits []journal.Hit, widest float64, err error) {
	pool, numbers, done := worker.NewPool(true), make(map[worlditem.ID]int), false
	f := New(Config{
		Workers: pool, FirstRadius: 4,
		Source: func(_ context.Context, _, _ string, area worlditem.Rect) (posts []Authored, _ error) {
			widest = max(widest, area.Max.X)
			for x := range int(area.Max.X) {
				id := worlditem.AuthoredID(fmt.Sprint(x))
				numbers[id] = x
				posts = append(posts, Authored{Hit: journal.Hit{ID: id, Pos: worlditem.Pos{X: float64(x)}}})
			}
			return posts, nil
		},
		Ask: func(s journal.Search, answer func(journal.Found)) {
			fates := make([]record.Fate, len(s.Authored))
			for i, id := range s.Authored {
				if numbers[id] < destroyedBelow {
					fates[i] = record.Destroyed
				}
			}
			answer(journal.Found{Hits: &journal.Hits{Fates: fates}})
		},
	})
	q.Names = []string{"Post"}
	f.Start(q, func(h []journal.Hit, e error) { hits, err, done = h, e, true })
	for f.Working() {
		pool.Collect()
	}
	require.True(t, done)
	return hits, widest, err
}

func TestACircleWidensOnlyUntilItHasEnough(t *testing.T) {
	hits, widest, err := endless(t, Query{Most: 2, Within: 1e12}, 100)
	require.NoError(t, err)
	assert.Equal(t, []float64{100, 101}, []float64{hits[0].Pos.X, hits[1].Pos.X})
	assert.Less(t, widest, 300.0)
}

func TestTooManyAreRefused(t *testing.T) {
	_, _, err := endless(t, Query{Area: worlditem.Rect{}.Grow(MaxResults + 9)}, 0)
	assert.ErrorIs(t, err, ErrTooMany)
}
