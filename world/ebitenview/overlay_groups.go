package ebitenview

import (
	"image/color"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/ebitenview/internal/panel"
	"github.com/hinterland/hinterland/world/internal/geom"
)

const (
	// groupsPerFrame is how many groups are listed in a frame, on average.
	groupsPerFrame = 400
	maxLegend      = 16
	maxLabel       = 32
)

// GroupStyle is how an Overlay shows a group. It starts as that of the group's LoadState.
type GroupStyle struct {
	// Color tints the group; the Overlay chooses how strongly. A transparent one hides it.
	Color color.NRGBA
	Label string
	// Legend says what the Color means.
	Legend string
}

// stateStyle's colours stay apart for the colour-blind.
func stateStyle(state wigroup.LoadState) GroupStyle {
	s := GroupStyle{Color: color.NRGBA{0x99, 0x9f, 0xad, 0xff}, Legend: state.String()}
	switch state {
	case wigroup.Loading:
		s.Color = color.NRGBA{0x56, 0xb4, 0xff, 0xff}
	case wigroup.Loaded:
		s.Color = color.NRGBA{0x4d, 0xe8, 0xb0, 0xff}
	case wigroup.PreparingToUnload:
		s.Color = color.NRGBA{0xff, 0xd2, 0x3c, 0xff}
	case wigroup.Unloading:
		s.Color = color.NRGBA{0xff, 0x50, 0x3c, 0xff}
	}
	return s
}

type styledGroup struct {
	world.GroupInfo
	style GroupStyle
}

// groupList is the world's groups, listed anew as often as their number allows.
type groupList struct {
	all          []styledGroup
	legend       []GroupStyle
	framesToSkip int
}

func (l *groupList) refresh(w *world.World, restyle func(world.GroupInfo, *GroupStyle)) {
	if l.framesToSkip > 0 {
		l.framesToSkip--
		return
	}
	l.all, l.legend = l.all[:0], l.legend[:0]
	if restyle == nil {
		for state := wigroup.Loading; state <= wigroup.Unloaded; state++ {
			l.addToLegend(stateStyle(state))
		}
	}
	for _, info := range w.Groups() {
		l.all = append(l.all, styledGroup{info, stateStyle(info.State)})
		style := &l.all[len(l.all)-1].style
		style.Label = info.Label
		if restyle != nil {
			restyle(info, style)
			l.addToLegend(*style)
		}
	}
	if restyle != nil {
		slices.SortFunc(l.legend, func(a, b GroupStyle) int { return strings.Compare(a.Legend, b.Legend) })
	}
	l.framesToSkip = len(l.all) / groupsPerFrame
}

func (l *groupList) addToLegend(s GroupStyle) {
	s.Label = ""
	if s.Legend != "" && s.Color.A > 0 && len(l.legend) < maxLegend && !slices.Contains(l.legend, s) {
		l.legend = append(l.legend, s)
	}
}

func (o *Overlay) legendRows() []panel.Row {
	var rows []panel.Row
	if o.shows(Groups | Tree) {
		rows = append(rows, panel.Row{Text: "Groups", Color: panel.Heading})
		for _, s := range o.groups.legend {
			rows = append(rows, panel.Row{Swatch: paint.ColorOf(s.Color), Text: s.Legend, Color: panel.Body})
		}
	}
	if o.shows(Radii) {
		rows = append(rows,
			panel.Row{Text: "Radii", Color: panel.Heading},
			panel.Row{Swatch: activeColor, Text: "Active within", Color: panel.Body},
			panel.Row{Swatch: visibleColor, Text: "Visible within", Color: panel.Body})
	}
	return rows
}

// drawGroups fills the chunks of level 0 and the child groups, and outlines the larger chunks.
func (s overlayFrame) drawGroups(groups []styledGroup) {
	var labelled []*styledGroup
	var boxes []world.Rect
	nth := map[world.ID]float64{}
	for i := range groups {
		g := &groups[i]
		if g.Space != s.space || g.style.Color.A == 0 || !g.Bounds.Overlaps(s.area) {
			continue
		}
		// Groups that share an edge or an owner are set inside one another.
		inset := 1 + 3*float64(g.Key.Level)
		if g.Key.Class == wigroup.Child {
			inset = 3 * nth[g.Key.Owner]
			nth[g.Key.Owner]++
		}
		size, c := g.Bounds.Size(), paint.ColorOf(g.style.Color)
		box := g.Bounds.Grow(-min(inset*s.scale/s.zoom, size.X/8, size.Y/8))
		pixels := size.X * s.zoom
		switch {
		case g.Key.Level > 0:
		case g.State != wigroup.Loaded:
			s.Fill(box, s.m, c.Faded(0.6))
		case pixels < 16 || g.style.Color != stateStyle(g.State).Color:
			s.Fill(box, s.m, c.Faded(0.78))
		}
		switch {
		case pixels < 16:
		case g.State == wigroup.Loaded && g.Key.Class == wigroup.Chunk && pixels < 200:
			s.Stroke(box, s.m, s.scale, c.Faded(0.65)) // a fine grid would drown the rest
		default:
			s.Stroke(box, s.m, s.scale, c.Faded(0.2))
		}
		if pixels >= 14*s.Letter.X {
			labelled, boxes = append(labelled, g), append(boxes, geom.Around(box, s.m))
		}
	}
	var taken labelBoxes
	for i, g := range labelled {
		letters := panel.Cut(s.Letters(g.style.Label), min(maxLabel, int(boxes[i].Size().X/s.Letter.X)-1))
		taken.place(s, letters, world.Vec{X: boxes[i].Min.X + 4, Y: boxes[i].Min.Y + 2}, paint.ColorOf(g.style.Color))
	}
}

// labelBoxes are the boxes of the labels written so far.
type labelBoxes []world.Rect

// place writes a label at a pixel, or a few lines lower if another is in the way.
func (t *labelBoxes) place(s overlayFrame, letters []rune, at world.Vec, c paint.Color) {
	box := world.Rect{Max: world.Vec{X: float64(len(letters)) * s.Letter.X, Y: s.Letter.Y}}.Add(at)
	for range 4 {
		if box.Overlaps(s.screen) && !slices.ContainsFunc(*t, box.Overlaps) {
			s.Tag(letters, box.Min.X, box.Min.Y, c)
			*t = append(*t, box)
			return
		}
		box = box.Add(world.Vec{Y: s.Letter.Y})
	}
}
