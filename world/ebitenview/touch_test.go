package ebitenview

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/world"
)

func TestFingersWalkTapAndPinch(t *testing.T) {
	var pad Touchpad
	at := func(x float64) world.Vec { return world.Vec{X: x} }
	assert.Equal(t, Gesture{}, pad.follow(nil))
	assert.False(t, pad.Used())

	pad.follow([]finger{{id: 1, at: at(100)}})
	assert.Equal(t, at(.5), pad.follow([]finger{{id: 1, at: at(124)}}).Stick)
	pad.follow([]finger{{id: 1, at: at(400)}, {id: 2, at: at(700)}})
	assert.Equal(t, Gesture{At: at(700), Touching: true, Tap: true, Stick: at(1)}, pad.follow([]finger{{id: 1, at: at(400)}}), "a tap while walking")
	assert.False(t, pad.follow(nil).Tap, "the end of a drag")

	pad.follow([]finger{{id: 3, at: at(300)}, {id: 4, at: at(400)}})
	pad.follow([]finger{{id: 3, at: at(280)}, {id: 4, at: at(420)}})
	assert.Equal(t, 1, pad.follow([]finger{{id: 3, at: at(200)}, {id: 4, at: at(500)}}).Zoom)
	assert.Zero(t, pad.follow([]finger{{id: 3, at: at(200)}}).Stick, "the last finger of a pinch")
	assert.True(t, pad.Used())
}
