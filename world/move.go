package world

import (
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

var errAvatar = errors.New("an avatar stays in its player's group while the player is in the world")

// MoveTo puts the item at pos, in any space. If it is in a chunk it changes to
// another when it must, keeping its handle; that chunk loads if it has not.
func (i Item) MoveTo(pos Pos) error {
	it, err := i.writable()
	if err == nil {
		err = pos.Check()
	}
	if err == nil && pos != it.pos {
		i.w.move(it, pos)
	}
	return err
}

func (w *World) move(it *item, pos Pos) {
	w.touch(it)
	leaves := !it.group.limits.Contains(pos.Vec()) || pos.Space != it.pos.Space
	if w.glide(it, pos); leaves {
		w.rehome(it)
	}
}

// glide changes only where an item is seen.
func (w *World) glide(it *item, pos Pos) {
	m := &it.motion
	if !it.is(glided) || m.listedIn != w.frames {
		m.listedIn, w.moving = w.frames, append(w.moving, it.handle)
	}
	if !it.is(glided) || m.tick != int32(w.movingIn) {
		m.backX, m.backY, m.tick, it.flags = 0, 0, int32(w.movingIn), it.flags|glided
	}
	if dx, dy, r := pos.X-it.pos.X, pos.Y-it.pos.Y, it.radius(); dx*dx+dy*dy > r*r || pos.Space != it.pos.Space {
		m.backX, m.backY = 0, 0
	} else {
		m.backX, m.backY = m.backX-float32(dx), m.backY-float32(dy)
	}
	it.pos = pos
	if it.is(located) {
		w.nearby.Move(it.handle.Slot, pos)
	}
}

// MoveInto moves the item to another group, where it stands. Any chunk's key,
// or the zero key, means the ground: the chunk that suits the item.
func (i Item) MoveInto(key GroupKey) error {
	it, err := i.writable()
	switch {
	case err != nil:
		return err
	case it.is(avatar):
		return errAvatar
	case it.is(departing):
		return fmt.Errorf("item %v: %w", it.id, ErrStale)
	}
	w := i.w
	if onGround(key) {
		key = w.catalog.grid.Key(it.pos, w.levelOf(it))
	}
	if key == it.group.Key() {
		return nil
	}
	if err := w.checkNoCycle(it.id, key); err != nil {
		return err
	}
	if w.coop != nil && w.receiving(key) == nil {
		if _, err = w.ownerOf(key); err == nil {
			w.bindFor(it, key)
		}
		return err
	}
	g, err := w.ensure(key)
	if err == nil {
		w.transfer(it, g)
	}
	return err
}

func onGround(key GroupKey) bool { return key.IsZero() || key.Class == wigroup.Chunk }

func (w *World) checkNoCycle(id ID, key GroupKey) error {
	for key.Class == wigroup.Child {
		if key.Owner == id {
			return fmt.Errorf("item %v cannot go into a group that lies within itself", id)
		}
		owner := w.find(key.Owner)
		if owner == nil { // it was taken, and where it is now is not known
			return fmt.Errorf("the owner of group %v is %w", key, ErrNotLoaded)
		}
		key = owner.group.Key()
	}
	return nil
}

func (w *World) levelOf(it *item) uint8 {
	if key := it.group.Key(); !it.kind.declared && it.ownRadius() == 0 && key.Class == wigroup.Chunk {
		return key.Level // its true radius is not known
	}
	return w.catalog.grid.Level(it.radius())
}

// strays reports whether an item is in a chunk that no longer suits it.
func (w *World) strays(it *item) bool {
	key := it.group.Key()
	return key.Class == wigroup.Chunk && !it.is(mirror) &&
		(!it.group.limits.Contains(it.pos.Vec()) || key.Name != it.pos.Space || key.Level != w.levelOf(it))
}

// rehome moves an item that strays to the chunk that suits it.
func (w *World) rehome(it *item) {
	if !w.strays(it) || it.is(departing) {
		return
	}
	if key := w.catalog.grid.Key(it.pos, w.levelOf(it)); w.coop == nil || w.receiving(key) != nil {
		w.transfer(it, w.ensureRoot(key))
	} else {
		w.bindFor(it, GroupKey{})
	}
}

// transfer moves a live item between groups. If g is not usable, the item waits
// there and keeps it loading.
func (w *World) transfer(it *item, g *group) {
	if !g.State().Usable() && g.arrivals == nil {
		g.arrivals = g.Hold("an item has moved in")
	}
	name := w.tree.Name(it.handle)
	w.touch(it)
	w.unrecord(it, false)
	w.stirOut(it, seam.ItemChange{})
	w.leave(it)
	it.group = g
	w.stir(it)
	w.join(it, name, Streamed)
}

// join seats an item in its group, and sees that it is woken if it has not been.
func (w *World) join(it *item, name worlditem.Name, cause Cause) {
	w.locate(it)
	if !it.group.Add(it.handle, name) {
		it.group.waiters = append(it.group.waiters, newcomer{it.handle, cause})
		return
	}
	w.adoptChildren(it)
	if !it.is(awake) {
		w.newcomers = append(w.newcomers, newcomer{it.handle, cause})
	}
}

// leave takes an item out of its group in memory.
func (w *World) leave(it *item) {
	it.group.forget(it.id)
	it.group.Remove(it.handle)
}

// unrecord takes an item out of its group in the profile. It must have been touched.
func (w *World) unrecord(it *item, forGood bool) {
	if it.is(recorded|native) || forGood && it.indexed() {
		w.saver.open.Remove(it.group.Key(), it.id, journal.Removal{Native: it.is(native), Indexed: it.indexed()})
	}
	it.flags &^= recorded | native
}
