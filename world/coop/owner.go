package coop

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/lagcomp"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// restAfter is the frames without a change after which an item is no longer a ghost.
	restAfter = 300
	// reviewEvery is the frames between looks at who sees which ghost.
	reviewEvery = 8
	// sendEvery is the frames between snapshots, and maxSnapshots the most at once to one peer.
	sendEvery, maxSnapshots = 2, 8
	// rewindLimit is the most frames that an attack is judged in the past.
	rewindLimit = 120
)

// The fields of the one type of ghost. The rest of an item is its blob, and its ID is the tag.
const (
	fieldX = iota
	fieldY
)

func newSchema() *netcode.Schema {
	const precision = 1.0 / 64
	schema, err := netcode.NewSchema([]netcode.Type{{Name: "item", Fields: []netcode.Field{
		{Name: "x", Precision: precision, Interpolate: true}, {Name: "y", Precision: precision, Interpolate: true},
	}}})
	if err != nil {
		panic(err) // it is a constant
	}
	return schema
}

// owner keeps other peers' mirrors of this peer's groups true.
//
// A visitor gets a group's state, and then reliable news of what comes and goes.
// An item that changes becomes a ghost for as long as it keeps changing, which
// those near enough follow smoothly. When it rests, or they leave, they get its final state.
type owner struct {
	*link
	schema  *netcode.Schema
	sender  *netcode.Sender
	history *lagcomp.History[worlditem.ID]
	ghosts  []*ghost
	byID    map[worlditem.ID]*ghost
	lastAt  int64 // the frame of the last update
	buffer  []byte
	eyes    []worlditem.Pos
}

type ghost struct {
	id       worlditem.ID
	original *netcode.Original // nil once it has ended
	group    wigroup.Key
	pos      worlditem.Pos
	radius   float64
	stirred  int64
	// known is where each visitor that is not following it last heard that it was.
	known map[*stay]worlditem.Pos
}

// audience is a member as a visitor.
type audience struct {
	sight   seam.Sight
	link    *netcode.Link
	watches map[wigroup.Key]uint64 // tokens
	synced  map[wigroup.Key]bool   // those whose state it has been sent
	waiting []wigroup.Key          // the others, and some that are no longer watched
}

func newOwner(l *link) owner {
	schema := newSchema()
	return owner{
		link: l, schema: schema, sender: netcode.NewSender(schema, netcode.SenderConfig{}),
		history: lagcomp.New[worlditem.ID](lagcomp.Config{Ticks: rewindLimit}), byID: make(map[worlditem.ID]*ghost),
	}
}

func (w *watch) handle(l *link, from *stay) error {
	a := &from.audience
	if a.link == nil {
		a.link, a.watches, a.synced = l.owner.sender.NewLink(), make(map[wigroup.Key]uint64), make(map[wigroup.Key]bool)
	}
	if _, watched := a.watches[w.Group]; !watched || a.synced[w.Group] {
		a.waiting = append(a.waiting, w.Group)
	}
	a.watches[w.Group] = w.Token
	delete(a.synced, w.Group)
	return nil
}

func (u *unwatch) handle(l *link, from *stay) error {
	delete(from.audience.watches, u.Group)
	delete(from.audience.synced, u.Group)
	l.owner.unwatchIfUnseen(u.Group)
	return nil
}

func (o *owner) unwatchIfUnseen(key wigroup.Key) {
	if !slices.ContainsFunc(o.stays, func(s *stay) bool { return s.audience.synced[key] }) {
		o.world.Unwatch(key)
		o.endGhostsIn(key)
	}
}

// forget drops a member that has left.
func (o *owner) forget(s *stay) {
	if s.audience.link == nil {
		return
	}
	s.audience.link.Close()
	for _, g := range o.ghosts {
		delete(g.known, s)
	}
	for _, key := range sortedKeys(s.audience.synced) {
		o.unwatchIfUnseen(key)
	}
}

// release stops serving a group. Its visitors will hear from the host who has it next.
func (o *owner) release(key wigroup.Key) {
	for _, s := range o.stays {
		if a := &s.audience; a.synced[key] {
			delete(a.synced, key)
			a.waiting = append(a.waiting, key)
		}
	}
	o.endGhostsIn(key)
}

