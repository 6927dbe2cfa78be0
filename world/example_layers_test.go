package world_test

import (
	"context"
	"fmt"
	"testing/fstest"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tiled"
)

const millbrook = `<map orientation="orthogonal" width="8" height="8" tilewidth="16" tileheight="16">
<group name="Intact">
	<properties><property name="ContentLayer" value="!millbrook burnt"/></properties>
	<objectgroup><object id="1" type="Mill" x="5000" y="40"/></objectgroup>
</group>
<group name="Burnt" visible="0">
	<properties><property name="ContentLayer" value="millbrook burnt"/></properties>
	<objectgroup><object id="2" type="Ruin" x="5000" y="40"/></objectgroup>
</group>
</map>`

// Raid is a quest that the player can fail.
type Raid struct{ Failed bool }

func (r *Raid) OnTimer(ctx *world.Ctx, _ string) {
	r.Failed = ctx.World().SetContentLayer("millbrook burnt", true) == nil
}

func ExampleWorld_SetContentLayer() {
	w, _ := world.Open(world.Config{
		Source: tiled.Source(fstest.MapFS{"millbrook.tmx": {Data: []byte(millbrook)}}, "millbrook.tmx"),
		Kinds:  []world.Kind{{Name: "Hero", Scripts: []world.ScriptDef{world.Script("raid", Raid{})}}},
	})
	defer w.Close()
	hero, _ := w.AddPlayer(context.Background(), "hero", world.Spec{Kind: "Hero"})
	visit := func() {
		_ = hero.MoveTo(world.Pos{X: 5000})
		_ = w.Settle(context.Background())
		for item := range w.Near(world.Pos{X: 5000, Y: 40}, 1) {
			fmt.Println(item.Kind(), w.ContentLayers())
		}
		_ = hero.MoveTo(world.Pos{})
	}

	visit()
	_ = world.Edit(hero.Avatar(), func(_ *Raid, ctx *world.Ctx) { ctx.After(300, "too late") })
	for range 300 {
		_ = w.Update()
	}
	visit()
	// Output:
	// Mill []
	// Ruin [millbrook burnt]
}
