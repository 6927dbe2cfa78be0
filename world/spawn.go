package world

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
)

// Spawn creates an item on the ground. It is live at once if its chunk is loaded
// or loading, and its OnLoad follows within the next Update. Otherwise it is
// saved into the chunk, and the Item is stale but has its ID; one of a
// Transient kind is refused with ErrNotLoaded.
func (w *World) Spawn(spec Spec) (Item, error) { return w.SpawnIn(GroupKey{}, spec) }

// SpawnIn is Spawn into a group. The owner of a child group must be live.
func (w *World) SpawnIn(key GroupKey, spec Spec) (Item, error) {
	var s StackItem
	if err := w.mint(&spec, &s); err != nil {
		return Item{}, err
	}
	return w.place(key, &s, event.Spawned)
}

// NewStack creates an item that is not live, to put straight into a container.
func (w *World) NewStack(spec Spec) (s StackItem, err error) {
	if err := w.mint(&spec, &s); err != nil {
		return StackItem{}, err
	}
	if w.catalog.Kind(s.Kind).Transient {
		return StackItem{}, fmt.Errorf("stack %q: %w", s.Kind, errTransient)
	}
	return s, nil
}

var errTransient = errors.New("the kind is transient, and a container would save it")

func (w *World) mint(spec *Spec, s *StackItem) error {
	warnings, err := w.catalog.Build((*catalog.Spec)(spec), s)
	switch {
	case err != nil:
	case !spec.ID.IsZero():
		err = errors.New("the world chooses the ID; leave Spec.ID zero")
	case w.catalog.Kind(spec.Kind) == nil:
		err = errors.New("the kind is not in Config.Kinds")
	default:
		err = w.catalog.CheckRadius(spec.Radius)
	}
	if err != nil {
		return fmt.Errorf("spawn %.80q: %w", spec.Kind, err)
	}
	for _, warning := range warnings {
		w.log.Warn(warning)
	}
	s.ID, s.Stamp = w.scripts.NewID(), w.clock.Tick
	if w.catalog.Kind(s.Kind).Hooks&catalog.OnElapsed != 0 {
		s.ElapsedFrom = w.clock.Tick + 1
	}
	return nil
}

// Place makes a StackItem live again, on the ground at pos, as Spawn does for a
// new item. On success the caller must forget its copy, in the same tick.
func (w *World) Place(s StackItem, pos Pos) (Item, error) { return w.PlaceIn(GroupKey{}, s, pos) }

// PlaceIn is Place into a group. The owner of a child group must be live.
func (w *World) PlaceIn(key GroupKey, s StackItem, pos Pos) (Item, error) {
	s.Pos, s.Stamp, s.Journey = pos, w.clock.Tick, nil
	if err := w.checkPlace(&s); err != nil {
		return Item{}, fmt.Errorf("place item %v: %w", s.ID, err)
	}
	w.catalog.RebaseHeld(&s) // the game may have kept it from an older build
	return w.place(key, &s, event.Stacked)
}

// checkPlace returns an error unless a StackItem can enter the world.
func (w *World) checkPlace(s *StackItem) error {
	switch {
	case s.ID.IsZero():
		return errors.New("it has no ID; StackItems come from Item.Take and World.NewStack")
	case w.items.Owned(s.ID):
		return errors.New("it is live already")
	case w.far.road.Has(s.ID):
		return errors.New("it is on a journey already")
	}
	return catalog.CheckStack(s)
}

func (w *World) place(key GroupKey, s *StackItem, cause event.Cause) (Item, error) {
	if live.OnGround(key) {
		key = w.catalog.ChunkFor(s)
	}
	owner, err := w.items.CheckEntry(s.ID, key)
	if err = cmp.Or(w.items.Frozen(), err); err != nil {
		return Item{}, err
	}
	if k := w.catalog.Kind(s.Kind); k != nil && k.Transient && cause == event.Spawned {
		it, err := w.scripts.PutTransient(key, s)
		if err != nil {
			return Item{}, fmt.Errorf("spawn %q: %w", s.Kind, err)
		}
		return w.itemOf(it), nil
	}
	if w.saver.Backlog() > 2*w.cfg.MaxBacklog && w.items.Receiving(key) == nil {
		return Item{}, fmt.Errorf("send an item to %v, which is not loaded: %w", key, ErrBacklog)
	}
	if owner != nil {
		w.items.Track(owner) // so that destroying it takes its groups along
	}
	if it := w.scripts.Put(key, s, cause); it != nil {
		return w.itemOf(it), nil
	}
	return Item{w: w, id: s.ID}, nil
}

// Take turns the item into a StackItem, and it stops being live. The caller must
// put the result in a script, send it or place it within the same tick; an item
// that nothing keeps is used up. Its child groups stay with it.
func (i Item) Take() (StackItem, error) {
	it, err := i.removable()
	if err != nil {
		return StackItem{}, err
	}
	if it.Transient() {
		return StackItem{}, fmt.Errorf("take %v: %w", i, errTransient)
	}
	s, ok := i.w.scripts.Take(it)
	if !ok {
		return s, fmt.Errorf("item %v: %w", i.id, ErrStale)
	}
	return s, i.w.log.Err()
}

// Destroy removes the item for good, with its child groups and all that they hold.
func (i Item) Destroy() error {
	it, err := i.removable()
	if err == nil {
		i.w.scripts.Destroy(it)
	}
	return err
}

// removable returns the item if it may leave its group.
func (i Item) removable() (*live.Item, error) {
	it, err := i.writable()
	if err == nil && it.Avatar() != nil {
		err = errors.New("an avatar stays in its player's group while the player is in the world")
	}
	return it, err
}
