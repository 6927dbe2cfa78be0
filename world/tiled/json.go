package tiled

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// value is a JSON value, with its key if it is a member of an object.
type value struct {
	key     string
	kind    valueKind
	text    string  // of a scalar
	members []value // of an object or an array
}

type valueKind uint8

const (
	jsonNull valueKind = iota
	jsonString
	jsonNumber
	jsonBool
	jsonObject
	jsonArray
	jsonCells // an array of GIDs, left as text
)

func (v value) get(key string) value {
	if i := slices.IndexFunc(v.members, func(m value) bool { return strings.EqualFold(m.key, key) }); i >= 0 {
		return v.members[i]
	}
	return value{}
}

// skipped takes any JSON value without copying it.
type skipped struct{}

func (skipped) UnmarshalJSON([]byte) error { return nil }

func parseJSON(text []byte) (*node, error) {
	if err := mapfile.DecodeJSON(text, &skipped{}); err != nil {
		return nil, err
	}
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(text))}
	r.UseNumber()
	root, err := r.read(0, false)
	if err != nil {
		return nil, err
	}
	return element(rootName(root), root), nil
}

type jsonReader struct {
	*json.Decoder
	count int
}

// read takes the next value. Within properties, keys are the user's own.
func (r *jsonReader) read(depth int, inProperty bool) (value, error) {
	r.count++
	if r.count > maxNodes {
		return value{}, errTooMany
	}
	token, err := r.Token()
	switch t := token.(type) {
	case string:
		return value{kind: jsonString, text: t}, nil
	case json.Number:
		return value{kind: jsonNumber, text: string(t)}, nil
	case bool:
		return value{kind: jsonBool, text: fmt.Sprint(t)}, nil
	case json.Delim:
		return r.readMembers(t == '{', depth+1, inProperty)
	}
	return value{}, err
}

func (r *jsonReader) readMembers(isObject bool, depth int, inProperty bool) (v value, err error) {
	if depth > maxDepth {
		return v, errTooDeep
	}
	v.kind = jsonArray
	if isObject {
		v.kind = jsonObject
	}
	for r.More() {
		var key, member value
		if isObject {
			if key, err = r.read(depth, true); err != nil {
				return v, err
			}
			r.count--
		}
		if key.text == "data" && !inProperty {
			member, err = r.readData()
		} else {
			member, err = r.read(depth, inProperty || strings.Contains(key.text, "propert"))
		}
		if err != nil {
			return v, err
		}
		member.key = key.text
		v.members = append(v.members, member)
	}
	_, err = r.Token()
	return v, err
}

func (r *jsonReader) readData() (v value, err error) {
	var raw json.RawMessage
	err = r.Decode(&raw)
	switch {
	case err != nil || string(raw) == "null":
	case raw[0] == '"':
		v.kind, err = jsonString, json.Unmarshal(raw, &v.text)
	default:
		v.kind, v.text = jsonCells, string(bytes.Trim(raw, "[]"))
	}
	return v, err
}

// rootName says what a file is. Those from before Tiled 1.0 have no "type".
func rootName(root value) string {
	has := func(key string) bool { return root.get(key).kind != jsonNull }
	switch {
	case root.get("type").text != "":
		return root.get("type").text
	case has("layers") && has("tilewidth"):
		return "map"
	case has("maps") || has("patterns"):
		return "world"
	case has("tilewidth"):
		return "tileset"
	case has("object"):
		return "template"
	}
	return ""
}

// element gives a JSON object the shape that TMX has for the same thing.
func element(name string, v value) *node {
	n := &node{name: name}
	for _, m := range v.members {
		switch key := strings.ToLower(m.key); {
		case m.kind == jsonNull, key == "tileproperties", key == "tilepropertytypes":
		case key == "properties":
			n.children = append(n.children, properties(m, v.get("propertytypes")))
		case key == "members":
			n.children = append(n.children, properties(m, value{}))
		case key == "data":
			n.text = []byte(m.text)
		case key == "image":
			n.children = append(n.children, imageElement(v))
		case key == "layers":
			n.children = append(n.children, layerElements(m)...)
		case key == "tiles" && m.kind == jsonObject:
		case key == "polygon" || key == "polyline":
			n.children = append(n.children, pathElement(key, m))
		case m.kind == jsonBool && (key == "ellipse" || key == "point" || key == "capsule"):
			if m.text == "true" {
				n.children = append(n.children, &node{name: key})
			}
		case key == "text" && m.kind == jsonString:
			n.text = []byte(m.text)
		case key == "animation":
			n.children = append(n.children, &node{name: key, children: elements("frame", m)})
		case m.kind == jsonObject:
			n.children = append(n.children, element(key, m))
		case m.kind == jsonArray:
			n.children = append(n.children, elements(strings.TrimSuffix(key, "s"), m)...)
		default:
			n.attrs = append(n.attrs, attr{key, m.text})
		}
	}
	if name == "tileset" {
		n.children = append(n.children, oldTiles(v)...)
	}
	return n
}

