package assets

import (
	"slices"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/world"
)

const (
	plantsPerBlock = 30
	// A plot is a square of tiles with room for one tree.
	plotTiles = 2
)

// plants scatters flowers, grass and the like.
func (d *Demo) plants(items []world.Spec, b *block, area world.Rect) []world.Spec {
	rng, id := d.rng[streamPlants].At(b.x, b.y), d.idAt(streamPlants, b.x, b.y)
	count := int(plantsPerBlock * d.opts.Density)
	items = slices.Grow(items, count+b.expectedScenery())
	origin, petals := b.bounds().Min, rng.N(art.Flowers.Variants()/2)
	for n := range count {
		x, y := rng.N(blockTiles*tileSize), rng.N(blockTiles*tileSize)
		cellRNG := noise.RNG(rng.Next())
		if look := b.plantAt(x/tileSize, y/tileSize, petals, &cellRNG); look != nil {
			at := world.Pos{X: origin.X + float64(x), Y: origin.Y + float64(y)}
			items = appendInside(items, area, world.Spec{ID: id.Sub(uint64(n)), Kind: Plant, Pos: at, Look: look})
		}
	}
	return items
}

func (b *block) expectedScenery() int {
	return int(treeChance(b.climate[blockSamples/2][blockSamples/2])*64) + 8
}

// plantAt chooses what grows on a tile, or nil. Most of a block's flowers share their petals.
func (b *block) plantAt(i, j, petals int, cellRNG *noise.RNG) *world.Look {
	g, plain := b.plain(i, j)
	var sprite art.Sprite
	switch corners := b.corners(i, j); {
	case slices.Max(corners[:]) >= art.Soil, b.town.underRoof(b.col+int64(i), b.row+int64(j)):
		return nil
	case !plain && between(corners, art.Water, art.Water) != 0 && between(corners, art.Sand, art.Sand) != 0:
		sprite = art.Reeds
	case g == art.Water && plain && cellRNG.N(4) == 0:
		sprite = art.LilyPad
	case g.Wet(), (g == art.Sand || g == art.Snow) && cellRNG.N(3) > 0:
		return nil
	case g == art.Sand, g == art.Snow:
		sprite = art.Pebbles
	case g == art.Woods:
		sprite = noise.Pick(cellRNG, art.Fern, art.Fern, art.Grass)
	case g == art.Autumn:
		sprite = noise.Pick(cellRNG, art.Leaves, art.Leaves, art.Leaves, art.Grass)
	case g == art.Heath:
		sprite = noise.Pick(cellRNG, art.Heather, art.Heather, art.Heather, art.Pebbles)
	case cellRNG.N(3) == 0:
		return art.Flowers.Look(2*petals + cellRNG.N(2))
	default:
		sprite = noise.Pick(cellRNG, art.Grass, art.Grass, art.Grass, art.Flowers)
	}
	return anyLook(sprite, cellRNG)
}

func anyLook(s art.Sprite, cellRNG *noise.RNG) *world.Look { return s.Look(cellRNG.N(s.Variants())) }

// scenery places trees, rocks and things to gather, at most one to a plot.
func (d *Demo) scenery(items []world.Spec, b *block, area world.Rect) []world.Spec {
	rng, id := d.rng[streamScenery].At(b.x, b.y), d.idAt(streamScenery, b.x, b.y)
	const plots = blockTiles / plotTiles
	for n := range plots * plots {
		cellRNG := noise.RNG(rng.Next())
		x, y := n%plots*plotTiles*tileSize+cellRNG.Between(4, 27), n/plots*plotTiles*tileSize+cellRNG.Between(4, 27)
		i, j := x/tileSize, y/tileSize
		if !b.vacant(i, j) {
			continue
		}
		if kind, look := chooseScenery(b.ground[j][i], b.climateAt(i, j), &cellRNG); kind != "" {
			at := cornerPos(b.col, b.row).Add(float64(x), float64(y))
			items = appendInside(items, area, world.Spec{ID: id.Sub(uint64(n)), Kind: kind, Pos: at, Look: look})
		}
	}
	return items
}

// vacant reports whether a tree on a tile would be on dry land and in nobody's way.
func (b *block) vacant(i, j int) bool {
	col, row := b.col+int64(i), b.row+int64(j)
	below, beside := row-b.roadRow[i], col-b.roadCol[j]
	return between(b.corners(i, j), art.Sand, art.Snow) == 0b1111 &&
		(below < -2 || below > 4) && (beside < -3 || beside > 3) &&
		b.town.distance(col, row) > 0 && !b.site.clears(col, row)
}

func treeChance(c climate) float64 {
	return .025 + .66*noise.Step(woodsLevel-.06, woodsLevel+.22, c.growth)
}

func chooseScenery(g art.Ground, c climate, cellRNG *noise.RNG) (kind string, look *world.Look) {
	if g != art.Sand && cellRNG.Chance(treeChance(c)) {
		return Tree, anyLook(chooseTree(g, c, cellRNG), cellRNG)
	}
	roll := cellRNG.N(100)
	switch {
	case g == art.Sand && roll < 5:
		return Shell, nil
	case g == art.Snow && roll < 3:
		return Rock, art.Rock.Look(art.RockSnowy)
	case (g == art.Snow || g == art.Heath) && roll == 3 && cellRNG.N(2) == 0:
		return Crystal, nil
	case g == art.Sand, g == art.Snow:
		return "", nil
	case roll < 1, g == art.Heath && roll < 7:
		return Rock, art.Rock.Look(cellRNG.N(art.RockSnowy))
	case g == art.Autumn && roll < 5:
		return Bush, art.Bush.Look(art.BushRusset)
	case roll < 5, g == art.Woods && roll < 14:
		return Bush, art.Bush.Look(cellRNG.N(art.BushRusset))
	case c.growth > woodsLevel && roll < 20:
		return Mushroom, nil
	case c.growth > woodsLevel && roll < 23:
		return Tree, art.Stump.Look(0)
	}
	return "", nil
}

func chooseTree(g art.Ground, c climate, cellRNG *noise.RNG) art.Sprite {
	switch {
	case g == art.Snow:
		return art.SnowPine
	case cellRNG.Chance(1.08 - noise.Step(-.32, .02, c.warmth)):
		return art.Pine
	case cellRNG.Chance(noise.Step(.22, .38, c.warmth)):
		return art.Maple
	case g == art.Meadow && cellRNG.N(5) == 0:
		return art.Cherry
	}
	return art.Oak
}

// wildlife places the animals of one site's square.
func (d *Demo) wildlife(items []world.Spec, area world.Rect, x, y int64) []world.Spec {
	rng, id := d.rng[streamAnimals].At(x, y), d.idAt(streamAnimals, x, y)
	for n := range uint64(7) {
		col, row := x*siteTiles+int64(rng.N(siteTiles)), y*siteTiles+int64(rng.N(siteTiles))
		if d.wild(col, row) {
			items = appendInside(items, area, world.Spec{ID: id.Sub(n), Kind: Rabbit, Pos: cornerPos(col, row)})
		}
	}
	return items
}
