package world

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// action is a request on its way to an item.
type action struct {
	record.Action
	target   Handle // zero if the item was not live
	sender   Handle // zero unless a script sent it
	script   string // of the sender
	postedTo GroupKey
	err      error // why it cannot be delivered, if that is known already
}

// Send asks an item to do the Action that takes the type of args, in the next
// tick. Exactly one ActionDone event answers, with the returned ID as its
// Request; that has an error if the item is not loaded or has no such action.
// A mirror, or another peer's avatar, answers from its owner, or with ErrInterrupted.
//
// Args is copied. StackItems in it are never lost: a commit meanwhile saves the
// request, and if it fails they drop to the ground. In a mirror's hook, Send does
// nothing and returns the zero ID.
func (w *World) Send(target ID, args any) (request ID) {
	return w.send(action{}, target, args)
}

// Send is World.Send from a script, whose OnBounce gets back the StackItems of a failed action.
func (c *Ctx) Send(target ID, args any) (request ID) {
	var a action
	if it := c.item.live(); it != nil {
		a.sender, a.script = it.handle, it.kind.table.Name(c.script)
	}
	return c.item.w.send(a, target, args)
}

func (w *World) send(a action, target ID, args any) ID {
	if w.frozen() != nil {
		return ID{}
	}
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
	if !w.forward(&a) {
		w.enqueue(a)
	}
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
	kept := w.actions[:0]
	for _, a := range w.actions {
		if a.postedTo.IsZero() && !w.postAction(&a) {
			w.dequeue(&a)
		} else {
			kept = append(kept, a)
		}
	}
	clear(w.actions[len(kept):])
	w.actions = kept
}

// postAction reports whether the action is still this world's to deliver.
func (w *World) postAction(a *action) bool {
	key := wigroup.SharedKey()
	if it := w.find(a.Target); it != nil {
		key = it.group.Key()
	}
	switch {
	case w.forward(a):
		return false
	case w.coop != nil && w.receiving(key) == nil:
		w.dispatch(a, key)
		return false
	}
	a.postedTo = key
	w.saver.open.Post(key, a.Action)
	return true
}

func (w *World) dequeue(a *action) {
	if !a.postedTo.IsZero() {
		w.saver.open.Delivered(a.postedTo, a.ID)
		if g := w.groups[a.postedTo]; g != nil {
			g.forget(a.ID)
		}
	}
	if it := w.resolve(a.target); it != nil {
		it.extra.actions--
	}
}

// deliverActions runs those sent so far; any that they send wait a tick.
func (w *World) deliverActions() {
	n := len(w.actions)
	for i := range n {
		a := w.actions[i]
		w.dequeue(&a)
		switch {
		case w.forward(&a):
		case a.Name == "" && a.err == nil:
			w.giveBack(&a, w.find(a.Target), a.Origin.Script)
		default:
			w.deliver(&a)
		}
	}
	w.actions = shrink(w.actions, n)
}

func (w *World) deliver(a *action) {
	done := w.actionDone(a.ID, a.Target, a.Name)
	if done.Result, done.Err = w.perform(a); done.Err != nil {
		done.Result = nil
		w.bounce(a)
	}
	if a.Origin.Peer == "" {
		w.emit(done)
	} else if w.coop != nil {
		w.reply(a, done.Result, done.Err)
	}
}

func (w *World) actionDone(request, target ID, name string) Event {
	done := Event{Type: ActionDone, Action: name, Request: request, ID: target}
	if it := w.find(target); it != nil {
		done.Handle, done.Kind, done.Pos, done.Group = it.handle, it.kind.name, it.pos, it.group.Key()
	}
	return done
}

func (w *World) perform(a *action) (result any, err error) {
	it := w.find(a.Target)
	switch {
	case a.err != nil:
		return nil, a.err
	case it == nil:
		return nil, fmt.Errorf("action %q: item %v is %w", a.Name, a.Target, ErrNotLoaded)
	case it.is(mirror):
		return nil, fmt.Errorf("action %q on %s: %w", a.Name, it.kind.name, errTooManyHops)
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
	if l.ctx.script = h.script; a.Origin.Peer != "" {
		l.ctx.origin = &a.Origin
	}
	result, err = h.run(it.kind.table.Value(h.script, it.row), &l.ctx, args)
	w.takeBack(l)
	return result, err
}

// bounce returns the items of a failed action to its sender, wherever that is owned.
func (w *World) bounce(a *action) {
	o := a.Origin
	switch {
	case o.Sender.IsZero():
		w.giveBack(a, w.resolve(a.sender), a.script)
	case w.coop == nil || w.owns(o.Sender):
		w.giveBack(a, w.find(o.Sender), o.Script)
	case len(carried(a)) > 0:
		back := record.Action{ID: w.minter.Next(), Target: o.Sender, Args: a.Args, Origin: record.Origin{Script: o.Script}}
		w.mail(seam.Post{Group: o.Group, Action: back})
	}
}

// giveBack offers the items in an action to a script, and drops those that it does not keep.
func (w *World) giveBack(a *action, sender *item, script string) {
	to := w.itemOf(sender)
	for _, s := range carried(a) {
		kept := false
		if it, err := to.writable(); err == nil {
			s.Pos = it.pos
			w.eachScript(it, onBounce, func(value any, ctx *Ctx) {
				if it.kind.table.Name(ctx.script) == script {
					kept = value.(interface{ OnBounce(*Ctx, StackItem) bool }).OnBounce(ctx, s)
				}
			})
		} else if target := w.find(a.Target); target != nil {
			s.Pos = target.pos
		}
		if !kept {
			w.drop(&s)
		}
	}
}

// carried returns the items in an action.
func carried(a *action) (items []StackItem) {
	codec.FindItems(a.Args, a.ID, func(row codec.Row, holder ID) {
		var s StackItem
		if _, err := new(codec.ItemDecoder).Decode(row, &s); holder == a.ID && err == nil {
			items = append(items, s)
		}
	})
	return items
}
