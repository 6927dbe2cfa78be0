package atlas

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"
	"sort"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// leastChunkPixels is how finely a chunk is painted before it is shrunk. Tiles of
// less than a pixel would otherwise leave the ground beneath showing through.
const leastChunkPixels = 32

// painter turns readings into digests, on the world's workers.
type painter struct {
	w      *world.World
	opts   Options
	thumbs *thumbs
	hidden atomic.Pointer[[]string]
	// locations has whether a kind is a scripts.Location, once the world's goroutine has found out.
	locations sync.Map
	failed    atomic.Bool // a read has
	canvases  sync.Pool   // of clear pixels
}

// digest is what a page needs of a group.
type digest struct {
	marks     []mark
	landmarks []Landmark
	// owners are the items that may have contents to paint.
	owners   []world.StackItem
	reaching []world.GroupKey
	bytes    int
	failed   bool
	warnings []error
}

// mark is one thing to draw on a page: a chunk's ground, all that stands on that, or a single item or tile.
type mark struct {
	sprite
	band band
	y    float64 // orders the single ones of a band
}

// band is a place in the order of drawing.
type band struct {
	layer int32
	pass  pass
}

type pass uint8

const (
	groundPass pass = iota
	standingPass
	singlePass
)

func (b band) compare(c band) int {
	return cmp.Or(cmp.Compare(b.layer, c.layer), cmp.Compare(b.pass, c.pass))
}

func compareMarks(a, b *mark) int { return cmp.Or(a.band.compare(b.band), cmp.Compare(a.y, b.y)) }

func newPainter(w *world.World, opts Options) *painter {
	source := w.Source()
	p := &painter{w: w, opts: opts, thumbs: newThumbs(opts.MaxBytes/8, func(name string) tile.Set {
		if own := opts.Tilesets[name]; own != nil {
			return own
		}
		return source.Tileset(name)
	})}
	p.hidden.Store(new([]string))
	return p
}

func (p *painter) paints(kind string) bool { return p.opts.Items == nil || p.opts.Items(kind) }

func (p *painter) reads(kind string) bool {
	return p.paints(kind) || slices.Contains(p.opts.Landmarks, kind)
}

func (p *painter) digest(l layout, r world.Reading) (d digest) {
	d.failed, d.reaching = r.Err != nil, r.Reaching
	if d.failed && !p.failed.Swap(true) {
		d.warnings = append(d.warnings, fmt.Errorf("the atlas lacks some land: %w", r.Err))
	}
	hasGround := r.Group.Class == wigroup.Chunk && r.Group.Level == 0
	grain := l.grain
	if hasGround {
		grain = min(grain, l.chunk/leastChunkPixels)
	}
	items := p.itemMarks(&d, r, grain)
	if hasGround {
		p.paintChunk(&d, l, r, items)
	} else {
		d.marks = slices.Clone(items)
	}
	if hasGround && l.stride() > 1 { // they would be those of a few chunks only
		d.landmarks, d.owners, d.reaching = nil, nil, nil
	}
	d.bytes = d.size()
	return d
}

func (d *digest) size() int {
	size := len(d.marks)*int(unsafe.Sizeof(mark{})) + len(d.landmarks)*int(unsafe.Sizeof(Landmark{}))
	size += len(d.reaching) * int(unsafe.Sizeof(world.GroupKey{}))
	counted := make(map[*image.RGBA]bool)
	for i := range d.marks {
		if img := d.marks[i].image; !counted[img] {
			counted[img] = true
			size += len(img.Pix) + int(unsafe.Sizeof(*img))
		}
	}
	return size
}

// itemMarks returns the marks of a group's items in drawing order, and notes its landmarks and places.
func (p *painter) itemMarks(d *digest, r world.Reading, grain float64) []mark {
	marks := make([]mark, 0, len(r.Items))
	for i := range r.Items {
		item := &r.Items[i]
		look := p.w.LookOf(*item)
		if slices.Contains(p.opts.Landmarks, item.Kind) {
			d.landmarks = append(d.landmarks, Landmark{item.ID, item.Kind, cmp.Or(item.Name.String(), item.Kind), item.Pos, look})
		}
		if is, known := p.locations.Load(item.Kind); !known || is.(bool) {
			d.owners = append(d.owners, *item)
		}
		if !p.paints(item.Kind) || look.Tile.IsZero() || look.Fade >= 1 {
			continue
		}
		if picture := p.thumbs.picture(look.Tile, &d.warnings); picture != nil {
			s := p.thumbs.sprite(picture, picture.OnItem(&look, item.Pos.Vec()), grain, faded(opaque, look.Fade))
			marks = append(marks, mark{s, band{look.Layer, singlePass}, item.Pos.Y})
		}
	}
	sort.SliceStable(marks, func(i, j int) bool { return compareMarks(&marks[i], &marks[j]) < 0 })
	return marks
}

// paintChunk paints what stands on a chunk of level 0 apart from its ground, so that its trees lie over its neighbours' ground.
func (p *painter) paintChunk(d *digest, l layout, r world.Reading, items []mark) {
	const few = 24 // items that are worth sorting among those of the chunks around
	if len(r.Tiles)+len(items) == 0 {
		return
	}
	bounds := l.boundsOf(r.Group)
	c := p.newCanvas(l, bounds)
	defer p.canvases.Put(c)
	sampled, singly, hidden := l.stride() > 1, len(items) <= few && c.shrink == 1, *p.hidden.Load()
	drawItemsBelow := func(layer int64) {
		for ; len(items) > 0 && int64(items[0].band.layer) < layer; items = items[1:] {
			if c.band.pass == groundPass && !sampled {
				c.flush()
				c.band.pass = standingPass
			}
			if singly {
				c.marks = append(c.marks, items[0])
			} else {
				c.draw(&items[0])
			}
		}
	}
	for _, patch := range r.Tiles {
		if !patch.Layer.Hidden && !slices.Contains(hidden, patch.Layer.Name) {
			drawItemsBelow(int64(patch.Layer.Order))
			p.paintPatch(d, c, patch)
		}
	}
	drawItemsBelow(math.MaxInt64)
	c.flush()
	d.marks, c.marks = c.marks, nil
	if sampled && len(d.marks) > 0 {
		side := l.chunk * l.stride()
		block := worlditem.XYWH(math.Floor(bounds.Center().X/side)*side, math.Floor(bounds.Center().Y/side)*side, side, side)
		d.marks[0].sprite = stamp(d.marks[0].image, block)
	}
}

func (p *painter) paintPatch(d *digest, c *canvas, patch tile.Patch) {
	l, tint, grain := patch.Layer, opaque, c.grain
	if l.Tint != (color.NRGBA{}) {
		tint = premultiplied(l.Tint)
	}
	tint = faded(tint, l.Fade)
	if l.Grid.Layout != tile.Orthogonal {
		grain /= 4 // the blurred edges of diamonds would not add up to solid ground
	}
	var last worlditem.Tile
	var picture *picture
	for _, cell := range patch.Cells {
		if cell.Tile.IsZero() {
			c.fillCell(l, cell, times(faded(tint, cell.Fade), premultiplied(l.Palette[cell.Value])))
			continue
		}
		if cell.Tile != last {
			last, picture = cell.Tile, p.thumbs.picture(cell.Tile, &d.warnings)
		}
		if picture != nil {
			s := p.thumbs.sprite(picture, picture.InCell(l.Grid, cell), grain, faded(tint, cell.Fade))
			s.isTile = true
			c.draw(&mark{s, band{l.Order, singlePass}, s.box.Max.Y})
		}
	}
}
