package netcode

import (
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/motion"
)

// cursor is the encoder's state between the entries of a snapshot.
type cursor struct {
	next   int   // the slot that an entry is about, unless opSkip says otherwise
	age    int64 // of the baseline, in ticks
	misses [MaxFields]int64
}

// writeEntries makes slots, in order of number, the entries of f. It stops,
// returning false, once w holds more than room bits.
func (f *sentSnapshot) writeEntries(w *bitio.Writer, slots []*slot, room int) bool {
	f.entries, f.tracks = f.entries[:0], f.tracks[:0]
	var c cursor
	for _, s := range slots {
		f.writeEntry(w, &c, s)
		if w.Len() > room {
			return false
		}
	}
	return true
}

// writeEntry writes a ghost's state, and adds it to f. It leaves the slot as it
// is, so that the entry can be taken back.
func (f *sentSnapshot) writeEntry(w *bitio.Writer, c *cursor, s *slot) {
	if s.number != c.next {
		w.Unary(uint(opSkip))
		w.Uint(uint64(s.number - c.next - 1))
	}
	c.next = s.number + 1
	o, start, at := s.ghost, w.Len(), len(f.tracks)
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
	if s.known {
		s.writeDelta(w, c, f.tick-s.base.tick, rested|jumped != 0, f.tracks[at:])
	} else {
		s.writeWhole(w, f.tick, f.tracks[at:])
	}
	f.entries = append(f.entries, entry{
		slot: s, version: o.version, nth: s.last.nth + 1, blob: s.blobState.sending,
		large: w.Len()-start > largeBits, tracks: int32(at),
	})
}

func (s *slot) writeWhole(w *bitio.Writer, tick int64, tracks []motion.Track) {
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
	s.blobState.write(w)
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
	// An opSmall entry is by far the most common, so its bits are gathered as the fields go by.
	var still, moving, trits uint64
	var tritBits uint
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
		if base.Moving() {
			moving = max(moving, uint64(miss+1))
			trits, tritBits = bitio.AddTrit(trits, tritBits, miss)
		} else {
			still |= uint64(miss)
		}
	}
	switch {
	case still != 0 || s.blobState.op != blobKept:
		w.Unary(uint(opDelta))
		for _, miss := range misses {
			w.Int(miss)
		}
		s.blobState.write(w)
	case moving > 2 || tritBits > 31:
		w.Unary(uint(opMotion))
		for i, miss := range misses {
			if s.tracks[i].Moving() {
				w.Int(miss)
			}
		}
	default:
		w.Bits(trits<<1|1, tritBits+1) // opSmall is a single one.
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
