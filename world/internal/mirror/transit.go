package mirror

import (
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// transit is a mirror that stays in view while its item crosses to another owner.
type transit struct {
	handle worlditem.Handle
	until  int64 // the frame
}

// Emigrate posts the items that are bound for other owners' groups, and gives up the
// groups that have been demanded. It is called between hooks.
func (m *Mirrors) Emigrate() {
	m.items.TakeEmigrants(m.post)
	m.followCarriers()
	m.items.Revive(m.reload)
}

func (m *Mirrors) post(it *live.Item, to wigroup.Key) {
	s := m.items.Emigrate(it, to)
	m.scripts.Post(to, &s)
	m.scripts.Demote(it)
	m.awaitArrival(it, to)
}

// awaitArrival keeps a mirror for a while, if the group that it is bound for is in memory.
func (m *Mirrors) awaitArrival(it *live.Item, to wigroup.Key) {
	const patience = 3 // seconds
	if g := m.items.Group(to); g == nil || !g.Present() || !it.Awake() {
		m.scripts.Dismiss(it, event.Streamed)
		return
	}
	t := transit{it.Handle(), m.cfg.Clock.FrameIn(patience)}
	m.items.SetInTransit(it, to)
	m.inTransit, m.deadlines[t.handle] = append(m.inTransit, t), t.until
}

// Expire removes the mirrors whose items have not turned up in time.
func (m *Mirrors) Expire() {
	for ; len(m.inTransit) > 0 && m.inTransit[0].until <= m.cfg.Clock.Frame; m.inTransit = m.inTransit[1:] {
		t := m.inTransit[0]
		if m.deadlines[t.handle] != t.until { // it has set out again since
			continue
		}
		delete(m.deadlines, t.handle)
		if it := m.items.Resolve(t.handle); it != nil {
			if _, late := it.InTransit(); late {
				m.scripts.Dismiss(it, event.Streamed)
			}
		}
	}
}

// Deliver hands over a post that is already in the record of one of our groups.
func (m *Mirrors) Deliver(post seam.Post) {
	m.cfg.Groups.WhenLoaded(post.Group, true, func(g *live.Group) {
		if post.Item == nil {
			m.cfg.Actions.Resume(post.Group, post.Action)
			return
		}
		var a live.Arrival
		if err := a.Decode(new(codec.ItemDecoder), post.Item); err != nil {
			m.cfg.Log.Warn(fmt.Errorf("an item sent to %v: %w", post.Group, err))
		} else if it := m.Restore(&a, g); it != nil {
			m.items.Rehome(it) // it may have moved after its chunk was chosen
			if !m.items.Waits(it) {
				m.scripts.Wake(it, event.Stacked)
			}
		}
	})
}

// FollowDrop puts an item where a commit has dropped it. If that is outdated, the
// item in memory goes there instead.
func (m *Mirrors) FollowDrop(d journal.Drop, outdated bool) {
	id := d.Item.ID()
	if from := m.items.Group(d.From); from != nil {
		from.NoteLeft(id)
	}
	switch it := m.items.Find(id); {
	case !outdated:
		m.Deliver(seam.Post{Group: d.To, Item: d.Item})
	case it == nil:
		if to := m.items.Group(d.To); to != nil {
			to.NoteLeft(id)
		}
	default:
		m.items.Resave(it)
		if it.Group().Key() == d.From {
			_ = m.items.MoveInto(it, wigroup.Key{}) // the ground takes anything
		}
	}
}
