package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/world/playtest"
	"github.com/hinterland/hinterland/world/tiled"
)

var solids = &nav.Rules{Layers: map[string]nav.TileRule{"Walls": nav.Filled}}

func TestTheFirstRulesInTheManualKeepTheHeroInTheMeadow(t *testing.T) {
	g := playtest.Solo(t, world.Config{Source: tiled.Source(content, "content/meadow.tmx"), Kinds: kinds})
	moved := nav.For(g.World, solids).Move(nav.Box(12, 12), g.Me.Pos(), world.Vec{X: -1000})
	require.Equal(t, "Walls", moved.Hit.Layer)
	require.Positive(t, moved.Pos.X)
}
