package tileedit

import (
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Move returns the arguments of a saved action with each of its cells passed through a
// function, as when a patch has moved their area. Those of any other action stay as they are.
func Move(a record.Action, move func(space string, e record.TileEdit) (string, record.TileEdit)) []byte {
	if a.Name != ActionName {
		return a.Args
	}
	j, err := decodeJob(a.Args)
	if err != nil {
		return a.Args
	}
	for i := range j.cells {
		c := &j.cells[i]
		from := c.Edit
		moved := func(at worlditem.Pos, fill tile.Fill) (string, worlditem.Pos, tile.Fill) {
			space, e := move(at.Space, record.TileEdit{Layer: from.Layer, Center: at.Vec(), Fill: fill})
			return e.Layer, worlditem.Pos{Space: space, X: e.Center.X, Y: e.Center.Y}, e.Fill
		}
		c.Layer, c.Pos, c.Fill = moved(from.Pos, from.Fill)
		if c.If != nil {
			_, _, *c.If = moved(from.Pos, *c.If)
		}
		if change := &c.change; c.state == done || c.state == undoing {
			_, _, change.Was = moved(change.Pos, change.Was)
			change.Layer, change.Pos, change.Now = moved(change.Pos, change.Now)
		}
	}
	return j.encode()
}
