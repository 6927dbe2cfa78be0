//go:build !js

package webrtc_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/rendezvous"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/webrtc"
)

// server is a rendezvous on loopback, which can be restarted at the same URL.
type server struct {
	atomic.Pointer[rendezvous.Server]
	url string
}

func serve(t *testing.T, limits rendezvous.Limits) *server {
	s := &server{}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.Load().ServeHTTP(w, r) }))
	t.Cleanup(web.Close)
	s.url = web.URL
	s.start(t, limits)
	return s
}

func (s *server) start(t *testing.T, limits rendezvous.Limits) {
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	started, err := rendezvous.New(rendezvous.Config{UDP: udp, Limits: limits})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, started.Close()) })
	s.Store(started)
}

func rendezvousURL(t *testing.T) string {
	return serve(t, rendezvous.Limits{RoomRate: 1 << 30, RelayRate: 1 << 30}).url
}

func TestADirectLinkOutlivesTheRendezvousAndPeersReturnToIt(t *testing.T) {
	t.Parallel()
	s := serve(t, rendezvous.Limits{})
	cfg := webrtc.Config{Rendezvous: s.url}
	a, b := listen(t, cfg), listen(t, cfg)
	out := a.Dial(b.Addr())
	await(t, a, transport.Connected)

	require.NoError(t, s.Load().Close())
	until(t, func() bool { return a.Err() != nil && b.Err() != nil })
	require.NoError(t, a.Send(out, transport.Reliable, []byte("still here")))
	assert.Equal(t, "still here", string(await(t, b, transport.Message).Data))
	a.Dial(b.Addr())
	assert.NotEmpty(t, webrtc.Advice(await(t, a, transport.Disconnected).Err))

	s.start(t, rendezvous.Limits{})
	until(t, func() bool { return a.Err() == nil && b.Err() == nil })
	a.Dial(b.Addr())
	await(t, a, transport.Connected)
}

func TestARelayedLinkEndsWithAReasonWhenItsRoomIsOverItsLimit(t *testing.T) {
	t.Parallel()
	s := serve(t, rendezvous.Limits{RoomBytes: 100_000})
	cfg := webrtc.Config{Rendezvous: s.url, RelayOnly: true}
	a, b := listen(t, cfg), listen(t, cfg)
	out := a.Dial(b.Addr())
	await(t, a, transport.Connected)
	until(t, func() bool {
		info, _ := a.Info(out)
		return info.Relayed
	})
	require.NoError(t, a.Send(out, transport.Reliable, make([]byte, 200_000)))
	assert.ErrorIs(t, await(t, a, transport.Disconnected).Err, webrtc.ErrRelayLimit)
	assert.InDelta(t, 100_000, s.Load().Stats().RelayedBytes, 3000)
}

func TestEachRefusalHasItsSentence(t *testing.T) {
	t.Parallel()
	refusal := func(cfg webrtc.Config) error {
		_, err := webrtc.Listen(t.Context(), cfg)
		require.NotEmpty(t, webrtc.Advice(err))
		return err
	}
	url := serve(t, rendezvous.Limits{Rooms: 1, PeersPerRoom: 1}).url
	listen(t, webrtc.Config{Rendezvous: url})
	assert.ErrorIs(t, refusal(webrtc.Config{Rendezvous: url}), webrtc.ErrRoomFull)
	assert.ErrorIs(t, refusal(webrtc.Config{Rendezvous: url, Room: [32]byte{1}}), webrtc.ErrBusy)

	website := httptest.NewServer(http.NotFoundHandler())
	defer website.Close()
	assert.ErrorIs(t, refusal(webrtc.Config{Rendezvous: website.URL}), webrtc.ErrNoRendezvous)
	_, err := webrtc.Listen(t.Context(), webrtc.Config{Rendezvous: "play.example.com"})
	assert.ErrorContains(t, err, "should look like https://")
}
