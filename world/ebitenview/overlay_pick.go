package ebitenview

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview/internal/paint"
	"github.com/hinterland/hinterland/world/ebitenview/internal/panel"
)

const (
	// pickSlack is how near, in world units, counts as on an item that is only a point.
	pickSlack = 6
	maxFields = 12
)

// pick is an item, which is followed by its ID as it unloads and returns, or a chunk.
type pick struct {
	set   bool
	id    world.ID
	name  string
	group world.GroupKey
}

// Pick chooses what the part Picked explains: the smallest item at pos, which
// it returns, or else the chunk there.
func (o *Overlay) Pick(pos world.Pos) (item world.Item, ok bool) {
	o.Unpick()
	if pos.Check() != nil {
		return item, false
	}
	least := math.Inf(1)
	for near := range o.w.Items(pos.Space, world.Rect{Min: pos.Vec(), Max: pos.Vec()}.Grow(pickSlack)) {
		box := near.Bounds()
		if box.Empty() {
			box = box.Grow(pickSlack)
		}
		if area := box.Size().X * box.Size().Y; box.Contains(pos.Vec()) && area <= least {
			item, least = near, area
		}
	}
	o.pick = pick{set: true, group: o.w.ChunkAt(pos, 0)}
	if item.Live() {
		o.pick = pick{true, item.ID(), item.Name(), item.Group()}
	}
	return item, item.Live()
}

// Unpick forgets what Pick chose.
func (o *Overlay) Unpick() { o.pick = pick{} }

func (s overlayFrame) highlight(p pick) {
	if item, ok := s.w.Item(p.id); ok && item.Pos().Space == s.space {
		s.Ring(item.Pos().Vec(), item.Radius()*s.w.ViewDistance(), s.m, 2*s.scale, visibleColor)
		s.Ring(item.Pos().Vec(), item.Radius(), s.m, 2*s.scale, activeColor)
		s.outline(item, 2, paint.White)
	} else if p.set && p.id.IsZero() && p.group.Name == s.space {
		s.Stroke(s.w.Why(p.group).Bounds, s.m, 2*s.scale, paint.White)
	}
}

// rows describes the pick as it is now.
func (p *pick) rows(w *world.World) []panel.Row {
	var rows, fields []panel.Row
	if item, ok := w.Item(p.id); ok {
		p.name, p.group = item.Name(), item.Group()
		rows = []panel.Row{
			{Text: p.name, Color: panel.Heading, Note: item.State().String()},
			{Text: fmt.Sprintf("%s at %v", item.Kind(), item.Pos()), Color: panel.Body, Wrap: true},
			{Text: fmt.Sprintf("active within %.0f, visible within %.0f", item.Radius(), item.Radius()*w.ViewDistance()), Color: panel.Body},
			{Text: p.id.String(), Color: panel.Dim},
		}
		fields = append(propRows("Scripts", item.Fields()), propRows("Properties", item.Props())...)
	} else if !p.id.IsZero() {
		rows = []panel.Row{{Text: p.name, Color: panel.Heading, Note: "no longer live"}}
	}
	rows = append(rows, panel.Row{Text: "Why", Color: panel.Heading})
	for line := range strings.SplitSeq(w.Why(p.group).String(), "\n") {
		rows = append(rows, panel.Row{Indent: 2, Text: line, Color: panel.Body, Wrap: true})
	}
	return append(rows, fields...)
}

// propRows lists named values under a heading, with those of a nested Props one level in.
func propRows(heading string, props world.Props) []panel.Row {
	if len(props) == 0 {
		return nil
	}
	rows := []panel.Row{{Text: heading, Color: panel.Heading}}
	for _, name := range slices.Sorted(maps.Keys(props)) {
		inner, nested := props[name].(world.Props)
		if !nested {
			rows = append(rows, panel.Row{Indent: 2, Text: name + ": " + brief(props[name]), Color: panel.Body})
			continue
		}
		rows = append(rows, panel.Row{Indent: 2, Text: name, Color: panel.Body})
		for _, field := range slices.Sorted(maps.Keys(inner)) {
			rows = append(rows, panel.Row{Indent: 4, Text: field + ": " + brief(inner[field]), Color: panel.Dim})
		}
	}
	if len(rows) > maxFields+1 {
		rows = append(rows[:maxFields], panel.Row{Indent: 2, Text: fmt.Sprintf("and %d more", len(rows)-maxFields), Color: panel.Dim})
	}
	return rows
}

// brief describes a value of a Props in a few words.
func brief(value any) string {
	switch v := value.(type) {
	case []any:
		return fmt.Sprintf("a list of %d", len(v))
	case []world.MapEntry:
		return fmt.Sprintf("a map of %d", len(v))
	case []byte:
		return fmt.Sprintf("%d bytes", len(v))
	case world.StackItem:
		return v.Name.String()
	case float64:
		return fmt.Sprintf("%.6g", v)
	}
	return fmt.Sprint(value)
}
