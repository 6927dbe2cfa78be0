package netcode

import (
	"cmp"
	"container/heap"
	"math"
	"math/bits"
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
)

const (
	notWaiting = math.MinInt64
	// largeBits is the length above which an unchanged entry is not repeated every tick.
	largeBits = 160
	// trailerBits is what must follow the entries: opEnd, the settled flag and
	// the end of the pieces.
	trailerBits = int(opEnd) + 3
)

// Snapshot appends one datagram for the Receiver to dst. Call it after the
// tick's changes, every tick or every few; a closed link appends nothing.
//
// The datagram is at most budget bytes, taken as between MinBudget and
// MaxSnapshot, unless a single ghost needs more. What does not fit waits and
// gains priority. To spend more in a tick, call again while Pending.
//
// After 128 snapshots with no Ack the link sends bare headers until one comes,
// so a silent receiver costs bounded memory.
func (l *Link) Snapshot(dst []byte, budget int) []byte {
	if l.closed {
		return dst
	}
	room := 8 * min(max(budget, MinBudget), MaxSnapshot)
	l.hide()
	paused := l.paused()
	w, f := l.begin(dst)
	if paused {
		w.Bool(false)
		return l.finish(&w, f, 0, false)
	}
	l.writeDespawns(&w, f, room/3)
	settled := l.gather()
	settled = l.writeDue(&w, f, l.roomForEntries(room)) && settled
	return l.finish(&w, f, room, settled)
}

// begin starts a snapshot, and writes its header.
func (l *Link) begin(dst []byte) (bitio.Writer, *sentSnapshot) {
	w, f := bitio.NewWriter(dst), l.beginSnapshot()
	l.writeHeader(&w, f)
	return w, f
}

// roomForEntries returns how far into a snapshot of room bits its entries may reach.
func (l *Link) roomForEntries(room int) int {
	if l.piecesDue() {
		room -= max(room/4, pieceBits)
	}
	return room - trailerBits
}

// finish writes what follows the entries.
func (l *Link) finish(w *bitio.Writer, f *sentSnapshot, room int, settled bool) []byte {
	w.Unary(uint(opEnd))
	w.Bool(settled)
	if room > 0 {
		l.writePieces(w, f, room-1)
	}
	w.Bool(false)
	return w.Finish()
}

// Pending reports whether a Snapshot now would be worth sending. A game with
// no predicted ghosts may skip it otherwise, and then rest costs nothing at all.
func (l *Link) Pending() bool {
	if l.paused() {
		return l.sender.tick-l.sentAt >= int64(l.sender.config.Repeat)
	}
	l.hide()
	l.gather()
	return len(l.due) > 0 || l.piecesDue() || slices.ContainsFunc(l.despawning, l.despawnDue)
}

func (l *Link) paused() bool { return l.seq-l.acked >= window }

func (l *Link) writeHeader(w *bitio.Writer, f *sentSnapshot) {
	short := l.acked > 0 && f.seq-l.acked < shortReach && f.tick-l.ackedTick < shortReach
	w.Bool(short)
	if short {
		w.Bits(f.seq%(1<<shortBits), shortBits)
		w.Bits(uint64(f.tick)%(1<<shortBits), shortBits)
	} else {
		w.Wide(f.seq)
		w.Wide(uint64(f.tick))
	}
}

// gather lists in l.due, by number, the slots that have an entry to send. It
// reports whether they include every unacknowledged ghost that could be predicted.
func (l *Link) gather() (all bool) {
	tick, repeat := l.sender.tick, int64(l.sender.config.Repeat)
	l.due, l.dueBits, all = l.due[:0], 0, true
	l.pacing.advance(tick)
	for i, word := range l.unacked {
		if resting := l.pacing.resting; i < len(resting) && word&resting[i] != 0 {
			word, all = word&^resting[i], false
		}
		for ; word != 0; word &= word - 1 {
			s := l.slots[i<<6+bits.TrailingZeros64(word)]
			o := s.ghost
			s.known = s.known && s.last.nth-s.base.nth < baselineReach
			repeated := s.bits > largeBits && s.last.version == o.version && tick-s.last.tick < repeat
			if s.last.tick == tick || repeated || s.awaitsTransfer() {
				all = all && o.layout.mode == Interpolated
				continue
			}
			if s.waiting == notWaiting {
				s.waiting = tick
			}
			l.due, l.dueBits = append(l.due, s), l.dueBits+s.expectedBits()
		}
	}
	return all
}

// writeDue writes as many due entries as leave w within room bits. It reports
// whether all that could be predicted are among them.
func (l *Link) writeDue(w *bitio.Writer, f *sentSnapshot, room int) (all bool) {
	start := *w
	if n := f.writeEntries(w, l.due, room); n == len(l.due) && w.Len() <= room {
		f.commit()
		return true
	}

	// Take the most urgent, for as long as their lengths alone would fit.
	l.rankDue()
	*w = start
	for c := (cursor{}); len(l.queue) > 0 && w.Len() <= room; {
		s := l.queue.take()
		c.next = s.number
		f.writeEntry(w, &c, s)
		l.chosen = append(l.chosen, s)
	}

	// Naming their slots takes more, so shed the least urgent until they do fit.
	// The most urgent always goes, or a long entry could starve.
	for n := len(l.chosen); n > 0; {
		l.due = append(l.due[:0], l.chosen[:n]...)
		slices.SortFunc(l.due, func(a, b *slot) int { return cmp.Compare(a.number, b.number) })
		*w = start
		f.writeEntries(w, l.due, math.MaxInt)
		if w.Len() <= room || n == 1 {
			break
		}
		n = max(n*(room-start.Len())/(w.Len()-start.Len()), 1)
	}
	f.commit()
	predictable := func(s *slot) bool { return s.ghost.layout.mode != Interpolated }
	return !slices.ContainsFunc(l.chosen[len(l.due):], predictable) &&
		!slices.ContainsFunc(l.queue, func(u urgent) bool { return predictable(u.slot) })
}

// rankDue puts the due slots in the queue, with none chosen yet.
func (l *Link) rankDue() {
	l.queue, l.chosen = l.queue[:0], l.chosen[:0]
	for _, s := range l.due {
		l.queue = append(l.queue, urgent{s.weight * float64(l.sender.tick-s.waiting+1) / float64(int(1)<<(2*s.pace)), s})
	}
	heap.Init(&l.queue)
}

type urgent struct {
	score float64
	slot  *slot
}

// byUrgency is a heap with the highest score first.
type byUrgency []urgent

func (q *byUrgency) Len() int           { return len(*q) }
func (q *byUrgency) Less(i, j int) bool { return (*q)[i].score > (*q)[j].score }
func (q *byUrgency) Swap(i, j int)      { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }
func (q *byUrgency) Push(x any)         { *q = append(*q, x.(urgent)) }

// Pop returns nothing, which saves an allocation: take has read the element.
func (q *byUrgency) Pop() any {
	*q = (*q)[:len(*q)-1]
	return nil
}

func (q *byUrgency) take() *slot {
	s := (*q)[0].slot
	heap.Pop(q)
	return s
}
