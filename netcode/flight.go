package netcode

import (
	"fmt"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/motion"
)

// flight is what a snapshot held, kept until the receiver acknowledges it.
type flight struct {
	seq  uint64
	tick int64
	*manifest
}

// manifest is a flight's contents. Links reuse them.
type manifest struct {
	entries  []entry
	tracks   []motion.Track
	despawns []*slot
	pieces   []sentPiece
}

type entry struct {
	slot         *slot
	version, nth uint64
	blob         *blob
	heavy        bool
	tracks       int32 // where its fields start in the manifest's
}

// takeOff starts the record of the next snapshot.
func (l *Link) takeOff() *flight {
	l.seq++
	l.sentAt = l.sender.tick
	f := &l.flights[l.seq%window]
	l.retire(f)
	*f = flight{seq: l.seq, tick: l.sender.tick}
	if last := len(l.spare) - 1; last >= 0 {
		f.manifest, l.spare = l.spare[last], l.spare[:last]
	} else {
		f.manifest = new(manifest)
	}
	return f
}

// retire empties a flight's manifest, if it still has one, for reuse.
func (l *Link) retire(f *flight) {
	if m := f.manifest; m != nil {
		clear(m.entries)
		clear(m.despawns)
		clear(m.pieces)
		*m = manifest{m.entries[:0], m.tracks[:0], m.despawns[:0], m.pieces[:0]}
		l.spare, f.manifest = append(l.spare, m), nil
	}
}

// commit tells the slots that their entries are on the way.
func (f *flight) commit() {
	for i := range f.entries {
		e := &f.entries[i]
		s := e.slot
		s.last.tick, s.last.nth, s.last.version = f.tick, e.nth, e.version
		s.used, s.heavy, s.waiting = true, e.heavy, notWaiting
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
	if f := &l.flights[newest%window]; newest > l.acked {
		l.acked = newest
		if f.seq == newest {
			l.ackedTick = f.tick
			l.rtt.Add(float64(l.sender.tick - f.tick))
		}
	}
	for back := range min(newest, ackBits+1) {
		f := &l.flights[(newest-back)%window]
		if f.manifest != nil && f.seq == newest-back && (back == 0 || missing>>(back-1)&1 == 0) {
			l.arrived(f)
		}
	}
	return nil
}

// arrived makes what f held the baseline, where it is the newest.
func (l *Link) arrived(f *flight) {
	for i := range f.entries {
		e := &f.entries[i]
		s := e.slot
		if s.ghost == nil || e.nth <= s.base.nth {
			continue
		}
		s.known, s.base = true, sample{f.tick, e.nth, e.version, e.blob}
		copy(s.tracks, f.tracks[e.tracks:])
		if e.version == s.ghost.version && e.blob == s.ghost.blob {
			l.unsettled.remove(s.number)
			s.cargo, s.waiting = cargo{}, notWaiting
		}
	}
	l.despawnsArrived(f)
	for _, p := range f.pieces {
		p.arrived()
	}
	l.retire(f)
}
