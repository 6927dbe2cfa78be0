package paint

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/draw"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// maxTexture is a side that every GPU can hold, with Ebitengine's padding.
	maxTexture = 4094
	// textureLife is how many frames a texture outlasts its last use, at least.
	textureLife = 1800
)

// region is a rectangle of a sheet.
type region struct {
	sheet image.Image
	rect  image.Rectangle
}

// texture is a region, which is uploaded when it is first drawn.
type texture struct {
	region
	image *ebiten.Image
	used  int
}

type textures struct {
	byRegion map[region]*texture
	uploaded []*texture
	frame    int
}

// find returns a texture that shows a part of a sheet, and where it does. A
// sheet that is too large for the GPU is uploaded part by part.
func (ts *textures) find(sheet image.Image, from worlditem.Rect) (*texture, worlditem.Rect) {
	if own, ok := sheet.(*ebiten.Image); ok { // never among the uploaded, so never freed
		return &texture{image: own}, from
	}
	r := region{sheet, sheet.Bounds()}
	if max(r.rect.Dx(), r.rect.Dy()) > maxTexture {
		r.rect = r.rect.Intersect(geom.Pixels(from))
	}
	if ts.byRegion == nil || len(ts.byRegion) > maxPictures {
		ts.byRegion = map[region]*texture{}
	}
	if ts.byRegion[r] == nil {
		ts.byRegion[r] = &texture{region: r}
	}
	size := r.size()
	x, y := float64(size.X)/float64(r.rect.Dx()), float64(size.Y)/float64(r.rect.Dy())
	return ts.byRegion[r], geom.Around(from, f64.Aff3{x, 0, -x * float64(r.rect.Min.X), 0, y, -y * float64(r.rect.Min.Y)})
}

// size returns that of its texture, which is smaller only if it has to be.
func (r region) size() image.Point {
	return image.Pt(min(r.rect.Dx(), maxTexture), min(r.rect.Dy(), maxTexture))
}

func (ts *textures) use(t *texture) *ebiten.Image {
	t.used = ts.frame
	if t.image != nil {
		return t.image
	}
	pixels := image.NewRGBA(image.Rectangle{Max: t.size()})
	draw.NearestNeighbor.Scale(pixels, pixels.Rect, t.sheet, t.rect, draw.Src, nil)
	t.image = ebiten.NewImageFromImage(pixels)
	ts.uploaded = append(ts.uploaded, t)
	return t.image
}

func (ts *textures) age() {
	ts.frame++
	if ts.frame%textureLife == 0 {
		ts.free(textureLife)
	}
}

// free frees the textures that have been idle for some frames.
func (ts *textures) free(idle int) {
	var kept []*texture
	for _, t := range ts.uploaded {
		if ts.frame-t.used < idle {
			kept = append(kept, t)
			continue
		}
		t.image.Deallocate()
		t.image = nil
	}
	ts.uploaded = kept
}
