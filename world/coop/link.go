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
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/host"
	"github.com/hinterland/hinterland/world/coop/internal/member"
	"github.com/hinterland/hinterland/world/coop/internal/owner"
	"github.com/hinterland/hinterland/world/coop/internal/visitor"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// approach is how a peer looks for its session.
type approach uint8

const (
	hosting approach = iota
	joining
	pairing
)

// maxVersion leaves room in a session's Version for that of the wire.
const maxVersion = 240

// link wires a peer's roles to its session, its store and its world, and runs their frames.
type link struct {
	opts     Options
	approach approach
	addrs    []string // where to join; the next to try is first
	self     session.PeerID
	session  *session.Session
	world    seam.World
	setup    seam.Setup
	disk     *disk.Queue
	meter    *disk.Meter // the store, for copies and merges

	conns    []*peerConn // to the other members, oldest first
	local    []func()    // reads of the messages to itself, as host or member
	hostID   session.PeerID
	datagram []byte // the last that was made

	member  *member.Role
	owner   *owner.Role
	visitor *visitor.Role
	host    *host.Role    // nil unless it is the host
	profile *host.Profile // for that role's jobs

	hostStats host.Stats
	epochs    int

	heardWorking int64      // how often the host has said that it is
	activity     int64      // see noteProgress
	transfers    []Transfer // as OnProgress last had them

	frame       int64 // the time of ghosts and pings
	framedAt    time.Time
	lastFrameAt time.Time // counted or not
	hostLost    bool
	connectedAt time.Time // when it last was
	committedAt time.Time // when the commit in flight left
	joinAgain   time.Time // zero unless the session has stopped
	everJoined  bool
}

