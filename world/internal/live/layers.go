package live

import (
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/worlditem"
)

// An item that the content layers hide is dormant. It stays in its group, where it is saved, mirrored and
// handed over as any other is, but it is not awake. So a switch needs neither the disk nor another peer.

// layers is what the Table knows of the content layers.
type layers struct {
	on condition.On
	// conditions has the slot of each item that has one or is dormant.
	conditions map[uint32]string
	// switches has the slots of the items of record.SwitchKind, by the layer that they turn on.
	switches map[string][]uint32
	dormant  int
	// stale is set if a switch has come or gone, or an item may be dormant that should not, or the reverse.
	stale bool
}

// Dormant reports whether the content layers hide it.
func (it *Item) Dormant() bool { return it.is(dormant) }

// Layered reports whether a content layer could hide or show an item.
func (t *Table) Layered(it *Item) bool {
	_, layered := t.layers.conditions[it.handle.Slot]
	return layered
}

// Dormant returns how many of the items are.
func (t *Table) Dormant() int { return t.layers.dormant }

// LayersOn returns the layers that the items follow.
func (t *Table) LayersOn() condition.On { return t.layers.on }

// enterLayers makes a new item dormant if it is to be.
func (t *Table) enterLayers(it *Item, props []byte) {
	if it.kind.Name == record.SwitchKind {
		layer := record.SwitchedLayer(props)
		t.layers.switches[layer], t.layers.stale = append(t.layers.switches[layer], it.handle.Slot), true
	}
	t.noteCondition(it, props)
	if len(t.layers.conditions)+len(t.layers.switches) > 0 && !t.Shown(it) {
		t.setDormant(it, true)
	}
}

// reenterLayers follows a mirror that has other properties or another group.
func (t *Table) reenterLayers(it *Item, props []byte) {
	if t.Layered(it) {
		t.layers.conditions[it.handle.Slot] = ""
	}
	t.noteCondition(it, props)
	if len(t.layers.conditions) > 0 && t.Shown(it) == it.is(dormant) {
		t.follow(it)
		t.layers.stale = true
	}
}

func (t *Table) noteCondition(it *Item, props []byte) {
	if len(props) == 0 || it.group.Key().Class == wigroup.Player {
		return
	}
	if c := condition.Of(props); c != "" {
		t.layers.conditions[it.handle.Slot] = c
	}
}

// follow has an item looked at whenever a layer is switched.
func (t *Table) follow(it *Item) {
	if !t.Layered(it) {
		t.layers.conditions[it.handle.Slot] = ""
	}
}

func (t *Table) setDormant(it *Item, hidden bool) {
	it.set(dormant, hidden)
	if hidden {
		t.layers.dormant++
		t.follow(it)
	} else {
		t.layers.dormant--
	}
}

func (t *Table) leaveLayers(it *Item) {
	l := &t.layers
	if len(l.conditions) == 0 {
		return
	}
	if it.is(dormant) {
		l.dormant--
	}
	delete(l.conditions, it.handle.Slot)
	if it.kind.Name != record.SwitchKind {
		return
	}
	layer := record.SwitchedLayer(it.readExtra().props)
	l.switches[layer], l.stale = slices.DeleteFunc(l.switches[layer], func(slot uint32) bool { return slot == it.handle.Slot }), true
	if len(l.switches[layer]) == 0 {
		delete(l.switches, layer)
	}
}

// Shown reports whether the layers show an item, and all that it lies within.
func (t *Table) Shown(it *Item) bool {
	for depth := 0; it != nil && depth <= MaxDepth; depth++ {
		if it.kind.Name == record.SwitchKind || !t.layers.on.Meets(t.layers.conditions[it.handle.Slot]) {
			return false
		}
		key := it.group.Key()
		if key.Class != wigroup.Child {
			break
		}
		it = t.Find(key.Owner)
	}
	return true
}

// Switches returns the items that turn a layer on. There is one at most, unless a profile has been edited.
func (t *Table) Switches(layer string) (found []*Item) {
	for _, slot := range t.layers.switches[layer] {
		found = append(found, t.items.At(slot))
	}
	return found
}

// SwitchCount returns how many layers have a switch.
func (t *Table) SwitchCount() int { return len(t.layers.switches) }

// LayersStale reports whether UpdateLayers has work.
func (t *Table) LayersStale() bool { return t.layers.stale }

// UpdateLayers takes the layers that are on from the switches. It returns the items
// that are now to be hidden, innermost first, and those that are to be shown.
func (t *Table) UpdateLayers() (hide, show []worlditem.Handle) {
	l := &t.layers
	l.on, l.stale = make(condition.On, len(l.switches)), false
	for name := range l.switches {
		if name != "" {
			l.on[name] = true
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(l.conditions)) {
		switch it := t.items.At(slot); {
		case t.Shown(it) != it.is(dormant):
		case it.is(dormant):
			show = append(show, it.handle)
		default:
			hide = t.appendWithContents(hide, it)
		}
	}
	return hide, show
}

func (t *Table) appendWithContents(list []worlditem.Handle, it *Item) []worlditem.Handle {
	start := len(list)
	list = append(list, it.handle)
	for _, child := range t.children[it.id] {
		for g := range child.Subtree() {
			list = append(list, t.groups[g.Key()].Everyone()...)
		}
	}
	slices.Reverse(list[start:])
	return list
}

// Hide makes an item dormant, once its scripts have been stopped.
func (t *Table) Hide(it *Item) {
	if it.is(located) {
		t.nearby.Remove(it.handle.Slot)
	}
	if it.kind.Carries {
		t.setDown(it, true)
	}
	if it.is(awake) && it.kind.Hooks&catalog.OnReturn != 0 {
		it.writeExtra().seen = t.cfg.Clock.Tick
	}
	it.flags &^= located | awake | departing
	t.setDormant(it, true)
}

// Show has a dormant item woken: as a newcomer, or with its group if that is loading.
func (t *Table) Show(it *Item) {
	g, arrival := it.group, Newcomer{it.handle, event.Switched}
	if !g.Present() { // it is about to be freed
		return
	}
	t.setDormant(it, false)
	if g.State().Usable() {
		t.newcomers = append(t.newcomers, arrival)
	} else {
		g.waiters = append(g.waiters, arrival)
	}
}
