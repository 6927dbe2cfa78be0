// Package load fills the groups that are wanted, and empties those that are not.
//
// A group that becomes Loading waits its turn by distance (loader.go). A worker
// reads its authored and saved content (fetch.go), and frames then admit its items
// within their budgets (admit.go). Saved items follow what a patch has changed
// (content.go, recall.go). Package unloader decides what goes; evict.go does it.
// A group can also be read without being loaded (reader.go).
package load

import (
	"context"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/unloader"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/authority"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

// maxLoads bounds the groups that are being read or wait to be admitted. Few keep
// the order fresh and the memory low; many get a crowd of small groups in quickly.
const maxLoads = 64

// consentRetry is the frames that an unloader rests after a refusal.
const consentRetry = 5

// Source returns the authored content of a group. It runs on a worker.
type Source func(ctx context.Context, key wigroup.Key, owner live.Owner) (Authored, error)

// Viewers decide what is urgent.
type Viewers interface {
	// Eyes returns where they are or are jumping to, and the view distance.
	Eyes() ([]worlditem.Pos, float64)
	// WillSee reports whether one, going on as it is, will see a chunk in some ticks.
	WillSee(chunk wigroup.Key, ticks float64) bool
}

// Mirrors deals with the copies of others' items that a load finds in its way.
type Mirrors interface {
	// DropStale removes the mirrors that a group's new content lacks, and may add to that content.
	DropStale(g *live.Group, content []live.Arrival) []live.Arrival
	// Restore is live.Table.Restore for an item that may be live already. It returns the item if that is yet to be woken.
	Restore(a *live.Arrival, g *live.Group) *live.Item
}

// Config is what a Loader needs.
type Config struct {
	Catalog *catalog.Catalog
	Items   *live.Table
	Ground  *ground.Ground
	Scripts *behaviour.Runner
	Actions *behaviour.Actions
	Leases  authority.Leases
	Source  Source
	Viewers Viewers
	Clock   *live.Clock
	Log     *event.Log
	Workers *worker.Pool
	// Changes is watched, once there is a Reader.
	Changes *journal.Batch
	// Areas are where the Source has authored items, and Revision stands for its version.
	Areas    []Area
	Revision uint32
	// Goroutines is how many read at once.
	Goroutines int
}

// Counts are a Loader's totals; see world.Stats.
type Counts struct{ Loaded, Unloaded, Late int }

// Loader takes groups from Loading to Loaded.
type Loader struct {
	// Mirrors must be set before the first load. It is made later, since it uses the Loader.
	Mirrors Mirrors
	// Unloaders take down the groups that are not wanted.
	Unloaders *unloader.Manager

	cfg    Config
	queue  *worker.Queue
	groups map[*wigroup.Group]*status // from when each is first wanted until it has unloaded
	counts Counts

	finder   *finder
	readers  readers
	searches searches
	anchored []*anchored
	recalls  []recall
	recalled map[worlditem.ID]bool

	wanted   []*attempt // not yet started; the most urgent last, when sorted
	sortedAt int64      // the frame, or -1 if some were added since
	turn     int        // where in wanted the next exchange begins
	fetching int
	claiming int
	ready    []*attempt // fetched; the first may be partly admitted
	failed   []*attempt // to be tried again
	spare    arrivalPool
}

// status is how a group's loading has gone.
type status struct {
	*live.Group
	attempt  *attempt // nil unless it is being loaded
	err      error    // why the last one failed
	failures int
	anchored *anchored
	begun    bool // something has been read for it
}

// attempt is one try at filling a group.
type attempt struct {
	group    *status
	urgency  float64 // the lower the sooner
	retryAt  int64
	claiming bool

	fetch    *fetch
	later    []func() // news of the group that came after its grant
	read     bool     // fetch has all its content
	begun    bool
	hasTiles bool
	restored int
	asleep   []live.Newcomer
}

// current reports whether the group still wants this attempt.
func (a *attempt) current() bool { return a.group.attempt == a }

// New returns a Loader for a Table that has no groups yet.
func New(cfg Config) *Loader {
	l := &Loader{cfg: cfg, queue: cfg.Workers.Queue(cfg.Goroutines, maxLoads), groups: make(map[*wigroup.Group]*status)}
	l.finder = newFinder(cfg.Catalog, cfg.Source, cfg.Areas)
	l.finder.revision = cfg.Revision
	l.recalled = make(map[worlditem.ID]bool)
	cfg.Items.Tree().Observe(l.follow)
	l.Unloaders = unloader.NewManager(cfg.Items.Tree(), &evictor{loader: l})
	l.Unloaders.Retry = consentRetry
	return l
}

// follow hears of the tree's changes. It must not change the tree.
func (l *Loader) follow(c wigroup.Change) {
	switch s := l.groups[c.Group]; {
	case c.From == c.To, c.Group.Key().Class == wigroup.Road:
	case c.To == wigroup.Loading:
		s = &status{Group: l.cfg.Items.Group(c.Group.Key())}
		l.groups[c.Group] = s
		l.request(s)
	case c.To == wigroup.Unloading:
		l.abort(s)
		s.err = nil
	case c.To == wigroup.Unloaded:
		delete(l.groups, c.Group)
		if s.begun {
			l.unloaded(s.Group)
		}
	}
}

func (l *Loader) unloaded(g *live.Group) {
	l.cfg.Ground.Remove(g.Key())
	l.cfg.Items.Disown(g)
	g.Peer, g.PeerName = "", ""
	l.cfg.Leases.Release(g.Key())
	l.leaseChanged(g.Key())
	l.counts.Unloaded++
	l.cfg.Log.Emit(event.Event{Type: event.GroupUnloaded, Group: g.Key()})
}

// Reclaim loads a group again if it is a mirror, since its owner may have changed.
func (l *Loader) Reclaim(key wigroup.Key) {
	if g := l.cfg.Items.Group(key); g != nil && g.Present() && !g.Owned && key.Class != wigroup.Road {
		l.request(l.groups[g.Group])
	}
}

// Release gives back the lease of a group that stays in use, and claims it again.
func (l *Loader) Release(g *live.Group) {
	l.cfg.Items.Disown(g)
	l.cfg.Leases.Release(g.Key())
	l.Reclaim(g.Key())
}

// request starts an attempt, in place of any that the group has.
func (l *Loader) request(s *status) {
	l.abort(s)
	s.attempt = &attempt{group: s}
	l.want(s.attempt)
}

func (l *Loader) abort(s *status) {
	if s.attempt != nil && s.attempt.claiming {
		l.claiming--
	}
	s.attempt = nil
}

func (l *Loader) want(a *attempt) {
	l.wanted = append(l.wanted, a)
	l.sortedAt = -1
}

func (l *Loader) attemptOf(g *wigroup.Group) *attempt {
	if s := l.groups[g]; s != nil {
		return s.attempt
	}
	return nil
}

// Loading reports whether a group is being filled, or is to be again.
func (l *Loader) Loading(g *live.Group) bool { return l.attemptOf(g.Group) != nil }

// Reading reports whether a group waits for a worker or a grant.
func (l *Loader) Reading(g *live.Group) bool {
	a := l.attemptOf(g.Group)
	return a != nil && a.fetch != nil && !a.read
}

// Err returns why a group's last load failed, if it did.
func (l *Loader) Err(g *live.Group) error {
	if s := l.groups[g.Group]; s != nil {
		return s.err
	}
	return nil
}

// WhenLoaded runs f on a group that is in use as ours, or else as a mirror. If it is
// being loaded from a grant that f's news came after, f runs once that is done.
func (l *Loader) WhenLoaded(key wigroup.Key, owned bool, f func(*live.Group)) {
	g := l.cfg.Items.Group(key)
	if g == nil {
		return
	}
	switch a := l.attemptOf(g.Group); {
	case a == nil:
		if g.State().Usable() && g.Owned == owned && !g.Void() {
			f(g)
		}
	case a.fetch != nil && a.fetch.granted() && a.fetch.grant.Owned == owned:
		a.later = append(a.later, func() { l.WhenLoaded(key, owned, f) })
	}
}

// Counts returns the totals so far.
func (l *Loader) Counts() Counts { return l.counts }

// Pending counts the loads that have yet to finish.
func (l *Loader) Pending() int { return len(l.wanted) + l.fetching + l.claiming + len(l.ready) }

// Busy reports whether any of them waits for this world and not for a grant.
func (l *Loader) Busy() bool { return l.Pending() > l.claiming }

// CanAdmit reports whether Admit has work.
func (l *Loader) CanAdmit() bool { return len(l.ready) > 0 }

// CanStart reports whether Start has work.
func (l *Loader) CanStart() bool { return len(l.wanted) > 0 && l.fetching+len(l.ready) < maxLoads }

// ChunkAlmostLate reports whether a chunk that waits to be admitted is about to come into view.
func (l *Loader) ChunkAlmostLate() bool {
	const soon = 20 // ticks
	return slices.ContainsFunc(l.ready, func(a *attempt) bool { return l.cfg.Viewers.WillSee(a.group.Key(), soon) })
}
