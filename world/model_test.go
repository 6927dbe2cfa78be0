package world_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store/storetest"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// ledger is the gold in each gem that exists, wherever it is.
type ledger map[world.ID]int

// model plays at random, and keeps its own account of the gems at every tick.
type model struct {
	*wt.Game
	rand    *rand.Rand
	disk    *storetest.Faulty
	viewer  *world.Viewer
	pins    []*world.Pin
	told    map[world.Handle]bool // the items that events say are live
	now     ledger
	history map[int64]ledger
	durable int64 // the tick of the last commit that was acknowledged
	receipt *world.Receipt
	askedAt int64
}

const modelSide = 3000

func newModel(t *testing.T, seed uint64, fault storetest.Fault) *model {
	m := &model{rand: rand.New(rand.NewPCG(seed, 1)), now: ledger{}, history: map[int64]ledger{}}
	land := new(wt.Land)
	for i := range 12 {
		pos := m.somewhere()
		group := world.GroupKey{}
		for depth, kind := range []string{"City", "District", "House"}[i%3:] {
			owner := land.AddIn(group, kind, fmt.Sprint(kind, i), pos)
			group = wigroup.ChildKey(owner, "")
			if kind == "House" {
				group.Name = scripts.Interior
			}
			m.now[land.AddIn(group, "Gem", fmt.Sprint("Gem", i, depth), pos)] = 0
			land.AddIn(group, "Chest", fmt.Sprint("Chest", i, depth), pos)
		}
	}
	cfg := wt.Config(land)
	cfg.Seed, cfg.ViewDistance, cfg.WorkBudget = seed+1, 2, 1+m.rand.IntN(60)
	cfg.Grace, cfg.UnloadPause, cfg.Autosave = m.rand.IntN(5)-1, m.rand.IntN(3), 1+m.rand.IntN(20)
	m.disk = faulty(&cfg)
	m.history[0] = maps.Clone(m.now)
	m.begin(wt.Open(t, cfg))
	m.disk.Fail(fault)
	return m
}

func (m *model) begin(g *wt.Game) {
	m.Game, m.pins, m.receipt, m.told = g, nil, nil, make(map[world.Handle]bool)
	var err error
	m.viewer, err = m.AddViewer("model", m.somewhere())
	require.NoError(m.T, err)
	m.update() // so that the tick it opened at has only one history
}

func (m *model) somewhere() world.Pos {
	return wt.At(m.rand.Float64()*modelSide, m.rand.Float64()*modelSide)
}

func (m *model) pick(kinds ...string) (item world.Item) {
	n := 0
	for candidate := range m.All() {
		if slices.Contains(kinds, candidate.Kind()) {
			n++
			if m.rand.IntN(n) == 0 {
				item = candidate
			}
		}
	}
	return item
}

// someGroup returns the ground, or a group of a live item.
func (m *model) someGroup() world.GroupKey {
	if owner := m.pick("City", "District", "Cart"); owner.Live() && m.rand.IntN(3) > 0 {
		return owner.ChildGroup("")
	}
	return world.GroupKey{}
}

// act does one thing. Errors are left to the accounts: a refusal must change nothing.
func (m *model) act() {
	gem, chest, owner := m.pick("Gem"), m.pick("Chest"), m.pick("City", "District", "House", "Cart")
	switch m.rand.IntN(14) {
	case 0:
		if m.rand.IntN(4) == 0 {
			_, _ = m.viewer.Jump(m.somewhere())
		} else if owner.Live() {
			_ = m.viewer.MoveTo(owner.Pos())
		}
	case 1:
		if item, err := m.SpawnIn(m.someGroup(), world.Spec{Kind: "Gem", Pos: m.somewhere(), Tracked: m.rand.IntN(2) == 0}); err == nil {
			m.now[item.ID()] = 0
		}
	case 2:
		_, _ = m.SpawnIn(m.someGroup(), world.Spec{Kind: []string{"Cart", "Chest", "District"}[m.rand.IntN(3)], Pos: m.viewer.Pos()})
	case 3:
		if world.Edit(gem, func(p *wt.Purse, _ *world.Ctx) { p.Gold++ }) == nil {
			m.now[gem.ID()]++
		}
	case 4:
		_ = m.pick("Gem", "Chest", "Cart", "District", "House").MoveTo(m.somewhere())
	case 5:
		_ = m.pick("Gem", "Chest", "Cart", "District").MoveInto(m.someGroup())
	case 6:
		if m.rand.IntN(3) == 0 && gem.Destroy() == nil {
			delete(m.now, gem.ID())
		}
	case 7, 8:
		m.Send(gem.ID(), scripts.PickUp{By: chest.ID()})
	case 9:
		if c, _ := world.Get[scripts.Container](chest); len(c.Stacks) > 0 {
			id := c.Stacks[0].Items[0].ID
			m.Send(chest.ID(), []any{scripts.Give{Item: id, To: m.pick("Chest").ID()}, scripts.Drop{Item: id, At: m.somewhere(), Group: m.someGroup()}}[m.rand.IntN(2)])
		}
	case 10:
		if s, err := m.pick("Gem", "Cart", "District").Take(); err == nil {
			_, err = m.Place(s, m.somewhere())
			require.NoError(m.T, err)
		}
	case 11:
		if pin, err := m.Pin(m.someGroup(), "whim"); err == nil {
			m.pins = append(m.pins, pin)
		}
	case 12:
		if len(m.pins) > 0 {
			m.pins[0].Release()
			m.pins = m.pins[1:]
		}
	case 13:
		if m.receipt == nil {
			m.receipt, m.askedAt = m.Save(), m.Tick()
		}
	}
}

