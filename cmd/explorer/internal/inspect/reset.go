package inspect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// ErrUntouched reports that a reset would change nothing.
var ErrUntouched = errors.New("the profile has nothing to reset there")

// Area is a rectangle in a space.
type Area struct {
	Space string
	worlditem.Rect
}

// Has reports whether pos lies in the area.
func (a Area) Has(pos worlditem.Pos) bool { return pos.Space == a.Space && a.Contains(pos.Vec()) }

// Undone says what a reset has taken back.
type Undone struct {
	Groups int `json:"groups"`
	// Restored counts the authored items that are as the Source has them again.
	Restored int `json:"restored"`
	// Removed counts the items that were made in play.
	Removed int `json:"removed"`
	Tiles   int `json:"tiles"`
	// Away counts the authored items that stay where they were taken, so as not to be doubled.
	Away int `json:"away"`
}

// Reset takes groups, and an area unless that is nil, back to their authored
// state, along with the child groups of the items that it resets. It refuses a
// profile that is damaged elsewhere, since an item could be there. It takes
// several commits, and is for a copy.
func (p *Profile) Reset(ctx context.Context, groups []wigroup.Key, area *Area) (Undone, error) {
	h, _, err := p.Header(ctx)
	if err != nil {
		return Undone{}, err
	}
	r := reset{
		repairer: repairer{Profile: p, header: forked(h)}, area: area,
		whole: make(map[wigroup.Key]bool), released: make(map[worlditem.ID]bool), children: make(map[worlditem.ID][]wigroup.Key),
		removed: make(map[worlditem.ID]record.Fate),
	}
	if err := r.plan(ctx, groups); err != nil {
		return Undone{}, err
	}
	changed, err := r.clearQueued(ctx)
	if err != nil {
		return Undone{}, err
	}
	for _, problem := range p.Problems.List {
		if !r.whole[problem.Group] {
			return Undone{}, fmt.Errorf("salvage the profile first, since its %w elsewhere: %v", store.ErrDamaged, problem)
		}
	}
	w := p.writer(ctx)
	if err := r.removeAside(ctx, w); err != nil {
		return Undone{}, err
	}
	for _, g := range changed {
		w.rewrite(g)
	}
	for id := range r.released {
		w.place(id, record.Place{})
		w.remove(record.RemovalKey(id))
	}
	for id, fate := range r.removed {
		w.put(record.RemovalKey(id), record.Removal{Fate: fate, Revision: r.header.Revision()}.Encode())
	}
	w.header(r.header)
	if err := w.flush(); err != nil {
		return Undone{}, err
	}
	if err := r.restoreInvariants(ctx, r.released); err != nil {
		return Undone{}, err
	}
	r.undone.Restored = len(r.released)
	return r.undone, nil
}

type reset struct {
	repairer
	area    *Area
	idTable *idTable
	// queue has the groups to look at. Those that are not whole lose what lies in the area.
	queue    []wigroup.Key
	whole    map[wigroup.Key]bool
	children map[worlditem.ID][]wigroup.Key
	released map[worlditem.ID]bool
	// removed has the items made in play that a shared profile must record the removal of.
	removed map[worlditem.ID]record.Fate
	undone  Undone
}

