// Package behaviour runs the game's scripts: their hooks as items come, go and
// near a viewer, their ticks and timers, and the actions that they are sent.
//
// A script may destroy or move any item, so after each call the code here asks
// again whether its item is still there.
package behaviour

import (
	"cmp"
	"fmt"
	"math/bits"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Call is the hook, action or Edit in progress. Its Handle is zero outside one.
type Call struct {
	Handle worlditem.Handle
	ID     worlditem.ID
	// Script is the index of the script in the item's kind.
	Script int
	// Origin is set for an action from another player.
	Origin *record.Origin
}

// Config is what a Runner needs.
type Config struct {
	Items   *live.Table
	Catalog *catalog.Catalog
	Clock   *live.Clock
	Log     *event.Log
	// NewCtx makes what scripts are handed, and returns the Call within it.
	NewCtx func() (ctx any, call *Call)
	Minter *worlditem.Minter
	// Post sends an item or an action to a group that is not ours, or not in memory.
	Post func(seam.Post)
}

// Runner calls scripts.
type Runner struct {
	// Keep is given each item that is about to unload, to save its changes. It must be set before any does.
	Keep func(*live.Item)
	// Far must be set before the first wake or journey.
	Far Far

	cfg   Config
	items *live.Table

	frames  []*frame           // one for each depth of nesting
	tickers []ticker           // the Active items that have a Tick
	tickAt  paged.Array[int32] // by slot: one more than its index in tickers, or 0
	alarms  alarms
	holds   map[worlditem.Handle][]scriptHold
	idlers  []idler // earliest first
	firing  firing
	// cause is the item whose wake, arrival or far action is in progress, if any.
	cause         worlditem.ID
	askedToRecord map[worlditem.ID]bool // mirrors; see record
	counts        Counts

	// Room to work in.
	ticking []ticker
	changes []live.StateChange
}

// Counts are a Runner's totals. Alarms are timers, wakes and arrivals.
type Counts struct{ Alarms, Wakes, Arrivals int }

// Counts returns the totals so far.
func (r *Runner) Counts() Counts { return r.counts }

type ticker struct {
	item   *live.Item
	handle worlditem.Handle
}

type frame struct {
	ctx  any
	call *Call
}

// NewRunner returns a Runner for a Table that has no items yet.
func NewRunner(cfg Config) *Runner {
	r := &Runner{cfg: cfg, items: cfg.Items, holds: make(map[worlditem.Handle][]scriptHold), askedToRecord: make(map[worlditem.ID]bool)}
	r.cfg.Post = func(p seam.Post) {
		cfg.Post(p)
		r.notePost(&p)
	}
	return r
}

// nextFrame returns the frame for the Loan that is about to begin.
func (r *Runner) nextFrame() *frame {
	depth := int(r.items.Loans())
	if depth == len(r.frames) {
		ctx, call := r.cfg.NewCtx()
		r.frames = append(r.frames, &frame{ctx, call})
	}
	return r.frames[depth]
}

// begin borrows an item's scripts.
func (r *Runner) begin(it *live.Item) (*live.Loan, *frame) {
	f := r.nextFrame()
	f.call.Handle, f.call.ID = it.Handle(), it.ID()
	return r.items.Borrow(it), f
}

// end returns a loan, and warns of the fields that it made unsavable.
func (r *Runner) end(loan *live.Loan, f *frame) {
	f.call.Handle = worlditem.Handle{}
	if faults := r.items.Return(loan); faults != nil {
		r.items.Warn(faults)
	}
}

// Edit lends use one of an item's scripts, which must be one that Runs. It returns the
// faults of the fields that use made unsavable, which have been put back.
func (r *Runner) Edit(it *live.Item, script int, origin *record.Origin, use func(script, ctx any)) []live.Fault {
	loan, f := r.begin(it)
	f.call.Script, f.call.Origin = script, origin
	use(loan.Script(script), f.ctx)
	f.call.Handle, f.call.Origin = worlditem.Handle{}, nil
	return r.items.Return(loan)
}

// each lends use each of an item's scripts that has a hook, until the item stops being live.
func (r *Runner) each(it *live.Item, hook catalog.Hook, use func(def *catalog.Script, script, ctx any)) {
	k := it.Kind()
	if k.Hooks&hook == 0 {
		return
	}
	loan, f := r.begin(it)
	for i := range k.Scripts {
		if k.Scripts[i].Hooks&hook == 0 {
			continue
		}
		if script := loan.Script(i); script != nil {
			f.call.Script = i
			use(&k.Scripts[i], script, f.ctx)
		}
	}
	r.end(loan, f)
}

// Call runs one of the hooks that take only a Ctx. It reports whether the item is still live.
func (r *Runner) Call(it *live.Item, hook catalog.Hook) bool {
	return it.Kind().Hooks&hook == 0 || it.Dormant() || r.call(it, hook)
}

func (r *Runner) call(it *live.Item, hook catalog.Hook) bool {
	h := it.Handle()
	loan, f := r.begin(it)
	f.run(loan, it.Kind().Scripts, hook)
	r.end(loan, f)
	return it.Is(h)
}

// run calls a hook on each of the lent scripts that has it.
func (f *frame) run(loan *live.Loan, scripts []catalog.Script, hook catalog.Hook) {
	bit := bits.TrailingZeros32(uint32(hook))
	for i := range scripts {
		if method := scripts[i].Plain[bit]; method != nil {
			if script := loan.Pointer(i); script != nil {
				f.call.Script = i
				method(script, f.ctx)
			}
		}
	}
}

// Refusal asks an item's scripts whether they are ready to unload, and returns the first reason why not.
func (r *Runner) Refusal(it *live.Item) (first error) {
	r.each(it, catalog.ReadyToUnload, func(def *catalog.Script, script, ctx any) {
		first = cmp.Or(first, def.ReadyToUnload(script, ctx))
	})
	return first
}

// Tick calls Tick on the items that are Active as it begins.
func (r *Runner) Tick() {
	r.ticking = append(r.ticking[:0], r.tickers...)
	f := r.nextFrame()
	loan := r.items.BorrowMany()
	for _, t := range r.ticking {
		switch it := t.item; {
		case !it.Is(t.handle):
		case it.Kind().Hooks&catalog.OnElapsed != 0:
			r.tickCounted(it)
		case r.items.PassTo(loan, it):
			f.call.Handle, f.call.ID = t.handle, it.ID()
			f.run(loan, it.Kind().Scripts, catalog.Tick)
		default:
			r.call(it, catalog.Tick)
		}
	}
	f.call.Handle = worlditem.Handle{}
	r.items.ReturnMany()
}

// Ticking returns the number of items that Tick would call.
func (r *Runner) Ticking() int { return len(r.tickers) }

func (r *Runner) startTicking(it *live.Item) {
	if it.Kind().Hooks&catalog.Tick != 0 && !it.Mirror() {
		r.tickers = append(r.tickers, ticker{it, it.Handle()})
		*r.tickAt.At(it.Handle().Slot) = int32(len(r.tickers))
	}
}

func (r *Runner) stopTicking(it *live.Item) {
	if it.Kind().Hooks&catalog.Tick == 0 {
		return
	}
	at := r.tickAt.At(it.Handle().Slot)
	if *at == 0 {
		return
	}
	last := r.tickers[len(r.tickers)-1]
	r.tickers[*at-1], *r.tickAt.At(last.handle.Slot) = last, *at
	r.tickers, *at = r.tickers[:len(r.tickers)-1], 0
}

// Verify returns an error if an item ticks that should not.
func (r *Runner) Verify() error {
	for _, t := range r.tickers {
		if !t.item.Is(t.handle) || t.item.State != worlditem.Active && !t.item.Transient() {
			return fmt.Errorf("handle %v ticks, but is stale or not Active", t.handle)
		}
	}
	return nil
}
