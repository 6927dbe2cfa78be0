package world

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/hinterland/hinterland/world/internal/budget"
)

var errInHook = errors.New("the world was stepped or closed inside a hook or an Edit, or after one panicked")

// Update advances the world by one tick, and never waits for the store. Its
// errors are fatal: the world has stopped, and the profile stays at its last
// commit. A load or save that fails is an Event instead.
//
// A guest keeps to its host's clock: an Update may run no tick or two, and Tick
// may leap when it joins.
func (w *World) Update() error { return w.runFrame(true) }

// Stream is Update without the tick, for pauses and loading screens. Groups load
// and unload, with their hooks, and saves and jumps go on. While a host only
// streams, its guests do not tick either.
func (w *World) Stream() error { return w.runFrame(false) }

func (w *World) runFrame(tick bool) (err error) {
	if w.lent > 0 {
		w.fail(errInHook)
	}
	if w.fatal != nil {
		return w.fatal
	}
	defer w.stopOnPanic(&err)
	start := time.Now()
	w.frame++
	ticks := w.beginFrame(tick)
	if tick {
		w.travel()
	}
	w.followViewers(tick)

	scripts := time.Now()
	w.wakeNewcomers()
	for range ticks {
		w.tick++
		w.deliverActions()
		w.fireTimers()
		w.tickScripts()
		w.wakeNewcomers()
		w.movingIn = w.tick + 1
	}

	states := time.Now()
	w.updateStates()

	streaming := time.Now()
	w.stream(w.meter(start, streaming))
	w.wakeNewcomers() // so that no query shows an item before its event
	w.endFrame()
	if w.cfg.Check {
		w.fail(w.checkScripts())
	}
	w.publishEvents()

	end := time.Now()
	w.stats.Frame = FrameCost{Total: end.Sub(start), Scripts: states.Sub(scripts), States: streaming.Sub(states), Streaming: end.Sub(streaming)}
	return w.fatal
}

// beginFrame cuts a commit if one is due, before anything else changes, so that
// it holds a whole tick with the game's response to its events. It returns the
// ticks to run, which in co-op are not always one.
func (w *World) beginFrame(ticking bool) (ticks int) {
	w.crew.Collect()
	if w.coop == nil {
		if w.cutIfDue(); ticking {
			return 1
		}
		return 0
	}
	w.emigrate()
	w.cutIfDue()
	w.expireLimbo()
	w.expireRequests(false)
	return w.coop.link.Receive(ticking)
}

func (w *World) endFrame() {
	if w.coop != nil && w.fatal == nil {
		w.emigrate()
		w.coop.link.Send()
	}
}

// meter returns this frame's budget for streaming.
func (w *World) meter(start, now time.Time) *budget.Meter {
	switch total := w.cfg.Budget; {
	case w.cfg.WorkBudget > 0:
		w.budget = budget.Units(w.cfg.WorkBudget)
	case total < 0:
		w.budget = budget.Meter{}
	default:
		allowed := w.pacer.Allow(total, now.Sub(start))
		if allowed < total/2 && w.pressed() { // better a long frame than a hole in the world
			allowed = total / 2
		}
		w.budget = budget.Until(now.Add(allowed))
	}
	return &w.budget
}

// stream shares a budget among saving, unloading and loading. Each makes some
// progress, and what one leaves goes to the next.
func (w *World) stream(b *budget.Meter) {
	w.share = b.Share(1, 3)
	w.captureSome(&w.share)
	b.Spend(w.share.Spent())

	if !w.pauseIfBehind() {
		w.share = b.Share(w.unloadShare())
		w.unloaders.Step(&w.share)
		b.Spend(w.share.Spent())
		w.startLoads()
	}
	w.share = b.Share(1, 1)
	w.admitSome(&w.share)
	b.Spend(w.share.Spent())
	if b.Left() {
		w.captureSome(b)
	}
	w.adoptAgain()
	w.finishJumps()
}

// unloadShare returns the part of the budget that unloading may take from loading.
func (w *World) unloadShare() (n, d int) {
	const crowd = 512
	switch {
	case !w.loader.busy():
		return 1, 1
	case w.unloaders.Len() > crowd && !w.pressed(): // or groups could come faster than they go, for ever
		return 7, 8
	}
	return 1, 3 // a late load is seen; a late unload is not
}

// stopOnPanic turns a panic, most likely in a hook, into a fatal error. The tick
// is half done, so it must never be saved.
func (w *World) stopOnPanic(err *error) {
	if p := recover(); p != nil {
		w.fail(fmt.Errorf("the world has stopped on a panic: %v\n%s", p, debug.Stack()))
		w.lent, w.mirrorLoans, *err = 0, 0, w.fatal
	}
}

// Settle blocks until all that is wanted has loaded or failed to, jumps have
// arrived, and all that can unload has. It takes no ticks and keeps no budget, so
// it is for start-up, tools and tests. Its events follow the next Update.
func (w *World) Settle(ctx context.Context) error {
	return w.runUntil(ctx, true, func() (done, idle bool, err error) {
		if w.saver.paused && w.saver.err != nil {
			return false, false, fmt.Errorf("%w: %w", ErrBacklog, w.saver.err)
		}
		working := len(w.newcomers) > 0 || len(w.loader.ready) > 0 || w.viewersMoved() ||
			!w.saver.paused && (w.unloaders.Busy() || w.loader.canStart())
		return !working && w.loading() == 0 && !w.saver.paused && !w.lookingUp(), !working, nil
	})
}

// await blocks until a held group is in use, and returns why its load failed, if it did.
func (w *World) await(ctx context.Context, g *group) error {
	return w.runUntil(ctx, true, func() (done, idle bool, err error) {
		if w.saver.paused && w.saver.err != nil {
			return false, false, fmt.Errorf("%w: %w", ErrBacklog, w.saver.err)
		}
		if g.State().Usable() && (g.load == nil || g.err != nil) {
			return true, false, g.err
		}
		return false, g.load != nil && g.load.fetch != nil && g.load.content == nil || w.saver.paused, nil
	})
}

// runUntil steps the saver, and if asked the rest of streaming, with no budget.
// It sleeps while check says that only a worker can make progress.
func (w *World) runUntil(ctx context.Context, stream bool, check func() (done, idle bool, err error)) (err error) {
	if w.lent > 0 {
		return errInHook
	}
	defer w.stopOnPanic(&err)
	for w.fatal == nil {
		w.beginFrame(false)
		if w.budget = (budget.Meter{}); stream {
			w.followViewers(false)
			w.wakeNewcomers()
			w.updateStates()
			w.stream(&w.budget)
		} else {
			w.captureSome(&w.budget)
		}
		w.endFrame()
		done, idle, err := check()
		switch {
		case done || err != nil || w.fatal != nil:
			return errors.Join(w.fatal, err)
		case w.coop != nil:
			err = w.coop.link.Wait(ctx)
		case idle && (w.loader.fetching > 0 || w.saver.phase == committing):
			err = w.crew.Wait(ctx)
		default:
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return w.fatal
}
