package tour

import (
	"context"
	"hash/fnv"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
)

// bot is one player. Its itinerary runs as a coroutine
// that yields once a tick, so that one goroutine can play several.
type bot struct {
	Options
	w             *world.World
	me            *world.Viewer
	report        *Report
	rand          *rand.Rand
	partyRun      *partyRun // nil unless it is one of a party
	createsRelics bool      // it creates the relics
	// A wait is too long once the clock now has moved on by timeout.
	now     func() time.Time
	timeout time.Duration

	stops int
	// disruptions counts the failed actions and changes of host or owner, any of which may undo what it did.
	disruptions int
	visited     []world.Pos
	pending     map[world.ID]bool     // requests not yet answered, and whether each moves a relic
	live        map[world.Handle]bool // the items that events say are live

	resume func() (struct{}, bool)
	stop   func()
	yield  func(struct{}) bool
	done   bool // it has been stopped, and every wait ends at once
}

func newBot(ctx context.Context, w *world.World, name string, o Options, r *Report) (*bot, error) {
	me, err := w.AddPlayer(ctx, name, world.Spec{Kind: assets.Player, Pos: w.Info().Start})
	if err != nil {
		return nil, err
	}
	h := fnv.New64a()
	h.Write([]byte(name))
	b := &bot{
		Options: o, w: w, me: me, report: r, rand: rand.New(rand.NewPCG(o.Seed^h.Sum64(), uint64(w.Tick()))),
		pending: make(map[world.ID]bool), live: make(map[world.Handle]bool),
	}
	b.resume, b.stop = iter.Pull(func(yield func(struct{}) bool) {
		b.yield = yield
		b.itinerary()
	})
	return b, nil
}

// step plays until the next tick is needed, and reports whether there is more to do.
func (b *bot) step() bool {
	_, more := b.resume()
	return more
}

// wait lets some ticks pass.
func (b *bot) wait(ticks int) {
	for ; ticks > 0 && !b.done; ticks-- {
		b.done = !b.yield(struct{}{})
	}
}

// until waits for something that must happen. A timeout is a violation.
func (b *bot) until(what string, happened func() bool) {
	for deadline := b.now().Add(b.timeout); !b.done && !happened(); b.wait(1) {
		if b.now().After(deadline) {
			b.report.violate("tick %d: gave up waiting until %s", b.w.Tick(), what)
			return
		}
	}
}

func (b *bot) untilAnswered() {
	b.until("every action is answered", func() bool { return len(b.pending) == 0 })
	b.wait(2) // for the actions that those have sent
}
