package proximity_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world/internal/proximity"
	"github.com/hinterland/hinterland/worlditem"
)

type thing struct {
	pos          worlditem.Pos
	radius       float64
	extent       float64
	tag          uint8
	state, plain worlditem.ActiveState
}

func TestIndexAgreesWithAPlainScan(t *testing.T) {
	for seed := range uint64(10) {
		r := rand.New(rand.NewPCG(seed, 0))
		somewhere := func() worlditem.Pos {
			return worlditem.Pos{Space: []string{"", "", "", "cave"}[r.IntN(4)], X: r.NormFloat64() * 300, Y: r.NormFloat64() * 300}
		}
		index, things := proximity.New(64), make([]*thing, 500)
		viewers, viewDistance := []worlditem.Pos{somewhere(), somewhere()}, 4.0
		for range 500 {
			for range 5 {
				slot := r.Uint32N(uint32(len(things)))
				extent := float64(r.IntN(2) * r.IntN(1<<r.IntN(10)))
				switch th, radius, roll := things[slot], math.Exp(r.Float64()*7), r.IntN(10); {
				case th == nil:
					things[slot] = &thing{pos: somewhere(), radius: radius, extent: extent, tag: uint8(r.IntN(64))}
					index.Add(slot, things[slot].pos, radius, extent, things[slot].tag)
				case roll == 0:
					things[slot] = nil
					index.Remove(slot)
				case roll == 1:
					th.radius, th.extent = radius, extent
					index.Resize(slot, radius, extent)
				case roll == 2:
					th.pos = somewhere()
					index.Move(slot, th.pos)
				default:
					th.pos = th.pos.Add(r.NormFloat64()*30, r.NormFloat64()*30)
					index.Step(slot, th.pos.Vec())
				}
			}
			viewers[0] = viewers[0].Add(r.NormFloat64()*5+1, r.NormFloat64()*5)
			if r.IntN(100) == 0 {
				viewers[r.IntN(2)], viewDistance = somewhere(), 1+r.Float64()*5
			}
			area := worlditem.XYWH(r.NormFloat64()*300, r.NormFloat64()*300, math.Exp(r.Float64()*12), r.Float64()*200)
			tags := []uint64{proximity.AnyTag, r.Uint64(), 1 << r.IntN(64)}[r.IntN(3)]
			var want, got []uint32
			steps := []func(){
				func() { index.Around("", area, tags, func(slot uint32) { got = append(got, slot) }) },
				func() {
					for _, c := range index.Update(viewers, viewDistance) {
						things[c.Slot].state = c.State
					}
				},
			}
			for _, i := range r.Perm(len(steps)) {
				steps[i]()
			}
			for slot, th := range things {
				if th == nil {
					continue
				}
				th.plain, _ = th.plain.Next(min(viewers[0].Dist(th.pos), viewers[1].Dist(th.pos)), th.radius, viewDistance)
				if th.plain != th.state {
					t.Fatalf("seed %d: slot %d is %v, and should be %v", seed, slot, th.state, th.plain)
				}
				if th.pos.Space == "" && tags>>th.tag&1 != 0 && area.Grow(th.extent).Contains(th.pos.Vec()) {
					want = append(want, uint32(slot))
				}
			}
			slices.Sort(got)
			require.Equal(t, want, got)
		}
	}
}
