package tiled

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
)

// maxLayers bounds the layers of one map, each of which every chunk considers.
const maxLayers = 4096

var white = color.NRGBA{255, 255, 255, 255}

// layer is a layer, with all that it inherits from its groups.
type layer struct {
	*node
	name     string
	order    int32
	offset   world.Vec
	parallax world.Vec
	opacity  float64
	tint     color.NRGBA
	hidden   bool
	group    string // the names of those around it, with slashes
	props    world.Props
	when     string // its content layers

	data         []dataBlock
	warnedOfTile bool
}

func rootLayer(m *node, when string) *layer {
	return &layer{node: m, when: when, parallax: world.Vec{X: 1, Y: 1}, opacity: 1, tint: white}
}

// flatten appends the layers within a group, lowest first.
func (r *mapReader) flatten(group *layer) error {
	for _, n := range group.children {
		switch n.name {
		case "layer", "objectgroup", "imagelayer", "group":
		case "tileset", "properties", "editorsettings":
			continue
		default:
			r.warnf("layers or elements of the unknown kind %.40q are left out", n.name)
			continue
		}
		l, err := r.inherit(group, n)
		switch {
		case err != nil:
		case n.name == "group":
			l.group += l.name + "/"
			if err = mapfile.CheckName("the path of its groups", l.group); err == nil {
				if err := r.flatten(l); err != nil {
					return err
				}
			}
		case len(r.layers) == maxLayers:
			err = fmt.Errorf("the map has more than %d layers", maxLayers)
		case n.name == "layer":
			r.layers = append(r.layers, l)
			err = r.measureData(l)
		default:
			r.layers = append(r.layers, l)
		}
		if err != nil {
			return fmt.Errorf("layer %.80q: %w", n.get("name"), err)
		}
	}
	return nil
}

func (r *mapReader) inherit(group *layer, n *node) (*layer, error) {
	f := fields{node: n}
	tint := cmp.Or(f.color("tintcolor"), white)
	if text := n.get("tintcolor"); text != "" && text[0] != '#' {
		r.warnf(`layer %.80q has a "tintcolor" without a "#", which the editor ignores too`, n.get("name"))
		tint = white
	}
	l := &layer{
		node: n, name: n.get("name"), group: group.group,
		offset: world.Vec{X: group.offset.X + f.offset("offsetx"), Y: group.offset.Y + f.offset("offsety")},
		parallax: world.Vec{
			X: group.parallax.X * f.number("parallaxx", 1, -maxPlace, maxPlace),
			Y: group.parallax.Y * f.number("parallaxy", 1, -maxPlace, maxPlace),
		},
		opacity: group.opacity * f.opacity(),
		tint:    multiply(group.tint, tint),
		hidden:  !f.flag("visible", true) || group.hidden,
	}
	if n.name == "imagelayer" && !n.has("offsetx") && !n.has("offsety") { // before Tiled 0.15
		l.offset = world.Vec{X: l.offset.X + f.offset("x"), Y: l.offset.Y + f.offset("y")}
	}
	if mode := n.get("mode"); mode != "" && mode != "normal" {
		r.warnf("layer %.80q has the blend mode %.40q, which is not applied", l.name, mode)
	}
	own, err := r.props.read(n.get("class"), r.document(n))
	var badLayer error
	l.when, badLayer = mapfile.ContentLayer(own, "", group.when)
	if n.name == "group" && l.when != group.when { // one state is hidden in the editor while the other is drawn
		l.hidden = group.hidden
	}
	l.props = own
	if len(group.props) > 0 {
		l.props = maps.Clone(group.props)
		maps.Copy(l.props, own)
	}
	return l, cmp.Or(f.err, err, badLayer, r.props.countValues(len(group.props)), mapfile.CheckName("its name", l.name))
}

func multiply(a, b color.NRGBA) color.NRGBA {
	times := func(x, y uint8) uint8 { return uint8((int(x)*int(y) + 127) / 255) }
	return color.NRGBA{times(a.R, b.R), times(a.G, b.G), times(a.B, b.B), times(a.A, b.A)}
}

// drawsInOrder reports whether a layer's objects overlap as they are listed,
// and not by how far down they stand.
func (l *layer) drawsInOrder() bool { return l.get("draworder") == "index" }

// assignOrders gives the layers their orders so that the topmost object layer is 0,
// which is where a game's own items are drawn unless it says otherwise. A layer
// that draws in order takes a number for each object.
func assignOrders(layers []*layer) {
	next, zero := int32(0), int32(-1)
	names := map[string]map[string]int{} // by content layers, since each state may have a layer of one name
	for _, l := range layers {
		l.order = next
		next++
		if l.node.name != "objectgroup" {
			if names[l.when] == nil {
				names[l.when] = map[string]int{}
			}
			l.name = uniqueName(names[l.when], l.name)
			continue
		}
		if l.drawsInOrder() {
			next += int32(max(len(slices.Collect(l.all("object")))-1, 0))
		}
		zero = next - 1
	}
	if zero < 0 {
		zero = next
	}
	for _, l := range layers {
		l.order -= zero
	}
}

// metadata returns what the editor records of a layer and a tile.Layer has no field for.
func (l *layer) metadata() world.Props {
	metadata := world.Props{}
	if class := l.get("class"); class != "" {
		metadata["Class"] = class
	}
	if l.group != "" {
		metadata["Group"] = l.group[:len(l.group)-1]
	}
	if l.parallax != (world.Vec{X: 1, Y: 1}) {
		metadata["Parallax"] = vecProps(l.parallax)
	}
	if mode := l.get("mode"); mode != "" {
		metadata["BlendMode"] = mode
	}
	return metadata
}

func (r *mapReader) describe(l *layer, grid tile.Grid) *tile.Layer {
	grid.Origin = world.Vec{X: grid.Origin.X + l.offset.X, Y: grid.Origin.Y + l.offset.Y}
	out := &tile.Layer{
		Name: l.name, Order: l.order, Grid: grid,
		Fade: float32(1 - l.opacity), Hidden: l.hidden, Parallax: r.parallaxOf(l), ContentLayer: l.when,
		Props: r.props.withMetadata(l.props, l.metadata()),
	}
	if l.tint != white {
		out.Tint = l.tint
	}
	if l.tint.A == 0 {
		out.Fade = 1
	}
	return out
}

func (r *mapReader) parallaxOf(l *layer) tile.Parallax {
	if l.parallax == (world.Vec{X: 1, Y: 1}) {
		return tile.Parallax{}
	}
	return tile.Parallax{Follow: world.Vec{X: 1 - l.parallax.X, Y: 1 - l.parallax.Y}, Origin: r.parallaxOrigin}
}

func vecProps(v world.Vec) world.Props { return world.Props{"X": v.X, "Y": v.Y} }
