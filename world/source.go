package world

import (
	"context"
	"image/color"
	"strconv"

	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/load"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Source gives a world its authored content, from files or from a generator.
// It is read-only and deterministic, and is called on several goroutines at once.
type Source interface {
	// Describe is called once, by Open, before any other method.
	Describe(ctx context.Context) (Info, error)
	// Load returns the authored content of one group; for most groups, nothing.
	Load(ctx context.Context, req Request) (Content, error)
	// Tileset resolves the name in a Tile. It returns nil for a name it does not know.
	Tileset(name string) tile.Set
}

// Info describes a Source as a whole.
type Info struct {
	// ID ties profiles to this world: one saved under another ID is refused.
	// It must stay the same when the content is edited.
	ID string
	// Revision is optional. If it is set, it must change whenever the authored items do.
	// It spares the Source being asked again about items that have been carried away.
	Revision string
	// Title is for people.
	Title string
	// Start is a good place for a new player.
	Start Pos
	// Areas lists the authored regions. An endless world may have none.
	Areas []Area
	// TileLayers is optional. It lets the game build on these layers where the Source has no Patch of
	// their names, as beyond its levels. Of several with one name the first counts.
	TileLayers []*tile.Layer
	// Placements are optional, and say more of how a patch can move the Areas.
	Placements []Placement
	// Background is the colour behind all tiles.
	Background color.NRGBA
	// Warnings say what of the content is not supported.
	Warnings []string
}

// Area is a named region of authored content, such as a level or a map file. If a patch
// moves it, what was saved in it moves along.
type Area struct {
	Name   string
	Space  string
	Bounds Rect
	Props  Props
	// Outline is the convex polygon that it fills, if that is not its Bounds: the diamond of an isometric map.
	Outline []Vec
}

// Request asks a Source for one group.
type Request struct {
	Group wigroup.Key
	// Space and Bounds are the region that a chunk covers.
	Space  string
	Bounds Rect
	// Owner is the item that a child group belongs to.
	Owner Owner

	// catalog is nil in a Request made outside this package, which takes everything.
	catalog *catalog.Catalog
	// only is set by a search, which takes that kind on any level.
	only *catalog.Kind
}

// Owner describes the item whose child group is asked for, as it is now.
type Owner struct {
	ID    ID
	Kind  string
	Pos   Pos
	Props Props
}

// Takes reports whether items of a kind belong on this chunk's level of the
// grid, by the size of the kind's Look and a radius: the item's own, or 0 for its kind's.
// The world drops the
// items that a chunk does not take, or that stand outside its Bounds, so asking
// is only a way to save work: the chunks of high levels are very large.
func (r Request) Takes(kind string, radius float64) bool {
	if r.only != nil {
		return r.catalog.Kind(kind) == r.only
	}
	return r.catalog == nil || r.Group.Class != wigroup.Chunk || r.catalog.LevelOf(kind, radius) == r.Group.Level
}

// TakesKinds reports whether any kind belongs on this chunk's level by its own
// radius or Look. If none does, the chunk takes only items that set a Radius.
func (r Request) TakesKinds() bool {
	return r.catalog == nil || r.only != nil || r.Group.Class != wigroup.Chunk || r.Group.Level == 0 || r.catalog.HasKindsOn(r.Group.Level)
}

// TakesTiles reports whether the group is a chunk of level 0, where tiles live.
func (r Request) TakesTiles() bool { return ground.Holds(r.Group) }

// Content is what a Source has for one group. The world only reads it.
type Content struct {
	Items []Spec
	Tiles []tile.Patch
	// Anchors are the positions of the items, and the centres of the cells, that are drawn over
	// this chunk from more than half its side away. While it is in sight, so are their chunks.
	Anchors []Pos
	// Warnings say what was left out. The game hears each distinct one once.
	Warnings []string
}

// Spec describes an item to create, for a Source or for World.Spawn.
type Spec struct {
	// ID is required of a Source, which makes it with worlditem.AuthoredID or
	// ID.Sub. It must be zero for Spawn.
	ID   ID
	Kind string
	// Name defaults to the kind's, numbered.
	Name string
	Pos  Pos
	// Radius and Look, if set, replace the kind's.
	Radius float64
	Look   *Look
	// Props stay readable on the item, and fill the script fields that they
	// name, ignoring case and underscores.
	Props Props
	// Scripts are starting values for some of the kind's scripts, such as
	// Chest{Gold: 5}. They replace the kind's defaults; Props apply on top.
	Scripts []any
	// Tracked lets World.Lookup find the item from the start; see Item.Ref.
	Tracked bool
	// DefaultTile gives a Look that has no Tile the kind's, and the kind's Bounds
	// too if its own are empty. The Tiled and LDtk Sources set it.
	DefaultTile bool
	// ContentLayer, if set, shows the item only while the content layer of that name is on, or with "!"
	// before the name, while it is off. All of a list with commas must hold. It becomes the property ContentLayer.
	ContentLayer string
}

// The data types of package worlditem, so that most games import only this one.
type (
	// ID names an item for ever.
	ID = worlditem.ID
	// Ref is a saved reference to an item.
	Ref = worlditem.Ref
	// Vec is a point or an offset.
	Vec = worlditem.Vec
	// Pos is a point in a named space.
	Pos = worlditem.Pos
	// Rect is an axis-aligned rectangle.
	Rect = worlditem.Rect
	// Look is an item's bounds, layer and picture.
	Look = worlditem.Look
	// Tile names a picture in a tileset.
	Tile = worlditem.Tile
	// Props are loosely typed named values.
	Props = worlditem.Props
	// MapEntry is a key and its value, in a map of Props whose keys are structs, arrays or bytes.
	MapEntry = worlditem.MapEntry
	// StackItem is an item that is not live.
	StackItem = worlditem.StackItem
	// Handle is a cheap reference to a live item, whose Slot can index a game's own arrays.
	Handle = worlditem.Handle
	// GroupKey names a group. Package wigroup makes them.
	GroupKey = wigroup.Key
	// ActiveState is how near an item is to the viewers. Package worlditem has its values.
	ActiveState = worlditem.ActiveState
	// LoadState is where a group is in its cycle. Package wigroup has its values.
	LoadState = wigroup.LoadState
)

// readSource is the loader's load.Source. It runs on a worker.
func (w *World) readSource(ctx context.Context, key GroupKey, owner live.Owner) (load.Authored, error) {
	request := Request{Group: key, Owner: Owner(owner), catalog: w.catalog}
	if key.Class == wigroup.Chunk {
		request.Space, request.Bounds = key.Name, w.catalog.Grid.Bounds(key)
	}
	content, err := w.cfg.Source.Load(ctx, request)
	if err != nil {
		return load.Authored{}, err
	}
	items := make([]*catalog.Spec, len(content.Items))
	for i := range items {
		items[i] = (*catalog.Spec)(&content.Items[i])
	}
	return load.Authored{Items: items, Tiles: content.Tiles, Anchors: content.Anchors, Warnings: content.Warnings}, nil
}

// revision stands for the version of the content. If the Source does not say, it may differ in every run.
func (w *World) revision(run uint64) uint32 {
	if w.info.Revision != "" {
		return origin.Digest("revision", w.info.Revision, nil)
	}
	return origin.Digest("run", strconv.FormatUint(run, 10), nil)
}

func (w *World) areas() (areas []load.Area) {
	for _, a := range w.info.Areas {
		areas = append(areas, load.Area{Space: a.Space, Bounds: a.Bounds})
	}
	return areas
}

type emptySource struct{}

func (emptySource) Describe(context.Context) (Info, error)         { return Info{}, nil }
func (emptySource) Load(context.Context, Request) (Content, error) { return Content{}, nil }
func (emptySource) Tileset(string) tile.Set                        { return nil }
