package tunnel_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/tunnel"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/simnet"
	"github.com/hinterland/hinterland/netcode/transport/transporttest"
)

// chain is a session with a fan-out of one, so that its ends talk through relays.
type chain struct {
	t       testing.TB
	net     *simnet.Network
	random  *rand.ChaCha8
	members []*member
}

// member runs its session whenever its tunnel is polled.
type member struct {
	*tunnel.Tunnel
	session *session.Session
	net     *simnet.Network
}

func (m *member) Poll(events []transport.Event) []transport.Event {
	m.Feed(m.session.Update(m.net.Now()))
	return m.Tunnel.Poll(events)
}

func newChain(t testing.TB) *chain {
	return &chain{t: t, net: simnet.New(1), random: rand.NewChaCha8([32]byte{})}
}

func (c *chain) add() *member {
	s, err := session.New(session.Config{Transport: c.net.Listen(fmt.Sprint(len(c.members))), Code: "code", FanOut: 1, Rand: c.random})
	require.NoError(c.t, err)
	if len(c.members) == 0 {
		require.NoError(c.t, s.Serve())
	} else {
		require.NoError(c.t, s.Join("0"))
	}
	m := &member{tunnel.New(s), s, c.net}
	c.members = append(c.members, m)
	c.run(30)
	return m
}

func (c *chain) run(ticks int) {
	for range ticks {
		c.net.Advance(10 * time.Millisecond)
		for _, m := range c.members {
			m.Feed(m.session.Update(c.net.Now()))
		}
	}
}

func TestConformance(t *testing.T) {
	transporttest.Run(t, func(t *testing.T, check func(*testing.T, transporttest.Network)) {
		c := newChain(t)
		check(t, transporttest.Network{
			Listen:  func() transport.Transport { return c.add() },
			Wait:    func() { c.net.Advance(10 * time.Millisecond) },
			Nowhere: session.PeerID{1}.String(),
		})
	})
}

func TestALinkOutlivesItsRelayAndEndsWithItsMember(t *testing.T) {
	c := newChain(t)
	host, relay, guest := c.add(), c.add(), c.add()
	link := guest.Dial(host.Addr())
	c.run(10)
	require.Len(t, guest.Poll(nil), 1)
	require.Len(t, host.Poll(nil), 1)

	relay.session.Stop()
	require.NoError(t, guest.Send(link, transport.Reliable, []byte("still here")))
	c.run(100)
	assert.Equal(t, []transport.Event{{Kind: transport.Message, Link: 1, Data: []byte("still here")}}, host.Poll(nil))

	guest.session.Stop()
	c.run(10)
	assert.Equal(t, []transport.Event{{Kind: transport.Disconnected, Link: 1, Err: session.ErrLeft}}, host.Poll(nil))
}

func TestAHostCanPlayOnItsOwnServer(t *testing.T) {
	c := newChain(t)
	server := c.add()
	player := server.Client()
	link := player.Dial(server.Addr())
	c.run(2)
	require.Equal(t, []transport.Event{{Kind: transport.Connected, Link: link}}, player.Poll(nil))
	require.Len(t, server.Poll(nil), 1)
	assert.ErrorIs(t, server.Send(link, transport.Reliable, nil), transport.ErrNoLink, "it is the player's")

	require.NoError(t, player.Send(link, transport.Unreliable, []byte("move")))
	require.NoError(t, player.Close())
	got := server.Poll(nil)
	require.Len(t, got, 2)
	assert.Equal(t, "move", string(got[0].Data))
	assert.Equal(t, transport.Disconnected, got[1].Kind)
}

func TestNonsenseFromAMemberEndsItsLinksAndNoOthers(t *testing.T) {
	c := newChain(t)
	host, good, bad := c.add(), c.add(), c.add()
	good.Dial(host.Addr())
	bad.Dial(host.Addr())
	c.run(10)
	links := host.Poll(nil)
	require.NoError(t, bad.session.Send(host.session.ID(), transport.Reliable, []byte{0x7f, 1}))
	c.run(10)
	assert.Equal(t, []transport.Event{{Kind: transport.Disconnected, Link: links[1].Link, Err: transport.ErrMalformed}}, host.Poll(nil))
}

func FuzzFeed(f *testing.F) {
	s := newChain(f).add().session
	f.Add([]byte{0x80, 1}, []byte{0x82, 1, 'x'}, []byte{0x83, 1})
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		tun, open := tunnel.New(s), map[transport.Link]bool{}
		for _, data := range [][]byte{a, b, c} {
			tun.Feed([]session.Event{{Kind: session.Message, Peer: session.PeerID{1}, Data: data}})
		}
		for _, ev := range tun.Poll(nil) {
			assert.NotEqual(t, ev.Kind == transport.Connected, open[ev.Link])
			open[ev.Link] = ev.Kind != transport.Disconnected
		}
	})
}

func TestALinkThatIsFedButNeverPolledEndsAndSaysWhy(t *testing.T) {
	c := newChain(t)
	server := c.add()
	player := server.Client()
	link := player.Dial(server.Addr())
	c.run(2)
	player.Poll(nil)
	for range 300 {
		require.NoError(t, player.Send(link, transport.Unreliable, nil))
	}
	for range 20 {
		require.NoError(t, player.Send(link, transport.Reliable, make([]byte, transport.MaxMessage)))
		c.run(1)
	}
	got := server.Poll(nil)
	require.Len(t, got, 1+256+15+1)
	assert.ErrorIs(t, got[len(got)-1].Err, transport.ErrFull)
	assert.ErrorContains(t, player.Poll(nil)[0].Err, "has not polled 16 MiB")
}
