package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
)

func TestAHeroPaddlesOutAndBack(t *testing.T) {
	p := newPlayer(t)
	shore := cell(38, 49)
	require.NoError(t, p.me.MoveTo(shore))
	p.press(input{})
	p.press(input{use: true})
	paddle := func(x float64, ticks int) {
		for range ticks {
			require.NoError(t, p.step(input{walk: world.Vec{X: x}}))
		}
	}
	paddle(1, 60)
	p.resume()
	require.Greater(t, p.me.Pos().X, shore.X+60)
	p.press(input{use: true})
	require.Equal(t, "There is nowhere to land.", p.news)
	paddle(-1, 120)
	p.press(input{use: true})
	_, aboard := p.me.Avatar().Carrier()
	require.False(t, aboard)
}
