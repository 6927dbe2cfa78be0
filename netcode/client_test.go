package netcode

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
)

func TestTheClientLearnsTheServersClockAndRunsAheadOfIt(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	stats, now := g.client.Stats(), float64(g.server.Sender().Tick())
	require.InDelta(t, 7, stats.RTT, 1)
	require.InDelta(t, now, g.client.clock.Remote(g.client.now), 0.5)
	require.InDelta(t, now+stats.RTT/2+2, g.client.Tick(), 1)
	require.InDelta(t, now-stats.RTT/2-2, g.client.Time(), 0.5)
	require.Zero(t, g.repeats(600))
}

func TestTheClientFollowsAServerWhoseClockRunsAtAnotherRate(t *testing.T) {
	for _, extra := range []func(*game){(*game).serve, (*game).play} {
		g, repeats := newGame(t, steady, ServerConfig{}), 0
		for range 20 {
			extra(g)
			repeats += g.repeats(100)
		}
		require.Zero(t, repeats)
		require.InDelta(t, 6, g.client.Tick()-g.server.Sender().Tick(), 2)
	}
}

func TestTheClientRecoversFromAHitchAtEitherEnd(t *testing.T) {
	for _, alone := range []func(*game){(*game).serve, (*game).play} {
		g := newGame(t, steady, ServerConfig{})
		g.stick = 1
		for range 300 {
			alone(g)
			g.net.Advance(frame)
		}
		g.run(120)
		require.NoError(t, g.err)
		require.Zero(t, g.repeats(60))
		require.InDelta(t, 6, g.client.Tick()-g.server.Sender().Tick(), 2)
		require.InDelta(t, 6, float64(g.server.Sender().Tick())-g.client.Time(), 2)
	}
}

func TestTheInterpolationDelayAdaptsToJitterAndNeverRunsBackwards(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	trits := g.client.Stats().Delay
	watch := func(frames int) (starved int) {
		for range frames {
			before := g.client.Time()
			g.run(1)
			require.InDelta(t, before+1, g.client.Time(), 0.06)
			if g.client.Time() > float64(g.client.receiver.Newest()) {
				starved++
			}
		}
		return starved
	}
	g.net.SetConditions(transport.Conditions{Delay: steady.Delay, Jitter: 100 * time.Millisecond})
	watch(300)
	require.Zero(t, watch(600))
	require.Greater(t, g.client.Stats().Delay, trits+5)
	g.net.SetConditions(steady)
	watch(600)
	require.InDelta(t, trits, g.client.Stats().Delay, 0.5)
}

func TestCommandsSurviveLossByBeingRepeated(t *testing.T) {
	lossy := steady
	lossy.Loss = 0.3
	g := newGame(t, lossy, ServerConfig{})
	g.input = func(tick int64) { g.stick = byte(tick) }
	g.run(30)
	g.simulate = func(c Command) {
		if !c.Repeated {
			require.Equal(t, []byte{byte(c.Tick)}, c.Data)
		}
	}
	require.Less(t, g.repeats(2000), 100, "without repeats, 600 would be missing")
}

func TestPredictionAnswersAtOnceAndAgreesWithTheServer(t *testing.T) {
	g := newGame(t, rough, ServerConfig{})
	g.stick = 3
	g.run(1)
	require.Equal(t, 0.3, g.me().Float(posX))
	require.Zero(t, g.hero.Float(posX))

	predicted := map[int64]float64{}
	g.input = func(tick int64) { predicted[tick-1], g.stick = g.me().Float(posX), byte(tick/10%7) }
	g.run(30)
	g.simulate = func(c Command) { require.Equal(t, predicted[c.Tick], g.hero.Float(posX), "tick %d", c.Tick) }
	g.run(600)
	require.Zero(t, g.client.Stats().Corrections)
}

func TestAMispredictionIsRolledBackReplayedAndSmoothed(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	g.stick = 10
	g.run(30)
	g.hero.SetFloat(posX, g.hero.Float(posX)+20)
	start, drawn, leaps := g.me().Float(posX), g.me().Smoothed(posX), 0
	for range 90 {
		before := g.me().Float(posX)
		g.run(1)
		if g.me().Float(posX) == before+21 {
			leaps++
		}
		require.InDelta(t, drawn+2.5, g.me().Smoothed(posX), 1.501)
		drawn = g.me().Smoothed(posX)
	}
	require.Equal(t, 1, leaps)
	require.Equal(t, 1, g.client.Stats().Corrections)
	require.Equal(t, start+110, drawn)
}

func TestATeleportOfAPredictedGhostIsNotSmoothed(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	g.simulate = func(Command) {
		g.hero.SetFloat(posX, 500)
		g.hero.Teleport()
		g.simulate = nil
	}
	var drawn []float64
	for range 20 {
		g.run(1)
		drawn = append(drawn, g.me().Smoothed(posX))
	}
	require.Equal(t, []float64{0, 500}, slices.Compact(drawn))
}

