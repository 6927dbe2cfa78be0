package tiled

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// maxValues bounds the properties and points of one file, once its templates
// and classes have been expanded. Long text counts as several.
const maxValues = 1 << 22

var (
	errTooManyValues = fmt.Errorf("with its templates and classes, the file has more than %d values", maxValues)
	errClassCycle    = errors.New("its class contains itself, or others too deeply")
)

// propReader gives properties their types, and their classes' defaults.
type propReader struct {
	classes classes
	warnf   func(format string, args ...any)
	// ref turns the number of an object into a value. It is nil outside a map.
	ref           func(object int64) world.ID
	values        int
	warnedOfClass bool
}

func (r *propReader) countValues(values int) error {
	r.values += values
	if r.values > maxValues {
		return errTooManyValues
	}
	return nil
}

// read returns the defaults of a class, overridden by the properties of each
// holder in turn.
func (r *propReader) read(class string, holders ...document) (world.Props, error) {
	props, err := r.defaults(class, 0)
	for _, holder := range holders {
		if err == nil {
			props, err = r.overlay(props, class, holder, 0)
		}
	}
	return props, err
}

func (r *propReader) defaults(class string, depth int) (world.Props, error) {
	if depth > maxDepth {
		return nil, errClassCycle
	}
	return r.overlay(nil, "", r.classes[class].document, depth)
}

// overlay sets in props, which are of a class, the properties that holder lists.
func (r *propReader) overlay(props world.Props, class string, holder document, depth int) (world.Props, error) {
	r.values += holder.searchCost()
	for list := range holder.all("properties") {
		r.values += list.searchCost()
		for p := range list.all("property") {
			name := p.get("name")
			v, err := r.value(document{p, holder.file, holder.dir}, r.classes[class].members[name], depth)
			switch {
			case err != nil && depth > 0 && (errors.Is(err, errClassCycle) || errors.Is(err, errTooManyValues)):
				return nil, err // the outermost name is enough
			case err != nil:
				return nil, fmt.Errorf("property %.80q: %w", name, err)
			case props == nil:
				props = world.Props{}
			}
			props[name] = v
		}
	}
	return props, nil
}

// value reads one property or list item. Member is its declaration in a class,
// if it has one.
func (r *propReader) value(p document, member *node, depth int) (any, error) {
	typ, class := p.get("type"), p.get("propertytype")
	if guess := p.get("guessedtype"); guess != "" {
		typ, class = cmp.Or(member.get("type"), guess), member.get("propertytype")
	}
	text, ok := p.lookup("value")
	if !ok {
		text = cmp.Or(p.get("default"), string(p.text))
	}
	if err := r.countValues(1 + len(text)/256 + p.searchCost()); err != nil {
		return nil, err
	}
	switch typ {
	case "class":
		return r.classValue(p, class, depth+1)
	case "list":
		list := []any{}
		for item := range p.all("item") {
			v, err := r.value(document{item, p.file, p.dir}, nil, depth+1)
			if err != nil {
				return nil, err
			}
			list = append(list, v)
		}
		return list, nil
	case "", "string", "color":
		return text, nil
	case "file":
		return filePath(p.dir, text), nil
	case "bool", "int", "float", "number", "object":
		v, ok := r.scalar(typ, cmp.Or(strings.TrimSpace(text), "0"))
		if !ok {
			return nil, fmt.Errorf("%.40q is not a value of type %s", text, typ)
		}
		return v, nil
	}
	r.warnf("properties of the unknown type %.40q are kept as text", typ)
	return text, nil
}

// classValue fills in from the class's defaults. It replaces any inherited value whole, as in the editor.
func (r *propReader) classValue(p document, class string, depth int) (world.Props, error) {
	if _, known := r.classes[class]; !known && class != "" && !r.warnedOfClass {
		r.warnedOfClass = true
		r.warnf("the types of class properties, such as %.80q, are unknown, so members lack their defaults and, in JSON, their types; "+
			"put the .tiled-project that defines them in the file system, in or above the map's folder", class)
	}
	props, err := r.defaults(class, depth)
	if err != nil {
		return nil, err
	}
	if props == nil {
		props = world.Props{}
	}
	return r.overlay(props, class, p, depth)
}

func (r *propReader) scalar(typ, text string) (any, bool) {
	if typ == "bool" {
		v, err := strconv.ParseBool(text)
		return v, err == nil
	}
	n, isWhole := mapfile.ParseWhole(text)
	switch {
	case typ == "float", typ == "number" && !isWhole:
		f, err := strconv.ParseFloat(text, 64)
		return f, err == nil
	case typ == "object" && n == 0:
		return nil, isWhole
	case typ == "object" && r.ref != nil:
		return r.ref(n), isWhole
	}
	return n, isWhole
}

// filePath turns a path that is relative to the folder dir into one from the
// root of the file system. Absolute paths and URLs stay as they are.
func filePath(dir, ref string) string {
	ref = strings.ReplaceAll(ref, `\`, "/")
	if ref == "" || strings.HasPrefix(ref, "/") || strings.Contains(ref, ":/") {
		return ref
	}
	return path.Join(dir, ref)
}

// withMetadata adds what the editor itself records as the property Tiled, unless
// there is nothing to add or the user has taken the name.
func (r *propReader) withMetadata(props, metadata world.Props) world.Props {
	if len(metadata) == 0 {
		return props
	}
	if _, taken := props["Tiled"]; taken {
		r.warnf(`a property named "Tiled" hides what the editor records under that name`)
		return props
	}
	if props == nil {
		props = world.Props{}
	}
	props["Tiled"] = metadata
	return props
}
