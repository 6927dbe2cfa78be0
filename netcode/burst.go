package netcode

import (
	"cmp"
	"slices"
)

// Burst sends as many snapshots as the ghosts that are due need, and none if nothing is
// Pending. Each is appended to prefix and passed to send, which must not keep it.
//
// Together they have about budget bytes, and the most urgent ghosts go first. It costs
// less than calling Snapshot again and again, and returns how many ghosts it has sent.
// It suits Interpolated ghosts: it never tells the receiver that the others are settled.
func (l *Link) Burst(prefix []byte, budget int, send func([]byte)) (entries int) {
	if l.closed || !l.Pending() {
		return 0
	}
	if l.paused() {
		send(l.Snapshot(prefix, budget))
		return 0
	}
	due := l.mostUrgent(8 * budget)
	// The lengths are only estimates, so the last datagram may pass the budget.
	for spare := budget + budget/4; ; {
		room := 8 * min(max(spare, MinBudget), MaxSnapshot)
		w, f := l.begin(prefix)
		l.writeDespawns(&w, f, room/3)
		n := f.writeEntries(&w, due, l.roomForEntries(room))
		f.commit()
		datagram := l.finish(&w, f, room, false)
		send(datagram)
		due, entries, spare = due[n:], entries+n, spare-len(datagram)+len(prefix)
		if spare < MinBudget || l.paused() || len(due) == 0 && !l.piecesDue() {
			return entries
		}
	}
}

// mostUrgent returns, by number, as many of the due slots as should fit in room bits.
func (l *Link) mostUrgent(room int) []*slot {
	if l.dueBits <= room {
		return l.due
	}
	l.rankDue()
	for room > 0 && len(l.queue) > 0 {
		s := l.queue.take()
		l.chosen, room = append(l.chosen, s), room-s.expectedBits()
	}
	slices.SortFunc(l.chosen, func(a, b *slot) int { return cmp.Compare(a.number, b.number) })
	return l.chosen
}

// expectedBits guesses the length of a slot's next entry.
func (s *slot) expectedBits() int {
	if !s.known {
		return 64 + 8*len(s.ghost.tag) + 24*len(s.tracks) + 8*min(len(s.ghost.Blob()), maxPatch)
	}
	return int(s.bits)
}
