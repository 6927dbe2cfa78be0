package netcode

import (
	"bytes"
	"fmt"
	"math"
	"slices"
)

// ID names a ghost among those of one Sender. The zero ID names none.
type ID struct {
	// Index is reused once the ghost has gone.
	Index uint32
	// Tick is the low 32 bits of the spawn tick, which tells an index's users apart.
	Tick uint32
}

// String returns the ID as index@tick.
func (id ID) String() string { return fmt.Sprintf("%d@%d", id.Index, id.Tick) }

// State is a ghost's replicated values. Numbers are rounded as they are set, so
// code that moves a State gives the same result on a server and in a client's
// prediction.
//
// A field is named by its index in Type.Fields. Like indexing a slice, the
// accessors panic on an index out of range, and on a field of the wrong Kind.
type State struct {
	layout *layout
	values []int64
	blob   *blob
	tag    []byte
	// between is how far interpolation has gone past values, on a receiver.
	between []float64
	// original is told of changes, on a sender.
	original *Original
}

// blob is one version of a ghost's bytes, and never changes. Nil is empty.
type blob struct{ data []byte }

func (b *blob) bytes() []byte {
	if b == nil {
		return nil
	}
	return b.data
}

// Type returns the index of the ghost's type in the schema.
func (s *State) Type() int { return s.layout.index }

// Tag returns the bytes that the ghost was spawned with. Do not change them.
func (s *State) Tag() []byte { return s.tag }

// Float returns a Float or Angle field.
func (s *State) Float(field int) float64 {
	if s.between != nil {
		return s.floatPlus(field, s.between[field])
	}
	return s.floatPlus(field, 0)
}

func (s *State) floatPlus(field int, steps float64) float64 {
	f := s.field(field, Float, Angle)
	steps += float64(s.values[field])
	if turn := float64(f.turn); turn != 0 {
		steps -= turn * math.Floor(steps/turn)
	}
	return steps / f.scale
}

// SetFloat sets a Float or Angle field. A value beyond 2⁵³ steps of the field's
// precision is clamped, and NaN leaves the field as it was.
func (s *State) SetFloat(field int, v float64) {
	f := s.field(field, Float, Angle)
	if !math.IsNaN(v) {
		s.set(field, f.wrap(int64(min(max(math.Round(v*f.scale), -1<<53), 1<<53))))
	}
}

// Int returns an Int field.
func (s *State) Int(field int) int64 {
	s.field(field, Int, Int)
	return s.values[field]
}

// SetInt sets an Int field.
func (s *State) SetInt(field int, v int64) {
	s.field(field, Int, Int)
	s.set(field, v)
}

// Ref returns a Ref field. Look it up with Sender.Ghost or Receiver.Ghost,
// which find nothing once that ghost has gone, even if its index is in use again.
func (s *State) Ref(field int) ID {
	s.field(field, Ref, Ref)
	return ID{Index: uint32(s.values[field]), Tick: uint32(s.values[field] >> 32)}
}

// SetRef sets a Ref field.
func (s *State) SetRef(field int, id ID) {
	s.field(field, Ref, Ref)
	s.set(field, int64(id.Tick)<<32|int64(id.Index))
}

// Blob returns the ghost's variable-length state. Callers may keep the bytes,
// but not change them.
func (s *State) Blob() []byte { return s.blob.bytes() }

// SetBlob copies data, unless the blob already equals it. A small change
// arrives together with the fields of its tick. One of more than about 200
// bytes travels in pieces and arrives later, whole.
func (s *State) SetBlob(data []byte) error {
	if len(data) > MaxBlob {
		return fmt.Errorf("netcode: blob of %d bytes on a %q: the limit is %d", len(data), s.layout.name, MaxBlob)
	}
	if !bytes.Equal(data, s.Blob()) {
		s.blob = &blob{slices.Clone(data)}
		s.original.touch()
	}
	return nil
}

func (s *State) set(field int, v int64) {
	if s.values[field] != v {
		s.values[field] = v
		s.original.touch()
	}
}

func (s *State) field(i int, first, last Kind) *field {
	f := &s.layout.fields[i]
	if f.kind < first || f.kind > last {
		panic(fmt.Sprintf("netcode: field %d of %q is used as the wrong kind", i, s.layout.name))
	}
	return f
}

func (s *State) clone() State {
	c := *s
	c.values = slices.Clone(s.values)
	return c
}
