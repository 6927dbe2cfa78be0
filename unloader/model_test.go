package unloader_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/unloader"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// node is the model's own account of one group of a fixed random tree.
type node struct {
	key      wigroup.Key
	parent   *node
	children []*node
	holds    []*wigroup.Hold
	saved    []worlditem.Name // its items, while they are not in memory
	total    int              // all that it has ever been given
}

// forest drives a Tree and a Manager at random, and checks each change as it happens.
type forest struct {
	t        *testing.T
	rand     *rand.Rand
	tree     wigroup.Tree
	manager  *unloader.Manager
	nodes    []*node
	byKey    map[wigroup.Key]*node
	slots    uint32
	stubborn map[worlditem.Handle]bool
	agreed   *wigroup.Group // the last to be asked, if it consented
}

func newForest(t *testing.T, seed uint64) *forest {
	f := &forest{t: t, rand: rand.New(rand.NewPCG(seed, 0)), byKey: map[wigroup.Key]*node{}, stubborn: map[worlditem.Handle]bool{}}
	for i := range 1 + f.rand.IntN(25) {
		n := &node{key: wigroup.PlayerKey(fmt.Sprint(i))}
		if i > 0 && f.rand.IntN(8) > 0 {
			n.parent = f.nodes[max(f.rand.IntN(i), i-1-f.rand.IntN(6))]
			n.parent.children = append(n.parent.children, n)
		}
		f.nodes, f.byKey[n.key] = append(f.nodes, n), n
	}
	f.manager = unloader.NewManager(&f.tree, f)
	f.manager.Pause, f.manager.Retry = f.rand.IntN(3), f.rand.IntN(3)
	f.tree.Observe(f.observe)
	return f
}

func (f *forest) ensure(n *node) *wigroup.Group {
	if n == nil {
		return nil
	}
	return f.tree.Ensure(n.key, f.ensure(n.parent), n.key.Name)
}

func (f *forest) state(n *node) wigroup.LoadState {
	if g := f.tree.Find(n.key); g != nil {
		return g.State()
	}
	return wigroup.Unloaded
}

// pinned reports whether a hold on n or beneath it keeps its ancestors.
func (n *node) pinned() bool {
	return slices.ContainsFunc(n.holds, (*wigroup.Hold).KeepsAncestors) || slices.ContainsFunc(n.children, (*node).pinned)
}

func (n *node) wanted() bool {
	return n == nil || (len(n.holds) > 0 || n.pinned()) && n.parent.wanted()
}

func (f *forest) observe(c wigroup.Change) {
	if c.From == c.To {
		return
	}
	n := f.byKey[c.Group.Key()]
	require.True(f.t, c.From.CanBecome(c.To), "%v to %v", c.From, c.To)
	if c.To == wigroup.Unloading {
		require.False(f.t, n.wanted(), "a wanted group unloads")
		require.Same(f.t, c.Group, f.agreed, "it unloads without having just consented")
		for _, child := range n.children {
			require.True(f.t, f.state(child).Absent(), "it unloads before its child")
		}
	}
}

func (f *forest) Consent(g *wigroup.Group, _ unloader.Budget) *unloader.Refusal {
	f.agreed = nil
	for _, h := range g.Items() {
		if f.stubborn[h] {
			return &unloader.Refusal{Group: g, Item: h, Reason: "stubborn"}
		}
	}
	f.agreed = g
	return nil
}

func (f *forest) Evict(g *wigroup.Group, b unloader.Budget) bool {
	n := f.byKey[g.Key()]
	for more := true; more && len(g.Items()) > 0; more = b.Left() {
		h := g.Items()[0]
		n.saved = append(n.saved, f.tree.Name(h))
		g.Remove(h)
		b.Spend(1)
	}
	return len(g.Items()) == 0
}

func (f *forest) handle() worlditem.Handle {
	f.slots++
	return worlditem.Handle{Slot: f.slots, Gen: 1}
}

