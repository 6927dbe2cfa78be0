package behaviour

import (
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// scriptHold is a hold that ends with the item whose script took it.
type scriptHold struct {
	script int
	hold   *wigroup.Hold
}

// Hold keeps a group loaded for one of an item's scripts. Holding it again does nothing.
func (r *Runner) Hold(it *live.Item, script int, key wigroup.Key, reason string) error {
	h := it.Handle()
	if r.findHold(h, script, key) >= 0 {
		return nil
	}
	g, err := r.items.Ensure(key)
	if err != nil {
		return err
	}
	hold := g.Hold
	if key.Class == wigroup.Child && key.Owner == it.ID() {
		hold = g.HoldForOwner
	}
	r.holds[h] = append(r.holds[h], scriptHold{script, hold(r.items.Name(it).String() + ": " + reason)})
	return nil
}

// Release ends a script's hold on a group, if it has one.
func (r *Runner) Release(h worlditem.Handle, script int, key wigroup.Key) {
	if i := r.findHold(h, script, key); i >= 0 {
		hold := r.holds[h][i].hold
		r.holds[h] = slices.Delete(r.holds[h], i, i+1)
		hold.Release()
	}
}

func (r *Runner) findHold(h worlditem.Handle, script int, key wigroup.Key) int {
	return slices.IndexFunc(r.holds[h], func(held scriptHold) bool { return held.script == script && held.hold.Group().Key() == key })
}

func (r *Runner) releaseAll(h worlditem.Handle) {
	holds, ok := r.holds[h]
	if !ok {
		return
	}
	delete(r.holds, h)
	for _, held := range holds {
		held.hold.Release()
	}
}

// holdCargo keeps a carrier's default group loaded for as long as the carrier is.
func (r *Runner) holdCargo(it *live.Item) {
	const noScript = -1
	if it.Kind().Carries {
		if err := r.Hold(it, noScript, wigroup.ChildKey(it.ID(), ""), "it carries this group"); err != nil {
			r.cfg.Log.Warn(err)
		}
	}
}
