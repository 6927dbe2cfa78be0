package rendezvous_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/turn/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/internal/signal"
	"github.com/hinterland/hinterland/netcode/rendezvous"
)

type rig struct {
	*testing.T
	server   *rendezvous.Server
	url, udp string
	count    int // of peers and calls
}

func socket(t *testing.T) net.PacketConn {
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { udp.Close() })
	return udp
}

// windowsSocket fails to read a datagram that does not fit, where other systems cut it short.
type windowsSocket struct{ net.PacketConn }

func (s windowsSocket) ReadFrom(b []byte) (int, net.Addr, error) {
	whole := make([]byte, 1<<16)
	n, from, err := s.PacketConn.ReadFrom(whole)
	if n > len(b) {
		err = io.ErrShortBuffer
	}
	return copy(b, whole[:n]), from, err
}

func newRig(t *testing.T, cfg rendezvous.Config) *rig {
	cfg.UDP = windowsSocket{socket(t)}
	server, err := rendezvous.New(cfg)
	require.NoError(t, err)
	web := httptest.NewServer(server)
	t.Cleanup(web.Close)
	t.Cleanup(func() { assert.NoError(t, server.Close()) })
	return &rig{T: t, server: server, url: web.URL, udp: cfg.UDP.LocalAddr().String()}
}

type client struct {
	*rig
	socket *websocket.Conn
	addr   string
	answer signal.Message // to its hello
}

func (r *rig) connect() *client {
	socket, _, err := websocket.Dial(r.Context(), r.url, nil)
	require.NoError(r, err)
	r.Cleanup(func() { _ = socket.CloseNow() })
	return &client{rig: r, socket: socket}
}

func (r *rig) enter(room int) *client {
	r.count++
	c, token := r.connect(), fmt.Sprintf("%064x", r.count)
	c.send(signal.Message{Kind: signal.Hello, Version: signal.Version, Room: fmt.Sprintf("%064x", room), Token: token})
	c.addr, c.answer = signal.AddrOf(token), c.next()
	return c
}

func (c *client) send(m signal.Message) { require.NoError(c, signal.Write(c.Context(), c.socket, m)) }

func (c *client) next() signal.Message {
	ctx, cancel := context.WithTimeout(c.Context(), time.Minute)
	defer cancel()
	for {
		m, err := signal.Read(ctx, c.socket)
		require.NoError(c, err)
		if m.Kind != signal.Beat {
			return m
		}
	}
}

func (c *client) dial(addr string) signal.Message {
	c.count++
	c.send(signal.Message{Kind: signal.Dial, Call: fmt.Sprintf("%032x", c.count), Peer: addr})
	return c.next()
}

// allocate uses the relay that an introduction names.
func (r *rig) allocate(username, password string) (net.PacketConn, error) {
	return r.turnClient(username, password).Allocate()
}

func (r *rig) turnClient(username, password string) *turn.Client {
	c, err := turn.NewClient(&turn.ClientConfig{TURNServerAddr: r.udp, Conn: socket(r.T), Username: username, Password: password})
	require.NoError(r, err)
	require.NoError(r, c.Listen())
	r.Cleanup(c.Close)
	return c
}

// link introduces two new peers, and returns an allocation of each.
func (r *rig) link(room int) (ends [2]net.PacketConn) {
	a, b := r.enter(room), r.enter(room)
	for i, intro := range []signal.Message{a.dial(b.addr), b.next()} {
		var err error
		ends[i], err = r.allocate(intro.Servers[1].Username, intro.Servers[1].Password)
		require.NoError(r, err)
		r.Cleanup(func() { ends[i].Close() })
	}
	r.write(ends[1], ends[0].LocalAddr(), "") // each must give the other permission
	r.write(ends[0], ends[1].LocalAddr(), "hello")
	require.Equal(r, "hello", r.read(ends[1]))
	return ends
}

func (r *rig) write(from net.PacketConn, to net.Addr, text string) {
	_, err := from.WriteTo([]byte(text), to)
	require.NoError(r, err)
}

func (r *rig) read(from net.PacketConn) string {
	require.NoError(r, from.SetReadDeadline(time.Now().Add(time.Minute)))
	for b := make([]byte, 2000); ; {
		n, _, err := from.ReadFrom(b)
		require.NoError(r, err)
		if n > 0 {
			return string(b[:n])
		}
	}
}

