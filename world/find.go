package world

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/world/internal/find"
	"github.com/hinterland/hinterland/worlditem"
)

// Finder is a Source that can tell where its items are without being asked for each chunk. A
// generator implements it for the sake of its Findable kinds. What stands in an Area is found without it.
type Finder interface {
	// Find returns the authored items of a kind in an area of a space; any others are passed over.
	// The area may be vast, and an error is the right answer to one that would take too long.
	Find(ctx context.Context, kind, space string, area Rect) ([]Listing, error)
}

// Listing is an authored item, as Load gives it.
type Listing struct {
	Spec
	// Owners is for an item of a child group: that group's owner, its owner, and so on.
	Owners []ID
}

// Found is an item that a Search has found. It may not be live.
type Found struct {
	ID   ID
	Name string
	Pos  Pos
}

// Search is a search for items that may not be loaded. It loads none.
type Search struct {
	done  bool
	found []Found
	err   error
}

// Done reports whether it has finished, which takes a few frames and a commit. Settle waits for it.
func (s *Search) Done() bool { return s.done }

// Result returns the items, nearest first, as they stood at some tick since the search began.
// If the profile is damaged it returns both those that it could find and an error.
func (s *Search) Result() ([]Found, error) { return s.found, s.err }

// FindNearest begins a search for the nearest items of a Findable kind, within a distance of
// pos. They may be untouched, saved, live or travelling, but not in a container or hidden by a content layer.
func (w *World) FindNearest(kind string, pos Pos, within float64, most int) *Search {
	err := worlditem.CheckRadius(within)
	if most < 1 || most > find.MaxResults {
		err = fmt.Errorf("%d is not a number of items from 1 to %d", most, find.MaxResults)
	}
	return w.search(kind, find.Query{Near: pos, Within: within, Most: most}, cmp.Or(err, pos.Check()))
}

// FindIn is FindNearest for all that stand in an area, from its middle outwards. There may be up to 16,384.
func (w *World) FindIn(kind, space string, area Rect) *Search {
	at := func(v Vec) Pos { return Pos{Space: space, X: v.X, Y: v.Y} }
	return w.search(kind, find.Query{Near: at(area.Center()), Area: area}, cmp.Or(at(area.Min).Check(), at(area.Max).Check()))
}

func (w *World) search(kind string, q find.Query, err error) *Search {
	s := new(Search)
	finish := func(hits []journal.Hit, err error) {
		s.done, s.found = true, make([]Found, len(hits))
		for i, h := range hits {
			s.found[i] = Found{h.ID, h.Name.String(), h.Pos}
		}
		if err != nil {
			s.err = fmt.Errorf("find %.80q: %w", kind, err)
		}
	}
	k := w.catalog.Kind(kind)
	if k == nil || !k.Findable {
		err = errors.New("no kind of that name has Findable set")
	}
	if err = cmp.Or(w.log.Err(), err); err != nil {
		finish(nil, err)
		return s
	}
	_, finds := w.cfg.Source.(Finder)
	if !finds && len(w.info.Areas) == 0 && w.cfg.Source != (emptySource{}) {
		w.log.Warn(errors.New("the Source is not a Finder and has no Areas, so a search misses the items that play has not touched"))
	}
	q.Names, q.Layers = append([]string{k.Name}, k.FormerNames...), w.ContentLayers()
	w.finder.Start(q, finish)
	return s
}

// findAuthored is the finder's Source. It runs on a worker.
func (w *World) findAuthored(ctx context.Context, kind, space string, area Rect) (found []find.Authored, err error) {
	var listings []Listing
	if finder, ok := w.cfg.Source.(Finder); ok {
		if listings, err = finder.Find(ctx, kind, space, area); err != nil {
			return nil, err
		}
	}
	cells, only := w.catalog.Grid, w.catalog.Kind(kind)
	var specs []Spec
	for _, a := range w.info.Areas {
		bounds := a.Bounds.Grow(cells.Size) // a map's objects may stand outside it
		if a.Space != space || !bounds.Overlaps(area) {
			continue
		}
		bounds.Min = Vec{X: max(bounds.Min.X, area.Min.X), Y: max(bounds.Min.Y, area.Min.Y)}
		bounds.Max = Vec{X: min(bounds.Max.X, area.Max.X), Y: min(bounds.Max.Y, area.Max.Y)}
		// One request covers the area, as if it were a chunk that takes no tiles and only this kind.
		key := cells.Key(Pos{Space: space, X: bounds.Min.X, Y: bounds.Min.Y}, 1)
		content, err := w.cfg.Source.Load(ctx, Request{Group: key, Space: space, Bounds: bounds, catalog: w.catalog, only: only})
		if err != nil {
			return nil, err
		}
		specs = append(specs, content.Items...)
	}
	add := func(s *Spec, owners []ID) {
		if w.catalog.Kind(s.Kind) == only && s.ID.Authored() {
			hit := journal.Hit{ID: s.ID, Name: worlditem.ParseName(cmp.Or(s.Name, kind)), Pos: s.Pos}
			property, _ := s.Props[condition.Property].(string)
			found = append(found, find.Authored{Hit: hit, Owners: owners, When: cmp.Or(s.ContentLayer, property)})
		}
	}
	for i := range listings {
		add(&listings[i].Spec, listings[i].Owners)
	}
	for i := range specs {
		add(&specs[i], nil)
	}
	return found, nil
}
