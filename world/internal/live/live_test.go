package live

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/state"
	"github.com/hinterland/hinterland/worlditem"
)

type chest struct{ Gold int }

type rig struct {
	*Table
	changes journal.Batch
	minter  worlditem.Minter
}

// newRig returns a table that owns every group at once, or else only those that load makes its own.
func newRig(t *testing.T, ownsAll bool) *rig {
	kinds, err := catalog.New([]catalog.Kind{{Name: "Chest", Scripts: []catalog.Script{{Def: state.Define("chest", chest{})}}}}, grid.Grid{Size: 256, Levels: 2})
	require.NoError(t, err)
	r := &rig{minter: worlditem.NewMinter(1)}
	r.Table = New(Config{Catalog: kinds, Clock: new(Clock), Log: new(event.Log), Changes: &r.changes, AlwaysOurs: func(wigroup.Key) bool { return ownsAll }})
	return r
}

func (r *rig) load(key wigroup.Key, owned bool) *Group {
	g, _ := r.Ensure(key)
	g.Hold("a test")
	g.Owned = owned
	g.FinishLoading()
	return g
}

// saved returns a chest as if it had been loaded from the profile.
func (r *rig) saved(g *Group) *Item {
	it := r.Restore(&Arrival{StackItem: worlditem.StackItem{ID: r.minter.Next(), Kind: "Chest"}, Recorded: true}, g)
	r.Wake(it)
	return it
}

func (r *rig) setGold(it *Item, gold int) {
	loan := r.Borrow(it)
	loan.Script(0).(*chest).Gold = gold
	r.Return(loan)
}

var home = wigroup.ChunkKey("", 0, 0, 0)

func TestEveryMutatorMarksTheItemAndKeepsItForTheCut(t *testing.T) {
	for name, change := range map[string]func(*rig, *Item){
		"a script":  func(r *rig, it *Item) { r.setGold(it, 9) },
		"MoveTo":    func(r *rig, it *Item) { r.MoveTo(it, worlditem.Pos{X: 5}) },
		"MoveInto":  func(r *rig, it *Item) { _ = r.MoveInto(it, wigroup.SharedKey()) },
		"SetRadius": func(r *rig, it *Item) { r.SetRadius(it, 3) },
		"SetLook":   func(r *rig, it *Item) { r.SetLook(it, worlditem.Look{Layer: 1}) },
		"AddTimer":  func(r *rig, it *Item) { r.AddTimer(it, worlditem.Timer{Due: 1}) },
		"Track":     func(r *rig, it *Item) { r.Track(it) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, true)
			g := r.load(home, true)
			it := r.saved(g)
			r.setGold(it, 1)
			before := r.Stack(it)
			var kept []worlditem.StackItem
			require.Len(t, r.Cut(func(it *Item, _ []byte) {
				kept = append(kept, r.Stack(it))
				r.MarkSaved(it)
			}), 1)

			g.Watched = true
			change(r, it)
			assert.Equal(t, []worlditem.StackItem{before}, kept)
			assert.Equal(t, 1, r.Dirty())
			left, touched := r.TakeFeed(nil)
			assert.Positive(t, len(left)+len(touched))
		})
	}
}

func TestALoanThatChangesNothingMarksNothing(t *testing.T) {
	r := newRig(t, true)
	r.setGold(r.saved(r.load(home, true)), 0)
	assert.Zero(t, r.Dirty())
}

func TestAMirrorsScriptsArePutBack(t *testing.T) {
	r := newRig(t, false)
	it := r.saved(r.load(home, false))
	r.setGold(it, 9)
	got, _ := Get[chest](it)
	assert.Equal(t, chest{}, got)
	assert.Zero(t, r.Dirty())
}

func TestAnOwnedItemCannotBeChangedAsAMirror(t *testing.T) {
	r := newRig(t, true)
	it := r.saved(r.load(home, true))
	assert.Panics(t, func() { r.MoveMirror(it, worlditem.Pos{X: 1}) })
}

func TestAMoveToAnothersChunkWaitsForTheEndOfTheFrame(t *testing.T) {
	r := newRig(t, false)
	it := r.saved(r.load(home, true))
	r.MoveTo(it, worlditem.Pos{X: 300})
	r.MoveTo(it, worlditem.Pos{X: 600})
	assert.Equal(t, home, it.Group().Key())
	var posted []wigroup.Key
	r.TakeEmigrants(func(_ *Item, to wigroup.Key) { posted = append(posted, to) })
	assert.Equal(t, []wigroup.Key{wigroup.ChunkKey("", 0, 2, 0)}, posted)
}
