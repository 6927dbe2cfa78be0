// Package mirror shares live items with other peers. It keeps this world's copies
// of their items true (mirror.go), carries items from one owner to another
// (transit.go), and tells them what has changed in its own (feed.go).
//
// In solo play every group is owned and none is watched, so it has nothing to do.
package mirror

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Groups is how news reaches a group that may still be loading.
type Groups interface {
	// WhenLoaded runs f on a group once it is in use, as ours or else as a mirror.
	WhenLoaded(key wigroup.Key, owned bool, f func(*live.Group))
	Loading(*live.Group) bool
	// Reclaim loads a mirror group again. Release first gives back the lease of one that was ours.
	Reclaim(wigroup.Key)
	Release(*live.Group)
}

// Config is what Mirrors needs.
type Config struct {
	Catalog *catalog.Catalog
	Items   *live.Table
	Ground  *ground.Ground
	Scripts *behaviour.Runner
	Actions *behaviour.Actions
	Groups  Groups
	Clock   *live.Clock
	Log     *event.Log
}

// Mirrors implements seam.Owner, load.Mirrors and most of seam.Visitor.
type Mirrors struct {
	cfg        Config
	items      *live.Table
	scripts    *behaviour.Runner
	inTransit  []transit // oldest first
	deadlines  map[worlditem.Handle]int64
	demanded   []*live.Group
	visitors   []worlditem.Pos
	touched    []seam.Touch
	neighbours map[string]*wigroup.Hold
}

// New returns a Mirrors that has none.
func New(cfg Config) *Mirrors {
	return &Mirrors{
		cfg: cfg, items: cfg.Items, scripts: cfg.Scripts,
		deadlines: make(map[worlditem.Handle]int64), neighbours: make(map[string]*wigroup.Hold),
	}
}

// Reset makes every item a mirror, until its group is granted again.
func (m *Mirrors) Reset() {
	for it := range m.items.All() {
		m.scripts.Demote(it)
	}
	m.items.Reset()
	m.demanded = nil
	m.cfg.Ground.TakeFeed()
}

// Restore makes an item live in g, as g's own or as a mirror. One that is live
// as a mirror keeps its handle. It returns the item if that is yet to be woken.
func (m *Mirrors) Restore(a *live.Arrival, g *live.Group) *live.Item {
	it := m.items.Find(a.ID)
	switch {
	case it == nil:
		return m.items.Restore(a, g)
	case !it.Mirror():
		return nil
	}
	state, at := it.State, it.Pos()
	if g.Owned && !m.scripts.SetState(it, worlditem.Inactive) { // its scripts start afresh, as they would for any owner
		return m.items.Restore(a, g)
	}
	m.items.Reseat(it, a, g)
	if it.Avatar() != nil && g.Owned && m.items.CarrierOf(it) == nil { // its player has walked on meanwhile
		m.items.MoveTo(it, at)
	}
	if !it.Awake() {
		return it
	}
	m.items.AdoptChildren(it)
	if !g.Owned {
		m.scripts.Call(it, catalog.OnMirror)
		return nil
	}
	m.items.Rehome(it)
	if m.scripts.Start(it) {
		m.scripts.SetState(it, state)
	}
	return nil
}

// DropStale removes the mirrors that a group's new content lacks. An avatar stays:
// it was never saved, so it is added to the content and its player starts again.
func (m *Mirrors) DropStale(g *live.Group, content []live.Arrival) []live.Arrival {
	present := g.Everyone()
	if len(present) == 0 {
		return content
	}
	listed := make(map[worlditem.ID]bool, len(content))
	for i := range content {
		listed[content[i].ID] = true
	}
	for _, h := range present {
		it := m.items.Resolve(h)
		if it == nil || it.Group() != g || listed[it.ID()] {
			continue
		}
		switch _, inTransit := it.InTransit(); {
		case inTransit:
		case it.Avatar() == nil:
			m.scripts.Dismiss(it, event.Streamed)
		case g.Owned:
			content = append(content, live.Arrival{StackItem: *it.Avatar(), Posted: true})
		}
	}
	return content
}

