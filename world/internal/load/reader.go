package load

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/authority"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// maxReads bounds the groups that all Readers together have under way.
const maxReads = 64

// Reading is world.Reading, which converts from it.
type Reading struct {
	Group    wigroup.Key
	Tiles    []tile.Patch
	Items    []worlditem.StackItem
	Reaching []wigroup.Key
	Err      error
}

// Reader reads groups without loading them, and follows those that it has read; see world.Reader.
type Reader struct {
	tiles bool
	items func(kind string) bool
	// digest runs on a worker, and returns what the world's goroutine is to do with the result.
	digest func(Reading) (deliver func())

	followed map[wigroup.Key]*read
	queued   []*read
	stale    []wigroup.Key
	prompt   *promptness // nil unless it follows live items
}

// read is one reading of a group, from when it is asked for until it is stale or forgotten.
type read struct {
	reader *Reader
	key    wigroup.Key
	owner  live.Owner

	started, delivered bool
	outdated           bool // the group has changed since it started

	on      condition.On // the content layers, when it started
	layered bool         // they could change what it has

	fetch   *fetch
	Reading // what was live when it started
}

func (rd *read) current() bool { return rd.reader.followed[rd.key] == rd }

// readers is a Loader's side of them.
type readers struct {
	all     []*Reader
	turn    int
	queue   *worker.Queue // nil until there is a Reader
	working int
	peeking []*read // they wait for the authority
}

// NewReader returns a Reader of tiles, of the items of some kinds, or of both.
func (l *Loader) NewReader(tiles bool, items func(kind string) bool, digest func(Reading) (deliver func())) *Reader {
	if l.readers.queue == nil {
		l.readers.queue = l.cfg.Workers.Queue(max(l.cfg.Goroutines/2, 1), maxReads)
		l.cfg.Changes.Watch(l.Outdate)
	}
	r := &Reader{tiles: tiles, items: items, digest: digest, followed: make(map[wigroup.Key]*read)}
	l.readers.all = append(l.readers.all, r)
	return r
}

// CloseReader drops all that a Reader has asked for.
func (l *Loader) CloseReader(r *Reader) {
	clear(r.followed)
	r.queued, r.stale = nil, nil
	l.readers.all = slices.DeleteFunc(l.readers.all, func(other *Reader) bool { return other == r })
}

// Read asks for a group, unless it is asked for already and not yet delivered.
func (r *Reader) Read(key wigroup.Key, owner live.Owner) {
	if old := r.followed[key]; old == nil || old.delivered {
		r.followed[key] = &read{reader: r, key: key, owner: owner}
		r.queued = append(r.queued, r.followed[key])
	}
}

// Forget cancels a Read, or stops following its group.
func (r *Reader) Forget(key wigroup.Key) { delete(r.followed, key) }

// TakeStale returns the groups that have changed since they were read. They are no longer followed.
func (r *Reader) TakeStale() []wigroup.Key {
	stale := r.stale
	r.stale = nil
	return stale
}

func (r *Reader) outdate(key wigroup.Key) {
	switch rd := r.followed[key]; {
	case rd == nil || !rd.started:
	case rd.delivered:
		delete(r.followed, key)
		r.stale = append(r.stale, key)
	default:
		rd.outdated = true
	}
}

// Outdate tells the Readers that a group's tiles have changed, or else its items.
func (l *Loader) Outdate(key wigroup.Key, tiles bool) {
	for _, r := range l.readers.all {
		if tiles && r.tiles || !tiles && r.items != nil && !l.followsLive(r, key) {
			r.outdate(key)
		}
	}
}

// OutdateAll tells them that anything may have. The reads that wait for the authority ask it again.
func (l *Loader) OutdateAll() {
	for _, r := range l.readers.all {
		for _, key := range slices.SortedFunc(maps.Keys(r.followed), compareKeys) {
			r.outdate(key)
		}
	}
	for _, rd := range l.readers.peeking {
		rd.started, rd.outdated, rd.fetch = false, false, nil
		rd.reader.queued = append(rd.reader.queued, rd)
	}
	l.readers.peeking = nil
}

// OutdateLayered tells them that a content layer has been switched.
func (l *Loader) OutdateLayered() {
	for _, r := range l.readers.all {
		var keys []wigroup.Key
		for key, rd := range r.followed {
			if !rd.delivered || rd.layered {
				keys = append(keys, key)
			}
		}
		slices.SortFunc(keys, compareKeys)
		for _, key := range keys {
			r.outdate(key)
		}
	}
}

func compareKeys(a, b wigroup.Key) int {
	return cmp.Or(cmp.Compare(a.Class, b.Class), cmp.Compare(a.Name, b.Name), a.Owner.Compare(b.Owner),
		cmp.Compare(a.Level, b.Level), cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X))
}

// leaseChanged follows a group that has loaded or unloaded. If others may own it, what is
// in memory can differ from what the profile has.
func (l *Loader) leaseChanged(key wigroup.Key) {
	if len(l.readers.all) > 0 && !l.cfg.Leases.AlwaysOurs(key) {
		for _, r := range l.readers.all {
			r.outdate(key)
		}
	}
}

// Reads counts the readings that have yet to be delivered.
func (l *Loader) Reads() int {
	n := l.readers.working + len(l.readers.peeking)
	for _, r := range l.readers.all {
		n += len(r.queued)
	}
	return n
}

// StartReads hands the Readers' groups to the workers, one of each Reader in turn.
func (l *Loader) StartReads(b *budget.Meter) {
	s := &l.readers
	for idle := 0; idle < len(s.all) && s.working+len(s.peeking) < maxReads && b.Left(); idle++ {
		s.turn = (s.turn + 1) % len(s.all)
		if r := s.all[s.turn]; len(r.queued) > 0 {
			next := r.queued[0]
			r.queued[0], r.queued = nil, r.queued[1:]
			if next.current() {
				b.Spend(l.startRead(next))
			}
			idle = -1
		}
	}
}

