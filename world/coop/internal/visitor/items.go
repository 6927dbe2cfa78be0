package visitor

import (
	"slices"

	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Reliable messages are ahead of ghosts, which are shown a little in the past. So an item's
// arrival is held back until its ghost begins, and its departure until that ends.

// maxHold is the frames for which news waits for a ghost, whose snapshots may have been lost.
const maxHold = 30

// news is what an Items message says of one item: a put, that it is gone, or else a move.
type news struct {
	put     *wire.Put
	gone    *wire.Gone
	group   uint64
	ordinal uint32
}

// heldNews is an item's news, in order, of which the first waits for its ghost.
type heldNews struct {
	id    worlditem.ID
	news  []news
	until int64
}

func (r *Role) readItems(p *peer, m *wire.Items) {
	for i := range m.Puts {
		r.hear(p, m.Puts[i].Item.ID(), news{put: &m.Puts[i]})
	}
	for i, id := range m.Moved {
		r.hear(p, id, news{group: m.Places[2*i], ordinal: uint32(m.Places[2*i+1])})
	}
	for i := range m.Gone {
		r.hear(p, m.Gone[i].ID, news{gone: &m.Gone[i]})
	}
}

func (r *Role) hear(p *peer, id worlditem.ID, n news) {
	h, g := p.held[id], p.byID[id]
	if h == nil && !r.waitsForGhost(id, g, n) {
		r.apply(p, id, n)
		return
	}
	if h == nil {
		h = &heldNews{id: id}
		p.held[id], p.holding = h, append(p.holding, h)
	}
	if len(h.news) == 0 || n.gone != nil {
		h.until = r.frame + maxHold
		if g != nil {
			h.until += int64(g.ghost.Lag())
		}
	}
	h.news = append(h.news, n)
}

func (r *Role) waitsForGhost(id worlditem.ID, g *followedGhost, n news) bool {
	switch {
	case n.gone != nil:
		return n.gone.WithGhost && g != nil
	case n.put == nil || n.put.Final || g != nil:
		return false
	}
	_, inView := r.cfg.World.Mirrored(id)
	return n.put.Moving || !inView
}

// release applies what has been held of an item: all of it, or as far as its going.
func (r *Role) release(p *peer, id worlditem.ID, all bool) {
	h := p.held[id]
	if h == nil {
		return
	}
	for ; len(h.news) > 0 && (all || h.news[0].gone == nil); h.news = h.news[1:] {
		r.apply(p, id, h.news[0])
	}
	if len(h.news) == 0 {
		delete(p.held, id)
	}
}

// finishNews releases what has waited too long, and asks for what is missing.
func (r *Role) finishNews(p *peer) {
	p.holding = slices.DeleteFunc(p.holding, func(h *heldNews) bool {
		if len(h.news) > 0 && h.until <= r.frame {
			r.release(p, h.id, true)
		}
		return len(h.news) == 0
	})
	for ids := range slices.Chunk(p.missing, wire.MaxItems) {
		r.cfg.Net.Send(p.id, &wire.Resend{Items: ids})
	}
	p.missing = nil
}

// apply puts an item in its new group before it leaves the old, so that it is never missing.
func (r *Role) apply(p *peer, id worlditem.ID, n news) {
	how := seam.ItemChange{ID: id}
	var to, from *claim
	switch {
	case n.gone != nil:
		how.To, how.Taken, how.Destroyed = n.gone.To, n.gone.Taken, n.gone.Destroyed
		from = p.watched[n.gone.From]
	case n.put != nil:
		to, from = p.watched[n.put.Group], p.watched[n.put.From]
		if to != nil {
			r.list(to, listing{to.group, n.put.Item, n.put.Final})
			r.cfg.World.Upsert(to.group, n.put.Item)
		}
	default:
		to = p.watched[n.group]
		if to != nil {
			r.move(p, id, to, n.ordinal)
		}
	}
	var left []*claim
	for _, l := range r.listings[id] {
		if c := r.claims[l.group]; c.owner == p && c != from {
			left = append(left, c)
		}
	}
	for _, c := range append(left, from) {
		if c != nil && c != to {
			how.From = c.group
			r.cfg.World.Remove(how)
			delete(c.listed, id)
			r.unlist(c.group, id)
		}
	}
}

func (r *Role) move(p *peer, id worlditem.ID, to *claim, ordinal uint32) {
	at := slices.IndexFunc(r.listings[id], func(l listing) bool { return r.claims[l.group].owner == p })
	if at < 0 {
		p.missing = append(p.missing, id)
		return
	}
	row := r.listings[id][at].row
	r.list(to, listing{group: to.group, row: row})
	if !r.cfg.World.Regroup(id, to.group, ordinal) {
		r.cfg.World.Upsert(to.group, row)
	}
}
