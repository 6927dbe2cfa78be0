package assets

import (
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
)

// district fills the group of the District whose banner stands at a corner.
func (d *Demo) district(s *groupBuilder, col, row int64) {
	town := d.cityAt(col, row)
	if col == town.col {
		s.origin = cornerPos(town.col, town.row)
		furnishMarket(s, d.streetTree(town.col, town.row))
		return
	}
	resident := s.rng.N(len(people))
	for j, lotRow := range lotRows {
		for i := range lotsAcross {
			if (lotCol(i) < 0) == (col < town.col) && (lotRow < 0) == (row < town.row) {
				resident += 5
				d.furnishLot(s, town.use(i, j), town.col+lotCol(i), town.row+lotRow, people[resident%len(people)])
			}
		}
	}
}

// streetTree returns the ornamental tree that suits the climate.
func (d *Demo) streetTree(col, row int64) art.Sprite {
	switch d.sample(float64(col), float64(row)).ground() {
	case art.Snow:
		return art.SnowPine
	case art.Heath:
		return art.Pine
	case art.Autumn:
		return art.Maple
	}
	return art.Cherry
}

func furnishMarket(s *groupBuilder, tree art.Sprite) {
	cloth := s.rng.N(art.Stall.Variants())
	for i, at := range [...][2]float64{{-76, -44}, {76, -44}, {-92, 72}, {92, 72}} {
		s.add(Prop, at[0], at[1], art.Stall.Look(cloth+i))
	}
	s.add(Merchant, 44, -34, nil).Name = personName(&s.rng) + " the Merchant"
	s.chest(-42, -52, 40)
	s.add(Bread, -84, -30, nil)
	s.add(Apple, 60, 78, nil)
	for _, side := range [...]float64{-1, 1} {
		s.put(Prop, art.Crate, side*110, -42)
		s.put(Prop, art.Barrel, side*124, -36)
		s.put(Prop, art.Barrel, side*124, 66)
		s.put(Prop, art.Bench, side*64, -92)
		s.put(Prop, art.Planter, side*36, -96)
		s.put(Prop, art.Planter, side*148, -26)
		s.put(Prop, art.Lamp, side*48, 104)
		s.put(Prop, art.Lamp, side*48, -112)
		s.put(Tree, tree, side*136, -96)
		s.put(Tree, tree, side*92, -124)
		s.put(Tree, tree, side*138, 124)
		s.add(Bush, side*84, 132, art.Bush.Look(art.BushRose))
		s.put(Villager, art.Villager, side*70+s.jitter(20), 14+s.jitter(8))
	}
	s.put(Prop, art.Bunting, 0, -112)
	s.put(Prop, art.Bunting, 0, 104)
	s.add(Cat, -44, 56, nil)
}

// furnishLot builds on the lot whose doorstep is at a corner.
func (d *Demo) furnishLot(s *groupBuilder, use lotUse, col, row int64, resident string) {
	s.origin = cornerPos(col, row)
	switch use {
	case houseLot:
		s.add(House, 0, 0, art.House.Look(d.houseVariant(col, row))).Name = resident + "'s House"
		if s.rng.N(3) == 0 {
			s.put(Villager, art.Villager, s.jitter(30), 40)
		}
	case fieldLot:
		furnishField(s)
	case orchardLot:
		for _, at := range [...][2]float64{{-36, -60}, {8, -66}, {42, -44}, {-14, -22}, {28, -4}} {
			s.put(Tree, art.AppleTree, at[0], at[1])
		}
		s.add(Apple, -34, -8, nil)
		s.add(Apple, 10, -40, nil)
	case pastureLot:
		furnishPasture(s)
	case gardenLot:
		s.put(Tree, d.streetTree(col, row), -30, -52)
		s.put(Prop, art.Well, 18, -34)
		s.put(Prop, art.Bench, -26, -14)
		s.add(Bush, 44, -62, art.Bush.Look(art.BushRose))
		for range 7 {
			s.put(Plant, art.Flowers, s.jitter(48), s.jitter(36)-30)
		}
		s.add(Hen, 10, -6, nil)
	}
}

func furnishField(s *groupBuilder) {
	crop := s.rng.N(art.Crop.Variants())
	for n := range 25 {
		x, y := float64(n%5*14-28), float64(n/5*14-73)
		switch {
		case n == 12:
			s.put(Prop, art.Scarecrow, x, y)
		case n >= 20 && n%2 == 1:
			s.add(Carrot, x, y, nil)
		default:
			s.add(Crop, x, y, art.Crop.Look(crop))
		}
	}
	s.put(Prop, noise.Pick(&s.rng, art.Haystack, art.Crate), 50, -4)
}

func furnishPasture(s *groupBuilder) {
	const span = art.FenceSpan
	for i := range 6 {
		x := float64(i*span - 40)
		s.put(Prop, art.Fence, x, -5*span)
		if i != 2 { // the gate
			s.put(Prop, art.Fence, x, 0)
		}
	}
	for j := range 5 {
		s.put(Prop, art.FenceSide, -48, float64(-j*span-span/2))
		s.put(Prop, art.FenceSide, 48, float64(-j*span-span/2))
	}
	s.put(Prop, art.Haystack, 30, -66)
	for _, at := range [...][2]float64{{-16, -50}, {14, -36}, {-10, -26}} {
		s.add(Sheep, at[0], at[1], nil)
	}
}
