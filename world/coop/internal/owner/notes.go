package owner

import (
	"cmp"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// gatherFor is the frames for which notes that are not urgent wait for each other.
	gatherFor = 8
)

// note says that a visitor is out of date on an item. What it is told depends on how
// things stand when its turn comes, so a link that is too thin skips steps and never falls behind.
type note struct {
	id worlditem.ID
	// left is how it last left a group, but From is the first that it left.
	left      seam.ItemChange
	whole     bool // the visitor lacks more than its group
	withGhost bool
	urgent    bool
	sent      bool
}

func (n *note) leave(how *seam.ItemChange) {
	from := cmp.Or(n.left.From, how.From)
	n.left = *how
	n.left.From = from
}

// notes are one visitor's. The zero value is ready to use.
type notes struct {
	byID map[worlditem.ID]*note
	// A note that has become urgent is in both.
	urgent, others []*note
	behind         bool // the last message left some out
}

// add returns an item's note, which may be new.
func (ns *notes) add(id worlditem.ID, urgent bool) *note {
	n := ns.byID[id]
	if n == nil {
		if ns.byID == nil {
			ns.byID = make(map[worlditem.ID]*note)
		}
		n = &note{id: id}
		ns.byID[id] = n
		if !urgent {
			ns.others = append(ns.others, n)
		}
	}
	if urgent && !n.urgent {
		n.urgent, ns.urgent = true, append(ns.urgent, n)
	}
	return n
}

// sortNotes puts the nearest items first, when they do not all fit.
func (r *Role) sortNotes(v *visitor) {
	type ranked struct {
		*note
		rank
	}
	all := make([]ranked, 0, len(v.notes.byID))
	for _, n := range v.notes.byID {
		n.urgent = false
		entry := ranked{note: n} // with no ghost it is gone, and so cheap to tell of
		if g := r.ghosts.byID[n.id]; g != nil {
			entry.rank = r.rankOf(v, g)
		}
		all = append(all, entry)
	}
	slices.SortFunc(all, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.rank, b.rank), a.id.Compare(b.id)) })
	v.notes.urgent, v.notes.others = nil, v.notes.others[:0]
	for _, entry := range all {
		v.notes.others = append(v.notes.others, entry.note)
	}
}

// sendNotes sends as many as the link carries in a twentieth of a second.
func (r *Role) sendNotes(v *visitor) {
	ns := &v.notes
	if len(ns.byID) == 0 {
		ns.urgent, ns.others, ns.behind = ns.urgent[:0], ns.others[:0], false
		return
	}
	if ns.behind && (r.frame+v.turn)%reviewEvery == 0 {
		r.sortNotes(v)
	}
	backlog := r.net.Backlog(v.id)
	room := max(backlog.Rate/20, 2000) - backlog.Mirrors
	if room <= 0 || len(ns.urgent) == 0 && !ns.behind && (r.frame+v.turn)%gatherFor != 0 {
		return
	}
	var b batch
	for _, queue := range [...]*[]*note{&ns.urgent, &ns.others} {
		for len(*queue) > 0 && b.size < room && b.count < wire.MaxItems {
			n := (*queue)[0]
			*queue = (*queue)[1:]
			if !n.sent {
				r.tell(v, n, &b)
				n.sent = true
				delete(ns.byID, n.id)
			}
		}
	}
	ns.behind = len(ns.byID) > 0
	if b.count > 0 {
		r.net.Send(v.id, b.message())
	}
}

// tell adds to a batch what a visitor needs to know of an item.
func (r *Role) tell(v *visitor, n *note, b *batch) {
	g := r.ghosts.byID[n.id]
	d, owned := r.world.Describe(n.id, seam.Place)
	group, from := v.token(d.Group), v.token(n.left.From)
	switch {
	case !owned || group == 0:
		if how := &n.left; !how.From.IsZero() { // or else its whole group has gone
			b.gone(wire.Gone{ID: n.id, From: from, To: how.To, Taken: how.Taken, Destroyed: how.Destroyed, WithGhost: n.withGhost})
		}
	case !n.whole:
		b.move(move{n.id, group, d.Ordinal})
	default:
		if g != nil && g.unsampled { // its ghost must not be older than this
			r.sample(g)
		}
		final := g == nil || g.resting
		b.put(wire.Put{Group: group, From: from, Item: r.wholeRow(n.id), Final: final, Moving: !final && g.speed > 0})
		if g != nil && g.resting {
			v.hide(g)
		}
	}
}

// wholeRow encodes an item once in a frame, however many visitors need it.
func (r *Role) wholeRow(id worlditem.ID) codec.Row {
	if r.rows[id] == nil {
		d, _ := r.world.Describe(id, seam.Whole)
		r.rows[id] = slices.Clone(d.Row)
	}
	return r.rows[id]
}

// batch is a message in the making.
type batch struct {
	items       wire.Items
	moves       []move
	count, size int // the latter roughly
}

type move struct {
	id      worlditem.ID
	group   uint64
	ordinal uint32
}

func (b *batch) put(p wire.Put) {
	b.items.Puts = append(b.items.Puts, p)
	b.count, b.size = b.count+1, b.size+len(p.Item)
}

func (b *batch) move(m move) {
	b.moves = append(b.moves, m)
	b.count, b.size = b.count+1, b.size+worlditem.IDSize
}

func (b *batch) gone(g wire.Gone) {
	b.items.Gone = append(b.items.Gone, g)
	b.count, b.size = b.count+1, b.size+2*worlditem.IDSize
}

func (b *batch) message() *wire.Items {
	slices.SortFunc(b.moves, func(a, b move) int { return a.id.Compare(b.id) }) // which shortens the IDs
	for _, m := range b.moves {
		b.items.Moved, b.items.Places = append(b.items.Moved, m.id), append(b.items.Places, m.group, uint64(m.ordinal))
	}
	return &b.items
}
