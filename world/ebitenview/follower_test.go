package ebitenview_test

import (
	"image"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/worlditem"
)

var wideScreen = image.Rect(0, 0, 400, 200)

func TestTheZeroFollowerIsLookAt(t *testing.T) {
	var f ebitenview.Follower
	for _, x := range []float64{0, 7, 5000} {
		assert.Equal(t, ebitenview.LookAt(world.Pos{X: x}, 1, wideScreen), f.Follow(world.Pos{X: x}, 0, wideScreen))
	}
}

func TestAFollowerMovesAlikeAtAnyFrameRate(t *testing.T) {
	for _, frames := range []time.Duration{1, 4, 50} {
		f := ebitenview.Follower{Lag: time.Second, Slack: world.Vec{X: 10}}
		f.Follow(world.Pos{}, 0, wideScreen)
		for i := range frames {
			f.Follow(world.Pos{X: 90}, 2*time.Second*(i+1)/frames, wideScreen)
		}
		assert.InDelta(t, 60, f.Pos().X, 1e-6, "in %d frames", frames)
	}
}

func TestAFollowerKeepsUpOrCuts(t *testing.T) {
	f := ebitenview.Follower{Lag: time.Hour, Slack: world.Vec{X: 10}}
	for _, step := range []struct {
		why            string
		target, middle world.Pos
	}{
		{"it starts on its target", world.Pos{X: 5}, world.Pos{X: 5}},
		{"the target is within the slack", world.Pos{X: 14}, world.Pos{X: 5}},
		{"the target stays in the middle half", world.Pos{X: 300}, world.Pos{X: 200}},
		{"the target is nowhere", world.Pos{X: math.NaN()}, world.Pos{X: 200}},
		{"the target has leapt", world.Pos{X: 900}, world.Pos{X: 900}},
		{"it is in another space", world.Pos{Space: "cave", X: 905}, world.Pos{Space: "cave", X: 905}},
	} {
		f.Follow(step.target, 0, wideScreen)
		assert.Equal(t, step.middle, f.Pos(), step.why)
	}
	f.Cut()
	f.Follow(world.Pos{Space: "cave", X: 910}, 0, wideScreen)
	assert.Equal(t, 910.0, f.Pos().X)
}

func TestAFollowerShowsNothingOutOfBounds(t *testing.T) {
	f := ebitenview.Follower{Zoom: 2, Bounds: worlditem.XYWH(0, 0, 1000, 60)}
	assert.Equal(t, worlditem.XYWH(0, -20, 200, 100), f.Follow(world.Pos{X: 3, Y: 3}, 0, wideScreen).Area(wideScreen))
	assert.Equal(t, worlditem.XYWH(800, -20, 200, 100), f.Follow(world.Pos{X: 2000}, 0, wideScreen).Area(wideScreen))
}
