package netcode

import (
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/motion"
)

// cursor is the encoder's state between the entries of a snapshot.
type cursor struct {
	next   int              // the slot that an entry is about, unless opSkip says otherwise
	age    int64            // of the baseline, in ticks
	edits  [maxEdits][]byte // of the first patches that differ
	known  int              // how many of those there are
	blob   *blob            // the last that an entry has given
	misses [MaxFields]int64
}

// writeEntries makes slots, in order of number, the entries of f, for as long as w stays
// within room bits, and returns how many that was. The first goes in any case.
func (f *sentSnapshot) writeEntries(w *bitio.Writer, slots []*slot, room int) int {
	f.entries, f.tracks = f.entries[:0], f.tracks[:0]
	var c cursor
	for i, s := range slots {
		before := *w
		f.writeEntry(w, &c, s)
		if w.Len() > room && i > 0 {
			*w, f.entries = before, f.entries[:i]
			break
		}
	}
	return len(f.entries)
}

// writeEntry writes a ghost's state, and adds it to f. It leaves the slot as it
// is, so that the entry can be taken back.
func (f *sentSnapshot) writeEntry(w *bitio.Writer, c *cursor, s *slot) {
	s.planBlob()
	start := w.Len()
	if s.number != c.next {
		w.Unary(uint(opSkip))
		w.Uint(uint64(s.number - c.next - 1))
	}
	c.next = s.number + 1
	o, at := s.ghost, len(f.tracks)
	f.tracks = slices.Grow(f.tracks, len(o.values))[:at+len(o.values)]

	var rested, jumped int64 // ticks ago, plus one; zero if not since the baseline
	if s.known && s.base.version == o.rest.version && o.rest.until > s.base.tick {
		rested = f.tick - o.rest.until + 1
	}
	if o.jumped > s.shown && (!s.known || o.jumped >= s.base.tick) {
		jumped = f.tick - o.jumped + 1
	}
	if rested|jumped != 0 {
		w.Unary(uint(opMarks))
		w.Uint(uint64(rested))
		w.Uint(uint64(jumped))
	}
	if s.known && s.pace != s.base.pace || !s.known && s.pace != 0 {
		w.Unary(uint(opPace))
		w.Bits(uint64(s.pace), paceBits)
	}
	if s.known {
		s.writeDelta(w, c, f.tick-s.base.tick, rested|jumped != 0, f.tracks[at:])
	} else {
		s.writeWhole(w, c, f.tick, f.tracks[at:])
	}
	f.entries = append(f.entries, entry{
		slot: s, version: o.version, nth: s.last.nth + 1, blob: s.blobState.sending,
		pace: s.pace, bits: int32(w.Len() - start), tracks: int32(at),
	})
}

func (s *slot) writeWhole(w *bitio.Writer, c *cursor, tick int64, tracks []motion.Track) {
	o := s.ghost
	w.Unary(uint(opWhole))
	w.Wide(uint64(o.id.Index))
	w.Wide(uint64(uint32(tick) - o.id.Tick))
	w.Uint(uint64(tick - s.shown))
	w.Uint(uint64(o.layout.index))
	w.Bool(o.owner == s.link)
	w.Bytes(o.tag)
	for i, v := range o.values {
		w.Wide(bitio.Fold(v))
		tracks[i] = o.layout.fields[i].start(v)
	}
	w.Bool(s.blobState.op != blobKept)
	if s.blobState.op != blobKept {
		s.writeBlob(w, c)
	}
}

// writeDelta writes by how much each field misses the guess made from the
// baseline. After a rest or a jump there is no guess.
func (s *slot) writeDelta(w *bitio.Writer, c *cursor, age int64, marked bool, tracks []motion.Track) {
	if age != c.age {
		w.Unary(uint(opAge))
		w.Uint(uint64(age - 1))
		c.age = age
	}
	var span motion.Span
	if !marked {
		span = motion.Over(age)
	}
	// The commonest entry is all trits, so those are gathered as the fields go by.
	var still, steady, trits uint64
	var tritBits uint
	onlyTrits := true
	n := len(s.tracks)
	fields, values, misses, tracks := s.ghost.layout.fields[:n], s.ghost.values[:n], c.misses[:n], tracks[:n]
	for i := range s.tracks {
		f, base, v := &fields[i], &s.tracks[i], values[i]
		if !base.Moving() && v == base.Value {
			misses[i], tracks[i] = 0, motion.Track{Value: v}
			continue
		}
		guess := base.Guess(span)
		miss := f.shortest(v - base.Value - guess)
		misses[i], tracks[i] = miss, f.follow(base, span, v, guess+miss)
		switch {
		case base.Steady():
			steady = max(steady, uint64(miss+1))
			trits, tritBits = bitio.AddTrit(trits, tritBits, miss)
		case base.Moving():
			onlyTrits = false
		default:
			still |= uint64(miss)
		}
	}
	code := opHit + op(trits&1)
	switch {
	case still != 0:
		code = opDelta
	case steady > 2:
		code = opMotion
	}
	if s.blobState.op != blobKept {
		w.Unary(uint(opBlob))
	}
	if code <= opNear && onlyTrits && tritBits < 32 {
		w.Bits((trits|1)<<code, max(tritBits, 1)+uint(code)) // the operation takes the place of the first bit
	} else {
		s.writeMisses(w, code, steady <= 2, misses)
	}
	if s.blobState.op != blobKept {
		s.writeBlob(w, c)
	}
}

// writeMisses writes an operation and its fields. Trits says that no steady field misses by more than one.
func (s *slot) writeMisses(w *bitio.Writer, code op, trits bool, misses []int64) {
	w.Unary(uint(code))
	if code == opDelta {
		w.Bool(trits)
	}
	first := code <= opNear
	for i, miss := range misses {
		switch base := &s.tracks[i]; {
		case base.Steady() && first:
			first = false
			if code == opNear {
				w.Bool(miss < 0)
			}
		case base.Steady() && trits:
			w.Bits(bitio.AddTrit(0, 0, miss))
		case base.Steady() && code == opDelta:
			w.Leap(miss, turnScale)
		case base.Steady():
			w.Miss(miss)
		case base.Moving():
			w.Leap(miss, freshScale)
		case code == opDelta:
			w.Leap(miss, stillScale)
		}
	}
}

// start returns the field's track in a sample that has no baseline.
func (f *field) start(v int64) motion.Track {
	if f.interpolates {
		return motion.Start(v)
	}
	return motion.Track{Value: v}
}

// follow returns the field's track once it has moved from base to v.
func (f *field) follow(base *motion.Track, span motion.Span, v, moved int64) motion.Track {
	if f.interpolates {
		return base.Next(span, v, moved)
	}
	return motion.Track{Value: v}
}
