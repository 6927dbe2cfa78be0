package coop

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// visitor claims groups for the world, and keeps its mirrors true.
type visitor struct {
	*link
	token  uint64
	claims map[wigroup.Key]*claimed
	// listings has each mirror group that lists an item. Owners speak in no
	// common order, so for a moment two may.
	listings  map[worlditem.ID][]listing
	strays    []worlditem.ID // to be put as their last listing has them
	again     []wigroup.Key  // to be claimed again soon
	unsettled []unsettled
	buffer    []byte
	players   []string // the neighbours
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
	final bool // it outlasts the item's ghost
}

// unsettled is an item whose ghost has ended without its final state. That is
// most likely on its way; if not, the ghost was older than the item's listing.
type unsettled struct {
	id  worlditem.ID
	due int64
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
		v.list(c, listing{s.Group, row, false})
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
		v.list(c, listing{n.Group, n.Item, n.Final})
		l.world.Upsert(n.Group, n.Item)
	}
	return nil
}

// list notes an owner's word on an item. Its ghost, if it has one, is newer or soon will be.
func (v *visitor) list(c *claimed, now listing) {
	id := now.row.ID()
	c.listed[id] = true
	v.listings[id] = append(slices.DeleteFunc(v.listings[id], func(l listing) bool { return l.group == now.group }), now)
	c.owner.stage.refresh(id)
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

func (v *visitor) update() {
	const retryEvery = 30 // frames
	if v.frame%retryEvery == 0 {
		for _, key := range take(&v.again) {
			v.world.Reclaim(key)
		}
		v.findStrays()
	}
	for ; len(v.unsettled) > 0 && v.unsettled[0].due <= v.frame; v.unsettled = v.unsettled[1:] {
		id := v.unsettled[0].id
		if key, ok := v.world.Mirrored(id); ok && len(v.listings[id]) == 0 {
			v.world.Reclaim(key) // it is untouched, and only the Source can say what that is
		} else if ok {
			v.strays = append(v.strays, id)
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

// findStrays looks for listed items that are not where they are listed: the word
// of one owner, though out of date, can have come after that of another.
func (v *visitor) findStrays() {
	from := len(v.strays)
	for id, listed := range v.listings {
		if at, _ := v.world.Mirrored(id); !slices.ContainsFunc(listed, func(l listing) bool { return l.group == at }) {
			v.strays = append(v.strays, id)
		}
	}
	slices.SortFunc(v.strays[from:], worlditem.ID.Compare)
}
