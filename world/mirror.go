package world

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Mirror reports whether another player owns the item, so that this is a copy
// which only an action can change. It is never true in solo play.
func (i Item) Mirror() bool {
	it := i.live()
	return it != nil && it.is(mirror)
}

// demote makes an item a mirror. Whatever was unsaved of it is forgotten.
func (w *World) demote(it *item) {
	w.stopTicking(it)
	if it.extra != nil {
		w.disarm(it)
	}
	it.flags, it.epoch = it.flags&^(recorded|native|emigrating|stirred|copied)|mirror, 0
}

// bringIn makes an item live in g, as g's own or as a mirror. One that is live
// as a mirror keeps its handle. It returns the item if that is yet to be woken.
func (w *World) bringIn(a *arrival, g *group) *item {
	it := w.find(a.ID)
	if it == nil {
		if it = w.createFrom(a, g); w.coop != nil {
			w.assertName(it, a)
		}
		return it
	}
	h, state := it.handle, it.state
	if !it.is(mirror) {
		return nil
	}
	if g.owned { // its scripts start afresh, as they would for any owner
		if w.setState(it, worlditem.Inactive); w.resolve(h) == nil {
			return w.createFrom(a, g)
		}
	}
	delete(w.coop.limbo, h)
	w.leave(it)
	it.group = g
	at := it.pos
	w.overwrite(it, &a.StackItem)
	w.seat(it, a)
	w.assertName(it, a)
	if it.is(avatar) && g.owned && at != it.pos { // its player has walked on meanwhile
		w.move(it, at)
	}
	if !it.is(awake) {
		return it
	}
	if w.adoptChildren(it); !g.owned {
		w.call(it, onMirror)
		return nil
	}
	w.rehome(it)
	if w.start(it); w.resolve(h) != nil {
		w.setState(it, state)
	}
	return nil
}

// assertName takes an item's saved name back from a mirror that still has it. That
// one is out of date: it is about to leave, or to be given a name of its own.
func (w *World) assertName(it *item, a *arrival) {
	g := it.group
	if a.posted || a.flags&recorded == 0 || w.tree.Name(it.handle) == a.Name {
		return
	}
	i := slices.IndexFunc(g.Items(), func(h Handle) bool { return w.tree.Name(h) == a.Name })
	if i < 0 || !w.resolve(g.Items()[i]).is(mirror) {
		return
	}
	stale := g.Items()[i]
	g.Remove(stale)
	g.Remove(it.handle)
	g.Restore(it.handle, a.Name)
	g.Add(stale, a.Name)
}

// overwrite gives a mirror another state, all but its name.
func (w *World) overwrite(it *item, s *StackItem) {
	if s.Kind != it.kind.name {
		return
	}
	x := it.more()
	resized := s.Radius != x.radius || s.Look != it.look
	x.radius, x.props, x.timers, x.seen = s.Radius, s.Props, slices.Clone(s.Timers), s.Seen
	it.look, it.stamp = s.Look, s.Stamp
	if it.flags &^= tracked; s.Tracked {
		it.flags |= tracked
	}
	_ = it.kind.table.Set(it.row, s.State, s.Props) // its owner has been warned of any problem
	w.remember(it)
	if resized {
		w.resize(it)
	}
	w.glide(it, s.Pos)
}

// dropStale removes the mirrors that a group's new content lacks.
func (w *World) dropStale(g *group, c *content) {
	present := g.everyone()
	if len(present) == 0 {
		return
	}
	listed := make(map[ID]bool, len(c.items))
	for i := range c.items {
		listed[c.items[i].ID] = true
	}
	for _, h := range present {
		it := w.resolve(h)
		if _, onItsWay := w.coop.limbo[h]; it == nil || it.group != g || listed[it.id] || onItsWay {
			continue
		}
		if !it.is(avatar) {
			w.dismiss(it, Streamed)
		} else if g.owned { // it was never saved, so its player starts again
			c.items = append(c.items, arrival{StackItem: w.viewerOf(it).newAvatar, posted: true})
		}
	}
}

func (w *World) dismiss(it *item, cause Cause) {
	if w.sendOff(it, onUnload) {
		w.free(it, cause)
	}
}