func TestTheRelayCarriesOnlyBetweenTheTwoThatWereIntroduced(t *testing.T) {
	r := newRig(t, rendezvous.Config{})
	_, err := r.allocate("nobody", "guess")
	require.Error(t, err)

	ours, theirs, bystander := r.link(1), r.link(1), socket(t)
	r.write(ours[0], bystander.LocalAddr(), "outwards")
	r.write(ours[0], theirs[1].LocalAddr(), "ours") // the same label as our partner's
	require.Equal(t, "ours", r.read(ours[1]))

	// The server has dealt with both, so what comes next is the first to arrive.
	r.write(theirs[0], theirs[1].LocalAddr(), "theirs")
	assert.Equal(t, "theirs", r.read(theirs[1]))
	r.write(bystander, bystander.LocalAddr(), "its own")
	assert.Equal(t, "its own", r.read(bystander))
}

func TestARoomIsRelayedNoFasterThanItsRate(t *testing.T) {
	r := newRig(t, rendezvous.Config{Limits: rendezvous.Limits{RoomRate: 1}})
	ends, other := r.link(1), r.link(2)
	for range 10 {
		r.write(ends[0], ends[1].LocalAddr(), strings.Repeat("x", 1000))
	}
	r.write(other[0], other[1].LocalAddr(), "unharmed")
	require.Equal(t, "unharmed", r.read(other[1]))
	assert.EqualValues(t, 8000, r.server.Stats().DroppedBytes)
}

func TestTheRelayOutlivesADatagramThatIsTooLarge(t *testing.T) {
	r := newRig(t, rendezvous.Config{})
	ends := r.link(1)
	r.write(ends[0], ends[1].LocalAddr(), strings.Repeat("x", 4000))
	r.write(ends[0], ends[1].LocalAddr(), "next")
	assert.Equal(t, "next", r.read(ends[1]))
}

func TestAPeerGetsOnlySoManyPermissions(t *testing.T) {
	r := newRig(t, rendezvous.Config{})
	a, b := r.enter(1), r.enter(1)
	pass := a.dial(b.addr).Servers[1]
	c := r.turnClient(pass.Username, pass.Password)
	end, err := c.Allocate()
	require.NoError(t, err)
	defer end.Close()
	hundred := slices.Repeat([]net.Addr{end.LocalAddr()}, 100)
	for requests := 0; err == nil; requests++ {
		require.Less(t, requests, 1000)
		err = c.CreatePermission(hundred...)
	}
	assert.ErrorContains(t, err, "403")
}

func TestAServerThatWebRTCWouldRefuseIsNotNamed(t *testing.T) {
	for _, url := range []string{"example.com", "turn://example.com:3478", "stun:example.com?transport=udp", "turn:ada@example.com"} {
		_, err := rendezvous.New(rendezvous.Config{TURN: []string{url}, TURNSecret: "secret"})
		assert.ErrorContains(t, err, "is not a URL such as", url)
	}
	newRig(t, rendezvous.Config{TURN: []string{"stun:example.com", "turn:[2001:db8::1]:3478?transport=tcp"}, TURNSecret: "secret"})
}

func TestOnlyTheEndsOfACallCanSpeakInIt(t *testing.T) {
	r := newRig(t, rendezvous.Config{TURN: []string{"turns:turn.example.com:443"}, TURNSecret: "secret"})
	a, b, third := r.enter(1), r.enter(1), r.enter(1)
	assert.Equal(t, []string{a.addr, b.addr}, third.answer.Peers)
	intro := a.dial(b.addr)
	require.Equal(t, a.addr, b.next().Peer)
	assert.NotEmpty(t, intro.Servers[2].Password)

	third.send(signal.Message{Kind: signal.End, Call: intro.Call, Reason: signal.Declined})
	require.Equal(t, signal.Absent, third.dial(third.addr).Reason)
	candidate := signal.Message{Kind: signal.Candidate, Call: intro.Call, Candidate: "candidate:1"}
	a.send(candidate)
	assert.Equal(t, candidate, b.next())
}

func TestPeersPastALimitAreToldWhich(t *testing.T) {
	for want, limits := range map[signal.Reason]rendezvous.Limits{
		signal.ServerFull: {Peers: 2}, signal.RoomFull: {PeersPerRoom: 2}, signal.TooFast: {PeersPerIP: 2},
	} {
		r := newRig(t, rendezvous.Config{Limits: limits})
		r.enter(1)
		require.Equal(t, signal.Welcome, r.enter(1).answer.Kind)
		assert.Equal(t, want, r.enter(1).answer.Reason)
	}

	r := newRig(t, rendezvous.Config{})
	c := r.connect()
	c.send(signal.Message{Kind: signal.Hello, Version: signal.Version + 1})
	assert.Equal(t, signal.OtherVersion, c.next().Reason)
	c = r.enter(1)
	require.NoError(t, c.socket.Write(t.Context(), websocket.MessageText, []byte("{")))
	assert.Equal(t, signal.Malformed, c.next().Reason)

	c = r.enter(1)
	for dials := 0; c.dial(c.addr).Reason != signal.TooFast; dials++ {
		require.Less(t, dials, 2000)
	}
}
