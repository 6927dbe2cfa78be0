package ldtk

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/hinterland/hinterland/world/internal/mapfile/colors"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// maxSize bounds the side of a level, an entity or a cell, and any offset.
	maxSize = 1 << 20
	// maxPlace bounds a level's position, so that its columns fit an int32.
	maxPlace = 1e9
	// levelCacheSize bounds the separate level files kept parsed, by their size on disk.
	levelCacheSize = 64 << 20
)

// project is a parsed project file. Only its caches change after readProject.
type project struct {
	fsys      fs.FS
	name, dir string
	info      world.Info
	warnings  mapfile.Warnings

	layers       map[int64]*layerKind // these three by UID
	entities     map[int64]*entityKind
	tilesets     map[int64]*tileset
	tilesetNamed map[string]*tileset
	multilines   map[int64]bool // by the UID of a field
	backdrop     *tile.Layer

	levels   []*level
	spaces   map[string][]*level
	levelKey map[string]*level

	images *mapfile.Images
	files  *mapfile.Cache[*content]

	mu     sync.Mutex
	shared map[layerKey]*tile.Layer
}

func readProject(fsys fs.FS, ref string) (mapfile.Project, error) {
	name, err := mapfile.Resolve(fsys, ".", ref)
	if err != nil {
		return nil, err
	}
	var doc projectJSON
	if _, err := readJSON(fsys, name, &doc); err != nil {
		return nil, err
	}
	p := &project{
		fsys: fsys, name: name, dir: path.Dir(name),
		spaces: map[string][]*level{}, levelKey: map[string]*level{},
		images: mapfile.NewImages(fsys), files: mapfile.NewCache[*content](levelCacheSize),
		shared: map[layerKey]*tile.Layer{},
	}
	for _, step := range []func(*projectJSON) error{p.checkVersion, p.readTilesets, p.readLayerDefs, p.readEntityDefs, p.readFieldDefs, p.readWorlds} {
		if err := step(&doc); err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
	}
	p.describe(&doc)
	return p, nil
}

func (p *project) warnf(format string, args ...any) {
	p.warnings.Addf("%q: %s", p.name, fmt.Sprintf(format, args...))
}

func (p *project) checkVersion(doc *projectJSON) error {
	var major, minor int
	_, err := fmt.Sscanf(doc.JSONVersion, "%d.%d", &major, &minor)
	switch {
	case doc.Defs == nil && doc.PxWid > 0:
		return errors.New("this is one level's file; open the .ldtk project that it belongs to")
	case doc.Defs == nil:
		return errors.New(`this is not an LDtk project: it has no "defs"`)
	case err != nil:
		return fmt.Errorf(`"jsonVersion" is %.40q, which is not a version of LDtk`, doc.JSONVersion)
	case major < 1 && minor < 5:
		return fmt.Errorf("version %.40q is older than 0.5; save the project with a newer LDtk", doc.JSONVersion)
	case major > 1:
		p.warnf("version %.40q is newer than the 1.x that this reader knows", doc.JSONVersion)
	}
	return nil
}

func (p *project) describe(doc *projectJSON) {
	title := strings.TrimSuffix(path.Base(p.name), path.Ext(p.name))
	p.info = world.Info{ID: "ldtk/" + cmp.Or(doc.IID, strings.ToLower(title)), Title: title, Warnings: p.warnings}
	p.info.Start, p.info.TileLayers = p.start(), p.tileLayers(doc)
	p.info.Background, _ = colors.Parse(doc.BgColor)
	for _, lv := range p.levels {
		p.info.Areas = append(p.info.Areas, lv.Area)
		place := world.Placement{Area: lv.Name, ID: lv.key}
		if lv.packed {
			place.Origin = &lv.Bounds.Min
		}
		p.info.Placements = append(p.info.Placements, place)
	}
}

// readWorlds places every level, and reads those that the project file holds.
func (p *project) readWorlds(doc *projectJSON) error {
	worlds := doc.Worlds
	if len(doc.Levels) > 0 {
		worlds = append([]worldJSON{{WorldLayout: doc.WorldLayout, Levels: doc.Levels}}, worlds...)
	}
	ids, named := newIDRegistry(), map[string]bool{}
	for i := range worlds {
		w, prefix := &worlds[i], ""
		if i > 0 {
			prefix = w.Identifier
		}
		if named[prefix] {
			return fmt.Errorf("world %.80q has no name of its own", w.Identifier)
		}
		named[prefix] = true
		for j, corner := range p.layOut(w) {
			src := &w.Levels[j]
			if err := p.addLevel(doc, src, spaceName(prefix, src.WorldDepth), corner, ids); err != nil {
				return fmt.Errorf("level %.80q: %w", src.Identifier, err)
			}
			p.levels[len(p.levels)-1].packed = w.WorldLayout == "" || strings.HasPrefix(w.WorldLayout, "Linear")
		}
	}
	if len(p.levels) == 0 {
		p.warnf("the project has no levels")
	}
	for _, lv := range p.levels {
		if lv.content != nil {
			ids.track(lv.content)
		}
	}
	return nil
}

// layOut returns the top-left corner of each of a world's levels. Linear
// layouts record none, so their levels go edge to edge.
func (p *project) layOut(w *worldJSON) []worlditem.Vec {
	corners := make([]worlditem.Vec, len(w.Levels))
	var next worlditem.Vec
	for i := range w.Levels {
		lv := &w.Levels[i]
		switch w.WorldLayout {
		case "LinearHorizontal", "": // before 0.6 there were no layouts
			corners[i] = next
			next.X += lv.PxWid
		case "LinearVertical":
			corners[i] = next
			next.Y += lv.PxHei
		default:
			if w.WorldLayout != "Free" && w.WorldLayout != "GridVania" {
				p.warnf("layout %.80q is unknown, and is read as Free", w.WorldLayout)
			}
			corners[i] = worlditem.Vec{X: lv.WorldX, Y: lv.WorldY}
		}
	}
	return corners
}

// spaceName cannot clash with a world's name: identifiers have no spaces.
func spaceName(world string, depth int32) string {
	if depth == 0 {
		return world
	}
	return strings.TrimSpace(fmt.Sprintf("%s floor %d", world, depth))
}

// checkRange returns an error unless every value lies from lo to hi.
func checkRange(what string, lo, hi float64, values ...float64) error {
	for _, v := range values {
		if !(lo <= v && v <= hi) {
			return fmt.Errorf("%s is %.10g, not a number from %.10g to %.10g", what, v, lo, hi)
		}
	}
	return nil
}
