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

// atlas is an opened map or world. Only its caches change after openAtlas.
type atlas struct {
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

// placement is a map's place in the world.
type placement struct {
	ref    string // the file, from the atlas's folder
	key    string // what the IDs of its objects and the names of its tilesets derive from
	corner world.Vec
	bounds world.Rect
	reach  world.Rect // where its content is looked for
	only   *content   // if it is the only map
}

// mapKey is the same for a map in either format, on any operating system.
func mapKey(ref string) string {
	name := path.Clean(strings.ReplaceAll(ref, `\`, "/"))
	return strings.ToLower(norm.NFC.String(stem(name)))
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

func mapID(key string) world.ID { return worlditem.AuthoredID("tiled/" + key) }

func openAtlas(fsys fs.FS, ref string) (mapfile.Project, error) {
	doc, err := readDocument(fsys, ".", ref)
	if err != nil {
		return nil, err
	}
	var warnings mapfile.Warnings
	base := path.Base(doc.file)
	a := &atlas{
		fsys: fsys, file: doc.file, dir: doc.dir, maxRadius: worlditem.MaxCoordinate,
		info:    world.Info{ID: "tiled/" + mapKey(base), Title: stem(base)},
		classes: readClasses(fsys, doc.dir, &warnings),
		images:  mapfile.NewImages(fsys), maps: mapfile.NewCache[*content](mapCacheSize),
		tilesets: mapfile.NewCache[*tileset](math.MaxInt), templates: mapfile.NewCache[*template](math.MaxInt),
		sets: map[string]tile.Set{}, layers: map[string][]*tile.Layer{},
	}
	if doc.name == "world" {
		err = a.readWorld(doc, &warnings)
	} else {
		err = a.readOnlyMap(doc)
	}
	if err != nil {
		return nil, err
	}
	a.info.Warnings = append(warnings, a.info.Warnings...)
	return a, nil
}

func (a *atlas) readOnlyMap(doc document) (err error) {
	p := &placement{ref: path.Base(doc.file), key: mapKey(path.Base(doc.file))}
	if p.only, err = a.readMap(doc, p); err != nil {
		return err
	}
	p.bounds, p.reach = p.only.bounds, p.only.bounds.Union(p.only.extent())
	a.places = []*placement{p}
	a.info.Areas = []world.Area{{Name: a.info.Title, Bounds: p.bounds, Props: p.only.own}}
	a.startIn(p.only)
	return nil
}

func (a *atlas) startIn(home *content) {
	a.info.Start, a.info.Background, a.info.Warnings = home.start(), home.background, home.warnings
}

func (a *atlas) contentOf(p *placement) (*content, error) {
	if p.only != nil {
		return p.only, nil
	}
	return a.maps.Get(p.key, func() (*content, int, error) {
		doc, err := readDocument(a.fsys, a.dir, p.ref)
		if err != nil {
			return nil, 0, err
		}
		c, err := a.readMap(doc, p)
		if err != nil {
			return nil, 0, err
		}
		return c, c.bytes, nil
	})
}

// relative returns a file's path from the atlas's folder, so that saved names
// do not depend on where the file system has its root.
func (a *atlas) relative(file string) string {
	up := ""
	for dir := a.dir; dir != "."; dir, up = path.Dir(dir), up+"../" {
		if rest, ok := strings.CutPrefix(file, dir+"/"); ok {
			return norm.NFC.String(up + rest)
		}
	}
	return norm.NFC.String(up + file)
}

// register returns the first set to have been given a name, so that a map that
// is read again keeps its tilesets.
func (a *atlas) register(name string, set tile.Set) tile.Set {
	a.mu.Lock()
	defer a.mu.Unlock()
	if old := a.sets[name]; reflect.TypeOf(old) == reflect.TypeOf(set) {
		return old
	}
	a.sets[name] = set
	return set
}

func (a *atlas) registered(name string) tile.Set {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.sets[name]
}

// Tileset resolves the name in a Tile. Names are saved in profiles, so each says
// which file to open if no loaded map has needed it yet.
//
//	PATH            a tileset's own file
//	MAP#NAME        a tileset within a map
//	MAP#layer/NAME  an image layer, by cell
func (a *atlas) Tileset(name string) tile.Set {
	if set := a.registered(name); set != nil {
		return set
	}
	for _, p := range a.places {
		if strings.HasPrefix(name, p.key+"#") {
			if _, err := a.contentOf(p); err == nil && a.registered(name) != nil {
				return a.registered(name)
			}
		}
	}
	if !hasExtension(name, ".tsx", ".tsj", ".json", ".xml") {
		return nil
	}
	set, err := a.externalTileset(a.dir, name)
	if err != nil {
		return nil
	}
	return a.register(name, set)
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// share returns an equal layer if there is one, so that maps whose grids line
// up make one continuous sheet.
func (a *atlas) share(layer *tile.Layer) *tile.Layer {
	a.mu.Lock()
	defer a.mu.Unlock()
	known := a.layers[layer.Name]
	if i := slices.IndexFunc(known, func(l *tile.Layer) bool { return reflect.DeepEqual(l, layer) }); i >= 0 {
		return known[i]
	}
	if len(known) < sharedLayers {
		a.layers[layer.Name] = append(known, layer)
	}
	return layer
}
