package assets

import (
	"slices"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/internal/art/noise"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

const (
	// CaravanSpeed is in units a tick, so that a trip takes a little over a minute.
	CaravanSpeed = 0.9
	// CaravanLoad is how many of a ware a caravan brings.
	CaravanLoad = 3
	// caravanRest is the ticks that it stands at a market.
	caravanRest = 600
	// caravanTrips is how many it makes after it was last seen. Then it waits to be seen
	// again, or a player who has passed a thousand cities would have them all trading for ever.
	caravanTrips = 12
)

// Carter drives a caravan to and fro between two cities, and supplies their merchants.
type Carter struct {
	// Road leads from the first of the Markets to the second.
	Road    []world.Vec
	Markets [2]Market
	// At is the index of the market where it last stood.
	At    int
	Trips int // that are left
}

// Market is one end of a caravan's road.
type Market struct {
	Name string
	// Ware is what is loaded there.
	Ware                   string
	Pos                    world.Pos // of the City
	City, Square, Merchant world.ID
}

// delivery is the action that adds to a merchant's stock. Its result is how many there then are.
type delivery struct {
	Ware  string
	Count int
}

func caravanKind() world.Kind {
	return kind(Caravan, art.Wagon, creatureRadius, world.Script("carter", Carter{}))
}

// Next returns the market that it is bound for.
func (c *Carter) Next() Market { return c.Markets[1-c.At] }

// Ware returns what it carries there.
func (c *Carter) Ware() string { return c.Markets[c.At].Ware }

// OnLoad is a hook.
func (c *Carter) OnLoad(ctx *world.Ctx) {
	if ctx.Item().Group().Class == wigroup.Child { // it has never set out
		c.restIfIdle(ctx, caravanRest/2)
	}
}

// OnVisible is a hook.
func (c *Carter) OnVisible(ctx *world.Ctx) {
	c.Trips = caravanTrips
	c.restIfIdle(ctx, caravanRest/2)
}

func (c *Carter) restIfIdle(ctx *world.Ctx, ticks int64) {
	_, travelling := ctx.Item().Journey()
	if _, resting := ctx.TimerDue("rest"); resting || travelling || c.Trips == 0 {
		return
	}
	if err := ctx.WakeAfter(ticks, "rest"); err != nil {
		ctx.Warn(err)
	}
}

// OnTimer is a hook. It sets out.
func (c *Carter) OnTimer(ctx *world.Ctx, _ string) {
	road := slices.Clone(c.Road)
	if c.At == 1 {
		slices.Reverse(road)
	}
	if err := ctx.Item().StartJourney(road, CaravanSpeed); err != nil {
		ctx.Warn(err)
	}
}

// OnJourneyEnd is a hook. It unloads, whether or not anyone is there to see.
func (c *Carter) OnJourneyEnd(ctx *world.Ctx) {
	to := c.Next()
	merchant := ctx.World().AddressAt(to.Merchant, to.Pos, wigroup.ChildKey(to.City, ""), wigroup.ChildKey(to.Square, ""))
	ctx.Post(merchant, delivery{c.Ware(), CaravanLoad})
	c.At, c.Trips = 1-c.At, c.Trips-1
	c.restIfIdle(ctx, caravanRest-ctx.Late())
}

// caravans adds a city's two to its group: one for the road east, and one for the road south.
func (d *Demo) caravans(s *groupBuilder, home city) {
	const square = 100 // they stop at its edge
	if !d.opts.Caravans {
		return
	}
	for i, other := range [...]city{d.city(home.x+1, home.y), d.city(home.x, home.y+1)} {
		carter := Carter{Markets: [2]Market{d.market(home), d.market(other)}, Trips: caravanTrips}
		road, _ := d.leg(nil, home, other)
		for _, point := range road {
			if min(point.Dist(carter.Markets[0].Pos), point.Dist(carter.Markets[1].Pos)) > square {
				carter.Road = append(carter.Road, point.Vec())
			}
		}
		spec := s.add(Caravan, carter.Road[0].X-s.origin.X, carter.Road[0].Y-s.origin.Y, art.Wagon.Look(i))
		spec.Name, spec.Scripts = personName(&s.rng)+"'s Caravan", []any{carter}
	}
}

func (d *Demo) market(town city) Market {
	const merchant = 4 // its place among the items of furnishMarket
	spec, rng := town.spec(), town.rng.Fork(3)
	square := spec.ID.Sub(0)
	return Market{Name: spec.Name, Ware: noise.Pick(&rng, Spice, Silk), Pos: spec.Pos, City: spec.ID, Square: square, Merchant: square.Sub(merchant)}
}
