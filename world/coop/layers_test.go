package coop_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// village is land with pairs of mules, of which one is there while its layer is on and the other while it is
// off. The layer "fire" has the value 1 in the first cell of each chunk while the first of those layers is on.
type village struct {
	*wt.Land
	pairs [][2]world.ID
}

var fire = &tile.Layer{Name: "fire", Grid: tile.Grid{CellSize: world.Vec{X: 256, Y: 256}}, ContentLayer: "burnt0"}

func newVillage(land *wt.Land, somewhere func() world.Pos) *village {
	v := &village{Land: land}
	for i := range 3 {
		at := somewhere()
		add := func(when string) world.ID {
			return land.AddSpec(world.GroupKey{}, world.Spec{ID: worlditem.AuthoredID(when), Kind: "Mule", Pos: at, ContentLayer: when})
		}
		v.pairs = append(v.pairs, [2]world.ID{add(fmt.Sprint("!burnt", i)), add(fmt.Sprint("burnt", i))})
	}
	return v
}

func (v *village) Load(ctx context.Context, req world.Request) (world.Content, error) {
	c, err := v.Land.Load(ctx, req)
	if req.TakesTiles() {
		c.Tiles = append(c.Tiles, tile.Patch{Layer: fire, Cells: []tile.Cell{{Col: int32(req.Group.X), Row: int32(req.Group.Y), Fill: tile.Fill{Value: 1}}}})
	}
	return c, err
}

// act may switch a layer or turn a mule, and checks that the world has one state of each layer.
func (v *village) act(t *testing.T, dice *rand.Rand, w *world.World) {
	if dice.IntN(12) == 0 {
		require.NoError(t, w.SetContentLayer(fmt.Sprint("burnt", dice.IntN(len(v.pairs))), dice.IntN(2) == 0))
	}
	mule, _ := w.Item(v.pairs[dice.IntN(len(v.pairs))][dice.IntN(2)])
	_ = mule.SetLook(world.Look{Rotation: dice.Float64()})
	v.check(t, w)
}

func (v *village) check(t *testing.T, w *world.World) {
	for i, pair := range v.pairs {
		shown, hidden := pair[0], pair[1]
		if w.ContentLayer(fmt.Sprint("burnt", i)) {
			shown, hidden = hidden, shown
		}
		_, wrong := w.Item(hidden)
		require.False(t, wrong, "a hidden item is live")
		if item, live := w.Item(shown); live {
			fill, known := w.TileAt("fire", item.Pos())
			require.True(t, !known || fill.Value == 1 == w.ContentLayer("burnt0"), "the tiles are in another state")
		}
	}
}

func (v *village) agree(players []*player) error {
	for _, pl := range players {
		if ours, theirs := pl.World.ContentLayers(), players[0].World.ContentLayers(); !slices.Equal(ours, theirs) {
			return fmt.Errorf("%s has the layers %v, and %s has %v", pl.Name, ours, players[0].Name, theirs)
		}
	}
	return nil
}

func villageParty(t *testing.T) (*party, *village) {
	v := newVillage(new(wt.Land), func() world.Pos { return den })
	p := newParty(t, 1, nil)
	p.tune = func(cfg *world.Config, _ *coop.Options) { cfg.Source = v }
	return p, v
}

func (pl *player) setLayer(name string, on bool) {
	require.NoError(pl.party.t, pl.World.SetContentLayer(name, on))
}

func TestASwitchReachesEveryPeerInOneFrameOfEach(t *testing.T) {
	p, v := villageParty(t)
	host, owner, visitor := p.arrive("host", far), p.arrive("owner", den), p.arrive("visitor", den)
	intact, burnt := v.pairs[0][0], v.pairs[0][1]
	p.afterStep = func() {
		for _, pl := range []*player{owner, visitor} {
			v.check(t, pl.World)
			require.NotEqual(t, pl.item(intact).Live(), pl.item(burnt).Live(), pl.Name)
		}
	}
	untilAll := func(on bool) {
		p.until("all have switched", func() bool { return v.agree(p.players) == nil && host.World.ContentLayer("burnt0") == on })
	}
	turned := world.Look{Rotation: 1}
	require.NoError(t, owner.item(intact).SetLook(turned))
	visitor.setLayer("burnt0", true)
	untilAll(true)
	require.NoError(t, owner.World.SetTile("fire", den, tile.Fill{Value: 1, Fade: 0.5}))
	host.setLayer("burnt0", false)
	untilAll(false)

	late := p.arrive("late", den)
	assert.Equal(t, []world.Look{turned, turned}, []world.Look{visitor.item(intact).Look(), late.item(intact).Look()})
	late.setLayer("burnt0", true)
	untilAll(true)
	for _, pl := range []*player{owner, visitor, late} {
		fill, _ := pl.World.TileAt("fire", den)
		assert.EqualValues(t, 0.5, fill.Fade, pl.Name)
		assert.True(t, pl.item(burnt).Live(), pl.Name)
	}
}

func TestSwitchesOfBothBranchesSurviveAMerge(t *testing.T) {
	p, v := villageParty(t)
	host, guest := p.arrive("host", den), p.arrive("guest", den)
	host.setLayer("before", true)
	host.setLayer("undone", true)
	host.save()
	p.untilCopied(1)
	p.run(30)
	p.Net.Partition([]string{"host"}, []string{"guest"})
	p.until("each is a host", func() bool { return guest.owns(v.pairs[0][0]) && guest.ready() })
	host.setLayer("ours", true)
	host.setLayer("both", true)
	guest.setLayer("theirs", true)
	guest.setLayer("both", true)
	guest.setLayer("undone", false)
	host.save()
	guest.save()

	p.Net.Heal()
	p.until("they have merged", func() bool { return host.Totals().Merges == 1 && host.ready() && guest.ready() })
	p.run(60)
	for _, pl := range p.players {
		assert.Equal(t, []string{"before", "both", "ours", "theirs"}, pl.World.ContentLayers(), pl.Name)
	}
}
