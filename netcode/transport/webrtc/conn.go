package webrtc

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hinterland/hinterland/netcode/internal/signal"
	"github.com/hinterland/hinterland/netcode/transport"
)

// A conn is one peer connection: pion's in conn_pion.go, and the browser's in conn_js.go. It has
// a data channel for each transport.Delivery, whose number is the channel's ID at both ends.
// Of its methods, only send and buffered are called on the game's goroutine, and they do not block.

// connOptions make a conn. The callbacks may come on any goroutine, and must not block.
type connOptions struct {
	servers             []signal.Server
	relayOnly, loopback bool

	onCandidate func(string)
	onOpen      func()
	// onData is given each channel's messages in order, and keeps them.
	onData  func(how transport.Delivery, data []byte)
	onClose func()
}

// pathStats describe the way that a conn has found.
type pathStats struct {
	rtt      time.Duration
	received uint64 // rises whenever the peer's SCTP is heard from
	relayed  bool
}

// sdpType says which end wrote some SDP.
type sdpType string

const (
	offer  sdpType = "offer"
	answer sdpType = "answer"
)

// writeSDP returns the SDP of a peer with a description.
func writeSDP(kind sdpType, d signal.Description) string {
	setup := "active"
	if kind == offer {
		setup = "actpass"
	}
	return strings.Join([]string{
		"v=0", "o=- 1 1 IN IP4 0.0.0.0", "s=-", "t=0 0", "a=group:BUNDLE 0",
		"m=application 9 UDP/DTLS/SCTP webrtc-datachannel", "c=IN IP4 0.0.0.0", "a=mid:0",
		"a=ice-ufrag:" + d.User, "a=ice-pwd:" + d.Password, "a=ice-options:trickle",
		"a=fingerprint:sha-256 " + d.Fingerprint, "a=setup:" + setup,
		"a=sctp-port:5000", fmt.Sprint("a=max-message-size:", maxFrame), "",
	}, "\r\n")
}

// readSDP returns the description in this end's own SDP.
func readSDP(sdp string) (d signal.Description, err error) {
	for line := range strings.Lines(sdp) {
		switch name, value, _ := strings.Cut(strings.TrimSpace(line), ":"); name {
		case "a=ice-ufrag":
			d.User = value
		case "a=ice-pwd":
			d.Password = value
		case "a=fingerprint":
			if digits, ok := strings.CutPrefix(strings.ToUpper(value), "SHA-256 "); ok {
				d.Fingerprint = cmp.Or(d.Fingerprint, digits)
			}
		}
	}
	if !d.Valid() {
		return d, errors.New("this WebRTC gives no SHA-256 fingerprint, or no ICE password")
	}
	return d, nil
}

// binding names a link by both its certificates, which are new for each. Someone in the middle
// has neither's key, so must show each end a certificate of their own, and the ends then differ.
func binding(dialler, listener signal.Description) []byte {
	sum := sha256.Sum256([]byte("hinterland link\x00" + dialler.Fingerprint + listener.Fingerprint))
	return sum[:]
}
