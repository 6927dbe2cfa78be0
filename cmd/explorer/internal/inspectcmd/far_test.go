package inspectcmd_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// farm is a profile at tick 100, with a hen in a sack, two pedlars on their way, and a post that has yet to be delivered.
type farm struct {
	path              string
	sack, hen, market world.ID
}

func playOn(t *testing.T, path string) (*wt.Game, func()) {
	cfg, saves := wt.Config(new(wt.Land)), open(t, path)
	cfg.Kinds, cfg.Store = wt.FarKinds(), saves
	g := wt.Open(t, cfg)
	return g, func() {
		require.NoError(t, g.Close())
		require.NoError(t, saves.Close())
	}
}

func newFarm(t *testing.T) farm {
	f, yard := farm{path: filepath.Join(t.TempDir(), "farm.profile")}, wt.At(100, 100)
	g, quit := playOn(t, f.path)
	defer quit()
	g.Watch(yard)
	hen, sack, market := g.Make("Hen", yard, wt.Hen{Period: 300, Clutch: 1}), g.Make("Sack", yard), g.Make("Market", yard)
	g.Make("Furnace", yard, wt.Furnace{Ore: 1000})
	g.Make("Pedlar", yard, wt.Pedlar{Stops: []world.Vec{{X: 8100, Y: 100}}, Speed: 20, Trips: 1})
	g.Make("Pedlar", yard, wt.Pedlar{Stops: []world.Vec{{X: 300, Y: 100}}, Speed: 0.5, Trips: 1})
	g.Rest()
	require.NoError(t, world.Edit(sack, func(c *scripts.Container, ctx *world.Ctx) { require.NoError(t, c.Collect(ctx, hen)) }))
	g.Run(100)
	g.Post(market.Address(), wt.Call{Number: 7})
	f.sack, f.hen, f.market = sack.ID(), hen.ID(), market.ID()
	return f
}

// livesOn requires that all of it happens, with nobody near.
func (f farm) livesOn(t *testing.T, path string) {
	assert.NotContains(t, succeed(t, "check", "--profile", path), "schedule")
	g, quit := playOn(t, path)
	defer quit()
	g.Run(301)
	assert.Equal(t, []int{1, 2, 1}, []int{g.Stats().Wakes, g.Stats().JourneysEnded, len(g.Heard(world.ActionDone))})
}

func TestJourneysAndWakesAreListed(t *testing.T) {
	f := newFarm(t)
	journeys := succeed(t, "journeys", "--profile", f.path)
	assert.Regexp(t, `Pedlar +\(150.0, 100.0\) +\(300.0, 100.0\) +0.5 +400 +chunk//0/0,0\n`, journeys)
	assert.Regexp(t, `Pedlar +\(2100.0, 100.0\) +\(8100.0, 100.0\) +20 +400 +road/`, journeys)
	assert.Contains(t, succeed(t, "journeys", "--json", "--profile", f.path), `"x":2100,`)
	assert.Regexp(t, fmt.Sprintf(`\n300 +%v +Hen-0 +hen +lay +chunk//0/0,0 +%v\n`, f.hen, f.sack), succeed(t, "wakes", "--profile", f.path))
	assert.Contains(t, succeed(t, "wakes", "--json", "--profile", f.path), `"due":300,`)
}

func TestJourneysAndWakesSurviveExportAndImport(t *testing.T) {
	f, dir := newFarm(t), t.TempDir()
	text := succeed(t, "export", "--profile", f.path)
	importing := func(text string) (result, string) {
		file, path := filepath.Join(dir, "farm.jsonl"), filepath.Join(dir, "back.profile")
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		return run(t, "import", file, "--profile", path), path
	}
	bad, _ := importing(strings.Replace(text, `"speed":20`, `"speed":-1`, 1))
	assert.Regexp(t, `line \d+: .*speed is -1`, bad.err)
	_, path := importing(text)
	assert.Equal(t, text, succeed(t, "export", "--profile", path))
	f.livesOn(t, path)
}

func TestAScheduleThatIsWrongIsFoundAndSalvaged(t *testing.T) {
	f, copied := newFarm(t), filepath.Join(t.TempDir(), "salvaged.profile")
	saves := open(t, f.path)
	stale := record.WakeKey(f.market)
	require.NoError(t, saves.Commit(context.Background(), []store.Write{
		{Key: record.WakeKey(f.sack)},
		{Key: stale, Value: record.NewFramer().Seal(stale, record.Wake{Group: wigroup.ChunkKey("", 0, 5, 5), Due: 9}.Encode())},
	}))
	require.NoError(t, saves.Close())
	report := run(t, "check", "--profile", f.path).out
	assert.Contains(t, report, "the schedule lacks its wake")
	assert.Contains(t, report, "but the record does not")
	run(t, "salvage", copied, "--profile", f.path)
	f.livesOn(t, copied)
}
