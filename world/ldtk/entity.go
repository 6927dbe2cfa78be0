package ldtk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/layerlook"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// entityKind is an entity's definition, with what the project file tells of
// its instances before any level file is opened.
type entityKind struct {
	*entityDef
	radius     *fieldDef // the ActiveRadius field, if it has one
	referred   bool      // another level may refer to one
	inTOC      bool      // tocEntries has every instance
	tocEntries []tocEntry
}

func (p *project) readEntityDefs(doc *projectJSON) error {
	p.entities = map[int64]*entityKind{}
	toc := map[string]*tocJSON{}
	for i := range doc.Toc {
		toc[doc.Toc[i].Identifier] = &doc.Toc[i]
	}
	targets := newRefTargets(doc.Defs)
	for i := range doc.Defs.Entities {
		def := &doc.Defs.Entities[i]
		if err := checkRange("its nine-slice border", 0, maxSize, def.NineSliceBorders[:]...); err != nil {
			return fmt.Errorf("entity %.80q: %w", def.Identifier, err)
		}
		kind := &entityKind{entityDef: def, referred: targets.include(def)}
		if i := slices.IndexFunc(def.FieldDefs, func(f fieldDef) bool { return mapfile.IsRadius(f.Identifier) }); i >= 0 {
			kind.radius = &def.FieldDefs[i]
		}
		kind.readTOC(toc[def.Identifier])
		p.entities[def.UID] = kind
	}
	return nil
}

func (r *layerReader) readEntities(l *layer) error {
	if l.parallax != (tile.Parallax{}) {
		r.markers = append(r.markers, layerlook.Marker(l.kind.Identifier, l.kind.order, l.parallax))
	}
	for i := range l.EntityInstances {
		e := &l.EntityInstances[i]
		if r.entities[e.DefUID] == nil {
			r.warnf("entities %.80q are left out: the project defines no entity with UID %d", e.Identifier, e.DefUID)
			continue
		}
		spec, err := r.readEntity(l, e)
		if err != nil {
			return fmt.Errorf("entity %.80q (%.80q): %w", e.Identifier, cmp.Or(e.IID, fmt.Sprint("number ", i+1)), err)
		}
		spec.Props = layerlook.Look{Parallax: l.parallax}.AddTo(spec.Props, spec.Pos.Space)
		r.items = append(r.items, spec)
	}
	return nil
}

func (r *layerReader) readEntity(l *layer, e *entityJSON) (spec world.Spec, err error) {
	kind := r.entities[e.DefUID]
	switch {
	case len(e.Px) != 2:
		return spec, errors.New(`"px" is not a pair of numbers`)
	case kind.Identifier == "":
		return spec, errors.New("its definition has no name")
	}
	if err := cmp.Or(checkRange("its position", -maxPlace, maxPlace, e.Px...), mapfile.CheckName("its name", kind.Identifier)); err != nil {
		return spec, err
	}
	spec = world.Spec{
		ID:          r.assignID(l, e),
		Kind:        kind.Identifier,
		Pos:         l.origin.Add(e.Px[0], e.Px[1]),
		Tracked:     kind.referred && r.level.file != "",
		DefaultTile: true,
	}
	if spec.Look, err = r.look(l, e, kind); err != nil {
		return spec, err
	}
	fields := fieldReader{project: r.project, ids: r.ids, warnf: r.warnf, origin: l.origin, gridSize: l.GridSize}
	if spec.Props, err = fields.read(e.FieldInstances); err != nil {
		return spec, err
	}
	if spec.ContentLayer, err = mapfile.ContentLayer(spec.Props, "", l.when); err != nil {
		return spec, err
	}
	addTags(&spec, kind.Tags)
	return spec, r.readRadius(&spec, e.FieldInstances)
}

// assignID gives an entity its ID. One from before 1.0 has no IID, and is known
// by where it stands in its level, which other entities' edits leave alone.
func (r *layerReader) assignID(l *layer, e *entityJSON) world.ID {
	if e.IID != "" {
		if id := EntityID(e.IID); r.ids.claim(id) == 0 {
			return id
		}
		r.warnf("level %.80q: entity %.80q repeats the IID %.80q; references lead to the first", r.level.Name, e.Identifier, e.IID)
	}
	id := EntityID(fmt.Sprintf("%s/%d/%d/%g,%g", r.level.key, l.LayerDefUID, e.DefUID, e.Px[0], e.Px[1]))
	return id.Sub(r.ids.claim(id))
}

func (r *layerReader) look(l *layer, e *entityJSON, kind *entityKind) (*world.Look, error) {
	w, h := *cmp.Or(e.Width, &kind.Width), *cmp.Or(e.Height, &kind.Height)
	pivot := cmp.Or(e.Pivot, &[2]float64{kind.PivotX, kind.PivotY})
	if err := cmp.Or(checkRange("its size", 0, maxSize, w, h), checkRange("its pivot", -maxSize, maxSize, pivot[:]...)); err != nil {
		return nil, err
	}
	look := &world.Look{
		Bounds: worlditem.XYWH(0-pivot[0]*w, 0-pivot[1]*h, w, h), // 0-x is never a negative zero
		Layer:  l.kind.order,
		Fade:   float32(1 - opacity(l.Opacity)),
	}
	if e.Tile != nil {
		switch set := r.tilesets[e.Tile.TilesetUID]; {
		case set == nil:
			r.warnf("entity %.80q has no picture: the project defines no tileset with UID %d", e.Identifier, e.Tile.TilesetUID)
		case set.RelPath == "":
			r.warnf("%v", set.errNoImage())
		default:
			look.Tile = set.fitted(e.Tile.box(), kind.entityDef, w, h)
			look.Fade = float32(1 - opacity(l.Opacity)*opacity(kind.TileOpacity))
		}
	}
	if l.hidden() {
		look.Fade = 1
	}
	return look, look.Check()
}

// addTags offers the definition's tags as the property Tags, unless a field has that name.
func addTags(spec *world.Spec, tags []string) {
	for name := range spec.Props {
		if mapfile.PlainName(name) == "tags" {
			return
		}
	}
	if len(tags) == 0 {
		return
	}
	if spec.Props == nil {
		spec.Props = world.Props{}
	}
	list := make([]any, len(tags))
	for i, tag := range tags {
		list[i] = tag
	}
	spec.Props["Tags"] = list
}

func (r *layerReader) readRadius(spec *world.Spec, fields []fieldJSON) error {
	i := slices.IndexFunc(fields, func(f fieldJSON) bool { return mapfile.IsRadius(f.Identifier) })
	if i < 0 {
		return nil
	}
	name := fields[i].Identifier
	switch v := spec.Props[name].(type) {
	case nil:
	case int64:
		spec.Radius = float64(v)
	case float64:
		spec.Radius = v
	default:
		r.warnf("entity %.80q: field %.80q is not a number, so it sets no radius", spec.Kind, name)
	}
	if err := worlditem.CheckRadius(spec.Radius); err != nil {
		return fmt.Errorf("field %.80q: %w", name, err)
	}
	return nil
}
