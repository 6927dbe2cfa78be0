package mapfile

import (
	"context"
	"fmt"
	"io/fs"
	"sync"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
)

// Project is an opened map file. Its methods are safe for several goroutines.
type Project interface {
	Info() world.Info
	// Chunk is called only for groups of the class Chunk.
	Chunk(ctx context.Context, req world.Request) (world.Content, error)
	Tileset(name string) tile.Set
}

// Source is the world.Source of a map file. It opens the file when it is first
// needed, and again for each Describe.
type Source struct {
	FS   fs.FS
	Name string
	// Format starts the errors of Open, as in "Tiled file".
	Format string
	// Open returns errors that start with a file's quoted name.
	Open func(fsys fs.FS, name string) (Project, error)

	mu      sync.Mutex
	project Project
}

func (s *Source) opened(again bool) (Project, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.FS == nil {
		return nil, fmt.Errorf("%s %q: the file system is nil", s.Format, s.Name)
	}
	if s.project == nil || again {
		p, err := s.Open(s.FS, s.Name)
		if err != nil {
			return nil, fmt.Errorf("%s %w", s.Format, err)
		}
		s.project = p
	}
	return s.project, nil
}

// Describe implements world.Source.
func (s *Source) Describe(ctx context.Context) (world.Info, error) {
	if err := ctx.Err(); err != nil {
		return world.Info{}, err
	}
	p, err := s.opened(true)
	if err != nil {
		return world.Info{}, err
	}
	return p.Info(), nil
}

// Load implements world.Source.
func (s *Source) Load(ctx context.Context, req world.Request) (world.Content, error) {
	p, err := s.opened(false)
	if err != nil || req.Group.Class != wigroup.Chunk {
		return world.Content{}, err
	}
	return p.Chunk(ctx, req)
}

// Tileset implements world.Source.
func (s *Source) Tileset(name string) tile.Set {
	p, err := s.opened(false)
	if err != nil {
		return nil
	}
	return p.Tileset(name)
}
