package mappath

import (
	"fmt"
	"image/color"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tiled"
)

// divided returns a map of 9 by 9 cells with a wall down its middle column, but for the top rows.
func divided(attributes string, gap int) world.Source {
	cells := strings.Repeat("0,0,0,0,0,0,0,0,0,", gap) + strings.Repeat("0,0,0,0,1,0,0,0,0,", 9-gap)
	return tiled.Source(fstest.MapFS{"map.tmx": {Data: fmt.Appendf(nil, `<map %s width="9" height="9" tilewidth="32" tileheight="16">
		<tileset firstgid="1" name="t" tilewidth="32" tileheight="16"><image source="t.png" width="32" height="16"/></tileset>
		<layer name="Walls" width="9" height="9"><data encoding="csv">%s</data></layer></map>`, attributes, strings.TrimSuffix(cells, ","))}}, "map.tmx")
}

func TestWayGoesRoundAWallButNeverOffTheMap(t *testing.T) {
	for attributes, q := range map[string]Query{
		`orientation="orthogonal"`:                                  {From: world.Vec{X: 16, Y: 136}, To: world.Vec{X: 272, Y: 136}},
		`orientation="isometric"`:                                   {From: world.Vec{X: 16, Y: 72}, To: world.Vec{X: 144, Y: 136}},
		`orientation="oblique" skewx="8"`:                           {From: world.Vec{X: 84, Y: 136}, To: world.Vec{X: 340, Y: 136}},
		`orientation="staggered" staggeraxis="x"`:                   {From: world.Vec{X: 16, Y: 136}, To: world.Vec{X: 144, Y: 136}},
		`orientation="hexagonal" hexsidelength="8" staggeraxis="y"`: {From: world.Vec{X: 16, Y: 104}, To: world.Vec{X: 272, Y: 104}},
	} {
		for _, gap := range []int{0, 2} {
			f, err := Open(t.Context(), divided(attributes, gap), q)
			require.NoError(t, err)
			r, err := f.Find(t.Context())
			f.Close()
			require.NoError(t, err)
			require.Equal(t, gap > 0, r.Found, "%s with a gap of %d: %+v", attributes, gap, r)
			if r.Found {
				assert.Greater(t, len(r.Points), 2, attributes)
			} else {
				assert.Contains(t, r.Reason, "not connected", attributes)
			}
		}
	}
}

func TestNamesAreCheckedAndTheWayIsDrawn(t *testing.T) {
	q := Query{From: world.Vec{X: 16, Y: 120}, To: world.Vec{X: 272, Y: 120}, Solid: []string{"walls"}}
	_, err := Open(t.Context(), divided(`orientation="orthogonal"`, 2), q)
	require.ErrorContains(t, err, `no layer or kind "walls"; it has ["Walls"]`)

	q.Solid = []string{"Walls"}
	f, err := Open(t.Context(), divided(`orientation="orthogonal"`, 2), q)
	require.NoError(t, err)
	defer f.Close()
	r, err := f.Find(t.Context())
	require.NoError(t, err)
	picture, err := f.Draw(t.Context(), r)
	require.NoError(t, err)
	const scale = 5
	assert.Equal(t, startColor, color.NRGBAModel.Convert(picture.At(16*scale, 120*scale)))
	assert.Equal(t, groundColor, color.NRGBAModel.Convert(picture.At(100*scale, 130*scale)))
	assert.NotEqual(t, groundColor, color.NRGBAModel.Convert(picture.At(144*scale, 130*scale)))
}
