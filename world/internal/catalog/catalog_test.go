package catalog

import (
	"errors"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/world/internal/state"
	"github.com/hinterland/hinterland/worlditem"
)

type chest struct{ Gold int }

func chestScript(actions ...Action) []Script {
	return []Script{{Def: state.Define("chest", chest{Gold: 1}), Actions: actions}}
}

func TestTheGridGrowsToFitTheKinds(t *testing.T) {
	c, err := New([]Kind{{Name: "Apple"}, {Name: "City", Radius: 2000}}, grid.Grid{Size: 256, Levels: 1})
	require.NoError(t, err)
	assert.Equal(t, 3, c.Grid.Levels)
	assert.EqualValues(t, 2, c.LevelOf("City", 0))
	assert.EqualValues(t, 0, c.LevelOf("City", 10), "an item's own radius decides")
	assert.False(t, c.HasKindsOn(1))
	assert.ErrorContains(t, c.CheckRadius(3000), "raise Config.Levels")
}

func TestAnActionsNameStandsForOneType(t *testing.T) {
	open := func(args reflect.Type) Action { return Action{Name: "open", Args: args, Result: args} }
	_, err := New([]Kind{
		{Name: "Chest", Scripts: chestScript(open(reflect.TypeFor[int]()))},
		{Name: "Crate", Scripts: chestScript(open(reflect.TypeFor[string]()))},
	}, grid.Grid{Size: 256, Levels: 1})
	assert.ErrorContains(t, err, `kind "Crate": script "chest": action "open"`)
}

func TestPropertiesApplyOverStartingValues(t *testing.T) {
	c, err := New([]Kind{{Name: "Chest", Scripts: chestScript()}}, grid.Grid{Size: 256, Levels: 1})
	require.NoError(t, err)
	var s worlditem.StackItem
	warnings, err := c.Build(&Spec{Kind: "Chest", Scripts: []any{chest{Gold: 5}}, Props: worlditem.Props{"gold": 7}}, &s)
	require.NoError(t, errors.Join(append(warnings, err)...))
	fields, err := codec.DecodeProps(s.State)
	require.NoError(t, err)
	assert.Equal(t, worlditem.Props{"chest": worlditem.Props{"Gold": int64(7)}}, fields)
}
