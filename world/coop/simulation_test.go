package coop_test

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/record"
	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/scripts"
)

const simSide = 700

// simulation is some players who do things at random, while things go wrong at random.
type simulation struct {
	*party
	rand     *rand.Rand
	ledger   *ledger
	config   world.Config          // for solo play
	authored map[world.ID]world.ID // with the owners of their groups
	village  *village
	// demolitions is how many more containers and houses may be destroyed.
	demolitions int
	solos       int
}

func (s *simulation) somewhere() world.Pos {
	return wt.At(s.rand.Float64()*simSide*3, s.rand.Float64()*simSide/3)
}

// diskDelay makes a host's jobs end in any order, with now and then one that many others overtake.
func (s *simulation) diskDelay() int64 {
	if s.rand.IntN(30) == 0 {
		return s.rand.Int64N(40)
	}
	return s.rand.Int64N(3)
}

// simKinds adds a container and a house that can be carried.
func simKinds() []world.Kind {
	portable := scripts.Portable{}.Script()
	kinds := wt.Kinds()
	kinds[0].Scripts = append(kinds[0].Scripts, minerScript())
	return append(kinds,
		world.Kind{Name: "Bag", Scripts: []world.ScriptDef{portable, scripts.Container{Capacity: 2}.Script()}},
		world.Kind{Name: "Tent", ActiveRadius: 100, Scripts: []world.ScriptDef{portable, scripts.Location{}.Script()}},
	)
}

