package webrtc_test

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/transporttest"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
)

// The tests in this file run on pion, and in a browser on its own WebRTC.

const nowhere = "0123456789abcdef01234567"

func newRoom(t *testing.T) webrtc.Config {
	if runtime.GOOS != "js" {
		t.Parallel()
	}
	return webrtc.Config{Rendezvous: rendezvousURL(t), Room: sha256.Sum256([]byte(t.Name()))}
}

func listen(t *testing.T, cfg webrtc.Config) *webrtc.Endpoint {
	e, err := webrtc.Listen(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, e.Close()) })
	return e
}

func until(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting")
	}
}

// await returns an endpoint's next event of a kind, and drops the others.
func await(t *testing.T, e transport.Transport, kind transport.EventKind) (found transport.Event) {
	t.Helper()
	until(t, func() bool {
		for _, ev := range e.Poll(nil) {
			if ev.Kind == kind && found.Kind == 0 {
				found = ev
			}
		}
		return found.Kind != 0
	})
	return found
}

func conform(t *testing.T, relayOnly bool) {
	transporttest.Run(t, func(t *testing.T, check func(*testing.T, transporttest.Network)) {
		cfg := newRoom(t)
		cfg.RelayOnly = relayOnly
		check(t, transporttest.Network{
			Listen: func() transport.Transport { return listen(t, cfg) }, Wait: func() { time.Sleep(10 * time.Millisecond) }, Nowhere: nowhere,
		})
	})
}

func TestDirectLinksKeepTheContract(t *testing.T)  { conform(t, false) }
func TestRelayedLinksKeepTheContract(t *testing.T) { conform(t, true) }

func TestARoomIsClosedToOtherRoomsAndAnIdentityKeepsItsAddress(t *testing.T) {
	cfg := newRoom(t)
	guest, elsewhere := cfg, cfg
	cfg.Identity, elsewhere.Identity = []byte("secret"), []byte("secret")
	elsewhere.Room[0]++
	host, stranger := listen(t, cfg), listen(t, elsewhere)
	assert.NotEqual(t, host.Addr(), stranger.Addr())
	_, err := stranger.FirstPeer()
	require.ErrorIs(t, err, webrtc.ErrRoomEmpty)
	stranger.Dial(host.Addr())
	require.ErrorIs(t, await(t, stranger, transport.Disconnected).Err, webrtc.ErrGone)

	restarted := listen(t, cfg)
	first, err := listen(t, guest).FirstPeer()
	require.NoError(t, err)
	assert.Equal(t, []string{first, first}, []string{host.Addr(), restarted.Addr()})
	until(t, func() bool { return errors.Is(host.Err(), webrtc.ErrReplaced) })
}

func TestAClosedEndpointLeavesItsRoom(t *testing.T) {
	cfg := newRoom(t)
	require.NoError(t, listen(t, cfg).Close())
	until(t, func() bool {
		time.Sleep(500 * time.Millisecond) // a rendezvous takes two connections a second
		next := listen(t, cfg)
		defer next.Close()
		_, err := next.FirstPeer()
		return errors.Is(err, webrtc.ErrRoomEmpty)
	})
}

func TestListenRefusesAServerThatWouldFailEveryLink(t *testing.T) {
	cfg := newRoom(t)
	for _, bad := range []webrtc.ICEServer{{URL: "127.0.0.1"}, {URL: "stun://127.0.0.1"}, {URL: "turn:127.0.0.1"}} {
		cfg.ICEServers = []webrtc.ICEServer{bad}
		_, err := webrtc.Listen(t.Context(), cfg)
		assert.ErrorContains(t, err, "ICEServers[0] needs", bad.URL)
	}
	cfg.ICEServers = []webrtc.ICEServer{{URL: "turn:127.0.0.1?transport=tcp", Username: "ada", Password: "secret"}}
	listen(t, cfg)
}

// middle takes a link at one endpoint, makes another to the host, and passes on every byte.
type middle struct {
	*webrtc.Endpoint
	host    string
	in, out transport.Link
	waiting []transport.Event
}

func (m *middle) forward() {
	m.waiting = slices.DeleteFunc(m.Poll(m.waiting), func(ev transport.Event) bool {
		to := m.in + m.out - ev.Link
		switch {
		case ev.Kind == transport.Connected && m.in == 0:
			m.in, m.out = ev.Link, m.Dial(m.host)
		case ev.Kind == transport.Message:
			return m.Send(to, transport.Reliable, ev.Data) == nil
		case ev.Kind == transport.Disconnected:
			if goodbye, ok := errors.AsType[*transport.ClosedError](ev.Err); ok {
				m.Disconnect(to, goodbye.Reason)
			}
		}
		return true
	})
}

func TestNobodyInTheMiddleCanRelayAHandshake(t *testing.T) {
	cfg := newRoom(t)
	start := func() (*session.Session, string) {
		e := listen(t, cfg)
		s, err := session.New(session.Config{Transport: e, Code: "the same at both ends", Timeout: 20 * time.Second})
		require.NoError(t, err)
		return s, e.Addr()
	}
	host, addr := start()
	guest, _ := start()
	between := &middle{Endpoint: listen(t, cfg), host: addr}
	require.NoError(t, host.Serve())
	join := func(addr string) (err error) {
		require.NoError(t, guest.Join(addr))
		until(t, func() bool {
			between.forward()
			host.Update(time.Now())
			for _, ev := range guest.Update(time.Now()) {
				err = cmp.Or(err, ev.Err)
			}
			return guest.Mode() != session.Pairing
		})
		return err
	}
	require.ErrorIs(t, join(between.Addr()), session.ErrCode)
	require.NoError(t, join(addr))
	member, _ := guest.Member(host.ID())
	assert.Equal(t, session.Direct, member.Route)
}
