package tiled

import (
	"cmp"
	"fmt"
	"image/color"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/layerlook"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// defaultKind is that of an object with no class.
const defaultKind = "Object"

// object is an object of a map, with the template that it overrides.
type object struct {
	own      document
	template *template
}

// holder returns the object if it overrides an attribute, and otherwise its template.
// To the editor, an empty name or size overrides nothing.
func (o *object) holder(name string) *node {
	value, has := o.own.lookup(name)
	if !has || name == "name" && value == "" || (name == "width" || name == "height") && value == "0" {
		return o.template.object.node
	}
	return o.own.node
}

// merged has the attributes of both, the object's own first.
func (o *object) merged() *node {
	n := &node{}
	for _, name := range [...]string{"name", "gid", "width", "height", "rotation", "visible", "opacity", "x", "y"} {
		if value, ok := o.holder(name).lookup(name); ok {
			n.attrs = append(n.attrs, attr{name, value})
		}
	}
	return n
}

func (r *mapReader) readObjects(l *layer) error {
	look := layerlook.Look{Parallax: r.parallaxOf(l)}
	if tint := (color.NRGBA{l.tint.R, l.tint.G, l.tint.B, 255}); tint != white { // its alpha is in each Fade
		look.Tint = tint
	}
	if look.Parallax != (tile.Parallax{}) {
		r.markers = append(r.markers, layerlook.Marker(l.name, l.order, look.Parallax))
	}
	count, order, inOrder := 0, l.order, l.drawsInOrder()
	for n := range l.all("object") {
		count++
		spec, err := r.readObject(l, n)
		if err != nil {
			return fmt.Errorf("object %s: %w", objectLabel(n, count), err)
		}
		spec.Look.Layer = order
		if inOrder {
			order++
		}
		spec.Props = look.AddTo(spec.Props, "")
		r.items = append(r.items, spec)
	}
	return nil
}

// objectLabel names an object in an error. Count says which of its layer's it is.
func objectLabel(n *node, count int) string {
	label := fmt.Sprintf("number %d", count)
	if id, err := strconv.Atoi(n.get("id")); err == nil {
		label = strconv.Itoa(id)
	}
	if name := n.get("name"); name != "" {
		label += fmt.Sprintf(" (%.80q)", name)
	}
	return label
}

func (r *mapReader) readObject(l *layer, n *node) (spec world.Spec, err error) {
	o := object{r.document(n), &template{}}
	if ref := n.get("template"); ref != "" {
		t, err := r.project.template(r.dir, ref)
		switch {
		case mapfile.Unusable(err):
			r.warnf("template %v; its objects have only what the map says of them", err)
		case err != nil:
			return spec, fmt.Errorf("template %w", err)
		default:
			o.template = t
		}
		r.noteTilesets(o.template.tilesets)
	}
	f, own := fields{node: o.merged()}, fields{node: n}
	look := &world.Look{Rotation: radians(f.offset("rotation")), Fade: float32(1 - l.opacity*f.opacity()*float64(l.tint.A)/255)}
	if !f.flag("visible", true) || l.hidden {
		look.Fade = 1
	}
	spec = world.Spec{Name: f.get("name"), Pos: r.place(world.Vec{X: f.offset("x"), Y: f.offset("y")}, l.offset), Look: look}
	if number := own.whole("id", 0, 0, math.MaxInt32); number > 0 {
		spec.ID = r.id.Sub(uint64(number))
	}
	size := world.Vec{X: f.offset("width"), Y: f.offset("height")}
	if err := cmp.Or(f.err, own.err); err != nil {
		return spec, err
	}
	metadata := world.Props{"Layer": l.name}
	if len(l.props) > 0 {
		metadata["LayerProps"] = l.props
	}
	def, err := r.readLook(&o, size, look, metadata)
	if err != nil {
		return spec, err
	}
	spec.DefaultTile = metadata["Shape"] != "text"
	class := cmp.Or(n.class(), o.template.object.class(), def.class)
	if spec.Props, err = r.props.read(class, def.document, o.template.object, o.own); err != nil {
		return spec, err
	}
	if spec.ContentLayer, err = mapfile.ContentLayer(spec.Props, "", l.when); err != nil {
		return spec, err
	}
	spec.Kind, spec.Props = cmp.Or(class, defaultKind), r.props.withMetadata(spec.Props, metadata)
	return spec, cmp.Or(
		r.readRadius(&spec), r.props.countValues(len(l.props)), spec.Pos.Check(), look.Check(),
		mapfile.CheckName("its class", spec.Kind), mapfile.CheckName("its name", spec.Name),
	)
}

// readLook gives a look its bounds and its picture. It returns what the
// tileset says of the object's tile, which may be nothing.
func (r *mapReader) readLook(o *object, size world.Vec, look *world.Look, metadata world.Props) (*tileDef, error) {
	gid, err := parseGID(cmp.Or(o.holder("gid").get("gid"), "0"))
	if err != nil {
		return nil, err
	}
	if gid&gidBits == 0 {
		look.Bounds, err = r.readShape(cmp.Or(shapeOf(o.own.node), shapeOf(o.template.object.node)), size, metadata, &r.props)
		return &tileDef{}, err
	}
	table := r.tilesets
	if !o.own.has("gid") {
		table = o.template.tilesets
	}
	set, index, err := table.find(gid)
	if err != nil {
		return nil, err
	}
	if set.lacks(index) {
		r.warnf("objects use tile %d of tileset %.80q, which has no such tile", index, set.name)
	}
	metadata["Shape"] = "tile"
	look.Bounds, look.Tile = r.tileBounds(set, index, size), worlditem.Tile{Set: set.name, Index: index, Flip: r.flip(gid)}
	return cmp.Or(set.tiles[index], &tileDef{}), nil
}

func (r *mapReader) readRadius(spec *world.Spec) (err error) {
	if spec.Radius, err = radiusIn(spec.Props, mapfile.IsRadius, 0); err != nil {
		return err
	}
	if most := r.project.maxRadius; spec.Radius > most {
		spec.Radius = most
		r.warnf("objects have a radius above %g, and are given that; set the property %s of the .world file to allow more", most, maxRadiusProperty)
	}
	return nil
}

// radiusIn returns the radius in the first property that has a certain name.
// Text will do, since that is the editor's default type.
func radiusIn(props world.Props, isNamed func(string) bool, fallback float64) (float64, error) {
	for _, name := range slices.Sorted(maps.Keys(props)) {
		if !isNamed(name) || props[name] == "" {
			continue
		}
		f := fields{node: &node{attrs: []attr{{name, fmt.Sprint(props[name])}}}}
		radius := f.number(name, 0, 0, worlditem.MaxCoordinate)
		if f.err == nil {
			return radius, nil
		}
		return 0, fmt.Errorf("property %w", f.err)
	}
	return fallback, nil
}

// assignIDs settles the items' IDs. An object with no number, as before Tiled
// 0.11, is known by its class and name if no other shares them, and otherwise
// by where it stands: edits of other objects leave both alone.
func (r *mapReader) assignIDs() {
	type label struct{ kind, name string }
	named, claims := map[label]int{}, map[world.ID]uint64{}
	for _, spec := range r.items {
		if spec.ID.IsZero() {
			named[label{spec.Kind, spec.Name}]++
		}
	}
	for i := range r.items {
		spec := &r.items[i]
		if claims[spec.ID] > 0 {
			r.warnf("objects repeat the IDs of others; references lead to the first")
		} else if !spec.ID.IsZero() {
			claims[spec.ID], spec.Tracked = 1, r.referred[spec.ID] != 0
			continue
		}
		key := fmt.Sprintf("tiled/%s\x00%q %q", r.key, spec.Kind, spec.Name)
		if !spec.ID.IsZero() || spec.Name == "" || named[label{spec.Kind, spec.Name}] > 1 {
			key += fmt.Sprintf(" %.2f,%.2f", spec.Pos.X-r.corner.X, spec.Pos.Y-r.corner.Y)
		}
		id := worlditem.AuthoredID(key)
		spec.ID = id.Sub(claims[id])
		claims[id]++
	}
	for _, id := range slices.SortedFunc(maps.Keys(r.referred), world.ID.Compare) {
		if claims[id] == 0 {
			r.warnf("a property refers to object %d, which the map lacks", r.referred[id])
		}
	}
}
