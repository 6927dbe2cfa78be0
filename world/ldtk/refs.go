package ldtk

import (
	"slices"
	"strings"

	"github.com/hinterland/hinterland/world"
)

// idRegistry records the IDs that one file gives out, and those it refers to.
type idRegistry struct {
	claims   map[world.ID]uint64
	referred map[world.ID]bool
}

func newIDRegistry() *idRegistry { return &idRegistry{map[world.ID]uint64{}, map[world.ID]bool{}} }

// claim returns how many times id has been claimed before.
func (l *idRegistry) claim(id world.ID) uint64 {
	l.claims[id]++
	return l.claims[id] - 1
}

// track marks the items that the file refers to, so that the world can look them up.
func (l *idRegistry) track(c *content) {
	items := c.items.All()
	for i := range items {
		items[i].Tracked = items[i].Tracked || l.referred[items[i].ID]
	}
}

// refTargets is the entity definitions that a field may point at from another
// level. With separate level files, that is all one can know without opening every one.
type refTargets struct {
	all  bool
	uids map[int64]bool
	tags map[string]bool
}

func newRefTargets(defs *defsJSON) *refTargets {
	t := &refTargets{uids: map[int64]bool{}, tags: map[string]bool{}}
	for _, field := range defs.LevelFields {
		t.add(field, -1)
	}
	for _, def := range defs.Entities {
		for _, field := range def.FieldDefs {
			if field.AllowOutOfLevelRef {
				t.add(field, def.UID)
			}
		}
	}
	return t
}

func (t *refTargets) add(field fieldDef, owner int64) {
	if !strings.Contains(field.Type, "EntityRef") {
		return
	}
	switch field.AllowedRefs {
	case "OnlySame":
		t.uids[owner] = true
	case "OnlySpecificEntity":
		t.uids[field.AllowedRefsEntityUID] = true
	case "OnlyTags":
		for _, tag := range field.AllowedRefTags {
			t.tags[tag] = true
		}
	default:
		t.all = true
	}
}

func (t *refTargets) include(def *entityDef) bool {
	return t.all || t.uids[def.UID] || slices.ContainsFunc(def.Tags, func(tag string) bool { return t.tags[tag] })
}
