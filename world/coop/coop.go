// Package coop shares a world between players. It is where package world, the
// table of leases and the network meet.
//
// The host keeps the profile. Whoever loads a group first owns and simulates it,
// and commits it to the host; later visitors see a mirror. A solo game joins in by
// setting one field:
//
//	peer, err := coop.Join("192.168.1.20:7420", coop.Options{Session: session.Config{Transport: t, Code: code}})
//	w, err := world.Open(world.Config{Source: source, Kinds: kinds, Coop: peer.Coop()})
//
// docs/coop.md says what each kind of failure can cost.
package coop

import (
	"context"
	"errors"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world"
)

// Errors from a world in co-op.
var (
	// ErrOtherContent reports a host with another source, other kinds or another grid.
	ErrOtherContent = errors.New("the host plays other content")
	// ErrCutOff ends a blocking call, such as Open or Close, that can reach no host.
	ErrCutOff = errors.New("no host can be reached")
)

// Options describe one peer. Only the Session's Transport and Code are needed.
type Options struct {
	// Session is how it meets the others. The game closes the Transport, after the world.
	Session session.Config
	// Successors is how many guests a host keeps a copy of its profile on, so that
	// they can take over. The default is 2, and a negative number is none.
	//
	// A guest's copy is in its own world.Config.Store. It takes one only if that is
	// empty or a branch of the host's profile, so no other save is ever overwritten.
	Successors int
	// Backup, if set, is called on a worker before this peer's store loses a merge.
	// If it fails, the store is left as it is.
	Backup func(context.Context) error
	// Patience is how long a blocking call waits with no host. The default is 30 s.
	Patience time.Duration

	// Now and Wait replace the real clock in a simulation. Wait is called between
	// the frames of a blocking call, and must let time pass and the other peers run.
	Now  func() time.Time
	Wait func() error
}

// Peer is one player's place in a session. It serves one World, on that World's goroutine.
type Peer struct{ link *link }

// Host returns a peer that serves its own profile, and stays the host whoever comes and goes.
func Host(o Options) (*Peer, error) { return newPeer(o, hosting, "") }

// Join returns a peer that joins the session of the member at an address.
func Join(addr string, o Options) (*Peer, error) { return newPeer(o, joining, addr) }

// Pair returns a peer that finds others through the Session's Discovery. Until it
// does, it plays on its own profile.
func Pair(o Options) (*Peer, error) {
	if o.Session.Discovery == nil {
		return nil, errors.New("pairing needs a Discovery")
	}
	return newPeer(o, pairing, "")
}

func newPeer(o Options, how approach, addr string) (*Peer, error) {
	l, err := newLink(o, how, addr)
	if err != nil {
		return nil, err
	}
	return &Peer{l}, nil
}

// Coop returns the value for world.Config.Coop.
func (p *Peer) Coop() *world.Coop { return world.NewCoop(p.link) }

// ID returns this peer's lasting identity. Its text is the Peer of a world.Event.
func (p *Peer) ID() session.PeerID { return p.link.self }

// HostID returns the peer that keeps the profile, or zero while there is none.
func (p *Peer) HostID() session.PeerID { return p.link.host }

// Connected reports whether this peer is in touch with a host. While it is not,
// its world plays on, but what happens may be undone.
func (p *Peer) Connected() bool { return p.link.connected() }

// Members returns the session's tree, with round trips and bytes sent.
func (p *Peer) Members() []session.Member {
	if p.link.session == nil {
		return nil
	}
	return p.link.session.Members()
}

// Successors returns the members that have a whole copy of the profile.
func (p *Peer) Successors() []session.PeerID {
	if p.link.session == nil {
		return nil
	}
	return p.link.session.Successors()
}

// Choose says what to do when the host is lost: elect a successor, wait, or
// leave, which stops the world. It applies to a host that is lost now, too.
func (p *Peer) Choose(c session.Choice) {
	if p.link.Session.OnHostLoss = c; p.link.session != nil {
		p.link.session.Choose(c)
	}
}

// Stats are a peer's totals. The first three count only while it is the host.
type Stats struct {
	// Handovers are leases that passed straight to a visitor.
	Handovers int
	// Transfers are items and actions that crossed from one owner to another.
	Transfers int
	Merges    int
	// Epochs counts the times that this peer has joined or rejoined.
	Epochs int
	// Ghosts are the items that it is sending to visitors now.
	Ghosts int
}

// Stats returns the totals so far.
func (p *Peer) Stats() Stats {
	s := p.link.stats
	s.Ghosts = len(p.link.owner.ghosts)
	return s
}
