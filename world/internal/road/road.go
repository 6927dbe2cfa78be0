// Package road keeps the items that are on journeys.
//
// A traveller is live wherever the chunk beneath it is loaded, and is moved there in every
// tick. Anywhere else it is parked: a row in a group of the class Road, which one peer keeps in
// memory as bytes. It is next looked at when it arrives, when a wake is due, or when it crosses
// into another region (region.go). Every change between the two is part of one commit.
package road

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/agenda"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// MaxParked bounds the travellers that are out of sight.
	MaxParked = 1 << 21
	// maxPerTick bounds those whose hooks are called in one tick. The rest are late.
	maxPerTick = 512
	// span is the ticks within which the travellers of one group are due. A group is written by
	// the commit in which they set out and deleted as they arrive, so it is seldom rewritten.
	// A shorter span makes groups too small to compress, and a longer one has more rewritten.
	span = 128
)

// roadside is the group in which a parked traveller is live while its hooks run.
var roadside = wigroup.RoadKey(0, 0)

// Config is what a Road needs.
type Config struct {
	Catalog *catalog.Catalog
	Items   *live.Table
	Scripts *behaviour.Runner
	Actions *behaviour.Actions
	Clock   *live.Clock
	Log     *event.Log
	Changes *journal.Batch
	// Post sends a traveller to the peer that keeps the roads.
	Post func(seam.Post)
	// Leased reports whether another peer has a group.
	Leased func(wigroup.Key) bool
}

// Road moves a world's travellers. It has parked ones only after Keep.
type Road struct {
	cfg     Config
	keeping bool
	parked  map[worlditem.ID]*traveller
	due     agenda.Queue[*traveller]
	regions regions
	// abroad has the travellers that are saved in chunks, and are not live here.
	abroad   map[worlditem.ID]record.Wake
	expected map[wigroup.Key]expectation
	roadside *live.Group // nil until it is needed
	decoder  codec.ItemDecoder
	scratch  []byte
	// since is the tick at which the first traveller was parked in the batch of that number.
	since int64
	batch int
}

// traveller is a parked item.
type traveller struct {
	id         worlditem.ID
	kind       string
	row        codec.Row
	due, since int64              // the numbers of its group
	journey    *worlditem.Journey // nil if it was saved at the roadside
	inDue      agenda.Place
	position
}

func (t *traveller) group() wigroup.Key { return wigroup.RoadKey(t.due, t.since) }

// New returns a Road for a Table that has no groups yet.
func New(cfg Config) *Road {
	r := &Road{cfg: cfg}
	cfg.Items.Tree().Observe(r.followChunks)
	return r
}

// Keep takes charge of the profile's roads.
func (r *Road) Keep(roads []journal.Road) {
	r.keeping, r.parked, r.abroad = true, make(map[worlditem.ID]*traveller), make(map[worlditem.ID]record.Wake)
	for _, road := range roads {
		for _, row := range road.Items {
			r.Receive(seam.Post{Group: road.Key, Item: row})
		}
		for _, a := range road.Actions {
			r.Receive(seam.Post{Group: road.Key, Action: a})
		}
	}
	r.decoder = codec.ItemDecoder{}
}

// Keeping reports whether this world has the parked travellers.
func (r *Road) Keeping() bool { return r.keeping }

// Reset gives up the roads. Every live item has been made a mirror.
func (r *Road) Reset() {
	r.keeping, r.parked, r.abroad, r.due = false, nil, nil, agenda.Queue[*traveller]{}
	r.regions.empty()
	for _, h := range r.atRoadside() {
		if it := r.cfg.Items.Resolve(h); it != nil {
			r.cfg.Scripts.Dismiss(it, event.Streamed)
		}
	}
}

// Len returns the number of parked travellers.
func (r *Road) Len() int { return len(r.parked) }

// Has reports whether an item is parked here.
func (r *Road) Has(id worlditem.ID) bool { return r.parked[id] != nil }

