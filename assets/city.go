package assets

import (
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world"
)

// city is the town of one region: a market square at a crossroads, and four
// quarters of lots along three lanes. Its measures are in tiles from the middle.
type city struct {
	x, y     int64 // its region
	col, row int64
	rng      noise.RNG
	family   *world.ID
}

const (
	cityJitter = 32
	cityWest   = -28
	cityEast   = 28
	cityNorth  = -21
	citySouth  = 26
	lotPitch   = 8
	lotsAcross = 6
)

// lotRows holds where each row of lots has its doorsteps. A lane runs two corners below.
var lotRows = [...]int64{-14, -3, 9, 20}

// lotUse is what a lot is for.
type lotUse uint8

const (
	squareLot lotUse = iota // part of the market
	houseLot
	fieldLot
	orchardLot
	pastureLot
	gardenLot
)

func (d *Demo) city(x, y int64) city {
	rng := d.rng[streamCities].At(x, y)
	col := x*regionTiles + regionTiles/2 + int64(rng.Between(-cityJitter, cityJitter))
	row := y*regionTiles + regionTiles/2 + int64(rng.Between(-cityJitter, cityJitter))
	return city{x, y, col, row, rng, &d.ids[streamCities]}
}

// cityAt returns the city of the region that holds a corner.
func (d *Demo) cityAt(col, row int64) city {
	return d.city(floorDiv(col, regionTiles), floorDiv(row, regionTiles))
}

func (c city) name() string {
	return noise.Pick(&c.rng, cityHeads...) + noise.Pick(&c.rng, cityTails...)
}

// spec returns the City item, which is the fountain in its square.
func (c city) spec() world.Spec {
	return world.Spec{ID: c.family.Sub(uint64(c.x)).Sub(uint64(c.y)), Kind: City, Name: c.name(), Pos: cornerPos(c.col, c.row)}
}

// arrival is a free spot in the square.
func (c city) arrival() world.Pos { return cornerPos(c.col, c.row+2) }

// distance returns how many tiles a corner lies outside the city's limits.
func (c *city) distance(col, row int64) int64 {
	dx, dy := col-c.col, row-c.row
	return max(cityWest-dx, dx-cityEast, cityNorth-dy, dy-citySouth, 0)
}

// lotCol returns the middle of a column of lots. The high street parts the third from the fourth.
func lotCol(i int) int64 {
	if i < lotsAcross/2 {
		return int64(i)*lotPitch - 23
	}
	return int64(i)*lotPitch - 17
}

func (c *city) use(i, j int) lotUse {
	inner, middle := i == 2 || i == 3, j == 1 || j == 2
	rng := c.rng.At(int64(i), int64(j))
	switch {
	case inner && middle:
		return squareLot
	case inner, middle && (i == 1 || i == 4), rng.N(3) == 0:
		return houseLot
	}
	return noise.Pick(&rng, fieldLot, fieldLot, orchardLot, pastureLot, gardenLot)
}

// lotAt returns the use of the lot round a corner, and the corner's offset from its doorstep.
func (c *city) lotAt(col, row int64) (use lotUse, dx, dy int64) {
	dx, dy = col-c.col, row-c.row
	i := int(min(max(abs(dx)-3, 0)/lotPitch, 2)) + 3
	if dx < 0 {
		i = lotsAcross - 1 - i
	}
	j := 0
	for j < len(lotRows)-1 && dy > lotRows[j]+3 {
		j++
	}
	return c.use(i, j), dx - lotCol(i), dy - lotRows[j]
}

// ground returns the paving or soil at a corner, if the city has laid any.
func (c *city) ground(col, row int64) (art.Ground, bool) {
	if c.distance(col, row) > 0 {
		return 0, false
	}
	x, y := abs(col-c.col), abs(row-c.row)
	if x <= 1 || y <= 1 || x <= 9 && y <= 6 && x+y <= 13 {
		return art.Cobble, true
	}
	switch use, dx, dy := c.lotAt(col, row); {
	case dy >= 2 && dy <= 3 && x <= 25, use == houseLot && dx == 0 && dy >= 0 && dy < 2:
		return art.Road, true
	case use == fieldLot && abs(dx) <= 2 && dy >= -5 && dy <= -1:
		return art.Soil, true
	}
	return 0, false
}

// underRoof reports whether a tile is one that a house may cover.
func (c *city) underRoof(col, row int64) bool {
	if c.distance(col, row) > 0 {
		return false
	}
	use, dx, dy := c.lotAt(col, row)
	return use == houseLot && dx >= -4 && dx <= 3 && dy >= -6 && dy <= 0
}

// districts fills the city's group. Each District item is a banner.
func (c city) districts(s *groupBuilder) {
	s.add(District, 0, -5*tileSize, art.Banner.Look(0)).Name = "Market Square"
	first := s.rng.N(len(trades))
	for q, at := range [...][2]float64{{-11, -10}, {11, -10}, {-11, 10}, {11, 10}} {
		s.add(District, at[0]*tileSize, at[1]*tileSize, art.Banner.Look(q+1)).Name =
			trades[(first+q)%len(trades)] + " " + noise.Pick(&s.rng, "Row", "End", "Quarter", "Green")
	}
}
