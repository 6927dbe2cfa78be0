package assets

import (
	"image/color"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
)

// MaxPlacesSide is the widest and tallest area that Places searches.
const MaxPlacesSide = 1 << 18

// Place is somewhere worth going.
type Place struct {
	Name string
	// Kind is City or Den, and ID is that item's.
	Kind string
	ID   world.ID
	// Pos is a free spot just in front of it.
	Pos world.Pos
}

// Places returns the cities in an area and then its dens, each row by row.
// Of an area larger than MaxPlacesSide it searches the middle.
func (d *Demo) Places(area world.Rect) []Place {
	mid := area.Center()
	if !onLand(mid) {
		return nil
	}
	const half = MaxPlacesSide / 2
	area.Min = world.Vec{X: max(area.Min.X, mid.X-half), Y: max(area.Min.Y, mid.Y-half)}
	area.Max = world.Vec{X: min(area.Max.X, mid.X+half), Y: min(area.Max.Y, mid.Y+half)}
	var places []Place
	add := func(spec world.Spec, at world.Pos) {
		if area.Contains(at.Vec()) {
			places = append(places, Place{spec.Name, spec.Kind, spec.ID, at})
		}
	}
	for x, y := range cells(area, regionTiles) {
		c := d.city(x, y)
		add(c.spec(), c.arrival())
	}
	for x, y := range cells(area, siteTiles) {
		if s, _ := d.site(x, y); s.what == denSite {
			add(s.spec(), cornerPos(s.col, s.row+3))
		}
	}
	return places
}

var (
	mapRoof   = color.NRGBA{R: 0xc4, G: 0x58, B: 0x48, A: 0xff}
	mapTrees  = color.NRGBA{R: 0x35, G: 0x74, B: 0x46, A: 0xff}
	mapMaples = color.NRGBA{R: 0xcf, G: 0x7a, B: 0x38, A: 0xff}
	mapFirs   = color.NRGBA{R: 0xa9, G: 0xc4, B: 0xc6, A: 0xff}
)

// MapColor returns the colour of a point as seen from far above.
func (d *Demo) MapColor(x, y float64) color.NRGBA {
	if !onLand(world.Vec{X: x, Y: y}) {
		return art.Deep.Color()
	}
	col, row := cornerAt(x, y)
	town := d.cityAt(col, row)
	if g, ok := town.ground(col, row); ok {
		return g.Color()
	}
	if town.underRoof(col, row) {
		return mapRoof
	}
	// Roads are drawn wider than life, so that a coarse map does not break them.
	if abs(row-d.eastRoad(town, col)) <= 1 || abs(col-d.southRoad(town, row)) <= 1 {
		return art.Road.Color()
	}
	c := d.sample(x/tileSize, y/tileSize)
	switch g := c.ground(); {
	case g <= art.Sand || c.growth < woodsLevel+.08:
		return g.Color()
	case g == art.Autumn:
		return mapMaples
	case g == art.Snow:
		return mapFirs
	}
	return mapTrees
}
