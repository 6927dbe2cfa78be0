package assets

import (
	"math"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
)

// climate is the smooth fields that decide the ground. Each runs from about -1 to 1.
type climate struct {
	height float64
	river  float64 // a river runs where this crosses zero
	dry    float64 // 1 in a city, where rivers may not run
	warmth float64
	growth float64
}

const (
	// climateStep is the spacing, in tiles, at which noise is sampled. Corners
	// in between are interpolated, which is what keeps a chunk cheap.
	climateStep = 4

	deepLevel  = -.1
	beachLevel = .045
	woodsLevel = .08
)

// sample computes the climate at a point, in tiles.
func (d *Demo) sample(x, y float64) climate {
	town := d.cityAt(int64(math.Floor(x)), int64(math.Floor(y)))
	dx, dy := x-float64(town.col), y-float64(town.row)
	away := math.Sqrt(dx*dx + dy*dy)
	near := 1 - noise.Step(36, 60, away)
	c := climate{
		height: .36 + d.rng[streamHeight].Rough(x/130, y/130, 4),
		river:  d.rng[streamRiver].Rough(x/210, y/210, 3),
		dry:    near,
		warmth: d.rng[streamWarmth].Rough(x/330, y/330, 3),
		growth: d.rng[streamGrowth].Rough(x/56, y/56, 3),
	}
	c.height = noise.Lerp(c.height, max(c.height, .2), near)
	c.growth = noise.Lerp(c.growth, min(c.growth, -.1), 1-noise.Step(24, 44, away))
	if town.x == 0 && town.y == 0 { // every seed starts in summer
		c.warmth *= noise.Step(40, 90, away)
	}
	return c
}

func (c climate) toward(o climate, t float64) climate {
	return climate{
		noise.Lerp(c.height, o.height, t), noise.Lerp(c.river, o.river, t), noise.Lerp(c.dry, o.dry, t),
		noise.Lerp(c.warmth, o.warmth, t), noise.Lerp(c.growth, o.growth, t),
	}
}

// level returns the height above the water, with river beds cut in.
func (c climate) level() float64 {
	if bed := math.Abs(c.river)*4.5 - .085 + c.dry*.5; bed < c.height {
		return bed
	}
	return c.height
}

// ground returns what covers land that nobody has built on.
func (c climate) ground() art.Ground {
	level, warmth := c.level(), c.warmth+c.growth*.07
	switch {
	case level < deepLevel:
		return art.Deep
	case level < 0:
		return art.Water
	case warmth < -.46:
		return art.Snow
	case level < beachLevel:
		return art.Sand
	case warmth < -.3:
		return art.Heath
	case warmth > .33:
		return art.Autumn
	case c.growth > woodsLevel:
		return art.Woods
	}
	return art.Meadow
}

// wild reports whether a corner is dry land well away from cities and roads.
func (d *Demo) wild(col, row int64) bool {
	town := d.cityAt(col, row)
	if town.distance(col, row) < 14 || abs(row-d.eastRoad(town, col)) < 10 || abs(col-d.southRoad(town, row)) < 10 {
		return false
	}
	return d.sample(float64(col), float64(row)).level() > .22
}
