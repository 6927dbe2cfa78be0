package search

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/world/nav/internal/solid"
	"github.com/hinterland/hinterland/world/tile"
)

// field is a Land that is all known, with cells of 1.
type field struct {
	solids []solid.Solid
	now    int64
}

func (f *field) Append(found []solid.Solid, _ string, area solid.Rect) ([]solid.Solid, bool, error) {
	for _, s := range f.solids {
		if s.Bounds().Overlaps(area) {
			found = append(found, s)
		}
	}
	return found, true, nil
}

func (*field) Want(string, solid.Rect)       {}
func (*field) HasCosts() bool                { return false }
func (f *field) Clock() (now, current int64) { return f.now, f.now }

func (*field) Grid(string, solid.Vec, solid.Vec) (tile.Grid, bool, error) {
	return tile.Grid{CellSize: solid.Vec{X: 1, Y: 1}}, true, nil
}

func (f *field) build(p *Planner, x, y, w, h float64) {
	shape := solid.Shapes([]solid.Vec{{}, {X: w}, {X: w, Y: h}, {Y: h}}, solid.Traits{Block: solid.Wall})[0]
	f.solids = append(f.solids, solid.Solid{Shape: shape, At: solid.Vec{X: x, Y: y}})
	p.Changed("", f.solids[len(f.solids)-1].Bounds())
}

// units is a Budget.
type units struct{ left int }

func (u *units) Spend(n int) { u.left -= n }
func (u *units) Left() bool  { return u.left > 0 }

func (f *field) find(p *Planner, to solid.Vec, each func()) *Search {
	s := p.Find(Request{From: solid.Vec{X: 0.5, Y: 0.5}, To: to, Body: solid.Point, Limit: 1 << 16})
	for f.now++; s.Status() == Searching; each() {
		p.Step(&units{50})
	}
	return s
}

func TestEditDropsOnlyTheWindowsThatItTouches(t *testing.T) {
	f := new(field)
	p := New(f)
	require.Equal(t, Found, f.find(p, solid.Vec{X: 300, Y: 8}, func() {}).Status())
	before := len(p.graphs[0].windows)
	f.build(p, 104, 8, 1, 1)
	assert.Len(t, p.graphs[0].windows, before-1)
}

func TestSearchGoesOnWhileAllThatItHasBuiltIsForgotten(t *testing.T) {
	f := new(field)
	p := New(f)
	f.build(p, 50, -40, 1, 80)
	steps := 0
	s := f.find(p, solid.Vec{X: 100, Y: 0.5}, func() {
		steps++
		if steps%40 == 0 {
			p.Forget("", solid.Rect{}.Grow(1e6))
		}
	})
	require.Equal(t, Found, s.Status())
	assert.Greater(t, steps, 80)
	assert.True(t, slices.ContainsFunc(s.Points(), func(v solid.Vec) bool { return max(v.Y, -v.Y) > 40 }))
}

func TestPathIsTriedAgainstMoreChangesThanAreKept(t *testing.T) {
	f := new(field)
	p := New(f)
	s := f.find(p, solid.Vec{X: 30, Y: 0.5}, func() {})
	f.build(p, 10, 0, 1, 1)
	for range maxChanges {
		p.Changed("cellar", solid.Rect{})
	}
	assert.Equal(t, Blocked, s.Status())
}
