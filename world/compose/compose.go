// Package compose joins Sources, so that authored places can stand in generated
// land, or several maps in one world.
package compose

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// Over returns land with places set into it, later ones over earlier. Within a
// place's Areas, what lies beneath is cleared away. The land may be nil.
//
// The land keeps its own IDs, and gives the whole its Info.ID, so adding a place
// or moving one keeps existing saves. Without land, the first place gives it.
func Over(land world.Source, places ...Place) world.Source {
	s := &source{land: land}
	for _, p := range places {
		s.parts = append(s.parts, &part{Place: p, mask: p.mask()})
	}
	return s
}

type source struct {
	land  world.Source
	parts []*part

	mu      sync.Mutex
	cleared [][]world.Area // by part; nil until Describe
	layers  map[layerKey]*tile.Layer
}

func (s *source) check() error {
	if s.land == nil && len(s.parts) == 0 {
		return errors.New("there is neither land nor any place to compose")
	}
	named := map[string]bool{}
	for _, p := range s.parts {
		err := p.check()
		if named[p.Name] {
			err = errors.New("another place has the same name")
		}
		named[p.Name] = true
		if err != nil {
			return p.wrapError(err)
		}
	}
	return nil
}

func (s *source) Describe(ctx context.Context) (info world.Info, err error) {
	err = s.check()
	if err == nil && s.land != nil {
		info, err = s.land.Describe(ctx)
	}
	if err != nil {
		return world.Info{}, err
	}
	info.Areas, info.Warnings = slices.Clone(info.Areas), slices.Clone(info.Warnings)
	info.Placements = slices.Clone(info.Placements)
	cleared := make([][]world.Area, len(s.parts))
	for i, p := range s.parts {
		own, err := p.Source.Describe(ctx)
		if err != nil {
			return world.Info{}, p.wrapError(err)
		}
		isBase := s.land == nil && i == 0
		if isBase {
			info.ID, info.Title, info.Background = own.ID, own.Title, own.Background
		}
		if isBase || p.Start {
			info.Start = p.Pos(own.Start)
		}
		for _, area := range own.Areas {
			area = p.area(area)
			info.Areas = append(info.Areas, area)
			if !p.Overlay {
				cleared[i] = append(cleared[i], area)
			}
		}
		for _, layer := range own.TileLayers {
			if layer != nil {
				info.TileLayers = append(slices.Clip(info.TileLayers), s.layer(layerKey{p, layer, true}))
			}
		}
		info.Placements = append(info.Placements, p.placements(own)...)
		info.Warnings = append(info.Warnings, own.Warnings...)
		info.Revision = "" // a place may have been moved or edited
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleared = cleared
	return info, nil
}

func (s *source) Load(ctx context.Context, req world.Request) (out world.Content, err error) {
	s.mu.Lock()
	cleared := s.cleared
	s.mu.Unlock()
	if cleared == nil {
		return out, errors.New("a composed Source was loaded before it was described")
	}
	if s.land != nil {
		if out, err = s.land.Load(ctx, req); err != nil {
			return world.Content{}, err
		}
		out = world.Content{Items: slices.Clone(out.Items), Tiles: slices.Clone(out.Tiles), Warnings: slices.Clone(out.Warnings), Anchors: slices.Clone(out.Anchors)}
	}
	// An item does not say which Source made it, so the first that has any
	// children for it is taken to be that Source.
	answered := false
	for i, p := range s.parts {
		answered = answered || req.Group.Class == wigroup.Child && len(out.Items) > 0
		removeCovered(&out, req, cleared[i])
		if answered {
			continue
		}
		if err := s.add(ctx, &out, p, req); err != nil {
			return world.Content{}, p.wrapError(err)
		}
	}
	return out, nil
}

// removeCovered removes what stands in areas. The cells may be a Source's own, so
// they are copied first.
func removeCovered(out *world.Content, req world.Request, areas []world.Area) {
	var near []world.Area
	for _, a := range areas {
		if req.Group.Class == wigroup.Child || a.Space == req.Space && a.Bounds.Overlaps(req.Bounds) {
			near = append(near, a)
		}
	}
	covered := func(p world.Pos) bool {
		return slices.ContainsFunc(near, func(a world.Area) bool { return a.Space == p.Space && a.Bounds.Contains(p.Vec()) })
	}
	if near == nil || req.Group.Class == wigroup.Child && covered(req.Owner.Pos) {
		return // an item that stands in the place keeps its children
	}
	out.Items = slices.DeleteFunc(out.Items, func(item world.Spec) bool { return covered(item.Pos) })
	for i, patch := range out.Tiles {
		if patch.Layer == nil {
			continue // for the world to refuse
		}
		out.Tiles[i].Cells = slices.DeleteFunc(slices.Clone(patch.Cells), func(c tile.Cell) bool {
			center := patch.Layer.Grid.Center(c.Col, c.Row)
			return covered(world.Pos{Space: req.Space, X: center.X, Y: center.Y})
		})
	}
}

func (s *source) add(ctx context.Context, out *world.Content, p *part, req world.Request) error {
	inner, ok := p.request(req)
	if !ok {
		return nil
	}
	content, err := p.Source.Load(ctx, inner)
	if err != nil {
		return err
	}
	out.Warnings = append(out.Warnings, content.Warnings...)
	for _, at := range content.Anchors {
		out.Anchors = append(out.Anchors, p.Pos(at))
	}
	for _, item := range content.Items {
		if req.Group.Class != wigroup.Chunk || req.Bounds.Contains(p.Pos(item.Pos).Vec()) {
			out.Items = append(out.Items, p.item(item))
		}
	}
	for _, patch := range content.Tiles {
		if patch.Layer == nil {
			return errors.New("a patch of tiles has no layer")
		}
		layer := s.layer(layerKey{p, patch.Layer, inner.Space == ""})
		out.Tiles = append(out.Tiles, tile.Patch{Layer: layer, Cells: p.cells(layer, patch.Cells, req.Bounds)})
	}
	return nil
}

// maxLayers bounds the layers remembered, in case a Source makes new ones for every chunk.
const maxLayers = 4096

type layerKey struct {
	part  *part
	layer *tile.Layer
	moved bool
}

// layer returns the same pointer for every chunk, as the place's Source does.
func (s *source) layer(key layerKey) *tile.Layer {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.layers[key]; known != nil {
		return known
	}
	if s.layers == nil || len(s.layers) == maxLayers {
		s.layers = map[layerKey]*tile.Layer{}
	}
	layer := *key.layer
	layer.Order, layer.Props = layer.Order+key.part.Raise, key.part.props(layer.Props)
	if key.moved {
		layer.Grid.Origin = world.Vec{X: layer.Grid.Origin.X + key.part.At.X, Y: layer.Grid.Origin.Y + key.part.At.Y}
		if p := &layer.Parallax; *p != (tile.Parallax{}) {
			p.Origin = key.part.At.Add(p.Origin.X, p.Origin.Y).Vec()
		}
	}
	s.layers[key] = &layer
	return &layer
}

func (s *source) Tileset(name string) tile.Set {
	if place, own, ok := strings.Cut(name, separator); ok {
		if i := slices.IndexFunc(s.parts, func(p *part) bool { return p.Name == place }); i >= 0 && s.parts[i].Source != nil {
			if set := s.parts[i].Source.Tileset(own); set != nil {
				return set
			}
		}
	}
	if s.land == nil {
		return nil
	}
	return s.land.Tileset(name)
}

func (p *part) wrapError(err error) error { return fmt.Errorf("place %.80q: %w", p.Name, err) }
