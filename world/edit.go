package world

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/world/internal/live"
)

// Get returns a copy of an item's script. The copy shares its slices, maps and
// pointers with the script: write to those only through Edit.
func Get[T any](item Item) (script T, ok bool) {
	if it := item.caughtUp(); it != nil {
		return live.Get[T](it)
	}
	return script, false
}

// Has reports whether an item is live and has the script T.
func Has[T any](item Item) bool {
	it := item.live()
	return it != nil && it.Runs(it.Kind().Table.Typed(reflect.TypeFor[T]()))
}

// Edit lends change an item's script. The pointer and the Ctx are good only
// until it returns. The item is saved only if it really differs afterwards.
//
// If change leaves a field that cannot be saved, such as one with a cycle in it, Edit
// returns an error that names it. That field is put back, and the other changes stand.
func Edit[T any](item Item, change func(script *T, ctx *Ctx)) error {
	item.caughtUp()
	it, err := item.writable()
	if err != nil {
		return err
	}
	index := it.Kind().Table.Typed(reflect.TypeFor[T]())
	if !it.Runs(index) {
		return fmt.Errorf("edit %v of %s: %w", reflect.TypeFor[T](), it.Kind().Name, ErrNoScript)
	}
	faults := item.w.scripts.Edit(it, index, nil, func(script, ctx any) { change(script.(*T), ctx.(*Ctx)) })
	err = item.w.log.Err()
	for _, fault := range faults {
		err = errors.Join(err, fault)
	}
	return err
}

// Peek returns a copy of a script of an item that is not live, such as one in a container.
func Peek[T any](w *World, s StackItem) (script T, ok bool) {
	if k := w.catalog.Kind(s.Kind); k != nil {
		return live.Peek[T](k, &s)
	}
	return script, false
}

// LookOf returns the look of an item that is not live: its own, or else its kind's.
func (w *World) LookOf(s StackItem) Look {
	if k := w.catalog.Kind(s.Kind); s.Look == nil && k != nil {
		return k.Look
	}
	return *cmp.Or(s.Look, new(Look))
}

// PropsOf returns a copy of the properties of an item that is not live.
func (w *World) PropsOf(s StackItem) Props {
	props, _ := codec.DecodeProps(s.Props) // nil if it has none
	return props
}
