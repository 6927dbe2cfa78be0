package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// A Source may give a chunk more than belongs in it, and the rest is passed over. The code
// here makes sure that nothing is lost by that, by asking the Source for other chunks.

// maxSamples is how many of a kind's passed-over items are checked in a run.
const maxSamples = 8

// sift keeps the items from the Source that are sound, and belong in the group.
func (f *fetch) sift(ctx context.Context) {
	f.authored.Items = slices.DeleteFunc(f.authored.Items, func(spec *catalog.Spec) bool {
		err := spec.Pos.Check()
		if !spec.ID.Authored() {
			err = errors.Join(err, errors.New("its ID is not from worlditem.AuthoredID or ID.Sub"))
		}
		if err != nil {
			f.refuse(spec, err)
		}
		return err != nil || !f.takes(ctx, spec)
	})
	if len(f.authored.Tiles) > 0 && !ground.Holds(f.key) {
		f.checkTiles(ctx)
	}
}

// takes reports whether a sound item belongs in the group. A large one belongs on a high
// level, but a Source that goes by its radius alone offers it only on a lower one.
func (f *fetch) takes(ctx context.Context, spec *catalog.Spec) bool {
	if f.key.Class != wigroup.Chunk {
		return true
	}
	levels := f.catalog.LevelsOf(spec)
	rank := slices.Index(levels[:], f.key.Level)
	if rank < 0 || spec.Pos.Space != f.key.Name || !f.catalog.Grid.Bounds(f.key).Contains(spec.Pos.Vec()) {
		f.checkItem(ctx, spec, levels[:])
		return false
	}
	return rank == 0 || f.anchors(spec) || !f.finder.offered(ctx, spec, levels[:rank])
}

// anchors reports whether the Source names an item's place in each chunk that the item reaches.
func (f *fetch) anchors(spec *catalog.Spec) bool {
	return slices.Contains(f.authored.Anchors, spec.Pos)
}

// checkItem warns of an item that is passed over here, if it is not given where it belongs either.
func (f *fetch) checkItem(ctx context.Context, spec *catalog.Spec, levels []uint8) {
	if !f.quiet && f.finder.sample(spec.Kind) && !f.finder.offered(ctx, spec, levels) {
		f.refuse(spec, errors.New("it was given for a chunk that does not take it, and not for the one that does"))
	}
}

// checkTiles warns of tiles for a group that holds none, unless the ground there has tiles anyway.
func (f *fetch) checkTiles(ctx context.Context) {
	i := slices.IndexFunc(f.authored.Tiles, func(p tile.Patch) bool { return p.Layer != nil && len(p.Cells) > 0 })
	if i < 0 || f.quiet || !f.finder.sample("\x00"+f.authored.Tiles[i].Layer.Name) {
		return
	}
	p := f.authored.Tiles[i]
	center := p.Layer.Grid.Center(p.Cells[0].Col, p.Cells[0].Row)
	at := worlditem.Pos{Space: f.owner.Pos.Space, X: center.X, Y: center.Y}
	if f.key.Class == wigroup.Chunk {
		at.Space = f.key.Name
	}
	if at.Check() != nil || !f.finder.offerFor(ctx, f.catalog.Grid.Key(at, 0)).layers[p.Layer.Name] {
		f.warnings = append(f.warnings, fmt.Errorf("tiles of layer %.80q are left out: they were given for a group that is not a chunk of level 0; see Request.TakesTiles", p.Layer.Name))
	}
}

// offer is what the Source gives for a chunk.
type offer struct {
	items  map[worlditem.ID]bool
	layers map[string]bool
}

// offers remembers the last few. Workers share it.
type offers struct {
	mu      sync.Mutex
	recent  map[wigroup.Key]offer
	sampled map[string]int
}

// sample reports whether one more thing of a name is to be checked.
func (f *finder) sample(name string) bool {
	f.offers.mu.Lock()
	defer f.offers.mu.Unlock()
	f.offers.sampled[name]++
	return f.offers.sampled[name] <= maxSamples
}

// offered reports whether the Source gives an item for the chunk that it stands in, on one of some levels.
func (f *finder) offered(ctx context.Context, spec *catalog.Spec, levels []uint8) bool {
	return slices.ContainsFunc(levels, func(level uint8) bool { return f.offerFor(ctx, f.catalog.Grid.Key(spec.Pos, level)).items[spec.ID] })
}

// offerFor panics if the Source fails, and so fails the fetch, which is tried again.
func (f *finder) offerFor(ctx context.Context, key wigroup.Key) offer {
	const remembered = 16
	f.offers.mu.Lock()
	o, known := f.offers.recent[key]
	f.offers.mu.Unlock()
	if known {
		return o
	}
	content, err := f.source(ctx, key, live.Owner{})
	if err != nil {
		panic(err)
	}
	o = offer{make(map[worlditem.ID]bool, len(content.Items)), make(map[string]bool)}
	for _, spec := range content.Items {
		o.items[spec.ID] = true
	}
	for _, p := range content.Tiles {
		if p.Layer != nil {
			o.layers[p.Layer.Name] = true
		}
	}
	f.offers.mu.Lock()
	defer f.offers.mu.Unlock()
	if len(f.offers.recent) == remembered {
		clear(f.offers.recent)
	}
	f.offers.recent[key] = o
	return o
}
