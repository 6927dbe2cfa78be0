package inspect

import (
	"fmt"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// maxProblems bounds the problems that are kept. The rest are only counted.
const maxProblems = 1000

// Class sorts problems.
type Class string

// The classes of problem. Only Check looks for those after Damage.
const (
	// Damage is something that cannot be read.
	Damage Class = "damage"
	// Missing is an item that the index lists, and no record holds.
	Missing Class = "missing"
	// Doubled is an ID that two items have.
	Doubled Class = "doubled"
	// Misfiled is an item whose index row is absent or wrong.
	Misfiled Class = "index"
	// Unscheduled is a wake whose row of the schedule is absent or wrong.
	Unscheduled Class = "schedule"
	// Orphan is a child group that no game can reach.
	Orphan Class = "orphan"
	// Unsaved is an item whose newest state was too large to save.
	Unsaved Class = "unsaved"
)

// Problem is one thing wrong with a profile. Its Group and Item are zero if unknown.
type Problem struct {
	Class Class        `json:"class"`
	Group wigroup.Key  `json:"group,omitzero"`
	Item  worlditem.ID `json:"item,omitzero"`
	Text  string       `json:"text"`
}

func (p Problem) String() string {
	s := p.Text
	if !p.Item.IsZero() {
		s = fmt.Sprintf("item %v: %s", p.Item, s)
	}
	if !p.Group.IsZero() {
		s = fmt.Sprintf("group %v: %s", p.Group, s)
	}
	return s
}

// Problems is a bounded list. The zero value is empty.
type Problems struct {
	// List has the first 1,000, each once.
	List []Problem
	// More counts the times that others were met.
	More int

	listed map[Problem]bool
}

// Add notes a problem, unless it is listed already.
func (ps *Problems) Add(p Problem) {
	switch {
	case ps.listed[p]:
	case len(ps.List) == maxProblems:
		ps.More++
	default:
		if ps.listed == nil {
			ps.listed = make(map[Problem]bool)
		}
		ps.List, ps.listed[p] = append(ps.List, p), true
	}
}

// Count returns how many there are.
func (ps *Problems) Count() int { return len(ps.List) + ps.More }
