package world

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/world/internal/state"
)

// Get returns a copy of an item's script. The copy shares its slices, maps and
// pointers with the script: write to those only through Edit.
func Get[T any](item Item) (script T, ok bool) {
	if it := item.live(); it != nil {
		if p, _ := scriptOf[T](it); p != nil {
			return *p, true
		}
	}
	return script, false
}

// Has reports whether an item is live and has the script T.
func Has[T any](item Item) bool {
	it := item.live()
	if it == nil {
		return false
	}
	p, _ := scriptOf[T](it)
	return p != nil
}

// Edit lends change an item's script. The pointer and the Ctx are good only
// until it returns. The item is saved only if it really differs afterwards.
func Edit[T any](item Item, change func(script *T, ctx *Ctx)) error {
	it, err := item.writable()
	if err != nil {
		return err
	}
	p, index := scriptOf[T](it)
	if p == nil {
		return fmt.Errorf("edit %v of %s: %w", reflect.TypeFor[T](), it.kind.name, ErrNoScript)
	}
	l := item.w.lend(it)
	l.ctx.script = index
	change(p, &l.ctx)
	item.w.takeBack(l)
	return item.w.fatal
}

// Peek returns a copy of a script of an item that is not live, such as one in a container.
func Peek[T any](w *World, s StackItem) (script T, ok bool) {
	k := w.catalog.kinds[s.Kind]
	if k == nil {
		return script, false
	}
	index := k.table.Typed(reflect.TypeFor[T]())
	if index < 0 {
		return script, false
	}
	row, _ := k.table.Add(s.State, s.Props) // a script with a problem is nil below
	defer k.table.Remove(row)
	p, ok := k.table.Value(index, row).(*T)
	if !ok {
		return script, false
	}
	return *p, true
}

// LookOf returns the look of an item that is not live: its own, or else its kind's.
func (w *World) LookOf(s StackItem) Look {
	if k := w.catalog.kinds[s.Kind]; s.Look == nil && k != nil {
		return k.look
	}
	return *cmp.Or(s.Look, new(Look))
}

func scriptOf[T any](it *item) (script *T, index int) {
	if index = it.kind.table.Typed(reflect.TypeFor[T]()); index >= 0 {
		script, _ = it.kind.table.Value(index, it.row).(*T)
	}
	return script, index
}

// maxLoans bounds how deeply hooks and edits may nest.
const maxLoans = 10_000

// loan is a time in which the game's code may write to an item's scripts.
type loan struct {
	ctx     Ctx
	compare bool   // the item was clean, so a change must be looked for
	mirror  bool   // and undone
	before  []byte // its scripts then
}

// freedRow is a table row to release once no loan can point into it.
type freedRow struct {
	table *state.Table
	row   uint32
}

func (w *World) lend(it *item) *loan {
	if w.lent == maxLoans {
		panic(fmt.Sprintf("world: hooks and edits are nested over %d deep", maxLoans))
	}
	l := w.loans.At(w.lent)
	w.lent++
	l.ctx.item.w, l.ctx.item.handle, l.ctx.item.id = w, it.handle, it.id // much quicker than assigning a Ctx
	if l.mirror = it.is(mirror); l.mirror {
		w.mirrorLoans++
	}
	if l.compare = it.epoch != w.saver.epoch; l.compare {
		if l.before = w.appendState(l.before[:0], it); w.inCut(it) {
			w.setAside(it, l.before)
		}
	}
	return l
}

func (w *World) takeBack(l *loan) {
	if it := l.ctx.item.live(); it != nil {
		switch {
		case !l.compare || it.epoch == w.saver.epoch:
			w.stir(it)
		case w.unchanged(it, l.before):
		case it.is(mirror):
			_ = it.kind.table.Set(it.row, l.before, nil) // it held this state a moment ago
		default:
			w.touch(it)
		}
		w.remember(it)
	}
	if l.mirror {
		w.mirrorLoans--
	}
	l.ctx = Ctx{}
	if w.lent--; w.lent == 0 && len(w.freedRows) > 0 {
		for _, f := range w.freedRows {
			f.table.Remove(f.row)
		}
		w.freedRows = shrink(w.freedRows, len(w.freedRows))
	}
}

func (w *World) unchanged(it *item, before []byte) bool {
	w.scratch = w.appendState(w.scratch[:0], it)
	return bytes.Equal(w.scratch, before)
}