// Upsert implements seam.Visitor.
func (m *Mirrors) Upsert(key wigroup.Key, row codec.Row) {
	m.cfg.Groups.WhenLoaded(key, false, func(g *live.Group) {
		var a live.Arrival
		if a.Decode(new(codec.ItemDecoder), row) != nil {
			return
		}
		if it := m.Restore(&a, g); it != nil {
			m.scripts.Wake(it, event.Spawned)
		}
	})
}

// Remove implements seam.Visitor.
func (m *Mirrors) Remove(c seam.ItemChange) {
	m.cfg.Groups.WhenLoaded(c.From, false, func(g *live.Group) {
		switch it := m.items.Find(c.ID); {
		case it == nil || it.Group() != g || it.Avatar() != nil:
		case !c.To.IsZero():
			m.awaitArrival(it, c.To)
		case c.Destroyed:
			m.scripts.Destroy(it)
		case c.Taken:
			m.scripts.Dismiss(it, event.Stacked)
		default:
			m.scripts.Dismiss(it, event.Streamed)
		}
	})
}

// EditTile implements seam.Visitor.
func (m *Mirrors) EditTile(c seam.TileChange) {
	m.cfg.Groups.WhenLoaded(c.Group, false, func(*live.Group) { m.cfg.Ground.ApplyEdit(c) })
}

// settled returns an item if it is a mirror that is neither loading nor in transit.
func (m *Mirrors) settled(id worlditem.ID) *live.Item {
	it := m.items.Find(id)
	if it == nil || !it.Mirror() || m.cfg.Groups.Loading(it.Group()) {
		return nil
	}
	if _, inTransit := it.InTransit(); inTransit {
		return nil
	}
	return it
}

// Mirrored implements seam.Visitor.
func (m *Mirrors) Mirrored(id worlditem.ID) (wigroup.Key, bool) {
	if it := m.settled(id); it != nil {
		return it.Group().Key(), true
	}
	return wigroup.Key{}, false
}

// Regroup implements seam.Visitor.
func (m *Mirrors) Regroup(id worlditem.ID, to wigroup.Key, ordinal uint32) bool {
	it, g := m.settled(id), m.items.Group(to)
	if it == nil || g == nil || m.cfg.Groups.Loading(g) {
		return false
	}
	a := live.Arrival{StackItem: m.items.Stack(it), Recorded: true}
	a.Name.Ordinal = ordinal
	if catalog.CheckStack(&a.StackItem) == nil {
		m.cfg.Groups.WhenLoaded(to, false, func(g *live.Group) { m.Restore(&a, g) })
	}
	return true
}

// ApplyGhost implements seam.Visitor.
func (m *Mirrors) ApplyGhost(g seam.Ghost) bool {
	it := m.settled(g.ID)
	if it == nil || it.Group().Peer != g.Owner {
		return false
	}
	pos := worlditem.Pos{Space: it.Pos().Space, X: g.At.X, Y: g.At.Y}
	switch {
	case pos.Check() != nil:
	case g.Blob == nil:
		m.items.ShowMirror(it, pos, g.Seat)
	default:
		m.overwrite(it, &g)
	}
	return true
}

func (m *Mirrors) overwrite(it *live.Item, g *seam.Ghost) {
	var a live.Arrival
	if a.Decode(new(codec.ItemDecoder), g.Blob) != nil {
		return
	}
	a.Pos.X, a.Pos.Y = g.At.X, g.At.Y
	if a.Seat != nil {
		a.Seat.Offset = g.Seat
	}
	m.items.Overwrite(it, &a.StackItem)
	m.scripts.Call(it, catalog.OnMirror)
}

// SetNeighbours implements seam.Visitor.
func (m *Mirrors) SetNeighbours(players []string) {
	for _, id := range slices.Sorted(maps.Keys(m.neighbours)) {
		if !slices.Contains(players, id) {
			m.neighbours[id].Release()
			delete(m.neighbours, id)
		}
	}
	for _, id := range players {
		if key := wigroup.PlayerKey(id); m.neighbours[id] == nil && key.Check() == nil {
			m.neighbours[id] = m.items.EnsureRoot(key).Hold("its player is near")
		}
	}
}
