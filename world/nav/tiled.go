package nav

import (
	"math"

	"golang.org/x/image/math/f64"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/geom"
	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/tile"
)

// The code here reads the shapes that package tiled puts under the property Tiled. It does
// not import that package, which a game that uses another editor should not have to link.

type transform = f64.Aff3

func rotation(angle float64, thenShift world.Vec) transform {
	sin, cos := math.Sincos(angle)
	return transform{cos, -sin, thenShift.X, sin, cos, thenShift.Y}
}

func (p Polygon) through(m transform) Polygon {
	moved := make(Polygon, len(p))
	for i, v := range p {
		moved[i] = geom.Apply(m, v)
	}
	return moved
}

func tileProps(source world.Source, t world.Tile) world.Props {
	if t.IsZero() {
		return nil
	}
	if set := source.Tileset(t.Set); set != nil {
		return set.Props(t.Index)
	}
	return nil
}

// tileShapes returns a tile's collision shapes, placed as its picture is. If that is missing, it is taken to have a size.
func tileShapes(source world.Source, t world.Tile, size world.Vec, place func(*tile.Picture) transform) (shapes []Polygon) {
	recorded, _ := tileProps(source, t)["Tiled"].(world.Props)
	list, _ := recorded["Shapes"].([]any)
	if len(list) == 0 {
		return nil
	}
	picture, err := source.Tileset(t.Set).Picture(t.Index)
	if err != nil {
		picture = tile.Picture{Size: size}
	}
	for _, entry := range list {
		shape, _ := entry.(world.Props)
		box := world.Rect{Max: world.Vec{X: number(shape["Width"]), Y: number(shape["Height"])}}
		m := geom.Then(rotation(number(shape["Rotation"]), vec(shape)), place(&picture))
		for _, outline := range objectShapes(shape, box) {
			shapes = append(shapes, outline.through(m))
		}
	}
	return shapes
}

// itemShapes returns nil if the item has none but its Look.
func itemShapes(i Item) []Polygon {
	if !i.Look.Tile.IsZero() {
		return tileShapes(i.w.Source(), i.Look.Tile, i.Look.Bounds.Size(), func(p *tile.Picture) transform { return p.OnItem(&i.Look, world.Vec{}) })
	}
	recorded, _ := i.Props()["Tiled"].(world.Props)
	shapes := objectShapes(recorded, i.Look.Bounds)
	for k := range shapes {
		shapes[k] = shapes[k].through(rotation(i.Look.Rotation, world.Vec{}))
	}
	return shapes
}

// objectShapes returns the outlines of an object that fills a box, unless it lists its own corners.
func objectShapes(object world.Props, box world.Rect) (shapes []Polygon) {
	var points Polygon
	list, _ := object["Points"].([]any)
	for _, entry := range list {
		p, _ := entry.(world.Props)
		points = append(points, vec(p))
	}
	corners, size := Rectangle(box), box.Size()
	if len(points) == len(corners) {
		corners = points
	}
	switch object["Shape"] {
	case "polygon":
		return []Polygon{points}
	case "polyline":
		for i := 1; i < len(points); i++ {
			shapes = append(shapes, points[i-1:i+1])
		}
		return shapes
	case "rectangle":
		return []Polygon{corners}
	case "ellipse":
		return []Polygon{rounded(corners, world.Vec{X: 0.5, Y: 0.5})}
	case "capsule":
		if radius := min(size.X, size.Y) / 2; radius > 0 {
			return []Polygon{rounded(corners, world.Vec{X: radius / size.X, Y: radius / size.Y})}
		}
	}
	return nil
}

// rounded rounds off a parallelogram, by radii that are fractions of its sides.
func rounded(corners Polygon, radius world.Vec) (outline Polygon) {
	const pieces = 4 // of each corner
	for quarter, center := range Rectangle(world.Rect{Min: radius, Max: solid.Sub(world.Vec{X: 1, Y: 1}, radius)}) {
		for i := range pieces + 1 {
			sin, cos := math.Sincos(math.Pi * (1 + float64(quarter*pieces+i)/(2*pieces)))
			const exact = 1 << 30 // so that the ends of two quarters are one point
			sin, cos = math.Round(sin*exact)/exact, math.Round(cos*exact)/exact
			outline = append(outline, world.Vec{X: center.X + radius.X*cos, Y: center.Y + radius.Y*sin})
		}
	}
	across, down := solid.Sub(corners[1], corners[0]), solid.Sub(corners[3], corners[0])
	return outline.through(transform{across.X, down.X, corners[0].X, across.Y, down.Y, corners[0].Y})
}

func vec(p world.Props) world.Vec { return world.Vec{X: number(p["X"]), Y: number(p["Y"])} }

func number(value any) float64 {
	if whole, ok := value.(int64); ok {
		return float64(whole)
	}
	n, _ := value.(float64)
	return n
}