// limbo is the time of an item between two owners.
type limbo struct {
	to    GroupKey
	until int64 // the frame
}

// crossing returns the group that an item in limbo is bound for.
func (w *World) crossing(it *item) (to GroupKey, ok bool) {
	if w.coop == nil {
		return to, false
	}
	l, ok := w.coop.limbo[it.handle]
	return l.to, ok
}

// awaitArrival keeps a mirror in view while it crosses to a group that is in memory.
func (w *World) awaitArrival(it *item, to GroupKey) {
	const patience = 3 // seconds
	if g := w.groups[to]; g == nil || !g.present() || !it.is(awake) {
		w.dismiss(it, Streamed)
		return
	}
	w.coop.limbo[it.handle] = limbo{to, w.frame + int64(patience*w.cfg.TickRate)}
	w.coop.limboDue = append(w.coop.limboDue, it.handle)
}

func (w *World) expireLimbo() {
	c := w.coop
	for ; len(c.limboDue) > 0; c.limboDue = c.limboDue[1:] {
		h := c.limboDue[0]
		l, waits := c.limbo[h]
		if waits && l.until > w.frame {
			return
		}
		if delete(c.limbo, h); waits && w.resolve(h) != nil {
			w.dismiss(w.resolve(h), Streamed)
		}
	}
}

func (p peerSide) Upsert(key GroupKey, row codec.Row) {
	p.inGroup(key, false, func(g *group) {
		var a arrival
		if a.decode(new(codec.ItemDecoder), row) != nil {
			return
		}
		if it := p.bringIn(&a, g); it != nil {
			p.wake(it, Spawned)
		}
	})
}

func (p peerSide) Remove(s seam.ItemChange) {
	p.inGroup(s.From, false, func(g *group) {
		switch it := p.find(s.ID); {
		case it == nil || it.group != g || it.is(avatar):
		case !s.To.IsZero():
			p.awaitArrival(it, s.To)
		case s.Destroyed:
			p.destroy(it)
		case s.Taken:
			p.dismiss(it, Stacked)
		default:
			p.dismiss(it, Streamed)
		}
	})
}

func (p peerSide) EditTile(c seam.TileChange) {
	p.inGroup(c.Group, false, func(g *group) {
		if _, changed, _ := g.tiles.Set(c.Edit.Layer, c.Edit.Center, c.Edit.Fill); changed {
			p.installTiles(g, g.tiles)
		}
	})
}

func (p peerSide) Mirrored(id ID) (GroupKey, bool) {
	it := p.find(id)
	if it == nil || !it.is(mirror) || it.group.load != nil {
		return GroupKey{}, false
	}
	_, onItsWay := p.crossing(it)
	return it.group.Key(), !onItsWay
}

func (p peerSide) ApplyGhost(id ID, at Vec, blob codec.Row) {
	it := p.find(id)
	pos := Pos{Space: it.pos.Space, X: at.X, Y: at.Y}
	var a arrival
	switch {
	case pos.Check() != nil:
	case blob == nil:
		p.glide(it, pos)
	case a.decode(new(codec.ItemDecoder), blob) == nil:
		a.Pos.X, a.Pos.Y = at.X, at.Y
		p.overwrite(it, &a.StackItem)
		p.call(it, onMirror)
	}
}

func (p peerSide) Sight() seam.Sight {
	s := seam.Sight{Eyes: p.eyes[:p.coop.ownEyes], ViewDistance: p.viewDistance}
	for _, v := range p.viewers[:min(len(p.viewers), len(s.Eyes))] {
		s.Players = append(s.Players, v.player())
	}
	return s
}

func (p peerSide) SetNeighbours(players []string) {
	holds := p.coop.neighbours
	for _, id := range slices.Sorted(maps.Keys(holds)) {
		if !slices.Contains(players, id) {
			holds[id].Release()
			delete(holds, id)
		}
	}
	for _, id := range players {
		if key := wigroup.PlayerKey(id); holds[id] == nil && key.Check() == nil {
			holds[id] = p.ensureRoot(key).Hold("its player is near")
		}
	}
}
