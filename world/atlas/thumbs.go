package atlas

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"sync"
	"sync/atomic"

	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// maxThumbSide bounds a thumbnail, in pixels.
	maxThumbSide = 256
	// pictureBytes is about what remembering a tile costs, besides its thumbnails.
	pictureBytes = 512
)

// thumbs keeps tiles' pictures at the sizes that they are painted at. The workers share it.
type thumbs struct {
	tileset func(name string) tile.Set
	limit   int // in bytes; past it everything is forgotten
	bytes   atomic.Int64

	mu       sync.Mutex
	pictures map[worlditem.Tile]*picture // nil for one that cannot be had
}

type picture struct {
	tile.Picture
	// shrunk has it at half the size for each index.
	shrunk [16]atomic.Pointer[image.RGBA]
}

func newThumbs(limit int, tileset func(string) tile.Set) *thumbs {
	return &thumbs{tileset: tileset, limit: limit, pictures: make(map[worlditem.Tile]*picture)}
}

func (t *thumbs) size() int { return min(int(t.bytes.Load()), t.limit) }

// picture returns a tile's, or nil. If it is the first to find that it cannot be had, it adds a warning.
func (t *thumbs) picture(of worlditem.Tile, warnings *[]error) *picture {
	of.Flip = 0
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.bytes.Load() > int64(t.limit) {
		clear(t.pictures)
		t.bytes.Store(0)
	}
	p, known := t.pictures[of]
	if !known {
		var err error
		if p, err = t.load(of); err != nil {
			*warnings = append(*warnings, fmt.Errorf("the atlas leaves out some of tileset %.80q: %w", of.Set, err))
		}
		t.pictures[of] = p
		t.bytes.Add(pictureBytes)
	}
	return p
}

func (t *thumbs) load(of worlditem.Tile) (*picture, error) {
	set := t.tileset(of.Set)
	if set == nil {
		return nil, nil // the game may draw those items itself
	}
	p, err := set.Picture(of.Index)
	if err == nil && len(p.Frames) > 0 {
		p, err = set.Picture(p.Frames[0].Index)
	}
	if err != nil {
		return nil, err
	}
	if _, onGPU := p.Sheet.(interface{ ReadPixels([]byte) }); onGPU || p.Box().Empty() {
		return nil, nil
	}
	return &picture{Picture: p}, nil
}

// sprite returns a picture as m places it, with about one pixel to each grain of the world.
func (t *thumbs) sprite(p *picture, m f64.Aff3, grain float64, tint color.RGBA) sprite {
	box := p.Box()
	size := box.Size()
	ideal := max(grain/geom.Zoom(m), 2*max(size.X, size.Y)/(maxThumbSide+1))
	_, exp := math.Frexp(ideal)
	halvings := min(max(exp-1, 0), len(p.shrunk)-1)
	img := p.shrunk[halvings].Load()
	if img == nil {
		img = p.shrink(float64(int(1) << halvings))
		p.shrunk[halvings].Store(img)
		t.bytes.Add(int64(len(img.Pix)))
	}
	return sprite{image: img, toWorld: geom.Then(stretch(img.Rect, box), m), box: geom.Around(box, m), tint: tint}
}

// shrink returns the picture with one pixel for each square of a side.
func (p *picture) shrink(side float64) *image.RGBA {
	size := p.Box().Size()
	pixels := func(length float64) int { return int(min(math.Ceil(length/side), maxThumbSide)) }
	img := image.NewRGBA(image.Rect(0, 0, pixels(size.X), pixels(size.Y)))
	const mostSamples = 1 << 12 // unless it has more pixels than that
	across := int(max(min(side, math.Sqrt(mostSamples/float64(len(img.Pix)/4))), 1))
	toBox, step := stretch(img.Rect, p.Box()), 1/float64(across)
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			var sum total
			for i := range across * across {
				sum.add(p.at(geom.Apply(toBox, world.Vec{X: float64(x) + (float64(i%across)+.5)*step, Y: float64(y) + (float64(i/across)+.5)*step})))
			}
			img.SetRGBA(x, y, sum.mean())
		}
	}
	return img
}

// at returns the colour of a point of the picture's Box.
func (p *picture) at(v world.Vec) color.RGBA {
	if p.Size == (world.Vec{}) {
		return p.pixel(float64(p.Rect.Min.X)+v.X, float64(p.Rect.Min.Y)+v.Y)
	}
	var pix [4]uint8
	for _, piece := range p.Pieces {
		switch from, to := piece.From, piece.To; {
		case !to.Contains(v):
		case from.Empty():
			over(pix[:], premultiplied(piece.Color))
		default:
			over(pix[:], p.pixel(from.Min.X+(v.X-to.Min.X)*from.Size().X/to.Size().X, from.Min.Y+(v.Y-to.Min.Y)*from.Size().Y/to.Size().Y))
		}
	}
	return color.RGBA{pix[0], pix[1], pix[2], pix[3]}
}

func (p *picture) pixel(x, y float64) color.RGBA {
	at := image.Pt(int(math.Floor(x)), int(math.Floor(y)))
	if p.Sheet == nil || !at.In(p.Sheet.Bounds()) {
		return color.RGBA{}
	}
	var r, g, b, a uint32
	if quick, ok := p.Sheet.(image.RGBA64Image); ok {
		r, g, b, a = quick.RGBA64At(at.X, at.Y).RGBA()
	} else {
		r, g, b, a = p.Sheet.At(at.X, at.Y).RGBA()
	}
	return color.RGBA{uint8(r >> 8), uint8(g >> 8), uint8(b >> 8), uint8(a >> 8)}
}
