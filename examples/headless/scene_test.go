package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

var repeatable = world.Config{Synchronous: true, WorkBudget: 200, Seed: 1, Grace: 10}

func TestTheEntityListMatchesTheWorldAfterEveryTick(t *testing.T) {
	var removed, awake int
	// An item that a hook spawns late in one Update is announced in the next.
	late := map[world.Item]bool{}
	require.NoError(t, journey(t.Context(), repeatable, 3000, func(w *world.World, s *scene) {
		live := 0
		for item := range w.All() {
			if _, listed := s.index[item.Handle()]; !listed {
				require.False(t, late[item], "%s was never announced", item.Name())
				late[item] = true
				continue
			}
			live++
			want := entity{item.Handle(), item.Kind(), item.Pos(), item.State() == worlditem.Active}
			if got := s.entities[s.index[item.Handle()]]; got != want {
				t.Fatalf("at tick %d the scene has %+v for %+v", w.Tick(), got, want)
			}
		}
		require.Equal(t, live, len(s.entities))
		removed, awake = s.removed, max(awake, s.awake())
	}))
	require.Greater(t, removed, 1000)
	require.Greater(t, awake, 10)
}

func TestItReportsEveryStage(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, repeatable))
	require.Equal(t, 9, strings.Count(out.String(), " entities"))
	require.Contains(t, out.String(), "8000 east")
}
