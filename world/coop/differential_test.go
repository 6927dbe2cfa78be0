package coop_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/scripts"
)

// puppet does what it is told, several things in one tick.
type puppet struct {
	Tag, Rings int
}

type (
	orders struct{ Steps []order }
	order  struct {
		Verb  string
		To    world.Pos
		House world.ID
	}
)

var errLocked = errors.New("locked")

func (p *puppet) OnTimer(*world.Ctx, string) { p.Rings++ }

func (p *puppet) obey(ctx *world.Ctx, o orders) (tag int, err error) {
	self := ctx.Item()
	for _, step := range o.Steps {
		switch step.Verb {
		case "walk":
			err = self.MoveTo(step.To)
		case "enter":
			err = self.MoveInto(wigroup.ChildKey(step.House, ""))
		case "leave":
			err = self.MoveInto(world.GroupKey{})
		case "ring":
			ctx.After(3, "bell")
		case "die":
			err = self.Destroy()
		case "jam":
			err = fmt.Errorf("the door is %w", errLocked)
		case "boast":
			err = errors.New("unlocked, and not loaded")
		}
		if err != nil {
			break
		}
	}
	return p.Tag, err
}

// tent keeps its inside loaded while it is in sight.
type tent struct{}

func (*tent) OnVisible(ctx *world.Ctx)   { _ = ctx.Hold(ctx.Item().ChildGroup(""), "it is in sight") }
func (*tent) OnInvisible(ctx *world.Ctx) { ctx.Release(ctx.Item().ChildGroup("")) }

func puppetKinds() []world.Kind {
	base := []world.ScriptDef{world.Script("puppet", puppet{}, world.Action("obey", (*puppet).obey)), scripts.Portable{}.Script()}
	return []world.Kind{
		{Name: "Player"},
		{Name: "Coin", Scripts: base},
		{Name: "Bag", Scripts: append(slices.Clip(base), scripts.Container{Capacity: 2}.Script())},
		{Name: "Tent", Scripts: append(slices.Clip(base), world.Script("tent", tent{}))},
	}
}

// spots are two in neighbouring chunks, one out of their sight, and one in another space.
var spots = []world.Pos{wt.At(230, 100), wt.At(290, 100), wt.At(5000, 100), {Space: "cave", X: 100, Y: 100}}

// stage is a world as one player has it.
type stage struct {
	*world.World
	rest   func() []world.Event // until all that was begun is done
	travel func(world.Pos)
}

// perform plays a seed, and returns all that the player could observe.
func perform(t *testing.T, s stage, seed uint64) (log []string) {
	r := rand.New(rand.NewPCG(seed, 0))
	tags, here := map[world.ID]int{}, spots[0]
	var ids []world.ID
	spot := func() world.Pos {
		if r.IntN(4) > 0 {
			return here.Add(float64(r.IntN(80)), 0)
		}
		return spots[r.IntN(len(spots))]
	}
	spawn := func(group world.GroupKey) {
		spec := world.Spec{Kind: []string{"Coin", "Bag", "Tent"}[len(ids)%3], Pos: spot(), Scripts: []any{puppet{Tag: len(ids) + 1}}}
		item, err := s.SpawnIn(group, spec)
		require.NoError(t, err)
		ids = append(ids, item.ID())
		tags[item.ID()] = len(ids)
	}
	for range 12 {
		spawn(world.GroupKey{})
	}
	pick := func(kind string) (item world.Item) {
		for _, i := range r.Perm(len(ids)) {
			if found, live := s.Item(ids[i]); live && (kind == "" || found.Kind() == kind) {
				return found
			}
		}
		return item
	}
	for range 40 {
		for _, e := range s.rest() {
			if e.Type == world.ActionDone && e.Action != "container.put" { // that goes to whoever owned the sender
				log = append(log, fmt.Sprint(e.Action, " on ", tags[e.ID], ": ", outcome(e)))
			}
			require.NotEqual(t, world.Warning, e.Type, e.Err)
		}
		log = append(log, describe(s.World, tags))
		target, bag, house := pick(""), pick("Bag"), pick("Tent")
		held, _ := world.Get[scripts.Container](bag)
		switch n := r.IntN(12); {
		case n == 0 || !target.Live():
			here = spots[r.IntN(len(spots))]
			s.travel(here)
		case n == 1 && house.Live():
			spawn(house.ChildGroup(""))
		case n < 4 && bag.Live():
			s.Send(target.ID(), scripts.PickUp{By: bag.ID()})
		case n < 6 && held.Count("") > 0 && house.Live():
			s.Send(bag.ID(), scripts.Drop{Item: held.Stacks[0].Items[0].ID, At: spot(), Group: []world.GroupKey{{}, house.ChildGroup("")}[r.IntN(2)]})
		default:
			verbs := []string{"walk", "walk", "enter", "enter", "enter", "leave", "leave", "ring", "die", "jam", "boast"}
			var o orders
			for range 1 + r.IntN(3) {
				o.Steps = append(o.Steps, order{verbs[r.IntN(len(verbs))], spot(), cmp.Or(house, target).ID()})
			}
			s.Send(target.ID(), o)
		}
	}
	for _, at := range spots {
		s.rest()
		s.travel(at)
		s.rest()
		log = append(log, describe(s.World, tags))
	}
	return log
}