func (o *owner) reset() {
	for _, s := range o.stays {
		for _, key := range sortedKeys(s.audience.synced) {
			o.release(key)
		}
	}
}

func (o *owner) endGhostsIn(key wigroup.Key) {
	for _, g := range o.ghosts {
		if g.group == key {
			o.endGhost(g)
		}
	}
}

func (o *owner) endGhost(g *ghost) {
	if g != nil && g.original != nil {
		g.original.Despawn()
		g.original = nil
		delete(o.byID, g.id)
		o.history.Remove(g.id)
	}
}

func (o *owner) update() {
	fresh := o.frame > o.lastAt
	if !fresh && len(o.ghosts) > 0 {
		return // a ghost has one state a frame
	}
	o.lastAt = o.frame
	_ = o.sender.Begin(o.frame) // frames never go back
	o.passOnChanges()
	o.eyes = o.eyes[:0]
	for _, s := range o.stays {
		if o.sendStates(s); len(s.audience.synced) > 0 {
			o.eyes = append(o.eyes, s.audience.sight.Eyes...)
		}
	}
	o.world.SetVisitors(o.eyes)
	if !fresh {
		return
	}
	if o.frame%reviewEvery == 0 {
		o.review()
	}
	_ = o.history.Record(o.frame) // it is later than the last
	if o.frame%sendEvery == 0 {
		o.sendSnapshots()
	}
}

// tellVisitors sends news to those that mirror its group.
func (o *owner) tellVisitors(n news) {
	for _, s := range o.stays {
		o.tellVisitor(s, n)
	}
}

func (o *owner) tellVisitor(s *stay, n news) {
	if s.audience.synced[n.Group] {
		n.Token = s.audience.watches[n.Group]
		o.send(s, &n)
	}
}

// passOnChanges tells of arrivals before departures, so that an item that moves
// between two groups of one owner is never missing from a mirror.
func (o *owner) passOnChanges() {
	stirs, tiles := o.world.TakeChanges()
	for _, s := range stirs {
		o.follow(s.ID, !s.From.IsZero())
	}
	for _, s := range stirs {
		if g := o.byID[s.ID]; !s.From.IsZero() && (g == nil || g.group != s.From) {
			o.tellVisitors(news{Group: s.From, Removal: &s})
		}
	}
	for _, t := range tiles {
		o.tellVisitors(news{Group: t.Group, Tile: &t.Edit})
	}
}

// follow brings an item's ghost up to date, making one if need be.
func (o *owner) follow(id worlditem.ID, reseated bool) {
	g := o.byID[id]
	d, owned := o.world.Describe(id, seam.Blob)
	if !owned || !slices.ContainsFunc(o.stays, func(s *stay) bool { return s.audience.synced[d.Group] }) {
		o.endGhost(g)
		return
	}
	if g == nil {
		tag := id.Bytes()
		original, err := o.sender.Spawn(0, tag[:])
		if err != nil {
			panic(err) // the type and the tag are always sound
		}
		g = &ghost{id: id, original: original, pos: d.Pos, known: make(map[*stay]worlditem.Pos)}
		o.ghosts, o.byID[id] = append(o.ghosts, g), g
	}
	// A state too large for a ghost goes as news each time.
	whole := g.original.SetBlob(d.Row) != nil
	if whole {
		_ = g.original.SetBlob(nil) // that always fits
	}
	o.place(g, d)
	if whole || reseated || g.group != d.Group {
		g.group = d.Group
		for _, s := range o.stays {
			o.tellWhole(s, g, false)
			o.reviewOne(s, g)
		}
	}
}

func (o *owner) place(g *ghost, d seam.Description) {
	set := o.history.Set
	if d.Pos.Dist(g.pos) > d.Radius {
		set = o.history.Teleport
		g.original.Teleport()
	}
	_ = set(g.id, lagcomp.Circle(lagcomp.Vec{X: d.Pos.X, Y: d.Pos.Y}, 0)) // positions are finite
	g.original.SetFloat(fieldX, d.Pos.X)
	g.original.SetFloat(fieldY, d.Pos.Y)
	g.pos, g.radius, g.stirred = d.Pos, d.Radius, o.frame
}