func (r *reset) plan(ctx context.Context, named []wigroup.Key) (err error) {
	covered := make(map[wigroup.Key]bool)
	var touched []wigroup.Key
	r.idTable, err = r.buildIDTable(ctx, func(g *group) error {
		if g.key.Class == wigroup.Child {
			r.children[g.key.Owner] = append(r.children[g.key.Owner], g.key)
		}
		if some, all := r.overlap(g); some || all {
			touched, covered[g.key] = append(touched, g.key), all
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, key := range named {
		r.addWhole(key)
	}
	for _, key := range touched {
		switch {
		case !r.onGround(key):
		case covered[key]:
			r.addWhole(key)
		default:
			r.queue = append(r.queue, key)
		}
	}
	return r.eachPlace(ctx, func(worlditem.ID, record.Place, int) error { return nil })
}

// removeAside deletes what was set aside from the groups that are reset whole.
func (r *reset) removeAside(ctx context.Context, w *writer) error {
	var keys []string
	err := r.scan(ctx, record.AsidePrefix, func(e store.Entry) error {
		if r.whole[asideGroup(e.Key)] {
			keys = append(keys, e.Key)
		}
		return nil
	})
	for _, key := range keys {
		w.remove(key)
	}
	return err
}

// overlap says how much of a group lies in the area. A child group has no
// bounds of its own, and is judged by its saved items.
func (r *reset) overlap(g *group) (some, all bool) {
	if r.area == nil {
		return false, false
	}
	inside := 0
	for _, row := range g.Items {
		if r.inArea(row) {
			inside++
		}
	}
	if g.key.Class != wigroup.Chunk {
		return inside > 0, inside > 0 && inside == len(g.Items)
	}
	bounds := gridOf(r.header).Bounds(g.key)
	here := g.key.Name == r.area.Space && r.area.Overlaps(bounds)
	return here || inside > 0, here && r.area.Union(bounds) == r.area.Rect
}

func (r *reset) inArea(row codec.Row) bool {
	var s worlditem.StackItem
	_, err := new(codec.ItemDecoder).Decode(row, &s)
	return err == nil && r.area.Has(s.Pos)
}

// onGround reports whether a group is a chunk, or hangs from one as far as the profile knows.
func (r *reset) onGround(key wigroup.Key) bool {
	for range r.idTable.groups.count { // at most, even in a ring
		if key.Class != wigroup.Child {
			break
		}
		owner, saved := r.idTable.find(key.Owner)
		if !saved {
			return key.Owner.Authored()
		}
		key = r.idTable.group(owner.group)
	}
	return key.Class == wigroup.Chunk
}

func (r *reset) addWhole(key wigroup.Key) {
	if !r.whole[key] {
		r.whole[key], r.queue = true, append(r.queue, key)
	}
}

// clearQueued works through the queue, and returns the groups that are to be rewritten.
func (r *reset) clearQueued(ctx context.Context) (changed []*group, err error) {
	read, listed := make(map[wigroup.Key]*group), make(map[wigroup.Key]bool)
	for ; len(r.queue) > 0; r.queue = r.queue[1:] {
		key := r.queue[0]
		if read[key] == nil {
			if read[key], err = r.readGroup(ctx, key); err != nil {
				return nil, err
			}
		}
		if r.clear(read[key]) && !listed[key] {
			changed, listed[key] = append(changed, read[key]), true
		}
	}
	if len(changed) == 0 {
		return nil, ErrUntouched
	}
	r.undone.Groups = len(changed)
	for key := range r.whole {
		for _, id := range read[key].Gone {
			if !r.released[id] {
				r.undone.Away++
			}
		}
	}
	return changed, nil
}

// clear removes from g what is to be reset, and reports whether there was any.
func (r *reset) clear(g *group) (changed bool) {
	whole, before := r.whole[g.key], len(g.Items)+len(g.Tiles)+len(g.Actions)
	g.Items = slices.DeleteFunc(g.Items, func(row codec.Row) bool {
		if !whole && !r.inArea(row) {
			return false
		}
		r.forgetRow(row, worlditem.ID{})
		row.Nested(r.forgetRow)
		return true
	})
	g.Tiles = slices.DeleteFunc(g.Tiles, func(e record.TileEdit) bool {
		if !whole && !r.area.Has(worlditem.Pos{Space: g.key.Name, X: e.Center.X, Y: e.Center.Y}) {
			return false
		}
		r.undone.Tiles++
		return true
	})
	if whole {
		for _, a := range g.Actions {
			codec.FindItems(a.Args, a.ID, r.forgetRow)
		}
		g.Actions, changed = nil, g.damaged
		g.Gone = slices.DeleteFunc(g.Gone, func(id worlditem.ID) bool { return !id.Authored() })
		for _, id := range g.Gone {
			if _, saved := r.idTable.find(id); !saved {
				r.forget(id)
				changed = true
			}
		}
	}
	return changed || len(g.Items)+len(g.Tiles)+len(g.Actions) < before
}

func (r *reset) forgetRow(row codec.Row, _ worlditem.ID) {
	id := row.ID()
	r.forget(id)
	switch {
	case id.Authored() || !r.header.Shared():
	case row.Indexed():
		r.removed[id] = record.Destroyed
	default:
		r.removed[id] = 0
	}
}

func (r *reset) forget(id worlditem.ID) {
	if id.Authored() {
		r.released[id] = true
	} else {
		r.undone.Removed++
	}
	for _, key := range r.children[id] {
		r.addWhole(key)
	}
}