// Receive takes a traveller, or an action for one, that is already in a road's record.
func (r *Road) Receive(p seam.Post) {
	if !r.keeping {
		return
	}
	if p.Item == nil {
		r.cfg.Actions.Resume(p.Group, p.Action)
		return
	}
	var s worlditem.StackItem
	_, err := r.decoder.Decode(p.Item, &s)
	if err == nil {
		err = catalog.CheckStack(&s)
	}
	if err != nil {
		r.cfg.Log.Warn(fmt.Errorf("a traveller in group %v is left as it is: %w", p.Group, err))
		return
	}
	r.add(p.Group, p.Item, &s, p.Item.NextWake())
}

func dueOf(s *worlditem.StackItem, wake int64) int64 {
	if s.Journey == nil {
		return 0
	}
	return min(s.Journey.End(), wake)
}

// Park puts a traveller that is not live on the road. Wake is the tick of its first, or codec.Never.
func (r *Road) Park(s *worlditem.StackItem, wake int64) {
	if n := r.cfg.Changes.Number(); n != r.batch {
		r.batch, r.since = n, r.cfg.Clock.Tick
	}
	key := wigroup.RoadKey(max(dueOf(s, wake), 0)/span, r.since)
	r.scratch = codec.AppendItem(r.scratch[:0], s, 0)
	row := slices.Clone(r.scratch)
	if !r.keeping {
		r.cfg.Post(seam.Post{Group: key, Item: row})
		return
	}
	r.add(key, row, s, wake)
	r.cfg.Changes.Put(key, s.ID, row)
}

// Place puts an item that is not live on its journey: in its chunk if that is loaded here, and otherwise on the road.
func (r *Road) Place(s *worlditem.StackItem) {
	key := r.cfg.Catalog.ChunkFor(s)
	if g := r.cfg.Items.Group(key); g != nil && g.State() == wigroup.Loaded {
		r.cfg.Scripts.Put(key, s, event.Stacked)
		return
	}
	wake := codec.NextWakeIn(s.State)
	for _, t := range s.Timers {
		if t.Wake {
			wake = min(wake, t.Due)
		}
	}
	r.Park(s, wake)
}

func (r *Road) add(key wigroup.Key, row codec.Row, s *worlditem.StackItem, wake int64) {
	if old := r.parked[s.ID]; old != nil && old.group() != key {
		r.remove(old)
	} else if old != nil {
		r.forget(old)
	}
	t := &traveller{id: s.ID, kind: s.Kind, row: row, due: key.X, since: key.Y, journey: s.Journey}
	if k := r.cfg.Catalog.Kind(s.Kind); k != nil {
		t.kind = k.Name
	}
	t.level = r.cfg.Catalog.ChunkFor(s).Level
	r.parked[t.id] = t
	delete(r.abroad, t.id)
	r.due.Set(&t.inDue, t, dueOf(s, wake))
	if t.journey == nil {
		return
	}
	r.regions.checks.Set(&t.inChecks, t, r.cfg.Clock.Tick)
	if end := t.journey.End(); wake > end && wake-end < int64(r.cfg.Clock.Rate) { // too soon to ask for the chunk on arriving
		r.cfg.Scripts.Far.Note(record.Wake{ID: t.id, Group: r.cfg.Catalog.Grid.Key(t.journey.At(end), t.level), Due: wake})
	}
}

func (r *Road) forget(t *traveller) {
	delete(r.parked, t.id)
	r.due.Remove(&t.inDue)
	r.regions.remove(t)
}

// remove takes a traveller off the road, in memory and in the next commit.
func (r *Road) remove(t *traveller) {
	r.forget(t)
	r.cfg.Changes.Remove(t.group(), t.id, journal.Removal{})
}

// unpark removes a traveller, and returns it as it now stands.
func (r *Road) unpark(t *traveller) (s worlditem.StackItem) {
	r.remove(t)
	_, _ = r.decoder.Decode(t.row, &s) // it was decoded or encoded before
	r.cfg.Catalog.RebaseHeld(&s)
	if s.Journey != nil {
		s.Pos, _ = s.Journey.Follow(t.leg, r.cfg.Clock.Tick)
	}
	return s
}

// lend makes a traveller live: in its chunk if that is loaded here, and otherwise at the roadside until EndTick.
func (r *Road) lend(t *traveller) *live.Item {
	s := r.unpark(t)
	key := r.cfg.Catalog.ChunkFor(&s)
	if g := r.cfg.Items.Receiving(key); g == nil || g.State() != wigroup.Loaded {
		key = r.openRoadside()
	}
	it := r.cfg.Scripts.Put(key, &s, event.Streamed)
	h := it.Handle()
	r.cfg.Scripts.Wake(it, event.Streamed)
	return r.cfg.Items.Resolve(h)
}

