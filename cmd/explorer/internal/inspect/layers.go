package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
)

// ContentLayer is one that is on, or that something saved depends on.
type ContentLayer struct {
	Name string `json:"name"`
	On   bool   `json:"on"`
	// Since is the tick at which it went on.
	Since int64 `json:"since,omitempty"`
	// Items and TileEdits count those whose conditions name it.
	Items     int `json:"items"`
	TileEdits int `json:"tileEdits"`
}

// ContentLayers reads the whole profile, and returns them in order of name.
func (p *Profile) ContentLayers(ctx context.Context) ([]ContentLayer, error) {
	byName := make(map[string]*ContentLayer)
	layer := func(name string) *ContentLayer {
		byName[name] = cmp.Or(byName[name], &ContentLayer{Name: name})
		return byName[name]
	}
	err := p.eachGroup(ctx, func(g *group) error {
		for _, e := range g.Tiles {
			if i := strings.LastIndex(e.Layer, record.ConditionMark); i >= 0 && !e.Restored {
				for name := range condition.Names(e.Layer[i+1:]) {
					layer(name).TileEdits++
				}
			}
		}
		return p.itemsOf(g, func(it *Item) error {
			if name := record.SwitchedLayer(it.Props); it.Kind == record.SwitchKind && g.key.Class == wigroup.Shared && name != "" {
				layer(name).On, layer(name).Since = true, it.Stamp
			}
			for name := range condition.Names(condition.Of(it.Props)) {
				layer(name).Items++
			}
			return nil
		})
	})
	layers := []ContentLayer{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		layers = append(layers, *byName[name])
	}
	return layers, err
}
