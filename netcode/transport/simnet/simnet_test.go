package simnet_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/netcode/transport/transporttest"
)

const ms = time.Millisecond

var stormy = transport.Conditions{Delay: 40 * ms, Jitter: 30 * ms, Loss: 0.3, Duplicate: 0.1, Reorder: 0.2}

func TestConformance(t *testing.T) {
	for name, c := range map[string]transport.Conditions{"perfect": {}, "stormy": stormy} {
		t.Run(name, func(t *testing.T) {
			transporttest.Run(t, func(t *testing.T, check func(*testing.T, transporttest.Network)) {
				n, nodes := simnet.New(1), 0
				n.SetConditions(c)
				check(t, transporttest.Network{
					Listen:  func() transport.Transport { nodes++; return n.Listen(fmt.Sprint(nodes)) },
					Wait:    func() { n.Advance(10 * ms) },
					Nowhere: "nowhere",
				})
			})
		})
	}
}

// pair is a link from "a" to "b".
type pair struct {
	*simnet.Network
	t       *testing.T
	a, b    *simnet.Node
	out, in transport.Link
}

func connect(t *testing.T, seed uint64, c transport.Conditions) pair {
	p := pair{Network: simnet.New(seed), t: t}
	p.a, p.b = p.Listen("a"), p.Listen("b")
	p.out = p.a.Dial("b")
	p.Advance(0)
	p.a.Poll(nil)
	p.in = p.b.Poll(nil)[0].Link
	p.SetConditions(c)
	return p
}

func (p pair) send(how transport.Delivery, text string) {
	require.NoError(p.t, p.a.Send(p.out, how, []byte(text)))
}

// after returns what b has received once d has passed.
func (p pair) after(d time.Duration) (got []string) {
	p.Advance(d)
	for _, ev := range p.b.Poll(nil) {
		if ev.Err != nil {
			ev.Data = []byte(ev.Err.Error())
		}
		got = append(got, string(ev.Data))
	}
	return got
}

func (p pair) stream(n int) (got []string) {
	for i := range n {
		p.send(transport.Unreliable, fmt.Sprintf("%05d", i))
		got = append(got, p.after(10*ms)...)
	}
	return append(got, p.after(time.Second)...)
}

func TestASeedReplaysExactly(t *testing.T) {
	first := connect(t, 7, stormy).stream(200)
	assert.Equal(t, first, connect(t, 7, stormy).stream(200))
	assert.NotEqual(t, first, connect(t, 8, stormy).stream(200))
}

func TestDatagramsSufferTheConditionsAsked(t *testing.T) {
	assert.InDelta(t, 3500, len(connect(t, 1, transport.Conditions{Loss: 0.3}).stream(5000)), 100)
	assert.InDelta(t, 5500, len(connect(t, 1, transport.Conditions{Duplicate: 0.1}).stream(5000)), 100)
	assert.IsIncreasing(t, connect(t, 1, transport.Conditions{Delay: 40 * ms}).stream(100))
	assert.Empty(t, connect(t, 1, transport.Conditions{Loss: 1}).stream(100))
	reordered := connect(t, 1, transport.Conditions{Reorder: 0.2}).stream(100)
	assert.Len(t, reordered, 100)
	assert.False(t, slices.IsSorted(reordered))
}

func TestNothingArrivesBeforeItsDelayOrAfterItsJitter(t *testing.T) {
	p := connect(t, 1, transport.Conditions{Delay: 40 * ms, Jitter: 20 * ms})
	for range 50 {
		p.send(transport.Unreliable, "")
		p.send(transport.Reliable, "")
	}
	assert.Empty(t, p.after(39*ms))
	early := len(p.after(11 * ms))
	assert.Len(t, p.after(10*ms), 100-early)
	assert.InDelta(t, 25, early, 15)
}

func TestBandwidthSpacesMessagesAndShedsDatagrams(t *testing.T) {
	p := connect(t, 1, transport.Conditions{Bandwidth: 1000})
	for range 10 {
		p.send(transport.Reliable, string(make([]byte, 100)))
	}
	assert.Len(t, p.after(500*ms), 5)
	assert.Len(t, p.after(500*ms), 5)
	for range 100 {
		p.send(transport.Unreliable, "ten bytes.")
	}
	assert.Len(t, p.after(time.Minute), 11)
}

func TestACutStopsOneDirectionAndHealingDeliversWhatWaited(t *testing.T) {
	p := connect(t, 1, transport.Conditions{})
	p.Cut("a", "b")
	p.send(transport.Reliable, "waits")
	p.send(transport.Unreliable, "is lost")
	require.NoError(t, p.b.Send(p.in, transport.Unreliable, nil))
	assert.Empty(t, p.after(simnet.Timeout-time.Second))
	assert.Len(t, p.a.Poll(nil), 1)
	p.Heal()
	assert.Equal(t, []string{"waits"}, p.after(time.Minute))
}

func TestALongCutOrACrashEndsTheLinkAtTheTimeout(t *testing.T) {
	for name, fault := range map[string]func(pair){
		"cut":       func(p pair) { p.Cut("b", "a") },
		"partition": func(p pair) { p.Partition([]string{"a"}, []string{"b"}) },
		"crash":     func(p pair) { p.send(transport.Reliable, "never arrives"); p.a.Crash() },
		"restart":   func(p pair) { p.Listen("a") },
	} {
		p := connect(t, 1, transport.Conditions{})
		fault(p)
		assert.Empty(t, p.after(simnet.Timeout-ms), name)
		assert.Equal(t, []string{transport.ErrTimeout.Error()}, p.after(ms), name)
	}
}

func TestASuspendedNodeKeepsItsLinksAndABoundedBacklog(t *testing.T) {
	p := connect(t, 1, transport.Conditions{})
	p.b.Suspend()
	for range 1000 {
		p.send(transport.Unreliable, "")
	}
	assert.Empty(t, p.after(time.Hour))
	assert.Empty(t, p.a.Poll(nil))
	p.b.Resume()
	assert.Len(t, p.after(0), 256)
}

func TestACrashedNodeDeliversNoDatagramToItsSuccessor(t *testing.T) {
	p := connect(t, 1, transport.Conditions{Delay: 10 * ms})
	p.send(transport.Unreliable, "for the old process")
	p.b = p.Listen("b")
	assert.Empty(t, p.after(time.Minute))
}
