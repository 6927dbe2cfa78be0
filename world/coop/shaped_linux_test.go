package coop_test

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/internal/testkit/netns"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/scripts"
)

// The kernel holds what the host sends and receives to 256 kbit/s, behind a queue of many seconds. Not every
// kernel has netem, so a relay adds the round trip of 100 ms.
func TestActionsGetThroughACrowdOverRealQUICOnAShapedLink(t *testing.T) {
	if wt.Runs(0, 1) == 0 {
		t.Skip("it takes most of a minute of real time; set HINTERLAND_SOAK=1")
	}
	if !netns.Enter(t) {
		return
	}
	for _, command := range []string{
		"ip link set lo up mtu 1500",
		"tc qdisc add dev lo root handle 1: htb",
		"tc class add dev lo parent 1: classid 1:1 htb rate 256kbit",
		"tc class add dev lo parent 1: classid 1:2 htb rate 256kbit",
		"tc filter add dev lo parent 1: protocol ip u32 match ip sport 7420 0xffff flowid 1:1",
		"tc filter add dev lo parent 1: protocol ip u32 match ip dport 7420 0xffff flowid 1:2",
	} {
		netns.Run(t, command)
	}

	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	defer stop()
	hostErr := make(chan error, 1)
	host, _ := openOnQUIC(t, "127.0.0.1:7420", coop.Host)
	pl := &player{Node: &cluster.Node{World: host}, party: &party{t: t}}
	pl.herd(2000, 1<<30)
	var ids []world.ID
	for range 20 {
		ids = append(ids, pl.spawn("Gem", wt.At(1, 1)))
	}
	go func() { hostErr <- playUntil(ctx, host, func() bool { return false }) }()
	defer func() {
		stop()
		assert.ErrorIs(t, <-hostErr, context.Canceled)
	}()

	guest, me := openOnQUIC(t, "127.0.0.1:7421", func(o coop.Options) (*coop.Peer, error) { return coop.Join(delayed(t, "127.0.0.1:7420"), o) })
	var took []time.Duration
	poor := false
	await := func(done func(world.Event) bool) {
		require.NoError(t, playUntil(ctx, guest, func() bool {
			poor = poor || slices.ContainsFunc(guest.Events(), func(e world.Event) bool { return e.Type == world.LinkPoor })
			return done(world.Event{}) || slices.ContainsFunc(guest.Events(), done)
		}))
	}
	for _, gem := range ids {
		rested := time.Now().Add(time.Second)
		await(func(world.Event) bool {
			_, inView := guest.Item(gem)
			return inView && me.Ready() && time.Now().After(rested)
		})
		asked, request := time.Now(), guest.Send(gem, scripts.PickUp{By: me.Avatar().ID()})
		await(func(e world.Event) bool { return e.Request == request && assert.NoError(t, e.Err) })
		took = append(took, time.Since(asked).Round(time.Millisecond))
	}
	t.Log("picking up took", took)
	assert.True(t, poor, "the game is told")
}

func openOnQUIC(t *testing.T, addr string, connect func(coop.Options) (*coop.Peer, error)) (*world.World, *world.Viewer) {
	socket, err := quic.Listen(addr)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, socket.Close()) })
	peer, err := connect(coop.Options{Session: session.Config{Transport: socket, Code: "a-code-for-tests"}})
	require.NoError(t, err)
	w, err := world.Open(world.Config{Kinds: crowdKinds(), Coop: peer.Coop()})
	require.NoError(t, err)
	t.Cleanup(w.Abandon)
	me, err := w.AddPlayer(t.Context(), addr, world.Spec{Kind: "Player"})
	require.NoError(t, err)
	require.NoError(t, w.Settle(t.Context()))
	return w, me
}

// playUntil updates a world in real time.
func playUntil(ctx context.Context, w *world.World, done func() bool) error {
	frames := time.NewTicker(time.Second / 60)
	defer frames.Stop()
	for !done() {
		<-frames.C
		if err := cmp.Or(ctx.Err(), w.Update()); err != nil {
			return err
		}
	}
	return nil
}

// delayed returns the address of a relay for one client, which holds each packet for 50 ms.
func delayed(t *testing.T, server string) string {
	socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, socket.Close()) })
	type packet struct {
		data []byte
		to   netip.AddrPort
		due  time.Time
	}
	queue := make(chan packet, 10_000)
	go func() {
		defer close(queue)
		var client netip.AddrPort
		for {
			data, to := make([]byte, 1500), netip.MustParseAddrPort(server)
			n, from, err := socket.ReadFromUDPAddrPort(data)
			switch {
			case err != nil:
				return
			case from == to:
				to = client
			default:
				client = from
			}
			queue <- packet{data[:n], to, time.Now().Add(50 * time.Millisecond)}
		}
	}()
	go func() {
		for p := range queue {
			time.Sleep(time.Until(p.due))
			_, _ = socket.WriteToUDPAddrPort(p.data, p.to) // a packet may be lost
		}
	}()
	return socket.LocalAddr().String()
}
