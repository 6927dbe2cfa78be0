package playtest_test

import (
	"errors"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/playtest"
)

type Boar struct{ Health int }

type Strike struct{ Damage int }

var errDead = errors.New("it is dead")

func (b *Boar) strike(_ *world.Ctx, s Strike) (health int, err error) {
	if b.Health <= 0 {
		return 0, errDead
	}
	if s.Damage < 0 {
		panic("a strike that heals")
	}
	b.Health -= s.Damage
	return b.Health, nil
}

var kinds = []world.Kind{{Name: "Boar", Scripts: []world.ScriptDef{world.Script("boar", Boar{Health: 3}, world.Action("strike", (*Boar).strike))}}}

func TestAStrikeHurts(t *testing.T) {
	playtest.Both(t, world.Config{Kinds: kinds}, func(g *playtest.Game) {
		boar := g.Spawn(world.Spec{Kind: "Boar"})
		_, _ = g.Ask(boar, Strike{Damage: 1})
		assert.Equal(g.T, 2, playtest.Get[Boar](g, boar).Health)
	})
}

func TestResultsAndSavesAreTheSameAloneAndAsAGuest(t *testing.T) {
	playtest.Both(t, world.Config{Kinds: kinds}, func(g *playtest.Game) {
		boar := g.Spawn(world.Spec{Kind: "Boar"})
		result, err := g.Ask(boar, Strike{Damage: 4})
		assert.Equal(g.T, -1, result)
		assert.NoError(g.T, err)
		unsaved := g.Spawn(world.Spec{Kind: "Boar"})
		assert.NoError(g.T, g.Me.MoveTo(world.Pos{X: 9}))

		g.Restart()
		_, err = g.Ask(boar, Strike{})
		assert.ErrorIs(g.T, err, errDead)
		assert.Equal(g.T, 3, playtest.Get[Boar](g, unsaved).Health)
		assert.Equal(g.T, world.Pos{X: 9}, g.Me.Pos())
		item, _ := g.World.Item(boar)
		assert.Equal(g.T, g.World != g.Host, item.Mirror())
	})
}

// failing is a test that notes why it is stopped.
type failing struct {
	testing.TB
	why string
}

func (f *failing) Fatalf(format string, args ...any) {
	f.why = fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestAFailureSaysWhatWentWrong(t *testing.T) {
	for _, start := range []func(testing.TB, world.Config) *playtest.Game{playtest.Solo, playtest.Pair} {
		for why, test := range map[string]func(*playtest.Game){
			"not in Config.Kinds":         func(g *playtest.Game) { g.Spawn(world.Spec{Kind: "Bore"}) },
			"too far":                     func(g *playtest.Game) { g.Spawn(world.Spec{Kind: "Boar", Pos: world.Pos{X: 1e6}}) },
			"has no script":               func(g *playtest.Game) { playtest.Get[Boar](g, g.Me.Avatar().ID()) },
			"a strike that heals":         func(g *playtest.Game) { _, _ = g.Ask(g.Spawn(world.Spec{Kind: "Boar"}), Strike{Damage: -1}) },
			"waiting until boars can fly": func(g *playtest.Game) { g.Until("boars can fly", func() bool { return false }) },
		} {
			f, done := &failing{TB: t}, make(chan bool)
			go func() {
				defer close(done)
				test(start(f, world.Config{Kinds: kinds}))
			}()
			<-done
			assert.Contains(t, f.why, why)
		}
	}
}
