// Package signal is what a peer and a rendezvous say to each other: one JSON object
// to a WebSocket message. docs/internet.md describes the conversation.
package signal

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/coder/websocket"
)

const (
	// Version changes when older peers could no longer understand.
	Version = 1
	// MaxSize is the bytes in a message.
	MaxSize = 8 << 10
	// MaxPeers bounds a room.
	MaxPeers = 256
	// BeatEvery is how often the server shows that it is there.
	BeatEvery = 10 * time.Second

	maxServers = 8
)

// Kind is what a Message is for.
type Kind string

// The kinds, with the fields that each has.
const (
	Hello     Kind = "hello"     // a peer's first: Version, Room, Token
	Welcome   Kind = "welcome"   // the answer: Peers
	Refuse    Kind = "refuse"    // the server's last: Reason
	Beat      Kind = "beat"      // the server is there
	Dial      Kind = "dial"      // asks for an introduction: Call, Peer
	Introduce Kind = "introduce" // to both ends: Call, Peer, Inbound, Servers
	Describe  Kind = "describe"  // passed on: Call, Description
	Candidate Kind = "candidate" // passed on: Call, Candidate
	End       Kind = "end"       // a call is off: Call, Reason
)

// Reason is why a peer or a call is refused. It is never free text, so it is safe to show.
type Reason string

// The reasons.
const (
	OtherVersion Reason = "version"
	Malformed    Reason = "malformed"
	ServerFull   Reason = "server-full"
	RoomFull     Reason = "room-full"
	TooFast      Reason = "too-fast"
	Replaced     Reason = "replaced"
	Absent       Reason = "absent"
	Declined     Reason = "declined"
	RelaySpent   Reason = "relay-spent"
)

// Message is any message.
type Message struct {
	Kind    Kind `json:"kind"`
	Version int  `json:"version,omitempty"`
	// Room is 64 hexadecimal digits, and so is Token, the secret behind a peer's address.
	Room  string `json:"room,omitempty"`
	Token string `json:"token,omitempty"`
	// Peers are the addresses of the others in the room, in the order they came.
	Peers []string `json:"peers,omitempty"`
	// Call is 32 random hexadecimal digits, chosen by the dialler.
	Call        string      `json:"call,omitempty"`
	Peer        string      `json:"peer,omitempty"`
	Inbound     bool        `json:"inbound,omitempty"`
	Servers     []Server    `json:"servers,omitempty"`
	Description Description `json:"description,omitzero"`
	Candidate   string      `json:"candidate,omitempty"`
	Reason      Reason      `json:"reason,omitempty"`
}

// Server is a STUN or TURN server.
type Server struct {
	URL      string `json:"url"`
	Username string `json:"username,omitempty"`
	Password string `json:"password,omitempty"`
}

// Description is all that differs between two peers' SDP. Each end writes the SDP
// for itself, so the fingerprint that it binds to is the only one that DTLS can accept.
type Description struct {
	User     string `json:"user"`
	Password string `json:"password"`
	// Fingerprint is the SHA-256 of the DTLS certificate, as SDP writes it.
	Fingerprint string `json:"fingerprint"`
}

var (
	addrForm        = regexp.MustCompile(`^[0-9a-f]{24}$`)
	callForm        = regexp.MustCompile(`^[0-9a-f]{32}$`)
	secretForm      = regexp.MustCompile(`^[0-9a-f]{64}$`)
	iceForm         = regexp.MustCompile(`^[0-9A-Za-z+/]{4,256}$`)
	fingerprintForm = regexp.MustCompile(`^[0-9A-F]{2}(:[0-9A-F]{2}){31}$`)
	candidateForm   = regexp.MustCompile(`^candidate:[ -~]{1,512}$`)
	serverForm      = regexp.MustCompile(`^(stun|turn)s?:[!-~]{1,300}$`)
	reasonForm      = regexp.MustCompile(`^[a-z-]{1,32}$`)
)

// AddrOf returns the address of whoever has a token. The server need remember nothing,
// so a peer gets the same address after either has restarted.
func AddrOf(token string) string {
	sum := sha256.Sum256([]byte("hinterland address\x00" + token))
	return hex.EncodeToString(sum[:12])
}

// IsAddr reports whether s has the form of an address.
func IsAddr(s string) bool { return addrForm.MatchString(s) }

// IsServer reports whether s has the form of a STUN or TURN server's URL.
func IsServer(s string) bool { return serverForm.MatchString(s) }

// Valid reports whether each field has its form, and so can be put into SDP.
func (d Description) Valid() bool {
	return iceForm.MatchString(d.User) && iceForm.MatchString(d.Password) && fingerprintForm.MatchString(d.Fingerprint)
}

// ErrMalformed is a message that no correct peer or server would send.
var ErrMalformed = errors.New("malformed signal")

// Parse checks a message, and returns only the fields that its kind has.
func Parse(data []byte) (Message, error) {
	var in Message
	if len(data) > MaxSize || json.Unmarshal(data, &in) != nil {
		return Message{}, fmt.Errorf("%w: %d bytes that are not a message", ErrMalformed, len(data))
	}
	m, ok := Message{Kind: in.Kind}, false
	switch in.Kind {
	case Hello:
		m.Version, ok = in.Version, true // of another version, nothing more can be read
		if in.Version == Version {
			m.Room, m.Token = in.Room, in.Token
			ok = secretForm.MatchString(m.Room) && secretForm.MatchString(m.Token)
		}
	case Welcome:
		m.Peers = append(m.Peers, in.Peers...)
		ok = len(m.Peers) <= MaxPeers && !slices.ContainsFunc(m.Peers, func(addr string) bool { return !IsAddr(addr) })
	case Refuse:
		m.Reason, ok = in.Reason, reasonForm.MatchString(string(in.Reason))
	case Beat:
		ok = true
	default:
		m, ok = ofCall(in)
	}
	if !ok {
		return Message{}, fmt.Errorf("%w of kind %.20q", ErrMalformed, in.Kind)
	}
	return m, nil
}

func ofCall(in Message) (m Message, ok bool) {
	m = Message{Kind: in.Kind, Call: in.Call}
	switch in.Kind {
	case Dial:
		m.Peer, ok = in.Peer, IsAddr(in.Peer)
	case Introduce:
		m.Peer, m.Inbound, m.Servers = in.Peer, in.Inbound, append(m.Servers, in.Servers...)
		ok = IsAddr(m.Peer) && len(m.Servers) <= maxServers && !slices.ContainsFunc(m.Servers, func(s Server) bool { return !IsServer(s.URL) })
	case Describe:
		m.Description, ok = in.Description, in.Description.Valid()
	case Candidate:
		m.Candidate, ok = in.Candidate, candidateForm.MatchString(in.Candidate)
	case End:
		m.Reason, ok = in.Reason, reasonForm.MatchString(string(in.Reason))
	}
	return m, ok && callForm.MatchString(m.Call)
}

// Read returns the next message on a socket.
func Read(ctx context.Context, socket *websocket.Conn) (Message, error) {
	socket.SetReadLimit(MaxSize)
	_, data, err := socket.Read(ctx)
	if err != nil {
		return Message{}, err
	}
	return Parse(data)
}

// Write sends a message, or gives up on a socket that has stopped taking them.
func Write(ctx context.Context, socket *websocket.Conn, m Message) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, BeatEvery)
	defer cancel()
	return socket.Write(ctx, websocket.MessageText, data)
}
