package netcode

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/netcode/transport"
)

// Reasons for which a Server refuses a client, whose Update returns them. They
// travel as their text, which must not change.
var (
	// ErrSchema is a client with other types, or another version of the wire format.
	ErrSchema = errors.New("client and server have different schemas")
	// ErrServerFull is a client past ServerConfig.MaxPeers.
	ErrServerFull = errors.New("the server is full")
)

// refusal recovers one of those from the end of a link.
func refusal(err error) error {
	if closed, ok := errors.AsType[*transport.ClosedError](err); ok {
		for _, known := range [...]error{ErrSchema, ErrServerFull} {
			if closed.Reason == known.Error() {
				return known
			}
		}
	}
	return cmp.Or(err, transport.ErrNoLink)
}

// ServerConfig tunes a Server. A zero or negative field takes its default.
type ServerConfig struct {
	SenderConfig
	// TickRate is how many times a second Poll is called: 60 by default.
	TickRate int
	// Budget is the most bytes of snapshots for one peer in one tick:
	// MaxSnapshot by default. Congestion lowers it.
	Budget int
	// Slack is how many ticks, beyond the round trip and its jitter, a command
	// may claim to have seen into the past: 8 by default. Raise it by as much as
	// clients raise their Buffer or Lead.
	Slack int
	// Timeout is how many ticks of silence end a link: ten seconds' worth by default.
	Timeout int
	// MaxPeers is the most links at once: 1,024 by default.
	MaxPeers int
}

// Server is a Sender with a link to each Client on a transport. Each tick a
// game calls Poll, simulates with each peer's Command, and calls Flush.
type Server struct {
	sender    *Sender
	transport transport.Transport
	config    ServerConfig
	peers     []*Peer
	byLink    map[transport.Link]*Peer
	events    []PeerEvent

	arrivals []transport.Event // scratch
	input    input
	datagram []byte
}

// PeerEventKind is what a peer did.
type PeerEventKind uint8

// The kinds of PeerEvent.
const (
	Joined  PeerEventKind = iota + 1
	Message               // Data is from Client.Send
	Left                  // Err says why
)

// String names the kind.
func (k PeerEventKind) String() string { return nameOf(uint8(k), "joined", "message", "left") }

// PeerEvent is news of a peer. Its first is Joined, and its last is Left unless
// the game disconnects it.
type PeerEvent struct {
	Kind PeerEventKind
	Peer *Peer
	Data []byte
	Err  error
}

// Peer is a client, as its server sees it.
type Peer struct {
	server *Server
	conn   transport.Link
	link   *Link // nil until it has said hello
	gone   bool

	heard    int64 // the tick of its last sign of life
	playing  bool  // it has sent a datagram
	stamp    uint16
	stamped  int64
	commands commands
	command  Command
}

// NewServer serves whoever connects to t, which stays the caller's to close.
func NewServer(t transport.Transport, schema *Schema, config ServerConfig) *Server {
	config.TickRate = cmp.Or(max(config.TickRate, 0), 60)
	config.Budget = cmp.Or(max(config.Budget, 0), MaxSnapshot)
	config.Slack = cmp.Or(max(config.Slack, 0), 8)
	config.Timeout = cmp.Or(max(config.Timeout, 0), 10*config.TickRate)
	config.MaxPeers = cmp.Or(max(config.MaxPeers, 0), 1024)
	return &Server{sender: NewSender(schema, config.SenderConfig), transport: t, config: config, byLink: map[transport.Link]*Peer{}}
}

// Sender returns where to spawn ghosts. The Server begins its ticks.
func (s *Server) Sender() *Sender { return s.sender }

// Peers yields the peers in the order in which they connected.
func (s *Server) Peers() iter.Seq[*Peer] {
	return func(yield func(*Peer) bool) {
		for _, p := range s.peers {
			if p.link != nil && !p.gone && !yield(p) {
				return
			}
		}
	}
}

// Poll begins the next tick and reads what has arrived. A peer that sends
// something malformed is disconnected, and told why. The slice is valid until
// the next call.
func (s *Server) Poll() []PeerEvent {
	s.sender.tick++
	s.events = s.events[:0]
	s.arrivals = s.transport.Poll(s.arrivals[:0])
	for _, ev := range s.arrivals {
		if ev.Kind == transport.Connected {
			s.accept(ev.Link)
		} else if p := s.byLink[ev.Link]; p != nil {
			s.drop(p, p.handle(ev))
		}
	}
	for _, p := range s.peers {
		if s.sender.tick-p.heard > int64(s.config.Timeout) {
			s.drop(p, transport.ErrTimeout)
		} else if p.link != nil {
			p.command = p.commands.at(s.sender.tick, p.command)
			p.command.Seen = p.link.Plausible(p.command.Seen, float64(s.config.Slack))
		}
	}
	s.peers = slices.DeleteFunc(s.peers, func(p *Peer) bool { return p.gone })
	return s.events
}

