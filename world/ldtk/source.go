// Package ldtk streams projects made with the LDtk level editor.
//
// Levels become areas, entities become items, and the other layers become
// tiles. Each world, and each floor of a world, is a space of its own. The
// page docs/ldtk.md has the whole mapping.
package ldtk

import (
	"context"
	"io/fs"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/worlditem"
)

// Source returns the content of the project file called name. The level files
// and images that it refers to must be in fsys too.
//
// Nothing is read yet. Describe reads the project afresh each time; a separate
// level file is read when a chunk needs it, and an image's pixels when it is drawn.
func Source(fsys fs.FS, name string) world.Source {
	return &mapfile.Source{FS: fsys, Name: name, Format: "LDtk project", Open: readProject}
}

// EntityID returns the ID of the item made from the entity with an IID, which
// the editor shows in the entity's panel.
func EntityID(iid string) world.ID { return worlditem.AuthoredID("ldtk/" + iid) }

func (p *project) Info() world.Info { return p.info }

func (p *project) Chunk(ctx context.Context, req world.Request) (world.Content, error) {
	var out world.Content
	needed := p.filter(req)
	for _, lv := range p.spaces[req.Space] {
		if req.TakesTiles() {
			p.addBackdrop(&out, lv, req.Bounds)
		}
		if !needed.includes(lv) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return world.Content{}, err
		}
		c, err := p.contentOf(lv)
		if err != nil {
			return world.Content{}, err
		}
		c.addTo(&out, req)
		if req.TakesTiles() && lv.Bounds.Overlaps(req.Bounds) {
			for _, marker := range c.markers {
				out.Tiles = mapfile.AddCells(out.Tiles, marker, nil)
			}
		}
	}
	return out, nil
}
