package record

import (
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// SwitchKind is that of an item in the shared group which says that a content layer is on. So a
// switch is committed, mirrored and merged as any item is, and the game never sees it.
const SwitchKind = "(content layer)"

// Switch returns the item that says that a content layer is on.
func Switch(layer string) worlditem.StackItem {
	return worlditem.StackItem{
		ID: worlditem.AuthoredID(SwitchKind + layer), Kind: SwitchKind, Name: worlditem.Name{Base: layer}, Seen: -1,
		Props: pack.String(pack.String(pack.Map(nil, 1), "Layer"), layer),
	}
}

// SwitchedLayer returns the layer that the properties of such an item name, or "".
func SwitchedLayer(props []byte) string {
	entries, _ := origin.Entries(props)
	for _, e := range entries {
		if r := pack.NewReader(e.Value); e.Name == "Layer" {
			return string(r.Text())
		}
	}
	return ""
}

// ConditionMark parts a tile layer's name from its condition, in the Layer of a TileEdit.
const ConditionMark = "?"