// Flush sends the tick's snapshots.
func (s *Server) Flush() {
	for p := range s.Peers() {
		if !p.playing {
			continue
		}
		// The echo is put forward by the time it has spent here.
		echo := p.stamp + uint16(s.sender.tick-p.stamped)
		for budget, more := p.budget(), true; more; more = budget >= MinBudget && p.link.Pending() {
			s.datagram = p.link.Snapshot(binary.LittleEndian.AppendUint16(s.datagram[:0], echo), budget)
			budget -= len(s.datagram)
			_ = s.transport.Send(p.conn, transport.Unreliable, s.datagram) // Poll will report a dead link.
		}
	}
}

func (s *Server) accept(wire transport.Link) {
	if len(s.byLink) >= s.config.MaxPeers {
		s.transport.Disconnect(wire, ErrServerFull.Error())
		return
	}
	p := &Peer{server: s, conn: wire, heard: s.sender.tick}
	s.byLink[wire], s.peers = p, append(s.peers, p)
}

// drop ends a link, if there is an error to end it for.
func (s *Server) drop(p *Peer, err error) {
	if err == nil || p.gone {
		return
	}
	p.Disconnect(err.Error())
	if p.link != nil {
		s.events = append(s.events, PeerEvent{Kind: Left, Peer: p, Err: err})
	}
}

// Link returns where to say which ghosts are relevant to the peer.
func (p *Peer) Link() *Link { return p.link }

// Command returns the peer's input for this tick.
func (p *Peer) Command() Command { return p.command }

// Send queues a reliable message for Client.Messages. It fails as transport.Transport's does.
func (p *Peer) Send(data []byte) error { return sendMessage(p.server.transport, p.conn, data) }

// Disconnect ends the link and tells the client why. The peer has no more events.
func (p *Peer) Disconnect(reason string) {
	p.gone = true
	delete(p.server.byLink, p.conn)
	p.server.transport.Disconnect(p.conn, reason)
	if p.link != nil {
		p.link.Close()
	}
}

func (p *Peer) handle(ev transport.Event) error {
	s := p.server
	switch {
	case ev.Kind == transport.Disconnected:
		return cmp.Or(ev.Err, transport.ErrNoLink)
	case ev.Kind == transport.Datagram && p.link == nil: // It overtook the hello.
	case ev.Kind == transport.Datagram:
		return p.takeInput(ev.Data)
	case p.link == nil && !bytes.Equal(ev.Data, hello(s.sender.schema)):
		return ErrSchema
	case p.link == nil:
		p.link = s.sender.NewLink()
		s.events = append(s.events, PeerEvent{Kind: Joined, Peer: p})
	case len(ev.Data) == 0 || ev.Data[0] != gameMessage:
		return fmt.Errorf("%w: a reliable message of an unknown sort", ErrMalformed)
	default:
		s.events = append(s.events, PeerEvent{Kind: Message, Peer: p, Data: ev.Data[1:]})
	}
	return nil
}

func (p *Peer) takeInput(msg []byte) error {
	in, tick := &p.server.input, p.server.sender.tick
	if err := in.parse(msg); err != nil {
		return err
	}
	if err := p.link.Ack(in.ack); err != nil {
		return err
	}
	p.heard, p.playing, p.stamp, p.stamped = tick, true, in.stamp, tick
	for _, c := range in.commands {
		if c.Tick >= tick && c.Tick < tick+commandRing {
			p.commands[c.Tick%commandRing] = c
		}
	}
	return nil
}

// budget returns this tick's bytes: within three quarters of the congestion
// window's rate, since snapshots that queue arrive stale.
func (p *Peer) budget() int {
	config := &p.server.config
	if info, _ := p.server.transport.Info(p.conn); info.Window > 0 && info.RTT > 0 {
		rate := float64(info.Window) / info.RTT.Seconds() / float64(config.TickRate)
		return int(min(0.75*rate, float64(config.Budget)))
	}
	return config.Budget
}
