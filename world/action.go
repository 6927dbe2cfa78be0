package world

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/internal/codec"
	"github.com/hinterland/hinterland/internal/pack"
	"github.com/hinterland/hinterland/internal/record"
	"github.com/hinterland/hinterland/wigroup"
)

// action is a request on its way to an item.
type action struct {
	record.Action
	target   Handle // zero if the item was not live
	sender   Handle // zero unless a script sent it
	script   int    // of the sender
	postedTo GroupKey
	err      error // why it cannot be delivered, if that is known already
}

// Send asks an item to do the Action that takes the type of args, in the next
// tick. Exactly one ActionDone event answers, with the returned ID as its
// Request; that has an error if the item is not loaded or has no such action.
//
// Args is copied. StackItems in it are never lost: a commit meanwhile saves the
// request, and if it fails they drop to the ground.
func (w *World) Send(target ID, args any) (request ID) {
	return w.send(action{}, target, args)
}

// Send is World.Send from a script, whose OnBounce gets back the StackItems of a failed action.
func (c *Ctx) Send(target ID, args any) (request ID) {
	return c.item.w.send(action{sender: c.item.handle, script: c.script}, target, args)
}

func (w *World) send(a action, target ID, args any) ID {
	a.ID, a.Target = w.minter.Next(), target
	if t := w.catalog.actionsByType[reflect.TypeOf(args)]; t != nil {
		value := reflect.New(t.args)
		value.Elem().Set(reflect.ValueOf(args))
		a.Name = t.name
		a.Args, a.err = t.codec.Append(nil, value.UnsafePointer())
	} else {
		a.Args, _ = codec.AppendValue(nil, args) // only to find the items in it
		a.err = fmt.Errorf("no kind has an action that takes a %T: %w", args, ErrNoScript)
	}
	if r := pack.NewReader(a.Args); r.Raw() == nil {
		a.Args = pack.Nil(nil)
	}
	w.enqueue(a)
	return a.ID
}

// resend queues an action that a commit caught on its way.
func (w *World) resend(from GroupKey, saved record.Action) {
	if !slices.ContainsFunc(w.actions, func(a action) bool { return a.ID == saved.ID }) {
		saved.Args = slices.Clone(saved.Args)
		w.enqueue(action{Action: saved, postedTo: from})
	}
}

func (w *World) enqueue(a action) {
	if it := w.find(a.Target); it != nil {
		a.target = it.handle
		it.more().actions++
	}
	w.actions = append(w.actions, a)
}

func (w *World) unpostedActions() bool {
	return slices.ContainsFunc(w.actions, func(a action) bool { return a.postedTo.IsZero() })
}

// postActions has the commit being cut hold the actions not yet delivered.
func (w *World) postActions() {
	for i := range w.actions {
		a := &w.actions[i]
		if !a.postedTo.IsZero() {
			continue
		}
		a.postedTo = wigroup.SharedKey()
		if it := w.resolve(a.target); it != nil {
			a.postedTo = it.group.Key()
		}
		w.saver.open.Post(a.postedTo, a.Action)
	}
}

// deliverActions runs those sent so far; any that they send wait a tick.
func (w *World) deliverActions() {
	n := len(w.actions)
	for i := range n {
		a := w.actions[i]
		if !a.postedTo.IsZero() {
			w.saver.open.Delivered(a.postedTo, a.ID)
			if g := w.groups[a.postedTo]; g != nil {
				g.forget(a.ID)
			}
		}
		if it := w.resolve(a.target); it != nil {
			it.extra.actions--
		}
		done := Event{Type: ActionDone, Request: a.ID, ID: a.Target}
		if it := w.find(a.Target); it != nil {
			done.Handle, done.Kind, done.Pos, done.Group = it.handle, it.kind.name, it.pos, it.group.Key()
		}
		if done.Result, done.Err = w.perform(&a); done.Err != nil {
			done.Result = nil
			w.bounce(&a)
		}
		w.emit(done)
	}
	w.actions = shrink(w.actions, n)
}

func (w *World) perform(a *action) (result any, err error) {
	it := w.find(a.Target)
	switch {
	case a.err != nil:
		return nil, a.err
	case it == nil:
		return nil, fmt.Errorf("action %q: item %v is %w", a.Name, a.Target, ErrNotLoaded)
	}
	h, ok := it.kind.actions[a.Name]
	if !ok || it.kind.table.Value(h.script, it.row) == nil {
		return nil, fmt.Errorf("action %q on %s: %w", a.Name, it.kind.name, ErrNoScript)
	}
	args, r := reflect.New(h.args).UnsafePointer(), pack.NewReader(a.Args)
	if _, err := w.catalog.actionsByName[a.Name].codec.Decode(&r, args); err != nil {
		return nil, fmt.Errorf("action %q: %w", a.Name, err)
	}
	l := w.lend(it)
	l.ctx.script = h.script
	result, err = h.run(it.kind.table.Value(h.script, it.row), &l.ctx, args)
	w.takeBack(l)
	return result, err
}

// bounce offers the items of a failed action to its sender, and drops the rest.
func (w *World) bounce(a *action) {
	codec.FindItems(a.Args, a.ID, func(row codec.Row, holder ID) {
		var s StackItem
		if _, err := new(codec.ItemDecoder).Decode(row, &s); holder != a.ID || err != nil {
			return
		}
		kept := false
		if sender := w.resolve(a.sender); sender != nil {
			s.Pos = sender.pos
			w.eachScript(sender, onBounce, func(script any, ctx *Ctx) {
				if ctx.script == a.script {
					kept = script.(interface{ OnBounce(*Ctx, StackItem) bool }).OnBounce(ctx, s)
				}
			})
		} else if target := w.find(a.Target); target != nil {
			s.Pos = target.pos
		}
		if !kept {
			w.drop(&s)
		}
	})
}
