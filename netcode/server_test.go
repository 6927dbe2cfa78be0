package netcode

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
)

func TestEachCommandCarriesTheFractionalTimeThatThePlayerSaw(t *testing.T) {
	g := newGame(t, rough, ServerConfig{})
	saw, onScreen, fractional := map[int64]float64{}, 0.0, 0
	g.input = func(tick int64) { saw[tick] = onScreen }
	for range 1000 {
		onScreen = g.client.Time()
		g.run(1)
		if c := g.peer.Command(); saw[c.Tick] != 0 && !c.Repeated {
			require.Equal(t, saw[c.Tick], c.Seen)
			if c.Seen != math.Floor(c.Seen) {
				fractional++
			}
		}
	}
	require.Greater(t, fractional, 900)
}

func TestAClaimToHaveSeenTheDistantPastIsClampedToTheRoundTrip(t *testing.T) {
	for _, oneWay := range []time.Duration{10 * time.Millisecond, 100 * time.Millisecond} {
		g := newGame(t, transport.Conditions{Delay: oneWay}, ServerConfig{})
		g.client.receiver.config.Buffer = 60
		g.run(200)
		c, link := g.peer.Command(), g.peer.Link()
		require.InDelta(t, 2*oneWay/frame+1, link.RTT(), 1.01)
		require.InDelta(t, link.RTT()+8, float64(c.Tick)-c.Seen, 0.1)
		require.EqualValues(t, c.Tick, link.Plausible(1e9, 8))
		require.EqualValues(t, c.Tick, link.Plausible(math.NaN(), 8))
	}
}

func TestAMissingCommandRepeatsTheLastAndSaysSo(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	g.stick = 7
	g.run(30)
	g.net.Cut("client", "server")
	g.run(30)
	require.True(t, g.peer.Command().Repeated)
	require.Equal(t, []byte{7}, g.peer.Command().Data)
}

func TestReliableMessagesGoBothWays(t *testing.T) {
	g := newGame(t, rough, ServerConfig{})
	require.NoError(t, g.client.Send([]byte("up")))
	require.NoError(t, g.peer.Send([]byte("down")))
	require.ErrorIs(t, g.peer.Send(make([]byte, MaxMessage+1)), transport.ErrTooLarge)
	var got [][]byte
	for range 60 {
		g.run(1)
		got = append(got, g.client.Messages()...)
	}
	require.Equal(t, [][]byte{[]byte("down")}, got)
	require.Equal(t, PeerEvent{Kind: Message, Peer: g.peer, Data: []byte("up")}, g.news[1])
}

// outcome runs a second client beside the game's until its link ends.
func (g *game) outcome(c *Client, eachFrame func()) error {
	for range 200 {
		if _, err := c.Update(); err != nil {
			require.Equal(g.t, []*Peer{g.peer}, slices.Collect(g.server.Peers()))
			require.Zero(g.t, g.repeats(30), "the other client is unharmed")
			return err
		}
		eachFrame()
		g.run(1)
	}
	return nil
}

func TestAClientWithAnotherSchemaIsRefusedAndToldWhy(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	c := Dial(g.net.Listen("other"), "server", testSchema(t, door(1)), ClientConfig{})
	require.ErrorIs(t, g.outcome(c, func() {}), ErrSchema)
	require.Len(t, g.news, 1)
}

func TestAFullServerSaysSo(t *testing.T) {
	g := newGame(t, steady, ServerConfig{MaxPeers: 1})
	c := Dial(g.net.Listen("other"), "server", testSchema(t), ClientConfig{})
	require.ErrorIs(t, g.outcome(c, func() {}), ErrServerFull)
}

func TestMalformedInputDropsThatPeerWithAReasonAndHarmsNoOther(t *testing.T) {
	for _, how := range []transport.Delivery{transport.Reliable, transport.Unreliable} {
		g := newGame(t, steady, ServerConfig{})
		c := Dial(g.net.Listen("other"), "server", testSchema(t), ClientConfig{})
		require.ErrorContains(t, g.outcome(c, func() {
			if c.Tick() != 0 {
				_ = c.transport.Send(c.link, how, []byte{0xff})
			}
		}), "malformed")
		require.ErrorIs(t, g.news[len(g.news)-1].Err, ErrMalformed)
	}
}

func TestSilenceEndsTheLinkAtBothEnds(t *testing.T) {
	g := newGame(t, steady, ServerConfig{Timeout: 60})
	g.client.config.Timeout = 60
	g.net.Partition([]string{"client"}, []string{"server"})
	g.run(70)
	require.ErrorIs(t, g.err, transport.ErrTimeout)
	require.Equal(t, PeerEvent{Kind: Left, Peer: g.peer, Err: transport.ErrTimeout}, g.news[1])
	require.Empty(t, g.hero.slots)
}

func TestAClientThatClosesIsReportedAsHavingLeft(t *testing.T) {
	g := newGame(t, steady, ServerConfig{})
	g.client.Close()
	g.run(10)
	require.Error(t, g.err)
	require.ErrorContains(t, g.news[1].Err, "the player left")
}

// congested is a transport whose links all have a small window.
type congested struct{ transport.Transport }

func (congested) Info(transport.Link) (transport.Info, bool) {
	return transport.Info{Window: 2400, RTT: 100 * time.Millisecond}, true
}

func TestSnapshotsKeepToTheBudgetAndToTheCongestionWindow(t *testing.T) {
	g := newGame(t, steady, ServerConfig{Budget: 3000})
	wire := g.server.transport
	for range 2000 {
		g.spawn(boss, "")
	}
	g.simulate = func(c Command) {
		for o := range g.server.Sender().Ghosts() {
			o.SetInt(health, c.Tick*c.Tick)
		}
	}
	perTick := func() uint64 {
		before, _ := wire.Info(g.peer.conn)
		g.run(10)
		after, _ := wire.Info(g.peer.conn)
		return (after.Sent - before.Sent) / 10
	}
	require.InDelta(t, 2930, perTick(), 72)
	g.server.transport = congested{wire}
	require.InDelta(t, 280, perTick(), 22)
}
