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
// The manual's page on co-op, docs/coop.md, says what each kind of failure can cost.
package coop

import (
	"context"
	"errors"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop/internal/member"
)

// Errors from a world in co-op, to be tested with [errors.Is].
var (
	// ErrOtherContent stops a world whose host has another source, other kinds or another
	// tick rate, or another grid than the world is already open with. The error names the first difference.
	ErrOtherContent = member.ErrOtherContent
	// ErrCutOff ends a blocking call, such as [world.Open] or [world.World.Close],
	// that has reached no host, or none that can save, within [Options.Patience].
	ErrCutOff = errors.New("no host can be reached")
)

// Options describe one peer. Only the Session's Transport and Code are needed.
type Options struct {
	// Session is how it meets the others. The game closes the Transport, after the world.
	// NamedSuccessors is always on, and this package takes 16 of the bytes of Version.
	Session session.Config
	// Successors is how many guests a host keeps a copy of its profile on, so that
	// they can take over. The default is 2, and a negative number is none.
	//
	// A guest's copy is in its own [world.Config.Store]. It takes one only if its
	// Transport has an address, and that store is empty or a branch of the host's
	// profile, so no other save is ever overwritten.
	Successors int
	// Backup, if set, is called on a worker before this peer's branch is merged into
	// the host's, whose copy may then replace it. If it fails, the merge goes ahead,
	// the store is left as it is, and this peer cannot be a successor.
	Backup func(context.Context) error
	// OnProgress, if set, is given [Peer.Transfers] whenever that changes. It is called on the
	// world's goroutine, within blocking calls such as [world.Open] too, and must not call the world.
	OnProgress func([]Transfer)
	// Standbys are other addresses at which a dedicated host may be. Join tries them too, as does a guest
	// whose host is lost. Once it has joined, the host tells it of those that are waiting.
	Standbys []string
	// OnTiming, if set, is told on the world's goroutine how long each grant and commit took.
	OnTiming func(Timing)
	// Patience is how long a blocking call waits with no host and no progress. The default is 30 s.
	// It does not run while a member is busy: see the Session's MaxStall.
	Patience time.Duration
	// SnapshotRate bounds the bytes a second in which this peer tells all the others of what moves in
	// its groups. The default is 900,000. A link that carries less than its share is sent less.
	SnapshotRate int

	// Now and Wait replace the real clock in a simulation. Wait is called between
	// the frames of a blocking call, and must let time pass and the other peers run.
	// An error from it ends that call.
	Now  func() time.Time
	Wait func() error

	diskDelay func() int64 // see disk.Config
}

// Peer is one player's place in a session. It serves one World: it does nothing until
// that opens, and leaves when that closes. Call its methods on that World's goroutine.
type Peer struct{ link *link }

// Host returns a peer that serves its own profile, and stays the host whoever comes
// and goes. Like Join and Pair, it fails only on bad options.
func Host(o Options) (*Peer, error) { return newPeer(o, hosting, "") }

// Join returns a peer that joins the session of the member at an address, host or
// not. [world.Open] waits to be admitted, and returns the reason if it is not.
func Join(addr string, o Options) (*Peer, error) {
	if addr == "" {
		return nil, errors.New("joining needs an address")
	}
	return newPeer(o, joining, addr)
}

// Pair returns a peer that finds others through the Session's Discovery. If it finds
// none in three seconds, it plays on its own profile until it does.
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

// Coop returns the value for [world.Config.Coop].
func (p *Peer) Coop() *world.Coop { return world.NewCoop(worldLink{p.link}) }

// ID returns this peer's identity, which lasts as long as the Session's Key. Its
// text is the Peer of a [world.Event].
func (p *Peer) ID() session.PeerID { return p.link.self }

// HostID returns the peer that keeps the profile, or zero while there is none.
func (p *Peer) HostID() session.PeerID { return p.link.hostID }

// Connected reports whether this peer is in touch with a host. While it is not,
// its world plays on, but what happens may be undone.
func (p *Peer) Connected() bool { return p.link.connected() }

// Members returns the session's tree, with round trips and bytes sent. It is nil
// until the world opens.
func (p *Peer) Members() []session.Member {
	if p.link.session == nil {
		return nil
	}
	return p.link.session.Members()
}

// Successors returns the members that have a whole copy of the profile, and so may
// be elected if the host is lost.
func (p *Peer) Successors() []session.PeerID {
	if p.link.session == nil {
		return nil
	}
	return p.link.session.Successors()
}

// Kick removes a guest, whose world stops with [session.ErrKicked] and the reason. Only the
// host can. To keep that guest out, refuse it in the Session's Accept.
func (p *Peer) Kick(id session.PeerID, reason string) error {
	if p.link.session == nil {
		return session.ErrNotHost
	}
	return p.link.session.Kick(id, reason)
}

// Choose says what to do when the host is lost: elect a successor, wait, or
// leave, which stops the world. It replaces the Session's OnHostLoss, and applies
// to a host that is lost now, too.
func (p *Peer) Choose(c session.Choice) {
	p.link.opts.Session.OnHostLoss = c
	if p.link.session != nil {
		p.link.session.Choose(c)
	}
}

// Stats are a peer's totals since its world opened.
type Stats struct {
	// Handovers are the leases that passed straight to a visitor while it was the host.
	Handovers int
	// Transfers are the items and actions that went from one owner to another while it was the host.
	Transfers int
	// Merges are the branches that it took into its profile as the host.
	Merges int
	// Epochs counts the times that a host, itself included, has admitted it. Each
	// after the first undid whatever its world had yet to save.
	Epochs int
}

// Stats returns the totals so far.
func (p *Peer) Stats() Stats {
	h := p.link.hostStats
	return Stats{Handovers: h.Handovers, Transfers: h.Transfers, Merges: h.Merges, Epochs: p.link.epochs}
}
