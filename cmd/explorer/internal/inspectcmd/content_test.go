package inspectcmd_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/world/tiled"
)

// writeVillage writes a Tiled world whose one map is at an X, and has a layer and a gem for when it is burnt.
func writeVillage(t *testing.T, x int) {
	const burnt = `<properties><property name="ContentLayer" value="burnt"/></properties>`
	require.NoError(t, os.WriteFile("land.world", fmt.Appendf(nil, `{"type":"world","maps":[{"fileName":"village.tmx","x":%d,"y":0,"width":64,"height":64}]}`, x), 0o600))
	require.NoError(t, os.WriteFile("village.tmx", []byte(`<map orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16">
		<layer name="ash">`+burnt+`</layer><objectgroup><object id="1" type="Gem" x="8" y="8">`+burnt+`</object></objectgroup></map>`), 0o600))
}

func openVillage(t *testing.T, profile string) *wt.Game {
	cfg := wt.Config(tiled.Source(os.DirFS("."), "land.world"))
	cfg.Store = open(t, profile)
	g := wt.Open(t, cfg)
	g.Watch(world.Pos{})
	return g
}

func playVillage(t *testing.T) {
	t.Chdir(t.TempDir())
	writeVillage(t, 0)
	g := openVillage(t, "a.profile")
	require.NoError(t, g.SetContentLayer("burnt", true))
	g.Run(1)
	wt.Set(g, tiled.ObjectID("village.tmx", 1), wt.Purse{Gold: 3})
	require.NoError(t, g.SetTile("ash", wt.At(8, 8), tile.Fill{Value: 1}))
	require.NoError(t, g.Close())
	require.NoError(t, g.Config.Store.Close())
}

func TestPatchShowsWhatAMapWouldDoAlsoAfterAnExport(t *testing.T) {
	playVillage(t)
	before := readFile(t, "a.profile")
	assert.Contains(t, succeed(t, "patch", "--profile", "a.profile", "--world", "land.world"), "Nothing")
	require.Zero(t, runWith(t, succeed(t, "export", "--profile", "a.profile"), "import", "--profile", "b.profile").code)

	writeVillage(t, 512)
	for _, profile := range []string{"a.profile", "b.profile"} {
		assert.Equal(t, "~ the area \"village\" has moved from (0.0, 0.0) to (512.0, 0.0), with 1 item and 1 tile edit\n", succeed(t, "patch", "--profile", profile, "--world", "land.world"))
	}
	out := succeed(t, "patch", "--profile", "a.profile", "--world", "land.world", "--rename-layer", "ash=soot", "--json")
	assert.Contains(t, out, `{"change":"layer missing","name":"soot?burnt","tileEdits":1,"unplaced":true}],"unplaced":1}`)
	assert.Equal(t, before, readFile(t, "a.profile"))
	assert.Contains(t, run(t, "patch", "--profile", "a.profile", "--world", "land.world", "--rename-layer", "ash").err, "OLD=NEW")
}

func TestContentLayersAreListedExportedAndImported(t *testing.T) {
	playVillage(t)
	assert.JSONEq(t, `[{"name":"burnt","on":true,"items":1,"tileEdits":1}]`, succeed(t, "layers", "--profile", "a.profile", "--json"))

	const flood = `{"id":"00000000000000000000000000000001","kind":"(content layer)","group":"shared","x":0,"y":0,"props":{"Layer":"flooded"}}` + "\n"
	require.Zero(t, runWith(t, flood+succeed(t, "export", "--profile", "a.profile"), "import", "--profile", "b.profile").code)
	assert.Equal(t, []string{"flooded", "on", "0", "0", "0"}, strings.Fields(strings.Split(succeed(t, "layers", "--profile", "b.profile"), "\n")[2]))
	g := openVillage(t, "b.profile")
	assert.Equal(t, []string{"burnt", "flooded"}, g.ContentLayers())
	require.NoError(t, g.SetContentLayer("flooded", false))
	assert.Equal(t, []string{"burnt"}, g.Restart().ContentLayers())
}
