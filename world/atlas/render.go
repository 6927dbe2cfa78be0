package atlas

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
)

// maxRenderSide bounds the pixels along a side of what Render makes.
const maxRenderSide = 1 << 14

// Render returns one image of an area, at zoom pixels to a unit, of up to 16,384 along
// each side. It calls World.Settle until that is made, so it is for tools and tests.
func (a *Atlas) Render(ctx context.Context, space string, area world.Rect, zoom float64) (*image.RGBA, error) {
	width, height := math.Ceil(area.Size().X*zoom), math.Ceil(area.Size().Y*zoom)
	if area.Empty() || !(min(width, height) >= 1 && max(width, height) <= maxRenderSide) {
		return nil, fmt.Errorf("render the atlas: %g by %g pixels is not from 1 to %d along each side", width, height, maxRenderSide)
	}
	out := image.NewRGBA(image.Rect(0, 0, int(width), int(height)))
	toPixels := geom.Then(geom.Shift(-area.Min.X, -area.Min.Y), scaled(zoom))
	const piece = 2 * pageSide // a piece at a time, so that any size fits in memory
	for y := 0; y < out.Rect.Dy(); y += piece {
		for x := 0; x < out.Rect.Dx(); x += piece {
			part := out.SubImage(image.Rect(x, y, x+piece, y+piece)).(*image.RGBA)
			pictures, err := a.await(ctx, space, geom.Around(geom.RectOf(part.Rect), invert(toPixels)), zoom)
			if err != nil {
				return nil, fmt.Errorf("render the atlas: %w", err)
			}
			for _, p := range pictures {
				blend(part, p.Image, geom.Then(stretch(p.Image.Rect, p.Bounds), toPixels), opaque)
			}
		}
	}
	return out, nil
}

// await returns the pictures of an area once they are current.
func (a *Atlas) await(ctx context.Context, space string, area world.Rect, zoom float64) ([]Picture, error) {
	for range len(a.scales) + 1 { // each try that does not fit is coarser
		a.stepped = true // to leave out what else has been asked for
		if pictures := a.Pictures(space, area, zoom); a.Stats().Pending == 0 {
			return pictures, nil
		}
		if err := a.w.Settle(ctx); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("it does not fit in Options.MaxBytes, or never stops changing")
}
