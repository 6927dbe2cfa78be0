package assets

import (
	"math"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world"
)

// site is a clearing in the wilds with something in it.
type site struct {
	what     siteType
	id       world.ID
	rng      noise.RNG
	col, row int64
}

type siteType uint8

const (
	noSite siteType = iota
	denSite
	campSite
	stonesSite
	villageSite
)

// siteMargin keeps a clearing inside its own square, in tiles.
const siteMargin = 10

func (d *Demo) site(x, y int64) (site, bool) {
	rng := d.rng[streamSites].At(x, y)
	s := site{what: noise.Pick(&rng, noSite, noSite, noSite, denSite, denSite, denSite, campSite, stonesSite)}
	s.col = x*siteTiles + int64(rng.Between(siteMargin, siteTiles-siteMargin))
	s.row = y*siteTiles + int64(rng.Between(siteMargin, siteTiles-siteMargin))
	corners := [][2]int64{{0, -4}, {-4, 3}, {4, 3}}
	if s.what == noSite {
		if rng.N(2) > 0 {
			return site{}, false
		}
		s.what, s.col, s.row = villageSite, x*siteTiles+siteTiles/2, y*siteTiles+siteTiles/2
		corners = append(corners, [2]int64{0, -10}, [2]int64{-11, 0}, [2]int64{11, 0}, [2]int64{0, 7})
	}
	for _, off := range corners {
		if !d.wild(s.col+off[0], s.row+off[1]) {
			return site{}, false
		}
	}
	s.id, s.rng = d.idAt(streamSites, x, y), rng
	return s, true
}

func (s *site) within(col, row, radius int64) bool {
	dx, dy := col-s.col, row-s.row-1
	return s.what != noSite && abs(dx) <= radius && abs(dy) <= radius && dx*dx+dy*dy <= radius*radius+1
}

// clears reports whether the site keeps trees off a corner.
func (s *site) clears(col, row int64) bool {
	return s.within(col, row, 7) || s.what == villageSite && s.within(col, row+1, villageRadius)
}

// trodden reports whether the site has worn a corner bare.
func (s *site) trodden(col, row int64) bool { return s.what != stonesSite && s.within(col, row, 2) }

func (s *site) spec() world.Spec {
	spec := world.Spec{ID: s.id, Kind: Landmark, Pos: cornerPos(s.col, s.row)}
	rng := s.rng
	switch s.what {
	case denSite:
		spec.Kind, spec.Name = Den, denName(&rng)
	case villageSite:
		spec.Kind, spec.Name = Village, villageName(&rng)
	case campSite:
		spec.Name, spec.Look = personName(&rng)+"'s Camp", art.Campfire.Look(0)
	default:
		spec.Name, spec.Look = stonesName(&rng), art.Menhir.Look(2)
	}
	return spec
}

func (s *site) furnish(sc *groupBuilder) {
	switch s.what {
	case denSite:
		sc.put(Prop, art.Bones, -22, 20)
		sc.put(Prop, art.Bones, 18, 34)
		sc.chest(46, 4, 80)
	case campSite:
		sc.put(Prop, art.Tent, -30, -18)
		sc.put(Prop, art.Stump, 24, 8)
		sc.put(Prop, art.Crate, 20, -24)
		sc.chest(38, -20, 30)
		sc.add(noise.Pick(&sc.rng, Bread, Cheese, Potion), -18, 16, nil)
	default:
		for i := range 7 {
			sin, cos := math.Sincos(float64(i) * 2 * math.Pi / 7)
			sc.add(Prop, math.Round(62*sin), math.Round(4-48*cos), art.Menhir.Look(i%2))
		}
		sc.add(Crystal, 0, 18, nil)
	}
}
