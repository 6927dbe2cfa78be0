package quic

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	quicgo "github.com/quic-go/quic-go"
	wires "github.com/quic-go/quic-go/testutils/simnet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/transporttest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// lan carries packets in memory, so that real QUIC runs on a virtual clock.
type lan struct {
	wires.PerfectRouter
	t     *testing.T
	hosts byte
	down  atomic.Bool
	mtu   int // if set, longer packets are lost
}

func (n *lan) SendPacket(p wires.Packet) error {
	if !n.down.Load() && (n.mtu == 0 || len(p.Data) <= n.mtu) {
		_ = n.PerfectRouter.SendPacket(p) // a packet for nobody is lost
	}
	return nil
}

func (n *lan) socket() net.PacketConn {
	n.hosts++
	conn := wires.NewSimConn(&net.UDPAddr{IP: net.IPv4(127, 0, 1, n.hosts).To4(), Port: 7}, n)
	n.AddNode(conn.LocalAddr(), conn)
	return conn
}

func (n *lan) listen() *Endpoint {
	e, err := Serve(n.socket())
	require.NoError(n.t, err)
	n.t.Cleanup(func() { assert.NoError(n.t, e.Close()) })
	return e
}

func wait() { time.Sleep(10 * time.Millisecond) }

func next(t *testing.T, e *Endpoint, kind transport.EventKind) transport.Event {
	t.Helper()
	for range 3000 {
		for _, ev := range e.Poll(nil) {
			if ev.Kind == kind {
				return ev
			}
		}
		wait()
	}
	require.FailNow(t, "no event", kind)
	return transport.Event{}
}

func connect(t *testing.T, a, b *Endpoint) transport.Link {
	a.Dial(b.Addr())
	next(t, b, transport.Connected)
	return next(t, a, transport.Connected).Link
}

func TestConformance(t *testing.T) {
	transporttest.Run(t, func(t *testing.T, check func(*testing.T, transporttest.Network)) {
		synctest.Test(t, func(t *testing.T) {
			n := &lan{t: t}
			check(t, transporttest.Network{
				Listen: func() transport.Transport { return n.listen() }, Wait: wait, Nowhere: "127.0.2.1:7",
			})
		})
	})
}

func loopback(t *testing.T) *Endpoint {
	e, err := Listen("127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, e.Close()) })
	return e
}

func TestConformanceOnLoopback(t *testing.T) {
	transporttest.Run(t, func(t *testing.T, check func(*testing.T, transporttest.Network)) {
		check(t, transporttest.Network{Listen: func() transport.Transport { return loopback(t) }, Wait: wait})
	})
}

func TestAClientDialsWithoutListening(t *testing.T) {
	server, client := loopback(t), NewClient()
	assert.Empty(t, client.Addr())
	require.NoError(t, client.Send(connect(t, client, server), transport.Reliable, []byte("hello")))
	assert.Equal(t, "hello", string(next(t, server, transport.Message).Data))
	require.NoError(t, client.Close())
	assert.EqualError(t, next(t, server, transport.Disconnected).Err, `closed by the peer: "shut down"`)
}

func TestABadAddressIsNamed(t *testing.T) {
	client := NewClient()
	defer client.Close()
	for _, addr := range []string{"", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:99999"} {
		client.Dial(addr)
		err := next(t, client, transport.Disconnected).Err
		assert.ErrorIs(t, err, transport.ErrUnreachable)
		assert.ErrorContains(t, err, strconv.Quote(addr))
	}
	for _, addr := range []string{"", "127.0.0.1", loopback(t).Addr()} {
		_, err := Listen(addr)
		assert.ErrorContains(t, err, "listen")
	}
}

func TestSendingOnADeadLinkNeverWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &lan{t: t}
		a := n.listen()
		link := connect(t, a, n.listen())
		n.down.Store(true)
		start, refused := time.Now(), 0
		for range 10_000 {
			require.NoError(t, a.Send(link, transport.Unreliable, make([]byte, 1000)))
			if errors.Is(a.Send(link, transport.Reliable, make([]byte, 1000)), transport.ErrFull) {
				refused++
			}
		}
		assert.Zero(t, time.Since(start), "the virtual clock moves only while we are blocked")
		assert.Greater(t, refused, 5000)
		assert.ErrorIs(t, next(t, a, transport.Disconnected).Err, transport.ErrTimeout)
	})
}

func TestAnIdleLinkStaysUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &lan{t: t}
		a := n.listen()
		connect(t, a, n.listen())
		time.Sleep(10 * idleTimeout)
		assert.Empty(t, a.Poll(nil))
	})
}

