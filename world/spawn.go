package world

import (
	"cmp"
	"errors"
	"fmt"
)

// Spawn creates an item on the ground. It is live at once if its chunk is loaded
// or loading, and its OnLoad follows within the next Update. Otherwise it is
// saved into the chunk, and the Item is stale but has its ID.
func (w *World) Spawn(spec Spec) (Item, error) { return w.SpawnIn(GroupKey{}, spec) }

// SpawnIn is Spawn into a group. The owner of a child group must be live.
func (w *World) SpawnIn(key GroupKey, spec Spec) (Item, error) {
	var s StackItem
	if err := w.mint(&spec, &s); err != nil {
		return Item{}, err
	}
	return w.place(key, &s, Spawned)
}

// NewStack creates an item that is not live, to put straight into a container.
func (w *World) NewStack(spec Spec) (s StackItem, err error) {
	if err := w.mint(&spec, &s); err != nil {
		return StackItem{}, err
	}
	return s, nil
}

func (w *World) mint(spec *Spec, s *StackItem) error {
	unfilled, err := w.catalog.stackOf(spec, s)
	switch {
	case err != nil:
	case !spec.ID.IsZero():
		err = errors.New("the world chooses the ID; leave Spec.ID zero")
	case w.catalog.kinds[spec.Kind] == nil:
		err = errors.New("the kind is not in Config.Kinds")
	default:
		err = w.catalog.checkRadius(spec.Radius)
	}
	if err != nil {
		return fmt.Errorf("spawn %.80q: %w", spec.Kind, err)
	}
	if unfilled != nil {
		w.warn(fmt.Errorf("kind %q: %w", spec.Kind, unfilled))
	}
	s.ID, s.Stamp = w.minter.Next(), w.tick
	return nil
}

// Place makes a StackItem live again, on the ground at pos, as Spawn does for a
// new item. On success the caller must forget its copy, in the same tick.
func (w *World) Place(s StackItem, pos Pos) (Item, error) { return w.PlaceIn(GroupKey{}, s, pos) }

// PlaceIn is Place into a group. The owner of a child group must be live.
func (w *World) PlaceIn(key GroupKey, s StackItem, pos Pos) (Item, error) {
	s.Pos, s.Stamp = pos, w.tick
	err := checkStack(&s)
	switch {
	case s.ID.IsZero():
		err = errors.New("it has no ID; StackItems come from Item.Take and World.NewStack")
	case w.owns(s.ID):
		err = errors.New("it is live already")
	}
	if err != nil {
		return Item{}, fmt.Errorf("place item %v: %w", s.ID, err)
	}
	return w.place(key, &s, Stacked)
}

func (w *World) place(key GroupKey, s *StackItem, cause Cause) (Item, error) {
	if onGround(key) {
		key = w.groundFor(s)
	}
	owner, err := w.ownerOf(key)
	if err = cmp.Or(w.frozen(), err, w.checkNoCycle(s.ID, key)); err != nil {
		return Item{}, err
	}
	if w.backlog() > 2*w.cfg.MaxBacklog && w.receiving(key) == nil {
		return Item{}, fmt.Errorf("send an item to %v, which is not loaded: %w", key, ErrBacklog)
	}
	if owner != nil {
		w.track(owner)
	}
	return w.put(key, s, cause), nil
}

func (w *World) groundFor(s *StackItem) GroupKey {
	return w.catalog.grid.Key(s.Pos, w.catalog.levelOf(s.Kind, s.Radius))
}

func (w *World) owns(id ID) bool {
	it := w.find(id)
	return it != nil && !it.is(mirror)
}

// receiving returns a group if it can take live items.
func (w *World) receiving(key GroupKey) *group {
	if g := w.groups[key]; g != nil && g.present() && (g.owned || w.coop == nil) {
		return g
	}
	return nil
}

// put makes an item live in a group, or posts it there if the group is not in memory.
func (w *World) put(key GroupKey, s *StackItem, cause Cause) Item {
	g := w.receiving(key)
	if g == nil {
		w.post(key, s)
		return Item{w: w, id: s.ID}
	}
	if copied := w.find(s.ID); copied != nil { // a mirror that lags
		w.dismiss(copied, Stacked)
	}
	it := w.create(s, nil, g)
	w.touch(it)
	w.join(it, s.Name, cause)
	return w.itemOf(it)
}

// drop puts an item on the ground whatever the backlog: it has nowhere else to be.
func (w *World) drop(s *StackItem) {
	if !w.owns(s.ID) {
		w.put(w.groundFor(s), s, Stacked)
	}
}

// Take turns the item into a StackItem, and it stops being live. The caller must
// put the result in a script, send it or place it within the same tick; an item
// that nothing keeps is used up. Its child groups stay with it.
func (i Item) Take() (StackItem, error) {
	it, err := i.removable()
	if err != nil {
		return StackItem{}, err
	}
	w := i.w
	if !w.sendOff(it, onUnload) {
		return StackItem{}, fmt.Errorf("item %v: %w", i.id, ErrStale)
	}
	w.touch(it)
	s := w.stack(it)
	w.unrecord(it, true)
	w.free(it, Stacked)
	return s, w.fatal
}

// Destroy removes the item for good, with its child groups and all that they hold.
func (i Item) Destroy() error {
	it, err := i.removable()
	if err == nil {
		i.w.destroy(it)
	}
	return err
}

func (i Item) removable() (*item, error) {
	it, err := i.writable()
	if err == nil && it.is(avatar) {
		err = errAvatar
	}
	return it, err
}

func (w *World) destroy(it *item) {
	if !w.sendOff(it, onDestroy) {
		return
	}
	if !it.is(mirror) {
		w.touch(it)
		if w.unrecord(it, true); it.indexed() {
			w.saver.open.Destroy(it.id)
		}
	}
	children := w.childrenOf(it.id)
	for _, g := range children {
		g.void = true
	}
	w.free(it, Destroyed)
	for _, g := range children {
		w.empty(g)
	}
}

// empty destroys the live items of a group whose owner is gone. The commit that
// destroys the owner deletes the rest.
func (w *World) empty(g *group) {
	for _, h := range g.everyone() {
		if it := w.resolve(h); it != nil && it.group == g {
			w.destroy(it)
		}
	}
}
