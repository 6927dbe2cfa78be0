// Package visitor claims groups for a world, and keeps its mirrors true to their owners.
package visitor

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// World is what a visitor does to its world. Package seam describes the methods.
type World interface {
	Reclaim(wigroup.Key)
	Sight() seam.Sight
	SetNeighbours(players []string)
	SetPlayers([]seam.Player)
	Upsert(wigroup.Key, codec.Row)
	Remove(seam.ItemChange)
	EditTile(seam.TileChange)
	Mirrored(worlditem.ID) (wigroup.Key, bool)
	Regroup(id worlditem.ID, to wigroup.Key, ordinal uint32) bool
	ApplyGhost(seam.Ghost) bool
}

// Config is what a visitor works with.
type Config struct {
	Self     session.PeerID
	Name     string
	TickRate int
	World    World
	Net      wire.Sender
}

// Role is one peer as a visitor.
type Role struct {
	cfg       Config
	chunkSize float64
	frame     int64   // of the last Update
	peers     []*peer // oldest first
	token     uint64
	claims    map[wigroup.Key]*claim
	retry     []wigroup.Key // to be claimed again soon

	// listings has each mirror group that lists an item. Owners speak in no
	// common order, so for a moment two may.
	listings  map[worlditem.ID][]listing
	misplaced []worlditem.ID // to be put as their last listing has them
	ended     []endedGhost

	neighbours   []string
	players      []seam.Player
	playersMoved bool // since the world was told
}

// peer is another member, as an owner and as a player.
type peer struct {
	id   session.PeerID
	text string // of its ID
	name string
	gone bool

	receiver *netcode.Receiver // nil until its first snapshot
	owesAck  bool
	byID     map[worlditem.ID]*followedGhost
	ghosts   []*followedGhost // in order of arrival
	byGhost  map[*netcode.Ghost]*followedGhost

	watched map[uint64]*claim // those whose states it has sent, by token
	held    map[worlditem.ID]*heldNews
	holding []*heldNews // the same, oldest first
	missing wire.IDs    // to ask for

	sight  seam.Sight // its own
	told   seam.Sight // this peer's, as it last heard
	toldAt int64
}

type claim struct {
	group  wigroup.Key
	token  uint64
	done   func(seam.Grant)
	owner  *peer // set once the host has said that it is a mirror
	synced bool  // that owner has sent its state
	listed map[worlditem.ID]bool
}

// New returns a visitor that has claimed nothing.
func New(cfg Config) *Role {
	return &Role{cfg: cfg, claims: make(map[wigroup.Key]*claim), listings: make(map[worlditem.ID][]listing)}
}

// Join adds a member.
func (r *Role) Join(id session.PeerID, name string) {
	r.peers = append(r.peers, &peer{id: id, text: id.String(), name: name, watched: make(map[uint64]*claim), held: make(map[worlditem.ID]*heldNews)})
}

// Leave forgets a member, and has its groups claimed again. The host says so
// too, unless it has not seen the member go.
func (r *Role) Leave(id session.PeerID) {
	p := r.peer(id)
	if p == nil {
		return
	}
	p.gone, r.playersMoved = true, true
	r.peers = slices.DeleteFunc(r.peers, func(other *peer) bool { return other == p })
	for _, key := range wire.SortedKeys(r.claims) {
		if r.claims[key].owner == p {
			r.retry = append(r.retry, key)
		}
	}
}

func (r *Role) peer(id session.PeerID) *peer {
	if i := slices.IndexFunc(r.peers, func(p *peer) bool { return p.id == id }); i >= 0 {
		return r.peers[i]
	}
	return nil
}

// Reset forgets every claim, as an epoch begins.
func (r *Role) Reset(chunkSize float64) {
	r.chunkSize = chunkSize
	clear(r.listings)
	for _, key := range wire.SortedKeys(r.claims) {
		r.Release(key)
	}
}