func (o *owner) tellWhole(s *stay, g *ghost, final bool) {
	if !s.audience.synced[g.group] {
		return
	}
	if d, owned := o.world.Describe(g.id, seam.Whole); owned && d.Group == g.group {
		o.tellVisitor(s, news{Group: g.group, Item: d.Row, Final: final})
		g.known[s] = g.pos
	}
}

// sendStates answers the watches of groups that are now in use here.
func (o *owner) sendStates(s *stay) {
	a := &s.audience
	a.waiting = slices.DeleteFunc(a.waiting, func(key wigroup.Key) bool {
		token, watched := a.watches[key]
		if !watched || a.synced[key] {
			return true
		}
		now, ok := o.world.Snapshot(key)
		if !ok {
			return false
		}
		o.send(s, &state{Token: token, Group: key, Record: now.Record, Untouched: packIDs(now.Untouched)})
		a.synced[key] = true
		for _, g := range o.ghosts {
			if g.group == key {
				g.known[s] = g.pos
			}
		}
		return true
	})
}

func (o *owner) review() {
	o.ghosts = slices.DeleteFunc(o.ghosts, func(g *ghost) bool {
		if g.original == nil {
			return true
		}
		rests := o.frame-g.stirred > restAfter
		for _, s := range o.stays {
			if rests {
				o.tellWhole(s, g, true)
			} else {
				o.reviewOne(s, g)
			}
		}
		if rests {
			o.endGhost(g)
		}
		return rests
	})
}

// reviewOne shows a ghost to a visitor that could see it, where it is or where it seems to be.
func (o *owner) reviewOne(s *stay, g *ghost) {
	a := &s.audience
	if a.link == nil {
		return
	}
	reach, shown := max(g.radius*a.sight.ViewDistance*worlditem.Hysteresis, o.groundReach())*1.2, a.link.Shows(g.original)
	if shown {
		reach *= 1.2
	}
	sees := g.group.Class == wigroup.Shared || near(a.sight.Eyes, g.pos, reach) || !shown && near(a.sight.Eyes, g.known[s], reach)
	switch sees = sees && a.synced[g.group]; {
	case sees && !shown:
		_ = a.link.Show(g.original) // past netcode.MaxGhosts, it is seen only when it rests
	case !sees && shown:
		a.link.Hide(g.original)
		o.tellWhole(s, g, true)
	}
}

// groundReach is the least distance at which anything is followed: about a screen.
func (l *link) groundReach() float64 { return 2 * l.setup.Header.ChunkSize }

func near(eyes []worlditem.Pos, pos worlditem.Pos, reach float64) bool {
	return slices.ContainsFunc(eyes, func(eye worlditem.Pos) bool { return eye.Dist(pos) <= reach })
}

func (o *owner) sendSnapshots() {
	for _, s := range o.stays {
		link := s.audience.link
		for n := 0; link != nil && n < maxSnapshots && link.Pending(); n++ {
			o.buffer = link.Snapshot(append(o.buffer[:0], snapshotDatagram), netcode.MaxSnapshot)
			o.sendDatagram(s, o.buffer)
		}
	}
}

func (l *link) Saw(by record.Origin, id worlditem.ID, pos worlditem.Vec, distance float64) (within, known bool) {
	o := &l.owner
	i := slices.IndexFunc(l.stays, func(s *stay) bool { return s.id.String() == by.Peer })
	if i < 0 || l.stays[i].audience.link == nil || o.byID[id] == nil || by.Seen < 0 {
		return false, false
	}
	// Besides its own round trip, the action has waited for a commit and crossed the host.
	link := l.stays[i].audience.link
	view := o.history.At(link.Plausible(by.Seen, 2*link.RTT()+float64(l.setup.TickRate)/2))
	for c := range view.Overlap(lagcomp.Circle(lagcomp.Vec{X: pos.X, Y: pos.Y}, distance)) {
		if c.Key == id {
			return true, true
		}
	}
	return false, true
}
