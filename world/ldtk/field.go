package ldtk

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// fieldReader turns the custom fields of an entity or a level into Props.
type fieldReader struct {
	*project
	ids   *idRegistry
	warnf func(string, ...any)
	// Points count cells of gridSize from origin.
	origin   world.Pos
	gridSize float64
}

// readFieldDefs finds the Multilines fields, whose instances most projects call String.
func (p *project) readFieldDefs(doc *projectJSON) error {
	p.multilines = map[int64]bool{}
	note := func(defs []fieldDef) {
		for _, def := range defs {
			p.multilines[def.UID] = string(def.EditorType) == `"F_Text"`
		}
	}
	note(doc.Defs.LevelFields)
	for _, entity := range doc.Defs.Entities {
		note(entity.FieldDefs)
	}
	return nil
}

func (r *fieldReader) read(fields []fieldJSON) (world.Props, error) {
	if len(fields) == 0 {
		return nil, nil
	}
	props := make(world.Props, len(fields))
	for _, field := range fields {
		value, err := r.field(field)
		if err != nil {
			return nil, fmt.Errorf("field %.80q: %.80q is not a value of type %.80q", field.Identifier, field.Value, field.Type)
		}
		props[field.Identifier] = value
	}
	return props, nil
}

func (r *fieldReader) field(field fieldJSON) (any, error) {
	element, isArray := strings.CutPrefix(field.Type, "Array<")
	element = strings.TrimSuffix(element, ">")
	if element == "String" && r.multilines[field.DefUID] {
		element = "Multilines"
	}
	if !isArray || isNull(field.Value) {
		return r.value(element, field.Value)
	}
	raws, err := decode[[]json.RawMessage](field.Value)
	if err != nil {
		return nil, err
	}
	values := make([]any, len(raws))
	for i, raw := range raws {
		if values[i], err = r.value(element, raw); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (r *fieldReader) value(typ string, raw json.RawMessage) (any, error) {
	if isNull(raw) {
		return nil, nil
	}
	if end := strings.IndexAny(typ, ".("); end >= 0 { // an enum's name follows
		typ = typ[:end]
	}
	switch typ {
	case "Int":
		if n, ok := mapfile.ParseWhole(string(raw)); ok {
			return n, nil
		}
		return nil, errors.New("not a whole number")
	case "Float":
		return decode[float64](raw)
	case "Bool":
		return decode[bool](raw)
	case "Multilines", "Text":
		// The editor sometimes escapes line breaks twice, and reads either form as one.
		text, err := decode[string](raw)
		return strings.ReplaceAll(text, `\n`, "\n"), err
	case "String", "Color", "Enum", "LocalEnum", "ExternEnum":
		return decode[string](raw)
	case "FilePath":
		name, err := decode[string](raw)
		return strings.ReplaceAll(name, `\`, "/"), err
	case "Point":
		return r.point(raw)
	case "EntityRef":
		return r.ref(raw)
	case "Tile":
		return r.tile(raw)
	}
	r.warnf("fields of the unknown type %.80q are kept as JSON text", typ)
	return string(raw), nil
}

func (r *fieldReader) point(raw json.RawMessage) (any, error) {
	p, err := decode[struct{ Cx, Cy *int32 }](raw)
	if err != nil || p.Cx == nil || p.Cy == nil {
		return nil, errors.New("not a point")
	}
	return r.origin.Add((float64(*p.Cx)+0.5)*r.gridSize, (float64(*p.Cy)+0.5)*r.gridSize), nil
}

func (r *fieldReader) ref(raw json.RawMessage) (any, error) {
	ref, err := decode[refJSON](raw)
	if err != nil || ref.EntityIID == "" {
		return nil, errors.New("not a reference")
	}
	id := EntityID(ref.EntityIID)
	r.ids.referred[id] = true
	return id, nil
}

func (r *fieldReader) tile(raw json.RawMessage) (any, error) {
	rect, err := decode[rectJSON](raw)
	if err != nil {
		return nil, err
	}
	set := r.tilesets[rect.TilesetUID]
	if set == nil {
		r.warnf("a Tile field is left empty: the project defines no tileset with UID %d", rect.TilesetUID)
		return nil, nil
	}
	return set.part(rect.box()), nil
}

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

func decode[T any](raw json.RawMessage) (v T, err error) {
	err = json.Unmarshal(raw, &v)
	return v, err
}
