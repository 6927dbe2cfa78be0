package world

import (
	"fmt"
	"reflect"
)

// Hooks lists the methods that the world calls on a script. A script has only
// those that it needs, on its pointer type; nothing need implement them all.
//
// An item's scripts are called in the order of its Kind. A panic in a hook
// stops the world for good, and nothing after its last commit is saved.
type Hooks interface {
	// OnLoad is called whenever the item becomes live: loaded, spawned or placed.
	// The other items saved in its group are there already.
	OnLoad(ctx *Ctx)
	// OnReturn follows OnLoad if the item has been live before, with the ticks
	// since. To know that, an item with this hook is saved each time it unloads.
	OnReturn(ctx *Ctx, away int64)

	// OnVisible and OnActive are called, in that order, as a viewer nears.
	OnVisible(ctx *Ctx)
	OnActive(ctx *Ctx)
	// OnInactive and OnInvisible undo them, also when the item stops being live.
	OnInactive(ctx *Ctx)
	OnInvisible(ctx *Ctx)

	// Tick is called once a tick while the item is Active.
	Tick(ctx *Ctx)
	// OnTimer is called when a timer from Ctx.After is due.
	OnTimer(ctx *Ctx, name string)
	// OnBounce offers back an item that the script sent in an action which
	// failed. Unless it returns true, the item drops to the ground.
	OnBounce(ctx *Ctx, item StackItem) (kept bool)

	// PrepareToUnload and then ReadyToUnload are called, perhaps many times, before
	// the item's group unloads. An error refuses for now, and World.Why shows its text.
	PrepareToUnload(ctx *Ctx)
	ReadyToUnload(ctx *Ctx) error
	// OnUnload is the last call before the item is unloaded or taken.
	OnUnload(ctx *Ctx)
	// OnDestroy is the last call before it is destroyed.
	OnDestroy(ctx *Ctx)

	// OnMirror is called on a mirror whose owner has changed its state. A mirror's
	// other hooks are called too, all but OnReturn, Tick, OnTimer and OnBounce. They
	// may take holds, but cannot change the world, and their saved fields are put
	// back. When a mirror becomes owned its hooks start again from OnLoad.
	OnMirror(ctx *Ctx)

	// Later versions may add hooks, so no type may promise to have them all.
	more()
}

// hook is a set of the methods of Hooks.
type hook uint16

const (
	onLoad hook = 1 << iota
	onReturn
	onVisible
	onActive
	onInactive
	onInvisible
	onTick
	onTimer
	onBounce
	onPrepare
	onReady
	onUnload
	onDestroy
	onMirror
)

// hookNames is in the order of the bits.
var hookNames = [...]string{
	"OnLoad", "OnReturn", "OnVisible", "OnActive", "OnInactive", "OnInvisible", "Tick",
	"OnTimer", "OnBounce", "PrepareToUnload", "ReadyToUnload", "OnUnload", "OnDestroy", "OnMirror",
}

// hooksOf finds a script's hooks. One with the wrong signature is an error, since
// it would otherwise never be called and nobody would know why.
func hooksOf(script reflect.Type) (set hook, err error) {
	for i, name := range hookNames {
		got := reflect.New(script).MethodByName(name)
		if !got.IsValid() {
			continue
		}
		if want, _ := reflect.TypeFor[Hooks]().MethodByName(name); got.Type() != want.Type {
			return 0, fmt.Errorf("method %s is a %v, and must be a %v", name, got.Type(), want.Type)
		}
		set |= 1 << i
	}
	return set, nil
}

// invoke calls one of the hooks that take only a Ctx.
func (h hook) invoke(script any, ctx *Ctx) {
	switch h {
	case onTick:
		script.(interface{ Tick(*Ctx) }).Tick(ctx)
	case onLoad:
		script.(interface{ OnLoad(*Ctx) }).OnLoad(ctx)
	case onVisible:
		script.(interface{ OnVisible(*Ctx) }).OnVisible(ctx)
	case onActive:
		script.(interface{ OnActive(*Ctx) }).OnActive(ctx)
	case onInactive:
		script.(interface{ OnInactive(*Ctx) }).OnInactive(ctx)
	case onInvisible:
		script.(interface{ OnInvisible(*Ctx) }).OnInvisible(ctx)
	case onPrepare:
		script.(interface{ PrepareToUnload(*Ctx) }).PrepareToUnload(ctx)
	case onUnload:
		script.(interface{ OnUnload(*Ctx) }).OnUnload(ctx)
	case onMirror:
		script.(interface{ OnMirror(*Ctx) }).OnMirror(ctx)
	case onDestroy:
		script.(interface{ OnDestroy(*Ctx) }).OnDestroy(ctx)
	}
}

// call runs one of the hooks that take only a Ctx on each script that has it.
func (w *World) call(it *item, h hook) {
	if it.kind.hooks&h != 0 {
		w.eachScript(it, h, h.invoke)
	}
}

// eachScript lends f each of an item's scripts that has the hook, until the
// item stops being live.
func (w *World) eachScript(it *item, h hook, f func(script any, ctx *Ctx)) {
	k := it.kind
	if k.hooks&h == 0 {
		return
	}
	l, handle := w.lend(it), it.handle
	for i, hooks := range k.scriptHooks {
		if hooks&h == 0 || it.handle != handle || it.group == nil {
			continue
		}
		if script := k.table.Value(i, it.row); script != nil {
			l.ctx.script = i
			f(script, &l.ctx)
		}
	}
	w.takeBack(l)
}
