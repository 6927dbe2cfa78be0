package session

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/hinterland/hinterland/netcode/session/internal/stream"
	"github.com/hinterland/hinterland/netcode/session/internal/wire"
	"github.com/hinterland/hinterland/netcode/transport"
)

// Limits.
const (
	// MaxMessage is [transport.MaxMessage] and 64 bytes for a header of the game's.
	MaxMessage = stream.MaxMessage
	// MaxDatagram likewise leaves room around [transport.SafeDatagram].
	MaxDatagram = 1050
	// MaxMembers is the largest session, counting its host: 256.
	MaxMembers = wire.MaxMembers
)

// Config describes one peer. Only Transport and Code are needed.
type Config struct {
	// Transport is the session's alone until the caller closes it. A peer whose
	// transport has no address can join, but cannot host, relay or succeed.
	Transport transport.Transport
	// Discovery finds other peers. Pair needs one.
	Discovery Discovery
	// Code is the secret that every member knows. Use [NewCode]: one that a person
	// chose can be guessed offline, if slowly.
	Code string
	// Key is who this peer is: see [LoadKey]. The zero Key makes a new peer.
	Key Key

	// Name is for other players to see, and Session tells this game's peers from
	// others on the network. Both are public, and at most 64 bytes.
	Name, Session string
	// Version describes the game's build and content, in at most 256 bytes.
	// Peers that differ refuse each other, and the error quotes both.
	Version string

	// FanOut is how many children this peer takes as server or relay: 16 if zero.
	FanOut int
	// MaxMembers is how many members this peer admits as host, counting itself:
	// 64 if zero.
	MaxMembers int
	// Priority decides who hosts when peers pair or servers merge: the higher.
	// Between equals it is the one with more clients.
	Priority uint8

	// OnHostLoss is what to do on losing the host, until [Session.Choose] is called.
	OnHostLoss Choice
	// NamedSuccessors lets only those named by [Session.SetSuccessors] succeed
	// this peer as host. Otherwise, until that is called, every member may.
	NamedSuccessors bool

	// Timeout is how long a neighbour's process may be silent: 2 s if zero. Heartbeats,
	// handshakes and elections are paced by it, so give every peer the same.
	Timeout time.Duration
	// MaxStall is how long a neighbour whose process is alive may go without calling
	// Update, as while it loads a level: 30 s if zero, and at least the Timeout.
	// Meanwhile it is [Busy]. Give every peer the same.
	MaxStall time.Duration
	// Grace is how long the host keeps a member whose link is lost, so that it
	// can come back with nothing missed: twice the Timeout if zero.
	Grace time.Duration
	// Patience is how long an election may find nobody before this peer leaves:
	// 15 times the Timeout if zero.
	Patience time.Duration

	// The game's vetoes. Nil allows everything. They are called during Update,
	// perhaps many times for one peer, and must not change the Session.
	//
	// Connect is asked before joining a host through the advertised peer. Accept
	// is asked, on the relay and on the host, about a peer that knows the code.
	// Merge is asked on both of two established servers, about the other.
	Connect, Accept, Merge func(Advert) bool

	// Rand replaces crypto/rand, so that a simulation replays exactly. A seeded
	// source gives away every secret: use one only in tests, and a different
	// one each time a peer starts.
	Rand io.Reader
}

// Choice is what a member does when its host is lost.
type Choice uint8

const (
	// Elect follows the first successor that can be reached, or becomes it.
	Elect Choice = iota
	// Wait looks for the same host for as long as it takes.
	Wait
	// Leave gives up: back to pairing after Pair, and stopped after Join.
	Leave
)

func (c *Config) check() error {
	switch {
	case c.Transport == nil:
		return errors.New("no Transport")
	case plainCode(c.Code) == "":
		return errors.New("the join code is empty")
	case len(c.Code) > wire.MaxText, len(c.Version) > wire.MaxText:
		return fmt.Errorf("the join code has %d bytes and the version %d, and the limit is %d each",
			len(c.Code), len(c.Version), wire.MaxText)
	case c.FanOut < 0, c.FanOut > MaxMembers, c.MaxMembers < 0, c.MaxMembers > MaxMembers:
		return fmt.Errorf("FanOut is %d and MaxMembers %d, and each must be from 0 to %d", c.FanOut, c.MaxMembers, MaxMembers)
	case min(c.Timeout, c.MaxStall, c.Grace, c.Patience) < 0, c.Timeout > time.Hour:
		return errors.New("a duration is negative, or the Timeout is over an hour")
	case c.OnHostLoss > Leave:
		return fmt.Errorf("OnHostLoss is %d, which is no Choice", c.OnHostLoss)
	}
	for _, name := range []string{c.Name, c.Session} {
		if err := wire.CheckName(name); err != nil {
			return fmt.Errorf("name %.80q: %w", name, err)
		}
	}
	return nil
}

func (c *Config) fillDefaults() {
	c.Code = plainCode(c.Code)
	c.FanOut = cmp.Or(c.FanOut, 16)
	if c.Transport.Addr() == "" {
		c.FanOut = 0
	}
	c.MaxMembers = cmp.Or(c.MaxMembers, 64)
	c.Timeout = cmp.Or(c.Timeout, 2*time.Second)
	c.MaxStall = max(cmp.Or(c.MaxStall, 30*time.Second), c.Timeout)
	c.Grace = cmp.Or(c.Grace, 2*c.Timeout)
	c.Patience = cmp.Or(c.Patience, 15*c.Timeout)
}

// The session's other intervals, with their lengths at the default Timeout.

func (c *Config) heartbeatEvery() time.Duration { return c.Timeout / 12 }    // 167 ms
func (c *Config) round() time.Duration          { return c.Timeout / 8 }     // 250 ms between searches
func (c *Config) statsEvery() time.Duration     { return c.Timeout / 2 }     // 1 s
func (c *Config) busyAfter() time.Duration      { return c.Timeout / 2 }     // 1 s without Update
func (c *Config) confirmLoss() time.Duration    { return c.Timeout / 2 }     // 1 s for a lost host to answer
func (c *Config) seniorWait() time.Duration     { return c.Timeout * 3 / 4 } // 1.5 s for a senior to answer
func (c *Config) handshake() time.Duration      { return c.Timeout * 2 }     // 4 s, and as much again to join
func (c *Config) forming() time.Duration        { return c.Timeout * 3 }     // 6 s until a new pair is established
func (c *Config) deadlock() time.Duration       { return c.Timeout * 4 }     // 8 s until an election is taken to be stuck
func (c *Config) joinTimeout() time.Duration    { return c.Timeout * 5 }     // 10 s
func (c *Config) redialFor() time.Duration      { return c.Timeout * 300 }   // 10 min of looking for lost members

func allows(veto func(Advert) bool, a Advert) bool { return veto == nil || veto(a) }
