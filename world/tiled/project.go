package tiled

import (
	"io/fs"
	"math"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/internal/mapfile"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// mapCacheSize bounds, in bytes, the maps of a world that are kept parsed.
	mapCacheSize = 256 << 20
	// sharedLayers bounds the layers of one name that are remembered for sharing.
	sharedLayers = 16
)

// project is an opened map or world. Only its caches change after openProject.
type project struct {
	fsys      fs.FS
	file, dir string
	info      world.Info
	classes   classes
	places    []*placement
	maxRadius float64

	images    *mapfile.Images
	maps      *mapfile.Cache[*content]
	tilesets  *mapfile.Cache[*tileset]
	templates *mapfile.Cache[*template]

	mu     sync.Mutex
	sets   map[string]tile.Set
	layers map[string][]*tile.Layer
}

// mapKey is the same for a map in either format, on any operating system.
func mapKey(ref string) string {
	name := path.Clean(strings.ReplaceAll(ref, `\`, "/"))
	return strings.ToLower(norm.NFC.String(stem(name)))
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func mapID(key string) world.ID { return worlditem.AuthoredID("tiled/" + key) }

func openProject(fsys fs.FS, ref string) (mapfile.Project, error) {
	doc, err := readDocument(fsys, ".", ref)
	if err != nil {
		return nil, err
	}
	var warnings mapfile.Warnings
	base := path.Base(doc.file)
	proj := &project{
		fsys: fsys, file: doc.file, dir: doc.dir, maxRadius: worlditem.MaxCoordinate,
		info:    world.Info{ID: "tiled/" + mapKey(base), Title: stem(base)},
		classes: readClasses(fsys, doc.dir, &warnings),
		images:  mapfile.NewImages(fsys), maps: mapfile.NewCache[*content](mapCacheSize),
		tilesets: mapfile.NewCache[*tileset](math.MaxInt), templates: mapfile.NewCache[*template](math.MaxInt),
		sets: map[string]tile.Set{}, layers: map[string][]*tile.Layer{},
	}
	if doc.name == "world" {
		err = proj.readWorld(doc, &warnings)
	} else {
		err = proj.readOnlyMap(doc)
	}
	if err != nil {
		return nil, err
	}
	proj.info.Warnings = append(warnings, proj.info.Warnings...)
	return proj, nil
}

func (proj *project) readOnlyMap(doc document) (err error) {
	p := &placement{ref: path.Base(doc.file), key: mapKey(path.Base(doc.file))}
	if p.only, err = proj.readMap(doc, p); err != nil {
		return err
	}
	p.bounds = p.only.bounds
	p.setReach(p.bounds.Union(p.only.extent()))
	proj.places = []*placement{p}
	proj.info.Areas = []world.Area{{Name: proj.info.Title, Bounds: p.bounds, Props: p.only.own, Outline: p.only.outline}}
	proj.info.Placements = []world.Placement{{Area: proj.info.Title, Origin: &p.corner}}
	proj.startIn(p.only)
	return nil
}

func (proj *project) startIn(first *content) {
	proj.info.Start, proj.info.Background, proj.info.Warnings = first.start(), first.background, first.warnings
	for _, s := range first.tileLayers {
		proj.info.TileLayers = append(proj.info.TileLayers, s.layer)
	}
}

func (proj *project) contentOf(p *placement) (*content, error) {
	if p.only != nil {
		return p.only, nil
	}
	return proj.maps.Get(p.key, func() (*content, int, error) {
		doc, err := readDocument(proj.fsys, proj.dir, p.ref)
		if err != nil {
			return nil, 0, err
		}
		c, err := proj.readMap(doc, p)
		if err != nil {
			return nil, 0, err
		}
		p.opened(c)
		return c, c.bytes, nil
	})
}

// relative returns a file's path from the project's folder, so that saved names
// do not depend on where the file system has its root.
func (proj *project) relative(file string) string {
	up := ""
	for dir := proj.dir; dir != "."; dir, up = path.Dir(dir), up+"../" {
		if rest, ok := strings.CutPrefix(file, dir+"/"); ok {
			return norm.NFC.String(up + rest)
		}
	}
	return norm.NFC.String(up + file)
}

// register returns the first set to have been given a name, so that a map that
// is read again keeps its tilesets.
func (proj *project) register(name string, set tile.Set) tile.Set {
	proj.mu.Lock()
	defer proj.mu.Unlock()
	if old := proj.sets[name]; reflect.TypeOf(old) == reflect.TypeOf(set) {
		return old
	}
	proj.sets[name] = set
	return set
}

func (proj *project) registered(name string) tile.Set {
	proj.mu.Lock()
	defer proj.mu.Unlock()
	return proj.sets[name]
}

// Tileset resolves the name in a Tile. Names are saved in profiles, so each says
// which file to open if no loaded map has needed it yet.
//
//	PATH            a tileset's own file
//	MAP#NAME        a tileset within a map
//	MAP#layer/NAME  an image layer, by cell
func (proj *project) Tileset(name string) tile.Set {
	if set := proj.registered(name); set != nil {
		return set
	}
	for _, p := range proj.places {
		if strings.HasPrefix(name, p.key+"#") {
			if _, err := proj.contentOf(p); err == nil && proj.registered(name) != nil {
				return proj.registered(name)
			}
		}
	}
	if !hasExtension(name, ".tsx", ".tsj", ".json", ".xml") {
		return nil
	}
	set, err := proj.externalTileset(proj.dir, name)
	if err != nil {
		return nil
	}
	return proj.register(name, set)
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// share returns an equal layer if there is one, so that maps whose grids line
// up make one continuous layer.
func (proj *project) share(layer *tile.Layer) *tile.Layer {
	proj.mu.Lock()
	defer proj.mu.Unlock()
	known := proj.layers[layer.Name]
	if i := slices.IndexFunc(known, func(l *tile.Layer) bool { return reflect.DeepEqual(l, layer) }); i >= 0 {
		return known[i]
	}
	if len(known) < sharedLayers {
		proj.layers[layer.Name] = append(known, layer)
	}
	return layer
}
