package patch

import (
	"fmt"
	"strings"
)

// Note is world.PatchNote, which converts from it.
type Note struct {
	Change, Name, From, To    string
	Items, TileEdits, Actions int
	Unplaced                  bool
}

// The changes.
const (
	AreaMoved      = "area moved"
	AreaMissing    = "area missing"
	ColumnsChanged = "columns changed"
	PictureMissing = "picture missing"
	Refiled        = "items refiled"
	CellTaken      = "cell taken"
	GroupDamaged   = "group damaged"
	ContentDamaged = "content damaged"
	LayerMissing   = "layer missing"
	TilesetMissing = "tileset missing"
	ItemChanged    = "item changed"
	ItemMissing    = "item missing"
)

// tally counts the saved things that a change affects.
type tally struct{ items, tileEdits, actions int }

func (t tally) note(change, name, from, to string) Note {
	return Note{Change: change, Name: name, From: from, To: to, Items: t.items, TileEdits: t.tileEdits, Actions: t.actions}
}

func (t tally) unplaced(change, name string) Note {
	n := t.note(change, name, "", "")
	n.Unplaced = true
	return n
}

// String says what happens in a sentence.
func (n Note) String() string {
	name := fmt.Sprintf("%.200q", n.Name)
	switch n.Change {
	case AreaMoved:
		return fmt.Sprintf("the area %s has moved from %s to %s, with %s", name, n.From, n.To, n.things())
	case AreaMissing:
		return fmt.Sprintf("the area %s is missing; the profile keeps %s of it", name, n.things())
	case ColumnsChanged:
		return fmt.Sprintf("the tileset %s has gone from %s to %s columns, which renumbers the pictures of %s", name, n.From, n.To, n.things())
	case PictureMissing:
		return fmt.Sprintf("the tileset %s has lost columns, and with them the pictures of %s, whose numbers are kept", name, n.things())
	case Refiled:
		return fmt.Sprintf("a higher level of the grid takes %s, to be seen from farther away", n.things())
	case CellTaken:
		return fmt.Sprintf("other edits have moved onto the cells of %s, which the space %s keeps", n.things(), name)
	case GroupDamaged:
		return fmt.Sprintf("the group %s is damaged, so its tile edits and what cannot be read stay as they are", name)
	case ContentDamaged:
		return "the profile's record of its content is damaged, so nothing is moved along with its area"
	case LayerMissing:
		return fmt.Sprintf("the layer %s is missing under %s, which the profile keeps", name, n.things())
	case TilesetMissing:
		return fmt.Sprintf("the tileset %s is missing, and gave the pictures of %s", name, n.things())
	case ItemChanged:
		return fmt.Sprintf("the item %s follows the content from %s to %s", name, n.From, n.To)
	case ItemMissing:
		return fmt.Sprintf("the item %s is no longer in the content; the profile keeps it as play left it", name)
	}
	return fmt.Sprintf("the %s %.200q is now %.200q, in %s", strings.TrimSuffix(n.Change, renamed), n.From, n.To, n.things())
}

// renamed follows Layer, Tileset or Space in a Change.
const renamed = " renamed"

func (n Note) things() string {
	var parts []string
	for i, count := range [...]int{n.Items, n.TileEdits, n.Actions} {
		switch noun := [...]string{"item", "tile edit", "waiting action"}[i]; {
		case count == 1:
			parts = append(parts, "1 "+noun)
		case count > 1:
			parts = append(parts, fmt.Sprint(count, " ", noun, "s"))
		}
	}
	switch last := len(parts) - 1; last {
	case -1:
		return "nothing saved"
	case 0:
		return parts[0]
	default:
		return strings.Join(parts[:last], ", ") + " and " + parts[last]
	}
}
