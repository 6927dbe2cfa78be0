// Package tiled streams maps and worlds made with the Tiled editor.
//
// Maps become areas, objects become items, and tile and image layers become
// tiles, all in the space with the empty name. The page docs/tiled.md has the
// whole mapping.
package tiled

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
)

// Source returns the content of the map or .world file called name, in XML or
// JSON. The maps, tilesets, templates and images that it refers to must be in
// fsys too.
//
// Nothing is read yet. Describe reads the file afresh each time; a world's
// other maps are read when a chunk needs them, and an image's pixels when it is drawn.
func Source(fsys fs.FS, name string) world.Source {
	return &mapfile.Source{FS: fsys, Name: name, Format: "Tiled file", Open: openProject}
}

// ObjectID returns the ID of the item made from the object that the editor
// shows with a number. The map's file is named as the .world file has it, or
// without its folder if it is opened by itself.
func ObjectID(mapFile string, object int) world.ID { return mapID(mapKey(mapFile)).Sub(uint64(object)) }

func (proj *project) Info() world.Info { return proj.info }

func (proj *project) Chunk(ctx context.Context, req world.Request) (out world.Content, err error) {
	if req.Space != "" || !proj.mayFill(req) {
		return out, nil
	}
	for _, p := range proj.places {
		if !p.reach.Load().Overlaps(req.Bounds) {
			continue
		}
		if err := ctx.Err(); err != nil {
			return world.Content{}, err
		}
		c, err := proj.contentOf(p)
		switch {
		case err != nil && !p.expected.Overlaps(req.Bounds):
			continue // it was opened only in case it had grown
		case mapfile.Unusable(err):
			out.Warnings = append(out.Warnings, proj.leftOut(err))
			continue
		case err != nil:
			return world.Content{}, fmt.Errorf("Tiled file %q: map %w", proj.file, err) //nolint:staticcheck // a proper name
		}
		if p.only == nil && p.expected.Union(c.tileExtent()).Union(c.index.Bounds()) != p.expected {
			out.Warnings = append(out.Warnings, fmt.Sprintf(
				"%q: map %.80q has content far outside its place in the world, which may load late; save the world again in Tiled, or remove its width and height there", proj.file, p.ref))
		}
		c.addTo(&out, req)
	}
	return out, nil
}

// mayFill reports whether any object could belong on a chunk's level. The
// chunks of high levels cover a great many maps, which are best left unopened.
func (proj *project) mayFill(req world.Request) bool {
	if req.TakesKinds() {
		return true
	}
	// A level of the grid spans at least a doubling of the radius, so these steps miss none.
	for radius := proj.maxRadius; radius > 0.25; radius /= 2 {
		if req.Takes(defaultKind, radius) {
			return true
		}
	}
	return false
}