func newLink(o Options, how approach, addr string) (*link, error) {
	if o.Patience < 0 {
		return nil, fmt.Errorf("a Patience of %v is negative", o.Patience)
	}
	if o.SnapshotRate < 0 {
		return nil, fmt.Errorf("a SnapshotRate of %d is negative", o.SnapshotRate)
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
	o.Successors = cmp.Or(o.Successors, 2)
	o.SnapshotRate = cmp.Or(o.SnapshotRate, 900_000)
	o.Patience = cmp.Or(o.Patience, 30*time.Second)
	if o.Session.Key.ID().IsZero() {
		var secret [32]byte
		if _, err := io.ReadFull(o.Session.Rand, secret[:]); err != nil {
			return nil, err
		}
		o.Session.Key = session.KeyFrom(secret)
	}
	o.Session.NamedSuccessors = true
	o.Session.Version = fmt.Sprintf("co-op %d %s", wire.Version, o.Session.Version)
	_, err := session.New(o.Session) // only to check the options now
	return &link{opts: o, approach: how, addrs: []string{addr}, self: o.Session.Key.ID()}, err
}

// attach starts the session and the roles, for a world that is opening.
func (l *link) attach(w seam.World, setup seam.Setup) (err error) {
	if l.world != nil {
		return errors.New("a coop.Peer serves one world; make another")
	}
	if setup.Header.Commit > 0 { // better that a pair plays on a profile than on none
		l.opts.Session.Priority = max(l.opts.Session.Priority, 1)
	}
	if l.session, err = session.New(l.opts.Session); err != nil {
		return err
	}
	l.session.SetStandbys(l.opts.Standbys...)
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
	l.world, l.setup, l.connectedAt = w, setup, l.opts.Now()
	l.lastFrameAt = l.connectedAt
	l.disk = disk.NewQueue(disk.Config{
		Store: setup.Store, Inline: setup.Synchronous, RetryAfter: int64(setup.TickRate / 2), Delay: l.opts.diskDelay,
		Failed: func(err error) { w.Tell(seam.News{Kind: seam.StoreFailed, Err: err}) },
	})
	l.meter = &disk.Meter{Store: setup.Store}
	l.member = member.New(member.Config{Self: l.self, Setup: setup, World: w, Net: l, Disk: l.disk, Meter: l.meter, Begin: l.beginEpoch, Backup: l.opts.Backup})
	l.owner = owner.New(owner.Config{World: w, Net: l, TickRate: setup.TickRate, SnapshotRate: l.opts.SnapshotRate})
	l.visitor = visitor.New(visitor.Config{Self: l.self, Name: l.opts.Session.Name, TickRate: setup.TickRate, World: w, Net: l})
	return nil
}

func (l *link) beginEpoch(tick int64) {
	l.epochs++
	cells := l.member.Grid()
	l.setup.Header.ChunkSize, l.setup.Header.Levels = cells.Size, cells.Levels // in case this peer becomes the host
	l.owner.Reset()
	l.visitor.Reset(cells.Size)
	l.world.Reset(tick)
}

func (l *link) random() uint64 {
	var b [8]byte
	if _, err := io.ReadFull(l.opts.Session.Rand, b[:]); err != nil {
		panic(fmt.Errorf("coop: no random numbers: %w", err)) // IDs would collide
	}
	return binary.BigEndian.Uint64(b[:])
}

func (l *link) connected() bool { return l.member != nil && l.member.Welcomed() && !l.hostLost }

// beginFrame hears the network, and returns how many ticks the world is to run.
func (l *link) beginFrame(ticking bool) (ticks int) {
	now := l.opts.Now()
	l.allowForStalls(now)
	if ticking || now.Sub(l.framedAt) >= time.Second/time.Duration(l.setup.TickRate) {
		l.frame++
		l.framedAt = now
	}
	for _, e := range l.session.Update(now) {
		l.hear(&e)
	}
	l.followHost(now)
	// The host's role and its own member talk until they have no more to say.
	for l.disk.Step(l.frame) || len(l.local) > 0 {
		local := l.local
		l.local = nil
		for _, read := range local {
			read()
		}
	}
	l.visitor.Update(l.frame)
	l.noteProgress(now)
	if l.connected() {
		l.connectedAt, l.everJoined = now, true
	}
	if !ticking {
		return 0
	}
	return l.member.Ticks(l.frame)
}

func (l *link) endFrame() {
	for _, c := range l.conns {
		c.lanes.Advance(l.opts.Now())
	}
	l.owner.Update(l.frame)
	l.visitor.Announce(l.frame)
	l.sendChat()
	l.member.Ping(l.frame)
	l.disk.Step(l.frame)
	l.pace()
	l.flush(true)
}

// wait pauses between the frames of a blocking call, or returns why that must end.
func (l *link) wait(ctx context.Context) error {
	now := l.opts.Now()
	if !l.connected() && now.Sub(l.connectedAt) > l.opts.Patience {
		return ErrCutOff
	}
	if l.host == nil && l.member.Committing() && now.Sub(l.committedAt) > l.opts.Patience {
		l.committedAt = now // so that the next call waits again
		return fmt.Errorf("%w: the host has not saved for %v", ErrCutOff, l.opts.Patience)
	}
	if l.host != nil {
		if err := l.disk.TakeError(); err != nil {
			return err
		}
	}
	return cmp.Or(l.pause(), ctx.Err())
}

func (l *link) pause() error {
	if l.opts.Wait != nil {
		return l.opts.Wait()
	}
	time.Sleep(time.Millisecond)
	return nil
}

func (l *link) close(orderly bool) {
	const linger = 2 * time.Second
	until := l.opts.Now().Add(linger)
	for orderly && l.unsent() && l.opts.Now().Before(until) && l.pause() == nil {
		l.session.Update(l.opts.Now())
		l.disk.Step(l.frame)
		l.flush(false)
	}
	l.session.Stop()
	l.disk.Stop()
}

// unsent reports whether a successor or this peer's own store has yet to get all that it should.
func (l *link) unsent() bool {
	return l.disk.Busy() || l.host != nil && slices.ContainsFunc(l.conns, func(c *peerConn) bool { return !c.lanes.Idle() || c.Unacked() > 0 })
}

func (l *link) warn(err error) { l.world.Tell(seam.News{Kind: seam.Warning, Err: err}) }