func newSimulation(t *testing.T, seed uint64) *simulation {
	s, land := &simulation{rand: rand.New(rand.NewPCG(seed, 0)), ledger: newLedger(t), authored: make(map[world.ID]world.ID)}, &wt.Land{Paved: true}
	for i := range 4 {
		chest := land.Add("Chest", fmt.Sprint("Chest", i), s.somewhere())
		at := s.somewhere()
		district := land.Add("District", fmt.Sprint("District", i), at)
		vault := land.AddIn(wigroup.ChildKey(district, ""), "Chest", fmt.Sprint("Vault", i), at)
		s.authored[chest], s.authored[district], s.authored[vault] = world.ID{}, world.ID{}, district
		s.ledger.see(land, vault, district)
	}
	s.village = newVillage(land, s.somewhere)
	s.config, s.demolitions = wt.Config(s.village), s.rand.IntN(4)
	s.config.Kinds, s.config.Levels, s.config.ViewDistance, s.config.Autosave = simKinds(), 1, 2, 30
	s.party = newParty(t, seed, land)
	s.tune = func(cfg *world.Config, o *coop.Options) {
		cfg.Kinds, cfg.Source = s.config.Kinds, s.village
		cfg.WorkBudget, cfg.UnloadPause, cfg.Grace = 20+s.rand.IntN(300), s.rand.IntN(3), s.rand.IntN(20)
		if s.rand.IntN(4) > 0 {
			coop.DelayDisk(o, s.diskDelay)
		}
		o.Session.FanOut, o.Session.Timeout = 2+s.rand.IntN(6), time.Second
	}
	for i := range 2 + s.rand.IntN(7) {
		pl := s.add(fmt.Sprint("p", i), s.somewhere())
		pl.Store = &audited{Store: pl.Store, ledger: s.ledger, rand: s.rand, name: pl.Name, gone: make(map[world.ID]bool)}
	}
	w := s.openSolo(s.players[0])
	for i, kind := range slices.Concat(slices.Repeat([]string{"Gem", "Gem", "Bread", "Bag", "Tent"}, 5), []string{"Wolf", "Boat", "Boat", "Boat"}) {
		_, err := w.Spawn(world.Spec{Kind: kind, Pos: s.somewhere(), Tracked: i%2 == 0})
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	s.afterStep = func() {
		if len(s.ledger.doomed) > 0 {
			s.observe()
		}
	}
	s.players[0].Serve()
	s.until("all are in", func() bool {
		s.revive()
		return s.United()
	})
	return s
}

func (s *simulation) revive() {
	for _, pl := range s.players {
		require.False(s.t, pl.Fatal(), "%v: %v", pl, pl.Err)
		if !pl.Up() {
			pl.Rejoin()
		}
	}
}

func (s *simulation) pick(w *world.World, kinds ...string) (item world.Item) {
	n := 0
	for candidate := range w.All() {
		if slices.Contains(kinds, candidate.Kind()) {
			n++
			if s.rand.IntN(n) == 0 {
				item = candidate
			}
		}
	}
	return item
}

// act has a player do one thing, which may well be refused.
func (s *simulation) act(name string, w *world.World, me *world.Viewer) {
	thing, box := s.pick(w, "Gem", "Bag", "Tent", "Boat"), s.pick(w, "Chest", "Player", "Bag")
	var group world.GroupKey
	if house := s.pick(w, "District", "Tent", "Boat"); house.Live() && s.rand.IntN(2) == 0 {
		group = house.ChildGroup("")
	}
	var held world.ID
	if c, _ := world.Get[scripts.Container](box); c.Count("") > 0 {
		held = slices.Collect(c.All())[s.rand.IntN(c.Count(""))].ID
	}
	switch s.rand.IntN(16) {
	case 0:
		_ = me.MoveTo(s.somewhere())
	case 1:
		_, _ = me.Travel(world.Route{Via: []world.Pos{s.somewhere()}, Speed: 8})
	case 2, 3:
		w.Send(thing.ID(), scripts.PickUp{By: box.ID()})
	case 4, 5:
		w.Send(box.ID(), scripts.Give{Item: held, To: s.pick(w, "Chest", "Player", "Bag").ID()})
	case 6:
		w.Send(box.ID(), scripts.Drop{Item: held, At: s.somewhere(), Group: group})
		s.ledger.post(name, held, group)
	case 7:
		_ = s.pick(w, "Gem", "Chest", "District", "Tent").MoveTo(s.somewhere())
	case 8, 9:
		if item := s.pick(w, "Gem", "Chest", "Bag", "Tent", "Boat"); item.MoveInto(group) == nil {
			s.ledger.post(name, item.ID(), group)
		}
	case 10:
		_ = world.Edit(s.pick(w, "Gem"), func(p *wt.Purse, _ *world.Ctx) { p.Gold++ })
		_ = world.Edit(s.pick(w, "Wolf"), func(wolf *wt.Walker, _ *world.Ctx) { wolf.DX = s.rand.NormFloat64() * 2 })
	case 11:
		_ = world.Edit(box, func(c *scripts.Container, ctx *world.Ctx) { _ = c.Collect(ctx, thing) })
	case 12:
		_ = world.Edit(box, func(c *scripts.Container, _ *world.Ctx) {
			stack, found := c.Find(held)
			if !found {
				return
			}
			if _, err := w.PlaceIn(group, stack, s.somewhere()); err == nil {
				c.Remove(held)
				s.ledger.post(name, held, group)
			}
		})
	case 13:
		s.spawnIn(name, w, group)
	case 14:
		if s.rand.IntN(2) == 0 {
			s.destroy(name, w, s.pick(w, "Gem", "Bread"))
		}
	case 15:
		if s.demolitions > 0 && s.rand.IntN(2) == 0 && s.destroy(name, w, s.pick(w, "Chest", "Bag", "Tent", "District", "Boat")) {
			s.demolitions--
		}
	}
	s.sail(w, me)
	s.village.act(s.t, s.rand, w)
	if s.rand.IntN(4) == 0 {
		s.ledger.quarry.act(s.rand, me)
	}
	s.ledger.seeWorld(name, w)
	s.ledger.spreadDoom()
}

func (s *simulation) spawnIn(name string, w *world.World, group world.GroupKey) {
	spec := world.Spec{Kind: []string{"Gem", "Bag", "Tent"}[s.rand.IntN(3)], Pos: s.somewhere(), Tracked: s.rand.IntN(2) == 0}
	if item, err := w.SpawnIn(group, spec); err == nil {
		s.ledger.post(name, item.ID(), group)
	}
}

func (s *simulation) destroy(name string, w *world.World, item world.Item) bool {
	s.observe()
	s.ledger.seeWorld(name, w)
	if item.Destroy() != nil {
		return false
	}
	s.ledger.doomed[item.ID()] = true
	s.ledger.spreadDoom()
	return true
}

// observe shows the ledger every running world.
func (s *simulation) observe() {
	for _, pl := range s.players {
		if pl.me != nil {
			s.ledger.seeWorld(pl.Name, pl.World)
		}
	}
	s.ledger.spreadDoom()
}

func (s *simulation) openSolo(pl *player) *wt.Game {
	cfg := s.config
	cfg.Store, cfg.Seed = pl.Store, s.rand.Uint64()|1
	return wt.Open(s.t, cfg)
}

// playSolo has a player quit, and play their copy of the profile alone a few times.
func (s *simulation) playSolo(pl *player) {
	if len(pl.Store.(*audited).items) == 0 {
		return
	}
	pl.Crash()
	for range 1 + s.rand.IntN(3) {
		s.solos++
		w := s.openSolo(pl)
		me, err := w.AddPlayer(context.Background(), pl.Name, world.Spec{Kind: "Player", Pos: s.somewhere()})
		require.NoError(s.t, err)
		for range s.rand.IntN(30) {
			w.Run(1)
			s.act(pl.Name, w.World, me)
		}
		require.NoError(s.t, w.Verify())
		if s.rand.IntN(4) > 0 {
			require.NoError(s.t, w.Close())
		}
		w.Abandon()
	}
}

func (s *simulation) mishap() {
	switch pl := s.players[s.rand.IntN(len(s.players))]; s.rand.IntN(10) {
	case 0:
		pl.Crash()
	case 1:
		if host := s.Host(); host != nil {
			host.Crash()
		}
	case 2:
		var sides [2][]string
		for _, each := range s.players {
			side := s.rand.IntN(2)
			sides[side] = append(sides[side], each.Name)
		}
		s.Net.Partition(sides[0], sides[1])
	case 3:
		if pl.Up() {
			pl.Socket().Suspend()
		}
	case 4:
		s.Net.SetConditions(transport.Conditions{
			Delay: time.Duration(s.rand.IntN(80)) * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.3 * s.rand.Float64(), Duplicate: 0.05, Reorder: 0.05,
			Bandwidth: []int{0, 0, 16_000}[s.rand.IntN(3)],
		})
	case 5, 6:
		s.revive()
	case 7:
		s.heal()
	case 8:
		s.playSolo(pl)
	case 9:
		pl.Stall()
	}
}

func (s *simulation) heal() {
	s.Net.Heal()
	for _, pl := range s.players {
		if pl.Up() {
			pl.Socket().Resume()
			pl.Resume()
		}
	}
}

func (s *simulation) play(steps int, act func(string, *world.World, *world.Viewer)) {
	for range steps {
		if pl := s.players[s.rand.IntN(len(s.players))]; pl.me != nil && s.rand.IntN(3) == 0 {
			act(pl.Name, pl.World, pl.me)
		}
		if s.rand.IntN(90) == 0 {
			s.mishap()
		}
		s.run(1)
	}
}

// converge stops the faults, and requires one session in which every mirror equals its owner.
func (s *simulation) converge() {
	s.heal()
	s.Net.SetConditions(transport.Conditions{Delay: 10 * time.Millisecond})
	calm, why := 0, error(nil)
	for deadline := s.Steps + 9000; calm < 3; s.run(20) {
		require.Less(s.t, s.Steps, deadline, "no convergence: %v", why)
		s.revive()
		why = fmt.Errorf("not united: %v", s.United())
		if s.United() && !slices.ContainsFunc(s.players, func(pl *player) bool { return !pl.ready() || pl.me.Trip() != nil }) {
			why = errors.Join(s.swept(), s.Agree(func(kind string) bool { return kind == "Wolf" }), s.cargoFollows(), s.village.agree(s.players), s.ledger.quarry.agree(s.players))
		}
		calm++
		if why != nil {
			calm = 0
		}
	}
	s.ledger.close(s.Host().Store, s.authored)
	for _, pl := range s.players {
		seen := map[world.ID]bool{}
		for _, e := range append(pl.heard(world.ActionDone), pl.heard(world.TilesEdited)...) {
			require.False(s.t, seen[e.Request], "a request was answered twice")
			seen[e.Request] = true
		}
	}
}

// swept returns an error while the host has groups that are yet to be deleted.
func (s *simulation) swept() error {
	entries, err := s.Host().Store.Read(context.Background(), []string{record.DoomedKey})
	if err == nil && entries[0].Value != nil {
		return errors.New("a doomed group is still saved")
	}
	return err
}

// fingerprint sums up all that has happened.
func (s *simulation) fingerprint() uint64 {
	sum := fnv.New64a()
	for _, pl := range s.players {
		fmt.Fprint(sum, s.Steps, pl.Sent(), len(pl.log))
		require.NoError(s.t, pl.Store.Scan(context.Background(), "g/", func(e store.Entry) error {
			_, err := sum.Write(e.Value)
			return err
		}))
	}
	return sum.Sum64()
}

func simulate(t *testing.T, seed uint64) *simulation {
	s := newSimulation(t, seed)
	s.play(700, s.act)
	s.converge()
	return s
}

// eachSeed runs a test on the first few seeds, or in a soak on all of them.
func eachSeed(t *testing.T, few, all int, test func(*testing.T, uint64)) {
	const batch = 40 // a test keeps all that its parallel subtests made
	seeds := wt.Runs(few, all)
	for first := 0; first < seeds; first += batch {
		t.Run(fmt.Sprint("from", first), func(t *testing.T) {
			for seed := first; seed < min(first+batch, seeds); seed++ {
				t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
					t.Parallel()
					test(t, uint64(seed))
				})
			}
		})
	}
}

func TestRandomFaultsNeverLoseDoubleOrBringBackAnItem(t *testing.T) {
	eachSeed(t, 40, 10_000, func(t *testing.T, seed uint64) { simulate(t, seed) })
}

func TestASeedReplaysExactly(t *testing.T) {
	var merges, handovers, solos, buried, digs int
	for seed := uint64(0); seed < 3 || min(merges, handovers, solos, buried, digs) == 0; seed++ {
		require.Less(t, seed, uint64(12), "the runs are not tame")
		s := simulate(t, seed)
		require.Equal(t, s.fingerprint(), simulate(t, seed).fingerprint())
		digs += s.ledger.quarry.underWay
		solos, buried = solos+s.solos, buried+len(s.ledger.buried)
		for _, pl := range s.players {
			merges, handovers = merges+pl.Totals().Merges, handovers+pl.Totals().Handovers
		}
	}
}
