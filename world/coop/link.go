package coop

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// approach is how a peer looks for its session.
type approach uint8

const (
	hosting approach = iota
	joining
	pairing
)

// aloneAfter is how long a pairing peer looks for others before it plays on its own.
const aloneAfter = 3 * time.Second

// maxVersion leaves room in a session's Version for that of the wire.
const maxVersion = 240

// link implements seam.Link. It follows the session, and routes messages to the
// parts that a peer plays: member always, owner and visitor, and perhaps keeper.
type link struct {
	Options
	approach approach
	addrs    []string // where to join; the next to try is first
	self     session.PeerID
	session  *session.Session
	world    seam.World
	setup    seam.Setup
	wire     wire
	disk     *disk
	stats    Stats

	stays []*stay // of the other members, oldest first
	home  *stay   // this peer's own, for its talk with itself as host
	host  session.PeerID

	member  member
	keeper  *keeper // nil unless it is the host
	owner   owner
	visitor visitor

	frame      int64 // the time of ghosts and pings
	framedAt   time.Time
	hostLost   bool
	cutOffAt   time.Time // when it was last connected
	joinAgain  time.Time // zero unless the session has stopped
	everJoined bool
}

func newLink(o Options, how approach, addr string) (*link, error) {
	if o.Patience < 0 {
		return nil, fmt.Errorf("a Patience of %v is negative", o.Patience)
	}
	if len(o.Session.Version) > maxVersion {
		return nil, fmt.Errorf("the Version has %d bytes, and may have %d", len(o.Session.Version), maxVersion)
	}
	if o.Session.Rand == nil {
		o.Session.Rand = rand.Reader
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	o.Successors, o.Patience = cmp.Or(o.Successors, 2), cmp.Or(o.Patience, 30*time.Second)
	l := &link{Options: o, approach: how, addrs: []string{addr}, wire: newWire()}
	if l.Session.Key.ID().IsZero() {
		var secret [32]byte
		if _, err := io.ReadFull(o.Session.Rand, secret[:]); err != nil {
			return nil, err
		}
		l.Session.Key = session.KeyFrom(secret)
	}
	l.self, l.Session.NamedSuccessors = l.Session.Key.ID(), true
	l.Session.Version = fmt.Sprintf("co-op %d %s", wireVersion, o.Session.Version)
	_, err := session.New(l.Session) // only to check the options now
	return l, err
}

func (l *link) Attach(w seam.World, setup seam.Setup) (err error) {
	if l.world != nil {
		return errors.New("a coop.Peer serves one world; make another")
	}
	if setup.Header.Commit > 0 { // better that a pair plays on a profile than on none
		l.Session.Priority = max(l.Session.Priority, 1)
	}
	if l.session, err = session.New(l.Session); err != nil {
		return err
	}
	switch l.approach {
	case hosting:
		err = l.session.Serve()
	case joining:
		err = l.session.Join(l.addrs[0])
	case pairing:
		err = l.session.Pair()
	}
	if err != nil {
		return err
	}
	l.world, l.setup, l.cutOffAt = w, setup, l.Now()
	l.home, l.disk = &stay{id: l.self, name: l.Session.Name}, newDisk(l)
	l.member, l.owner, l.visitor = member{link: l}, newOwner(l), newVisitor(l)
	return nil
}

func (l *link) Name() string { return l.self.String() }

func (l *link) Random() uint64 {
	var b [8]byte
	if _, err := io.ReadFull(l.Session.Rand, b[:]); err != nil {
		panic(fmt.Errorf("coop: no random numbers: %w", err)) // IDs would collide
	}
	return binary.BigEndian.Uint64(b[:])
}

func (l *link) connected() bool { return l.member.welcomed && !l.hostLost }

func (l *link) Receive(ticking bool) (ticks int) {
	now := l.Now()
	if ticking || now.Sub(l.framedAt) >= time.Second/time.Duration(l.setup.TickRate) {
		l.frame, l.framedAt = l.frame+1, now
	}
	for _, e := range l.session.Update(now) {
		l.hear(&e)
	}
	l.followHost(now)
	l.work()
	l.visitor.update()
	if l.connected() {
		l.cutOffAt, l.everJoined = now, true
	}
	if !ticking {
		return 0
	}
	return l.member.ticks()
}

// work lets the host's side and this peer's own talk until they have no more to say.
func (l *link) work() {
	for more := true; more; {
		more = l.disk.step() || len(l.home.local) > 0
		for _, m := range take(&l.home.local) {
			l.read(l.home, m)
		}
	}
}

func take[T any](queue *[]T) (all []T) {
	all, *queue = *queue, nil
	return all
}

func (l *link) Send() {
	l.owner.update()
	l.visitor.announce()
	l.member.ping()
	l.disk.step()
	for _, s := range l.stays {
		s.flush(l.session)
	}
}

func (l *link) hear(e *session.Event) {
	s := l.stayOf(e.Peer)
	switch e.Kind {
	case session.Message:
		if s != nil {
			l.receivePiece(s, e.Data)
		}
	case session.Datagram:
		if s != nil && len(e.Data) > 0 {
			l.readDatagram(s, e.Data[0], e.Data[1:])
		}
	case session.Left:
		l.leave(s, e.Err)
	case session.Joined, session.Replaced:
		l.leave(s, session.ErrReplaced)
		l.stays = append(l.stays, &stay{id: e.Peer, name: e.Name})
		l.world.Tell(seam.News{Kind: seam.PeerJoined, Peer: e.Peer.String()})
	case session.HostLost:
		l.hostLost = true
		l.rememberAddrs()
		l.world.Tell(seam.News{Kind: seam.HostLost, Peer: e.Peer.String()})
	case session.HostBack:
		l.hostLost = false
		l.world.Tell(seam.News{Kind: seam.HostChanged, Peer: e.Peer.String()})
	case session.HostChanged:
		l.hostLost = false
	case session.ModeChanged:
		if e.Mode == session.Stopped && e.Err != nil {
			l.stopped(e.Err)
		}
	}
}

func (l *link) stayOf(id session.PeerID) *stay {
	if id == l.self {
		return l.home
	}
	if i := slices.IndexFunc(l.stays, func(s *stay) bool { return s.id == id }); i >= 0 {
		return l.stays[i]
	}
	return nil
}

// leave ends every conversation with a member.
func (l *link) leave(s *stay, why error) {
	if s == nil || s == l.home {
		return
	}
	l.stays = slices.DeleteFunc(l.stays, func(other *stay) bool { return other == s })
	s.gone = true
	l.owner.forget(s)
	l.visitor.forget(s)
	if l.keeper != nil {
		l.keeper.end(s)
	}
	if s == l.member.host {
		l.member.cutOff()
	}
	l.world.Tell(seam.News{Kind: seam.PeerLeft, Peer: s.id.String(), Err: why})
}

// rememberAddrs notes where the others are, in case this peer must find them again.
func (l *link) rememberAddrs() {
	for _, m := range l.session.Members() {
		if m.Addr != "" && m.ID != l.self && !slices.Contains(l.addrs, m.Addr) && len(l.addrs) < session.MaxMembers {
			l.addrs = append(l.addrs, m.Addr)
		}
	}
}

// stopped decides whether a session that has given up is worth trying again.
func (l *link) stopped(err error) {
	final := []error{session.ErrCode, session.ErrProtocol, session.ErrVersion, session.ErrSameKey, session.ErrKicked, session.ErrReplaced, session.ErrVetoed}
	if !l.everJoined || l.Session.OnHostLoss == session.Leave || slices.ContainsFunc(final, func(f error) bool { return errors.Is(err, f) }) {
		l.world.Fail(fmt.Errorf("co-op: %w", err))
		return
	}
	l.joinAgain = l.Now().Add(time.Second)
}

// followHost keeps this peer's parts in step with who the host is.
func (l *link) followHost(now time.Time) {
	if !l.joinAgain.IsZero() && now.After(l.joinAgain) {
		l.joinAgain, l.addrs = time.Time{}, append(l.addrs[1:], l.addrs[0])
		if err := l.session.Join(l.addrs[0]); err != nil {
			l.stopped(err)
		}
	}
	host := l.session.Host()
	if host.IsZero() && l.approach == pairing && (l.keeper != nil || now.Sub(l.cutOffAt) >= aloneAfter) {
		host = l.self
	}
	if l.host = host; host == l.self && l.keeper == nil {
		l.keeper = newKeeper(l)
	} else if host != l.self && l.keeper != nil {
		l.keeper.resign()
		l.keeper, l.home.local = nil, nil
	}
	if s := l.stayOf(host); s != l.member.host {
		l.member.greet(s)
	}
	if l.keeper != nil {
		l.keeper.nameSuccessors()
	}
}

func (l *link) Wait(ctx context.Context) error {
	if !l.connected() && l.Now().Sub(l.cutOffAt) > l.Patience {
		return ErrCutOff
	}
	if m := &l.member; l.keeper == nil && m.committed != nil && l.Now().Sub(m.sentAt) > l.Patience {
		m.sentAt = l.Now() // so that the next call waits again
		return fmt.Errorf("%w: the host has not saved for %v", ErrCutOff, l.Patience)
	}
	if l.keeper != nil && l.disk.err != nil {
		return l.disk.takeError()
	}
	return cmp.Or(l.pause(), ctx.Err())
}

func (l *link) pause() error {
	if l.Options.Wait != nil {
		return l.Options.Wait()
	}
	time.Sleep(time.Millisecond)
	return nil
}

func (l *link) Close(orderly bool) {
	const linger = 2 * time.Second
	for until := l.Now().Add(linger); orderly && l.unsent() && l.Now().Before(until) && l.pause() == nil; {
		l.session.Update(l.Now())
		l.disk.step()
		for _, s := range l.stays {
			s.flush(l.session)
		}
	}
	l.session.Stop()
	l.disk.crew.Stop()
}

// unsent reports whether a successor or this peer's own store has yet to get all that it should.
func (l *link) unsent() bool {
	return l.disk.busy() || l.keeper != nil && slices.ContainsFunc(l.stays, func(s *stay) bool { return s.queued()+l.session.Queued(s.id) > 0 })
}

func (l *link) sendDatagram(to *stay, data []byte) {
	_ = l.session.Send(to.id, transport.Unreliable, data) // one that cannot be sent is as good as lost
}

// reject deals with a peer that has sent what no correct one would.
func (l *link) reject(s *stay, err error) {
	l.world.Tell(seam.News{Kind: seam.Warning, Err: fmt.Errorf("peer %q: %w", s.name, err)})
	if l.keeper != nil && s != l.home {
		l.keeper.end(s)
		_ = l.session.Kick(s.id, err.Error()) // it may have left already
	} else if s == l.member.host {
		l.member.greet(s)
	}
}
