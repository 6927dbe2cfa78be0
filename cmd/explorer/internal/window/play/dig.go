package play

import (
	"errors"
	"math"
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// Stones returns how many the player has to build with.
func (p *Player) Stones() int {
	mason, _ := world.Get[assets.Mason](p.Viewer.Avatar())
	return mason.Stones
}

// ahead returns a point of the cell in front of the player, which is never the one that they stand in.
func (p *Player) ahead() world.Pos {
	if math.Abs(p.facing.X) > math.Abs(p.facing.Y) {
		return p.Pos().Add(math.Copysign(art.TileSize, p.facing.X), 0)
	}
	return p.Pos().Add(0, math.Copysign(art.TileSize, p.facing.Y))
}

// Dig takes down the wall ahead, or else digs a pit. On a map file it takes away the top tile.
func (p *Player) Dig() {
	at := p.ahead()
	switch works, _ := p.World.TileAt(assets.WorksLayer, at); {
	case works == assets.Wall:
		p.work(tile.Edit{Layer: assets.WorksLayer, Pos: at, Restore: true, If: &works})
	case p.Demo == nil:
		p.digMap(at)
	case works == assets.Pit || !p.bare(at):
		p.notices.Say("Nothing can be dug there")
	default:
		p.work(tile.Edit{Layer: assets.WorksLayer, Pos: at, Fill: assets.Pit, If: &works})
	}
}

func (p *Player) digMap(at world.Pos) {
	for _, layer := range slices.Backward(p.layersAt(at)) {
		if fill, _ := p.World.TileAt(layer, at); fill != (tile.Fill{}) {
			p.work(tile.Edit{Layer: layer, Pos: at, If: &fill})
			return
		}
	}
	p.notices.Say("Nothing can be dug there")
}

// layersAt names the layers of the chunk at a position, lowest first, without backgrounds.
func (p *Player) layersAt(at world.Pos) (names []string) {
	for _, patch := range p.World.Patches(p.World.ChunkAt(at, 0)) {
		if !patch.Layer.Backdrop {
			names = append(names, patch.Layer.Name)
		}
	}
	return names
}

// Build spends a stone on a wall ahead, or on filling the pit there.
func (p *Player) Build() {
	at := p.ahead()
	switch works, _ := p.World.TileAt(assets.WorksLayer, at); {
	case p.Stones() < 1:
		p.notices.Say("Dig for a stone first")
	case works == assets.Pit:
		p.work(tile.Edit{Layer: assets.WorksLayer, Pos: at, Restore: true, If: &works})
	case works == assets.Wall || p.Demo != nil && !p.bare(at):
		p.notices.Say("Nothing can be built there")
	default:
		p.work(tile.Edit{Layer: assets.WorksLayer, Pos: at, Fill: assets.Wall, If: &works})
	}
}

// Mend puts the cell ahead back as it was made, on every layer.
func (p *Player) Mend() {
	var cells []tile.Edit
	for _, layer := range p.layersAt(p.ahead()) {
		cells = append(cells, tile.Edit{Layer: layer, Pos: p.ahead(), Restore: true})
	}
	p.work(cells...)
}

// bare reports whether the demo has dry land at a position, with no house on it.
func (p *Player) bare(at world.Pos) bool {
	for item := range p.World.Items(at.Space, around(at, art.TileSize/2)) {
		if plan, isHouse := planOf(item); isHouse && plan.Walls.Grow(art.TileSize/2).Contains(offset(item, at)) {
			return false
		}
	}
	return assets.Dry(p.World, at)
}

// work asks for an edit, unless the last has yet to be paid for.
func (p *Player) work(cells ...tile.Edit) {
	if p.working.IsZero() && !p.journey.Riding() {
		var err error
		p.working, err = p.World.EditTiles(world.TileEdit{Cells: cells, Tell: p.Viewer.Avatar().ID()})
		p.failed(err)
	}
}

func (p *Player) observeWork(ev *world.Event) {
	if ev.Type != world.TilesEdited || ev.Request != p.working {
		return
	}
	p.working = world.ID{}
	if errors.Is(ev.Err, world.ErrUnexpectedTile) {
		p.notices.Say("Somebody else was quicker")
	} else {
		p.failed(ev.Err)
	}
}
