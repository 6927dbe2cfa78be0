package lag_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/lag"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/netcode/transport/transporttest"
)

const ms = time.Millisecond

func TestConformance(t *testing.T) {
	for name, c := range map[string]transport.Conditions{
		"perfect": {},
		"stormy":  {Delay: 40 * ms, Jitter: 30 * ms, Loss: 0.15, Duplicate: 0.1, Reorder: 0.2},
	} {
		t.Run(name, func(t *testing.T) {
			transporttest.Run(t, func(t *testing.T, check func(*testing.T, transporttest.Network)) {
				n, nodes := simnet.New(1), uint64(0)
				check(t, transporttest.Network{
					Listen: func() transport.Transport {
						nodes++
						slow := lag.Wrap(n.Listen(fmt.Sprint(nodes)), nodes, n.Now)
						slow.SetConditions(c)
						return slow
					},
					Wait:    func() { n.Advance(10 * ms) },
					Nowhere: "nowhere",
				})
			})
		})
	}
}

// echo is a wrapped client of a plain server that returns whatever it gets.
type echo struct {
	*lag.Transport
	net    *simnet.Network
	server *simnet.Node
	link   transport.Link
}

func newEcho(t *testing.T) echo {
	n := simnet.New(1)
	e := echo{Transport: lag.Wrap(n.Listen("client"), 1, n.Now), net: n, server: n.Listen("server")}
	e.link = e.Dial("server")
	require.Len(t, e.run(t, 1), 1)
	return e
}

func (e echo) run(t *testing.T, millis int) (events []transport.Event) {
	for range millis {
		e.net.Advance(ms)
		for _, ev := range e.server.Poll(nil) {
			switch ev.Kind {
			case transport.Message:
				require.NoError(t, e.server.Send(ev.Link, transport.Reliable, ev.Data))
			case transport.Datagram:
				require.NoError(t, e.server.Send(ev.Link, transport.Unreliable, ev.Data))
			}
		}
		events = e.Poll(events)
	}
	return events
}

func TestTheRoundTripGrowsByTwiceTheDelay(t *testing.T) {
	e := newEcho(t)
	e.SetConditions(transport.Conditions{Delay: 75 * ms})
	require.NoError(t, e.Send(e.link, transport.Unreliable, nil))
	assert.Empty(t, e.run(t, 150))
	assert.Len(t, e.run(t, 2), 1)
	info, _ := e.Info(e.link)
	assert.Equal(t, 150*ms, info.RTT)
}

func TestLossAppliesInEachDirection(t *testing.T) {
	e := newEcho(t)
	e.SetConditions(transport.Conditions{Loss: 0.2})
	back := 0
	for range 5000 {
		require.NoError(t, e.Send(e.link, transport.Unreliable, nil))
		back += len(e.run(t, 2))
	}
	assert.InDelta(t, 5000*0.8*0.8, back, 100)
}

func TestLoweringTheDelayKeepsMessagesInOrder(t *testing.T) {
	e := newEcho(t)
	e.SetConditions(transport.Conditions{Delay: 500 * ms})
	require.NoError(t, e.Send(e.link, transport.Reliable, []byte("first")))
	e.SetConditions(transport.Conditions{})
	require.NoError(t, e.Send(e.link, transport.Reliable, []byte("second")))
	got := e.run(t, 600)
	require.Len(t, got, 2)
	assert.Equal(t, "first", string(got[0].Data))
}
