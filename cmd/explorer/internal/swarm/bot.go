package swarm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

const (
	walkSpeed = 2 // units a tick
	purse     = 4 // the coins that a new bot is given
)

// Plan says where the bots of one swarm go.
type Plan struct {
	// Name, with a number, is each bot's own.
	Name string
	// Spread is about how far apart the pairs are. Each walks a circle half as wide. At 0 all stay by the start.
	Spread float64
	// TradeEvery is the ticks between a bot's trades, on average: 180 if zero.
	TradeEvery int
}

// PlayerName returns that of a bot, by its number from 0.
func (p Plan) PlayerName(n int) string { return fmt.Sprintf("%s-%d", p.Name, n+1) }

// place returns where a bot is at a tick. The two of a pair keep together, as they have one clock.
func (p Plan) place(start world.Pos, n int, tick int64) world.Pos {
	pair, radius := float64(n/2), max(p.Spread/4, 200)
	sin, cos := math.Sincos(pair * math.Pi * (3 - math.Sqrt(5))) // a sunflower
	far := p.Spread * 0.6 * math.Sqrt(pair)
	y, x := math.Sincos(pair + float64(tick)*walkSpeed/radius)
	return start.Add(cos*far+x*radius+float64(n%2)*16, sin*far+y*radius)
}

// Light returns the settings with which a bot plays a world: it loads no more than it could touch, and starts no goroutine.
func Light(cfg world.Config) world.Config {
	cfg.Store, cfg.ViewDistance, cfg.Synchronous = nil, 1, true
	return cfg
}

// Bot is a player who walks with a partner, picks up relics, and now and then takes something from the partner's bag.
type Bot struct {
	plan        Plan
	number      int
	w           *world.World
	me          *world.Viewer
	tally       *Tally
	now         func() time.Time
	rand        *rand.Rand
	asked       map[world.ID]request // the actions that have gone to another owner
	savedAt     time.Time
	commits     int
	relicsTaken int
}

type request struct {
	at       time.Time
	forRelic bool
}

// RelicsTaken counts those that its partner has handed over.
func (b *Bot) RelicsTaken() int { return b.relicsTaken }

// NewBot adds a bot to an open world.
func NewBot(ctx context.Context, w *world.World, plan Plan, number int, tally *Tally, now func() time.Time) (*Bot, error) {
	me, err := w.AddPlayer(ctx, plan.PlayerName(number), world.Spec{Kind: assets.Player, Pos: plan.place(w.Info().Start, number, w.Tick())})
	if err != nil {
		return nil, err
	}
	b := &Bot{
		plan: plan, number: number, w: w, me: me, tally: tally, now: now,
		rand: rand.New(rand.NewPCG(uint64(number), uint64(w.Tick()))), asked: make(map[world.ID]request), savedAt: now(),
	}
	for n := len(contents(me.Avatar())); n < purse && err == nil; n++ {
		var coin world.StackItem
		if coin, err = w.NewStack(world.Spec{Kind: assets.Coin, Pos: me.Pos()}); err == nil {
			w.Send(me.Avatar().ID(), scripts.Put{Item: coin})
		}
	}
	return b, err
}

// Step plays one frame. Call it after each Update.
func (b *Bot) Step() {
	for _, e := range b.w.Events() {
		if asked, ours := b.asked[e.Request]; ours && e.Type == world.ActionDone {
			delete(b.asked, e.Request)
			b.tally.action(b.now().Sub(asked.at), unlessRefused(e.Err))
			if asked.forRelic && e.Err == nil {
				b.relicsTaken++
			}
		}
	}
	if commits := b.w.Stats().Commits; commits != b.commits {
		b.commits, b.savedAt = commits, b.now()
	}
	b.tally.unsaved(b.now().Sub(b.savedAt))
	_ = b.me.MoveTo(b.plan.place(b.w.Info().Start, b.number, b.w.Tick())) // it has no avatar while it rejoins
	if len(b.asked) == 0 && b.rand.IntN(cmp.Or(b.plan.TradeEvery, 180)) == 0 {
		b.trade()
	}
}

// unlessRefused passes over a partner's proper answer: the mirror of its bag may still show what has been taken.
func unlessRefused(err error) error {
	if errors.Is(err, scripts.ErrNotHeld) {
		return nil
	}
	return err
}

func (b *Bot) trade() {
	me := b.me.Avatar().ID()
	for item := range world.Near[scripts.Portable](b.w, b.me.Pos(), 100) {
		if item.Kind() == assets.Relic {
			b.w.Send(item.ID(), scripts.PickUp{By: me})
			break
		}
	}
	for partner := range b.w.ItemsIn(wigroup.PlayerKey(b.plan.PlayerName(b.number ^ 1))) {
		if held := contents(partner); len(held) > 0 {
			wanted := held[b.rand.IntN(len(held))]
			id := b.w.Send(partner.ID(), scripts.Give{Item: wanted.ID, To: me})
			b.asked[id] = request{b.now(), wanted.Kind == assets.Relic}
		}
	}
}

func contents(bag world.Item) []world.StackItem {
	c, _ := world.Get[scripts.Container](bag)
	return slices.Collect(c.All())
}
