package streamsuite

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	walkSpeed = 2    // units a tick
	walkSight = 1450 // keeps about 100,000 items resident
)

// stillKinds are the demo's, with creatures that stand still, so that a frame can be idle.
func stillKinds() []world.Kind {
	kinds := assets.Kinds()
	for i, k := range kinds {
		if slices.Contains([]string{assets.Rabbit, assets.Wolf, assets.Villager, assets.Sheep, assets.Hen, assets.Cat}, k.Name) {
			kinds[i].Scripts = nil
		}
	}
	return kinds
}

// scanned is an item as a plain scan would keep it.
type scanned struct {
	x, y, radius float64
	state        worlditem.ActiveState
}

// scan is the baseline: a squared distance for every resident item, in one tight array.
func scan(items []scanned, eye world.Pos, viewDistance float64) (changes int) {
	for i := range items {
		it := &items[i]
		dx, dy, state := it.x-eye.X, it.y-eye.Y, worlditem.Inactive
		if d, r := dx*dx+dy*dy, it.radius*it.radius; d <= r {
			state = worlditem.Active
		} else if d <= r*viewDistance*viewDistance {
			state = worlditem.Visible
		}
		if state != it.state {
			it.state = state
			changes++
		}
	}
	return changes
}

func (s *suite) walk(w *world.World, heapBefore float64) error {
	ctx := context.Background()
	v, err := w.AddViewer("walker", w.Info().Start)
	if err != nil {
		return err
	}
	if err := errors.Join(v.SetSight(walkSight), w.Settle(ctx), w.Update(), w.Update(), w.Flush(ctx)); err != nil {
		return err
	}
	resident := float64(w.Stats().Items)
	s.note("heap_bytes_per_item", (measure.LiveHeap()-heapBefore)/resident, "≤ 300")
	s.note("walk_resident_items", resident, "")
	allocations := measure.Allocations()
	for range s.Size(600) {
		if err := w.Update(); err != nil {
			return err
		}
	}
	s.note("idle_allocs", measure.Allocations()-allocations, "0")

	var items []scanned
	for item := range w.All() {
		items = append(items, scanned{item.Pos().X, item.Pos().Y, item.Radius(), item.State()})
	}
	const ticksEachWay = 300
	var ours, plain time.Duration
	ticks := s.Rounds() * ticksEachWay
	for tick := range ticks {
		direction := float64(1 - tick/ticksEachWay%2*2)
		if err := errors.Join(v.MoveTo(v.Pos().Add(walkSpeed*direction, 0)), w.Update()); err != nil {
			return err
		}
		ours += w.Stats().Frame.States
		start := time.Now()
		scan(items, v.Pos(), w.ViewDistance())
		plain += time.Since(start)
	}
	s.note("walk_scan_ratio", float64(ours)/float64(plain), "≤ 0.2")
	s.note("walk_us", ours.Seconds()*1e6/float64(ticks), "")
	s.note("scan_us", plain.Seconds()*1e6/float64(ticks), "")
	return nil
}
