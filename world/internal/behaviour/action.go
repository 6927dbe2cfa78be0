package behaviour

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// Peers is the way to the items that other players own.
type Peers interface {
	// Origin returns what an action that leaves for a group says of its sender.
	Origin(wigroup.Key) record.Origin
	// Reply answers another peer's action, with the commit that holds its effect.
	Reply(seam.Result)
	// Players returns the IDs of the other peers' players.
	Players() []string
}

// Actions carries requests to items, and gives each exactly one result. The items
// in a request are never lost: a commit saves it, and a failure sends them back.
type Actions struct {
	// Errands may be set before the first action.
	Errands Errands
	// Finder must be set before the first far one.
	Finder Finder

	runner  *Runner
	items   *live.Table
	changes *journal.Batch
	peers   Peers

	queue    []action
	awaiting map[worlditem.Handle]int // how many in the queue are for each item
	far      int                      // how many in the queue are far
	requests []request                // sent to other owners, oldest first
}

// action is a request on its way to an item.
type action struct {
	record.Action
	target  worlditem.Handle // zero if the item was not live
	sender  worlditem.Handle // zero unless a script sent it
	script  string           // of the sender
	savedIn wigroup.Key      // the group whose record has it, if any
	err     error            // why it cannot be delivered, if that is known already
}

// NewActions returns an empty queue, which notes what a commit must hold in changes.
func NewActions(r *Runner, changes *journal.Batch, peers Peers) *Actions {
	return &Actions{Errands: noErrands{}, runner: r, items: r.items, changes: changes, peers: peers, awaiting: make(map[worlditem.Handle]int)}
}

// Send queues an action, and returns the ID of its result. From is zero unless a script sends it.
func (q *Actions) Send(from Call, target worlditem.ID, args any) worlditem.ID {
	a := q.newActionFrom(from, target, args)
	if !q.forward(&a) {
		q.enqueue(a)
	}
	return a.ID
}

func (q *Actions) newActionFrom(from Call, target worlditem.ID, args any) action {
	a := q.newAction(target, args)
	if it := q.items.Resolve(from.Handle); it != nil {
		a.sender, a.script = from.Handle, it.Kind().Scripts[from.Script].Name
	}
	return a
}

func (q *Actions) newAction(target worlditem.ID, args any) action {
	a := action{Action: record.Action{ID: q.runner.NewID(), Target: target}}
	if t := q.runner.cfg.Catalog.ActionTaking(reflect.TypeOf(args)); t != nil {
		value := reflect.New(t.Args)
		value.Elem().Set(reflect.ValueOf(args))
		a.Name = t.Name
		a.Args, a.err = t.Codec.Append(nil, value.UnsafePointer())
		if a.err == nil {
			q.warn(a.Name, "argument", t.Codec.Audit(value.UnsafePointer(), nil))
		}
	} else {
		a.Args, _ = codec.AppendValue(nil, args) // only to find the items in it
		a.err = fmt.Errorf("no kind has an action that takes a %T: %w", args, fault.ErrNoScript)
	}
	return a
}

// warn tells of what will not arrive as it was sent.
func (q *Actions) warn(action, part string, faults []*codec.Fault) {
	for _, fault := range faults {
		q.runner.cfg.Log.Warn(fmt.Errorf("the %s of action %q: %w", part, action, fault))
	}
}

// Resume queues an action that is in a group's record.
func (q *Actions) Resume(in wigroup.Key, saved record.Action) {
	if q.Errands.Resume(in, saved) {
		return
	}
	if !slices.ContainsFunc(q.queue, func(a action) bool { return a.ID == saved.ID }) {
		saved.Args = slices.Clone(saved.Args)
		q.enqueue(action{Action: saved, savedIn: in})
	}
}

func (q *Actions) enqueue(a action) {
	if it := q.items.Find(a.Target); it != nil {
		a.target = it.Handle()
		q.awaiting[a.target]++
	}
	if a.Far {
		q.far++
	}
	q.queue = append(q.queue, a)
}

// unsave takes an action out of the record that has it, if any.
func (q *Actions) unsave(a *action) {
	if a.savedIn.IsZero() {
		return
	}
	q.changes.Delivered(a.savedIn, a.ID)
	if g := q.items.Group(a.savedIn); g != nil {
		g.NoteLeft(a.ID)
	}
	a.savedIn = wigroup.Key{}
}

func (q *Actions) dequeue(a *action) {
	q.unsave(a)
	if a.Far {
		q.far--
	}
	q.awaiting[a.target]--
	if q.awaiting[a.target] <= 0 {
		delete(q.awaiting, a.target)
	}
}

