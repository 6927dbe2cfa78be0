// Package find searches for items without loading them. A worker asks the Source which it has,
// and the profile then says which of those are untouched, and where the saved ones are. A search
// for the nearest does that in ever wider circles.
package find

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/internal/worker"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// MaxResults bounds what one search finds.
	MaxResults = 1 << 14
	// MaxSearches bounds those that are under way.
	MaxSearches = 1 << 10
	// maxAuthored bounds the items of the Source that one search considers.
	maxAuthored = 4 * MaxResults
	// doublings is how often a circle grows before the profile is asked, which may have nearer items.
	doublings = 4
)

// ErrTooMany reports a search that is too wide.
var ErrTooMany = fmt.Errorf("there are over %d items; search a smaller area", MaxResults)

// Authored is an item as the Source has it.
type Authored struct {
	journal.Hit
	// Owners are the items in whose child groups it lies.
	Owners []worlditem.ID
	// When is its condition on the content layers.
	When string
}

// Config is what a Finder needs.
type Config struct {
	// Source returns at least the items of a kind that stand in an area. It runs on a worker.
	Source func(ctx context.Context, kind, space string, area worlditem.Rect) ([]Authored, error)
	// Ask has the profile answer after the next commit.
	Ask     func(journal.Search, func(journal.Found))
	Workers *worker.Pool
	// Findable has every name of each kind that may be searched for, and FirstRadius is that of the smallest circle.
	Findable    []string
	FirstRadius float64
}

// Query says what to find.
type Query struct {
	// Names are the kind's, and then its former ones.
	Names []string
	Near  worlditem.Pos
	// Either the Most nearest Within a distance are wanted, or if Most is 0 all that are in the Area.
	Most   int
	Within float64
	Area   worlditem.Rect
	// Layers are the content layers that are on.
	Layers []string
}

// Finder runs searches.
type Finder struct {
	cfg     Config
	queue   *worker.Queue // nil until the first
	pending int
	working int
}

// New returns an idle Finder.
func New(cfg Config) *Finder { return &Finder{cfg: cfg} }

// Working reports whether a search waits for a worker.
func (f *Finder) Working() bool { return f.working > 0 }

// search is one Query under way. One goroutine has it at a time.
type search struct {
	Query
	done     func([]journal.Hit, error)
	radius   float64
	wanted   int // how many authored items the circle should have
	authored []Authored
}

// Start begins a search. Done is given its hits, nearest first, on the world's goroutine.
func (f *Finder) Start(q Query, done func([]journal.Hit, error)) {
	if f.pending == MaxSearches {
		done(nil, fmt.Errorf("%d searches are under way already", MaxSearches))
		return
	}
	if f.queue == nil {
		f.queue = f.cfg.Workers.Queue(1, MaxSearches)
	}
	f.pending++
	f.widen(&search{Query: q, radius: f.cfg.FirstRadius / 2, wanted: q.Most, done: func(hits []journal.Hit, err error) {
		f.pending--
		done(hits, err)
	}})
}

// work runs a step on the worker, and then what it returns on the world's goroutine.
func (f *Finder) work(step func(context.Context) func()) {
	f.working++
	f.queue.Start(func(ctx context.Context) func() {
		next := step(ctx)
		return func() {
			f.working--
			next()
		}
	})
}

// widen begins a round.
func (f *Finder) widen(s *search) {
	f.work(func(ctx context.Context) func() {
		if err := worker.Guard(func() error { return f.gather(ctx, s) }); err != nil {
			return func() { s.done(nil, err) }
		}
		ask := journal.Search{Names: s.Names, Findable: f.cfg.Findable, Near: s.Near, Area: s.Area, Most: s.Most, Layers: s.Layers}
		if s.Most == 0 {
			ask.Most = MaxResults + 1
		}
		for _, a := range s.authored {
			ask.Authored = append(append(ask.Authored, a.ID), a.Owners...)
		}
		return func() {
			f.cfg.Ask(ask, func(answer journal.Found) { f.combine(s, len(ask.Authored), answer) })
		}
	})
}

// gather finds the authored items of the area, or of a circle that is wide enough to have some.
func (f *Finder) gather(ctx context.Context, s *search) (err error) {
	for range doublings {
		if s.Most > 0 {
			s.radius = min(2*s.radius, s.Within)
			s.Area = worlditem.Rect{Min: s.Near.Vec(), Max: s.Near.Vec()}.Grow(s.radius + 1)
		}
		if s.authored, err = f.cfg.Source(ctx, s.Names[0], s.Near.Space, s.Area); err != nil {
			return err
		}
		seen, on := make(map[worlditem.ID]bool), condition.Set(s.Layers)
		s.authored = slices.DeleteFunc(s.authored, func(a Authored) bool {
			twice := seen[a.ID]
			seen[a.ID] = true
			return twice || !s.covers(a.Pos) || !on.Meets(a.When)
		})
		if len(s.authored) > maxAuthored {
			return ErrTooMany
		}
		if s.last() || len(s.authored) >= s.wanted {
			break
		}
	}
	return nil
}

func (s *search) last() bool { return s.Most == 0 || s.radius == s.Within }

func (s *search) covers(pos worlditem.Pos) bool {
	if s.Most > 0 {
		return pos.Dist(s.Near) <= s.radius
	}
	return pos.Space == s.Near.Space && s.Area.Contains(pos.Vec())
}

// combine ends a round, in which the profile was asked for the fates of so many items.
func (f *Finder) combine(s *search, asked int, answer journal.Found) {
	if answer.Hits == nil || len(answer.Hits.Fates) != asked {
		s.done(nil, errors.Join(errors.New("the profile could not be searched"), answer.Err))
		return
	}
	f.work(func(context.Context) func() {
		hits := slices.DeleteFunc(answer.Hits.Saved, func(h journal.Hit) bool { return !s.covers(h.Pos) })
		fates := answer.Hits.Fates
		for _, a := range s.authored {
			own, owners := fates[0], fates[1:1+len(a.Owners)]
			fates = fates[1+len(a.Owners):]
			if own == 0 && !slices.ContainsFunc(owners, func(fate record.Fate) bool { return fate != 0 && fate != record.Kept }) {
				hits = append(hits, a.Hit)
			}
		}
		switch {
		case s.Most == 0 && len(hits) > MaxResults:
			return func() { s.done(nil, ErrTooMany) }
		case s.Most == 0:
			s.Most = len(hits)
		case len(hits) < s.Most && !s.last():
			s.wanted = len(s.authored) + s.Most - len(hits)
			return func() { f.widen(s) }
		}
		hits = journal.Nearest(hits, s.Near, s.Most)
		return func() { s.done(hits, answer.Err) }
	})
}