func elements(name string, list value) (nodes []*node) {
	for _, m := range list.members {
		if m.kind == jsonObject {
			nodes = append(nodes, element(name, m))
		}
	}
	return nodes
}

func layerElements(list value) (nodes []*node) {
	for _, m := range list.members {
		n := element(cmp.Or(m.get("type").text, "(none)"), m)
		if n.name == "tilelayer" { // JSON has the attributes of <data> on the layer itself
			n.children = append(n.children, &node{name: "data", attrs: n.attrs, text: n.text, children: slices.Collect(n.all("chunk"))})
			n.name, n.text = "layer", nil
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func imageElement(owner value) *node {
	n := &node{name: "image"}
	for _, rename := range [...]attr{{"source", "image"}, {"width", "imagewidth"}, {"height", "imageheight"}, {"trans", "transparentcolor"}} {
		if v := owner.get(rename.value); v.kind != jsonNull {
			n.attrs = append(n.attrs, attr{rename.name, v.text})
		}
	}
	return n
}

func pathElement(name string, points value) *node {
	var text strings.Builder
	for _, p := range points.members {
		fmt.Fprintf(&text, "%s,%s ", p.get("x").text, p.get("y").text)
	}
	return &node{name: name, attrs: []attr{{"points", text.String()}}}
}

// oldTiles reads a tileset from before Tiled 1.2, which keys three objects by tile ID.
func oldTiles(set value) (tiles []*node) {
	byID := map[string]*node{}
	if list := set.get("tiles"); list.kind == jsonObject {
		for _, m := range list.members {
			n := element("tile", m)
			n.attrs = append(n.attrs, attr{"id", m.key})
			byID[m.key], tiles = n, append(tiles, n)
		}
	}
	types := set.get("tilepropertytypes").index()
	for _, m := range set.get("tileproperties").members {
		if byID[m.key] == nil {
			byID[m.key] = &node{name: "tile", attrs: []attr{{"id", m.key}}}
			tiles = append(tiles, byID[m.key])
		}
		byID[m.key].children = append(byID[m.key].children, properties(m, types[m.key]))
	}
	return tiles
}

func (v value) index() map[string]value {
	byKey := make(map[string]value, len(v.members))
	for _, m := range v.members {
		byKey[m.key] = m
	}
	return byKey
}

// properties reads a list of typed properties, or an object of bare values: a
// class's members, or any properties before Tiled 1.2, whose types are apart.
func properties(v, types value) *node {
	n, typeOf := &node{name: "properties"}, types.index()
	for _, m := range v.members {
		if v.kind == jsonArray {
			n.children = append(n.children, typedProperty("property", m))
		} else {
			n.children = append(n.children, property("property", m.key, typeOf[m.key].text, "", m))
		}
	}
	return n
}

func typedProperty(element string, v value) *node {
	if v.kind != jsonObject {
		return property(element, "", "", "", v)
	}
	return property(element, v.get("name").text, v.get("type").text, v.get("propertytype").text, v.get("value"))
}

// property marks a type as guessed if it has only the JSON value to go by.
func property(element, name, typ, class string, v value) *node {
	n := &node{name: element, attrs: []attr{{"name", name}, {"value", v.text}, {"propertytype", class}, {"type", typ}}}
	if typ == "" {
		guess := [...]string{jsonNumber: "number", jsonBool: "bool", jsonObject: "class", jsonArray: "list"}[v.kind]
		n.attrs[3] = attr{"guessedtype", cmp.Or(guess, "string")}
	}
	switch v.kind {
	case jsonObject:
		n.children = []*node{properties(v, value{})}
	case jsonArray:
		for _, item := range v.members {
			n.children = append(n.children, typedProperty("item", item))
		}
	}
	return n
}
