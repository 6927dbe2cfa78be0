package netsuite

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hinterland/hinterland/netcode"
)

const (
	tickRate    = 60
	clients     = 16
	sight       = 100_00 // centimetres
	oneWay      = 3      // ticks: a round trip of 100 ms
	warmUp      = 30     // ticks that are not counted
	headingStep = 2 * math.Pi / 256
)

const (
	fieldX = iota
	fieldY
	fieldHeading
	fieldHP
)

var walkerType = netcode.Type{Name: "walker", Fields: []netcode.Field{
	fieldX:       {Name: "x", Precision: 0.01, Interpolate: true},
	fieldY:       {Name: "y", Precision: 0.01, Interpolate: true},
	fieldHeading: {Name: "heading", Kind: netcode.Angle, Precision: headingStep, Interpolate: true},
	fieldHP:      {Name: "hp", Kind: netcode.Int},
}}

// server is a sender of every entity to clients that each follow the entity
// with their own number.
type server struct {
	schema    *netcode.Schema
	sender    *netcode.Sender
	originals []*netcode.Original
	links     [clients]*netcode.Link
	snapshots [clients][]byte
}

func newServer(entities int) (*server, error) {
	schema, err := netcode.NewSchema([]netcode.Type{walkerType})
	if err != nil {
		return nil, err
	}
	s := &server{schema: schema, sender: netcode.NewSender(schema, netcode.SenderConfig{})}
	for range entities {
		o, err := s.sender.Spawn(0, nil)
		if err != nil {
			return nil, err
		}
		s.originals = append(s.originals, o)
	}
	for c := range s.links {
		s.links[c], s.snapshots[c] = s.sender.NewLink(), make([]byte, 0, netcode.MaxSnapshot)
	}
	return s, nil
}

func sees(frame []pose, c, i int) bool {
	dx, dy := frame[i].x-frame[c].x, frame[i].y-frame[c].y
	return dx*dx+dy*dy < sight*sight
}

// stage sets the poses and the relevancy of a tick, and counts what is visible.
func (s *server) stage(tick int, frame []pose) (visible int, err error) {
	if err := s.sender.Begin(int64(tick)); err != nil {
		return 0, err
	}
	for i, o := range s.originals {
		o.SetFloat(fieldX, float64(frame[i].x)/100)
		o.SetFloat(fieldY, float64(frame[i].y)/100)
		o.SetFloat(fieldHeading, float64(frame[i].heading)*headingStep)
		o.SetInt(fieldHP, frame[i].hp)
		for c, link := range s.links {
			if !sees(frame, c, i) {
				link.Hide(o)
				continue
			}
			if err := link.Show(o); err != nil {
				return 0, err
			}
			visible++
		}
	}
	return visible, nil
}

// encode reads the acknowledgements that arrive at a tick, and writes its snapshots.
func (s *server) encode(t *tape, tick int) error {
	for c, link := range s.links {
		if tick >= 2*oneWay {
			if err := link.Ack(t.acks[tick-oneWay][c]); err != nil {
				return err
			}
		}
		s.snapshots[c] = link.Snapshot(s.snapshots[c][:0], netcode.MaxSnapshot)
	}
	return nil
}

// tape is a film and all that was said in replicating it, by tick of sending.
type tape struct {
	frames          [][]pose
	snapshots, acks [][clients][]byte
	bits            float64 // per visible entity per tick
}

// record replicates a film to clients that decode and check all of it.
func record(frames [][]pose) (*tape, error) {
	s, err := newServer(len(frames[0]))
	if err != nil {
		return nil, err
	}
	t := &tape{frames: frames, snapshots: make([][clients][]byte, len(frames)), acks: make([][clients][]byte, len(frames))}
	var receivers [clients]*netcode.Receiver
	for c := range receivers {
		receivers[c] = netcode.NewReceiver(s.schema, netcode.ReceiverConfig{})
	}
	var sent, visible int
	for tick, frame := range frames {
		if tick == warmUp {
			sent, visible = 0, 0
		}
		seen, err := s.stage(tick, frame)
		if err := errors.Join(err, s.encode(t, tick)); err != nil {
			return nil, err
		}
		visible += seen
		for c, r := range receivers {
			t.snapshots[tick][c] = bytes.Clone(s.snapshots[c])
			sent += len(s.snapshots[c])
			if err := t.decode(r, c, tick); err != nil {
				return nil, fmt.Errorf("client %d at tick %d: %w", c, tick, err)
			}
		}
	}
	t.bits = 8 * float64(sent) / float64(visible)
	return t, nil
}

// decode takes the snapshot that arrives at a tick, and checks that every entity
// in sight is exactly right and no other is present.
func (t *tape) decode(r *netcode.Receiver, c, tick int) error {
	if tick < oneWay {
		return nil
	}
	if err := r.Receive(int64(tick), t.snapshots[tick-oneWay][c]); err != nil {
		return err
	}
	t.acks[tick][c] = r.Ack(nil)
	r.Update(int64(tick))
	if r.Time() < warmUp { // The first spawns need more than one datagram.
		return nil
	}
	// On a steady network, interpolation stands on a whole tick.
	frame := t.frames[int(r.Time())]
	for i, want := range frame {
		g := r.Ghost(netcode.ID{Index: uint32(i + 1)})
		if (g != nil) != sees(frame, c, i) {
			return fmt.Errorf("entity %d is present: %t, but in sight: %t", i, g != nil, g == nil)
		}
		if g == nil {
			continue
		}
		if got := poseOf(g.Float(fieldX), g.Float(fieldY), g.Float(fieldHeading), g.Int(fieldHP)); got != want {
			return fmt.Errorf("entity %d is %v, not %v", i, got, want)
		}
	}
	return nil
}

// replay runs the server again without the clients, whose decoding would empty
// its caches, and checks that it sends the same bytes. It appends to rises how
// much a meter rose in each tick's encoding.
func (t *tape) replay(rises []float64, meter func() float64) ([]float64, error) {
	s, err := newServer(len(t.frames[0]))
	if err != nil {
		return nil, err
	}
	for tick, frame := range t.frames {
		if _, err := s.stage(tick, frame); err != nil {
			return nil, err
		}
		before := meter()
		if err := s.encode(t, tick); err != nil {
			return nil, err
		}
		if rise := meter() - before; tick >= warmUp {
			rises = append(rises, rise)
		}
		if !slices.EqualFunc(s.snapshots[:], t.snapshots[tick][:], bytes.Equal) {
			return nil, fmt.Errorf("tick %d was encoded differently the second time", tick)
		}
	}
	return rises, nil
}

func stopwatch() func() float64 {
	start := time.Now()
	return func() float64 { return time.Since(start).Seconds() * 1e3 }
}
