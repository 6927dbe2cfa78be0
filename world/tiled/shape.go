package tiled

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/worlditem"
)

// Object is what the editor records of an object besides its properties. Items
// have it as the property Tiled, so a script's field of that name and this type
// is filled with it.
type Object struct {
	// Layer and LayerProps are the name and the properties of its layer.
	Layer      string
	LayerProps world.Props
	// Shape is rectangle, ellipse, capsule, point, polygon, polyline, text or tile.
	Shape string
	// Points are the corners of a polygon or polyline; on an isometric or oblique
	// map, also those of a rectangle, or of the box around an ellipse or capsule.
	// Like Look.Bounds, they are from the item's position, before its Rotation.
	Points []world.Vec
	// Text is that of a text object. TextStyle has its other attributes, such as
	// "pixelsize", as the file spells them.
	Text      string
	TextStyle map[string]string
}

// shapeOf returns the element that gives an object its shape, if it has one.
func shapeOf(object *node) *node {
	if object != nil {
		for _, c := range object.children {
			switch c.name {
			case "rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text":
				return c
			}
		}
	}
	return nil
}

// readShape adds to metadata the fields of Object that describe a shape, and returns its bounds.
func (g *geometry) readShape(shape *node, size world.Vec, metadata world.Props, r *propReader) (bounds world.Rect, err error) {
	shape = cmp.Or(shape, &node{name: "rectangle"})
	if err := r.countValues(shape.searchCost()); err != nil {
		return bounds, err
	}
	metadata["Shape"] = shape.name
	corners := geom.Corners(world.Rect{Max: size})
	points := corners[:]
	switch shape.name {
	case "point":
		return bounds, nil
	case "text":
		style := world.Props{}
		for _, a := range shape.attrs {
			style[a.name] = a.value
		}
		metadata["Text"], metadata["TextStyle"] = string(shape.text), style
		return around(points), r.countValues(len(style) + len(shape.text)/256)
	case "polygon", "polyline":
		if points, err = parsePoints(shape.get("points"), r); err != nil {
			return bounds, err
		}
	default:
		if g.orientation != isometric && g.orientation != oblique {
			return around(points), nil
		}
	}
	list := make([]any, len(points))
	for i := range points {
		points[i] = g.project(points[i])
		list[i] = vecProps(points[i])
	}
	metadata["Points"] = list
	return around(points), nil
}

func parsePoints(text string, r *propReader) (points []world.Vec, err error) {
	if err := r.countValues(len(text) / 256); err != nil {
		return nil, err
	}
	for pair := range strings.FieldsSeq(text) {
		xs, ys, _ := strings.Cut(pair, ",")
		x, errX := strconv.ParseFloat(xs, 64)
		y, errY := strconv.ParseFloat(ys, 64)
		if errX != nil || errY != nil || !(math.Abs(x) <= maxPlace && math.Abs(y) <= maxPlace) {
			return nil, fmt.Errorf("the point %.40q is not a pair of numbers within ±%d", pair, maxPlace)
		}
		if err := r.countValues(1); err != nil {
			return nil, err
		}
		points = append(points, world.Vec{X: x, Y: y})
	}
	return points, nil
}

// around returns the bounds of some points, which may have no width or height.
func around(points []world.Vec) (r world.Rect) {
	for i, p := range points {
		if i == 0 {
			r = world.Rect{Min: p, Max: p}
		}
		r.Min = world.Vec{X: min(r.Min.X, p.X), Y: min(r.Min.Y, p.Y)}
		r.Max = world.Vec{X: max(r.Max.X, p.X), Y: max(r.Max.Y, p.Y)}
	}
	return r
}

// tileBounds returns where a tile object's picture goes, from the object's position.
func (g *geometry) tileBounds(set *tileset, index int32, size world.Vec) world.Rect {
	own := set.sizeOf(index)
	own = world.Vec{X: cmp.Or(own.X, g.grid.CellSize.X), Y: cmp.Or(own.Y, g.grid.CellSize.Y)}
	size = world.Vec{X: cmp.Or(size.X, own.X), Y: cmp.Or(size.Y, own.Y)}
	anchor := world.Vec{Y: 1}
	if set.alignment > 0 {
		anchor = world.Vec{X: float64((set.alignment-1)%3) / 2, Y: float64((set.alignment-1)/3) / 2}
	} else if g.orientation == isometric {
		anchor.X = 0.5
	}
	scale := world.Vec{X: math.Abs(size.X) / own.X, Y: math.Abs(size.Y) / own.Y}
	if set.keepShape {
		scale.X = min(scale.X, scale.Y)
		scale.Y = scale.X
	}
	w, h := own.X*scale.X, own.Y*scale.Y
	return worlditem.XYWH((0.5-anchor.X)*size.X-w/2+set.offset.X*scale.X, (0.5-anchor.Y)*size.Y-h/2+set.offset.Y*scale.Y, w, h)
}

// readCollision describes one of a tile's collision shapes, from its picture's top-left corner.
func readCollision(doc document, g *geometry, r *propReader) (world.Props, error) {
	f := fields{node: doc.node}
	class := doc.class()
	size := world.Vec{X: f.offset("width"), Y: f.offset("height")}
	at := g.place(world.Vec{X: f.offset("x"), Y: f.offset("y")}, world.Vec{})
	metadata := world.Props{
		"Name": doc.get("name"), "Class": class, "X": at.X, "Y": at.Y,
		"Width": size.X, "Height": size.Y, "Rotation": radians(f.offset("rotation")),
	}
	props, badProps := r.read(class, doc)
	if props != nil {
		metadata["Props"] = props
	}
	_, badShape := g.readShape(shapeOf(doc.node), size, metadata, r)
	return metadata, cmp.Or(f.err, badProps, badShape)
}

func radians(degrees float64) float64 { return degrees * math.Pi / 180 }
