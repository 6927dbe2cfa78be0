package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tiled"
)

func TestAChestPaysOnceHoweverOftenTheGameIsRun(t *testing.T) {
	saves := store.NewMemory()
	for range 2 {
		w, err := world.Open(world.Config{Source: tiled.Source(content, "content/meadow.tmx"), Store: saves, Kinds: kinds})
		require.NoError(t, err)
		me, err := w.AddPlayer(t.Context(), "player", world.Spec{Kind: "Hero", Pos: w.Info().Start})
		require.NoError(t, err)
		require.NoError(t, w.Settle(t.Context()))
		g := &game{w: w, me: me}
		require.True(t, g.free(me.Pos()))
		require.False(t, g.free(world.Pos{X: 8, Y: 8}))

		for chest := range world.Near[Chest](w, me.Pos(), 100) {
			w.Send(chest.ID(), Loot{To: me.Avatar().ID()})
		}
		require.NoError(t, w.Update())
		require.NoError(t, w.Update())
		purse, _ := world.Get[Purse](me.Avatar())
		require.Equal(t, 5, purse.Gold)
		require.NoError(t, w.Close())
	}
}
