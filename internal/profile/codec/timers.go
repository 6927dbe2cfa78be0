package codec

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// An item's timers are one list. It has one value more if time passes for the item out of sight:
//
//	[script, name, due, script, name, due, ...]
//	[script, name, due, script, name, due, ..., [elapsed from, [index of a wake...], journey or nil]]
//	journey: [space, speed, start, x, y, x, y, ...]

// maxTimers bounds the memory that decoding one item's timers may ask for.
const maxTimers = 1 << 20

// Never is the tick of a wake that there is not.
const Never = math.MaxInt64

func keepsTime(s *worlditem.StackItem) bool {
	return len(s.Timers) > 0 || s.ElapsedFrom != 0 || s.Journey != nil
}

func appendTimers(b []byte, s *worlditem.StackItem) []byte {
	wakes := 0
	for _, t := range s.Timers {
		if t.Wake {
			wakes++
		}
	}
	long := wakes > 0 || s.ElapsedFrom != 0 || s.Journey != nil
	if long {
		b = pack.Array(b, 3*len(s.Timers)+1)
	} else {
		b = pack.Array(b, 3*len(s.Timers))
	}
	for _, t := range s.Timers {
		b = pack.Int(pack.String(pack.String(b, t.Script), t.Name), t.Due)
	}
	if !long {
		return b
	}
	b = pack.Array(pack.Int(pack.Array(b, 3), s.ElapsedFrom), wakes)
	for i, t := range s.Timers {
		if t.Wake {
			b = pack.Int(b, int64(i))
		}
	}
	return AppendJourney(b, s.Journey)
}

func (d *ItemDecoder) readTimers(r *pack.Reader, s *worlditem.StackItem) {
	n := r.Array()
	if n%3 == 2 || n/3 > maxTimers {
		r.Fail(fmt.Errorf("%d values are not up to %d timers of three each", n, maxTimers))
	}
	for ; n >= 3 && r.Err() == nil; n -= 3 {
		s.Timers = append(s.Timers, worlditem.Timer{Script: d.text(r), Name: d.text(r), Due: r.Int(64)})
	}
	if n == 0 || r.Err() != nil {
		return
	}
	if r.Array() != 3 {
		r.Fail(errors.New("what follows its timers is not a list of three"))
	}
	s.ElapsedFrom = int64(r.Uint(63))
	last := -1
	for wakes := r.Array(); wakes > 0 && r.Err() == nil; wakes-- {
		i := int(r.Uint(31))
		if i <= last || i >= len(s.Timers) {
			r.Fail(errors.New("its wakes are out of order, or are not among its timers"))
			return
		}
		s.Timers[i].Wake, last = true, i
	}
	s.Journey = ReadJourney(r)
}

// AppendJourney appends a journey, which may be nil.
func AppendJourney(b []byte, j *worlditem.Journey) []byte {
	if j == nil {
		return pack.Nil(b)
	}
	b = pack.String(pack.Array(b, 3+2*len(j.Route)), j.Space)
	b = pack.Int(pack.Float(b, j.Speed), j.Start)
	var last worlditem.Vec
	for _, point := range j.Route {
		b, last = appendStep(appendStep(b, last.X, point.X), last.Y, point.Y), point
	}
	return b
}

// appendStep appends a coordinate: as an integer to add to the last if that is exact, and otherwise as a float.
func appendStep(b []byte, last, v float64) []byte {
	if step := math.Trunc(v - last); math.Abs(step) <= math.MaxInt32 && last+step == v {
		return pack.Int(b, int64(step))
	}
	return pack.Float(b, v)
}

func readStep(r *pack.Reader, last float64) float64 {
	if pack.Peek(r.Rest()).Kind == pack.KindFloat {
		return r.Float()
	}
	return last + r.Float()
}

// ReadJourney undoes AppendJourney, and fails on a journey that no item could make.
func ReadJourney(r *pack.Reader) *worlditem.Journey {
	if r.SkipNil() {
		return nil
	}
	n := r.Array()
	if n < 3 || n%2 == 0 || (n-3)/2 > worlditem.MaxRoutePoints+1 {
		r.Fail(fmt.Errorf("%d values are not a journey of up to %d points", n, worlditem.MaxRoutePoints))
		return nil
	}
	j := &worlditem.Journey{Space: string(r.Text()), Speed: r.Float(), Start: r.Int(64), Route: make([]worlditem.Vec, (n-3)/2)}
	var last worlditem.Vec
	for i := range j.Route {
		last = worlditem.Vec{X: readStep(r, last.X), Y: readStep(r, last.Y)}
		j.Route[i] = last
	}
	if err := j.Check(); err != nil {
		r.Fail(err)
		return nil
	}
	return j
}

// longTimers returns readers at an item's first timer and at its list of wakes, if it has such a list.
func (row Row) longTimers() (timers, wakes pack.Reader, ok bool) {
	if !row.Is(hasTimers) {
		return timers, wakes, false
	}
	r := pack.NewReader(row.payload()[worlditem.IDSize+1:])
	const always = 8 // from its kind to its seen
	for range always {
		r.Raw()
	}
	for _, optional := range [...]Flags{hasRadius, hasLook} {
		if row.Is(optional) {
			r.Raw()
		}
	}
	n := r.Array()
	if n%3 != 1 {
		return timers, wakes, false
	}
	timers = r
	for ; n > 1 && r.Err() == nil; n-- {
		r.Raw()
	}
	r.Array()
	r.Raw()
	return timers, r, r.Err() == nil
}

// LivesOn reports whether time passes for the item out of sight. If not, it has no wake or journey of its own.
func (row Row) LivesOn() bool {
	_, _, ok := row.longTimers()
	return ok
}

// OwnWake returns the tick of the item's first wake that is later than after, or Never.
func (row Row) OwnWake(after int64) int64 {
	first := int64(Never)
	timers, wakes, ok := row.longTimers()
	if !ok {
		return first
	}
	passed := 0 // values of the timers
	for n := wakes.Array(); n > 0 && wakes.Err() == nil; n-- {
		for dueAt := 3*int(wakes.Uint(24)) + 2; passed < dueAt && timers.Err() == nil; passed++ {
			timers.Raw()
		}
		passed++
		if due := timers.Int(64); due > after && timers.Err() == nil {
			first = min(first, due)
		}
	}
	return first
}

// NextWake returns the tick of the first wake of the item or of any that it holds, or Never.
func (row Row) NextWake() int64 {
	return min(row.OwnWake(math.MinInt64), NextWakeIn(row.payload()[worlditem.IDSize:]))
}

// NextWakeIn returns the tick of the first wake of the items among some values, at any depth, or Never.
func NextWakeIn(values []byte) int64 {
	first := int64(Never)
	FindItems(values, worlditem.ID{}, func(held Row, _ worlditem.ID) { first = min(first, held.OwnWake(math.MinInt64)) })
	return first
}

// Travelling reports whether the item is on a journey.
func (row Row) Travelling() bool {
	_, r, ok := row.longTimers()
	if ok {
		r.Raw()
	}
	return ok && !r.SkipNil() && r.Err() == nil
}

// MayHoldItems reports whether a value of the type can have an item in it.
func (t *Type) MayHoldItems() bool {
	seen := make(map[*node]bool)
	var holds func(n *node) bool
	holds = func(n *node) bool {
		if n == nil || seen[n] {
			return false
		}
		seen[n] = true
		return n.op == opItem || n.op == opAny || holds(n.key) || holds(n.elem) || holds(n.plain) ||
			slices.ContainsFunc(n.fields, func(f field) bool { return holds(f.node) })
	}
	return holds(t.root)
}
