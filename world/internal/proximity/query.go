package proximity

import (
	"math"

	"github.com/hinterland/hinterland/worlditem"
)

// AnyTag has a bit for every tag.
const AnyTag = math.MaxUint64

// Around calls visit for each item whose bounds may touch a rectangle, and at least for those whose
// position lies in it or on its edge. Their tags must have bits in tags. Visit must not change x.
func (x *Index) Around(space string, area worlditem.Rect, tags uint64, visit func(slot uint32)) {
	x.catchUp()
	for i, c := range x.classes {
		if c.buckets == 0 {
			continue
		}
		r, side := area.Grow(c.extent), x.side(i)
		x0, y0 := math.Floor(r.Min.X/side), math.Floor(r.Min.Y/side)
		x1, y1 := math.Floor(r.Max.X/side), math.Floor(r.Max.Y/side)
		if !(x0 <= x1 && y0 <= y1) {
			continue
		}
		// A vast area has more cells than there are buckets.
		if (x1-x0+1)*(y1-y0+1) > float64(len(x.due)) || !(math.Abs(x0)+math.Abs(y0) < 1<<53) {
			for number := range x.numbers.Limit() {
				if b := x.buckets.At(number); b.cell.class == i && b.cell.space == space && b.box.Grow(side).Overlaps(r) {
					x.within(b, area, tags, visit)
				}
			}
			continue
		}
		for cy := int64(y0); cy <= int64(y1); cy++ {
			for cx := int64(x0); cx <= int64(x1); cx++ {
				if b := x.byCell[cell{space, i, cx, cy}]; b != nil {
					x.within(b, area, tags, visit)
				}
			}
		}
	}
}

func (x *Index) within(b *bucket, area worlditem.Rect, tags uint64, visit func(slot uint32)) {
	if b.tags&tags == 0 {
		return
	}
	for _, m := range b.members {
		e := x.entries.Known(m.slot)
		reach := float64(e.extent)
		if tags>>e.tag&1 != 0 && area.Min.X-reach <= e.x && e.x <= area.Max.X+reach && area.Min.Y-reach <= e.y && e.y <= area.Max.Y+reach {
			visit(m.slot)
		}
	}
}
