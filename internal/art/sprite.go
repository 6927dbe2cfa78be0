// Package art paints the demo world's pixel art and serves it as a tileset.
// Everything is drawn by code or from pixmaps in these files; nothing is loaded.
package art

import (
	"image"
	"time"

	"github.com/hinterland/hinterland/worlditem"
)

// SetName is the tileset's name in every Tile of this package.
const SetName = "demo"

// TileSize is the side of a ground tile, in pixels and world units.
const TileSize = 16

// The layers that sprites are drawn on, above the ground's.
const (
	LayerFloor    = 10 + iota // rooms
	LayerFlat                 // rugs, flowers and whatever else is walked over
	LayerStanding             // sorted by y
	LayerAbove                // smoke and bunting
)

// Sprite is a family of pictures, told apart by a variant number.
type Sprite int32

// The sprites. Profiles hold these numbers, so new ones go at the end.
const (
	groundFill Sprite = iota
	groundEdge
	bridge
	Ripple

	Oak
	Maple
	Cherry
	AppleTree
	Pine
	SnowPine
	Bush
	Rock
	Stump
	Flowers
	Grass
	Fern
	Heather
	Leaves
	Pebbles
	Reeds
	LilyPad
	Den
	Bones
	Menhir
	Tent
	Campfire

	House
	Room
	Smoke
	Fountain
	Stall
	Bunting
	Banner
	Lamp
	Bench
	Barrel
	Crate
	Well
	Fence
	FenceSide
	Crop
	Scarecrow
	Haystack
	Planter

	Bed
	Table
	Stool
	Shelf
	Hearth
	Rug
	PotPlant
	Chest

	Bread
	Cheese
	Apple
	Carrot
	Mushroom
	Shell
	Crystal
	Potion
	Book
	Relic
	Coin

	Hero
	Merchant
	Villager
	Wolf
	Rabbit
	Sheep
	Hen
	Cat

	Boat
	Foam
	Wall
	Pit

	Ruin
	Ash
	Wagon
	Spice
	Silk
	Sprout
	spriteCount
)

// design says how to paint a sprite. A tile index is the sprite, shifted left
// by pictureBits, plus variant*frames + frame.
type design struct {
	box      image.Rectangle // relative to where it stands
	solid    image.Rectangle // the part that cannot be walked through
	layer    int32           // 0 means LayerStanding
	variants int             // 0 means 1
	frames   int             // 0 means 1
	pace     time.Duration   // of a frame, if the frames play by themselves
	paint    func(c *canvas, variant, frame int)
}

const pictureBits = 10

// stand returns a box w wide that reaches up above the origin and down below it.
func stand(w, up, down int) image.Rectangle { return image.Rect(-w/2, -up, w/2, down) }

var designs = gather(groundDesigns, natureDesigns, houseDesigns, townDesigns, furnitureDesigns, thingDesigns, figureDesigns, boatDesigns, worksDesigns, ruinDesigns, caravanDesigns)

func gather(families ...map[Sprite]design) (all [spriteCount]design) {
	for _, family := range families {
		for s, d := range family {
			d.variants, d.frames = max(d.variants, 1), max(d.frames, 1)
			if d.layer == 0 {
				d.layer = LayerStanding
			}
			all[s] = d
		}
	}
	return all
}

// looks holds every variant's Look, so that items share them.
var looks = func() (all [spriteCount][]worlditem.Look) {
	for s := Oak; s < spriteCount; s++ {
		d := &designs[s]
		for v := range d.variants {
			all[s] = append(all[s], worlditem.Look{Bounds: toRect(d.box), Layer: d.layer, Tile: s.Tile(v)})
		}
	}
	return all
}()

func toRect(r image.Rectangle) worlditem.Rect {
	return worlditem.XYWH(float64(r.Min.X), float64(r.Min.Y), float64(r.Dx()), float64(r.Dy()))
}

// Variants returns how many variants s has.
func (s Sprite) Variants() int { return designs[s].variants }

// Tile returns the first frame of a variant, which wraps round.
func (s Sprite) Tile(variant int) worlditem.Tile {
	d := &designs[s]
	return s.picture(variant % d.variants * d.frames)
}

func (s Sprite) picture(n int) worlditem.Tile {
	return worlditem.Tile{Set: SetName, Index: int32(s)<<pictureBits | int32(n)}
}

// Look returns the shared Look of a variant, which wraps round.
func (s Sprite) Look(variant int) *worlditem.Look { return &looks[s][variant%len(looks[s])] }

// Identify returns the sprite and variant that a tile shows, if it is of this set.
func Identify(t worlditem.Tile) (s Sprite, variant int, ok bool) {
	s = Sprite(t.Index >> pictureBits)
	if t.Set != SetName || s < 0 || s >= spriteCount {
		return 0, 0, false
	}
	variant = int(t.Index&(1<<pictureBits-1)) / designs[s].frames
	return s, variant, variant < designs[s].variants
}

// Solid returns the part of a thing that cannot be walked through, relative to
// its position. It is empty for most small things; for houses, see PlanOf.
func Solid(t worlditem.Tile) worlditem.Rect {
	if s, _, ok := Identify(t); ok {
		return toRect(designs[s].solid)
	}
	return worlditem.Rect{}
}
