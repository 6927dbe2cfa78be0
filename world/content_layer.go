package world

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/internal/behaviour"
	"github.com/hinterland/hinterland/world/internal/switches"
)

// SetContentLayer turns a content layer on or off, for every player. Layers need no declaring, and begin off.
// Spec.ContentLayer and tile.Layer.ContentLayer say what each one shows and hides.
//
// The switch is saved with whatever caused it. It shows by the end of the next Update, Stream or
// Settle, or in co-op once the shared group's owner has heard of it. Then all the items and
// tiles that are loaded change in one frame, which has a ContentLayerChanged event.
func (w *World) SetContentLayer(name string, on bool) error {
	err := w.items.Frozen()
	if err == nil {
		err = w.ground.switches.Set(name, on)
	}
	if err != nil {
		return fmt.Errorf("set a content layer: %w", err)
	}
	return nil
}

// ContentLayer reports whether a content layer is on, as the items and tiles have it.
func (w *World) ContentLayer(name string) bool { return w.items.LayersOn()[name] }

// ContentLayers returns the names of those that are on, in order.
func (w *World) ContentLayers() []string { return slices.Sorted(maps.Keys(w.items.LayersOn())) }

func (w *World) newSwitches(changes *journal.Batch) *switches.Switches {
	return switches.New(switches.Config{
		Items: w.items, Ground: w.ground.Ground, Scripts: w.scripts, Groups: w.loader, Changes: changes,
		Clock: &w.clock, Log: &w.log, Minter: &w.minter, Post: w.authority.Post,
	})
}

// errands adds requests for switches to the other actions that go to no item.
type errands struct {
	behaviour.Errands
	switches *switches.Switches
}

func (e errands) Resume(in GroupKey, a record.Action) bool {
	return e.switches.Resume(in, a) || e.Errands.Resume(in, a)
}

func (e errands) Reset() {
	e.switches.Reset()
	e.Errands.Reset()
}