// Claim asks the host for a group, in place of any earlier claim of it.
func (r *Role) Claim(host session.PeerID, c seam.Claim, done func(seam.Grant)) {
	r.Release(c.Group)
	r.token++
	r.claims[c.Group] = &claim{group: c.Group, token: r.token, done: done}
	r.cfg.Net.Send(host, &wire.Claim{Token: r.token, Group: c.Group, Authored: c.Authored, Visit: c.Visit, Demand: c.Demand})
}

// Release forgets a claim.
func (r *Role) Release(key wigroup.Key) {
	c := r.claims[key]
	if c == nil {
		return
	}
	delete(r.claims, key)
	if c.owner != nil && !c.owner.gone {
		delete(c.owner.watched, c.token)
		r.cfg.Net.Send(c.owner.id, &wire.Unwatch{Group: key})
	}
	for _, id := range slices.SortedFunc(maps.Keys(c.listed), worlditem.ID.Compare) {
		r.unlist(key, id)
	}
}

// Grant takes the host's answer to a claim.
func (r *Role) Grant(g *wire.Grant) {
	c := r.claims[g.Group]
	if c == nil || c.token != g.Token {
		return
	}
	switch owner := r.peer(g.Owner); {
	case g.Owner == r.cfg.Self:
		c.done(seam.Grant{Owned: true, Owner: g.Owner.String(), OwnerName: r.cfg.Name, Record: g.Record, Untouched: g.Untouched, Elsewhere: g.Elsewhere, Damage: g.Damage})
	case owner != nil:
		c.owner = owner
		r.cfg.Net.Send(owner.id, &wire.Watch{Token: c.token, Group: g.Group})
	case g.Owner.IsZero():
		c.done(seam.Grant{})
	default: // the session has yet to tell of that member, or the host of its leaving
		r.retry = append(r.retry, g.Group)
	}
}

// Handle acts on another member's message. An error means that no correct peer would have sent it.
func (r *Role) Handle(from session.PeerID, m wire.Message) error {
	p := r.peer(from)
	if p == nil {
		return nil
	}
	switch m := m.(type) {
	case *wire.Sight:
		p.sight, r.playersMoved = m.Sight, true
	case *wire.State:
		return r.applyState(p, m)
	case *wire.Change:
		if c := p.watched[m.Token]; c != nil {
			r.cfg.World.EditTile(seam.TileChange{Group: c.group, Edit: m.Tile})
		}
	case *wire.Items:
		r.readItems(p, m)
	}
	return nil
}

// watching returns the claim that a message from an owner belongs to, or nil.
func (r *Role) watching(from *peer, key wigroup.Key, token uint64) *claim {
	if c := r.claims[key]; c != nil && c.owner == from && c.token == token {
		return c
	}
	return nil
}

func (r *Role) applyState(from *peer, s *wire.State) error {
	saved, err := record.DecodeGroup(s.Record)
	c := r.watching(from, s.Group, s.Token)
	if err != nil || c == nil {
		return err
	}
	if c.synced { // the owner has lost the group and got it back
		r.cfg.World.Reclaim(s.Group)
		return nil
	}
	for _, row := range saved.Items { // this is newer
		r.release(from, row.ID(), true)
	}
	c.synced, c.listed, from.watched[c.token] = true, make(map[worlditem.ID]bool), c
	for _, row := range saved.Items {
		r.list(c, listing{group: s.Group, row: row})
	}
	c.done(seam.Grant{Owner: from.id.String(), OwnerName: from.name, Record: s.Record, Untouched: s.Untouched})
	return nil
}

// Update brings the mirrors up to date. Call it at the start of each frame, after the messages.
func (r *Role) Update(frame int64) {
	const retryEvery = 30 // frames
	r.frame = frame
	if frame%retryEvery == 0 {
		retry := r.retry
		r.retry = nil
		for _, key := range retry {
			r.cfg.World.Reclaim(key)
		}
		r.findMisplaced()
	}
	r.expireEnded(frame)
	for _, p := range r.peers {
		if p.receiver != nil {
			r.followGhosts(p)
		}
		r.finishNews(p)
	}
	r.restoreMisplaced()
	for _, p := range r.peers {
		r.applyGhosts(p)
	}
}
