// Package chart draws where in the world a profile has data.
package chart

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// The range of Options.Size.
const (
	MinSize = 320
	MaxSize = 4096
)

// Options say what to draw.
type Options struct {
	// Space is nil for the one with the most data.
	Space *string
	// Area is empty for all that has data.
	Area worlditem.Rect
	// Size is the side of the map in pixels, without its legend.
	Size int
}

// Chart is a picture, and what it shows.
type Chart struct {
	Image *image.RGBA `json:"-"`
	Space string      `json:"space"`
	// Area is x, y, width and height.
	Area   [4]float64 `json:"area"`
	Chunks int        `json:"chunks"`
	Items  int        `json:"items"`
	// Spaces lists all that have data, the fullest first.
	Spaces []string `json:"spaces"`
}

// survey is what one space has within the area that was asked for.
type survey struct {
	bounds worlditem.Rect
	chunks []inspect.Summary
	kinds  map[string]int
	items  int
}

// Draw shades each saved chunk by its size, and marks each item by its kind.
func Draw(ctx context.Context, p *inspect.Profile, opts Options) (Chart, error) {
	if opts.Size < MinSize || opts.Size > MaxSize {
		return Chart{}, fmt.Errorf("size %d is not from %d to %d", opts.Size, MinSize, MaxSize)
	}
	h, _, err := p.Header(ctx)
	if err != nil {
		return Chart{}, err
	}
	g := grid.Grid{Size: h.ChunkSize, Levels: h.Levels}
	spaces, err := surveySpaces(ctx, p, g, opts.Area)
	if err != nil {
		return Chart{}, err
	}
	c := Chart{Spaces: slices.AppendSeq([]string{}, maps.Keys(spaces))}
	weight := func(space string) int { return spaces[space].items + len(spaces[space].chunks) }
	slices.SortFunc(c.Spaces, func(a, b string) int { return cmp.Or(weight(b)-weight(a), cmp.Compare(a, b)) })
	if opts.Space != nil {
		c.Space = *opts.Space
	} else if len(c.Spaces) > 0 {
		c.Space = c.Spaces[0]
	}
	s := cmp.Or(spaces[c.Space], new(survey))
	area := opts.Area
	if area.Empty() {
		area = frame(s.bounds)
	}
	canvas := newCanvas(area, opts.Size, s)
	canvas.drawChunks(g, s.chunks)
	err = p.Find(ctx, inspect.Query{Area: &inspect.Area{Space: c.Space, Rect: area}}, func(it *inspect.Item) error {
		canvas.mark(it.Kind, it.At.Vec())
		return nil
	})
	canvas.drawMarks()
	canvas.drawLegend(h, c.Space, s)
	c.Image, c.Chunks, c.Items = canvas.RGBA, len(s.chunks), s.items
	c.Area = [4]float64{area.Min.X, area.Min.Y, area.Size().X, area.Size().Y}
	return c, err
}

func surveySpaces(ctx context.Context, p *inspect.Profile, g grid.Grid, area worlditem.Rect) (map[string]*survey, error) {
	spaces := make(map[string]*survey)
	in := func(space string) *survey {
		if spaces[space] == nil {
			spaces[space] = &survey{kinds: make(map[string]int)}
		}
		return spaces[space]
	}
	groups, err := p.Groups(ctx)
	if err != nil {
		return nil, err
	}
	for _, group := range groups {
		bounds := g.Bounds(group.Key)
		if group.Key.Class != wigroup.Chunk || bounds.Empty() || !area.Empty() && !area.Overlaps(bounds) {
			continue
		}
		s := in(group.Key.Name)
		// A large chunk is framed by its items, so that it does not dwarf the rest.
		s.chunks = append(s.chunks, group)
		if group.Key.Level == 0 || group.Items == 0 {
			s.bounds = s.bounds.Union(bounds)
		}
	}
	err = p.EachItem(ctx, func(it *inspect.Item) error {
		if area.Empty() || area.Contains(it.At.Vec()) {
			s := in(it.At.Space)
			s.bounds = s.bounds.Union(worlditem.XYWH(it.At.X, it.At.Y, 1, 1))
			s.kinds[it.Kind]++
			s.items++
		}
		return nil
	})
	return spaces, err
}

// frame returns a square around bounds, with a margin.
func frame(bounds worlditem.Rect) worlditem.Rect {
	center, size := bounds.Center(), bounds.Size()
	return worlditem.Rect{Min: center, Max: center}.Grow(0.55 * max(size.X, size.Y, 256))
}
