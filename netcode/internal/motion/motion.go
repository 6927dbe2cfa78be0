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
	resting state = iota
	fresh         // it has just changed course, so its slope is a poor guess
	// From straight to longStraight, it has kept to a line for that many samples.
	straight
	longStraight state = 12
	curving      state = longStraight + 1
)

// Track is a field's value in one sample, and what is known of its motion.
// A Track with only a Value is at rest.
type Track struct {
	Value  int64
	slope  int32 // per tick
	bend   int16 // per tick squared
	offset int8  // from Value to where the field is thought to be, in 256ths
	state  state
}

// Start returns the track of a field whose speed is unknown.
func Start(value int64) Track { return Track{Value: value, state: fresh} }

// Moving reports whether the field is expected to change.
func (t *Track) Moving() bool { return t.state != resting }

// Steady reports whether it is moving, and a guess is expected to be close.
func (t *Track) Steady() bool { return t.state > fresh }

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

func (t *Track) travel(s Span) int64 {
	return int64(t.offset)<<(fraction-8) + (int64(t.slope)+int64(t.bend)*s.ticks)*s.ticks
}

// lineGains are the shares of a miss, in 256ths, that go to the offset and to the slope when a
// least-squares line through n samples gets one more: n(n-1)/(n+1)(n+2) and 6/(n+1)(n+2).
var lineGains = [longStraight + 1]struct{ offset, slope int64 }{
	straight: {43, 128}, {77, 77}, {102, 51}, {122, 37}, {137, 27}, {149, 21}, {159, 17}, {168, 14}, {175, 12}, {181, 10}, {186, 8},
}

// Next returns the track after the field has moved by so much in s, to value. Its
// thresholds and gains are those that cost the fewest bits for walking and steering.
func (t *Track) Next(s Span, value, moved int64) Track {
	const one = 1 << fraction
	size := abs(moved)
	switch {
	case uint64(size) > maxStep, size == 0 && (t.state <= fresh || s.ticks == 0):
		return Track{Value: value}
	case s.ticks == 0, t.state == resting && size > s.ticks: // one leap is more often a new setting than a new speed
		return Start(value)
	case t.state <= fresh:
		return Track{Value: value, slope: int32(s.perTick(moved * one)), state: t.state + 1}
	}
	miss := moved*one - t.travel(s)
	off, perTick := abs(miss), s.perTick(miss)
	next := Track{Value: value, state: curving}
	switch line := one + size*one/32; {
	case t.state < curving && off <= line+one/8:
		gain := lineGains[t.state]
		next.slope = t.slope + int32(perTick*gain.slope>>8)
		next.offset = int8(min(max(-miss*gain.offset>>fraction, -127), 127))
		next.state = min(t.state+1, longStraight)
	case t.state > straight && t.state < curving, off > line+6*one:
		if size == 0 {
			return Track{Value: value}
		}
		return Track{Value: value, slope: int32(s.perTick(moved * one)), state: fresh}
	default:
		toSlope := perTick - perTick>>2
		if t.state != curving || off > 2*one {
			toSlope = perTick + perTick>>3
		}
		next.slope = int32(int64(t.slope) + 2*int64(t.bend)*s.ticks + toSlope)
		next.bend = int16(min(max(int64(t.bend)+s.perTick(perTick)*5>>4, -1<<15), 1<<15-1))
	}
	if size == 0 && abs(int64(next.slope))*s.ticks < one/32 {
		return Track{Value: value}
	}
	return next
}

func (s Span) perTick(v int64) int64 { return v * s.inverse >> 16 }

// abs has no branch to mispredict.
func abs(v int64) int64 { return (v ^ v>>63) - v>>63 }
