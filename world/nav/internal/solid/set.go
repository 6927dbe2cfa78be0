package solid

import (
	"cmp"
	"slices"
)

// Set is some solids, sorted to be found by area. The zero Set is empty.
type Set struct {
	// rows are sorted by their tops, so that a search looks at only a few. The tall ones are kept apart.
	rows, tall []Solid
	tallest    float64 // of the rows
	box        Rect
}

// NewSet takes solids, of which few should be higher than tall.
func NewSet(solids []Solid, tall float64) (set Set) {
	if len(solids) == 0 {
		return set
	}
	slices.SortStableFunc(solids, compare)
	set.box = solids[0].Bounds()
	set.rows = slices.DeleteFunc(solids, func(s Solid) bool {
		set.box = Join(set.box, s.Bounds())
		height := s.Box.Size().Y
		if height > tall {
			set.tall = append(set.tall, s)
		} else {
			set.tallest = max(set.tallest, height)
		}
		return height > tall
	})
	return set
}

func (s Solid) top() float64 { return s.At.Y + s.Box.Min.Y }

func compare(a, b Solid) int {
	if c := cmp.Compare(a.top(), b.top()); c != 0 {
		return c
	}
	return cmp.Compare(a.At.X, b.At.X)
}

// Len returns how many solids there are.
func (s *Set) Len() int { return len(s.rows) + len(s.tall) }

// Bounds returns the box around them all.
func (s *Set) Bounds() Rect { return s.box }

// Append appends those whose boxes overlap an area.
func (s *Set) Append(found []Solid, area Rect) []Solid {
	if !s.box.Overlaps(area) {
		return found
	}
	first, end := 0, len(s.rows)
	for first < end {
		if middle := (first + end) / 2; s.rows[middle].top()+s.tallest < area.Min.Y {
			first = middle + 1
		} else {
			end = middle
		}
	}
	for _, solid := range s.rows[first:] {
		if solid.top() >= area.Max.Y {
			break
		}
		if solid.Bounds().Overlaps(area) {
			found = append(found, solid)
		}
	}
	for _, solid := range s.tall {
		if solid.Bounds().Overlaps(area) {
			found = append(found, solid)
		}
	}
	return found
}

// Difference returns a box around the solids that only one of two Sets has.
func Difference(a, b *Set) (box Rect, differ bool) {
	note := func(s Solid) {
		if !differ {
			box, differ = s.Bounds(), true
		}
		box = Join(box, s.Bounds())
	}
	for _, lists := range [...][2][]Solid{{a.rows, b.rows}, {a.tall, b.tall}} {
		for x, y := lists[0], lists[1]; len(x)+len(y) > 0; {
			switch {
			case len(y) == 0 || len(x) > 0 && compare(x[0], y[0]) < 0:
				note(x[0])
				x = x[1:]
			case len(x) > 0 && x[0].At == y[0].At && x[0].equal(y[0].Shape):
				x, y = x[1:], y[1:]
			default:
				note(y[0])
				y = y[1:]
			}
		}
	}
	return box, differ
}