// load restores one saved item of a Loading group, or finishes it.
func (f *forest) load(n *node) {
	switch g := f.tree.Find(n.key); {
	case f.state(n) != wigroup.Loading:
	case len(n.saved) > 0:
		require.True(f.t, g.Restore(f.handle(), n.saved[0]), "a saved name was taken")
		n.saved = n.saved[1:]
	default:
		g.FinishLoading()
	}
}

func (f *forest) act() {
	n := f.nodes[f.rand.IntN(len(f.nodes))]
	switch g := f.tree.Find(n.key); f.rand.IntN(12) {
	case 0:
		n.holds = append(n.holds, f.ensure(n).Hold("pin"))
	case 1:
		if n.parent != nil && f.state(n.parent).Usable() {
			n.holds = append(n.holds, f.ensure(n).HoldForOwner("owner"))
		}
	case 2, 3, 4:
		if len(n.holds) > 0 {
			h := n.holds[0]
			n.holds = n.holds[1:]
			h.Release()
		}
	case 5:
		if f.state(n).Usable() || f.state(n) == wigroup.Loading {
			h := f.handle()
			g.Add(h, worlditem.Name{Base: "Bread", Ordinal: 1})
			f.stubborn[h], n.total = f.rand.IntN(4) == 0, n.total+1
		}
	case 6:
		f.stubborn[worlditem.Handle{Slot: f.rand.Uint32N(f.slots + 1), Gen: 1}] = false
	case 7, 8, 9:
		f.load(n)
	default:
		f.manager.Step(new(units(1 + f.rand.IntN(10))))
	}
}

// units is a Budget: how many are left.
type units int

func (u *units) Spend(n int) { *u -= units(n) }
func (u *units) Left() bool  { return *u > 0 }

func (f *forest) check() {
	roots := map[*wigroup.Group]bool{}
	for u := range f.manager.Unloaders() {
		roots[u.Root()] = true
	}
	for _, n := range f.nodes {
		g, state, items := f.tree.Find(n.key), f.state(n), len(n.saved)
		if g != nil {
			items += len(g.Items()) + g.Waiting()
		}
		topmost := !n.wanted() && n.parent.wanted() && (state == wigroup.PreparingToUnload || state == wigroup.Unloading)
		switch {
		case items != n.total:
			f.t.Fatalf("%v has %d items of %d", n.key, items, n.total)
		case state.Usable() && n.wanted() != (state == wigroup.Loaded):
			f.t.Fatalf("%v is %v, and wanted is %v", n.key, state, n.wanted())
		case roots[g] && !topmost, topmost && state == wigroup.PreparingToUnload && !roots[g]:
			f.t.Fatalf("%v is %v, and has an unloader: %v", n.key, state, roots[g])
		}
	}
}

func (f *forest) settle() {
	clear(f.stubborn)
	for range 300 {
		for _, n := range f.nodes {
			f.load(n)
		}
		f.manager.Step(new(units(1 << 30)))
	}
	f.check()
	for _, n := range f.nodes {
		require.Equal(f.t, n.wanted(), f.state(n) == wigroup.Loaded, "%v ends %v", n.key, f.state(n))
		require.Equal(f.t, !n.wanted(), f.state(n).Absent(), "%v ends %v", n.key, f.state(n))
	}
}

func TestRandomTreesKeepEveryRuleAndConverge(t *testing.T) {
	var sum unloader.Counts
	for seed := range uint64(worldtest.Runs(150, 20_000)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			f := newForest(t, seed)
			for range 1000 {
				f.act()
				f.check()
			}
			f.settle()
			for _, n := range f.nodes {
				for ; len(n.holds) > 0; n.holds = n.holds[1:] {
					n.holds[0].Release()
				}
			}
			f.settle()
			require.Zero(t, f.tree.Len(), "the tree forgets what nothing holds")
			c := f.manager.Counts()
			sum = unloader.Counts{Finished: sum.Finished + c.Finished, Cancelled: sum.Cancelled + c.Cancelled, Merged: sum.Merged + c.Merged}
		})
	}
	require.Positive(t, min(sum.Finished, sum.Cancelled, sum.Merged), "the runs reach every ending")
}
