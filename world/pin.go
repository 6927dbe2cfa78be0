package world

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
)

// MaxDepth bounds how deeply groups nest.
const MaxDepth = live.MaxDepth

// maxPinned bounds the chunks of one PinArea.
const maxPinned = 1 << 16

// Pin keeps groups loaded for the game, whether or not a viewer is near.
type Pin struct {
	w     *World
	holds []*wigroup.Hold
}

// Pin loads a group and its ancestors, and keeps them until Release. Why shows
// the reason. The owner of a child group must be live.
func (w *World) Pin(key GroupKey, reason string) (*Pin, error) {
	g, err := w.items.Ensure(key)
	if err != nil {
		return nil, err
	}
	return &Pin{w, []*wigroup.Hold{g.Hold(reason)}}, nil
}

// PinArea pins the chunks of every level that touch an area, up to 65,536 of them.
func (w *World) PinArea(space string, area Rect, reason string) (*Pin, error) {
	err := cmp.Or(Pos{Space: space, X: area.Min.X, Y: area.Min.Y}.Check(), Pos{X: area.Max.X, Y: area.Max.Y}.Check())
	if err != nil {
		return nil, fmt.Errorf("pin an area: %w", err)
	}
	cells := w.catalog.Grid
	if size := area.Size(); size.X < 0 || size.Y < 0 || (size.X/cells.Size+1)*(size.Y/cells.Size+1) > maxPinned {
		return nil, fmt.Errorf("pin an area: %g by %g is negative, or over %d chunks", size.X, size.Y, maxPinned)
	}
	p := &Pin{w: w}
	for level := range uint8(cells.Levels) {
		for key := range cells.Over(space, level, area) {
			p.holds = append(p.holds, w.items.EnsureRoot(key).Hold(reason))
		}
	}
	return p, nil
}

// Ready reports whether all that is pinned has loaded, with the groups beneath it.
func (p *Pin) Ready() bool {
	return !slices.ContainsFunc(p.holds, func(h *wigroup.Hold) bool { return !p.w.loader.Complete(h.Group()) })
}

// Release ends the pin. Releasing it again does nothing.
func (p *Pin) Release() {
	for _, h := range p.holds {
		h.Release()
	}
	p.holds = nil
}