func (r *Road) openRoadside() wigroup.Key {
	if r.roadside == nil {
		r.roadside = r.cfg.Items.EnsureRoot(roadside)
		r.roadside.Hold("travellers that are out of sight stop here while their hooks run")
		r.roadside.FinishLoading()
	}
	r.roadside.Owned = true
	return roadside
}

func (r *Road) atRoadside() []worlditem.Handle {
	if r.roadside == nil {
		return nil
	}
	return slices.Clone(r.roadside.Items())
}

// Lend makes an item live if it is parked, or else the one of a group that holds it. It returns that, or nil.
func (r *Road) Lend(id worlditem.ID, in journal.Found) *live.Item {
	t := r.parked[id]
	if t == nil && in.Group.Class == wigroup.Road && !in.Holder.IsZero() {
		t = r.holderOf(id, in)
	}
	if t == nil {
		return nil
	}
	return r.lend(t)
}

func (r *Road) holderOf(id worlditem.ID, in journal.Found) (holder *traveller) {
	if t := r.parked[in.Holder]; t != nil {
		return t
	}
	for _, t := range r.parked {
		if t.group() == in.Group {
			t.row.Nested(func(held codec.Row, _ worlditem.ID) {
				if held.ID() == id {
					holder = t
				}
			})
		}
	}
	return holder
}

// Due returns the first tick that has work here, or agenda.Never.
func (r *Road) Due() int64 {
	if r.roadside != nil && len(r.roadside.Items()) > 0 {
		return 0
	}
	return r.due.Due()
}

// BeginTick moves the live travellers, and makes live the parked ones that arrive or wake in this tick.
func (r *Road) BeginTick() {
	r.moveLive()
	r.cfg.Items.FollowAbsent(r.locate) // cargo is loaded for its wakes and actions, while its carrier stays parked
	for n := 0; n < maxPerTick && r.due.Due() <= r.cfg.Clock.Tick; n++ {
		r.lend(r.due.First())
	}
}

// locate returns where a parked traveller is.
func (r *Road) locate(id worlditem.ID) (_ worlditem.Pos, ok bool) {
	if t := r.parked[id]; t != nil && t.journey != nil {
		return t.journey.At(r.cfg.Clock.Tick), true
	}
	return worlditem.Pos{}, false
}

// EndTick sends those at the roadside on their ways, unless an action is on its way to them.
func (r *Road) EndTick() {
	for _, h := range r.atRoadside() {
		if it := r.cfg.Items.Resolve(h); it != nil && it.Group() == r.roadside && !r.cfg.Actions.Awaits(h) {
			r.cfg.Scripts.SendAway(it)
		}
	}
}

func (r *Road) moveLive() {
	items := r.cfg.Items
	for _, h := range items.Travellers() {
		it := items.Resolve(h)
		if it == nil || it.Journey() == nil || it.Mirror() || !it.Awake() {
			continue
		}
		delete(r.abroad, it.ID())
		if pos := items.JourneyPos(it); r.leavesSight(it, pos) {
			r.cfg.Scripts.SendAway(it)
		} else {
			items.MoveTo(it, pos)
		}
	}
}

// leavesSight reports whether a step takes a traveller out of the loaded land. If another
// player is watching, it may be into theirs, so it goes by way of that chunk as any item would.
func (r *Road) leavesSight(it *live.Item, pos worlditem.Pos) bool {
	from := it.Group()
	if from.Key().Class != wigroup.Chunk || from.Limits.Contains(pos.Vec()) || from.Watched || r.cfg.Items.CarriesPlayer(it) {
		return false
	}
	to := r.cfg.Items.Group(r.cfg.Catalog.Grid.Key(pos, from.Key().Level))
	return to == nil || !to.Present() || to.Leaving()
}

// Note follows a change to the schedule, which has the travellers that are saved in chunks.
func (r *Road) Note(w record.Wake) {
	if w.Journey != nil && r.keeping && !r.Has(w.ID) {
		r.abroad[w.ID] = w
	} else {
		delete(r.abroad, w.ID)
	}
}
