package inspect

import (
	"context"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
)

// doomed returns the groups that the game's next commit will delete, since their owners were
// destroyed while they were in use. A list that is damaged is noted in Problems, and is not sound.
func (p *Profile) doomed(ctx context.Context) (groups []wigroup.Key, sound bool, err error) {
	entries, err := p.store.Read(ctx, []string{record.DoomedKey})
	if err != nil {
		return nil, false, err
	}
	groups, damage := p.framer.OpenDoomed(entries[0])
	if damage != nil {
		p.Problems.Add(Problem{Class: Damage, Text: "the list of doomed groups: " + damage.Error()})
	}
	return groups, damage == nil, nil
}

// orphans is idTable.orphans without the doomed groups, which are no fault.
func (p *Profile) orphans(ctx context.Context, c *idTable, o owners, rule consumedRule) ([]Problem, error) {
	groups, _, err := p.doomed(ctx)
	doomed := make(map[wigroup.Key]bool, len(groups))
	for _, key := range groups {
		doomed[key] = o[key.Owner] == record.Destroyed
	}
	return slices.DeleteFunc(c.orphans(o, rule), func(orphan Problem) bool { return doomed[orphan.Group] }), err
}

func (p *Profile) doomedLines(ctx context.Context, l *lineVisitor) error {
	groups, _, err := p.doomed(ctx)
	for _, key := range groups {
		l.emit(lineDoomed, key.String(), object{"type", lineDoomed, "in", key.String()})
	}
	return err
}

func (w *writer) doomed(groups []wigroup.Key) {
	if len(groups) > 0 {
		w.put(record.DoomedKey, pack.Marshal(groups))
	}
}
