package coop_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	wt "github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/scripts"
)

// Sheep graze in a square around the origin, and so cross between chunks, until the tick Until.
type Sheep struct {
	Until int64
	Turns int
	step  world.Vec
}

func (s *Sheep) Tick(ctx *world.Ctx) {
	if ctx.World().Tick() >= s.Until {
		return
	}
	at := ctx.Item().Pos()
	if s.step == (world.Vec{}) || ctx.Rand().IntN(100) == 0 || at.Dist(world.Pos{}) > 220 {
		s.Turns++
		s.step = world.Vec{X: (ctx.Rand().Float64()*400 - 200 - at.X) / 300, Y: (ctx.Rand().Float64()*400 - 200 - at.Y) / 300}
	}
	_ = ctx.Item().MoveTo(at.Add(s.step.X, s.step.Y))
}

// Arrow flies 5 units a tick until it is spent.
type Arrow struct{ Ticks int }

func (a *Arrow) Tick(ctx *world.Ctx) {
	a.Ticks--
	if a.Ticks < 0 {
		_ = ctx.Item().Destroy()
		return
	}
	_ = ctx.Item().MoveTo(ctx.Item().Pos().Add(5, 0))
}

// Atlas is a script that is mostly at rest.
type Atlas struct {
	Facing int
	Pages  map[int][]byte
	Ink    int
}

func crowdKinds() []world.Kind {
	return append(wt.Kinds(),
		world.Kind{Name: "Sheep", ActiveRadius: 500, Scripts: []world.ScriptDef{world.Script("sheep", Sheep{})}},
		world.Kind{Name: "Arrow", ActiveRadius: 120, Scripts: []world.ScriptDef{world.Script("arrow", Arrow{})}},
		world.Kind{Name: "Atlas", ActiveRadius: 120, Scripts: []world.ScriptDef{world.Script("atlas", Atlas{}), world.Script("sheep", Sheep{})}})
}

func newCrowd(t *testing.T, link transport.Conditions) *party {
	p := newParty(t, 1, new(wt.Land))
	p.Net.SetConditions(link)
	p.tune = func(cfg *world.Config, _ *coop.Options) {
		cfg.Kinds, cfg.Autosave, cfg.WorkBudget = crowdKinds(), 60, 1<<20
	}
	return p
}

func (pl *player) herd(count, ticks int) (ids []world.ID) {
	for i := range count {
		ids = append(ids, pl.spawn("Sheep", wt.At(float64(i*37%300-150), float64(i*91%299-150)), Sheep{Until: pl.World.Tick() + int64(ticks)}))
	}
	return ids
}

// steps is run without its checks, which take most of the time in a crowd.
func (p *party) steps(n int) {
	for range n {
		p.Step()
	}
}

func TestOnAThinLinkActionsAndTheNearestThingsComeFirst(t *testing.T) {
	p := newCrowd(t, transport.Conditions{Delay: 50 * time.Millisecond, Bandwidth: 32_000})
	host, guest := p.arrive("host", wt.At(0, 0)), p.arrive("guest", wt.At(0, 0))
	var gems []world.ID
	for range 8 {
		gems = append(gems, host.spawn("Gem", wt.At(1, 1)))
	}
	p.run(60)
	sheep := host.herd(1000, 900)
	for _, gem := range gems { // beginning while the herd is on its way
		p.steps(80)
		asked := p.Steps
		require.NoError(t, guest.await(guest.World.Send(gem, scripts.PickUp{By: guest.me.Avatar().ID()})).Err)
		assert.LessOrEqual(t, p.Steps-asked, 24)
	}
	slices.SortFunc(sheep, func(a, b world.ID) int {
		return cmp.Compare(host.item(a).Pos().Dist(world.Pos{}), host.item(b).Pos().Dist(world.Pos{}))
	})
	lag := func(ids []world.ID) (mean float64) {
		for _, id := range ids {
			mean += host.item(id).Pos().Dist(guest.item(id).Pos()) / float64(len(ids))
		}
		return mean
	}
	assert.Less(t, lag(sheep[:20]), lag(sheep[800:])/2)
	for _, pl := range p.players {
		assert.Len(t, pl.heard(world.LinkPoor), 1, "%v is told once", pl)
	}

	p.Net.SetConditions(transport.Conditions{Delay: 50 * time.Millisecond})
	p.steps(600)
	assert.Len(t, guest.heard(world.LinkRecovered), 1)
	assert.NoError(t, p.Agree(nil))
}

func TestACrowdKeepsToItsRateAndGlides(t *testing.T) {
	p := newCrowd(t, transport.Conditions{Delay: 50 * time.Millisecond})
	tune := p.tune
	p.tune = func(cfg *world.Config, o *coop.Options) {
		tune(cfg, o)
		o.SnapshotRate, o.Successors = 60_000, -1
	}
	host := p.arrive("host", wt.At(0, 0))
	sheep := host.herd(600, 1000)
	for i := range 3 {
		p.arrive(fmt.Sprint("guest", i), wt.At(float64(50*i), 0))
	}
	p.steps(240)
	guest, sent, stills := p.players[1], host.Sent(), 0
	for range 120 {
		p.steps(1)
		for _, id := range sheep {
			mirror := guest.item(id)
			require.True(t, mirror.Live())
			if mirror.SmoothPos(0) == mirror.Pos() {
				stills++
			}
		}
	}
	assert.Less(t, host.Sent()-sent, uint64(2*70_000))
	assert.Less(t, stills, 120*len(sheep)/20)
	assert.Empty(t, guest.heard(world.LinkPoor))
}

