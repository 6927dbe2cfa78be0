package coop

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/codec"
	"github.com/hinterland/hinterland/internal/record"
	"github.com/hinterland/hinterland/internal/seam"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// maxEyes bounds the viewers of one peer that others hear of.
const maxEyes = 256

// visitor claims groups for the world, and keeps its mirrors true.
type visitor struct {
	*link
	token  uint64
	claims map[wigroup.Key]*claimed
	// listings has each mirror group that lists an item. Owners speak in no
	// common order, so for a moment two may.
	listings map[worlditem.ID][]listing
	strays   []worlditem.ID // to be put as their last listing has them
	again    []wigroup.Key  // to be claimed again soon
	buffer   []byte
	players  []string // the neighbours
}

type claimed struct {
	token  uint64
	done   func(seam.Grant)
	owner  *stay // set once the host has said that it is a mirror
	synced bool  // that owner has sent its state
	listed map[worlditem.ID]bool
}

type listing struct {
	group wigroup.Key
	row   codec.Row
}

// stage is a member as an owner.
type stage struct {
	receiver *netcode.Receiver
	owesAck  bool
	ghosts   map[worlditem.ID]*shade
	shades   []*shade // in order of arrival
	told     seam.Sight
	toldAt   int64
}

// shade is a ghost that is being followed.
type shade struct {
	id    worlditem.ID
	ghost *netcode.Ghost
	// moved and changed say what the world has yet to be given.
	moved, changed bool
	// final is set once its last state has come as news, which then outlasts it.
	final bool
}

func newVisitor(l *link) visitor {
	return visitor{link: l, claims: make(map[wigroup.Key]*claimed), listings: make(map[worlditem.ID][]listing)}
}

func sortedKeys[V any](m map[wigroup.Key]V) []wigroup.Key {
	return slices.SortedFunc(maps.Keys(m), func(a, b wigroup.Key) int { return cmp.Compare(a.String(), b.String()) })
}

func (v *visitor) reset() {
	clear(v.listings)
	for _, key := range sortedKeys(v.claims) {
		v.drop(key)
	}
}

func (l *link) Claim(c seam.Claim, done func(seam.Grant)) {
	v := &l.visitor
	if v.drop(c.Group); l.member.welcomed { // otherwise the next epoch claims it again
		v.token++
		v.claims[c.Group] = &claimed{token: v.token, done: done}
		l.send(l.member.host, &claim{Token: v.token, Group: c.Group, Authored: packIDs(c.Authored), Visit: c.Visit})
	}
}

func (l *link) Release(key wigroup.Key) {
	l.visitor.drop(key)
	l.owner.release(key)
}

// drop forgets a claim.
func (v *visitor) drop(key wigroup.Key) {
	c := v.claims[key]
	if c == nil {
		return
	}
	if delete(v.claims, key); c.owner != nil {
		v.send(c.owner, &unwatch{key})
	}
	for _, id := range slices.SortedFunc(maps.Keys(c.listed), worlditem.ID.Compare) {
		v.unlist(key, id)
	}
}

func (g *grant) handle(l *link, from *stay) error {
	untouched, err := unpackIDs(g.Untouched)
	c := l.visitor.claims[g.Group]
	if err != nil || !l.member.hears(from) || c == nil || c.token != g.Token {
		return err
	}
	switch owner := l.stayOf(g.Owner); {
	case owner == l.home:
		c.done(seam.Grant{Owned: true, Owner: l.Name(), OwnerName: owner.name, Record: g.Record, Untouched: untouched, Damage: g.Damage})
	case owner != nil:
		c.owner = owner
		l.send(owner, &watch{c.token, g.Group})
	case g.Owner.IsZero():
		c.done(seam.Grant{})
	default: // the session has yet to tell of that member, or the host of its leaving
		l.visitor.again = append(l.visitor.again, g.Group)
	}
	return nil
}

func (h *handover) handle(l *link, from *stay) error {
	if l.member.hears(from) {
		l.world.Reclaim(h.Group)
	}
	return nil
}

// forget has the groups of an owner that has left claimed again. The host says so
// too, unless it has not seen the owner go.
func (v *visitor) forget(s *stay) {
	for _, key := range sortedKeys(v.claims) {
		if v.claims[key].owner == s {
			v.again = append(v.again, key)
		}
	}
}

