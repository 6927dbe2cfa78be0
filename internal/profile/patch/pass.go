package patch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/profile/replica"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// batchSize is about how many bytes of changes a pass gathers before it drafts them.
const batchSize = 4 << 20

// pass reads a profile as it was and writes to a draft of it, so that nothing is moved twice.
// It holds the name of every group, and the contents of one.
type pass struct {
	*mover
	header      record.Header
	grid        grid.Grid
	memory      int
	base, draft store.Store
	from, to    *journal.Profile
	batch       *journal.Batch

	groups         []wigroup.Key
	withTiles      []wigroup.Key // the chunks that tile edits have left
	refiled, taken tally
	problems       []Note
}

// run goes through each kind of record that holds positions or pictures.
func (p *pass) run(ctx context.Context) error {
	if err := replica.Recover(ctx, p.base); err != nil && !errors.Is(err, store.ErrReadOnly) {
		return err
	}
	p.prepare(ctx)
	defer p.begin(nil)
	for _, step := range []func(context.Context) error{p.moveGroups, p.landTileEdits} {
		if err := step(ctx); err != nil {
			return err
		}
		if err := p.flush(ctx, 0); err != nil {
			return err
		}
	}
	return nil
}

// flush drafts the batch if it is over a size.
func (p *pass) flush(ctx context.Context, over int) error {
	if p.batch.Size() <= over {
		return nil
	}
	report, err := p.to.Commit(ctx, p.batch, p.header)
	for _, problem := range report.Warnings() {
		p.problems = append(p.problems, tally{}.unplaced(GroupDamaged, problem.Error()))
	}
	p.batch = new(journal.Batch)
	return err
}

