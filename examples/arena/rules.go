package main

import (
	"encoding/binary"
	"math"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/lagcomp"
)

// The rules here run on both the server and the client. Lengths are in pixels.
const (
	width, height = 960, 560
	tickRate      = 60
	walkSpeed     = 3 // a tick
	reloadTicks   = 12
	gunRange      = width + height
)

// The ghosts' types, and the fields that they share.
const (
	playerType = iota
	botType
)

const (
	fieldX = iota
	fieldY
)

var radius = [...]float64{playerType: 11, botType: 6}

func newSchema() (*netcode.Schema, error) {
	fields := []netcode.Field{
		fieldX: {Name: "x", Precision: 1.0 / 16, Interpolate: true},
		fieldY: {Name: "y", Precision: 1.0 / 16, Interpolate: true},
	}
	return netcode.NewSchema([]netcode.Type{
		playerType: {Name: "player", Fields: fields, Mode: netcode.OwnerPredicted, Priority: 2},
		botType:    {Name: "bot", Fields: fields},
	})
}

type vec = lagcomp.Vec

func position(s *netcode.State) vec { return vec{X: s.Float(fieldX), Y: s.Float(fieldY)} }

func place(s *netcode.State, at vec) {
	s.SetFloat(fieldX, at.X)
	s.SetFloat(fieldY, at.Y)
}

func distance(a, b vec) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }

type wall struct{ centre, size vec }

var walls = []wall{
	{vec{X: 240, Y: 170}, vec{X: 24, Y: 130}},
	{vec{X: 720, Y: 390}, vec{X: 24, Y: 130}},
	{vec{X: 640, Y: 140}, vec{X: 150, Y: 24}},
	{vec{X: 320, Y: 420}, vec{X: 150, Y: 24}},
}

// fits reports whether a ghost can stand at p.
func fits(s *netcode.State, p vec) bool {
	r := radius[s.Type()]
	for _, w := range walls {
		if math.Abs(p.X-w.centre.X) < w.size.X/2+r && math.Abs(p.Y-w.centre.Y) < w.size.Y/2+r {
			return false
		}
	}
	return p.X >= r && p.X <= width-r && p.Y >= r && p.Y <= height-r
}

// slide moves a ghost along each axis on which nothing stops it.
func slide(s *netcode.State, by vec) (stoppedX, stoppedY bool) {
	p := position(s)
	stoppedX = !fits(s, vec{X: p.X + by.X, Y: p.Y})
	if !stoppedX {
		p.X += by.X
	}
	stoppedY = !fits(s, vec{X: p.X, Y: p.Y + by.Y})
	if !stoppedY {
		p.Y += by.Y
	}
	place(s, p)
	return stoppedX, stoppedY
}

// rewind is how the server judges a shot. The player chooses, to compare them.
type rewind uint8

const (
	exactRewind rewind = iota
	wholeTickRewind
	noRewind
	rewinds
)

func (r rewind) String() string { return [...]string{"exact", "whole tick", "none"}[r] }

// order is the data of a command.
type order struct {
	Right, Down int8 // only the sign counts
	Fire        bool
	Rewind      rewind
	Aim         float32 // radians
}

func (o order) encode() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, o) // it fails only on a type of no fixed size
	return data
}

// decodeOrder takes anything that is not an order as standing still.
func decodeOrder(data []byte) (o order) {
	if _, err := binary.Decode(data, binary.LittleEndian, &o); err != nil || o.Rewind >= rewinds || !(math.Abs(float64(o.Aim)) < 7) {
		return order{}
	}
	return o
}

// walk is one tick of a player's movement, on the server and in prediction alike.
func walk(s *netcode.State, o order) {
	x, y := float64(min(max(o.Right, -1), 1)), float64(min(max(o.Down, -1), 1))
	if length := math.Hypot(x, y); length > 0 {
		slide(s, vec{X: walkSpeed * x / length, Y: walkSpeed * y / length})
	}
}

// newHistory returns a history that has the walls, under IDs that no ghost has.
func newHistory(ticks int) (*lagcomp.History[netcode.ID], error) {
	h := lagcomp.New[netcode.ID](lagcomp.Config{Ticks: ticks, CellSize: 128})
	for i, w := range walls {
		if err := h.SetStatic(netcode.ID{Tick: uint32(i)}, lagcomp.Box(w.centre, w.size, 0)); err != nil {
			return nil, err
		}
	}
	return h, nil
}

func body(s *netcode.State) lagcomp.Shape { return lagcomp.Circle(position(s), radius[s.Type()]) }

// shoot returns where a shot ends, and whom it hit, if anyone.
func shoot(view lagcomp.View[netcode.ID], shooter netcode.ID, from vec, aim float32) (end vec, victim netcode.ID) {
	sin, cos := math.Sincos(float64(aim))
	end = vec{X: from.X + gunRange*cos, Y: from.Y + gunRange*sin}
	hit, ok := view.Ray(from, end, func(id netcode.ID) bool { return id != shooter })
	if ok {
		end = hit.Point
	}
	if ok && !hit.Static {
		victim = hit.Key
	}
	return end, victim
}

// everyone returns where a view has each player and bot.
func everyone(view lagcomp.View[netcode.ID]) (spots []spot) {
	for c := range view.Overlap(lagcomp.Circle(vec{}, gunRange)) {
		if !c.Static {
			spots = append(spots, spot{c.Key, c.Shape.Center()})
		}
	}
	return spots
}

type spot struct {
	ID netcode.ID
	At vec
}

// verdict is the server's account of a shot, which it sends to the shooter.
type verdict struct {
	Tick     int64
	Rewind   rewind
	Ticks    float64 // how far back it looked
	From, To vec
	Victim   netcode.ID
	// Then is where it put everyone to judge the shot, and Now where they really were.
	Then, Now []spot
}
