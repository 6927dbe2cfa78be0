package main

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
)

// match is a server and its players, 150 ms away on average, with jitter and 5% loss.
type match struct {
	t       *testing.T
	net     *simnet.Network
	server  *server
	clients []*client
}

func newMatch(t *testing.T, bots int, players ...string) *match {
	m := &match{t: t, net: simnet.New(1)}
	m.net.SetConditions(transport.Conditions{Delay: 60 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.05})
	var err error
	m.server, err = newServer(m.net.Listen("server"), bots, 1)
	require.NoError(t, err)
	for _, name := range players {
		c, err := newClient(m.net.Listen(name), "server")
		require.NoError(t, err)
		m.clients = append(m.clients, c)
	}
	m.run(2 * tickRate)
	return m
}

func (m *match) run(ticks int) {
	for range ticks {
		require.NoError(m.t, m.server.tick())
		for _, c := range m.clients {
			require.NoError(m.t, c.update())
		}
		m.net.Advance(time.Second / tickRate)
	}
}

// hitRate has a running player fire at bots, aiming anywhere across their
// width, and returns the share of 1,000 hits on screen that hit on the server.
// A bot moves by up to 4/3 of its radius in a tick.
func hitRate(t *testing.T, r rewind) float64 {
	m, random := newMatch(t, 5, "player"), rand.New(rand.NewPCG(2, 0))
	c := m.clients[0]
	for c.order.Rewind = r; c.tally[r].onScreen < 1000; m.run(1) {
		if random.IntN(30) == 0 {
			c.order.Right, c.order.Down = int8(random.IntN(3)-1), int8(random.IntN(3)-1)
		}
		var target vec
		target, c.order.Fire = c.nearestBot()
		c.aimAt(target)
		c.order.Aim += float32(math.Atan2(radius[botType]*(2*random.Float64()-1), distance(position(&c.me.State), target)))
	}
	c.order.Fire = false
	m.run(2 * tickRate)
	return float64(c.tally[r].onServer) / float64(c.tally[r].onScreen)
}

func TestShotsThatHitOnScreenHitOnTheServer(t *testing.T) {
	exact, whole, none := hitRate(t, exactRewind), hitRate(t, wholeTickRewind), hitRate(t, noRewind)
	t.Logf("exact rewind %.1f%%, whole-tick rewind %.1f%%, no rewind %.1f%%", 100*exact, 100*whole, 100*none)
	require.GreaterOrEqual(t, exact, 0.99)
	require.Less(t, whole, exact)
	require.Less(t, none, whole)
}

func TestPlayersSeeShootAndOutlastEachOther(t *testing.T) {
	m := newMatch(t, 0, "ann", "bob")
	ann, bob := m.clients[0], m.clients[1]
	for i, c := range m.clients {
		place(&m.server.net.Sender().Ghost(c.me.ID()).State, vec{X: 100 + 700*float64(i), Y: 280})
	}
	m.run(tickRate)
	before := position(&bob.me.State)
	require.Equal(t, before, position(&ann.net.Ghost(bob.me.ID()).State))

	ann.aimAt(before)
	ann.order.Fire = true
	m.run(tickRate)
	require.Equal(t, tally{1, 1}, ann.tally[exactRewind])
	require.NotEqual(t, before, position(&bob.me.State))

	bob.net.Close()
	m.clients = m.clients[:1]
	m.run(tickRate)
	require.Len(t, everyone(ann.view()), 1)
}

func FuzzAnyOrderIsPlayable(f *testing.F) {
	f.Add(order{Right: 127, Fire: true, Aim: 1}.encode())
	f.Add(order{Rewind: 9}.encode())
	f.Add(order{Aim: float32(math.NaN())}.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		o := decodeOrder(data)
		require.Less(t, o.Rewind, rewinds)
		require.False(t, math.IsNaN(math.Sin(float64(o.Aim))))
	})
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, o := range map[string]options{
		"either": {serve: "a", join: "b"}, "-bots": {bots: -1},
		"need -pair": {pairing: pairing{name: "ann"}}, "needs -listen": {pairing: pairing{code: "c", peers: "a"}},
		"-rtt": {added: transport.Conditions{Delay: time.Hour}}, "-loss": {added: transport.Conditions{Loss: math.NaN()}},
	} {
		require.ErrorContains(t, o.check(nil), want)
	}
}
