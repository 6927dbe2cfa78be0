package coopsuite

import (
	"errors"
	"slices"
	"time"

	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/cluster"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// measureThinLink has a guest on 256 kbit/s pick up the host's apples, from the moment that it has loaded.
// It is a successor too, so the host's commits compete for the link.
func measureThinLink(walkers, apples int) ([]measure.Figure, error) {
	f, err := newField(walkers, 2, false, transport.Conditions{Delay: delay, Bandwidth: 32_000})
	if err != nil {
		return nil, err
	}
	defer f.Stop()
	guest := f.players[1]
	var took []float64
	for range apples {
		apple, err := f.owner.World.Spawn(world.Spec{Kind: "Apple", Pos: guest.me.Pos()})
		if err != nil {
			return nil, err
		}
		ms, err := f.pickUp(guest, apple.ID())
		if err != nil {
			return nil, err
		}
		took = append(took, ms)
	}
	near, all, err := f.lag(guest)
	return []measure.Figure{
		{Key: "thin_action_ms", Value: slices.Max(took), Target: "≤ 400"}, {Key: "thin_mean_action_ms", Value: measure.Sum(took) / float64(apples)},
		{Key: "thin_near_lag", Value: near}, {Key: "thin_mean_lag", Value: all},
	}, err
}

// pickUp waits until a player has seen an item for over a second, and returns how long it then takes to get it.
func (f *field) pickUp(p *player, id world.ID) (ms float64, err error) {
	inView := func() bool {
		_, ok := p.World.Item(id)
		return ok
	}
	if err := errors.Join(f.until(inView), f.run(67)); err != nil {
		return 0, err
	}
	request, began := p.World.Send(id, scripts.PickUp{By: p.me.Avatar().ID()}), f.Steps
	var refusal error
	err = f.until(func() bool {
		for _, e := range p.World.Events() {
			if e.Type == world.ActionDone && e.Request == request {
				refusal = e.Err
				return true
			}
		}
		return false
	})
	return (time.Duration(f.Steps-began) * cluster.Tick).Seconds() * 1e3, errors.Join(err, refusal)
}
