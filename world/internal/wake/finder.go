package wake

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// maxSearches bounds the items that are sought at once for far actions. The rest wait their turn.
	maxSearches = 256
	// maxLookups is how often the profile is asked about an item that keeps moving.
	maxLookups = 8
	// linger is the frames for which a search keeps its groups after it was last wanted.
	linger = 30
	// maxRemembered bounds the items whose groups are remembered.
	maxRemembered = 1 << 14
)

// Loads tells how the loading of groups has gone, as load.Loader does.
type Loads interface {
	Loading(*live.Group) bool
	Err(*live.Group) error
	// Search asks the Source which chunk has an item. The answer is zero if none has.
	Search(id worlditem.ID, answer func(wigroup.Key, error))
}

// Roads has the parked travellers, as road.Road does.
type Roads interface {
	Keeping() bool
	Lend(id worlditem.ID, in journal.Found) *live.Item
}

// Config is what a Finder needs.
type Config struct {
	Items   *live.Table
	Scripts *behaviour.Runner
	Clock   *live.Clock
	Log     *event.Log
	Loads   Loads
	Roads   Roads
	// Lookup asks the profile where an item is.
	Lookup func(worlditem.ID, func(journal.Found))
	// Leased reports whether another peer has a group, and Players returns the other peers' players.
	Leased  func(wigroup.Key) bool
	Players func() []string
}

// Finder loads what it takes to reach an item. It tries the group where the item was last
// found, then those that it is given, then the profile's index, and last the Source.
type Finder struct {
	cfg      Config
	searches map[worlditem.ID]*search
	order    []*search // oldest first
	lastSeen map[worlditem.ID]wigroup.Key
}

type search struct {
	id       worlditem.ID
	reason   string
	wantedAt int64 // the frame
	stepping bool

	guesses []wigroup.Key
	hasVia  bool
	tried   []*approach // the last is the one in hand
	holder  worlditem.Handle

	asking   bool
	lookups  int
	askedAt  int64         // the tick
	saved    journal.Found // what the profile said last
	searched bool          // the Source has been
	err      error
}

// NewFinder returns one that seeks nothing.
func NewFinder(cfg Config) *Finder {
	return &Finder{cfg: cfg, searches: make(map[worlditem.ID]*search), lastSeen: make(map[worlditem.ID]wigroup.Key)}
}

// Find implements behaviour.Finder.
func (f *Finder) Find(id worlditem.ID, via []wigroup.Key) behaviour.Found {
	if len(f.order) >= maxSearches && f.searches[id] == nil && f.cfg.Items.Find(id) == nil {
		return behaviour.Found{Searching: true, NextTick: true}
	}
	return f.find(id, via, "")
}

func (f *Finder) find(id worlditem.ID, via []wigroup.Key, reason string) behaviour.Found {
	s := f.searches[id]
	if s != nil {
		s.wantedAt = f.cfg.Clock.Frame
	}
	if f.isLive(id) {
		return behaviour.Found{}
	}
	if s == nil {
		s = f.begin(id, reason)
	}
	if !s.hasVia && len(via) > 0 {
		s.guesses, s.hasVia = append(s.guesses, via...), true
	}
	if s.stepping { // what is remembered is out of date, or mirrors lag
		return behaviour.Found{Err: fmt.Errorf("item %v: %w", id, fault.ErrCycle)}
	}
	s.stepping = true
	defer func() { s.stepping = false }()
	return f.step(s)
}

// isLive makes a parked traveller live, too.
func (f *Finder) isLive(id worlditem.ID) bool {
	f.cfg.Roads.Lend(id, journal.Found{})
	it := f.cfg.Items.Find(id)
	return it != nil && (it.Awake() || it.Dormant())
}

func (f *Finder) begin(id worlditem.ID, reason string) *search {
	if reason == "" {
		reason = fmt.Sprintf("an action is posted to item %v", id)
	}
	s := &search{id: id, reason: reason, wantedAt: f.cfg.Clock.Frame}
	if key, ok := f.lastSeen[id]; ok {
		s.guesses = append(s.guesses, key)
	}
	f.searches[id], f.order = s, append(f.order, s)
	return s
}

func (f *Finder) step(s *search) behaviour.Found {
	for s.err == nil && !s.asking {
		if it := f.cfg.Items.Find(s.id); it != nil { // it may be yet to wake
			return behaviour.Found{Searching: !it.Awake() && !it.Dormant()}
		}
		if holder := f.cfg.Items.Resolve(s.holder); holder != nil && holder.Awake() && !holder.Mirror() && f.cfg.Items.Holds(holder, s.id) {
			return behaviour.Found{Holder: holder}
		}
		if found, ok := f.look(s); ok {
			return found
		}
		switch {
		case len(s.guesses) > 0:
			s.tried = append(s.tried, &approach{key: s.guesses[0], reason: s.reason})
			s.guesses = s.guesses[1:]
		case s.lookups == maxLookups:
			s.err = fmt.Errorf("item %v is %w: it keeps moving, or its record is damaged", s.id, fault.ErrNotFound)
		case s.lookups > 0 && s.askedAt == f.cfg.Clock.Tick: // it may be in an action
			return behaviour.Found{Searching: true, NextTick: true}
		default:
			f.lookUp(s)
		}
	}
	return behaviour.Found{Searching: s.err == nil, Err: s.err}
}

