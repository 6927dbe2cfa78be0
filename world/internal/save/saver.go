// Package save makes each commit the world at one tick, without stopping the world.
//
// A cut only takes the list of changed items, which costs nothing. They are encoded
// over the next frames, and one that is about to change again is copied first.
package save

import (
	"fmt"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/authority"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// Actions are the requests on their way to items, which a commit must hold too.
type Actions interface {
	// SavedIn, given the zero key, reports whether any is in no commit yet.
	SavedIn(wigroup.Key) bool
	// Save adds those to the open changes.
	Save()
}

// Config is what a Saver needs.
type Config struct {
	Items     *live.Table
	Actions   Actions
	Authority authority.Commits
	Clock     *live.Clock
	Log       *event.Log
	// Changes is where the other parts note what has changed since the last cut, besides live items.
	Changes *journal.Batch
	// Header is the one that the first commit builds on.
	Header record.Header
	// OwnerDestroyed is told of an item that has groups in memory, and that a commit has destroyed with its container.
	OwnerDestroyed func(worlditem.ID)
	// Dropped is told of an item that a commit has put on the ground, and whether the world has a newer state of it.
	Dropped func(d journal.Drop, outdated bool)
	// Autosave and MaxBacklog are as world.Config has them.
	Autosave, MaxBacklog int
}

// Saver cuts commits and follows them until they are durable, one at a time.
type Saver struct {
	cfg     Config
	header  record.Header // of the last cut
	phase   phase
	asks    asks // since the last cut
	cutAsks asks
	cut     cut
	cutAt   int64 // the frame

	err      error // of the last attempt
	failures int
	retryAt  int64
	paused   bool
	awaited  bool
	commits  int
}

type phase uint8

const (
	idle phase = iota
	encoding
	committing
	retrying
)

// asks are the requests that a commit answers.
type asks struct {
	receipt  *Receipt
	ids      []worlditem.ID
	answers  []func(journal.Found) // for each of ids
	searches []journal.Search
	results  []func(journal.Found) // for each of searches
}

func (a *asks) questions() int { return len(a.ids) + len(a.searches) }

// Receipt follows a request to save; see world.Receipt.
type Receipt struct {
	done bool
	err  error
}

// Result reports whether the request is finished, and why its last attempt failed.
func (r *Receipt) Result() (done bool, err error) { return r.done, r.err }

// New returns an idle Saver.
func New(cfg Config) *Saver { return &Saver{cfg: cfg, header: cfg.Header, cut: cut{items: cfg.Items}} }

// Save asks for a commit as soon as the one in flight has finished.
func (s *Saver) Save() *Receipt {
	if s.asks.receipt == nil {
		s.asks.receipt = &Receipt{err: s.err}
	}
	return s.asks.receipt
}

// Await is Save for a game that blocks meanwhile, until it calls stop. Poll
// returns the receipt's result, or the error of an attempt that fails from now on.
func (s *Saver) Await() (poll func() (done bool, err error), stop func()) {
	receipt, failures := s.Save(), s.failures
	s.retryAt, s.awaited = 0, true
	return func() (bool, error) {
		if s.failures > failures {
			return false, s.err
		}
		failures = s.failures
		if receipt.done {
			return true, receipt.err
		}
		return false, nil
	}, func() { s.awaited = false }
}

// Lookup has answer told where the profile has an item, after the next commit, which it prompts.
func (s *Saver) Lookup(id worlditem.ID, answer func(journal.Found)) { s.asks.add(id, answer) }

func (a *asks) add(id worlditem.ID, answer func(journal.Found)) {
	a.ids, a.answers = append(a.ids, id), append(a.answers, answer)
}

// Search is Lookup for the items of a kind.
func (s *Saver) Search(q journal.Search, result func(journal.Found)) {
	q.Tick = s.cfg.Clock.Tick
	s.asks.searches, s.asks.results = append(s.asks.searches, q), append(s.asks.results, result)
}

// LookingUp reports whether a Lookup or a Search is about to be answered.
func (s *Saver) LookingUp() bool { return s.err == nil && s.asks.questions()+s.cutAsks.questions() > 0 }

// Commits returns how many have become durable.
func (s *Saver) Commits() int { return s.commits }

// PlayTime returns the time that the profile's ticks stand for.
func (s *Saver) PlayTime() time.Duration {
	return s.header.PlayTime + record.TimeOf(s.cfg.Clock.Tick-s.header.Tick, s.cfg.Clock.Rate)
}

// Unsaved reports whether a crash now would lose something, if only ticks.
func (s *Saver) Unsaved() bool {
	return s.changed() || s.phase != idle || s.asks.receipt != nil || s.cfg.Clock.Tick != s.header.Tick
}

// changed reports whether there is something new since the last cut.
func (s *Saver) changed() bool {
	c := &s.cfg
	return c.Items.Dirty() > 0 || c.Changes.Size() > 0 || c.Actions.SavedIn(wigroup.Key{}) || c.Authority.Queued() > 0
}

// CutIfDue begins a commit, or tries one again. It is called between ticks.
func (s *Saver) CutIfDue() {
	c := &s.cfg
	if s.phase == retrying && c.Clock.Frame >= s.retryAt {
		s.commit()
	}
	if s.phase != idle {
		return
	}
	// Cutting at half the bound keeps a sound store from ever pausing the world.
	due := c.Autosave > 0 && c.Clock.Frame-s.cutAt >= int64(c.Autosave) || s.Backlog() > c.MaxBacklog/2 || c.Authority.Queued() > 0
	if s.asks.receipt == nil && s.asks.questions() == 0 && (!due || !s.changed()) {
		return
	}
	onlyLookups := s.asks.receipt == nil && !s.changed()
	s.phase, s.cutAsks, s.asks = encoding, s.asks, asks{}
	if onlyLookups {
		return
	}
	c.Actions.Save()
	s.followOrphans()
	s.header.PlayTime, s.header.Tick = s.PlayTime(), c.Clock.Tick
	s.header.Commit++
	s.cutAt = c.Clock.Frame
	s.cut.begin(c.Changes, c.Clock.Tick)
	c.Authority.Cut(s.cut.batch)
}

// followOrphans asks whether the commit being cut destroys the owners of groups that are in memory without them.
// Until that is known, the game may take things out of those groups, so they are left for the next commit to delete.
func (s *Saver) followOrphans() {
	c := &s.cfg
	inUse := make(map[wigroup.Key]bool)
	for _, id := range c.Items.TakeOrphans() {
		for key := range c.Items.GroupsOf(id) {
			inUse[key] = true
		}
		s.cutAsks.add(id, func(f journal.Found) {
			if f.Fate == record.Destroyed && c.Items.Find(id) == nil {
				c.OwnerDestroyed(id)
			}
		})
	}
	if len(inUse) > 0 && !s.awaited {
		c.Changes.Spare(func(key wigroup.Key) bool { return inUse[key] })
	}
}

// Step encodes the items of the cut while the budget lasts, and then commits.
func (s *Saver) Step(b *budget.Meter) {
	if s.phase == encoding && s.cut.encode(b) && s.cfg.Log.Err() == nil {
		s.commit()
	}
}

// Unloading keeps the changes of an item that is about to be freed.
func (s *Saver) Unloading(it *live.Item) {
	switch {
	case s.cfg.Items.InCut(it):
		put(s.cfg.Items, it, s.cut.batch, s.cut.tick)
	case it.Changed():
		put(s.cfg.Items, it, s.cfg.Changes, s.cfg.Clock.Tick)
	default:
		s.cut.encodeCopyOf(it) // or its group could load again without it
	}
}

func (s *Saver) commit() {
	s.phase = committing
	s.cfg.Authority.Commit(authority.Commit{Header: s.header, Lookups: s.cutAsks.ids, Searches: s.cutAsks.searches, Awaited: s.awaited}, s.finish)
}

func (s *Saver) finish(o authority.Outcome) {
	if o.Err != nil {
		s.phase, s.err = retrying, fmt.Errorf("save: %w", o.Err)
		s.retryAt = s.cfg.Clock.RetryAt(s.failures)
		s.failures++
		s.cutAsks.receipt.set(false, s.err)
		s.asks.receipt.set(false, s.err)
		s.cfg.Log.Emit(event.Event{Type: event.SaveFailed, Err: s.err})
		return
	}
	if s.cut.batch != nil {
		s.commits++
		s.cfg.Items.Confirm()
		s.cfg.Log.Emit(event.Event{Type: event.Saved})
	}
	s.cutAsks.receipt.set(true, nil)
	s.asks.receipt.set(false, nil)
	answers := slices.Concat(s.cutAsks.answers, s.cutAsks.results)
	s.phase, s.cut.batch, s.cutAsks = idle, nil, asks{}
	s.err, s.failures = nil, 0
	for _, warning := range o.Report.Warnings() {
		s.cfg.Log.Warn(warning)
	}
	for _, d := range o.Report.Dropped {
		s.followDrop(d)
	}
	for i, answer := range answers {
		answer(o.Answers[i])
	}
}

// followDrop brings the world into line with a commit that has put an item on the ground.
func (s *Saver) followDrop(d journal.Drop) {
	id := d.Item.ID()
	// If the world has had the item since the cut, what it has done with it stands.
	outdated := s.cfg.Items.Owned(id) || s.cfg.Changes.Mentions(id)
	if outdated {
		s.cfg.Changes.Remove(d.To, id, journal.Removal{})
	}
	s.cfg.Dropped(d, outdated)
}

func (r *Receipt) set(done bool, err error) {
	if r != nil {
		*r = Receipt{done, err}
	}
}

// Reset forgets all that is not durable, and fails the receipts. Look-ups wait for the next commit.
func (s *Saver) Reset() {
	interrupted := fmt.Errorf("save: %w", fault.ErrInterrupted)
	s.cutAsks.receipt.set(true, interrupted)
	s.asks.receipt.set(true, interrupted)
	lookups := asks{ids: append(s.cutAsks.ids, s.asks.ids...), answers: append(s.cutAsks.answers, s.asks.answers...)}
	lookups.searches, lookups.results = slices.Concat(s.cutAsks.searches, s.asks.searches), slices.Concat(s.cutAsks.results, s.asks.results)
	*s = Saver{cfg: s.cfg, header: s.header, asks: lookups, cut: cut{items: s.cfg.Items}, paused: s.paused, commits: s.commits}
	s.cfg.Changes.Take()
	s.cfg.Authority.Reset()
}

// Backlog returns the bytes of changes that are not yet durable, besides those in live items.
func (s *Saver) Backlog() int {
	const handleSize = 8
	return s.cfg.Changes.Size() + s.cut.batch.Size() + handleSize*s.cfg.Items.Dirty() + s.cfg.Authority.Queued()
}

// PauseIfBehind reports whether streaming must wait for the store, and tells the game when that changes.
func (s *Saver) PauseIfBehind() bool {
	behind := s.Backlog() > s.cfg.MaxBacklog
	if behind && !s.paused {
		s.cfg.Log.Emit(event.Event{Type: event.StreamingPaused, Err: fault.ErrBacklog})
	} else if !behind && s.paused {
		s.cfg.Log.Emit(event.Event{Type: event.StreamingResumed})
	}
	s.paused = behind
	return behind
}

// Paused returns what PauseIfBehind last did.
func (s *Saver) Paused() bool { return s.paused }

// Stuck returns an error if streaming is paused and the store is failing.
func (s *Saver) Stuck() error {
	if s.paused && s.err != nil {
		return fmt.Errorf("%w: %w", fault.ErrBacklog, s.err)
	}
	return nil
}
