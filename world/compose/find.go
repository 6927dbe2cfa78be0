package compose

import (
	"context"
	"slices"

	"github.com/hinterland/hinterland/world"
)

// Find implements world.Finder for the land. The world finds what is in the places by their Areas.
func (s *source) Find(ctx context.Context, kind, space string, area world.Rect) ([]world.Listing, error) {
	land, ok := s.land.(world.Finder)
	if !ok {
		return nil, nil
	}
	found, err := land.Find(ctx, kind, space, area)
	s.mu.Lock()
	cleared := slices.Concat(s.cleared...)
	s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(found), func(l world.Listing) bool {
		return slices.ContainsFunc(cleared, func(a world.Area) bool { return a.Space == l.Pos.Space && a.Bounds.Contains(l.Pos.Vec()) })
	}), err
}
