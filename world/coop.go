package world

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Coop is a world's part in a session of several players. Package coop makes them.
type Coop struct{ link seam.Link }

// NewCoop is for package coop, which alone can make its argument.
func NewCoop(link seam.Link) *Coop { return &Coop{link} }

// shared is what a world keeps only in co-op.
type shared struct {
	link seam.Link

	claiming  map[GroupKey]*load // waiting for a grant
	releasing map[GroupKey]bool  // unloaded, but not yet by a durable commit
	blocked   []*load            // of groups that are releasing
	outbox    seam.Commit        // its posts, results and releases go with the next cut
	outboxed  int                // about how many bytes they hold
	requests  []request          // sent to other owners, oldest first

	emigrants []emigrant
	limbo     map[Handle]limbo
	limboDue  []Handle // oldest first

	stirs      []seam.ItemChange
	tileStirs  []seam.TileChange
	visitors   []Pos
	ownEyes    int // how many of World.eyes are not visitors
	neighbours map[string]*wigroup.Hold
}

func (w *World) attach(link seam.Link, durable bool) error {
	w.coop = &shared{
		link: link, claiming: make(map[GroupKey]*load), releasing: make(map[GroupKey]bool),
		limbo: make(map[Handle]limbo), neighbours: make(map[string]*wigroup.Hold),
	}
	return link.Attach(peerSide{w}, seam.Setup{
		Store: w.cfg.Store, Durable: durable, Header: w.saver.header, Content: w.content(), TickRate: w.cfg.TickRate, Synchronous: w.cfg.Synchronous,
	})
}

// content describes all that peers must agree on.
func (w *World) content() []string {
	lines := []string{fmt.Sprintf("the world %q", w.info.ID)}
	for _, name := range slices.Sorted(maps.Keys(w.catalog.kinds)) {
		k := w.catalog.kinds[name]
		parts := append(k.table.Describe(), slices.Sorted(maps.Keys(k.actions))...)
		lines = append(lines, fmt.Sprintf("the kind %q (radius %g; %s)", name, k.radius, strings.Join(parts, ", ")))
	}
	g := w.catalog.grid
	return append(lines, fmt.Sprintf("%d levels of chunks from %g", g.Levels, g.Size), fmt.Sprintf("%d ticks a second", w.cfg.TickRate))
}

// peerSide is a World as its seam.Link sees it.
type peerSide struct{ *World }

func (p peerSide) Fail(err error) { p.fail(err) }

func (p peerSide) Skip(tick int64) {
	p.tick = max(p.tick, tick)
	p.movingIn = p.tick + 1
}

func (p peerSide) Tell(n seam.News) {
	if n.Kind == seam.Warning {
		p.warn(n.Err)
		return
	}
	types := [...]EventType{
		seam.PeerJoined: PeerJoined, seam.PeerLeft: PeerLeft, seam.HostLost: HostLost, seam.HostChanged: HostChanged, seam.StoreFailed: SaveFailed,
	}
	p.emit(Event{Type: types[n.Kind], Peer: n.Peer, Err: n.Err})
}

func (p peerSide) Reset(tick int64) {
	w, c := p.World, p.coop
	w.tick, w.movingIn = tick, tick+1
	w.discardUnsaved()
	clear(c.releasing)
	c.outbox, c.outboxed, c.emigrants, c.stirs, c.tileStirs = seam.Commit{}, 0, nil, nil, nil
	w.unblockLoads()
	for slot := range w.slots.Limit() {
		if it := w.items.At(slot); it.group != nil {
			w.demote(it)
		}
	}
	for top := range w.tree.Roots() {
		for member := range top.Subtree() {
			g := w.groups[member.Key()]
			g.owned, g.watched = false, false
			p.Reclaim(g.Key())
		}
	}
}

// discardUnsaved ends the saves and actions of an epoch that is over.
func (w *World) discardUnsaved() {
	s := &w.saver
	for _, r := range [...]*Receipt{s.cutAsks.receipt, s.asks.receipt} {
		if r != nil {
			*r = Receipt{done: true, err: fmt.Errorf("save: %w", ErrInterrupted)}
		}
	}
	*s = saver{queue: s.queue, header: s.header, epoch: s.epoch + 1, open: new(journal.Batch), paused: s.paused, asks: asks{lookups: append(s.cutAsks.lookups, s.asks.lookups...)}}
	for _, a := range w.actions {
		if it := w.resolve(a.target); it != nil {
			it.extra.actions--
		}
		if a.Origin == (record.Origin{}) {
			done := w.actionDone(a.ID, a.Target, a.Name)
			done.Err = ErrInterrupted
			w.emit(done)
		}
	}
	w.actions = nil
	w.expireRequests(true)
}

func (p peerSide) Reclaim(key GroupKey) {
	if g := p.groups[key]; g != nil && g.present() && !g.owned {
		p.request(g)
	}
}

// claim asks the host for a group whose authored content has been read.
func (w *World) claim(l *load) {
	key := l.group.Key()
	w.coop.claiming[key] = l
	claim := seam.Claim{Group: key, Authored: l.fetch.ids, Visit: key.Class == wigroup.Player && !l.group.home}
	w.coop.link.Claim(claim, func(grant seam.Grant) {
		if l.current() {
			delete(w.coop.claiming, key)
			l.fetch.grant = &grant
			w.loader.want(l)
		}
	})
}

// release gives a group back, with the commit that holds its last state.
func (w *World) release(g *group) {
	c, key := w.coop, g.Key()
	g.owned, g.watched, g.peer, g.peerName, g.edits = false, false, "", "", nil
	c.releasing[key], c.outbox.Releases = true, append(c.outbox.Releases, key)
	c.link.Release(key)
}

func (w *World) unblockLoads() {
	for _, l := range w.coop.blocked {
		w.loader.want(l)
	}
	w.coop.blocked = nil
}

// urgent reports whether another peer is waiting for this one's next commit.
func (c *shared) urgent() bool {
	return c != nil && len(c.outbox.Posts)+len(c.outbox.Results)+len(c.outbox.Releases) > 0
}

// commitToHost sends the cut.
func (w *World) commitToHost() {
	s, c := &w.saver, w.coop
	commit := s.cutMail
	commit.Changes = s.cut
	for _, l := range s.cutAsks.lookups {
		commit.Lookups = append(commit.Lookups, l.id)
	}
	c.link.Commit(commit, func(answers []journal.Found) {
		for _, key := range commit.Releases {
			delete(c.releasing, key)
		}
		w.unblockLoads()
		w.committed(answers)
	})
}

// noteOwner records who has a group that has just loaded.
func (w *World) noteOwner(g *group, grant *seam.Grant) {
	if g.State().Usable() && g.peer != grant.Owner {
		w.emit(Event{Type: OwnerChanged, Group: g.Key(), Peer: grant.Owner})
	}
	g.peer, g.peerName = grant.Owner, grant.OwnerName
}

// remoteError is an error from another peer, of which only the text has come.
type remoteError string

func (e remoteError) Error() string { return string(e) }

// Is matches an error whose text it has, so that errors.Is works as it does in solo play.
func (e remoteError) Is(target error) bool {
	return target.Error() != "" && strings.Contains(string(e), target.Error())
}
