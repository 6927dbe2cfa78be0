package assets

import (
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
)

// villageRadius is that of a village's clearing, in tiles.
const villageRadius = 13

// cottages are where a village's houses stand, from its well.
var cottages = [...]world.Vec{{X: -112, Y: 16}, {Y: -64}, {X: 112, Y: 32}}

// BurntLayer names the content layer that is on while a village is burnt.
func BurntLayer(village world.ID) string { return "burnt " + village.String() }

// Burn is the action that sets fire to a village, or rebuilds it.
type Burn struct{ Rebuild bool }

// Green is the script of a village. All its state is in its content layer.
type Green struct{}

func (*Green) burn(ctx *world.Ctx, b Burn) (burnt bool, err error) {
	return !b.Rebuild, ctx.World().SetContentLayer(BurntLayer(ctx.Item().ID()), !b.Rebuild)
}

func villageKind() world.Kind {
	return kind(Village, art.Well, siteRadius, scripts.Location{}.Script(), world.Script("green", Green{}, world.Action("burn", (*Green).burn)))
}

// furnishVillage makes both of a village's states. They are in one group, and so change in one frame.
func (d *Demo) furnishVillage(s *groupBuilder) {
	in := func(when string, add func()) {
		first := len(s.items)
		add()
		for i := range s.items[first:] {
			s.items[first+i].ContentLayer = when
		}
	}
	in("!"+BurntLayer(s.id), func() {
		for _, at := range cottages {
			variant := d.houseVariant(cornerAt(s.origin.X+at.X, s.origin.Y+at.Y))
			s.add(House, at.X, at.Y, art.House.Look(variant)).Name = personName(&s.rng) + "'s Cottage"
			s.put(Villager, art.Villager, at.X+s.jitter(16), at.Y+36)
		}
		s.put(Prop, art.Haystack, -56, 84)
		s.put(Hen, art.Hen, -20, 72)
		s.chest(40, 76, 20)
	})
	in(BurntLayer(s.id), func() {
		for i, at := range cottages {
			s.add(Prop, at.X, at.Y, art.Ruin.Look(i)).Name = "Ruin"
			s.put(Prop, art.Smoke, at.X+s.jitter(24), at.Y-30)
			s.put(Prop, art.Campfire, at.X+s.jitter(30), at.Y+10)
		}
		s.put(Prop, art.Bones, -52, 80)
		s.chest(64, -56, 90)
	})
}

// appendAshes appends the ground that a block has while its village is burnt.
func (b *block) appendAshes(patches []tile.Patch) []tile.Patch {
	s := &b.site
	if s.what != villageSite {
		return patches
	}
	p := tile.Patch{Layer: &tile.Layer{Name: "ashes", Order: 3, Grid: tileGrid, ContentLayer: BurntLayer(s.id)}}
	for n := range int64(blockTiles * blockTiles) {
		col, row := b.col+n%blockTiles, b.row+n/blockTiles
		rng := s.rng.At(col, row)
		if !s.within(col, row+1, villageRadius-1) {
			continue
		}
		variant := rng.N(art.AshVariants)
		if !s.within(col, row+1, int64(villageRadius-2-rng.N(3))) {
			variant += art.AshVariants
		}
		p.Cells = append(p.Cells, tile.Cell{Col: int32(col), Row: int32(row), Fill: tile.Fill{Tile: art.Ash.Tile(variant)}})
	}
	if len(p.Cells) == 0 {
		return patches
	}
	return append(patches, p)
}

func villageName(d *noise.RNG) string {
	return "Little " + noise.Pick(d, cityHeads...) + noise.Pick(d, cityTails...)
}
