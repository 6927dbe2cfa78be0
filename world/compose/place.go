package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	separator   = ":"
	maxNameSize = 64
	// slack widens a request, since rounding may move a point across its edge.
	slack = 1.0 / 64
)

// Place is a Source and where it stands. One Source may be placed many times.
//
// The Source must find a chunk's content by the Request's Space and Bounds, as
// the Tiled and LDtk ones do. Its items' IDs, positions and tiles are translated,
// as are values of those types in their Props, but not those in Spec.Scripts.
type Place struct {
	// Name sets the place's IDs apart, and goes before the names of its areas,
	// its tilesets and its other spaces, as in "inn:floor 1". It is saved in
	// profiles, so it must not change. It has 1 to 64 bytes, and no colon.
	Name   string
	Source world.Source
	// At is where the point (0, 0) of the Source's unnamed space goes.
	At world.Pos
	// Overlay keeps what lies beneath the place.
	Overlay bool
	// Raise is added to the drawing order of its layers and its items' Looks.
	Raise int32
	// Start makes new players start at the Source's own start.
	Start bool
}

// ID returns the ID in the composed world of an item that has id in the Source.
func (p Place) ID(id world.ID) world.ID { return translate(id, p.mask()) }

// Pos returns the position in the composed world of one in the Source.
func (p Place) Pos(pos world.Pos) world.Pos {
	if pos.Space == "" {
		return p.At.Add(pos.X, pos.Y)
	}
	pos.Space = p.qualify(pos.Space)
	return pos
}

func (p Place) qualify(name string) string { return p.Name + separator + name }

func (p Place) check() error {
	switch {
	case p.Name == "" || len(p.Name) > maxNameSize || strings.Contains(p.Name, separator):
		return fmt.Errorf("its name must have 1 to %d bytes, and no colon", maxNameSize)
	case p.Source == nil:
		return errors.New("it has no Source")
	}
	return p.At.Check()
}

// idMask is XORed into IDs, which can be undone. Saved IDs depend on it.
type idMask [worlditem.IDSize]byte

// mask leaves alone the bit that marks an authored ID, and the half in which
// siblings differ, so that they still sort together.
func (p Place) mask() idMask {
	mask := worlditem.AuthoredID("compose/" + p.Name).Bytes()
	mask[0] &^= 0x80
	clear(mask[worlditem.IDSize/2:])
	return mask
}

func translate(id world.ID, mask idMask) world.ID {
	if !id.Authored() {
		return id
	}
	b := id.Bytes()
	for i := range b {
		b[i] ^= mask[i]
	}
	return worlditem.IDFromBytes(b)
}

// part translates between a Place's Source and the composed world.
type part struct {
	Place
	mask idMask
}

// inner undoes Pos. It fails in a space that the place has no part of.
func (p *part) inner(pos world.Pos) (world.Pos, bool) {
	if space, ok := strings.CutPrefix(pos.Space, p.qualify("")); ok && space != "" {
		return world.Pos{Space: space, X: pos.X, Y: pos.Y}, true
	}
	return world.Pos{X: pos.X - p.At.X, Y: pos.Y - p.At.Y}, pos.Space == p.At.Space
}

func (p *part) request(req world.Request) (_ world.Request, ok bool) {
	switch req.Group.Class {
	case wigroup.Chunk:
		shift, ok := p.inner(world.Pos{Space: req.Space})
		req.Space, req.Group.Name, req.Bounds = shift.Space, shift.Space, req.Bounds.Add(shift.Vec()).Grow(slack)
		return req, ok
	case wigroup.Child:
		req.Group.Owner, req.Owner.ID = translate(req.Group.Owner, p.mask), translate(req.Owner.ID, p.mask)
		req.Owner.Pos, ok = p.inner(req.Owner.Pos)
		return req, ok
	}
	return req, true
}

func (p *part) area(a world.Area) world.Area {
	shift := p.Pos(world.Pos{Space: a.Space})
	moved := world.Area{Name: p.qualify(a.Name), Space: shift.Space, Bounds: a.Bounds.Add(shift.Vec()), Props: p.props(a.Props)}
	for _, corner := range a.Outline {
		moved.Outline = append(moved.Outline, shift.Add(corner.X, corner.Y).Vec())
	}
	return moved
}

// placements translates those of the place's areas.
func (p *part) placements(own world.Info) (out []world.Placement) {
	spaces := make(map[string]string)
	for _, a := range own.Areas {
		spaces[a.Name] = a.Space
	}
	for _, place := range own.Placements {
		shift := p.Pos(world.Pos{Space: spaces[place.Area]}).Vec()
		if at := place.Origin; at != nil {
			place.Origin = &world.Vec{X: at.X + shift.X, Y: at.Y + shift.Y}
		}
		if measure := place.Measure; measure != nil {
			place.Measure = func(ctx context.Context) world.Rect { return measure(ctx).Add(shift) }
		}
		place.Area, place.ID = p.qualify(place.Area), p.qualify(cmp.Or(place.ID, place.Area))
		out = append(out, place)
	}
	return out
}

func (p *part) item(spec world.Spec) world.Spec {
	spec.ID, spec.Pos, spec.Props = translate(spec.ID, p.mask), p.Pos(spec.Pos), p.props(spec.Props)
	if spec.Look != nil {
		look := *spec.Look
		look.Tile, look.Layer = p.tile(look.Tile), look.Layer+p.Raise
		spec.Look = &look
	}
	return spec
}

func (p *part) tile(t worlditem.Tile) worlditem.Tile {
	if !t.IsZero() {
		t.Set = p.qualify(t.Set)
	}
	return t
}

// cells returns those whose centres, on the moved layer, are within bounds.
func (p *part) cells(layer *tile.Layer, cells []tile.Cell, bounds world.Rect) []tile.Cell {
	out, names := make([]tile.Cell, 0, len(cells)), map[string]string{"": ""}
	for _, c := range cells {
		if !bounds.Contains(layer.Grid.Center(c.Col, c.Row)) {
			continue
		}
		name, ok := names[c.Tile.Set]
		if !ok {
			name = p.qualify(c.Tile.Set)
			names[c.Tile.Set] = name
		}
		c.Tile.Set = name
		out = append(out, c)
	}
	return out
}

func (p *part) props(props world.Props) world.Props {
	if props == nil {
		return nil
	}
	out := make(world.Props, len(props))
	for name, v := range props {
		out[name] = p.value(v)
	}
	return out
}

func (p *part) value(v any) any {
	switch v := v.(type) {
	case world.ID:
		return translate(v, p.mask)
	case world.Ref:
		return world.Ref{ID: translate(v.ID, p.mask)}
	case world.Pos:
		return p.Pos(v)
	case worlditem.Tile:
		return p.tile(v)
	case world.Props:
		return p.props(v)
	case []any:
		list := make([]any, len(v))
		for i := range v {
			list[i] = p.value(v[i])
		}
		return list
	}
	return v
}