func outcome(e world.Event) string {
	text := fmt.Sprintf("a %T, failed %v", e.Result, e.Err != nil)
	for _, target := range []error{errLocked, world.ErrNotLoaded, world.ErrCycle, world.ErrStale, scripts.ErrFull} {
		if errors.Is(e.Err, target) {
			text += ", is " + target.Error()
		}
	}
	return text
}

// describe lists the live items by their tags, since IDs differ from one world to another.
func describe(w *world.World, tags map[world.ID]int) string {
	var lines []string
	for item := range w.All() {
		if p, ok := world.Get[puppet](item); ok {
			line := fmt.Sprintf("%02d at %v in %d, rung %d, holds", p.Tag, item.Pos(), tags[item.Group().Owner], p.Rings)
			held, _ := world.Get[scripts.Container](item)
			for s := range held.All() {
				line += fmt.Sprint(" ", tags[s.ID])
			}
			lines = append(lines, line)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func soloStage(t *testing.T) stage {
	cfg := wt.Config(new(wt.Land))
	cfg.Kinds, cfg.Autosave, cfg.Levels = puppetKinds(), 30, 1
	g := wt.Open(t, cfg)
	me := g.Play(spots[0])
	return stage{g.World, func() []world.Event {
		g.Log = nil
		g.Run(20)
		require.NoError(t, g.Verify())
		return g.Log
	}, func(to world.Pos) { g.Go(me, to) }}
}

// coopStage has the other player far away or, if they lead, always a step ahead and so the owner.
func coopStage(t *testing.T, seed uint64, asHost, otherLeads bool) stage {
	p := newParty(t, seed, new(wt.Land))
	p.Net.SetConditions(transport.Conditions{Delay: 10 * time.Millisecond})
	p.tune = func(cfg *world.Config, _ *coop.Options) { cfg.Kinds, cfg.ViewDistance = puppetKinds(), 4 }
	me, other := p.arrive("host", far), p.arrive("guest", camp)
	if !asHost {
		me, other = other, me
	}
	travel := func(to world.Pos) {
		if otherLeads {
			me.goTo(far)
			other.goTo(to)
		}
		me.goTo(to)
	}
	travel(spots[0])
	return stage{me.World, func() []world.Event {
		me.log = nil
		p.run(60)
		return me.log
	}, travel}
}

func TestTheSamePlayGivesTheSameResultsSoloAndInCoop(t *testing.T) {
	for seed := range uint64(wt.Runs(3, 300)) {
		want := perform(t, soloStage(t), seed)
		for _, role := range []struct {
			name               string
			asHost, otherLeads bool
		}{{"host", true, false}, {"guest", false, false}, {"visiting host", true, true}, {"visiting guest", false, true}} {
			t.Run(fmt.Sprint("seed ", seed, " ", role.name), func(t *testing.T) {
				got := perform(t, coopStage(t, seed, role.asHost, role.otherLeads), seed)
				for i := range min(len(want), len(got)) {
					require.Equal(t, want[i], got[i], "after:\n%s", strings.Join(want[max(i-2, 0):i], "\n"))
				}
				require.Len(t, got, len(want))
			})
		}
	}
}
