package coop_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// ledger follows every item through every commit to every store, and fails the test
// if one is doubled, is lost, or comes back.
type ledger struct {
	t *testing.T
	// parents has what each item lay in or beneath when it was last seen, in any world or store.
	parents map[world.ID]map[any]world.ID
	// doomed items may vanish: they were destroyed, if only in play that was then
	// undone, or were seen within one that was.
	doomed map[world.ID]bool
	kinds  map[world.ID]string // of all that were ever saved
	// moved items have been seen in or beneath more than one, if only in play that was then undone.
	moved map[world.ID]bool
	// buried items have been saved as gone, in some store.
	buried map[world.ID]bool
	quarry quarry
}

func newLedger(t *testing.T) *ledger {
	return &ledger{
		quarry: quarry{fail: t.Errorf, totals: make(map[string]int), pages: make(map[string]countedPage)},
		t:      t, parents: make(map[world.ID]map[any]world.ID),
		doomed: make(map[world.ID]bool), moved: make(map[world.ID]bool), kinds: make(map[world.ID]string), buried: make(map[world.ID]bool),
	}
}

// see notes where a world or a store has an item.
func (l *ledger) see(by any, id, parent world.ID) {
	if l.parents[id] == nil {
		l.parents[id] = make(map[any]world.ID)
	}
	for _, other := range l.parents[id] {
		l.moved[id] = l.moved[id] || other != parent
	}
	l.parents[id][by] = parent
}

// post notes an item that a player has sent to a group. If that is not theirs, no world or store has it until their next commit.
func (l *ledger) post(name string, id world.ID, to world.GroupKey) {
	if !id.IsZero() {
		l.see("posted by "+name, id, to.Owner)
	}
}

// seeWorld notes where a player's world has the items that it owns.
func (l *ledger) seeWorld(name string, w *world.World) {
	var seeInside func(world.ID, scripts.Container)
	seeInside = func(holder world.ID, c scripts.Container) {
		for held := range c.All() {
			l.see(name, held.ID, holder)
			inner, _ := world.Peek[scripts.Container](w, held)
			seeInside(held.ID, inner)
		}
	}
	for _, e := range w.Events() { // the container may have unloaded in the same frame
		if id, ok := e.Result.(world.ID); ok && e.Action == "container.put" {
			l.see(name, id, e.ID)
		}
	}
	for item := range w.All() {
		if !item.Mirror() {
			l.see(name, item.ID(), item.Group().Owner)
			c, _ := world.Get[scripts.Container](item)
			seeInside(item.ID(), c)
		}
	}
}

// spreadDoom dooms whatever is seen within a doomed item.
func (l *ledger) spreadDoom() {
	for before := 0; before < len(l.doomed); {
		before = len(l.doomed)
		for id, seen := range l.parents {
			for _, parent := range seen {
				if l.doomed[parent] {
					l.doomed[id] = true
				}
			}
		}
	}
}

// audited is a Store whose commits a ledger checks.
type audited struct {
	store.Store
	ledger *ledger
	rand   *rand.Rand
	name   string
	items  map[world.ID]wt.Location
	// gone has what has left it since it last took in another branch, or was replaced by one.
	gone    map[world.ID]bool
	lineage string
}

// BranchRandom is asked for by world.Open.
func (a *audited) BranchRandom() uint64 { return a.rand.Uint64() }

func (a *audited) Commit(ctx context.Context, writes []store.Write) error {
	err := a.Store.Commit(ctx, writes)
	l, now := a.ledger, wt.Locations(a.ledger.t, a.Store)
	header, _, _ := journal.NewProfile(a.Store).Header(ctx)
	l.quarry.audit(l.t, a.name, a.Store, header)
	lineage := fmt.Sprint(header.Branches, header.Merged)
	if lineage != a.lineage {
		a.lineage, a.gone = lineage, make(map[world.ID]bool)
	}
	for id, at := range now {
		if at.Kind == record.SwitchKind { // it comes and goes
			delete(now, id)
			continue
		}
		l.kinds[id] = at.Kind
		if at.Kind == "Bullet" {
			l.t.Errorf("a transient item is in the store of %s", a.name)
		}
		if !at.InAction { // what an action carries does not share the fate of its target
			l.see(a, id, at.Parent)
		}
		if a.gone[id] {
			l.t.Errorf("%s %v is back in the store of %s", at.Kind, id, a.name)
		}
	}
	l.spreadDoom()
	for id, was := range a.items {
		if _, kept := now[id]; kept {
			continue
		}
		a.gone[id], l.buried[id] = true, true
		if !l.doomed[id] {
			l.t.Errorf("%s %v is lost from the store of %s, where it was %+v", was.Kind, id, a.name, was)
		}
	}
	a.items = now
	return err
}

// close checks the store that all branches have been merged into.
func (l *ledger) close(final store.Store, authored map[world.ID]world.ID) {
	items, profile := wt.Locations(l.t, final), journal.NewProfile(final)
	for _, id := range slices.SortedFunc(maps.Keys(l.kinds), world.ID.Compare) {
		at, kept := items[id]
		require.True(l.t, kept || l.doomed[id], "%s %v is lost", l.kinds[id], id)
		// Another kind may have been changed in a branch where it still was, and that can win a merge.
		require.False(l.t, kept && l.buried[id] && at.Kind == "Bread", "bread %v was destroyed, and is back", id)
		fate := profile.Find(l.t.Context(), id).Fate
		require.False(l.t, kept && fate != 0 && fate != record.Kept, "%s %v is saved, and the index says that it is gone", l.kinds[id], id)
		for depth := 0; !at.Parent.IsZero() && !at.InAction; depth++ {
			require.Less(l.t, depth, len(items), "%s %v is within itself", l.kinds[id], id)
			parent, saved := items[at.Parent]
			if owner, ok := authored[at.Parent]; ok && !saved {
				if l.moved[at.Parent] { // it may have been furnished where nothing lay around it, and so was never saved
					owner = world.ID{}
				}
				parent, saved = wt.Location{Parent: owner}, profile.Find(l.t.Context(), at.Parent).Fate == 0
			}
			require.True(l.t, saved, "%s %v is within %v, which is gone", l.kinds[id], id, at.Parent)
			at = parent
		}
	}
}
