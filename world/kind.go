package world

import (
	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/world/internal/catalog"
)

// Kind declares a sort of item. An item of a kind that was not declared still
// loads, with readable properties and whatever scripts it was saved with kept as they are.
type Kind struct {
	// Name is the class in a map editor, and is saved with each item.
	Name string
	// ActiveRadius is how near a viewer must be for its scripts to tick. The
	// default is a quarter of Config.ChunkSize.
	ActiveRadius float64
	// Look is that of the items that have none of their own.
	Look    Look
	Scripts []ScriptDef
	// FormerNames are names that it has had. Saved items, maps and Specs may still use them.
	FormerNames []string
	// Carries has the items in its child groups move with it, and lets avatars Board it. Its
	// default group is loaded whenever it is. In co-op those groups have the same owner as it has.
	Carries bool
	// Transient is for bullets and sparks. Such an item is never saved and never loads a chunk.
	// It ticks however far it is from a viewer, and goes when it leaves the loaded land. In co-op
	// it stays with the peer that made it. It cannot be taken, or have child groups.
	Transient bool
	// Findable lets World.FindNearest and FindIn search for its items.
	Findable bool
}

func newCatalog(kinds []Kind, g grid.Grid) (*catalog.Catalog, error) {
	declared := make([]catalog.Kind, len(kinds))
	for i, k := range kinds {
		declared[i] = catalog.Kind{Name: k.Name, Radius: k.ActiveRadius, Look: k.Look, FormerNames: k.FormerNames, Carries: k.Carries, Transient: k.Transient, Findable: k.Findable}
		for _, s := range k.Scripts {
			declared[i].Scripts = append(declared[i].Scripts, s.def)
		}
	}
	return catalog.New(declared, g)
}
