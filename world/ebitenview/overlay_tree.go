package ebitenview

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/ebitenview/internal/panel"
)

const maxUnloaders = 3

// treeRows lists the unloaders, and then as many groups as fit in some lines.
// Chunks with nothing beneath them are only counted: the map shows those better.
func (s overlayFrame) treeRows(groups []styledGroup, lines int) []panel.Row {
	rows := s.unloaderRows()
	stats := s.w.Stats()
	rows = append(rows, panel.Row{Text: "Group tree", Color: panel.Heading, Note: fmt.Sprintf("%d groups", stats.Groups)})
	listed := s.nearest(groups, lines-len(rows)-1)
	for _, i := range listed {
		g := &groups[i]
		row := panel.Row{Indent: 2 * g.Depth, Swatch: paint.ColorOf(g.style.Color), Text: g.style.Label, Color: panel.Body}
		switch {
		case g.Err != nil:
			row.Color, row.Note = panel.Alarm, "failed"
		case g.State != wigroup.Loaded:
			row.Color, row.Note = paint.ColorOf(stateStyle(g.State).Color), g.State.String()
		default:
			row.Note = fmt.Sprint(g.Items)
		}
		rows = append(rows, row)
	}
	if rest := len(groups) - len(listed); rest > 0 {
		rows = append(rows, panel.Row{Text: fmt.Sprintf("and %d plain chunks or farther groups", rest), Color: panel.Dim})
	}
	return rows
}

// nearest picks up to n groups to list, each with its ancestors, and returns
// their indexes in the tree's order. Those in trouble or on their way out come first.
func (s overlayFrame) nearest(groups []styledGroup, n int) []int {
	parents, ranks := make([]int, len(groups)), make([]float64, len(groups))
	var path, candidates []int
	for i := range groups {
		g := &groups[i]
		path = append(path[:g.Depth], i)
		parents[i] = -1
		if g.Depth > 0 {
			parents[i] = path[g.Depth-1]
		}
		switch {
		case g.Err != nil:
			ranks[i] = -3
		case g.Key.Class == wigroup.Chunk:
			continue
		case g.State == wigroup.PreparingToUnload || g.State == wigroup.Unloading:
			ranks[i] = -2
		case g.Key.Class != wigroup.Child:
			ranks[i] = -1
		case g.Space != s.space:
			ranks[i] = math.Inf(1)
		default:
			ranks[i] = g.Bounds.Dist(s.area.Center())
		}
		candidates = append(candidates, i)
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	var chosen []int
	for _, i := range candidates {
		before := len(chosen)
		for ; i >= 0 && len(chosen) <= n && !slices.Contains(chosen, i); i = parents[i] {
			chosen = append(chosen, i)
		}
		if len(chosen) > n {
			chosen = chosen[:before]
			break
		}
	}
	slices.Sort(chosen)
	return chosen
}

// unloaderRows lists a few unloaders: those that an item refuses, then the deepest.
func (s overlayFrame) unloaderRows() []panel.Row {
	unloaders, stats := s.w.Unloaders(), s.w.Stats()
	rows := []panel.Row{{
		Text: fmt.Sprintf("Unloaders: %d", len(unloaders)), Color: panel.Heading,
		Note: fmt.Sprintf("%d cancelled, %d merged", stats.UnloadsCancelled, stats.UnloadersMerged),
	}}
	urgency := func(u world.UnloaderInfo) int {
		if u.BlockedBy.Live() {
			return math.MaxInt
		}
		return u.Depth
	}
	slices.SortStableFunc(unloaders, func(a, b world.UnloaderInfo) int { return cmp.Compare(urgency(b), urgency(a)) })
	for _, u := range unloaders[:min(len(unloaders), maxUnloaders)] {
		rows = append(rows, panel.Row{Indent: 2, Text: s.w.Why(u.Root).Label, Color: panel.Body, Note: fmt.Sprintf("depth %d next", u.Depth)})
		if u.BlockedBy.Live() {
			rows = append(rows, panel.Row{Indent: 4, Text: u.BlockedBy.Name() + " refuses: " + u.Reason, Color: panel.Alarm})
		} else if u.Reason != "" {
			rows = append(rows, panel.Row{Indent: 4, Text: "waits: " + u.Reason, Color: panel.Dim})
		}
	}
	return rows
}
