package ground

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/condition"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// A chunk keeps the sheets that the content layers hide, with their edits. Those of a sheet
// that has a condition are saved under its name, record.ConditionMark and that condition.

func (s *sheet) setCondition() (err error) {
	if s.layer.ContentLayer != "" {
		s.condition, err = condition.All(s.layer.ContentLayer)
	}
	if s.condition != "" {
		s.key = s.layer.Name + record.ConditionMark + s.condition
	}
	return err
}

func (s *sheet) savedAs() string { return cmp.Or(s.key, s.layer.Name) }

// Layered reports whether a content layer could change the chunk.
func (c *Chunk) Layered() bool { return c != nil && c.layered != nil }

// every returns the sheets, hidden or not.
func (c *Chunk) every() []*sheet {
	if c.Layered() {
		return c.layered
	}
	return c.all()
}

// Show returns the chunk as some layers have it. The two share their sheets.
func (c *Chunk) Show(on condition.On) *Chunk {
	if !c.Layered() {
		return c
	}
	shown := slices.DeleteFunc(slices.Clone(c.layered), func(s *sheet) bool { return !on.Meets(s.condition) })
	return &Chunk{bounds: c.bounds, sheets: shown, layered: c.layered}
}

// Layered reports whether a content layer could change a loaded chunk.
func (g *Ground) Layered(key wigroup.Key) bool {
	c := g.chunk(key)
	return c != nil && c.Layered()
}

// Show gives the loaded chunks, and those to come, the tiles of some layers.
func (g *Ground) Show(on condition.On) {
	g.on = on
	var changed []*loaded
	for _, chunks := range g.spaces {
		for _, c := range chunks {
			if c.Layered() && !slices.Equal(c.Show(on).sheets, c.sheets) {
				changed = append(changed, c)
			}
		}
	}
	slices.SortFunc(changed, func(a, b *loaded) int {
		return cmp.Or(cmp.Compare(a.group.Key().Name, b.group.Key().Name), cmp.Compare(a.bounds.Min.Y, b.bounds.Min.Y), cmp.Compare(a.bounds.Min.X, b.bounds.Min.X))
	})
	for _, c := range changed {
		g.Install(c.group, &c.Chunk)
	}
}

// keyAt returns what an edit of a layer at p is to be saved under.
func (c *Chunk) keyAt(layer string, p worlditem.Vec) string {
	if !c.Layered() {
		return layer
	}
	if s, _ := c.find(layer, p); s != nil {
		return s.savedAs()
	}
	if slices.ContainsFunc(c.layered, func(s *sheet) bool { return s.layer.Name == layer }) {
		return layer + record.ConditionMark // the name alone would mean that hidden sheet
	}
	return layer
}

// findSaved returns the cell that an edit belongs to. One from before a patch gave its
// layer a condition belongs to the sheet that a new game shows.
func (c *Chunk) findSaved(key string, p worlditem.Vec) (*sheet, place) {
	s, at := c.findAmong(c.every(), p, func(s *sheet) bool { return s.savedAs() == key })
	if s != nil {
		return s, at
	}
	name, unconditional := strings.CutSuffix(key, record.ConditionMark)
	s, at = c.findAmong(c.every(), p, func(s *sheet) bool {
		return s.layer.Name == name && (s.condition == "" || !unconditional && condition.On(nil).Meets(s.condition))
	})
	if s != nil {
		s.formerKey = key
	}
	return s, at
}