// look reports whether the group in hand gives an answer, if only that it is still loading.
func (f *Finder) look(s *search) (found behaviour.Found, ok bool) {
	if s.saved.Group.Class == wigroup.Road {
		if !f.cfg.Roads.Keeping() {
			return behaviour.Found{Elsewhere: s.saved.Group}, true
		}
		if holder := f.cfg.Roads.Lend(s.id, s.saved); holder != nil && f.cfg.Items.Holds(holder, s.id) {
			s.holder = holder.Handle()
			return behaviour.Found{Holder: holder}, true
		}
	}
	if len(s.tried) == 0 {
		return found, false
	}
	a := s.tried[len(s.tried)-1]
	if !a.step(f) {
		return behaviour.Found{Searching: true, NextTick: a.nextTick}, true
	}
	g, sure := a.group(f), a.key == s.saved.Group
	switch {
	case g == nil && sure:
		return behaviour.Found{Elsewhere: a.elsewhere, Err: a.err}, true
	case g == nil:
		return found, false
	case !g.Owned:
		return behaviour.Found{Elsewhere: a.key}, sure
	}
	for _, h := range g.Items() {
		if it := f.cfg.Items.Resolve(h); !it.Mirror() && f.cfg.Items.Holds(it, s.id) {
			if it.Dormant() {
				return behaviour.Found{Err: fmt.Errorf("item %v is %w: a content layer hides what holds it", s.id, fault.ErrNotLoaded)}, true
			}
			s.holder = h
			return behaviour.Found{Holder: it}, true
		}
	}
	return found, false
}

func (f *Finder) lookUp(s *search) {
	s.asking, s.askedAt = true, f.cfg.Clock.Tick
	s.lookups++
	f.cfg.Lookup(s.id, func(saved journal.Found) {
		s.asking, s.saved = false, journal.Found{Place: saved.Place}
		switch {
		case saved.Err != nil:
			s.err = saved.Err
		case saved.Fate == record.Kept && saved.Group.Class == wigroup.Road:
		case saved.Fate == record.Kept:
			s.guesses = append(s.guesses, saved.Group)
		case saved.Fate != 0:
			s.err = fmt.Errorf("item %v is %w", s.id, fault.ErrGone)
		case !s.id.Authored():
			s.err = fmt.Errorf("item %v is %w: the profile does not track it", s.id, fault.ErrNotFound)
		case s.searched:
			s.err = errUntouched(s.id)
		default:
			f.searchSource(s)
		}
	})
}

func (f *Finder) searchSource(s *search) {
	s.asking, s.searched = true, true
	f.cfg.Loads.Search(s.id, func(key wigroup.Key, err error) {
		s.asking, s.err = false, err
		if !key.IsZero() {
			s.guesses = append(s.guesses, key)
		} else if err == nil {
			s.err = errUntouched(s.id)
		}
	})
}

func errUntouched(id worlditem.ID) error {
	return fmt.Errorf("item %v is %w: play has not touched it, and it is neither at its address nor on the ground of an Area", id, fault.ErrNotFound)
}

// EndTick forgets the searches that have failed, whose actions have had their answers.
func (f *Finder) EndTick() {
	if len(f.order) > 0 {
		f.drop(func(s *search) bool { return s.err != nil })
	}
}

// EndFrame lets go of the groups that are no longer wanted.
func (f *Finder) EndFrame() {
	if len(f.order) == 0 {
		return
	}
	oldest := f.cfg.Clock.Frame - linger
	if len(f.order) >= maxSearches/2 {
		oldest = f.cfg.Clock.Frame
	}
	f.drop(func(s *search) bool { return s.wantedAt < oldest })
}

// Reset forgets every search.
func (f *Finder) Reset() { f.drop(func(*search) bool { return true }) }

func (f *Finder) drop(over func(*search) bool) {
	f.order = slices.DeleteFunc(f.order, func(s *search) bool {
		if !over(s) {
			return false
		}
		f.remember(s)
		for _, a := range s.tried {
			a.release()
		}
		delete(f.searches, s.id)
		return true
	})
}

// remember notes the groups that lead to an item, which spares the next search a commit.
func (f *Finder) remember(s *search) {
	if len(f.lastSeen) >= maxRemembered {
		clear(f.lastSeen)
	}
	delete(f.lastSeen, s.id)
	id, it := s.id, f.cfg.Items.Find(s.id)
	if it == nil {
		it = f.cfg.Items.Resolve(s.holder)
	}
	for depth := 0; it != nil && it.Place().Class != wigroup.Road && depth < live.MaxDepth; depth++ {
		f.lastSeen[id] = it.Place()
		id = it.Place().Owner
		it = f.cfg.Items.Find(id)
	}
}
