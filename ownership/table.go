// Package ownership decides who owns which group. It is the host's table of
// leases, as a state machine with no I/O and no clock.
//
// The first peer to claim a group gets its lease, and alone may write to it.
// Later ones are its visitors. A lease ends with the commit that releases it, or
// with its holder's epoch, and then passes to the host if that is visiting, or else
// to the oldest visitor. A child group's lease is independent of its parent's.
//
// The caller must make each commit durable before it tells anyone of the
// handovers that follow it.
package ownership

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
)

// Epoch names one peer's time in a session. A peer that returns gets a new one, so that
// nothing it sent before can count. The zero Epoch is nobody.
type Epoch uint64

// Why a commit is refused, to be tested with [errors.Is].
var (
	// ErrEnded reports an epoch that has ended, or never began.
	ErrEnded = errors.New("the epoch has ended")
	// ErrOutOfOrder reports a number that repeats an accepted commit, or skips one.
	ErrOutOfOrder = errors.New("the commit is out of order")
	// ErrNotOwner reports a write to a group whose lease the epoch lacks.
	ErrNotOwner = errors.New("the peer does not own the group")
)

// Table is every lease and visit. The zero Table is empty and ready to use. It is
// for one goroutine, and the same calls always give the same results in the same order.
type Table struct {
	last   Epoch
	host   Epoch // the host's own, while it has one
	epochs map[Epoch]*epochState
	groups map[wigroup.Key]*lease
}

type epochState struct {
	host    bool
	commits uint64
	claims  uint64
	groups  map[wigroup.Key]uint64 // with the order in which it claimed them
}

type lease struct {
	owner     Epoch
	preferred Epoch
	visitors  []visitor // oldest first
}

type visitor struct {
	epoch  Epoch
	mayOwn bool
}

// Handover is a change of owner that others must hear of.
type Handover struct {
	// Group is the one whose lease has changed hands.
	Group wigroup.Key
	// To is the new owner, or zero if no visitor may take the lease.
	To Epoch
	// Tell are the peers that must claim the group again, to load its latest state:
	// those that were visiting it, oldest first.
	Tell []Epoch
}

// Begin starts an epoch, which is never reused. The host's is first in line for leases that come free.
func (t *Table) Begin(host bool) Epoch {
	if t.epochs == nil {
		t.epochs, t.groups = make(map[Epoch]*epochState), make(map[wigroup.Key]*lease)
	}
	t.last++
	if host {
		t.host = t.last
	}
	t.epochs[t.last] = &epochState{host: host, groups: make(map[wigroup.Key]uint64)}
	return t.last
}

// End revokes all of an epoch's leases, and ends its visits. It returns a handover
// for each lease that had visitors. Ending an epoch twice does nothing.
func (t *Table) End(e Epoch) []Handover {
	s := t.epochs[e]
	if s == nil {
		return nil
	}
	keys := slices.SortedFunc(maps.Keys(s.groups), func(a, b wigroup.Key) int { return cmp.Compare(s.groups[a], s.groups[b]) })
	handovers := t.release(e, keys)
	delete(t.epochs, e)
	if t.host == e {
		t.host = 0
	}
	return handovers
}

// Claim asks for a group, and returns its owner: e itself if it was free. Claiming
// again changes nothing. The handover is for the visitors of a group that had no owner.
// An epoch that has ended gets zero, and claims nothing.
func (t *Table) Claim(e Epoch, key wigroup.Key) (owner Epoch, handovers []Handover) {
	l := t.addVisitor(e, key, true)
	if l == nil {
		return 0, nil
	}
	if l.owner == 0 {
		l.remove(e)
		l.owner = e
		if len(l.visitors) > 0 {
			handovers = []Handover{{key, e, l.visitorEpochs()}}
		}
	}
	return l.owner, handovers
}

// Visit is Claim for a peer that must never own the group, such as another player's.
// It returns zero if the group has no owner. Until it releases the group, a visitor's
// first call decides whether it can inherit.
func (t *Table) Visit(e Epoch, key wigroup.Key) (owner Epoch) {
	if l := t.addVisitor(e, key, false); l != nil {
		return l.owner
	}
	return 0
}

// Prefer puts a visitor of a group first in line for its lease, in place of any that was.
func (t *Table) Prefer(e Epoch, key wigroup.Key) {
	if l := t.groups[key]; l != nil && slices.Contains(l.visitors, visitor{e, true}) {
		l.preferred = e
	}
}

func (t *Table) addVisitor(e Epoch, key wigroup.Key, heir bool) *lease {
	s := t.epochs[e]
	if s == nil {
		return nil
	}
	l := t.groups[key]
	if l == nil {
		l = new(lease)
		t.groups[key] = l
	}
	if _, ok := s.groups[key]; !ok {
		s.claims++
		s.groups[key], l.visitors = s.claims, append(l.visitors, visitor{e, heir})
	}
	return l
}

// Commit accepts the epoch's next commit, numbered from 1, if it writes only to
// groups that the epoch owns. It then ends the leases and visits that it releases.
// A refused commit changes nothing.
func (t *Table) Commit(e Epoch, number uint64, writes, releases []wigroup.Key) ([]Handover, error) {
	s := t.epochs[e]
	switch {
	case s == nil:
		return nil, ErrEnded
	case number != s.commits+1:
		return nil, fmt.Errorf("%w: it is number %d, and %d is next", ErrOutOfOrder, number, s.commits+1)
	}
	for _, key := range writes {
		if t.Owner(key) != e {
			return nil, fmt.Errorf("%w %v", ErrNotOwner, key)
		}
	}
	s.commits = number
	return t.release(e, releases), nil
}

func (t *Table) release(e Epoch, keys []wigroup.Key) (handovers []Handover) {
	for _, key := range keys {
		if _, ok := t.epochs[e].groups[key]; !ok {
			continue
		}
		delete(t.epochs[e].groups, key)
		l := t.groups[key]
		l.remove(e)
		if l.owner == e {
			tell := l.visitorEpochs()
			l.owner = t.nextOwner(l)
			l.remove(l.owner)
			if len(tell) > 0 {
				handovers = append(handovers, Handover{key, l.owner, tell})
			}
		}
		if l.owner == 0 && len(l.visitors) == 0 {
			delete(t.groups, key)
		}
	}
	return handovers
}

// nextOwner returns the preferred visitor, or else the host if it is visiting, or else the oldest visitor.
func (t *Table) nextOwner(l *lease) (heir Epoch) {
	if l.preferred != 0 {
		return l.preferred
	}
	for _, v := range l.visitors {
		if v.mayOwn && (heir == 0 || t.epochs[v.epoch].host) {
			heir = v.epoch
		}
	}
	return heir
}

// Owner returns who has a group's lease, or zero. The host has every road, without claiming it.
func (t *Table) Owner(key wigroup.Key) Epoch {
	if key.Class == wigroup.Road {
		return t.host
	}
	if l := t.groups[key]; l != nil {
		return l.owner
	}
	return 0
}

func (l *lease) remove(e Epoch) {
	if l.preferred == e {
		l.preferred = 0
	}
	l.visitors = slices.DeleteFunc(l.visitors, func(v visitor) bool { return v.epoch == e })
}

func (l *lease) visitorEpochs() (epochs []Epoch) {
	for _, v := range l.visitors {
		epochs = append(epochs, v.epoch)
	}
	return epochs
}
