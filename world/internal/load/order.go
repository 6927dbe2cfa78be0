package load

import (
	"cmp"
	"math"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
)

// sortedAtOnce bounds the wanted loads that one frame looks at.
const sortedAtOnce = 1024

// Start hands the nearest groups to the workers.
func (l *Loader) Start() {
	frame := l.cfg.Clock.Frame
	l.failed = slices.DeleteFunc(l.failed, func(a *attempt) bool {
		if a.current() && a.retryAt <= frame {
			l.request(a.group)
		}
		return !a.current()
	})
	const resortEvery = 8 // frames; viewers move meanwhile
	if len(l.wanted) > sortedAtOnce || l.CanStart() && (l.sortedAt < 0 || frame-l.sortedAt >= resortEvery) {
		l.sortWanted()
	}
	l.feedWorkers()
	if l.cfg.Workers.Inline() {
		l.cfg.Workers.Collect()
	}
}

func (l *Loader) feedWorkers() {
	for l.CanStart() {
		last := len(l.wanted) - 1
		next := l.wanted[last]
		l.wanted[last], l.wanted = nil, l.wanted[:last]
		if next.current() {
			l.startFetch(next)
		}
	}
}

// sortWanted puts the most urgent loads last. Of a long list it sorts only the
// end, and exchanges the least urgent of those for others, in turn.
func (l *Loader) sortWanted() {
	rest := max(len(l.wanted)-sortedAtOnce, 0)
	for i := range min(rest, sortedAtOnce/2) {
		l.turn = (l.turn + 1) % rest
		l.wanted[rest+i], l.wanted[l.turn] = l.wanted[l.turn], l.wanted[rest+i]
	}
	crowded := len(l.wanted) > sortedAtOnce/4
	end := slices.DeleteFunc(l.wanted[rest:], func(a *attempt) bool { return !a.current() || crowded && a.group.skip() })
	for _, a := range end {
		a.urgency = l.urgency(a.group.Group)
	}
	slices.SortStableFunc(end, func(a, b *attempt) int { return cmp.Compare(b.urgency, a.urgency) })
	l.wanted, l.sortedAt = l.wanted[:rest+len(end)], l.cfg.Clock.Frame
}

// skip takes a chunk that is no longer wanted through its states unread, and
// unknown to the game. Otherwise a viewer could want groups faster than they load, for ever.
func (s *status) skip() bool {
	if s.begun || s.Key().Class != wigroup.Chunk || !s.UnloadRequested() || s.HasWaiters() {
		return false
	}
	for range s.Children() {
		return false
	}
	s.FinishLoading()
	s.BeginUnloading()
	s.FinishUnloading()
	return true
}

// urgency is a chunk's distance from the nearest viewer, in units of how far it
// can be seen. Other groups are asked for by something already near.
func (l *Loader) urgency(g *live.Group) float64 {
	key := g.Key()
	if key.Class != wigroup.Chunk {
		return 0
	}
	eyes, viewDistance := l.cfg.Viewers.Eyes()
	nearest := math.Inf(1)
	for _, eye := range eyes {
		if eye.Space == key.Name {
			nearest = min(nearest, g.Limits.Dist(eye.Vec()))
		}
	}
	return nearest / (l.cfg.Catalog.Grid.MaxRadius(key.Level) * viewDistance)
}
