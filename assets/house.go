package assets

import (
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
)

// firstInteriorID keeps the IDs of a house's two groups apart.
const firstInteriorID = 1 << 16

// houseVariant returns the variant of art.House whose doorstep is at a corner.
func (d *Demo) houseVariant(col, row int64) int {
	rng := d.rng[streamHouses].Fork(1).At(col, row)
	style := rng.N(art.HouseStyles - 1)
	if d.sample(float64(col), float64(row)).ground() == art.Snow {
		style = art.HouseStyles - 1
	}
	return style*art.HouseSizes + rng.N(art.HouseSizes)
}

func furnishYard(s *groupBuilder, variant int) {
	plan := art.PlanOf(variant)
	side := noise.Pick(&s.rng, -1.0, 1)
	s.put(Prop, art.Smoke, plan.Chimney.X, plan.Chimney.Y)
	s.put(Prop, noise.Pick(&s.rng, art.Barrel, art.Crate, art.Planter, art.Bench), side*(plan.Walls.Max.X-14), 9)
	s.add(Bush, -side*(plan.Walls.Max.X-6), 8, art.Bush.Look(s.rng.N(art.BushRusset)))
	if s.rng.N(2) == 0 {
		s.put(Prop, art.Lamp, -side*18, 18)
	} else {
		s.put(Plant, art.Flowers, -side*22, 14)
	}
}

func furnishRoom(s *groupBuilder, variant int) {
	floor := art.PlanOf(variant).Floor
	left, right, back := floor.Min.X, floor.Max.X, floor.Min.Y
	s.add(Furniture, 0, 0, art.Room.Look(variant)).Name = "Room"
	s.add(Furniture, left+12, back+28, anyLook(art.Bed, &s.rng)).Name = "Bed"
	s.put(Furniture, art.Shelf, left+35, back+4)
	s.put(Furniture, art.Hearth, right-16, back+4)
	s.put(Furniture, art.Rug, -4, back+32)
	s.put(Furniture, art.Table, right-14, back+30)
	s.put(Furniture, art.Stool, right-14, back+54)
	if variant%art.HouseSizes > 0 {
		s.put(Furniture, art.PotPlant, left+52, back+6)
	}
	s.chest(left+11, back+52, 20)
	s.add(noise.Pick(&s.rng, Bread, Bread, Cheese), right-19, back+38, nil)
	s.add(noise.Pick(&s.rng, Apple, Potion, Book), right-8, back+39, nil)
}
