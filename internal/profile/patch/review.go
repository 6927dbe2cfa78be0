package patch

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Reviewer says what is left to happen to a patched profile as its groups load.
type Reviewer struct {
	*Content
	// Layers returns the names of the tile layers that a chunk has.
	Layers func(ctx context.Context, chunk wigroup.Key) ([]string, error)
	// HasTileset reports whether the content knows a name.
	HasTileset func(name string) bool
}

// Review reads the whole profile, and as much of the content as that touches.
func (r *Reviewer) Review(ctx context.Context, s store.Store) (notes []Note, err error) {
	keys, err := listGroups(ctx, s)
	if err != nil {
		return nil, err
	}
	profile, layers, tilesets := journal.NewProfile(s), make(map[string]int), make(map[string]int)
	for _, key := range keys {
		g, err := profile.Group(ctx, key, nil)
		g.Walk(func(row codec.Row, _ worlditem.ID) {
			if err == nil && row.ID().Authored() {
				notes, err = r.reviewItem(ctx, notes, row)
			}
		})
		var present []string
		if err == nil && len(g.Tiles) > 0 {
			present, err = r.Layers(ctx, key)
		}
		if err != nil {
			return nil, err
		}
		for _, e := range g.Tiles {
			if !e.Restored && !strings.HasPrefix(key.Name, parkedSpace) && !slices.Contains(present, strings.TrimSuffix(e.Layer, record.ConditionMark)) {
				layers[e.Layer]++
			}
			tilesets[e.Fill.Tile.Set]++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(layers)) {
		notes = append(notes, tally{tileEdits: layers[name]}.unplaced(LayerMissing, name))
	}
	for _, name := range slices.Sorted(maps.Keys(tilesets)) {
		if name != "" && !r.HasTileset(name) {
			notes = append(notes, tally{tileEdits: tilesets[name]}.unplaced(TilesetMissing, name))
		}
	}
	return notes, nil
}

func (r *Reviewer) reviewItem(ctx context.Context, notes []Note, row codec.Row) ([]Note, error) {
	var s worlditem.StackItem
	_, _ = new(codec.ItemDecoder).Decode(row, &s) // it then has no origin
	o, _ := origin.Decode(s.Origin)
	if o.Home == nil || !o.Home.Group.IsZero() || len(r.Areas) == 0 {
		return notes, nil
	}
	key, given, err := r.Find(ctx, s.ID, o.Home.Pos)
	name, one := fmt.Sprintf("%v %v", s.Name, s.ID), tally{items: 1}
	if key.IsZero() {
		if !o.Home.Lost && r.inArea(o.Home.Pos) {
			notes = append(notes, one.unplaced(ItemMissing, name))
		}
		return notes, err
	}
	changed := func(from, to any) {
		notes = append(notes, one.note(ItemChanged, name, fmt.Sprint(from), fmt.Sprint(to)))
	}
	if s.Pos == o.Home.Pos && given.Pos != s.Pos {
		changed(s.Pos, given.Pos)
	}
	if given.Kind != s.Kind {
		changed("the kind "+s.Kind, given.Kind)
	}
	was, _ := codec.DecodeProps(s.Props)
	now, _ := codec.DecodeProps(given.Props)
	names := slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now))))
	for _, name := range slices.Compact(names) {
		if from, to := fmt.Sprint(was[name]), fmt.Sprint(now[name]); from != to {
			changed(fmt.Sprintf("%s %.80s", name, from), fmt.Sprintf("%.80s", to))
		}
	}
	return notes, nil
}

// inArea reports whether a position lies where Find looks.
func (r *Reviewer) inArea(p worlditem.Pos) bool {
	return slices.ContainsFunc(r.Areas, func(a Area) bool { return a.Space == p.Space && a.Bounds.Dist(p.Vec()) == 0 })
}
