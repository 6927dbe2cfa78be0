package ebitenview

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"
	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/panel"
	"github.com/hinterland/hinterland/world/internal/geom"
)

// Parts is a set of the parts of an Overlay. Toggle one with ^=.
type Parts uint32

// The parts.
const (
	// Groups colours chunks and child groups by their LoadState.
	Groups Parts = 1 << iota
	// Radii rings the nearest scripted items at their active and visible radii.
	Radii
	// Markers outlines and names the items that have no picture.
	Markers
	// Tree lists the unloaders with their refusals, and the groups nearest the camera.
	Tree
	// Cost graphs the recent frames against the budget.
	Cost
	// Picked shows the state of what Pick chose, and why its group is loaded.
	Picked
	// Legend says what the colours of Groups and Radii mean.
	Legend
	// Solids shows what package nav takes to be solid, and the paths that items walk.
	Solids

	// Everything includes the parts of later versions.
	Everything = ^Parts(0)
)

// Margin is a width in pixels along each edge of the screen.
type Margin struct{ Left, Top, Right, Bottom int }

// Overlay draws what streaming is doing, over a game's own picture. Its fields
// may be changed between frames.
type Overlay struct {
	// Show is the parts to draw.
	Show Parts
	// Style, if set, may change how each group is shown.
	Style func(group world.GroupInfo, s *GroupStyle)
	// Margin keeps the panels clear of the game's own.
	Margin Margin
	// Scale enlarges text and lines, up to 8 times, as for a dense display.
	Scale float64

	w      *world.World
	pen    panel.Pen
	groups groupList
	costs  costHistory
	pick   pick
}

// NewOverlay returns an Overlay of w that shows Everything.
func NewOverlay(w *world.World) *Overlay { return &Overlay{Show: Everything, Scale: 1, w: w} }

// overlayFrame is one frame of an Overlay.
type overlayFrame struct {
	*panel.Pen
	w      *world.World
	space  string
	area   world.Rect
	screen world.Rect
	m      f64.Aff3
	zoom   float64
	scale  float64
}

// Draw draws the parts in Show over dst.
func (o *Overlay) Draw(dst *ebiten.Image, camera Camera) {
	if !o.costs.recorded {
		o.costs.add(o.w.Stats().Frame)
	}
	s := overlayFrame{
		Pen: &o.pen, w: o.w, space: camera.Space, area: camera.Area(dst.Bounds()), screen: geom.RectOf(dst.Bounds()),
		m: affine(camera.GeoM), zoom: camera.Zoom(), scale: 1,
	}
	if o.Scale > 1 {
		s.scale = min(o.Scale, 8)
	}
	s.Start(dst, s.scale)
	defer s.Finish()
	if o.shows(Groups | Tree) {
		o.groups.refresh(o.w, o.Style)
	}
	if !s.area.Empty() {
		o.drawInWorld(s)
	}
	o.drawPanels(s, dst.Bounds())
}

func (o *Overlay) shows(p Parts) bool { return o.Show&p != 0 }

func (o *Overlay) drawInWorld(s overlayFrame) {
	if o.shows(Groups) {
		s.drawGroups(o.groups.all)
	}
	if o.shows(Solids) {
		s.drawSolids()
	}
	if o.shows(Markers) {
		s.drawMarkers()
	}
	if o.shows(Radii) {
		s.drawRadii()
	}
	if o.shows(Picked) {
		s.highlight(o.pick)
	}
}

// drawPanels stacks the panels along the sides, each in the room that the last has left.
func (o *Overlay) drawPanels(s overlayFrame, screen image.Rectangle) {
	screen.Min = screen.Min.Add(image.Pt(o.Margin.Left, o.Margin.Top))
	screen.Max = screen.Max.Sub(image.Pt(o.Margin.Right, o.Margin.Bottom))
	gap := s.Letter.X
	left := geom.RectOf(screen).Grow(-gap)
	right := left
	left.Max.X = left.Center().X - gap/2
	right.Min.X = left.Max.X + gap
	above := func(room *world.Rect, box world.Rect) {
		if !box.Empty() {
			room.Max.Y = box.Min.Y - gap
		}
	}
	if o.shows(Cost) {
		above(&right, s.drawCosts(right, &o.costs))
	}
	if o.shows(Tree) {
		s.Panel(right, panel.TopRight, wide, s.treeRows(o.groups.all, s.Capacity(right)))
	}
	if o.shows(Legend) && o.shows(Groups|Tree|Radii) {
		above(&left, s.Panel(left, panel.BottomLeft, narrow, o.legendRows()))
	}
	if o.shows(Picked) && o.pick.set {
		s.Panel(left, panel.TopLeft, wide, o.pick.rows(o.w))
	}
}

// The widths of panels, in letters.
const (
	narrow = 26
	wide   = 46
)

// Close frees the Overlay's images now, rather than when it is collected.
func (o *Overlay) Close() { o.pen.Close() }
