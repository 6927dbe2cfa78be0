package world_test

import (
	"context"
	"fmt"
	"math"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// highway has an inn every 50,000 units.
type highway struct{}

func (highway) Describe(context.Context) (world.Info, error) { return world.Info{ID: "highway"}, nil }
func (highway) Tileset(string) tile.Set                      { return nil }

func (h highway) inns(area world.Rect) (inns []world.Spec) {
	const apart = 50_000
	for n := math.Ceil(area.Min.X / apart); n*apart < area.Max.X; n++ {
		name := fmt.Sprintf("Milestone %.0f Inn", n)
		inns = append(inns, world.Spec{ID: worlditem.AuthoredID(name), Kind: "Inn", Name: name, Pos: world.Pos{X: n * apart}})
	}
	return inns
}

func (h highway) Load(_ context.Context, req world.Request) (world.Content, error) {
	return world.Content{Items: h.inns(req.Bounds)}, nil
}

func (h highway) Find(_ context.Context, kind, _ string, area world.Rect) (found []world.Listing, _ error) {
	if kind == "Inn" {
		for _, inn := range h.inns(area) {
			found = append(found, world.Listing{Spec: inn})
		}
	}
	return found, nil
}

func ExampleWorld_FindNearest() {
	w, err := world.Open(world.Config{Source: highway{}, Kinds: []world.Kind{{Name: "Inn", Findable: true}}})
	orExit(err)
	defer w.Abandon()
	here := world.Pos{X: 130_000}

	search := w.FindNearest("Inn", here, 1e6, 1)
	for !search.Done() {
		orExit(w.Update())
	}
	inns, err := search.Result()
	orExit(err)
	fmt.Println(inns[0].Name, "is", inns[0].Pos.Dist(here), "away")
	// Output: Milestone 3 Inn is 20000 away
}
