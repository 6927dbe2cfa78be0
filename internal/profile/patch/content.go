// Package patch carries a profile from the content that it was played on to the content that a game has now.
//
// A profile remembers where each area lay, how many columns its tilesets had, and which level of the
// grid each kind lived on. If any of that differs, one pass moves what was saved. The pass leaves
// every revision as it is, so two branches that are patched at different times still merge.
package patch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Content is what a game has now. Its functions may be called on any goroutine.
type Content struct {
	Areas   []Area
	Renames []record.Rename
	// Kinds has the level of each kind, and LevelOf gives that of an item.
	Kinds   map[string]int
	LevelOf func(*worlditem.StackItem) uint8
	// Columns returns those of a tileset, or 0 if it is not known to have any.
	Columns func(tileset string) int
	// Errand moves the cells in the arguments of an action that has no target, which is the engine's own.
	Errand func(a record.Action, move func(space string, e record.TileEdit) (string, record.TileEdit)) []byte
	// Find returns an item as it is authored on the ground, and its chunk. The key is zero if no area has it.
	Find func(ctx context.Context, id worlditem.ID, near worlditem.Pos) (wigroup.Key, worlditem.StackItem, error)
}

// Area is a level or a map.
type Area struct {
	// An ID that an earlier area has is given a number. The Origin is the corner of the Bounds, unless it is Exact.
	record.Area
	Exact bool
	// Measure, if set, returns the true bounds.
	Measure func(context.Context) worlditem.Rect
}

// What can be renamed.
const (
	Layer   = "layer"
	Tileset = "tileset"
	Space   = "space"
)

// Renames lists those of one sort of name, given the former names of each present one.
func Renames(of string, former map[string][]string) (renames []record.Rename, err error) {
	seen := make(map[string]bool)
	for _, to := range slices.Sorted(maps.Keys(former)) {
		for _, from := range former[to] {
			switch {
			case seen[from]:
				return nil, fmt.Errorf("the %s %.80q is listed twice as a former name", of, from)
			case len(to) > worlditem.MaxNameSize:
				return nil, fmt.Errorf("the name of the %s %.80q has over %d bytes", of, to, worlditem.MaxNameSize)
			case of == Tileset && (from == "" || to == ""):
				return nil, fmt.Errorf("a tileset cannot be renamed from %.80q to %.80q", from, to)
			case from != to:
				renames = append(renames, record.Rename{Of: of, From: from, To: to})
			}
			seen[from] = true
		}
	}
	return renames, nil
}

// areas returns those that are sound, each with an ID of its own.
func (c *Content) areas() (areas []Area) {
	taken := make(map[string]int, len(c.Areas))
	for _, a := range c.Areas {
		taken[a.ID]++
		if n := taken[a.ID]; n > 1 {
			a.ID += fmt.Sprint("\x00", n)
		}
		if a.Check() == nil && !a.Bounds.Empty() {
			areas = append(areas, a)
		}
	}
	return areas
}

// record returns what a new profile remembers.
func (c *Content) record() record.Content {
	out := record.Content{Renames: c.Renames, Kinds: counts(c.Kinds)}
	for _, a := range c.areas() {
		out.Areas = append(out.Areas, a.Area)
	}
	return out
}

// Layout returns bytes that are the same for two games only if their areas lie in the same places.
func (c *Content) Layout() []byte {
	areas := c.record().Areas
	slices.SortFunc(areas, func(a, b record.Area) int { return cmp.Compare(a.ID, b.ID) })
	for i, a := range areas {
		areas[i] = record.Area{ID: a.ID, Space: a.Space, Origin: a.Origin}
	}
	return (&record.Content{Areas: areas}).Encode()
}

// counts leaves out zeros.
func counts(byName map[string]int) (list []record.Count) {
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if n := byName[name]; n > 0 {
			list = append(list, record.Count{Name: name, N: n})
		}
	}
	return list
}

func byName(list []record.Count) map[string]int {
	m := make(map[string]int, len(list))
	for _, c := range list {
		m[c.Name] = c.N
	}
	return m
}
