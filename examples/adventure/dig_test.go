package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
)

func TestARockBecomesAWallThatIsSaved(t *testing.T) {
	p := newPlayer(t)
	require.True(t, p.walk(46, 39, true))
	p.press(input{walk: world.Vec{Y: -1}})
	p.press(input{dig: true})
	require.Equal(t, 1, p.hero().Stones)

	p.press(input{walk: world.Vec{Y: 1}})
	p.press(input{build: true})
	p.press(input{build: true})
	p.resume()
	require.Zero(t, p.hero().Stones)
	require.NotNil(t, p.route(46, 38))
	require.Nil(t, p.route(46, 40))
}
