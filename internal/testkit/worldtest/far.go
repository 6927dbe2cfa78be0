package worldtest

import (
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// Furnace smelts a bar in each tick for which it has ore.
type Furnace struct{ Ore, Bars, Age int64 }

// Stoke adds ore to a Furnace, and returns the bars so far.
type Stoke struct{ Ore int64 }

// Tick is one tick elapsed.
func (f *Furnace) Tick(ctx *world.Ctx) { f.OnElapsed(ctx, 1) }

// OnElapsed smelts.
func (f *Furnace) OnElapsed(_ *world.Ctx, ticks int64) {
	smelted := min(ticks, f.Ore)
	f.Ore, f.Bars, f.Age = f.Ore-smelted, f.Bars+smelted, f.Age+ticks
}

func (f *Furnace) stoke(_ *world.Ctx, s Stoke) (bars int64, err error) {
	f.Ore += s.Ore
	return f.Bars, nil
}

// Crop grows a stage in each period, by a plain timer.
type Crop struct{ Period, Stage int64 }

// OnLoad starts it growing.
func (c *Crop) OnLoad(ctx *world.Ctx) {
	if _, set := ctx.TimerDue("grow"); !set {
		ctx.After(c.Period, "grow")
	}
}

// OnTimer grows.
func (c *Crop) OnTimer(ctx *world.Ctx, _ string) { c.Stage += ctx.Repeat(c.Period) }

// Hen lays an Egg in each period, by a wake, until it has laid Clutch. It posts a Call for each to its Market, if any.
type Hen struct {
	Period, Clutch, Laid int64
	// Lateness adds up how late its wakes have been.
	Lateness int64
	Market   world.Address
}

// Egg is the Number that a Hen has laid, from 1.
type Egg struct {
	Hen    world.ID
	Number int64
}

// OnLoad starts it laying.
func (h *Hen) OnLoad(ctx *world.Ctx) {
	if _, set := ctx.TimerDue("lay"); !set && h.Laid < h.Clutch {
		_ = ctx.WakeAfter(h.Period, "lay") // a mirror cannot
	}
}

// OnTimer lays.
func (h *Hen) OnTimer(ctx *world.Ctx, _ string) {
	h.Lateness += ctx.Late()
	for range min(ctx.Repeat(h.Period), h.Clutch-h.Laid) {
		h.Laid++
		if _, err := ctx.World().Spawn(world.Spec{Kind: "Egg", Pos: ctx.Item().Pos(), Scripts: []any{Egg{ctx.Item().ID(), h.Laid}}}); err != nil {
			panic(err)
		}
		if !h.Market.ID.IsZero() {
			ctx.Post(h.Market, Call{From: ctx.Item().ID(), Number: h.Laid})
		}
	}
	if h.Laid == h.Clutch {
		ctx.CancelTimer("lay")
	}
}

// Market notes the Calls that it is sent.
type Market struct{ Calls []Call }

// Call is the Number that an item has made to a Market. Its result is how many the Market has had.
type Call struct {
	From   world.ID
	Number int64
}

func (m *Market) call(_ *world.Ctx, c Call) (calls int, err error) {
	m.Calls = append(m.Calls, c)
	return len(m.Calls), nil
}

// Pedlar walks round some Stops until it has made so many Trips. At each it rests, and calls on its Market, if any.
type Pedlar struct {
	Stops       []world.Vec
	Speed       float64
	Rest, Trips int64
	Market      world.Address
	// Arrivals has the tick at which each was due.
	Arrivals []int64
	SetOut   bool
}

// OnLoad starts the first trip.
func (p *Pedlar) OnLoad(ctx *world.Ctx) {
	if !p.SetOut && p.Trips > 0 {
		p.SetOut = true
		p.OnTimer(ctx, "")
	}
}

// OnTimer ends a rest. The way has a bend in it.
func (p *Pedlar) OnTimer(ctx *world.Ctx, _ string) {
	from, to := ctx.Item().Pos(), p.Stops[len(p.Arrivals)%len(p.Stops)]
	if err := ctx.Item().StartJourney([]world.Vec{{X: to.X, Y: from.Y}, to}, p.Speed); err != nil {
		ctx.Warn(err)
	}
}

// OnJourneyEnd rests.
func (p *Pedlar) OnJourneyEnd(ctx *world.Ctx) {
	p.Arrivals = append(p.Arrivals, ctx.World().Tick()-ctx.Late())
	if !p.Market.ID.IsZero() {
		ctx.Post(p.Market, Call{From: ctx.Item().ID(), Number: int64(len(p.Arrivals))})
	}
	switch {
	case int64(len(p.Arrivals)) >= p.Trips:
	case p.Rest > ctx.Late():
		_ = ctx.WakeAfter(p.Rest-ctx.Late(), "rest") // it has no other
	default:
		p.OnTimer(ctx, "")
	}
}

// FarKinds returns Kinds, and a cast that lives on out of sight.
func FarKinds() []world.Kind {
	portable := scripts.Portable{}.Script()
	kind := func(name string, s ...world.ScriptDef) world.Kind { return world.Kind{Name: name, Scripts: s} }
	return append(Kinds(),
		kind("Furnace", portable, world.Script("furnace", Furnace{}, world.Action("stoke", (*Furnace).stoke))),
		kind("Crop", portable, world.Script("crop", Crop{Period: 100})),
		kind("Hen", portable, world.Script("hen", Hen{Period: 300})),
		kind("Egg", world.Script("egg", Egg{})),
		kind("Market", portable, world.Script("market", Market{}, world.Action("call", (*Market).call))),
		kind("Pedlar", scripts.Container{}.Script(), world.Script("pedlar", Pedlar{Speed: 4})),
		kind("Sack", portable, scripts.Container{}.Script()),
	)
}
