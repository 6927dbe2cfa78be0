// Package assets is the explorer's demo world: an endless seeded land of
// lakes, woods and roads, with cities whose districts hold houses whose rooms
// hold furniture. It provides a world.Source and the kinds that bring it to life.
package assets

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// MaxDensity is the largest Options.Density.
	MaxDensity = 1000
	// Extent is how far the land reaches from the origin along each axis.
	// Past it, tile coordinates would not fit their 32 bits.
	Extent = 3e10
	// maxChunkSide bounds the chunks that are filled in full detail.
	maxChunkSide = 1 << 14
)

// Options choose a demo world.
type Options struct {
	Seed uint64
	// Density multiplies the small plants, of which there are about 25 to a
	// square of 256 pixels. Zero means 1.
	Density float64
	// Caravans adds those that travel between the cities. They are the only items that move while they are not Active.
	Caravans bool
}

// Demo is the demo world's Source. It is safe to use from several goroutines.
type Demo struct {
	opts  Options
	atlas func() *art.Atlas
	// rng and ids hold the random numbers and the base ID of each stream.
	rng [streamCount]noise.RNG
	ids [streamCount]world.ID
}

// stream names one use of randomness, so that no two uses are correlated.
type stream int

const (
	streamHeight stream = iota
	streamRiver
	streamWarmth
	streamGrowth
	streamTiles
	streamCities
	streamSites
	streamHouses
	streamScenery
	streamPlants
	streamAnimals
	streamBoats
	streamCount
)

// New returns the world that opts choose. Describe reports bad options.
func New(opts Options) *Demo {
	if opts.Density == 0 {
		opts.Density = 1
	}
	d := &Demo{opts: opts, atlas: sync.OnceValue(art.Paint)}
	for t := range streamCount {
		d.rng[t] = noise.RNG(opts.Seed).Fork(uint64(t))
		d.ids[t] = worlditem.AuthoredID(fmt.Sprintf("demo/%d/%d", opts.Seed, t))
	}
	return d
}

// idAt returns the ID of what a stream places at a point of its lattice.
func (d *Demo) idAt(t stream, x, y int64) world.ID { return d.ids[t].Sub(uint64(x)).Sub(uint64(y)) }

// Describe implements world.Source.
func (d *Demo) Describe(context.Context) (world.Info, error) {
	if !(d.opts.Density > 0 && d.opts.Density <= MaxDensity) {
		return world.Info{}, fmt.Errorf("demo density %g is not a number from 0 to %d", d.opts.Density, MaxDensity)
	}
	id := fmt.Sprintf("demo/seed=%d", d.opts.Seed)
	if d.opts.Density != 1 {
		id += fmt.Sprintf("/density=%g", d.opts.Density)
	}
	return world.Info{
		ID:         id,
		Revision:   fmt.Sprint("4/", d.opts.Caravans), // raise it with any change to the items
		Title:      fmt.Sprintf("Demo world, seed %d", d.opts.Seed),
		Start:      d.city(0, 0).arrival(),
		TileLayers: []*tile.Layer{worksLayer},
		Background: art.Deep.Color(),
	}, nil
}

// Tileset implements world.Source. The first call paints the art.
func (d *Demo) Tileset(name string) tile.Set {
	if name != art.SetName {
		return nil
	}
	return d.atlas()
}

// Load implements world.Source.
func (d *Demo) Load(_ context.Context, req world.Request) (world.Content, error) {
	switch req.Group.Class {
	case wigroup.Chunk:
		return d.chunk(req)
	case wigroup.Child:
		return world.Content{Items: d.children(req.Owner, req.Group.Name)}, nil
	}
	return world.Content{}, nil
}

func (d *Demo) chunk(req world.Request) (content world.Content, err error) {
	area := req.Bounds
	if req.Space != "" || !onLand(area.Min) || !onLand(area.Max) {
		return content, nil
	}
	detailed := req.TakesTiles() || req.Takes(Tree, 0) || req.Takes(Plant, 0) || req.Takes(Boat, 0)
	if side := max(area.Size().X, area.Size().Y); detailed && side > maxChunkSide {
		return content, fmt.Errorf("the demo world fills chunks up to %d wide; %v is %g", maxChunkSide, req.Group, side)
	}
	if detailed {
		d.fillBlocks(&content, req)
	}
	if req.Takes(City, 0) {
		for x, y := range cells(area, regionTiles) {
			content.Items = appendInside(content.Items, area, d.city(x, y).spec())
		}
	}
	if req.Takes(Den, 0) {
		for x, y := range cells(area, siteTiles) {
			if s, ok := d.site(x, y); ok {
				content.Items = appendInside(content.Items, area, s.spec())
			}
		}
	}
	if req.Takes(Rabbit, 0) {
		for x, y := range cells(area, siteTiles) {
			content.Items = d.wildlife(content.Items, area, x, y)
		}
	}
	return content, nil
}

// children returns the content of one of an item's groups. Where the owner
// stands says which it is, so owners need no properties.
func (d *Demo) children(owner world.Owner, group string) []world.Spec {
	if !owner.ID.Authored() || !onLand(owner.Pos.Vec()) {
		return nil
	}
	col, row := cornerAt(owner.Pos.X, owner.Pos.Y)
	s := &groupBuilder{id: owner.ID, origin: owner.Pos, rng: d.rng[streamHouses].At(col, row)}
	switch {
	case owner.Kind == Boat && group == "":
		return passengerOf(owner)
	case owner.Kind == City && group == "":
		d.cityAt(col, row).districts(s)
		d.caravans(s, d.cityAt(col, row))
	case owner.Kind == District && group == "":
		d.district(s, col, row)
	case owner.Kind == House && group == scripts.Exterior:
		furnishYard(s, d.houseVariant(col, row))
	case owner.Kind == House && group == scripts.Interior:
		s.next = firstInteriorID
		furnishRoom(s, d.houseVariant(col, row))
	case owner.Kind == Village && group == "":
		d.furnishVillage(s)
	case (owner.Kind == Den || owner.Kind == Landmark) && group == "":
		if site, ok := d.site(floorDiv(col, siteTiles), floorDiv(row, siteTiles)); ok {
			site.furnish(s)
		}
	}
	return s.items
}

func onLand(v world.Vec) bool { return math.Abs(v.X) <= Extent && math.Abs(v.Y) <= Extent }

// appendInside appends spec if it stands in area.
func appendInside(items []world.Spec, area world.Rect, spec world.Spec) []world.Spec {
	if area.Contains(spec.Pos.Vec()) {
		return append(items, spec)
	}
	return items
}
