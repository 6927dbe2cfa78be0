package coop_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// island is paved land with one area, which a patch may move along the X axis.
type island struct {
	*wt.Land
	x float64
}

func islandAt(x float64) island {
	land := &wt.Land{Paved: true}
	land.Add("Gem", "Ours", den.Add(x, 0))
	land.Add("Gem", "Theirs", den.Add(x, 0))
	return island{land, x}
}

func (s island) Describe(context.Context) (world.Info, error) {
	return world.Info{Areas: []world.Area{{Name: "island", Bounds: worlditem.XYWH(s.x, 0, 512, 512)}}}, nil
}

func (s island) tune(cfg *world.Config, _ *coop.Options) { cfg.Source = s }

// playAlone changes a gem and a tile, and makes a gem.
func (s island) playAlone(t *testing.T, pl *player, gem string, gold int) (made world.ID) {
	cfg := wt.Config(s)
	cfg.Store, cfg.Levels, cfg.Seed = pl.Store, 1, uint64(gold)
	g := wt.Open(t, cfg)
	g.Watch(den.Add(s.x, 0))
	wt.Set(g, worlditem.AuthoredID(gem), wt.Purse{Gold: gold})
	require.NoError(t, g.SetTile("ground", den.Add(s.x+16*float64(gold), 0), tile.Fill{Value: int32(gold)}))
	made = g.Make("Gem", den.Add(s.x, 1)).ID()
	require.NoError(t, g.Close())
	return made
}

func TestBranchesThatWerePatchedAtDifferentTimesMerge(t *testing.T) {
	p := newParty(t, 1, nil)
	p.tune = islandAt(0).tune
	host, guest := p.arrive("host", den), p.arrive("guest", den)
	ours, theirs := worlditem.AuthoredID("Ours"), worlditem.AuthoredID("Theirs")
	host.setGold(theirs, 1)
	host.save()
	p.untilCopied(1)
	p.run(60)
	p.Stop()
	byHost := islandAt(1024).playAlone(t, host, "Ours", 2)
	byGuest := islandAt(0).playAlone(t, guest, "Theirs", 3)

	host.Tune = islandAt(4096).tune
	host.Serve()
	p.until("the host is in", host.ready)
	guest.Join(host.Node)
	p.until("the guest with the old map is refused", func() bool { return !guest.Up() })
	require.ErrorContains(t, guest.Err, "the areas of the map")

	guest.Tune = host.Tune
	guest.Join(host.Node)
	p.until("they have merged", func() bool { return host.Totals().Merges == 1 && host.ready() && guest.ready() })
	p.untilCopied(1)
	check := func(pl *player) {
		there := den.Add(4096, 0)
		assert.Equal(t, there, pl.me.Avatar().Pos(), pl.Name)
		assert.Equal(t, []int{2, 3}, []int{pl.gold(ours), pl.gold(theirs)}, pl.Name)
		assert.Equal(t, []world.Pos{there.Add(0, 1), there.Add(0, 1)}, []world.Pos{pl.item(byHost).Pos(), pl.item(byGuest).Pos()}, pl.Name)
		for _, gold := range []int32{2, 3} {
			fill, _ := pl.World.TileAt("ground", there.Add(16*float64(gold), 0))
			assert.Equal(t, gold, fill.Value, pl.Name)
		}
	}
	check(host)
	check(guest)

	p.Stop()
	guest.Tune = islandAt(4096).tune
	guest.Serve()
	p.until("the successor hosts its copy", guest.ready)
	check(guest)
}
