// Package mappath finds and draws a way through a map file, of which it knows only the names.
package mappath

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
)

// Guess returns the rules that most maps mean. Solid are the layers, IntGrid values and kinds whose
// names speak of walls or collision, Tiled's collision shapes, and the tiles whose properties say so.
func Guess() *nav.Rules {
	return &nav.Rules{
		Layers: map[string]nav.TileRule{nav.Any: func(t nav.Tile) nav.Terrain {
			value := valueName(t)
			if soundsSolid(t.Layer.Name) && !strings.Contains(value, "ladder") || soundsSolid(value) || saysSolid(t.Props()) {
				return nav.Filled(t)
			}
			return nav.Shaped(t)
		}},
		Items: objects(soundsSolid),
	}
}

// valueName returns, in lower case, what LDtk calls a cell's value.
func valueName(t nav.Tile) string {
	names, _ := t.Layer.Props["Values"].(world.Props)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if names[name] == int64(t.Value) {
			return strings.ToLower(name)
		}
	}
	return ""
}

func soundsSolid(name string) bool {
	name = strings.ToLower(name[strings.LastIndex(name, "/")+1:])
	return strings.Contains(name, "colli") || slices.Contains([]string{"wall", "walls", "solid", "solids", "obstacles"}, name)
}

func saysSolid(props world.Props) bool {
	for name, value := range props {
		if soundsSolid(name) && (value == true || value == "true") {
			return true
		}
	}
	return false
}

// Named returns the rules by which just some layers and kinds are solid. A name such as "Ground=2" means one value of a layer.
func Named(names []string) *nav.Rules {
	named := func(name string) bool { return slices.Contains(names, name) }
	r := &nav.Rules{Layers: make(map[string]nav.TileRule), Items: objects(named)}
	for _, name := range names {
		r.Layers[name] = nav.Filled
	}
	for _, name := range names {
		if layer := layerOf(name); r.Layers[layer] == nil {
			r.Layers[layer] = func(t nav.Tile) (terrain nav.Terrain) {
				if named(fmt.Sprintf("%s=%d", layer, t.Value)) {
					terrain.Block = nav.Wall
				}
				return terrain
			}
		}
	}
	return r
}

// layerOf returns a name without the value that it ends in, if it does.
func layerOf(name string) string {
	if i := strings.LastIndex(name, "="); i >= 0 {
		if _, err := strconv.ParseInt(name[i+1:], 10, 32); err == nil {
			return name[:i]
		}
	}
	return name
}

// objects makes solid the items whose kinds, or whose layers in Tiled, have certain names.
func objects(solid func(name string) bool) map[string]nav.ItemRule {
	return map[string]nav.ItemRule{nav.Any: func(item nav.Item) nav.Terrain {
		if layer, ok := mapscan.ObjectLayer(item.Props()); solid(item.Kind) || ok && solid(layer) {
			return nav.Outline(item)
		}
		return nav.Terrain{}
	}}
}