func TestAMoveThatTheServerRefusesIsUndoneThoughNothingIsSent(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	g.client.config.Predict = func(me *Ghost, _ Command) { me.SetFloat(posX, me.Float(posX)+1) }
	g.run(100)
	require.False(t, g.peer.Link().Pending())
	require.EqualValues(t, g.client.Tick()-g.client.receiver.Newest(), g.me().Float(posX))
}

// throw predicts a ball in the next tick and, if the server agrees, spawns it
// there so many ticks later.
func (g *game) throw(tag string, agrees bool, late int64) (mine *Ghost) {
	g.events = nil
	g.input = func(tick int64) {
		var err error
		mine, err = g.client.PredictSpawn(ball, []byte("mine"))
		require.NoError(g.t, err)
		mine.SetFloat(posX, 100)
		g.input, g.simulate = nil, func(c Command) {
			if agrees && c.Tick == tick+late {
				g.spawn(ball, tag).SetFloat(posX, 100)
			}
		}
	}
	g.run(1)
	require.Equal(g.t, []Event{{Kind: Spawned, Ghost: mine}}, g.events)
	require.Zero(g.t, mine.ID())
	return mine
}

func TestAPredictedSpawnBecomesTheServersGhost(t *testing.T) {
	for _, late := range []int64{0, 3} {
		g := newGame(t, rough, ServerConfig{})
		mine := g.throw("mine", true, late)
		born := g.client.Tick()
		g.run(60)
		require.Equal(t, []Event{{Kind: Spawned, Ghost: mine}, {Kind: Confirmed, Ghost: mine}}, g.events)
		require.Same(t, mine, g.client.Ghost(mine.ID()))
		require.EqualValues(t, 100+g.client.Tick()-born-late, mine.Float(posX))
		require.Equal(t, late != 0, g.client.Stats().Corrections > 0)

		g.server.Sender().Ghost(mine.ID()).Despawn()
		g.run(20)
		require.False(t, mine.Live())
	}
}

func TestAPredictedSpawnThatTheServerDidNotMakeIsWithdrawn(t *testing.T) {
	for tag, agrees := range map[string]bool{"mine": false, "another": true} {
		g := newGame(t, steady, ServerConfig{})
		mine := g.throw(tag, agrees, 0)
		g.run(20)
		require.Contains(t, g.events, Event{Kind: Despawned, Ghost: mine, Destroyed: true})
		require.NotContains(t, slices.Collect(g.client.Ghosts()), mine)
	}
}

func TestTheGameCanMatchPredictedSpawnsItself(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	g.client.config.Match = func(_, arrived *Ghost) bool { return string(arrived.Tag()) == "another" }
	mine := g.throw("another", true, 0)
	g.run(20)
	require.Contains(t, g.events, Event{Kind: Confirmed, Ghost: mine})
	_, err := g.client.PredictSpawn(wolf, nil)
	require.ErrorContains(t, err, "interpolated")
}

func TestAClientConvergesAfterThirtyPercentLoss(t *testing.T) {
	g := newGame(t, transport.Conditions{Delay: steady.Delay, Jitter: steady.Delay, Loss: 0.3, Duplicate: 0.1, Reorder: 0.1}, ServerConfig{Budget: 200})
	var crowd []*Original
	g.simulate = func(c Command) {
		g.stick = byte(c.Tick % 5)
		crowd = append(crowd, g.spawn(wolf, ""))
		if len(crowd) > 100 {
			crowd[0].Despawn()
			crowd = crowd[1:]
		}
		for i, o := range crowd {
			o.SetFloat(posX, float64(c.Tick*int64(i)))
		}
	}
	g.run(600)
	g.simulate, g.stick = nil, 0
	g.net.SetConditions(steady)
	g.run(120)
	require.NoError(t, g.err)
	requireSame(t, g.peer.Link(), g.client.receiver)
}

func TestACommandPastTheLimitIsAnError(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	g.client.config.Input = func(tick int64) []byte { return noise(uint64(tick), MaxCommand) }
	require.Zero(t, g.repeats(60))
	g.client.config.Input = func(int64) []byte { return make([]byte, MaxCommand+1) }
	g.run(1)
	require.ErrorContains(t, g.err, "command of 257 bytes")
}

func TestAllInterpolatedGhostsShowOneMoment(t *testing.T) {
	g := newGame(t, rough, ServerConfig{})
	pack := []*Original{g.spawn(wolf, ""), g.spawn(wolf, "")}
	g.simulate = func(c Command) {
		for i, o := range pack {
			o.SetFloat(posX, float64(c.Tick)*float64(i+1))
		}
	}
	g.run(60)
	for range 200 {
		g.run(1)
		moment := min(g.client.Time(), float64(g.client.receiver.Newest()))
		for i, o := range pack {
			require.InDelta(t, moment*float64(i+1), g.client.Ghost(o.ID()).Float(posX), 1e-9)
		}
	}
}
