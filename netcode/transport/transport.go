// Package transport is what Hinterland needs of a network: links between
// addresses that carry reliable messages and datagrams.
//
// Package quic implements it on sockets and package simnet on a virtual clock.
// Package lag worsens any implementation, and package transporttest checks one.
package transport

import (
	"fmt"
	"time"
)

// Limits, in bytes. Send refuses what passes them, and a peer that passes them
// loses its link.
const (
	// MaxMessage is the longest reliable message.
	MaxMessage = 1 << 20
	// MaxDatagram is the longest datagram on a direct link.
	MaxDatagram = 1100
	// SafeDatagram fits every link, including one tunnelled through a session.
	SafeDatagram = 1024
	// MaxReason is how much of a reason for disconnecting reaches the peer.
	MaxReason = 256
)

// Transport is one endpoint of a network. One goroutine calls its methods, and
// none but Close waits for the network.
//
// The interface is final: anything new will be a field of [Info] or [Event].
type Transport interface {
	// Addr returns the address that others dial, or "" if they cannot.
	Addr() string
	// Dial starts a link to addr. Poll later reports it Connected, or
	// Disconnected with the reason.
	Dial(addr string) Link
	// Send queues a copy of data on a connected link. It fails with
	// [ErrNoLink], [ErrTooLarge] or, for a reliable message, [ErrFull]; none of
	// them harms the link. A datagram that finds no room is simply lost.
	Send(link Link, how Delivery, data []byte) error
	// Poll appends what has happened since the last call to events. A link's
	// first event is Connected, unless it is a failed Dial, and its last is
	// Disconnected. Call Poll every frame.
	Poll(events []Event) []Event
	// Info describes a link, from when Poll reports it Connected until it
	// reports it Disconnected.
	Info(link Link) (Info, bool)
	// Disconnect ends a link, which has no more events here. If the network
	// allows, the peer gets the reliable messages already sent and then a
	// [ClosedError] with the reason. An unknown link is ignored.
	Disconnect(link Link, reason string)
	// Close disconnects every link and frees the address.
	Close() error
}

// Link names a connection within one Transport, which never uses the same
// value twice. Zero is no link.
type Link uint64

// Delivery is what Send promises of some data.
type Delivery uint8

const (
	// Reliable messages arrive whole, once and in order, or the link ends.
	Reliable Delivery = iota
	// Unreliable datagrams arrive whole, but may be lost, repeated or reordered.
	Unreliable
)

// Check returns an error that wraps [ErrTooLarge] if size bytes cannot be sent
// this way.
func (d Delivery) Check(size int) error {
	what, limit := "datagram", MaxDatagram
	if d == Reliable {
		what, limit = "message", MaxMessage
	}
	if size > limit {
		return fmt.Errorf("%s of %d bytes is %w: the limit is %d", what, size, ErrTooLarge, limit)
	}
	return nil
}

// EventKind is what happened on a link.
type EventKind uint8

// The kinds of Event.
const (
	Connected    EventKind = iota + 1 // a Dial succeeded, or a peer dialled us
	Message                           // Data is a reliable message
	Datagram                          // Data is a datagram
	Disconnected                      // the link ended or never formed; Err says why
)

// String names the kind.
func (k EventKind) String() string {
	if k < Connected || k > Disconnected {
		return "unknown"
	}
	return [...]string{"connected", "message", "datagram", "disconnected"}[k-Connected]
}

// Event is something that happened on a link.
type Event struct {
	Kind EventKind
	Link Link
	// Data belongs to the caller of Poll, who may keep or change it.
	Data []byte
	Err  error
}

// Info describes a link. An implementation leaves zero what it does not know.
type Info struct {
	// Remote is the peer's address. If the peer listens, it can be dialled there.
	Remote string
	// Inbound is whether the peer dialled us.
	Inbound bool
	// Binding is a value that the two ends of an encrypted link share, and that
	// someone in the middle cannot make the same on two links: a TLS exporter,
	// for example. Sessions bind their handshake to it. Leave it empty only if
	// the transport itself authenticates the peer. Callers must not change it.
	Binding []byte
	// RTT is the smoothed round trip.
	RTT time.Duration
	// Window is how many bytes congestion control allows in a round trip.
	Window int
	// Queued is how many bytes of reliable messages are waiting to leave.
	Queued int
	// Sent and Received count the bytes of messages and datagrams, without the
	// transport's own framing and repeats.
	Sent, Received uint64
	// Packets rises whenever the peer's transport is heard from, even if only to
	// acknowledge a datagram while its game is not calling Poll. By it a session
	// tells a busy peer from a dead one.
	Packets uint64
	// InProcess says that the link is simulated, so that nobody outside this
	// process can be at its other end. Both ends must agree.
	InProcess bool
	// Relayed says that the link's packets go by way of a server, since no direct way was found.
	Relayed bool
}
