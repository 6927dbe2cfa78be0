//go:build !js

package webrtc

import (
	"context"
	"errors"
	"net"
	"net/url"
	"time"

	"github.com/coder/websocket"
	"github.com/pion/ice/v4"
	"github.com/pion/logging"
	pion "github.com/pion/webrtc/v4"

	"github.com/hinterland/hinterland/netcode/transport"
)

type conn struct {
	pc       *pion.PeerConnection
	channels [2]*pion.DataChannel
}

func checkPlatform(*url.URL) error { return nil }

func hangUp(socket *websocket.Conn) { _ = socket.CloseNow() } // it may be closed already

func settings(loopback bool) (s pion.SettingEngine) {
	quiet := logging.NewDefaultLoggerFactory()
	quiet.DefaultLogLevel = logging.LogLevelDisabled
	s.LoggerFactory = quiet
	// A browser's hidden address needs no lookup: we learn it when its first packet comes.
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetNetworkTypes([]pion.NetworkType{pion.NetworkTypeUDP4, pion.NetworkTypeUDP6})
	s.SetICETimeouts(5*time.Second, 5*time.Second, time.Second)
	s.SetSrflxAcceptanceMinWait(100 * time.Millisecond)
	s.SetPrflxAcceptanceMinWait(200 * time.Millisecond)
	s.SetRelayAcceptanceMinWait(1500 * time.Millisecond) // the time in which a direct way is preferred
	s.SetICEMaxBindingRequests(40)                       // for as long as a slow page may take to answer
	s.SetSCTPRTOMax(2 * time.Second)
	if loopback {
		s.SetIncludeLoopbackCandidate(true)
		s.SetIPFilter(net.IP.IsLoopback)
	}
	return s
}

func newConn(o connOptions) (*conn, error) {
	var cfg pion.Configuration
	for _, s := range o.servers {
		cfg.ICEServers = append(cfg.ICEServers, pion.ICEServer{URLs: []string{s.URL}, Username: s.Username, Credential: s.Password})
	}
	s := settings(o.loopback)
	if o.relayOnly {
		cfg.ICETransportPolicy = pion.ICETransportPolicyRelay
		s.SetRelayAcceptanceMinWait(0)
	}
	pc, err := pion.NewAPI(pion.WithSettingEngine(s), pion.WithMediaEngine(&pion.MediaEngine{})).NewPeerConnection(cfg)
	if err != nil {
		return nil, err
	}
	c := &conn{pc: pc}
	for _, how := range []transport.Delivery{transport.Reliable, transport.Unreliable} {
		init := pion.DataChannelInit{Negotiated: new(true), ID: new(uint16(how))}
		if how == transport.Unreliable {
			init.Ordered, init.MaxRetransmits = new(false), new(uint16(0))
		}
		if c.channels[how], err = pc.CreateDataChannel("", &init); err != nil {
			return nil, errors.Join(err, pc.Close())
		}
		c.channels[how].OnMessage(func(m pion.DataChannelMessage) { o.onData(how, m.Data) })
	}
	c.channels[transport.Reliable].OnOpen(o.onOpen)
	c.channels[transport.Reliable].OnClose(o.onClose) // it comes after the channel's last message
	pc.OnICECandidate(func(found *pion.ICECandidate) {
		if found != nil {
			o.onCandidate(candidateText(*found))
		}
	})
	pc.OnConnectionStateChange(func(state pion.PeerConnectionState) {
		if state == pion.PeerConnectionStateFailed {
			o.onClose()
		}
	})
	return c, nil
}

// candidateText leaves out of a relay's candidate this machine's own address, which pion gives for TURN over TCP.
func candidateText(c pion.ICECandidate) string {
	if c.Typ == pion.ICECandidateTypeRelay {
		c.RelatedAddress, c.RelatedPort = "0.0.0.0", 9
	}
	return c.ToJSON().Candidate
}

// describe returns this end's SDP, and starts looking for candidates.
func (c *conn) describe(_ context.Context, kind sdpType) (sdp string, err error) {
	var d pion.SessionDescription
	if kind == offer {
		d, err = c.pc.CreateOffer(nil)
	} else {
		d, err = c.pc.CreateAnswer(nil)
	}
	if err != nil {
		return "", err
	}
	return d.SDP, c.pc.SetLocalDescription(d)
}

func (c *conn) accept(_ context.Context, kind sdpType, sdp string) error {
	return c.pc.SetRemoteDescription(pion.SessionDescription{Type: pion.NewSDPType(string(kind)), SDP: sdp})
}

func (c *conn) addCandidate(_ context.Context, candidate string) error {
	return c.pc.AddICECandidate(pion.ICECandidateInit{Candidate: candidate})
}

func (c *conn) send(how transport.Delivery, data []byte) error { return c.channels[how].Send(data) }

func (c *conn) buffered(how transport.Delivery) int { return int(c.channels[how].BufferedAmount()) }

func (c *conn) stats(context.Context) (pathStats, bool) {
	sctp := c.pc.SCTP().Stats()
	pair, err := c.pc.SCTP().Transport().ICETransport().GetSelectedCandidatePair()
	if err != nil || pair == nil {
		return pathStats{}, false
	}
	return pathStats{
		rtt: time.Duration(sctp.SmoothedRoundTripTime * float64(time.Second)), received: sctp.BytesReceived,
		relayed: pair.Local.Typ == pion.ICECandidateTypeRelay || pair.Remote.Typ == pion.ICECandidateTypeRelay,
	}, true
}

// close does not wait for long. Pion tells the peer first, and then waits for any TCP
// connection that it is still making to a TURN server, which can take minutes.
func (c *conn) close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = c.pc.Close() // the link has already had its last event
	}()
	select {
	case <-closed:
	case <-time.After(time.Second):
	}
}
