// Package motion guesses a field's next value from how it has been moving.
// Sender and receiver must guess alike, so the arithmetic is all in integers
// and is part of the wire format.
package motion

const (
	// horizon is the most ticks ahead that a guess is worth making.
	horizon = 64
	// fraction is how many binary places slope and bend have.
	fraction = 12
	// maxStep is the most that a field can move between two samples and still be followed.
	maxStep = 1 << 17
)

// state is how much is known of a field's motion.
type state uint8

const (
	resting   state = iota
	started         // it has moved, but how fast is unknown
	estimated       // the slope comes from one span
	steady          // the slope has held for more than one
)

// Track is a field's value in one sample, and what is known of its motion.
// A Track with only a Value is at rest.
type Track struct {
	Value int64
	slope int32 // per tick
	bend  int16 // per tick squared
	state state
}

// Start returns the track of a field whose speed is unknown.
func Start(value int64) Track { return Track{Value: value, state: started} }

// Moving reports whether the field is expected to change.
func (t *Track) Moving() bool { return t.state != resting }

// Span is the time from a baseline to a sample.
type Span struct{ ticks, inverse int64 }

// Over returns the span of a positive number of ticks.
func Over(ticks int64) Span {
	if ticks < 1 || ticks > horizon {
		return Span{}
	}
	return Span{ticks, int64(1 << 16 / uint32(ticks))}
}

// Guess returns how far the field should move in s.
func (t *Track) Guess(s Span) int64 { return (t.travel(s) + 1<<(fraction-1)) >> fraction }

func (t *Track) travel(s Span) int64 { return (int64(t.slope) + int64(t.bend)*s.ticks) * s.ticks }

// Next returns the track after the field has moved by so much in s, to value.
func (t *Track) Next(s Span, value, moved int64) Track {
	size := abs(moved)
	if uint64(size-1) >= maxStep {
		return Track{Value: value}
	}
	miss := moved<<fraction - t.travel(s)
	if t.state < estimated || abs(miss) > (2+size>>3)<<fraction {
		if t.state == resting && size > 2*s.ticks {
			return Start(value) // One leap from rest is more often a new setting than a new speed.
		}
		return Track{Value: value, slope: int32(moved << fraction * s.inverse >> 16), state: estimated}
	}
	// A small miss corrects the estimate. Part of it is only rounding, so the
	// slope takes 7/8 of it and the bend 1/4, or all and 1/16 the first time.
	perTick := miss * s.inverse >> 16
	toSlope, toBend := perTick-perTick>>3, perTick*s.inverse>>18
	if t.state == estimated {
		toSlope, toBend = perTick, toBend>>2
	}
	slope := int64(t.slope) + 2*int64(t.bend)*s.ticks + toSlope
	return Track{value, int32(slope), int16(min(max(int64(t.bend)+toBend, -1<<15), 1<<15-1)), steady}
}

// abs has no branch to mispredict.
func abs(v int64) int64 { return (v ^ v>>63) - v>>63 }