func (m *model) step() {
	for range m.rand.IntN(4) {
		m.act()
	}
	m.update()
}

func (m *model) update() {
	m.history[m.Tick()] = maps.Clone(m.now) // a commit is cut as the next Update begins
	require.NoError(m.T, m.Update())
	require.NoError(m.T, m.Verify())
	for _, e := range m.Events() {
		if e.Type == world.ItemAdded || e.Type == world.ItemRemoved {
			require.NotEqual(m.T, m.told[e.Handle], e.Type == world.ItemAdded, "events pair up")
			m.told[e.Handle] = e.Type == world.ItemAdded
		}
	}
	if m.receipt != nil && m.receipt.Done() {
		m.durable, m.receipt = m.askedAt, nil
	}
}

// crash reopens the profile, which must be the whole world at one acknowledged tick or later.
func (m *model) crash() {
	m.disk.Heal()
	m.Abandon()
	cfg := m.Config
	cfg.Autosave = -1
	audit := wt.Open(m.T, cfg)
	require.GreaterOrEqual(m.T, audit.Tick(), m.durable)
	m.now = maps.Clone(m.history[audit.Tick()])
	found := countGems(audit)
	for id, gold := range m.now {
		if got, ok := found[id]; !ok || got != gold {
			l := audit.Lookup(id)
			audit.Rest()
			m.T.Fatalf("gem %v should have %d gold, and has %d (found: %v): %+v", id, gold, got, ok, l.Result())
		}
	}
	require.Len(m.T, found, len(m.now))
	m.begin(m.Crash())
}

// countGems loads everything into a world that never saves, and opens every chest.
func countGems(w *wt.Game) ledger {
	_, err := w.PinArea("", world.Rect{Max: world.Vec{X: modelSide, Y: modelSide}}, "audit")
	require.NoError(w.T, err)
	quiet := context.Background()
	for opened, more := map[world.ID]bool{}, true; more; {
		require.NoError(w.T, w.Settle(quiet))
		more = false
		for item := range w.All() {
			if !opened[item.ID()] && item.Kind() != "Gem" && item.Kind() != "Chest" {
				opened[item.ID()], more = true, true
				w.Hold(item.ChildGroup(""))
				w.Hold(item.ChildGroup(scripts.Interior))
			}
		}
	}
	w.Run(3) // for the actions that were on their way
	found := ledger{}
	add := func(id world.ID, p wt.Purse) {
		require.NotContains(w.T, found, id, "a gem is doubled")
		found[id] = p.Gold
	}
	require.NoError(w.T, w.Settle(quiet))
	for item := range w.All() {
		if c, ok := world.Get[scripts.Container](item); ok {
			for s := range c.All() {
				p, _ := world.Peek[wt.Purse](w.World, s)
				add(s.ID, p)
			}
		} else if item.Kind() == "Gem" {
			add(item.ID(), wt.Script[wt.Purse](w, item.ID()))
		}
	}
	return found
}

func TestRandomPlayNeverLosesOrDoublesAnItem(t *testing.T) {
	for seed := range uint64(wt.Runs(25, 3000)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			m := newModel(t, seed, storetest.Fault{Skip: 1 << 30})
			for range 3 {
				for range m.rand.IntN(250) {
					m.step()
				}
				m.crash()
			}
		})
	}
}

func TestEveryStoreOperationMayFailInTurn(t *testing.T) {
	for _, fault := range []storetest.Fault{{}, {After: true}, {Lasting: true}} {
		for failed := true; failed; fault.Skip++ {
			t.Run(fmt.Sprintf("%d/after=%v/lasting=%v", fault.Skip, fault.After, fault.Lasting), func(t *testing.T) {
				m := newModel(t, 7, fault)
				for range wt.Runs(40, 400) {
					m.step()
				}
				failed = m.disk.Failed() > 0
				m.crash()
			})
		}
	}
}