// watching returns the claim that a message from an owner belongs to, or nil.
func (v *visitor) watching(from *stay, key wigroup.Key, token uint64) *claimed {
	if c := v.claims[key]; c != nil && c.owner == from && c.token == token {
		return c
	}
	return nil
}

func (s *state) handle(l *link, from *stay) error {
	v := &l.visitor
	untouched, errIDs := unpackIDs(s.Untouched)
	saved, err := record.DecodeGroup(s.Record)
	c := v.watching(from, s.Group, s.Token)
	if err = errors.Join(errIDs, err); err != nil || c == nil {
		return err
	}
	if c.synced { // it has lost the group and got it back
		l.world.Reclaim(s.Group)
		return nil
	}
	c.synced, c.listed = true, make(map[worlditem.ID]bool)
	for _, row := range saved.Items {
		v.list(c, s.Group, row)
	}
	c.done(seam.Grant{Owner: from.id.String(), OwnerName: from.name, Record: s.Record, Untouched: untouched})
	return nil
}

func (n *news) handle(l *link, from *stay) error {
	v := &l.visitor
	switch c := v.watching(from, n.Group, n.Token); {
	case c == nil || !c.synced:
	case n.Tile != nil:
		l.world.EditTile(seam.TileChange{Group: n.Group, Edit: *n.Tile})
	case n.Removal != nil:
		n.Removal.From = n.Group
		l.world.Remove(*n.Removal)
		delete(c.listed, n.Removal.ID)
		v.unlist(n.Group, n.Removal.ID)
	default:
		if err := checkRow(n.Item); err != nil {
			return err
		}
		v.list(c, n.Group, n.Item)
		l.world.Upsert(n.Group, n.Item)
		if sh := from.stage.ghosts[n.Item.ID()]; sh != nil && n.Final {
			sh.final = true
		}
	}
	return nil
}

// list notes an owner's word on an item. Its ghost, if it has one, is newer or soon will be.
func (v *visitor) list(c *claimed, key wigroup.Key, row codec.Row) {
	id := row.ID()
	c.listed[id] = true
	v.listings[id] = append(slices.DeleteFunc(v.listings[id], func(l listing) bool { return l.group == key }), listing{key, row})
	c.owner.stage.refresh(id)
}

func (s *stage) refresh(id worlditem.ID) {
	if sh := s.ghosts[id]; sh != nil {
		sh.moved, sh.changed = true, true
	}
}

// unlist ends a listing, and puts the item where another still has it.
func (v *visitor) unlist(key wigroup.Key, id worlditem.ID) {
	rest := slices.DeleteFunc(v.listings[id], func(l listing) bool { return l.group == key })
	if len(rest) == 0 {
		delete(v.listings, id)
		return
	}
	v.listings[id] = rest
	if at, ok := v.world.Mirrored(id); !ok || at == key {
		v.strays = append(v.strays, id)
	}
}

func (v *visitor) readSnapshot(from *stay, data []byte) {
	s := &from.stage
	if s.receiver == nil {
		s.receiver, s.ghosts = netcode.NewReceiver(v.owner.schema, netcode.ReceiverConfig{Buffer: 2 * sendEvery}), make(map[worlditem.ID]*shade)
	}
	if s.receiver.Receive(v.frame, data) == nil {
		s.owesAck = true
	}
}

func (v *visitor) update() {
	const retryEvery = 30 // frames
	if v.frame%retryEvery == 0 {
		for _, key := range take(&v.again) {
			v.world.Reclaim(key)
		}
	}
	for _, id := range take(&v.strays) {
		if listed := v.listings[id]; len(listed) > 0 {
			last := listed[len(listed)-1]
			v.world.Upsert(last.group, last.row)
			v.claims[last.group].owner.stage.refresh(id)
		}
	}
	for _, s := range v.stays {
		if s.stage.receiver != nil {
			v.watchGhosts(s)
			v.haunt(s)
		}
	}
}

