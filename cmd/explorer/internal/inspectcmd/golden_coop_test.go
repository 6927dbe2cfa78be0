package inspectcmd_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

var camp, den, wilds = wt.At(-1e5, 0), wt.At(100, 100), wt.At(1e5, 0)

// couple is Ada, who hosts from the camp, and Ben, who is by a chest at the den.
type couple struct {
	*cluster.Cluster
	t        *testing.T
	ada, ben *cluster.Node
	me       map[*cluster.Node]*world.Viewer
	chest    world.ID
}

// meet hosts a profile. A player who is new to it starts at the given place.
func meet(t *testing.T, profile store.Store, adaAt, benAt world.Pos) *couple {
	land := &wt.Land{ID: "couple"}
	c := &couple{t: t, chest: land.Add("Chest", "Chest", den), me: make(map[*cluster.Node]*world.Viewer)}
	cfg := wt.Config(land)
	cfg.Levels, cfg.ViewDistance = 1, 2
	c.Cluster = cluster.New(1, cfg)
	t.Cleanup(c.Stop)
	playFrom := func(start world.Pos) func(*cluster.Node) error {
		return func(n *cluster.Node) (err error) {
			for c.me[n], err = n.World.AddPlayer(context.Background(), n.Name, world.Spec{Kind: "Player", Pos: start}); err == nil; {
				err = n.Next()
			}
			return err
		}
	}
	c.ada, c.ben = c.Add("ada", playFrom(adaAt)), c.Add("ben", playFrom(benAt))
	c.ada.Store = profile
	c.ada.Serve()
	c.ben.Join(c.ada)
	c.run(200)
	require.True(t, c.United(), "%v, %v", c.ada.Err, c.ben.Err)
	return c
}

func (c *couple) run(steps int) {
	for range steps {
		c.Step()
	}
}

func (c *couple) stack(kind string) scripts.Put {
	item, err := c.ada.World.NewStack(world.Spec{Kind: kind, Pos: den})
	require.NoError(c.t, err)
	return scripts.Put{Item: item}
}

// playTogether leaves a profile with a branch merged in, on which Ben filled his
// bag, and with two posts pending: bread for the wilds, and a gem for the chest.
func playTogether(t *testing.T, profile store.Store) {
	c := meet(t, profile, camp, den)
	c.Net.Partition([]string{"ada"}, []string{"ben"})
	c.run(900)
	c.ben.World.Send(c.me[c.ben].Avatar().ID(), c.stack("Bread"))
	c.run(2)
	c.ben.World.Save()
	c.run(30)
	c.Net.Heal()
	c.run(900)
	require.Equal(t, 1, c.ada.Totals().Merges)

	require.NoError(t, c.me[c.ada].MoveTo(den))
	c.run(120)
	c.ben.Socket().Suspend()
	c.ada.World.Send(c.chest, c.stack("Gem"))
	_, err := c.ada.World.Spawn(world.Spec{Kind: "Bread", Pos: wilds})
	require.NoError(t, err)
	c.run(10)
	c.Stop()
}

func TestThisFormatHasAGoldenCoopProfile(t *testing.T) {
	name := fmt.Sprintf("testdata/format%d-coop.profile", record.Version)
	s := open(t, filepath.Join(t.TempDir(), "new.profile"))
	playTogether(t, s)
	if *update {
		require.NoError(t, s.CopyTo(t.Context(), name, nil))
	}
	for _, path := range []string{s.Path(), name} {
		succeed(t, "check", "--profile", path)
		assert.Regexp(t, `(?s)\nada .*\nben `, succeed(t, "players", "--profile", path))
		assert.Regexp(t, `(?s) current .* merged `, succeed(t, "branches", "--profile", path))
		assert.Regexp(t, `(?s)\naction .*\nitem .*Bread`, succeed(t, "posts", "--profile", path))
	}
}

func TestACoopProfileOfFormat1IsStillHosted(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.profile")
	require.NoError(t, os.WriteFile(path, readFile(t, "testdata/format1-coop.profile"), 0o600))
	c := meet(t, open(t, path), wilds, wilds)
	holds := func(item world.Item, kind string) int {
		box, _ := world.Get[scripts.Container](item)
		return box.Count(kind)
	}
	assert.Equal(t, den, c.me[c.ben].Pos())
	assert.Equal(t, 1, holds(c.me[c.ben].Avatar(), "Bread"), "what Ben did on the merged branch")
	chest, _ := c.ben.World.Item(c.chest)
	assert.Equal(t, 1, holds(chest, "Gem"), "the pending action is delivered, once")

	require.NoError(t, c.me[c.ben].MoveTo(wilds))
	c.run(120)
	require.NoError(t, c.ben.World.Close())
	require.NoError(t, c.ada.World.Close())
	assert.Empty(t, succeed(t, "posts", "--json", "--profile", path))
	assert.Len(t, wt.Saved(t, c.ada.Store, "Bread"), 2)
	succeed(t, "check", "--profile", path)
}
