package farsuite

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	landSide = 200_000
	speed    = 1
	minute   = 60 * 60
	hour     = 60 * minute
	// RouteLegs is the mean number of legs in a journey along a route.
	RouteLegs = 10
)

// Size is how much goes on in a land.
type Size struct {
	Travellers int
	// Hives each wake once an hour.
	Hives int
}

// pedlar sets out again as soon as it arrives.
type pedlar struct {
	Home        world.ID
	Wares       []int32
	Legs, Trips int
}

func (p *pedlar) OnJourneyEnd(ctx *world.Ctx) {
	p.Trips++
	legs := p.Legs/2 + ctx.Rand().IntN(p.Legs+1)
	if err := ctx.Item().StartJourney(route(ctx.Rand(), ctx.Item().Pos().Vec(), max(legs, 1), 1), speed); err != nil {
		panic(err)
	}
}

// route returns the ends of some legs of 45 to 75 seconds, of which the first is cut down to a part. They lie on whole units, as a tile's corners do.
func route(r *rand.Rand, from world.Vec, legs int, part float64) []world.Vec {
	points := make([]world.Vec, legs)
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * r.Float64())
		length := speed * minute * (0.75 + r.Float64()/2) * part
		from = world.Vec{X: math.Round(from.X + cos*length), Y: math.Round(from.Y + sin*length)}
		points[i], part = from, 1
	}
	return points
}

// stroller is the same traveller as a game could write it without journeys: always live, and moved by a timer.
type stroller struct {
	Home  world.ID
	Wares []int32
	To    world.Vec
}

const stride = 600 // ticks

func (s *stroller) OnLoad(ctx *world.Ctx) { ctx.After(1+ctx.Rand().Int64N(stride), "step") }

func (s *stroller) OnTimer(ctx *world.Ctx, name string) {
	ctx.After(stride, name)
	at := ctx.Item().Pos()
	left := at.Dist(world.Pos{X: s.To.X, Y: s.To.Y})
	part := min(speed*stride/left, 1)
	at = at.Add((s.To.X-at.X)*part, (s.To.Y-at.Y)*part)
	if err := ctx.Item().MoveTo(at); err != nil {
		panic(err)
	}
	if part == 1 {
		s.To = route(ctx.Rand(), s.To, 1, 1)[0]
	}
}

type hive struct{ Honey int64 }

func (h *hive) OnLoad(ctx *world.Ctx) {
	if _, set := ctx.TimerDue("honey"); !set {
		if err := ctx.WakeAfter(1+ctx.Rand().Int64N(hour), "honey"); err != nil {
			panic(err)
		}
	}
}

func (h *hive) OnTimer(ctx *world.Ctx, _ string) { h.Honey += ctx.Repeat(hour) }

// Kinds returns those that Fill needs.
func Kinds() []world.Kind {
	return []world.Kind{
		{Name: "Pedlar", Scripts: []world.ScriptDef{world.Script("pedlar", pedlar{})}},
		{Name: "Stroller", Scripts: []world.ScriptDef{world.Script("stroller", stroller{})}},
		{Name: "Hive", Scripts: []world.ScriptDef{world.Script("hive", hive{})}},
	}
}

func somewhere(r *rand.Rand) world.Pos {
	return world.Pos{X: float64(r.IntN(landSide)), Y: float64(r.IntN(landSide))}
}

func belongings(r *rand.Rand) (home world.ID, wares []int32) {
	return worlditem.AuthoredID("town").Sub(r.Uint64N(100)), []int32{r.Int32N(100), r.Int32N(100), r.Int32N(100)}
}

// Fill scatters the hives, and sets the travellers out, each some way through a journey of about so many legs.
func (s Size) Fill(w *world.World, legs int) error {
	r := rand.New(rand.NewPCG(1, 2))
	if err := s.scatterHives(w, r); err != nil {
		return err
	}
	for n := range s.Travellers {
		home, wares := belongings(r)
		item, err := w.NewStack(world.Spec{Kind: "Pedlar", Pos: somewhere(r), Scripts: []any{pedlar{Home: home, Wares: wares, Legs: legs}}})
		if err == nil {
			err = w.PlaceOnJourney(item, route(r, item.Pos.Vec(), 1+r.IntN(legs), r.Float64()), speed)
		}
		if err == nil && n%50_000 == 49_999 {
			err = w.Flush(context.Background())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scatterHives loads the chunk of each, so that it sets its wake.
func (s Size) scatterHives(w *world.World, r *rand.Rand) error {
	var pins []*world.Pin
	for n := range s.Hives {
		at := somewhere(r)
		pin, errPin := w.Pin(w.ChunkAt(at, 0), "a hive is being set up")
		_, err := w.Spawn(world.Spec{Kind: "Hive", Pos: at})
		if err = errors.Join(errPin, err); err != nil {
			return err
		}
		pins = append(pins, pin)
		if len(pins) < 1000 && n < s.Hives-1 {
			continue
		}
		if err := w.Settle(context.Background()); err != nil {
			return err
		}
		for _, pin := range pins {
			pin.Release()
		}
		pins = pins[:0]
	}
	return nil
}

func (s Size) fillWithTimers(w *world.World) error {
	r := rand.New(rand.NewPCG(1, 2))
	for range s.Travellers {
		at := somewhere(r)
		home, wares := belongings(r)
		script := stroller{Home: home, Wares: wares, To: route(r, at.Vec(), 1, r.Float64())[0]}
		if _, err := w.SpawnIn(wigroup.SharedKey(), world.Spec{Kind: "Stroller", Pos: at, Scripts: []any{script}}); err != nil {
			return err
		}
	}
	return nil
}
