package coop_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"
	"weak"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/cluster"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

func apart(player int) world.Pos { return wt.At(float64(player)*1e5, 0) }

func TestHostHasLiveItemsOnlyForItsOwnSurroundings(t *testing.T) {
	const players = 16
	land := new(wt.Land)
	for i := range players {
		land.Add("Den", fmt.Sprint("den", i), apart(i))
	}
	p := newParty(t, 1, land)
	host := p.arrive("p0", apart(0))
	alone := host.World.Stats()
	for i := 1; i < players; i++ {
		p.arrive(fmt.Sprint("p", i), apart(i))
	}
	p.run(120)
	assert.Equal(t, []int{alone.Items, alone.Groups}, []int{host.World.Stats().Items, host.World.Stats().Groups})
	for item := range host.World.All() {
		assert.Less(t, item.Pos().Dist(apart(0)), 1000.0, item.Name())
	}
	assert.Len(t, wt.Saved(t, host.Store, "Wolf"), 3*players, "it has saved them all")
}

// BenchmarkHost has players walk far apart through the demo world, for half a minute
// of a simulated network. It reports the host's own costs. Its profile is not counted
// as heap, since a game keeps that on disk, and its traffic lacks the transport's headers.
func BenchmarkHost(b *testing.B) {
	for _, c := range []struct{ players, successors int }{{1, 2}, {16, 2}, {16, -1}} {
		b.Run(fmt.Sprintf("players=%d/successors=%d", c.players, max(min(c.successors, c.players-1), 0)), func(b *testing.B) {
			for b.Loop() {
				measureHost(b, c.players, c.successors)
			}
			b.ReportMetric(0, "ns/op") // every player runs in this process
		})
	}
}

func measureHost(b *testing.B, players, successors int) {
	const span = 30 * time.Second
	c := cluster.New(1, world.Config{Source: assets.New(assets.Options{Seed: 1}), Kinds: assets.Kinds()})
	defer c.Stop()
	c.Net.SetConditions(transport.Conditions{Delay: 50 * time.Millisecond})
	walking := false
	for i := range players {
		n := c.Add(fmt.Sprint("p", i), func(n *cluster.Node) error {
			me, err := n.World.AddPlayer(context.Background(), n.Name, world.Spec{Kind: assets.Player, Pos: apart(i)})
			for err == nil {
				err = n.Next()
				if err == nil && walking {
					err = me.MoveTo(me.Pos().Add(0, 2))
				}
			}
			return err
		})
		n.Tune = func(_ *world.Config, o *coop.Options) { o.Successors = successors }
		if i == 0 {
			n.Serve()
		} else {
			n.Join(c.Nodes[0])
		}
	}
	run := func(d time.Duration) {
		for range d / cluster.Tick {
			c.Step()
		}
		require.True(b, c.United())
	}
	run(10 * time.Second)
	host := c.Nodes[0]
	before := host.Socket().Traffic()
	walking = true
	run(span)
	after := host.Socket().Traffic()
	b.ReportMetric(float64(host.World.Stats().Items), "live-items")
	b.ReportMetric(float64(after.BytesSent-before.BytesSent)/span.Seconds(), "sent-B/s")
	b.ReportMetric(float64(after.BytesReceived-before.BytesReceived)/span.Seconds(), "received-B/s")

	// The host's heap is what goes when it does. It gets no tick in which to forget the guests.
	for _, n := range c.Nodes[1:] {
		n.Crash()
	}
	with, w := heap(), weak.Make(host.World)
	host.Crash()
	b.ReportMetric((with-heap())/1024, "heap-KiB")
	require.True(b, w.Value() == nil, "something keeps the host's world")
}

func heap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // to empty the pools
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}
