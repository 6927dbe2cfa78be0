package inspect

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Checked counts what Check could read.
type Checked struct {
	Groups    int `json:"groups"`
	Items     int `json:"items"`
	IndexRows int `json:"indexRows"`
}

// Check reads everything, and notes in Problems whatever is damaged or inconsistent.
func (p *Profile) Check(ctx context.Context) (Checked, error) {
	return p.check(ctx, orphanConsumed, func(*idTable) error { return nil })
}

// consumedRule says what to make of a child group whose owner is consumed. A running game
// may yet put such an owner back, but nothing in the profile can.
type consumedRule bool

const (
	keepConsumed   consumedRule = false
	orphanConsumed consumedRule = true
)

// check calls beforeIndex once it has read the groups.
func (p *Profile) check(ctx context.Context, rule consumedRule, beforeIndex func(*idTable) error) (n Checked, err error) {
	if _, _, err := p.Header(ctx); err != nil {
		return n, err
	}
	damaged := make(map[wigroup.Key]bool)
	c, err := p.buildIDTable(ctx, func(g *group) error {
		n.Groups++
		if g.damaged {
			damaged[g.key] = true
		}
		for _, a := range g.Actions {
			p.checkAction(g, a)
		}
		return p.itemsOf(g, func(*Item) error {
			n.Items++
			return nil
		})
	})
	if err == nil {
		err = beforeIndex(c)
	}
	if err != nil {
		return n, err
	}
	owners := c.owners()
	err = p.eachID(ctx, c, func(s idUses) {
		if s.row.Fate != 0 {
			n.IndexRows++
		}
		owners.note(s)
		p.checkID(c, s, damaged[s.row.Group])
	})
	if err != nil {
		return n, err
	}
	orphans, err := p.orphans(ctx, c, owners, rule)
	if err != nil {
		return n, err
	}
	for _, orphan := range orphans {
		p.Problems.Add(orphan)
	}
	if err := p.checkSchedule(ctx, c, damaged); err != nil {
		return n, err
	}
	if _, err := p.leftovers(ctx); err != nil {
		return n, err
	}
	return n, p.eachOther(ctx, func(store.Entry) error { return nil })
}

func (p *Profile) checkID(c *idTable, s idUses, inDamagedGroup bool) {
	problem := func(class Class, group wigroup.Key, format string, args ...any) {
		p.Problems.Add(Problem{class, group, s.id, fmt.Sprintf(format, args...)})
	}
	switch {
	case len(s.items) > 1:
		for _, m := range s.items[1:] {
			problem(Doubled, c.group(m.group), "it is also %s", describePlace(c.place(s.items[0])))
		}
	case s.rowDamaged:
	case len(s.items) == 1:
		m := s.items[0]
		if place := c.place(m); s.row != place && (m.role == indexedItem || s.row.Fate != 0) {
			problem(Misfiled, place.Group, "the index says that it is %s", describePlace(s.row))
		}
	case s.row.Fate == record.Kept && !inDamagedGroup:
		problem(Missing, s.row.Group, "the index lists it, but the record does not")
	case s.row.Fate == 0:
		problem(Misfiled, c.group(s.gone[0].group), "it has left, but the index does not say what became of it")
	}
}

func describePlace(p record.Place) string {
	switch {
	case p.Fate == 0:
		return "not saved"
	case p.Fate != record.Kept:
		return tombstone(p.Fate)
	case p.Holder.IsZero():
		return fmt.Sprintf("in %v", p.Group)
	}
	return fmt.Sprintf("held by %v in %v", p.Holder, p.Group)
}

// owners has what the index says of each item that has a saved child group.
type owners map[worlditem.ID]record.Fate

func (c *idTable) owners() owners {
	o := make(owners)
	for i := range c.groups.count {
		if key := c.group(i); key.Class == wigroup.Child {
			o[key.Owner] = 0
		}
	}
	return o
}

func (o owners) note(s idUses) {
	if _, owns := o[s.id]; owns {
		o[s.id] = s.row.Fate
	}
}

// orphans returns a problem for each child group whose owner is no more, and
// for one group of each ring of groups that lie within each other.
func (c *idTable) orphans(o owners, rule consumedRule) (problems []Problem) {
	climbedFrom := make([]uint32, c.groups.count)
	for i := range c.groups.count {
		key := c.group(i)
		if key.Class != wigroup.Child {
			continue
		}
		switch _, saved := c.find(key.Owner); {
		case saved:
		case o[key.Owner] == record.Destroyed:
			problems = append(problems, Problem{Class: Orphan, Group: key, Text: "its owner was destroyed"})
		case o[key.Owner] == record.Consumed && rule == orphanConsumed:
			problems = append(problems, Problem{Class: Orphan, Group: key, Text: "its owner was taken, and is kept nowhere"})
		case o[key.Owner] == 0 && !key.Owner.Authored():
			problems = append(problems, Problem{Class: Orphan, Group: key, Text: "its owner is not in the profile"})
		}
		for at := i; key.Class == wigroup.Child && climbedFrom[at] == 0; {
			climbedFrom[at] = i + 1
			owner, saved := c.find(key.Owner)
			if !saved {
				break
			}
			at, key = owner.group, c.group(owner.group)
			if climbedFrom[at] == i+1 {
				problems = append(problems, Problem{Class: Orphan, Group: key, Text: "its owner lies within it"})
			}
		}
	}
	return problems
}
