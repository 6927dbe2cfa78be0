package behaviour

import (
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Wake tells an item's scripts, and the game, that it is live.
func (r *Runner) Wake(it *live.Item, cause event.Cause) {
	if it.Awake() || it.Dormant() {
		return
	}
	r.items.Wake(it)
	r.emit(event.ItemAdded, it, cause)
	if r.Start(it) {
		r.SetState(it, r.items.StateFor(it))
	}
}

// WakeNewcomers wakes the items made so far. Those that their hooks make wait
// for the next call, so a script that spawns its like cannot hang a frame.
func (r *Runner) WakeNewcomers() { r.items.TakeNewcomers(r.Wake) }

// Start sets an item's scripts going, and reports whether it is still live.
func (r *Runner) Start(it *live.Item) bool {
	h := it.Handle()
	if it.HasAlarm() {
		r.arm(it)
	}
	r.holdCargo(it)
	if it.Transient() {
		r.startTicking(it)
	}
	if r.Call(it, catalog.OnLoad) && !it.Mirror() && it.Seen() != catalog.NeverSeen {
		away := max(r.cfg.Clock.Tick-it.Seen(), 0)
		r.each(it, catalog.OnReturn, func(def *catalog.Script, script, ctx any) { def.OnReturn(script, ctx, away) })
	}
	if it.Is(h) && it.Kind().Hooks&catalog.OnElapsed != 0 && r.catchUp(it) {
		r.watchIdler(it)
	}
	return it.Is(h)
}

// SetState takes an item to a state by way of those between, calling its hooks.
// It reports whether the item is still live.
func (r *Runner) SetState(it *live.Item, target worlditem.ActiveState) bool {
	if it.State != target && !r.CatchUp(it) {
		return false
	}
	for it.State != target {
		var step catalog.Hook
		switch {
		case it.State == worlditem.Inactive:
			it.State, step = worlditem.Visible, catalog.OnVisible
		case it.State == worlditem.Active:
			it.State, step = worlditem.Visible, catalog.OnInactive
			if !it.Transient() {
				r.stopTicking(it)
			}
		case target == worlditem.Active:
			it.State, step = worlditem.Active, catalog.OnActive
			if !it.Transient() {
				r.startTicking(it)
			}
		default:
			it.State, step = worlditem.Inactive, catalog.OnInvisible
		}
		r.emit(event.ItemStateChanged, it, 0)
		if !r.Call(it, step) {
			return false
		}
	}
	return true
}

// UpdateStates follows the viewers and the items that have moved.
func (r *Runner) UpdateStates(eyes []worlditem.Pos, viewDistance float64) {
	r.changes = r.items.AppendStateChanges(r.changes[:0], eyes, viewDistance)
	for _, c := range r.changes {
		if it := r.items.Resolve(c.Handle); it != nil && it.Awake() {
			r.SetState(it, c.State)
		}
	}
}

// CallLastHooks makes an item Inactive and calls one more hook. It reports whether
// the item is still there to Remove.
func (r *Runner) CallLastHooks(it *live.Item, last catalog.Hook) bool {
	if !it.Awake() || !it.Depart() {
		return true
	}
	return r.SetState(it, worlditem.Inactive) && r.Call(it, last)
}

// Remove frees an item, and tells the game. The caller has seen to the profile.
func (r *Runner) Remove(it *live.Item, cause event.Cause) {
	if it.Awake() {
		r.emit(event.ItemRemoved, it, cause)
	}
	h, mayHold := it.Handle(), len(it.Kind().Scripts) > 0 || it.Kind().Carries
	r.stop(it)
	r.items.Free(it, cause)
	if mayHold {
		r.releaseAll(h)
	}
}

// Demote stops an item's ticks and timers, and makes it a mirror.
func (r *Runner) Demote(it *live.Item) {
	if it.HasAlarm() && it.Place() == it.Group().Key() {
		r.noteUnloading(it)
	}
	r.stop(it)
	r.items.Demote(it)
}

func (r *Runner) stop(it *live.Item) {
	r.stopTicking(it)
	if it.HasAlarm() {
		r.disarm(it)
	}
}

// Dismiss removes a mirror or a transient item, after its last hooks.
func (r *Runner) Dismiss(it *live.Item, cause event.Cause) {
	if r.CallLastHooks(it, catalog.OnUnload) {
		r.Remove(it, cause)
	}
}

// Unload takes an item out of memory after its last hooks, and keeps its changes.
func (r *Runner) Unload(it *live.Item) {
	if !r.CallLastHooks(it, catalog.OnUnload) {
		return
	}
	r.Review()
	r.items.MarkSeen(it)
	// A traveller that others are watching stays, for the next owner of its group.
	leaves := it.Journey() != nil && !it.Group().Watched && !it.Mirror()
	if !leaves && it.Changed() {
		_, leaves = r.items.Destination(it) // it may have moved in its last moments
	}
	if leaves {
		r.sendAway(it)
		return
	}
	if it.HasAlarm() {
		r.noteUnloading(it)
	}
	r.Keep(it)
	r.Remove(it, event.Streamed)
}

// Take turns an item into a StackItem. It reports false if its last hooks have removed it.
func (r *Runner) Take(it *live.Item) (s worlditem.StackItem, ok bool) {
	s, ok = r.take(it)
	if hasWake(&s) {
		r.items.NoteLoose()
	}
	return s, ok
}

func (r *Runner) take(it *live.Item) (s worlditem.StackItem, ok bool) {
	if !r.CallLastHooks(it, catalog.OnUnload) {
		return s, false
	}
	s = r.items.Withdraw(it, true)
	s.Seat, s.Journey, s.Props = nil, nil, condition.Free(s.Props)
	r.Remove(it, event.Stacked)
	return s, true
}

// Destroy removes an item for good, with the live items in its child groups. The
// commit that destroys it deletes the rest.
func (r *Runner) Destroy(it *live.Item) {
	if !r.CallLastHooks(it, catalog.OnDestroy) {
		return
	}
	id, mirror := it.ID(), it.Mirror()
	r.items.Destroy(it)
	r.Remove(it, event.Destroyed)
	for inside := range r.items.Contents(id) {
		if mirror && !inside.Mirror() {
			// Its owner may yet crash before that commit, and then the contents must still be there.
			r.Unload(inside)
		} else {
			r.Destroy(inside)
		}
	}
}

// DestroyContents destroys the live items in the child groups of an item that a commit has destroyed.
func (r *Runner) DestroyContents(owner worlditem.ID) {
	for it := range r.items.Contents(owner) {
		r.Destroy(it)
	}
}

// Put makes an item live in a group. If the group cannot take live items, it
// posts the item there and returns nil.
func (r *Runner) Put(key wigroup.Key, s *worlditem.StackItem, cause event.Cause) *live.Item {
	g := r.items.Receiving(key)
	if g == nil {
		r.Post(key, s)
		return nil
	}
	if lagging := r.items.Find(s.ID); lagging != nil { // a mirror
		r.Dismiss(lagging, event.Stacked)
	}
	it := r.items.Insert(s, g, cause)
	r.holdCargo(it) // so that what is put aboard in this tick is live at once
	return it
}

// PutTransient makes a new transient item live in a group, or as near it as this peer can.
func (r *Runner) PutTransient(key wigroup.Key, s *worlditem.StackItem) (*live.Item, error) {
	g, err := r.items.GroupForTransient(key)
	if err != nil {
		return nil, err
	}
	it := r.items.Insert(s, g, event.Spawned)
	r.items.Rehome(it)
	return it, nil
}

// DismissLeavers removes the transient items that have left the loaded land.
func (r *Runner) DismissLeavers() {
	for _, h := range r.items.TakeLeavers() {
		if it := r.items.Resolve(h); it != nil {
			r.Dismiss(it, event.Streamed)
		}
	}
}

// Post sends an item to a group with the next commit.
func (r *Runner) Post(key wigroup.Key, s *worlditem.StackItem) {
	s.Seat = r.items.SeatIn(key, s.Pos)
	if owner := r.items.UnsureOwner(key); owner != nil {
		r.postThrough(owner, key, codec.AppendItem(nil, s, 0))
		return
	}
	r.recordNestedOwner(key)
	r.cfg.Post(seam.Post{Group: key, Item: codec.AppendItem(make([]byte, 0, 96+len(s.State)), s, codec.Posted)})
}

// postThrough sends a mirror's owner an action that tracks the item, and puts any cargo into one of its groups.
func (r *Runner) postThrough(mirror *live.Item, into wigroup.Key, cargo []byte) {
	a := record.Action{ID: r.cfg.Minter.Next(), Target: mirror.ID(), Args: cargo, Origin: record.Origin{Group: into, Hops: 1}}
	r.cfg.Post(seam.Post{Group: mirror.Place(), Action: a})
}

// Drop puts an item that has nowhere else to be on the ground.
func (r *Runner) Drop(s *worlditem.StackItem) {
	if !r.items.Owned(s.ID) {
		r.Put(r.cfg.Catalog.ChunkFor(s), s, event.Stacked)
	}
}

func (r *Runner) emit(t event.Type, it *live.Item, cause event.Cause) {
	it.Report(r.cfg.Log.Item(), t, cause)
}