// startRead copies what is live of a group, and has the rest fetched. It returns the units of work that this took.
func (l *Loader) startRead(rd *read) (cost int) {
	r, items := rd.reader, l.cfg.Items
	rd.started, rd.Reading = true, Reading{Group: rd.key}
	rd.on, rd.layered = items.LayersOn(), r.tiles && l.cfg.Ground.Layered(rd.key)
	g := items.Group(rd.key)
	if g != nil && r.items != nil {
		for _, h := range g.Everyone() {
			it := items.Resolve(h)
			if it != nil && it.Group() == g && it.Kind().Name != record.SwitchKind && r.items(it.Kind().Name) {
				rd.Items = append(rd.Items, items.Stack(it))
			}
		}
	}
	if g == nil || !g.State().Usable() || l.Loading(g) {
		rd.fetch = &fetch{catalog: l.cfg.Catalog, finder: l.finder, ground: l.cfg.Ground, quiet: true, key: rd.key, owner: rd.owner, grant: l.cfg.Leases.Fetch(rd.key)}
	} else {
		rd.Err = l.Err(g)
		if a := l.groups[g.Group].anchored; a != nil {
			rd.Reaching = slices.Clone(a.needs)
		}
	}
	if rd.fetch == nil && r.tiles {
		rd.Tiles = l.cfg.Ground.Patches(rd.key)
	}
	const overhead = 16
	cost = overhead + len(rd.Items) + overhead*len(rd.Tiles)
	l.runRead(rd)
	return cost
}

// runRead hands rd to a worker, which has it to itself until the result comes back.
func (l *Loader) runRead(rd *read) {
	l.readers.working++
	l.readers.queue.Start(func(ctx context.Context) func() {
		if rd.fetch != nil && !rd.complete(ctx) {
			return func() { l.peek(rd) }
		}
		rd.Items = slices.DeleteFunc(rd.Items, rd.hides)
		var deliver func()
		err := worker.Guard(func() error {
			slices.SortFunc(rd.Items, func(a, b worlditem.StackItem) int { return a.ID.Compare(b.ID) })
			deliver = rd.reader.digest(rd.Reading)
			return nil
		})
		return func() { l.finishRead(rd, deliver, err) }
	})
}

// complete adds what the Source and the profile have, and reports false if it must wait for the authority.
func (rd *read) complete(ctx context.Context) bool {
	f, r := rd.fetch, rd.reader
	if !f.asked {
		f.readSource(ctx)
		if r.items == nil {
			f.authored.Items, f.ids = nil, nil
		}
	}
	if f.failure == nil && !f.granted() {
		return false
	}
	if r.items == nil {
		f.grant = withoutItems(f.grant)
	}
	if f.failure == nil {
		f.readSaved(ctx)
	}
	if err := cmp.Or(f.failure, f.damage); err != nil {
		rd.Err = fmt.Errorf("read group %v: %w", rd.key, err)
	}
	if r.tiles && f.failure == nil {
		rd.Tiles, rd.layered = f.tiles.Show(rd.on).Patches(), f.tiles.Layered()
	}
	if ground.Holds(rd.key) {
		rd.Reaching = anchorChunks(f.catalog.Grid, rd.key, f.authored.Anchors)
	}
	inMemory := make(map[worlditem.ID]bool, len(rd.Items))
	for i := range rd.Items {
		inMemory[rd.Items[i].ID] = true
	}
	chosen := slices.DeleteFunc(f.items, func(a live.Arrival) bool { return inMemory[a.ID] || a.Kind == record.SwitchKind || !r.items(a.Kind) })
	rd.Items = slices.Grow(rd.Items, len(chosen))
	for i := range chosen {
		rd.Items = append(rd.Items, chosen[i].StackItem)
	}
	return true
}

// hides reports whether the content layers hide an item.
func (rd *read) hides(s worlditem.StackItem) bool {
	when := condition.Of(s.Props)
	rd.layered = rd.layered || when != ""
	return !rd.on.Meets(when)
}

func withoutItems(g authority.Grant) authority.Grant {
	return authority.Grant{Read: func(ctx context.Context, _ []worlditem.ID) (authority.Saved, error) {
		saved, err := g.Read(ctx, nil)
		saved.Items, saved.Actions = nil, nil
		return saved, err
	}}
}

// peek asks the authority for a group whose authored content has been read.
func (l *Loader) peek(rd *read) {
	s, f := &l.readers, rd.fetch
	s.working--
	if !rd.current() {
		return
	}
	s.peeking = append(s.peeking, rd)
	l.cfg.Leases.Peek(seam.Peek{Group: rd.key, Authored: f.ids, Items: rd.reader.items != nil}, func(grant authority.Grant) {
		if i := slices.Index(s.peeking, rd); i >= 0 && rd.fetch == f {
			s.peeking = slices.Delete(s.peeking, i, i+1)
			f.grant = grant
			l.runRead(rd)
		}
	})
}

func (l *Loader) finishRead(rd *read, deliver func(), panicked error) {
	l.readers.working--
	rd.fetch, rd.Reading, rd.delivered = nil, Reading{}, true
	switch {
	case panicked != nil:
		l.cfg.Log.Fail(fmt.Errorf("the world has stopped on the reading of group %v: %w", rd.key, panicked))
	case rd.current():
		deliver()
		if rd.outdated {
			rd.reader.outdate(rd.key)
		}
	}
}
