// Package unloader takes groups down politely: with the consent of every item,
// one depth at a time from the deepest, and so that the unload can be called
// off until the last possible moment.
//
// A Manager watches a wigroup.Tree and keeps one Unloader for each topmost
// group that has been asked to unload. It does no I/O and keeps no clock.
package unloader

import (
	"iter"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Items is how a Manager reaches the items in groups. Its methods may change
// the tree, except as Evict says.
type Items interface {
	// Consent asks each of g's items to prepare to unload, and then whether it
	// is ready. It returns the first refusal, or nil. It is called repeatedly.
	Consent(g *wigroup.Group, b Budget) *Refusal
	// Evict removes items from a group that is Unloading while the budget
	// lasts, at least one, and reports whether none is left.
	Evict(g *wigroup.Group, b Budget) bool
}

// Budget limits one Step. A unit is about the work of handling one item.
type Budget interface {
	Spend(units int)
	Left() bool
}

// Refusal says what keeps an Unloader waiting.
type Refusal struct {
	Group *wigroup.Group
	// Item is zero when the group itself is the cause.
	Item   worlditem.Handle
	Reason string
	// Lasting is set if the group is the cause, and will be until the game has ticked.
	Lasting bool
}

// Counts tell how the Unloaders of a Manager have ended.
type Counts struct {
	Finished  int // its root unloaded
	Cancelled int // its root was needed again
	Merged    int // another Unloader, further up, took over
}

// Manager creates, merges, cancels and steps Unloaders.
type Manager struct {
	// Pause is the number of Steps that an Unloader rests before each depth.
	Pause int
	// Retry is the number of Steps that it rests after a refusal.
	Retry int

	items    Items
	byRoot   map[*wigroup.Group]*Unloader
	queue    []*Unloader      // in order of request; ended ones are swept by Step
	turn     int              // where in queue the next Step begins
	evicting []*wigroup.Group // Unloading; these finish even if their Unloader ends
	changed  []*wigroup.Group
	steps    int
	counts   Counts
}

// NewManager starts to manage a tree, which must have no groups yet.
func NewManager(tree *wigroup.Tree, items Items) *Manager {
	m := &Manager{items: items, byRoot: make(map[*wigroup.Group]*Unloader)}
	tree.Observe(func(c wigroup.Change) { m.changed = append(m.changed, c.Group) })
	return m
}

// Step advances the Unloaders by at most one depth each, while the budget lasts.
// They take turns, so none is starved.
func (m *Manager) Step(b Budget) {
	m.steps++
	m.sync()
	m.sweep()
	m.evict(b)
	for n := len(m.queue); n > 0 && b.Left(); n-- {
		m.turn %= len(m.queue)
		m.queue[m.turn].step(b)
		m.turn++
	}
	m.sync()
}

// Unloaders yields the Unloaders at work, oldest first. The tree must not change meanwhile.
func (m *Manager) Unloaders() iter.Seq[*Unloader] {
	return func(yield func(*Unloader) bool) {
		m.sync()
		for _, u := range m.queue {
			if !u.ended && !yield(u) {
				return
			}
		}
	}
}

// Len returns the number of Unloaders at work.
func (m *Manager) Len() int {
	m.sync()
	return len(m.byRoot)
}

// For returns the Unloader in charge of g, or nil.
func (m *Manager) For(g *wigroup.Group) *Unloader {
	m.sync()
	return m.covering(g)
}

// Counts returns the totals so far.
func (m *Manager) Counts() Counts {
	m.sync()
	return m.counts
}

// Busy reports whether a Step could make progress without an item changing its mind.
func (m *Manager) Busy() bool {
	for u := range m.Unloaders() {
		if u.refusal == nil || u.refusal.Item == (worlditem.Handle{}) && !u.refusal.Lasting {
			return true
		}
	}
	return len(m.evicting) > 0
}

func (m *Manager) covering(g *wigroup.Group) *Unloader {
	for ; g != nil && g.Leaving(); g = g.Parent() {
		if u := m.byRoot[g]; u != nil {
			return u
		}
	}
	return nil
}

// sync restores the rule that each topmost leaving group has an Unloader, and
// no other has. A request beneath one is covered by it, and is not forgotten:
// if the group above is rescued, it is topmost again.
func (m *Manager) sync() {
	for _, g := range m.changed {
		u := m.byRoot[g]
		switch needed := needsUnloader(g); {
		case u == nil && needed && g.State() == wigroup.PreparingToUnload:
			u = &Unloader{manager: m, root: g, wake: m.steps + m.Pause + 1}
			m.byRoot[g] = u
			m.queue = append(m.queue, u)
		case u != nil && !needed:
			m.end(u)
		}
	}
	clear(m.changed)
	m.changed = m.changed[:0]
}

func needsUnloader(g *wigroup.Group) bool {
	if parent := g.Parent(); !g.Leaving() || parent != nil && parent.Leaving() {
		return false
	}
	return g.State() == wigroup.PreparingToUnload || g.State() == wigroup.Unloading
}

func (m *Manager) end(u *Unloader) {
	u.ended = true
	delete(m.byRoot, u.root)
	switch {
	case u.rootUnloading:
		m.counts.Finished++
	case u.root.Leaving():
		m.counts.Merged++
	default:
		m.counts.Cancelled++
	}
}

// sweep drops the ended Unloaders, keeping the turn where it was. It waits until
// they are half the queue: a sweep in every Step could take all of a short budget.
func (m *Manager) sweep() {
	if len(m.queue) <= 2*len(m.byRoot) {
		return
	}
	for _, u := range m.queue[:min(m.turn, len(m.queue))] {
		if u.ended {
			m.turn--
		}
	}
	m.queue = slices.DeleteFunc(m.queue, func(u *Unloader) bool { return u.ended })
}

// evict empties the groups that are past the point of no return.
func (m *Manager) evict(b Budget) {
	for len(m.evicting) > 0 && b.Left() {
		g := m.evicting[0]
		if !m.items.Evict(g, b) {
			return
		}
		m.evicting = slices.Delete(m.evicting, 0, 1)
		g.FinishUnloading()
		b.Spend(1)
	}
}