func TestAShortLivedItemIsSeenToFlyItsWholePath(t *testing.T) {
	for _, delay := range []time.Duration{0, 60 * time.Millisecond} {
		p := newCrowd(t, transport.Conditions{Delay: delay})
		host, guest := p.arrive("host", wt.At(0, 50)), p.arrive("guest", wt.At(0, 50))
		for _, life := range []int{1, 2, 3, 40, 41} { // the longer cross into another chunk
			p.run(life + 50)
			arrow := host.spawn("Arrow", wt.At(-100, 50), Arrow{Ticks: life})
			seen := map[*player][]float64{}
			for range life + 30 {
				p.run(1)
				for _, pl := range p.players {
					if item := pl.item(arrow); item.Live() {
						seen[pl] = append(seen[pl], item.Pos().X)
					}
				}
			}
			want, got := seen[host], seen[guest]
			require.Len(t, got, len(want)+1, "it lasts a frame longer")
			assert.InDeltaSlice(t, want, got[:len(want)], 2.5)
			assert.Equal(t, []float64{want[0], want[len(want)-1]}, []float64{got[0], got[len(want)]})
			assert.Equal(t, world.Destroyed, guest.heard(world.ItemRemoved)[len(guest.heard(world.ItemRemoved))-1].Cause)
		}
	}
}

// The atlas is the guest's, so it goes to the host in commits and to a mirror, and comes back to a successor.
func TestTheCostOfALargeItemFollowsWhatChanges(t *testing.T) {
	cost := func(pages int) (sent [2]uint64) {
		p, random := newCrowd(t, transport.Conditions{Delay: 20 * time.Millisecond}), rand.NewChaCha8([32]byte{})
		host, guest := p.arrive("host", far), p.arrive("guest", wt.At(0, 0))
		host.goTo(wt.At(0, 0))
		atlas := Atlas{Pages: map[int][]byte{}}
		for i := range pages {
			atlas.Pages[i] = make([]byte, 1000)
			_, _ = random.Read(atlas.Pages[i])
		}
		id := guest.spawn("Atlas", wt.At(30, 30), atlas)
		p.steps(200)
		before := [2]uint64{guest.Sent(), host.Sent()}
		for i := range 300 {
			require.NoError(t, guest.item(id).MoveTo(wt.At(30+float64(i)/3, 30)))
			require.NoError(t, world.Edit(guest.item(id), func(a *Atlas, _ *world.Ctx) { a.Facing, a.Ink = i, 300-i }))
			p.steps(1)
		}
		p.steps(30)
		require.NoError(t, p.Agree(nil))
		return [2]uint64{guest.Sent() - before[0], host.Sent() - before[1]}
	}
	bare := cost(0)
	for _, pages := range []int{3, 300} {
		laden := cost(pages)
		t.Log(bare, laden)
		assert.Less(t, laden[0], 3*bare[0], "the guest, with %d pages", pages)
		assert.Less(t, laden[1], 3*bare[1], "the host, with %d pages", pages)
	}
}

func TestAnItemThatOutgrowsItsGhostIsStillMirrored(t *testing.T) {
	p := newCrowd(t, transport.Conditions{Delay: 20 * time.Millisecond, Jitter: 30 * time.Millisecond, Loss: 0.2})
	host, guest := p.arrive("host", wt.At(0, 0)), p.arrive("guest", wt.At(0, 0))
	for range 5 {
		id := host.spawn("Atlas", wt.At(0, 0), Sheep{Until: 1 << 30})
		for _, size := range []int{10, 600, 20, 5000} {
			p.run(3)
			require.NoError(t, world.Edit(host.item(id), func(a *Atlas, _ *world.Ctx) { a.Pages = map[int][]byte{0: make([]byte, size)} }))
		}
		p.run(120)
		atlas, _ := world.Get[Atlas](guest.item(id))
		assert.Len(t, atlas.Pages[0], 5000)
	}
}

func TestARiderGlidesOverTheDeck(t *testing.T) {
	p := newParty(t, 1, new(wt.Land))
	host, guest := p.arrive("host", den), p.arrive("guest", den)
	require.NoError(t, host.me.Avatar().Board(host.item(host.spawn("Boat", den))))
	places := map[world.Pos]bool{}
	for range 60 {
		require.NoError(t, host.me.MoveTo(host.me.Pos().Add(0, 0.25)))
		p.run(1)
		places[guest.item(host.me.Avatar().ID()).Pos()] = true
	}
	assert.Greater(t, len(places), 45)
}