// leaveInRecord forgets a request to save an item, if its group's owner is destroyed.
// The commit that deletes the group learns from it that the item was there.
func (q *Actions) leaveInRecord(a *action) bool {
	if !a.IsSaveRequest() {
		return false
	}
	if g := q.items.Group(a.savedIn); g == nil || !g.Void() {
		return false
	}
	a.savedIn = wigroup.Key{}
	q.dequeue(a)
	return true
}

// Awaits reports whether an action is on its way to an item.
func (q *Actions) Awaits(h worlditem.Handle) bool { return len(q.awaiting) > 0 && q.awaiting[h] > 0 }

// SavedIn reports whether a group's record has an action that is yet to be
// delivered. With the zero key, it reports whether any is in no record.
func (q *Actions) SavedIn(key wigroup.Key) bool {
	return slices.ContainsFunc(q.queue, func(a action) bool { return a.savedIn == key }) || key.IsZero() && q.Errands.Unsaved()
}

// Save has the commit being cut hold the actions not yet delivered.
func (q *Actions) Save() {
	q.Errands.Save()
	kept := q.queue[:0]
	for _, a := range q.queue {
		if q.leaveInRecord(&a) {
			continue
		}
		// This commit may delete such a group. It would drop the action's items, and so would the delivery.
		if !q.items.Rooted(a.savedIn) {
			q.unsave(&a)
		}
		if a.savedIn.IsZero() && !q.save(&a) {
			q.dequeue(&a)
		} else {
			kept = append(kept, a)
		}
	}
	clear(q.queue[len(kept):])
	q.queue = kept
}

// save reports whether the action is still this world's to deliver.
func (q *Actions) save(a *action) bool {
	key := wigroup.SharedKey()
	if it := q.items.Find(a.Target); it != nil && q.items.Rooted(it.Group().Key()) {
		key = it.Group().Key()
	}
	switch {
	case q.forward(a):
		return false
	case !q.items.Ours(key):
		q.dispatch(a, key)
		return false
	}
	a.savedIn = key
	saved := a.Action
	if a.err != nil {
		saved.Name = "" // it must not run after a restart, only give its items back
	}
	if _, scheduled := record.WakeOfAction(key, saved); scheduled {
		q.runner.recordOwners(key) // or after a crash, there would be no way to its group
	}
	q.changes.Post(key, saved)
	return true
}

// Deliver runs the actions sent so far; any that they send wait a tick. So does a far one whose target is yet to be found.
func (q *Actions) Deliver() {
	n, waiting := len(q.queue), 0
	for i := range n {
		a := q.queue[i]
		if q.leaveInRecord(&a) {
			continue
		}
		found := q.find(&a)
		if found.Searching {
			q.queue[waiting] = a
			waiting++
			continue
		}
		q.dequeue(&a)
		switch {
		case found != Found{}:
			q.deliverFar(&a, found)
		case q.forward(&a):
		case a.Name == "" && a.err == nil:
			q.deliverUnnamed(&a)
		default:
			q.deliver(&a)
		}
	}
	if waiting > 0 {
		q.queue = slices.Delete(q.queue, waiting, n)
	} else {
		q.queue = paged.DropFirst(q.queue, n)
	}
}

// deliverUnnamed runs one of the engine's own actions, from postThrough or from bounce.
func (q *Actions) deliverUnnamed(a *action) {
	it, into := q.items.Find(a.Target), a.Origin.Group
	if it == nil || into.Owner != a.Target {
		q.giveBack(a, it, a.Origin.Script)
		return
	}
	q.items.Track(it)
	if a.Far {
		q.runner.recordOwners(into)
	}
	for _, s := range carried(a) {
		if q.items.CheckCargo(it, a.Args) == nil && !q.items.Owned(s.ID) {
			if s.Seat != nil { // the carrier may have moved since
				s.Pos = it.Pos().Add(s.Seat.Offset.X, s.Seat.Offset.Y)
			}
			q.runner.Put(into, &s, event.Stacked)
		} else {
			q.runner.Drop(&s)
		}
	}
}

// Track gives an item a row in the profile's index, by asking its owner if need be.
func (q *Actions) Track(it *live.Item) {
	if it.Mirror() && !it.Indexed() {
		q.runner.postThrough(it, wigroup.ChildKey(it.ID(), ""), pack.Nil(nil))
	}
	q.items.Track(it)
}

func (q *Actions) deliver(a *action) {
	done := q.doneEvent(a.ID, a.Target, a.Name)
	done.Result, done.Err = q.perform(a)
	if done.Err != nil {
		done.Result = nil
		q.bounce(a)
	}
	if a.Origin.Peer == "" {
		q.runner.cfg.Log.Emit(done)
	} else {
		q.reply(a, done.Result, done.Err)
	}
}

