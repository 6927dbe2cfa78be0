package assets

import (
	"context"
	"fmt"

	"github.com/hinterland/hinterland/world"
)

// findable has the kinds that Find knows, with the widest area that it searches for each.
var findable = map[string]float64{City: MaxPlacesSide, Merchant: MaxPlacesSide, Caravan: MaxPlacesSide, Den: MaxPlacesSide / 4, Village: MaxPlacesSide / 4, Boat: MaxPlacesSide / 8}

// Find implements world.Finder.
func (d *Demo) Find(_ context.Context, kind, space string, area world.Rect) (found []world.Listing, err error) {
	widest, known := findable[kind]
	if !known || space != "" || !onLand(area.Min) || !onLand(area.Max) {
		return nil, nil
	}
	if side := max(area.Size().X, area.Size().Y); side > widest {
		return nil, fmt.Errorf("the demo world looks for a %s in areas up to %g wide; this is %g", kind, widest, side)
	}
	var specs []world.Spec
	switch kind {
	case City, Merchant, Caravan:
		for x, y := range cells(area.Grow(cityRadius), regionTiles) {
			specs = append(specs, d.city(x, y).spec())
		}
	case Den, Village:
		for x, y := range cells(area, siteTiles) {
			if s, ok := d.site(x, y); ok {
				specs = append(specs, s.spec())
			}
		}
	case Boat:
		for x, y := range cells(area, blockTiles) {
			if hasMooring(x, y) {
				var b block
				d.sampleBlock(&b, x, y)
				specs = d.mooring(specs, &b, area)
			}
		}
	}
	for _, spec := range specs {
		found = append(found, world.Listing{Spec: spec})
		if kind == Merchant {
			found = d.marketOf(found, spec)
		}
		if kind == Caravan {
			for _, inCity := range d.children(world.Owner{ID: spec.ID, Kind: City, Pos: spec.Pos}, "") {
				found = append(found, world.Listing{Spec: inCity, Owners: []world.ID{spec.ID}})
			}
		}
	}
	return found, nil
}

// marketOf adds all that is in a city's market square, which is its first district.
func (d *Demo) marketOf(found []world.Listing, city world.Spec) []world.Listing {
	square := d.children(world.Owner{ID: city.ID, Kind: City, Pos: city.Pos}, "")[0]
	for _, spec := range d.children(world.Owner{ID: square.ID, Kind: District, Pos: square.Pos}, "") {
		if spec.Kind == Merchant {
			found = append(found, world.Listing{Spec: spec, Owners: []world.ID{square.ID, city.ID}})
		}
	}
	return found
}
