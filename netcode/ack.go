package netcode

import (
	"fmt"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/motion"
)

// sentSnapshot is what a snapshot held, kept until the receiver acknowledges it.
type sentSnapshot struct {
	seq  uint64
	tick int64
	*contents
}

// contents lists what one snapshot carried. Links reuse the slices, or
// encoding would take 90% longer.
type contents struct {
	entries  []entry
	tracks   []motion.Track
	despawns []*slot
	pieces   []sentPiece
}

type entry struct {
	slot         *slot
	version, nth uint64
	blob         *blob
	pace         uint8
	bits         int32
	tracks       int32 // where its fields start in contents.tracks
}

// beginSnapshot starts the record of the next snapshot.
func (l *Link) beginSnapshot() *sentSnapshot {
	l.seq++
	l.sentAt = l.sender.tick
	f := &l.sent[l.seq%window]
	l.recycle(f)
	*f = sentSnapshot{seq: l.seq, tick: l.sender.tick}
	if last := len(l.spare) - 1; last >= 0 {
		f.contents, l.spare = l.spare[last], l.spare[:last]
	} else {
		f.contents = new(contents)
	}
	return f
}

// recycle empties a snapshot's contents, if it still has them, for reuse.
func (l *Link) recycle(f *sentSnapshot) {
	if m := f.contents; m != nil {
		clear(m.entries)
		clear(m.despawns)
		clear(m.pieces)
		*m = contents{m.entries[:0], m.tracks[:0], m.despawns[:0], m.pieces[:0]}
		l.spare, f.contents = append(l.spare, m), nil
	}
}

// commit tells the slots that their entries are on the way.
func (f *sentSnapshot) commit() {
	for i := range f.entries {
		e := &f.entries[i]
		s := e.slot
		s.last.tick, s.last.nth, s.last.version = f.tick, e.nth, e.version
		s.used, s.bits, s.waiting = true, e.bits, notWaiting
		if s.pace > 0 {
			s.link.pacing.resting.add(s.number)
		}
	}
}

// Ack takes a message from Receiver.Ack. They may be lost, repeated or reordered.
func (l *Link) Ack(msg []byte) error {
	r := bitio.NewReader(msg)
	newest, missing := r.Wide(), r.Uint()
	if err := r.Finish(); err != nil {
		return fmt.Errorf("%w: acknowledgement: %w", ErrMalformed, err)
	}
	if l.closed {
		return nil
	}
	if newest > l.seq {
		return fmt.Errorf("%w: snapshot %d is acknowledged, but only %d were sent", ErrMalformed, newest, l.seq)
	}
	if f := &l.sent[newest%window]; newest > l.acked {
		l.acked = newest
		if f.seq == newest {
			l.ackedTick = f.tick
			l.rtt.Add(float64(l.sender.tick - f.tick))
		}
	}
	for back := range min(newest, ackBits+1) {
		f := &l.sent[(newest-back)%window]
		if f.contents != nil && f.seq == newest-back && (back == 0 || missing>>(back-1)&1 == 0) {
			l.onAcked(f)
		}
	}
	return nil
}

// onAcked makes each entry of f its ghost's baseline, unless a later one is already.
func (l *Link) onAcked(f *sentSnapshot) {
	for i := range f.entries {
		e := &f.entries[i]
		s := e.slot
		if s.ghost == nil || e.nth <= s.base.nth {
			continue
		}
		s.known, s.base = true, sample{f.tick, e.nth, e.version, e.blob, e.pace}
		copy(s.tracks, f.tracks[e.tracks:])
		if e.version == s.ghost.version && e.blob == s.ghost.blob {
			s.settle()
			s.blobState, s.waiting = blobState{}, notWaiting
		}
	}
	l.onDespawnsAcked(f)
	for _, p := range f.pieces {
		p.onAcked()
	}
	l.recycle(f)
}