func (q *Actions) doneEvent(request, target worlditem.ID, name string) event.Event {
	done := event.Event{Type: event.ActionDone, Action: name, Request: request, About: event.Item{ID: target}}
	if it := q.items.Find(target); it != nil {
		done.About.Handle, done.About.Kind, done.About.Pos = it.Handle(), it.Kind(), it.Pos()
		done.Group = it.Group().Key()
	}
	return done
}

func (q *Actions) perform(a *action) (result any, err error) {
	it := q.items.Find(a.Target)
	if it != nil && !q.runner.CatchUp(it) {
		it = nil
	}
	switch {
	case a.err != nil:
		return nil, a.err
	case it == nil:
		return nil, fmt.Errorf("action %q: item %v is %w", a.Name, a.Target, fault.ErrNotLoaded)
	case it.Dormant():
		return nil, fmt.Errorf("action %q: item %v is %w, since a content layer hides it", a.Name, a.Target, fault.ErrNotLoaded)
	case it.Mirror():
		return nil, fmt.Errorf("action %q on %s: it has changed owner too often to be reached", a.Name, it.Kind().Name)
	}
	h, ok := it.Kind().Actions[a.Name]
	if !ok || !it.Runs(h.Script) {
		return nil, fmt.Errorf("action %q on %s: %w", a.Name, it.Kind().Name, fault.ErrNoScript)
	}
	if err := q.items.CheckCargo(it, a.Args); err != nil {
		return nil, fmt.Errorf("action %q on %s: %w", a.Name, it.Kind().Name, err)
	}
	args, r := reflect.New(h.Args).UnsafePointer(), pack.NewReader(a.Args)
	if _, err := q.runner.cfg.Catalog.ActionNamed(a.Name).Codec.Decode(&r, args); err != nil {
		return nil, fmt.Errorf("action %q: %w", a.Name, err)
	}
	var origin *record.Origin
	if a.Origin.Peer != "" {
		origin = new(a.Origin)
	}
	if codec.NextWakeIn(a.Args) != codec.Never {
		q.items.NoteLoose()
	}
	if _, caused := record.CauseOf(a.ID); caused || a.Far {
		q.items.Resave(it) // so that a merge knows whose state has the effect
		q.runner.cause = a.Target
		defer func() { q.runner.cause = worlditem.ID{} }()
	}
	faults := q.runner.Edit(it, h.Script, origin, func(script, ctx any) { result, err = h.Run(script, ctx, args) })
	q.items.Warn(faults) // to fail the action would send back items that it has kept
	return result, err
}

// bounce returns the items of a failed action to its sender, wherever that is owned.
func (q *Actions) bounce(a *action) {
	switch o := a.Origin; {
	case o.Sender.IsZero():
		q.giveBack(a, q.items.Resolve(a.sender), a.script)
	case q.items.Owned(o.Sender) || q.items.AlwaysOurs(o.Group):
		q.giveBack(a, q.items.Find(o.Sender), o.Script)
	case len(carried(a)) > 0:
		back := record.Action{ID: q.runner.cfg.Minter.Next(), Target: o.Sender, Args: a.Args, Origin: record.Origin{Script: o.Script}}
		q.runner.cfg.Post(seam.Post{Group: o.Group, Action: back})
	}
}

// giveBack offers the items in an action to a script, and drops those that it does not keep.
func (q *Actions) giveBack(a *action, sender *live.Item, name string) {
	var h worlditem.Handle
	if sender != nil && !sender.Mirror() && q.items.CheckCargo(sender, a.Args) == nil {
		h = sender.Handle()
	}
	for _, s := range carried(a) {
		kept := false
		if hasWake(&s) {
			q.items.NoteLoose()
		}
		if it := q.items.Resolve(h); it != nil {
			s.Pos = it.Pos()
			q.runner.each(it, catalog.OnBounce, func(def *catalog.Script, script, ctx any) {
				if def.Name == name {
					kept = def.OnBounce(script, ctx, s)
				}
			})
		} else if target := q.items.Find(a.Target); target != nil {
			s.Pos = target.Pos()
		}
		if !kept {
			q.runner.Drop(&s)
		}
	}
}

// carried returns the items in an action.
func carried(a *action) (items []worlditem.StackItem) {
	codec.FindItems(a.Args, a.ID, func(row codec.Row, holder worlditem.ID) {
		var s worlditem.StackItem
		if _, err := new(codec.ItemDecoder).Decode(row, &s); holder == a.ID && err == nil {
			items = append(items, s)
		}
	})
	return items
}
