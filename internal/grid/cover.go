package grid

import (
	"iter"
	"math"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// maxSamples bounds how far ahead of a viewer chunks are fetched, in half reaches.
const maxSamples = 16

// Cover keeps holds on the chunks that one viewer needs now or soon will. A
// chunk is let go only when it is well out of reach, and, if it has loaded, has
// been for a grace period.
type Cover struct {
	grid    Grid
	hold    func(wigroup.Key) *wigroup.Hold
	grace   int64
	view    View
	plans   []plan
	chunks  map[wigroup.Key]*held
	expiry  int64 // no hold ends before this frame
	samples []worlditem.Pos

	suspended bool
}

// plan is one level's chunks, and the path that they were chosen for.
type plan struct {
	made     bool
	from, to worlditem.Pos
	chunks   []*held
}

type held struct {
	key  wigroup.Key
	hold *wigroup.Hold
	ends int64 // never, while it is needed
}

const never = math.MaxInt64

// NewCover returns a Cover that takes holds through a function. Grace is in frames.
func NewCover(g Grid, grace int64, hold func(wigroup.Key) *wigroup.Hold) *Cover {
	return &Cover{grid: g, hold: hold, grace: grace, plans: make([]plan, g.Levels), chunks: make(map[wigroup.Key]*held), expiry: never}
}

// Update follows a viewer. Its path starts where it is, and goes on to where it
// is expected. Nearly every call finds that nothing need change.
func (c *Cover) Update(frame int64, path []worlditem.Pos, view View) {
	if c.suspended {
		c.view = view
		return
	}
	from, to := path[0], path[len(path)-1]
	for i := range c.plans {
		p, level := &c.plans[i], uint8(i)
		if slack := c.grid.Side(level) / 8; !p.made || view != c.view || from.Dist(p.from) > slack || to.Dist(p.to) > slack {
			p.made, p.from, p.to = true, from, to
			c.replan(frame, level, path, c.grid.Reach(level, view))
		}
	}
	c.view = view
	if frame >= c.expiry {
		c.expire(frame)
	}
}

func (c *Cover) replan(frame int64, level uint8, path []worlditem.Pos, reach float64) {
	p, side := &c.plans[level], c.grid.Side(level)
	c.sample(path, reach/2)
	for _, pos := range c.samples {
		// Half the extra covers the slack in Update; half gives the chunk time to load.
		for key := range c.grid.Within(pos, level, reach+side/4) {
			if c.chunks[key] == nil {
				l := &held{key, c.hold(key), never}
				c.chunks[key], p.chunks = l, append(p.chunks, l)
			}
		}
	}
	keep := reach*worlditem.Hysteresis + side/2
	for _, l := range p.chunks {
		if c.near(l.key, keep) {
			l.ends = never
		} else if l.ends == never {
			l.ends = frame
			if l.hold.Group().State() != wigroup.Loading {
				l.ends += c.grace
			}
			c.expiry = min(c.expiry, l.ends)
		}
	}
}

// sample picks points along a path, the given distance apart, and its end.
func (c *Cover) sample(path []worlditem.Pos, spacing float64) {
	c.samples = append(c.samples[:0], path[0])
	next := spacing // from the start of the leg to the next sample
	for i, to := range path[1:] {
		from := path[i]
		length := from.Dist(to)
		if math.IsInf(length, 0) { // into another space
			c.samples, next = append(c.samples, to), spacing
			continue
		}
		for ; next <= length; next += spacing {
			if len(c.samples) >= maxSamples {
				return
			}
			c.samples = append(c.samples, from.Add((to.X-from.X)*next/length, (to.Y-from.Y)*next/length))
		}
		next -= length
	}
	if next < spacing {
		c.samples = append(c.samples, path[len(path)-1])
	}
}

func (c *Cover) near(key wigroup.Key, dist float64) bool {
	bounds := c.grid.Bounds(key)
	return slices.ContainsFunc(c.samples, func(p worlditem.Pos) bool {
		return p.Space == key.Name && bounds.Dist(p.Vec()) <= dist
	})
}

func (c *Cover) expire(frame int64) {
	c.expiry = never
	for i := range c.plans {
		c.plans[i].chunks = slices.DeleteFunc(c.plans[i].chunks, func(l *held) bool {
			if l.ends > frame {
				c.expiry = min(c.expiry, l.ends)
				return false
			}
			delete(c.chunks, l.key)
			l.hold.Release()
			return true
		})
	}
}

// Release lets every chunk go at once.
func (c *Cover) Release() {
	c.expire(never)
	clear(c.plans)
}

// Suspend releases every hold and takes no more, or ends that. It reports whether it changed anything.
func (c *Cover) Suspend(on bool) bool {
	if on == c.suspended {
		return false
	}
	c.suspended = on
	c.Release()
	return true
}

// InView yields the held chunks in which a viewer at pos may see something.
func (c *Cover) InView(pos worlditem.Pos) iter.Seq[*wigroup.Group] {
	return func(yield func(*wigroup.Group) bool) {
		for i, p := range c.plans {
			reach := c.grid.Reach(uint8(i), c.view)
			for _, l := range p.chunks {
				if l.key.Name == pos.Space && c.grid.Bounds(l.key).Dist(pos.Vec()) <= reach && !yield(l.hold.Group()) {
					return
				}
			}
		}
	}
}

// Follows reports whether the last Update was for a viewer at about pos, with this view.
func (c *Cover) Follows(pos worlditem.Pos, view View) bool {
	return view == c.view && c.plans[0].made && pos.Dist(c.plans[0].from) <= c.grid.Size/8
}

// Lingers returns the frame at which a hold of this Cover's will be released,
// if its chunk is out of reach and only the grace period keeps it.
func (c *Cover) Lingers(h *wigroup.Hold) (until int64, ok bool) {
	l := c.chunks[h.Group().Key()]
	if l == nil || l.hold != h || l.ends == never {
		return 0, false
	}
	return l.ends, true
}

// Views reports whether the last Update was with this view.
func (c *Cover) Views(view View) bool { return view == c.view }
