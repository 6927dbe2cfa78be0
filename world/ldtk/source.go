// Package ldtk streams projects made with the LDtk level editor.
//
// Levels become areas, entities become items, and the other layers become
// tiles. Each world, and each floor of a world, is a space of its own. The
// page docs/ldtk.md has the whole mapping.
package ldtk

import (
	"context"
	"fmt"
	"io/fs"
	"sync"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// Source returns the content of the project file called name. The level files
// and images that it refers to must be in fsys too.
//
// Nothing is read yet. Describe reads the project afresh each time; a separate
// level file is read when a chunk needs it, and an image when it is drawn.
func Source(fsys fs.FS, name string) world.Source { return &source{fsys: fsys, name: name} }

// EntityID returns the ID of the item made from the entity with an IID, which
// the editor shows in the entity's panel.
func EntityID(iid string) world.ID { return worlditem.AuthoredID("ldtk/" + iid) }

type source struct {
	fsys fs.FS
	name string

	mu      sync.Mutex
	project *project
}

func (s *source) open(afresh bool) (*project, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.project == nil || afresh {
		p, err := readProject(s.fsys, s.name)
		if err != nil {
			return nil, fmt.Errorf("LDtk project %w", err)
		}
		s.project = p
	}
	return s.project, nil
}

func (s *source) Describe(ctx context.Context) (world.Info, error) {
	if err := ctx.Err(); err != nil {
		return world.Info{}, err
	}
	p, err := s.open(true)
	if err != nil {
		return world.Info{}, err
	}
	info := p.info
	info.Start = p.start()
	return info, nil
}

func (s *source) Load(ctx context.Context, req world.Request) (world.Content, error) {
	p, err := s.open(false)
	if err != nil || req.Group.Class != wigroup.Chunk {
		return world.Content{}, err
	}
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
	}
	return out, nil
}

func (s *source) Tileset(name string) tile.Set {
	p, err := s.open(false)
	if err != nil {
		return nil
	}
	return p.set(name)
}
