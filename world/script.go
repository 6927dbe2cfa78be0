package world

import (
	"cmp"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/state"
)

// ScriptDef declares a script. Make one with Script; kinds may share it.
type ScriptDef struct{ def catalog.Script }

// ScriptOption adds to a script of type T. Action, Migrate and Formerly make them.
type ScriptOption[T any] struct{ apply func(*catalog.Script) }

// Script declares the struct type T as a script. It is saved under name, which
// can change only with Formerly; the Go type may be renamed. Items start with a copy of defaults.
//
// Exported fields are saved under their own names, or that of a tag such as
// `hinterland:"hp"`; the tag `hinterland:"-"` leaves one out. A field that play
// has not changed follows later defaults and maps, unless it is tagged `patch:"keep"`.
// One tagged `coop:"private"` is saved, but other players' mirrors have only its default.
func Script[T any](name string, defaults T, options ...ScriptOption[T]) ScriptDef {
	s := catalog.Script{Def: state.Define(name, defaults)}
	for _, o := range options {
		if o.apply != nil {
			o.apply(&s)
		}
	}
	s.Err = cmp.Or(s.Err, bindHooks[T](&s))
	return ScriptDef{s}
}

// Action lets World.Send reach a method of a script. The type of the argument,
// A, chooses the action, and the name stands for that type in saves and between
// players. The method runs in the next tick, where the item is owned.
//
// If the method returns an error it should have changed nothing: StackItems in
// the argument then go back to the sender.
func Action[T, A, R any](name string, method func(*T, *Ctx, A) (R, error)) ScriptOption[T] {
	return ScriptOption[T]{func(s *catalog.Script) {
		s.Actions = append(s.Actions, catalog.Action{
			Name: name, Args: reflect.TypeFor[A](), Result: reflect.TypeFor[R](),
			Run: func(script, ctx any, args unsafe.Pointer) (any, error) {
				return method(script.(*T), ctx.(*Ctx), *(*A)(args))
			},
		})
	}}
}

// Migrate raises a script's version to the given one, counting from 1 in order.
// When an item saved by an older version loads, step edits its saved fields. If
// step fails, the script is off for that item and its saved state is kept.
func Migrate[T any](version int, step func(fields Props) error) ScriptOption[T] {
	return ScriptOption[T]{func(s *catalog.Script) {
		if next := len(s.Migrations) + 1; version != next && s.Err == nil {
			s.Err = fmt.Errorf("the migration to version %d is where that to version %d should be", version, next)
		}
		s.Migrations = append(s.Migrations, step)
	}}
}

// Formerly lists names that a script has been saved under, so that it can be renamed.
func Formerly[T any](names ...string) ScriptOption[T] {
	return ScriptOption[T]{func(s *catalog.Script) { s.FormerNames = append(s.FormerNames, names...) }}
}
