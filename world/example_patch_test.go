package world_test

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

func ExampleKind_formerNames() {
	type Shop struct{ Gold, Price int }
	saves := store.NewMemory()
	open := func(kind world.Kind) *world.World {
		w, _ := world.Open(world.Config{Store: saves, Kinds: []world.Kind{kind}})
		_, _ = w.AddViewer("camera", world.Pos{})
		_ = w.Settle(context.Background())
		return w
	}

	w := open(world.Kind{Name: "Stall", Scripts: []world.ScriptDef{world.Script("stall", Shop{Gold: 50, Price: 3})}})
	item, _ := w.Spawn(world.Spec{Kind: "Stall"})
	_ = world.Edit(item, func(s *Shop, _ *world.Ctx) { s.Gold = 12 })
	_ = w.Close()

	// The patch raises both defaults, and renames the kind and its script.
	w = open(world.Kind{Name: "Shop", FormerNames: []string{"Stall"}, Scripts: []world.ScriptDef{
		world.Script("shop", Shop{Gold: 80, Price: 5}, world.Formerly[Shop]("stall")),
	}})
	item, _ = w.Item(item.ID())
	shop, _ := world.Get[Shop](item)
	fmt.Printf("%s %+v\n", item.Kind(), shop)
	_ = w.Close()
	// Output: Shop {Gold:12 Price:5}
}

func ExampleFormerNames() {
	cfg := world.Config{Store: store.NewMemory(), Kinds: []world.Kind{{Name: "Barrel"}}}
	w, _ := world.Open(cfg)
	_, _ = w.Spawn(world.Spec{Kind: "Barrel", Pos: world.Pos{Space: "basement"}})
	_ = w.Close()

	cfg.FormerNames = world.FormerNames{
		Spaces: map[string][]string{"cellar": {"basement"}},
		Layers: map[string][]string{"Buildings": {"Walls", "Tile Layer 2"}},
	}
	notes, _ := world.PreviewPatch(context.Background(), cfg)
	for _, note := range notes {
		if note.Items+note.TileEdits > 0 {
			fmt.Println(note)
		}
	}
	// Output: the space "basement" is now "cellar", in 1 item
}
