package load

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// maxSearched bounds the chunks that are searched for an item which a patch has moved.
const maxSearched = 1 << 16

// finder asks the Source about other groups than the one that is being loaded. Workers share it.
type finder struct {
	catalog  *catalog.Catalog
	source   Source
	revision uint32
	offers   offers

	mu       sync.Mutex
	areas    []Area                       // not yet searched
	seen     map[worlditem.ID]wigroup.Key // in those that have been
	searched int
}

// Area is a region of authored content.
type Area struct {
	Space  string
	Bounds worlditem.Rect
}

func newFinder(kinds *catalog.Catalog, source Source, areas []Area) *finder {
	f := &finder{catalog: kinds, source: source, areas: areas, seen: make(map[worlditem.ID]wigroup.Key)}
	f.offers.recent, f.offers.sampled = make(map[wigroup.Key]offer), make(map[string]int)
	return f
}

// NewFinder returns a function that searches some areas for an item as it is authored, and its chunk.
// The key is zero if none has it.
func NewFinder(kinds *catalog.Catalog, source Source, areas []Area) func(context.Context, worlditem.ID, worlditem.Pos) (wigroup.Key, worlditem.StackItem, error) {
	f := newFinder(kinds, source, areas)
	return func(ctx context.Context, id worlditem.ID, near worlditem.Pos) (key wigroup.Key, item worlditem.StackItem, err error) {
		if key, err = f.search(ctx, id, near); key.IsZero() {
			return key, item, err
		}
		specs, err := f.read(ctx, key, live.Owner{})
		if spec := byID(specs)[id]; spec != nil {
			_, _ = kinds.Build(spec, &item) // its chunk warns of it
		}
		return key, item, err
	}
}

// search returns the chunk that has an item, looking in the areas nearest its old place first.
// The key is zero if none has it.
func (f *finder) search(ctx context.Context, id worlditem.ID, was worlditem.Pos) (wigroup.Key, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	distance := func(a Area) float64 {
		if a.Space != was.Space {
			return math.Inf(1)
		}
		return a.Bounds.Dist(was.Vec())
	}
	slices.SortStableFunc(f.areas, func(a, b Area) int { return cmp.Compare(distance(a), distance(b)) })
	for ; len(f.areas) > 0 && f.seen[id].IsZero(); f.areas = f.areas[1:] {
		if err := f.searchArea(ctx, f.areas[0]); err != nil {
			return wigroup.Key{}, err
		}
	}
	return f.seen[id], nil
}

func (f *finder) searchArea(ctx context.Context, a Area) error {
	cells := f.catalog.Grid
	for level := range uint8(cells.Levels) {
		for key := range cells.Over(a.Space, level, a.Bounds) {
			if f.searched == maxSearched {
				return nil
			}
			f.searched++
			specs, err := f.read(ctx, key, live.Owner{})
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			for _, spec := range specs {
				f.seen[spec.ID] = key
			}
		}
	}
	return nil
}

// read returns the items that the content has in a group.
func (f *finder) read(ctx context.Context, key wigroup.Key, owner live.Owner) ([]*catalog.Spec, error) {
	group := fetch{catalog: f.catalog, finder: f, quiet: true, key: key, owner: owner}
	group.readSource(ctx)
	return group.authored.Items, group.failure
}

// rebaser brings the saved items of one fetch up to date with the kinds and the content.
type rebaser struct {
	*finder
	ctx    context.Context
	fetch  *fetch
	groups map[wigroup.Key]map[worlditem.ID]*catalog.Spec // those read so far
	// lost is set once the item in hand, or one within it, is newly found to be in the content no more.
	lost bool
}

// rebase updates an item that stands in the group, and all that it holds.
func (r *rebaser) rebase(a *live.Arrival) {
	// Most items have nothing to follow. Without this test, loading takes 8% longer.
	if !a.ID.Authored() && (a.Known == nil || !a.Known.Outdated(&a.StackItem)) && !codec.MayHoldItem(a.State) {
		return
	}
	r.lost = false
	content, atHome := r.item(&a.StackItem, a.Known, r.fetch.key)
	if state, changed := catalog.ChangeItems(a.State, r.held); changed {
		a.State = state
	}
	a.Resave = r.lost // so that it is not searched for again
	if content != nil {
		a.Known = r.catalog.Kind(a.Kind)
	}
	if content != nil && r.specsIn(r.fetch.key)[a.ID] == nil {
		a.Native = false
	}
	if atHome && !content.Home.Is(r.fetch.key) {
		a.MovedTo = new(content.Home.Group)
	}
}