// eachGroup visits groups as they were.
func (p *pass) eachGroup(ctx context.Context, keys []wigroup.Key, visit func(*group) error) error {
	for _, key := range keys {
		whole, damage, err := p.from.Whole(ctx, key)
		if errors.Is(damage, record.ErrNewer) {
			err = damage
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := visit(&group{key, whole, damage != nil}); err != nil {
			return err
		}
		if err := p.flush(ctx, cmp.Or(p.memory, batchSize)); err != nil {
			return err
		}
	}
	return nil
}

type group struct {
	key wigroup.Key
	record.Page
	damaged bool
}

// listGroups returns those that a profile has records of.
func listGroups(ctx context.Context, s store.Store) (keys []wigroup.Key, err error) {
	for _, prefix := range [...]string{record.GroupPrefix, record.OverflowPrefix} {
		own := keys
		err := s.Scan(ctx, prefix, func(e store.Entry) error {
			key, ok := record.GroupOf(e.Key)
			if ok && !slices.Contains(keys[max(len(keys)-1, 0):], key) && !slices.Contains(own, key) {
				keys = append(keys, key)
			}
			return nil
		})
		if err != nil && !errors.Is(err, store.ErrDamaged) {
			return nil, err
		}
	}
	return keys, nil
}

func (p *pass) moveGroups(ctx context.Context) (err error) {
	if p.groups, err = listGroups(ctx, p.base); err != nil {
		return err
	}
	return p.eachGroup(ctx, p.groups, func(g *group) error {
		if g.damaged && p.differs() {
			p.problems = append(p.problems, tally{}.unplaced(GroupDamaged, g.key.String()))
		}
		p.liftTileEdits(g)
		return p.moveActions(ctx, g, p.moveItems(g))
	})
}

// moveItems returns where the targets of the group's actions go, if the group has them.
func (p *pass) moveItems(g *group) (targets map[worlditem.ID]wigroup.Key) {
	if len(g.Actions) > 0 {
		targets = make(map[worlditem.ID]wigroup.Key, len(g.Items))
	}
	for _, row := range g.Items {
		var s worlditem.StackItem
		flags, err := p.rewriter.decoder.Decode(row, &s)
		if err != nil || s.Pos.Check() != nil {
			continue // its group reports it when it loads
		}
		was := s
		p.begin(items)
		p.rewriter.item(&s, g.key.Class != wigroup.Shared)
		to := p.groupFor(&s, g.key, was.Pos)
		if targets != nil {
			targets[s.ID] = to
		}
		if to != g.key {
			flags &^= codec.Native
			p.batch.Remove(g.key, s.ID, journal.Removal{Indexed: row.Indexed()})
		}
		if now := codec.AppendItem(nil, &s, flags); to != g.key || !bytes.Equal(now, row) {
			p.batch.Put(to, s.ID, now)
			p.batch.KeepRevision(to, s.ID, g.Revisions[s.ID])
		}
		if !bytes.Equal(s.Origin, was.Origin) {
			p.noteGone(&s, to)
		}
	}
	return targets
}

// groupFor returns the group of an item that has been moved, if at all, from a position in a group.
func (p *pass) groupFor(s *worlditem.StackItem, in wigroup.Key, was worlditem.Pos) wigroup.Key {
	if in.Class != wigroup.Chunk {
		return in
	}
	level := max(in.Level, p.content.LevelOf(s))
	if level != in.Level {
		p.count(&p.refiled)
	} else if s.Pos == was {
		return in
	}
	return p.grid.Key(s.Pos, level)
}

// noteGone tells an item's new home that play has taken it away, so that it is not sent for.
func (p *pass) noteGone(s *worlditem.StackItem, in wigroup.Key) {
	o, _ := origin.Decode(s.Origin)
	if !o.Home.Group.IsZero() || s.Pos == o.Home.Pos && o.Home.Is(in) {
		return
	}
	if home := p.grid.Key(o.Home.Pos, min(o.Home.Level, p.grid.Top())); home != in {
		p.batch.NoteGone(home, s.ID)
	}
}

// moveActions sends each action after its target. They are posted again all together, to keep their order.
func (p *pass) moveActions(ctx context.Context, g *group, targets map[worlditem.ID]wigroup.Key) error {
	moved, groups, changed := slices.Clone(g.Actions), make([]wigroup.Key, len(g.Actions)), false
	for i := range moved {
		a := &moved[i]
		p.begin(actions)
		to, err := p.groupOfTarget(ctx, g.key, a.Target, targets)
		if err != nil {
			return err
		}
		groups[i] = to
		if a.Target.IsZero() {
			a.Args = p.content.Errand(*a, p.tileEdit)
		} else {
			a.Args = p.rewriter.values(a.Args)
		}
		p.begin(nil)
		a.Origin.Group = p.chunk(a.Origin.Group)
		if a.Via, err = p.moveVia(ctx, a); err != nil {
			return err
		}
		changed = changed || to != g.key || !bytes.Equal(a.Append(nil), g.Actions[i].Append(nil))
	}
	for i := 0; i < len(moved) && changed; i++ {
		a := moved[i]
		p.batch.Delivered(g.key, a.ID)
		p.batch.Post(groups[i], a)
		p.batch.KeepRevision(groups[i], a.ID, g.Revisions[a.ID])
	}
	return nil
}

// moveVia returns the groups in which an action is to look for its target.
func (p *pass) moveVia(ctx context.Context, a *record.Action) (via []wigroup.Key, err error) {
	if len(a.Via) == 0 {
		return nil, nil
	}
	via, outermost := slices.Clone(a.Via), a.Target
	if len(via) > 1 {
		outermost = via[1].Owner
	}
	via[0], err = p.groupOfTarget(ctx, via[0], outermost, nil)
	return via, err
}

// groupOfTarget asks the content about a target that play has not touched.
func (p *pass) groupOfTarget(ctx context.Context, in wigroup.Key, target worlditem.ID, saved map[worlditem.ID]wigroup.Key) (wigroup.Key, error) {
	if in.Class != wigroup.Chunk {
		return in, nil
	}
	to, isSaved := saved[target]
	if !isSaved && target.Authored() && p.differs() {
		var err error
		if to, _, err = p.content.Find(ctx, target, p.middleOf(in)); err != nil {
			return in, err
		}
	}
	if to == in {
		return in, nil
	}
	return cmp.Or(to, p.chunk(in)), nil
}

// chunk returns the one that now has the middle of a chunk. Other groups stay as they are.
func (p *pass) chunk(key wigroup.Key) wigroup.Key {
	if key.Class != wigroup.Chunk || p.middleOf(key).Check() != nil {
		return key
	}
	return p.grid.Key(p.pos(p.middleOf(key)), key.Level)
}

func (p *pass) middleOf(chunk wigroup.Key) worlditem.Pos {
	middle := p.grid.Bounds(chunk).Center()
	return worlditem.Pos{Space: chunk.Name, X: middle.X, Y: middle.Y}
}

func (p *pass) report() []Note {
	notes := p.notes()
	if p.refiled != (tally{}) {
		notes = append(notes, p.refiled.note(Refiled, "", "", ""))
	}
	if p.taken != (tally{}) {
		notes = append(notes, p.taken.unplaced(CellTaken, parkedSpace))
	}
	return append(notes, p.problems...)
}
