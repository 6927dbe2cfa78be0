package world

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/live"
)

var errInHook = errors.New("the world was stepped or closed inside a hook or an Edit, or after one panicked")

// frame is what the frame loop keeps from one Update to the next.
type frame struct {
	pacer         budget.Pacer
	budget, share budget.Meter
	cost          FrameCost
	events        []Event // the published ones, once the game has asked for them
	extensions    []*Extension
}

// Update advances the world by one tick, and never waits for the store. Its
// errors are fatal: the world has stopped, and the profile stays at its last
// commit. A load or save that fails is an Event instead.
//
// A guest keeps to its host's clock: an Update may run no tick or two, and Tick
// may leap when it joins. In co-op it also leaps over a stall of a second or more.
func (w *World) Update() error { return w.runFrame(true) }

// Stream is Update without the tick, for pauses and loading screens. Groups load
// and unload, with their hooks, and saves and jumps go on. While a host only
// streams, its guests do not tick either.
func (w *World) Stream() error { return w.runFrame(false) }

func (w *World) runFrame(tick bool) (err error) {
	if w.items.Loans() > 0 {
		w.log.Fail(errInHook)
	}
	if err := w.log.Err(); err != nil {
		return err
	}
	defer w.stopOnPanic(&err)
	start := time.Now()
	w.clock.Frame++
	ticks := w.beginFrame(tick)
	if tick {
		w.viewers.travel()
	}
	w.viewers.follow(tick, w.mirrors.Visitors())

	scripts := time.Now()
	w.ground.switches.Update()
	w.scripts.WakeNewcomers()
	for range ticks {
		if !w.far.skipper.Active() {
			w.runTick(true)
		}
	}
	w.scripts.CatchUpWatched()

	states := time.Now()
	w.scripts.DismissLeavers()
	w.scripts.UpdateStates(w.viewers.Eyes())

	streaming := time.Now()
	w.stream(w.meter(start, streaming))
	w.scripts.WakeNewcomers() // so that no query shows an item before its event
	w.endFrame()
	if w.cfg.Check {
		w.log.Fail(w.items.CheckScripts())
	}
	w.publishEvents()
	w.paceWorkers()

	end := time.Now()
	w.frame.cost = FrameCost{Total: end.Sub(start), Scripts: states.Sub(scripts), States: streaming.Sub(states), Streaming: end.Sub(streaming)}
	return w.log.Err()
}

// beginFrame cuts a commit if one is due, before anything else changes, so that
// it holds a whole tick with the game's response to its events. It returns the
// ticks to run, which in co-op are not always one.
func (w *World) beginFrame(ticking bool) (ticks int) {
	w.workers.Collect()
	w.scripts.Review()
	w.mirrors.Emigrate()
	w.saver.CutIfDue()
	w.mirrors.Expire()
	w.actions.Expire()
	return w.authority.Receive(ticking)
}

// runTick runs the next tick. One that is part of a skip is not played, and calls no Tick.
func (w *World) runTick(played bool) {
	w.clock.Tick++
	w.clock.Ticking = true
	w.far.road.BeginTick()
	w.actions.Deliver()
	w.far.finder.EndTick()
	w.scripts.FireTimers()
	if played {
		w.scripts.Tick()
	}
	w.scripts.WakeNewcomers()
	w.far.road.EndTick()
	w.clock.Ticking = false
	w.ground.switches.Update() // before the next tick, even of a skip
}

func (w *World) endFrame() {
	if w.log.Err() == nil {
		w.mirrors.Emigrate()
		w.authority.Send()
	}
}

// meter returns this frame's budget for streaming.
func (w *World) meter(start, now time.Time) *budget.Meter {
	f := &w.frame
	switch total := w.cfg.Budget; {
	case w.cfg.WorkBudget > 0:
		f.budget = budget.Units(w.cfg.WorkBudget)
	case total < 0:
		f.budget = budget.Meter{}
	default:
		allowed := f.pacer.Allow(total, now.Sub(start))
		if allowed < total/2 && w.loader.ChunkAlmostLate() { // better a long frame than a hole in the world
			allowed = total / 2
		}
		f.budget = budget.Until(now.Add(allowed))
	}
	return &f.budget
}

