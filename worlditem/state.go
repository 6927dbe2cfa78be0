package worlditem

import "fmt"

// ActiveState says how near an item is to the nearest viewer.
type ActiveState uint8

// The states, from farthest to nearest. An Active item is visible too.
const (
	Inactive ActiveState = iota // loaded, but too far away to see
	Visible                     // within its active radius times the view distance
	Active                      // within its active radius; its scripts tick
)

// Hysteresis is how much farther a viewer must go to leave a radius than it
// had to come to enter it, as a factor.
const Hysteresis = 1.1

// String returns the constant's name.
func (s ActiveState) String() string {
	if s > Active {
		return fmt.Sprintf("ActiveState(%d)", uint8(s))
	}
	return [...]string{"Inactive", "Visible", "Active"}[s]
}

// Next returns the state that follows s when the nearest viewer is dist away,
// and how far that distance can change before the state might change again.
func (s ActiveState) Next(dist, activeRadius, viewDistance float64) (next ActiveState, slack float64) {
	active, visible := activeRadius, activeRadius*viewDistance
	switch {
	case dist <= active, s == Active && dist <= active*Hysteresis:
		return Active, active*Hysteresis - dist
	case dist <= visible, s != Inactive && dist <= visible*Hysteresis:
		return Visible, min(dist-active, visible*Hysteresis-dist)
	}
	return Inactive, dist - visible
}

// CheckRadius returns an error unless r can be an active radius.
func CheckRadius(r float64) error {
	if !(r >= 0 && r <= MaxCoordinate) {
		return fmt.Errorf("radius %g is not a number from 0 to %g", r, MaxCoordinate)
	}
	return nil
}
