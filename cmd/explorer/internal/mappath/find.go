package mappath

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
)

// Query asks for a way.
type Query struct {
	From, To world.Vec
	// Space is nil for that of a level which has From.
	Space *string
	// Solid is as for Named. If it is empty, the rules are a Guess.
	Solid []string
}

// Result is the answer. Its JSON keys are kept for ever.
type Result struct {
	Found  bool         `json:"found"`
	Length float64      `json:"length"`
	Points [][2]float64 `json:"points"`
	Space  string       `json:"space"`
	// Reason says why there is no way.
	Reason   string   `json:"reason,omitempty"`
	Warnings []string `json:"warnings"`
}

// Finder has a map open.
type Finder struct {
	w     *world.World
	nav   *nav.Map
	query Query
	space string
}

// Open checks a query against a map.
func Open(ctx context.Context, src world.Source, q Query) (*Finder, error) {
	rules := Guess()
	if len(q.Solid) > 0 {
		if err := checkNames(ctx, src, q.Solid); err != nil {
			return nil, err
		}
		rules = Named(q.Solid)
	}
	rules.Fenced = true
	w, err := world.Open(world.Config{Source: src, Grace: -1, Autosave: -1})
	if err != nil {
		return nil, err
	}
	f := &Finder{w: w, nav: nav.For(w, rules), query: q}
	if f.space, err = chooseSpace(w.Info(), q); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Close frees the map.
func (f *Finder) Close() { f.w.Abandon() }

func checkNames(ctx context.Context, src world.Source, names []string) error {
	known, err := mapscan.Names(ctx, src)
	for _, name := range names {
		if err == nil && !slices.Contains(known, name) && !slices.Contains(known, layerOf(name)) {
			const most = 40
			err = fmt.Errorf("the map has no layer or kind %.80q; it has %.80q", name, known[:min(len(known), most)])
		}
	}
	return err
}

// chooseSpace prefers one that has both ends, and then the one that play starts in.
func chooseSpace(info world.Info, q Query) (string, error) {
	spaces := []string{info.Start.Space}
	for _, a := range info.Areas {
		if !slices.Contains(spaces, a.Space) {
			spaces = append(spaces, a.Space)
		}
	}
	if q.Space != nil {
		if !slices.Contains(spaces, *q.Space) {
			return "", fmt.Errorf("the map has no space %.80q; it has %.80q", *q.Space, spaces)
		}
		return *q.Space, nil
	}
	i := slices.IndexFunc(spaces, func(space string) bool { return inside(info, space, q.From) && inside(info, space, q.To) })
	return spaces[max(i, 0)], nil
}

func inside(info world.Info, space string, p world.Vec) bool {
	return slices.ContainsFunc(info.Areas, func(a world.Area) bool { return a.Space == space && a.Bounds.Dist(p) == 0 })
}

// Find searches for as long as it takes.
func (f *Finder) Find(ctx context.Context) (Result, error) {
	at := func(v world.Vec) world.Pos { return world.Pos{Space: f.space, X: v.X, Y: v.Y} }
	p := f.nav.Find(nav.Request{From: at(f.query.From), To: at(f.query.To), Limit: math.MaxInt32})
	if err := errors.Join(f.w.Settle(ctx), f.w.Stream()); err != nil {
		return Result{}, err
	}
	r := Result{Found: p.Status() == nav.Found, Length: p.Length(), Points: [][2]float64{}, Space: f.space, Warnings: []string{}}
	for _, v := range p.Points() {
		r.Points = append(r.Points, [2]float64{v.X, v.Y})
	}
	for _, e := range f.w.Events() {
		if e.Type == world.Warning {
			r.Warnings = append(r.Warnings, e.Err.Error())
		}
	}
	switch info := f.w.Info(); {
	case r.Found:
	case p.Status() != nav.NoWay:
		return r, p.Err()
	case !inside(info, f.space, f.query.From):
		r.Reason = "the start is outside the map"
	case !inside(info, f.space, f.query.To):
		r.Reason = "the goal is outside the map"
	default:
		r.Reason = p.Err().Error()
	}
	return r, nil
}