func (v *visitor) watchGhosts(from *stay) {
	s := &from.stage
	for _, e := range s.receiver.Update(v.frame) {
		if len(e.Ghost.Tag()) != worlditem.IDSize {
			continue
		}
		id := worlditem.IDFromBytes([worlditem.IDSize]byte(e.Ghost.Tag()))
		switch sh := s.ghosts[id]; {
		case e.Kind == netcode.Spawned:
			s.ghosts[id] = &shade{id: id, ghost: e.Ghost, moved: true, changed: true}
			s.shades = append(s.shades, s.ghosts[id])
		case sh == nil || sh.ghost != e.Ghost:
		case e.Kind == netcode.Changed:
			sh.moved, sh.changed = true, sh.changed || e.Blob
		case e.Kind == netcode.Despawned:
			if delete(s.ghosts, id); sh.final && v.ownerOf(id) == from {
				v.strays = append(v.strays, id)
			}
		}
	}
	s.shades = slices.DeleteFunc(s.shades, func(sh *shade) bool { return s.ghosts[sh.id] != sh })
}

// ownerOf returns the peer that an item is mirrored from, if it is ready for news.
func (v *visitor) ownerOf(id worlditem.ID) *stay {
	if key, ok := v.world.Mirrored(id); ok && v.claims[key] != nil {
		return v.claims[key].owner
	}
	return nil
}

// haunt gives the world what the ghosts show. One that has outrun its item waits for it.
func (v *visitor) haunt(from *stay) {
	for _, sh := range from.stage.shades {
		if !sh.moved || v.ownerOf(sh.id) != from {
			continue
		}
		var blob codec.Row
		if sh.changed && checkRow(sh.ghost.Blob()) == nil {
			blob = sh.ghost.Blob()
		}
		sh.moved, sh.changed = false, false
		v.world.Haunt(sh.id, worlditem.Vec{X: sh.ghost.Float(fieldX), Y: sh.ghost.Float(fieldY)}, blob)
	}
}

func (l *link) Seen(key wigroup.Key) float64 {
	if c := l.visitor.claims[key]; c != nil && c.owner != nil && c.owner.stage.receiver != nil {
		return c.owner.stage.receiver.Time()
	}
	return -1
}

// announce acknowledges snapshots, and tells the others where this peer is looking from.
func (v *visitor) announce() {
	if len(v.stays)+len(v.players) == 0 {
		return
	}
	now := v.world.Sight()
	now.Eyes, now.Players = now.Eyes[:min(len(now.Eyes), maxEyes)], now.Players[:min(len(now.Players), maxEyes)]
	var players []string
	for _, s := range v.stays {
		if st := &s.stage; st.owesAck {
			st.owesAck, v.buffer = false, st.receiver.Ack(append(v.buffer[:0], ackDatagram))
			v.sendDatagram(s, v.buffer)
		}
		if v.worthTelling(s, now) {
			s.stage.told, s.stage.toldAt = seam.Sight{Eyes: slices.Clone(now.Eyes), Players: now.Players, ViewDistance: now.ViewDistance}, v.frame
			v.send(s, &sight{now})
		}
		theirs := &s.audience.sight
		for i, id := range theirs.Players {
			reach := 1.5 * v.groundReach()
			if slices.Contains(v.players, id) {
				reach *= 1.5
			}
			if id != "" && near(now.Eyes, theirs.Eyes[i], reach) {
				players = append(players, id)
			}
		}
	}
	if !slices.Equal(players, v.players) {
		v.players = players
		v.world.SetNeighbours(players)
	}
}

// worthTelling reports whether a peer's idea of this one's sight is too far out.
// The farther away it is, the less it needs to know.
func (v *visitor) worthTelling(s *stay, now seam.Sight) bool {
	const every = 6 // frames
	told := &s.stage.told
	if len(told.Eyes) != len(now.Eyes) || told.ViewDistance != now.ViewDistance || !slices.Equal(told.Players, now.Players) {
		return true
	}
	for i, eye := range now.Eyes {
		apart := math.Inf(1)
		for _, theirs := range s.audience.sight.Eyes {
			apart = min(apart, eye.Dist(theirs), told.Eyes[i].Dist(theirs))
		}
		chunk := v.setup.Header.ChunkSize
		if eye.Dist(told.Eyes[i]) > min(max(chunk/32, apart/8), 16*chunk) && v.frame-s.stage.toldAt >= every {
			return true
		}
	}
	return false
}

func (s *sight) handle(_ *link, from *stay) error {
	if len(s.Eyes) > maxEyes || len(s.Players) > len(s.Eyes) || slices.ContainsFunc(s.Eyes, func(p worlditem.Pos) bool { return p.Check() != nil }) {
		return errors.New("its viewers are too many, or nowhere")
	}
	from.audience.sight = s.Sight
	return nil
}