// stream shares a budget among saving, extensions, unloading and loading. Each makes some
// progress, and what one leaves goes to the next.
func (w *World) stream(b *budget.Meter) {
	share := &w.frame.share
	*share = b.Share(1, 3)
	w.saver.Step(share)
	b.Spend(share.Spent())

	if w.far.skipper.Active() {
		*share = b.Share(1, 2)
		w.far.skipper.Step(share)
		b.Spend(share.Spent())
	}
	w.scripts.Review()
	w.stepExtensions(b, 3)
	*share = b.Share(1, 4)
	w.loader.StartReads(share)
	b.Spend(share.Spent())

	paused := w.saver.PauseIfBehind()
	if !paused {
		*share = b.Share(w.unloadShare())
		w.loader.Unloaders.Step(share)
		b.Spend(share.Spent())
		w.loader.Start()
	}
	*share = b.Share(1, 1)
	w.loader.Admit(share, paused)
	b.Spend(share.Spent())
	*share = b.Share(1, 1)
	w.far.step(share, paused)
	b.Spend(share.Spent())
	if edits := w.ground.edits; edits.Waiting() && !paused {
		*share = b.Share(1, 1)
		edits.Step(share)
		b.Spend(share.Spent())
	}
	if b.Left() {
		w.saver.Step(b)
	}
	if b.Left() {
		w.stepExtensions(b, 1)
		w.loader.StartReads(b)
	}
	w.items.AdoptAgain()
	w.viewers.finishJumps()
}

// unloadShare returns the part of the budget that unloading may take from loading.
func (w *World) unloadShare() (n, d int) {
	const crowd = 512
	switch {
	case !w.loader.Busy():
		return 1, 1
	case w.loader.Unloaders.Len() > crowd && !w.loader.ChunkAlmostLate(): // or groups could come faster than they go, for ever
		return 7, 8
	}
	return 1, 3 // a late load is seen; a late unload is not
}

// stopOnPanic turns a panic, most likely in a hook, into a fatal error. The tick
// is half done, so it must never be saved.
func (w *World) stopOnPanic(err *error) {
	if p := recover(); p != nil {
		w.log.Fail(fmt.Errorf("the world has stopped on a panic: %v\n%s", p, debug.Stack()))
		w.items.AbandonLoans()
		*err = w.log.Err()
	}
}

// Settle blocks until all that is wanted has loaded or failed to, jumps have arrived,
// a skip is over, and all that can unload has. It takes no ticks of its own and keeps no budget, so
// it is for start-up, tools and tests. Its events follow the next Update or
// Stream. If over 65,536 pile up, those of what has both come and gone are left out.
func (w *World) Settle(ctx context.Context) error {
	return w.runUntil(ctx, true, func() (done, idle bool, err error) {
		paused := w.saver.Paused()
		working := w.items.HasNewcomers() || w.loader.CanAdmit() || w.viewers.moved() || !paused && (w.loader.Unloaders.Busy() || w.loader.CanStart() || w.far.working())
		return !working && w.loader.Pending()+w.loader.Reads() == 0 && !paused && !w.saver.LookingUp() && !w.finder.Working() && !w.far.waiting(), !working, w.saver.Stuck()
	})
}

// await blocks until a held group is in use, and returns why its load failed, if it did.
func (w *World) await(ctx context.Context, g *live.Group) error {
	return w.runUntil(ctx, true, func() (done, idle bool, err error) {
		failure := w.loader.Err(g)
		if w.saver.Stuck() == nil && g.State().Usable() && (!w.loader.Loading(g) || failure != nil) {
			return true, false, failure
		}
		return false, w.loader.Reading(g) || w.saver.Paused(), w.saver.Stuck()
	})
}

// runUntil steps the saver, and if asked the rest of streaming, with no budget.
// It sleeps while check says that only a worker can make progress.
func (w *World) runUntil(ctx context.Context, stream bool, check func() (done, idle bool, err error)) (err error) {
	if w.items.Loans() > 0 {
		return errInHook
	}
	defer w.stopOnPanic(&err)
	for w.log.Err() == nil {
		w.beginFrame(false)
		w.frame.budget = budget.Meter{}
		if stream {
			w.viewers.follow(false, w.mirrors.Visitors())
			w.ground.switches.Update()
			w.scripts.WakeNewcomers()
			w.scripts.UpdateStates(w.viewers.Eyes())
			w.stream(&w.frame.budget)
		} else {
			w.saver.Step(&w.frame.budget)
		}
		w.endFrame()
		if w.log.Compact(w.items.Len() + w.items.Tree().Len()) {
			w.items.ForgetStaleMoves()
			w.ground.ForgetStaleChanges()
		}
		done, idle, err := check()
		if done || err != nil || w.log.Err() != nil {
			return errors.Join(w.log.Err(), err)
		}
		w.workers.Meter().Block(ctx)
		if err := w.authority.Wait(ctx, idle); err != nil {
			return err
		}
	}
	return w.log.Err()
}
