package world

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/hinterland/hinterland/world/internal/catalog"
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
	// OnElapsed is given every tick in which the script's Tick was not called, as while the item was
	// Inactive, unloaded, in a container or on the road, or the clock was skipped. Those and its
	// Ticks add up to the ticks since the item was spawned or, if it is authored, since the world began.
	//
	// It is called before anything else looks at the item: after OnLoad, before other hooks, actions,
	// Edit and Get, and once a second while it is Visible. How the ticks are split up is not to be counted on.
	OnElapsed(ctx *Ctx, ticks int64)
	// OnTimer is called when a timer from Ctx.After or Ctx.WakeAfter is due.
	OnTimer(ctx *Ctx, name string)
	// OnJourneyEnd is called when the item reaches the end of a journey, whether or not anyone is near.
	OnJourneyEnd(ctx *Ctx)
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
	// other hooks are called too, all but OnReturn, Tick, OnElapsed, OnTimer, OnJourneyEnd and OnBounce. They
	// may take holds, but cannot change the world, and their saved fields are put
	// back. When a mirror becomes owned its hooks start again from OnLoad.
	OnMirror(ctx *Ctx)

	// Later versions may add hooks, so no type may promise to have them all.
	more()
}

// bindHooks finds the hooks of the script T. One with the wrong signature is an
// error, since it would otherwise never be called and nobody would know why.
func bindHooks[T any](s *catalog.Script) error {
	for i, name := range catalog.HookNames {
		method, ok := reflect.TypeFor[*T]().MethodByName(name)
		if !ok {
			continue
		}
		want, _ := reflect.TypeFor[Hooks]().MethodByName(name)
		if got := reflect.ValueOf(new(T)).Method(method.Index).Type(); got != want.Type {
			err := fmt.Errorf("method %s is a %v, and must be a %v", name, got, want.Type)
			if 1<<i <= catalog.OnMirror {
				return err
			}
			s.Flaw = fmt.Errorf("%w to be called as a hook", err) // the game may have had the name before the engine did
			continue
		}
		s.Hooks |= 1 << i
		switch call := method.Func.Interface().(type) {
		case func(*T, *Ctx):
			s.Plain[i] = func(script unsafe.Pointer, ctx any) { call((*T)(script), ctx.(*Ctx)) }
		case func(*T, *Ctx, int64):
			bound := func(script, ctx any, ticks int64) { call(script.(*T), ctx.(*Ctx), ticks) }
			if 1<<i == catalog.OnReturn {
				s.OnReturn = bound
			} else {
				s.OnElapsed = bound
			}
		case func(*T, *Ctx, string):
			s.OnTimer = func(script, ctx any, name string) { call(script.(*T), ctx.(*Ctx), name) }
		case func(*T, *Ctx, StackItem) bool:
			s.OnBounce = func(script, ctx any, item StackItem) bool { return call(script.(*T), ctx.(*Ctx), item) }
		case func(*T, *Ctx) error:
			s.ReadyToUnload = func(script, ctx any) error { return call(script.(*T), ctx.(*Ctx)) }
		}
	}
	return nil
}
