package assets

import (
	"math"

	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// WorksLayer names the layer of what players dig and build. The generator puts nothing there.
const WorksLayer = "works"

// The cells of the WorksLayer. A wall is solid, and a pit is not.
var (
	Wall = tile.Fill{Tile: art.Wall.Tile(0), Value: 1}
	Pit  = tile.Fill{Tile: art.Pit.Tile(0), Value: 2}
)

var worksLayer = &tile.Layer{Name: WorksLayer, Order: 3, Grid: tileGrid}

// GuestLayers declares the WorksLayer over all of a map file's, for world.Config.
func GuestLayers() []tile.Layer {
	return []tile.Layer{{Name: WorksLayer, Order: math.MaxInt32 - 1, Grid: tileGrid}}
}

// Mason is the script of a Player that counts what digging has given. Name the
// avatar in a TileEdit's Tell, and it gains or pays for whatever the edit did.
type Mason struct{ Stones int }

func masonScript() world.ScriptDef {
	return world.Script("mason", Mason{}, world.Action("mason.settle", (*Mason).settle))
}

func (m *Mason) settle(_ *world.Ctx, r world.TileResult) (stones int, err error) {
	for _, c := range r.Done {
		m.Stones += stonesIn(c.Was) - stonesIn(c.Now)
	}
	return m.Stones, nil
}

func stonesIn(f tile.Fill) int {
	switch f {
	case tile.Fill{}:
		return 0
	case Pit:
		return -1
	}
	return 1
}
