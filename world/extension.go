package world

import (
	"iter"
	"slices"

	"github.com/hinterland/hinterland/world/internal/budget"
)

// Extension is work that shares the frame's budget with streaming, such as finding paths.
//
// One that works for scripts may also have the method HoldsSkip() bool. A skip goes no further
// while that is true, so the night does not pass as a script waits for its answer.
type Extension interface {
	// Step works while the budget lasts. Every Update, Stream and round of Settle calls
	// it at least once, after the tick. Settle's budget never runs out.
	Step(Budget)
}

// Budget tells a loop when to stop.
type Budget interface {
	// Spend records work. A unit is about a quarter of a microsecond; see Config.WorkBudget.
	Spend(units int)
	// Left reports whether there is budget for more. It is true at first.
	Left() bool
}

// Extend adds an Extension to every frame, until remove is called.
func (w *World) Extend(e Extension) (remove func()) {
	f, entry := &w.frame, &e
	f.extensions = append(f.extensions, entry)
	return func() { // it copies the list, since a Step may be the caller
		f.extensions = slices.DeleteFunc(slices.Clone(f.extensions), func(other *Extension) bool { return other == entry })
	}
}

// Extensions yields them, oldest first. That is how a script can find one.
func (w *World) Extensions() iter.Seq[Extension] {
	return func(yield func(Extension) bool) {
		for _, e := range w.frame.extensions {
			if !yield(*e) {
				return
			}
		}
	}
}

// Warn gives the game a Warning event, once for each text.
func (w *World) Warn(err error) { w.log.Warn(err) }

// skipHeld reports whether an Extension has a skip wait.
func (w *World) skipHeld() bool {
	return slices.ContainsFunc(w.frame.extensions, func(e *Extension) bool {
		holder, ok := (*e).(interface{ HoldsSkip() bool })
		return ok && holder.HoldsSkip()
	})
}

// stepExtensions shares one part in d of a budget among them. What one leaves goes to the next.
func (w *World) stepExtensions(b *budget.Meter, d int) {
	all, share := w.frame.extensions, &w.frame.share
	for i, e := range all {
		*share = b.Share(1, d*(len(all)-i))
		(*e).Step(share)
		b.Spend(share.Spent())
	}
}