func (r *rebaser) held(s *worlditem.StackItem) bool {
	return r.catalog.EachHeld(s, func(s *worlditem.StackItem) bool {
		kind, from, state := s.Kind, s.Origin, s.State
		content, _ := r.item(s, r.catalog.Kind(s.Kind), wigroup.Key{})
		return content != nil || s.Kind != kind || !bytes.Equal(s.Origin, from) || !bytes.Equal(s.State, state)
	})
}

// item returns the content that it was brought up to date with, if any, and whether it goes where that has it.
func (r *rebaser) item(s *worlditem.StackItem, k *catalog.Kind, where wigroup.Key) (content *catalog.Authored, atHome bool) {
	outdated := k != nil && k.Outdated(s)
	if s.ID.Authored() {
		content = r.contentOf(s, where, outdated)
	}
	if outdated || content != nil {
		atHome = r.catalog.Rebase(s, where, content)
	}
	return content, atHome
}

// contentOf returns an authored item as the content now has it. It returns nil if that
// cannot have changed, or cannot be found.
func (r *rebaser) contentOf(s *worlditem.StackItem, where wigroup.Key, outdated bool) *catalog.Authored {
	o, _ := origin.Decode(s.Origin)
	// A child group's content may depend on where its owner has got to.
	if o.Home == nil || r.fetch.failure != nil || o.Home.Revision == r.revision && !outdated && where.Class != wigroup.Child {
		return nil
	}
	if spec := r.specsIn(r.fetch.key)[s.ID]; spec != nil {
		return &catalog.Authored{Spec: spec, Home: live.HomeIn(r.fetch.key, r.fetch.owner, r.revision)}
	}
	if o.Home.Revision == r.revision && !outdated {
		return nil
	}
	content, err := r.find(s.ID, o.Home)
	if content == nil && err == nil && !o.Home.Lost {
		o.Home.Lost, r.lost = true, true
		s.Origin = o.Encode()
	}
	return content
}

// find looks for an item in the group that had it, and then everywhere, unless that has been tried.
func (r *rebaser) find(id worlditem.ID, home *origin.Home) (*catalog.Authored, error) {
	key, owner := home.Group, live.Owner{ID: home.Group.Owner, Kind: home.OwnerKind, Pos: home.OwnerPos}
	if key.IsZero() {
		key = r.catalog.Grid.Key(home.Pos, min(home.Level, r.catalog.Grid.Top()))
	}
	if len(home.OwnerProps) > 0 {
		owner.Props, _ = codec.DecodeProps(home.OwnerProps) // nil if they are not a map
	}
	content, err := r.findIn(id, key, owner)
	if content != nil || err != nil || home.Lost {
		return content, err
	}
	if key, err = r.search(r.ctx, id, home.Pos); key.IsZero() {
		return nil, err
	}
	return r.findIn(id, key, live.Owner{})
}

func (r *rebaser) findIn(id worlditem.ID, key wigroup.Key, owner live.Owner) (*catalog.Authored, error) {
	if r.specsIn(key) == nil {
		specs, err := r.read(r.ctx, key, owner)
		if err != nil {
			return nil, err
		}
		r.groups[key] = byID(specs)
	}
	if spec := r.groups[key][id]; spec != nil {
		return &catalog.Authored{Spec: spec, Home: live.HomeIn(key, owner, r.revision)}, nil
	}
	return nil, nil
}

// specsIn returns nil for a group that has not been read.
func (r *rebaser) specsIn(key wigroup.Key) map[worlditem.ID]*catalog.Spec {
	if r.groups == nil {
		r.groups = map[wigroup.Key]map[worlditem.ID]*catalog.Spec{r.fetch.key: byID(r.fetch.authored.Items)}
	}
	return r.groups[key]
}

func byID(specs []*catalog.Spec) map[worlditem.ID]*catalog.Spec {
	m := make(map[worlditem.ID]*catalog.Spec, len(specs))
	for _, spec := range specs {
		m[spec.ID] = spec
	}
	return m
}