func TestMalformedInputDropsThatPeerAndNoOther(t *testing.T) {
	write := func(data ...byte) func(*quicgo.Conn) error {
		return func(c *quicgo.Conn) error {
			stream, err := c.OpenUniStream()
			if err != nil {
				return err
			}
			_, err = stream.Write(data)
			return errors.Join(err, stream.Close())
		}
	}
	for reason, misbehave := range map[string]func(*quicgo.Conn) error{
		"message of 1048577 bytes is too large": write(messageFrame, 0x10, 0, 1),
		"a frame of kind 9":                     write(9, 0, 0, 0),
		"a frame of kind 2 and 257 bytes":       write(goodbyeFrame, 0, 1, 1),
		"ended without a goodbye":               write(messageFrame, 0, 0, 5, 'a'),
		"datagram of 1101 bytes is too large":   func(c *quicgo.Conn) error { return c.SendDatagram(make([]byte, 1101)) },
	} {
		synctest.Test(t, func(t *testing.T) {
			n := &lan{t: t}
			server, good := n.listen(), n.listen()
			link := connect(t, good, server)
			socket := &quicgo.Transport{Conn: n.socket()}
			defer func() { assert.NoError(t, closeSocket(socket)) }()
			bad, err := socket.Dial(t.Context(), server.socket.Conn.LocalAddr(),
				&tls.Config{InsecureSkipVerify: true, NextProtos: []string{protocol}}, quicConfig())
			require.NoError(t, err)

			require.NoError(t, misbehave(bad))
			err = next(t, server, transport.Disconnected).Err
			assert.ErrorIs(t, err, transport.ErrMalformed)
			assert.ErrorContains(t, err, reason)
			<-bad.Context().Done()
			assert.ErrorContains(t, context.Cause(bad.Context()), reason, "the peer is told why")

			require.NoError(t, good.Send(link, transport.Reliable, []byte("unharmed")))
			assert.Equal(t, "unharmed", string(next(t, server, transport.Message).Data))
		})
	}
}

func TestInboundPeersAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &lan{t: t}
		server, client := n.listen(), n.listen()
		server.inbound.Store(maxInbound - 1)
		last := connect(t, client, server)
		client.Dial(server.Addr())
		assert.ErrorIs(t, next(t, client, transport.Disconnected).Err, transport.ErrUnreachable)
		client.Disconnect(last, "")
		next(t, server, transport.Disconnected)
		connect(t, client, server)
	})
}

func TestOnlyABreachOfQUICIsCalledMalformed(t *testing.T) {
	assert.ErrorIs(t, translateError(&quicgo.TransportError{ErrorCode: quicgo.ProtocolViolation}), transport.ErrMalformed)
	// A server that closes as a handshake ends refuses a link that the dialler already has.
	assert.ErrorIs(t, translateError(&quicgo.TransportError{ErrorCode: quicgo.ConnectionRefused, Remote: true}), transport.ErrTimeout)
	assert.ErrorIs(t, translateError(&quicgo.TransportError{ErrorCode: quicgo.InternalError}), transport.ErrTimeout)
}

func TestWhatAPeerSaysInAFailedHandshakeIsQuoted(t *testing.T) {
	for _, err := range []error{
		&quicgo.TransportError{Remote: true, ErrorCode: quicgo.ConnectionRefused, ErrorMessage: "no\nroom"},
		&quicgo.ApplicationError{Remote: true, ErrorMessage: "no\nroom"},
	} {
		assert.ErrorContains(t, quoted(err), `"no\nroom"`)
	}
}

func FuzzReadMessage(f *testing.F) {
	f.Add(appendFrame(nil, messageFrame, []byte("hello")))
	f.Add(appendFrame(nil, goodbyeFrame, []byte("bye")))
	f.Add([]byte{messageFrame, 0xff, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, data []byte) {
		if body, err := readMessage(bytes.NewReader(data)); err == nil {
			assert.True(t, bytes.HasPrefix(data, appendFrame(nil, messageFrame, body)))
		}
	})
}

func TestTheLongestDatagramFitsANewLink(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &lan{t: t}
		a, b := n.listen(), n.listen()
		require.NoError(t, a.Send(connect(t, a, b), transport.Unreliable, make([]byte, transport.MaxDatagram)))
		assert.Len(t, next(t, b, transport.Datagram).Data, transport.MaxDatagram)
	})
}

func TestAPathThatCarriesOnly1200BytesTakesTheLongestDatagram(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &lan{t: t, mtu: 1200}
		a, b := n.listen(), n.listen()
		require.NoError(t, a.Send(connect(t, a, b), transport.Unreliable, make([]byte, transport.MaxDatagram)))
		assert.Len(t, next(t, b, transport.Datagram).Data, transport.MaxDatagram)
	})
}

func TestResolvingKeepsAZoneAndTakesAWildcardForThisMachine(t *testing.T) {
	for addr, want := range map[string]string{"[fe80::1%eth0]:7": "[fe80::1%eth0]:7", ":7": "127.0.0.1:7", "[::]:7": "127.0.0.1:7"} {
		got, err := resolve(t.Context(), addr)
		require.NoError(t, err)
		assert.Equal(t, want, got.String())
	}
}

func TestLinksThatEndUnpolledStillCountAgainstNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := &lan{t: t}
		a, b := n.listen(), n.listen()
		for range maxLinks {
			b.Dial("no port")
		}
		a.Dial(b.Addr())
		assert.ErrorIs(t, next(t, a, transport.Disconnected).Err, transport.ErrUnreachable)
		b.Poll(nil)
		connect(t, a, b)
	})
}
