package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
	"github.com/hinterland/hinterland/worlditem"
)

// player plays through the same input as the keyboard gives.
type player struct {
	*game
	t     *testing.T
	saves store.Store
}

func newPlayer(t *testing.T) *player {
	p := &player{t: t, saves: store.NewMemory()}
	p.resume()
	t.Cleanup(func() { p.w.Abandon() })
	return p
}

// resume quits, if a game is open, and loads it again.
func (p *player) resume() {
	if p.game != nil {
		require.NoError(p.t, p.w.Close())
	}
	cfg := config(p.saves)
	cfg.Synchronous, cfg.WorkBudget, cfg.Seed = true, 1000, 1
	var err error
	p.game, err = openGame(p.t.Context(), cfg, network{}.options(""))
	require.NoError(p.t, err)
	require.Empty(p.t, p.w.Info().Warnings)
}

// press gives one input, and waits for what comes of it.
func (p *player) press(in input) {
	require.NoError(p.t, p.step(in))
	for i := 0; i < 3 || p.me.Trip() != nil; i++ {
		require.NoError(p.t, p.step(input{}))
	}
}

func cell(col, row int) world.Pos { return world.Pos{X: float64(col*16 + 8), Y: float64(row*16 + 12)} }

// route finds a way, cell by cell, to a cell. It is nil if there is none.
func (p *player) route(col, row int) (way []world.Pos) {
	path := ground(p.w).Find(nav.Request{From: p.me.Pos(), To: cell(col, row), Body: feet, EveryCell: true})
	require.NoError(p.t, p.w.Settle(p.t.Context()))
	for _, v := range path.Points() {
		way = append(way, world.Pos{X: v.X, Y: v.Y})
	}
	return way
}

// walk goes to a cell, and reports whether it got there without being carried off.
// A careful player waits while a crab is coming their way.
func (p *player) walk(col, row int, careful bool) bool {
	way := p.route(col, row)
	require.NotNil(p.t, way, "no way from %v to cell %d, %d", p.me.Pos(), col, row)
	for _, next := range way {
		for ticks := 0; p.me.Pos().Dist(next) > 1; ticks++ {
			require.Less(p.t, ticks, 2000, "stuck at %v", p.me.Pos())
			pos := p.me.Pos()
			in := input{walk: world.Vec{X: next.X - pos.X, Y: next.Y - pos.Y}}
			for crab := range world.Near[Crab](p.w, next, 17) {
				if c := crab.Pos(); careful && worlditem.XYWH(c.X-12, c.Y-99, 24, 198).Contains(next.Vec()) && max(c.X-pos.X, pos.X-c.X) > 12 {
					in = input{}
				}
			}
			require.NoError(p.t, p.step(in))
			if p.me.Pos().Dist(pos) > 100 {
				return false
			}
		}
	}
	return true
}

func (p *player) useAt(col, row int) {
	require.True(p.t, p.walk(col, row, true), "a crab got in the way")
	p.press(input{use: true})
}

func TestTheGameCanBeWonAcrossSeveralSittings(t *testing.T) {
	p := newPlayer(t)
	p.useAt(28, 43) // the harbour's waystone
	require.Nil(t, p.route(23, 37), "the cottage is shut")
	p.useAt(22, 40)
	p.useAt(23, 37)
	require.Equal(t, "You find a Key.", p.news)
	p.press(input{use: true})
	require.Equal(t, "It is empty.", p.news)
	p.useAt(27, 16)
	require.Equal(t, 1, p.bag().Count(shard))

	p.resume()
	require.Nil(t, p.route(70, 19), "the fort is locked")
	p.useAt(70, 26)
	require.Zero(t, p.bag().Count(key))
	p.useAt(70, 19)
	p.useAt(79, 48) // down the stairs
	p.useAt(64, 75)
	require.Equal(t, 3, p.bag().Count(shard))

	p.resume()
	p.press(input{travel: 1})
	require.Equal(t, p.known()[0].Pos, p.me.Pos())
	for range shardsNeeded {
		p.useAt(34, 45)
	}
	require.Contains(t, p.news, "shines again")

	p.resume()
	light, _ := world.Get[Light](p.nearest())
	require.True(t, light.lit())
	require.Zero(t, p.bag().Count(""))
	require.NotNil(t, p.route(70, 19), "the fort stays open")
	require.NoError(t, p.w.Verify())
}

func TestTheSeaAndALockedDoorStopTheHero(t *testing.T) {
	p := newPlayer(t)
	require.Nil(t, p.route(2, 45))
	p.useAt(70, 26)
	require.Equal(t, "It is locked.", p.news)
	for range 60 {
		require.NoError(t, p.step(input{walk: world.Vec{Y: -1}}))
	}
	require.Greater(t, p.me.Pos().Y, 26*16.0)
}

func TestWhatIsDroppedStaysAndWhatIsRefusedComesBack(t *testing.T) {
	p := newPlayer(t)
	p.useAt(27, 16)
	p.walk(26, 30, true)
	p.press(input{drop: true})
	require.Zero(t, p.bag().Count(shard))
	p.resume()
	p.press(input{use: true})
	require.Equal(t, 1, p.bag().Count(shard))

	p.walk(22, 40, true)
	require.NoError(t, p.offer(shard, p.nearest()))
	p.press(input{})
	require.Equal(t, "the door has no use for that", p.news)
	require.Equal(t, 1, p.bag().Count(shard))
}

func TestCrabsCarryTheHeroToTheHarbour(t *testing.T) {
	p := newPlayer(t)
	p.useAt(79, 48)
	p.walk(47, 75, false)
	for range 600 {
		require.NoError(t, p.step(input{}))
	}
	require.Equal(t, p.w.Info().Start, p.me.Pos())
}

func TestHeroWalksUpToWhatIsOutOfReach(t *testing.T) {
	p := newPlayer(t)
	require.False(t, p.nearest().Live())
	p.press(input{use: true})
	for ticks := 0; !p.nearest().Live(); ticks++ {
		require.Less(t, ticks, 100, p.news)
		p.press(input{})
	}
}
