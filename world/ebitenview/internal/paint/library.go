package paint

import (
	"fmt"
	"image"
	"image/color"
	"time"

	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// maxPictures bounds those remembered: a backdrop has one for every cell.
	maxPictures = 1 << 16
	// missingSize is the side of the stand-in for a picture that cannot be had.
	missingSize = 16
	// texelInset keeps rounding from sampling the picture next door on a sheet.
	texelInset = 1.0 / 256
)

// Picture is a tile's picture, ready to draw.
type Picture struct {
	tile.Picture
	parts  []part
	frames []frame
	period time.Duration
	// last is the frame of no duration on which the animation stops, if it has one.
	last *Picture
}

// part is a rectangle of a texture or, without one, of plain colour.
type part struct {
	texture  *texture
	from, to worlditem.Rect
	color    Color
}

type frame struct {
	picture *Picture
	until   time.Duration
}

// Animated reports whether At depends on the time.
func (p *Picture) Animated() bool { return p.period > 0 }

// At returns the frame that shows at a time.
func (p *Picture) At(now time.Duration) *Picture {
	if p.last != nil && now >= p.period {
		return p.last
	}
	for _, f := range p.frames {
		if now%p.period < f.until {
			return f.picture
		}
	}
	return p
}

// Extent returns the box around all its frames, in a cell.
func (p *Picture) Extent(g tile.Grid, c tile.Cell) worlditem.Rect {
	box := geom.Around(p.Box(), p.InCell(g, c))
	for _, f := range p.frames {
		box = box.Union(geom.Around(f.picture.Box(), f.picture.InCell(g, c)))
	}
	if p.last != nil {
		box = box.Union(p.last.Extent(g, c))
	}
	return box
}

// Library finds the pictures of tiles, and keeps those in use on the GPU.
type Library struct {
	tileset  func(name string) tile.Set
	warn     func(error)
	warned   map[string]bool
	pictures map[string]map[int32]*Picture
	count    int
	textures textures
}

// NewLibrary returns a Library of some tilesets. Warn is called for the first fault in each.
func NewLibrary(tileset func(name string) tile.Set, warn func(error)) *Library {
	return &Library{tileset: tileset, warn: warn, warned: map[string]bool{}, pictures: map[string]map[int32]*Picture{}}
}

// Picture returns a tile's picture, or a chequered stand-in if it has none.
func (l *Library) Picture(t worlditem.Tile) *Picture {
	if p := l.pictures[t.Set][t.Index]; p != nil {
		return p
	}
	l.count++
	if l.count > maxPictures {
		clear(l.pictures)
		l.count = 1
	}
	p := l.load(t.Set, t.Index)
	for _, f := range p.Frames {
		if f.Duration <= 0 {
			p.last = l.load(t.Set, f.Index)
			break
		}
		if p.period+f.Duration > 0 {
			p.period += f.Duration
			p.frames = append(p.frames, frame{l.load(t.Set, f.Index), p.period})
		}
	}
	if l.pictures[t.Set] == nil {
		l.pictures[t.Set] = map[int32]*Picture{}
	}
	l.pictures[t.Set][t.Index] = p
	return p
}

func (l *Library) load(name string, index int32) *Picture {
	set := l.tileset(name)
	if set == nil {
		return l.missing(name, fmt.Errorf("neither the source nor the game has a tileset %q", name))
	}
	source, err := set.Picture(index)
	if err != nil {
		return l.missing(name, err)
	}
	return l.prepare(source)
}

func (l *Library) prepare(source tile.Picture) *Picture {
	p, pieces := &Picture{Picture: source}, source.Pieces
	if source.Size == (worlditem.Vec{}) {
		pieces = []tile.Piece{{From: geom.RectOf(source.Rect), To: source.Box()}}
	}
	for _, piece := range pieces {
		switch {
		case piece.From.Empty():
			p.parts = append(p.parts, part{to: piece.To, color: ColorOf(piece.Color)})
		case source.Sheet != nil && geom.Pixels(piece.From).Overlaps(source.Sheet.Bounds()):
			t, from := l.textures.find(source.Sheet, piece.From)
			inset := min(texelInset, from.Size().X/4, from.Size().Y/4)
			p.parts = append(p.parts, part{t, from.Grow(-inset), piece.To, White})
		}
	}
	return p
}

func (l *Library) missing(set string, err error) *Picture {
	if !l.warned[set] && l.warn != nil {
		l.warned[set] = true
		l.warn(plainError{err})
	}
	const half = missingSize / 2
	dark, bright := color.NRGBA{0x30, 0, 0x30, 0xff}, color.NRGBA{0xff, 0, 0xff, 0xff}
	box := geom.RectOf(image.Rect(0, 0, missingSize, missingSize))
	return l.prepare(tile.Picture{Fit: tile.Stretch, Size: box.Max, Pieces: []tile.Piece{
		{To: box, Color: dark},
		{To: worlditem.XYWH(0, 0, half, half), Color: bright},
		{To: worlditem.XYWH(half, half, half, half), Color: bright},
	}})
}

// plainError is an error that is safe to print, whatever file names it quotes.
type plainError struct{ error }

func (e plainError) Error() string { return "draw a tile: " + plain.Text(e.error.Error()) }
func (e plainError) Unwrap() error { return e.error }

// Draw adds a picture to a batch, with its Box through m.
func (l *Library) Draw(b *Batch, p *Picture, m f64.Aff3, c Color) {
	for i := range p.parts {
		if part := &p.parts[i]; part.texture == nil {
			b.Fill(part.to, m, part.color.Times(c))
		} else {
			b.Quad(l.textures.use(part.texture), part.from, part.to, m, c)
		}
	}
}

// EndFrame frees the textures that have long gone unused.
func (l *Library) EndFrame() { l.textures.age() }

// Close frees every texture.
func (l *Library) Close() { l.textures.free(0) }
