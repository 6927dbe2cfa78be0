package netcode

import (
	"fmt"
	"hash/fnv"
	"math"
	"slices"
)

// Limits.
const (
	// MaxTypes is the most types in a Schema.
	MaxTypes = 1 << 16
	// MaxFields is the most fields in a Type. Other state goes in the blob.
	MaxFields = 32
	// MaxBlob is the longest blob, in bytes.
	MaxBlob = 256 << 10
	// MaxTag is the longest tag, in bytes.
	MaxTag = 64
	// MaxGhosts is the most ghosts on one Link, counting those whose despawn
	// has not been acknowledged.
	MaxGhosts = 1 << 17
	// MaxTick is the last tick: 2,000 years at 60 a second.
	MaxTick = 1 << 42
)

// Kind is what a Field holds.
type Kind uint8

const (
	// Float is a number, rounded to the field's precision.
	Float Kind = iota
	// Angle is radians in [0, 2π), rounded to the field's precision. It
	// interpolates the short way round.
	Angle
	// Int is an exact int64, which also serves for flags and enumerations.
	Int
	// Ref is the ID of another ghost of the same Sender.
	Ref
)

// Field is one replicated value. Accessors name it by its index in Type.Fields.
type Field struct {
	Name string
	Kind Kind
	// Precision is the smallest step of a Float or an Angle, which need one.
	Precision float64
	// Interpolate makes a Float or an Angle glide between snapshots, and cost
	// less while it moves steadily. Other fields change at their tick.
	Interpolate bool
}

// Mode says on which timeline a receiver shows a ghost.
type Mode uint8

const (
	// Interpolated ghosts are shown a little in the past, between snapshots.
	Interpolated Mode = iota
	// Predicted ghosts are simulated ahead of the server by a Client. A bare
	// Receiver shows their newest state.
	Predicted
	// OwnerPredicted ghosts are predicted by their owner and interpolated by others.
	OwnerPredicted
)

// Type describes a sort of ghost. Besides its fields, every ghost has a blob.
type Type struct {
	Name   string
	Fields []Field
	Mode   Mode
	// Priority is the type's share of a tight budget: a ghost of priority 4
	// is sent four times as often as one of 1. Zero means 1.
	Priority uint16
}

// Prespawn is a ghost that both ends have from the start, such as a door in a
// level. It costs nothing until it changes.
type Prespawn struct {
	// Type is an index into the schema's types.
	Type int
	// Init, if not nil, is called once to set the first state.
	Init func(*State)
}

// Schema is what both ends must agree on. It never changes, and may be shared
// between goroutines.
type Schema struct {
	types      []layout
	prespawned []State
	hash       uint64
}

// layout is a checked Type.
type layout struct {
	index    int
	name     string
	mode     Mode
	priority float64
	fields   []field
}

type field struct {
	kind         Kind
	interpolates bool
	scale        float64 // steps in a unit
	turn         int64   // steps in a full turn, for an Angle
}

// NewSchema checks the types, which are known from then on by their index.
func NewSchema(types []Type, prespawned ...Prespawn) (*Schema, error) {
	if len(types) > MaxTypes || len(prespawned) > MaxGhosts {
		return nil, fmt.Errorf("netcode: %d types and %d pre-spawned ghosts: the limits are %d and %d",
			len(types), len(prespawned), MaxTypes, MaxGhosts)
	}
	s := &Schema{types: make([]layout, len(types))}
	hash := fnv.New64a()
	fmt.Fprintln(hash, wireVersion)
	for i, t := range types {
		var err error
		if s.types[i], err = newLayout(i, t); err != nil {
			return nil, fmt.Errorf("netcode: type %q: %w", t.Name, err)
		}
		fmt.Fprintf(hash, "%q %d\n", t.Name, t.Mode)
		for _, f := range t.Fields {
			fmt.Fprintf(hash, "%q %d %x %t\n", f.Name, f.Kind, math.Float64bits(f.Precision), f.Interpolate)
		}
	}
	for i, p := range prespawned {
		state, err := s.newState(p.Type, nil)
		if err != nil {
			return nil, fmt.Errorf("%w, in pre-spawned ghost %d", err, i)
		}
		if p.Init != nil {
			p.Init(&state)
		}
		s.prespawned = append(s.prespawned, state)
		fmt.Fprintf(hash, "%d %d %x\n", p.Type, state.values, state.Blob())
	}
	s.hash = hash.Sum64()
	return s, nil
}

// Hash differs between schemas, and versions of the wire format, that cannot
// talk to each other. Server and Client compare it; users of a bare Sender and
// Receiver should.
func (s *Schema) Hash() uint64 { return s.hash }

// Prespawned returns the ID of the i'th pre-spawned ghost.
func (s *Schema) Prespawned(i int) ID { return ID{Index: uint32(i + 1), Tick: math.MaxUint32} }

func (s *Schema) newState(typ int, tag []byte) (State, error) {
	if typ < 0 || typ >= len(s.types) {
		return State{}, fmt.Errorf("netcode: no type %d: the schema has %d", typ, len(s.types))
	}
	if len(tag) > MaxTag {
		return State{}, fmt.Errorf("netcode: tag of %d bytes: the limit is %d", len(tag), MaxTag)
	}
	l := &s.types[typ]
	return State{layout: l, values: make([]int64, len(l.fields)), tag: slices.Clone(tag)}, nil
}

func newLayout(index int, t Type) (layout, error) {
	l := layout{index: index, name: t.Name, mode: t.Mode, priority: float64(max(t.Priority, 1))}
	if t.Mode > OwnerPredicted {
		return l, fmt.Errorf("unknown mode %d", t.Mode)
	}
	if len(t.Fields) > MaxFields {
		return l, fmt.Errorf("%d fields: the limit is %d", len(t.Fields), MaxFields)
	}
	for _, f := range t.Fields {
		made := field{kind: f.Kind, interpolates: f.Interpolate, scale: 1}
		switch {
		case f.Kind > Ref:
			return l, fmt.Errorf("field %q: unknown kind %d", f.Name, f.Kind)
		case f.Kind >= Int:
			if f.Interpolate || f.Precision != 0 {
				return l, fmt.Errorf("field %q: only a Float or an Angle has a precision or interpolates", f.Name)
			}
		case !(f.Precision >= 1e-12 && f.Precision <= 1e12):
			return l, fmt.Errorf("field %q: precision %v is not between 1e-12 and 1e12", f.Name, f.Precision)
		case f.Kind == Angle:
			made.turn = max(int64(math.Round(2*math.Pi/f.Precision)), 1)
			made.scale = float64(made.turn) / (2 * math.Pi)
		default:
			made.scale = 1 / f.Precision
		}
		l.fields = append(l.fields, made)
	}
	return l, nil
}

// wrap brings an angle into its first turn, and leaves other values alone.
func (f *field) wrap(v int64) int64 {
	if f.turn == 0 || uint64(v) < uint64(f.turn) {
		return v
	}
	return (v%f.turn + f.turn) % f.turn
}

// shortest returns the smallest difference that means the same as d.
func (f *field) shortest(d int64) int64 {
	if f.turn == 0 {
		return d
	}
	return f.wrap(d+f.turn/2) - f.turn/2
}
