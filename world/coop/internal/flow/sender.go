// Package flow finds how fast one peer can send to another, through any relays, without
// building a queue in front of what is urgent. It is handed its time, and does no I/O.
//
// The receiver reports what has arrived and when. If even the quickest packet of a round
// trip has been held up, the path was full all that time, and so what arrived meanwhile is
// what it can carry. Jitter and loss hold up only some packets, and are not taken for that.
package flow

import (
	"cmp"
	"time"
)

const (
	// Overhead is about what the layers beneath add to a packet, in bytes.
	Overhead = 80

	// Rates are in bytes a second.
	minRate, firstRate, maxRate = 6_000, 64_000, 100e6
	// firstBurst may go at once, until the path has been found full.
	firstBurst = 10_000
	// maxQueueing is the delay past which a path counts as full.
	maxQueueing = 50 * time.Millisecond
	// What is in flight may last for slack beyond the round trip. So a rate that is too high
	// makes a queue of a bounded length, and not one that grows until it is noticed.
	slack = 40 * time.Millisecond
	// haste lets credit make up for a time in which too much was in flight.
	haste = 1.25
	// probeEvery is the time between probes while too much is in flight.
	probeEvery = 200 * time.Millisecond
)

// Sender is the sending end of a path. The zero Sender is ready to use.
type Sender struct {
	now    time.Time
	frames frames
	rate   float64
	// credit is the bytes that may be sent now, and reserve those that snapshots may in any case.
	credit, reserve float64
	share           float64 // of the rate that goes into the reserve

	sent, arrived counts
	pieces        []stamp // of the stream, that have not arrived
	marks         [256]stamp
	mark          byte  // that of this frame's datagrams
	passed        int64 // the bytes of datagrams up to the last mark that has arrived

	base          time.Duration // the round trip of the empty path
	theirSlowness time.Duration
	round         round
	streak        int           // the full rounds in a row, or if negative the others
	before        time.Duration // the queueing in the last round
	peak          float64       // about the most that has lately arrived in a second
	resumed       time.Time     // when the last stall ended
	settled       bool          // it has been found full
	quality       quality
}

// counts are bytes, with their Overhead.
type counts struct{ stream, datagrams int64 }

func (c counts) total() int64 { return c.stream + c.datagrams }

// stamp says when a count of bytes was reached.
type stamp struct {
	at    time.Time
	count int64
}

// round is what has been seen in about one round trip.
type round struct {
	began         time.Time
	sent, arrived int64 // as it began
	// The quickest round trips. Datagrams overtake the stream, so each has its own.
	stream, datagram time.Duration
	last             time.Duration // which may show a queue that is only beginning
}

// Advance comes before a frame's sending. Share is the part of the rate that snapshots get if others want it all.
func (s *Sender) Advance(now time.Time, share float64) {
	if s.rate == 0 {
		s.now, s.rate, s.credit = now, firstRate, firstBurst
	}
	earned := s.rate * max(now.Sub(s.now), 0).Seconds()
	burst := max(s.rate*(time.Second/20+s.frames.slowness()).Seconds(), 1200)
	if !s.settled {
		burst = max(burst, firstBurst)
	}
	s.noteStall(now)
	s.frames.add(now)
	s.now, s.share = now, share
	if s.room() < -s.rate*slack.Seconds() { // behind a long message of play, or the receiver is silent
		share = min(share, 0.25)
	}
	// A debt is forgiven, since what was sent unasked is counted while it is in flight.
	s.credit = min(max(s.credit, -burst)+earned*haste, burst)
	s.reserve = min(max(s.reserve, -burst)+earned*share, burst)
}

// noteStall starts measuring afresh if the game has missed some frames.
func (s *Sender) noteStall(now time.Time) {
	if s.frames.stalled(now) {
		s.resumed, s.round = now, round{}
	}
}

// slowness is the delay that slow frames at the two ends can add to a round trip, and that is no queue.
func (s *Sender) slowness() time.Duration { return s.frames.slowness() + s.theirSlowness }

// Rate returns the bytes a second that the path is thought to carry.
func (s *Sender) Rate() int { return int(cmp.Or(s.rate, firstRate)) }

// Credit returns how many bytes of what can wait may be sent now.
func (s *Sender) Credit() int { return int(min(s.credit, s.room())) }

// SnapshotCredit returns how many bytes of snapshots may be sent now.
func (s *Sender) SnapshotCredit() int {
	if s.share < 1 || s.room() < -s.rate*slack.Seconds() {
		return int(s.reserve)
	}
	return s.Credit()
}

// room returns how many more bytes may be in flight.
func (s *Sender) room() float64 {
	inFlight := s.sent.stream - s.arrived.stream + s.sent.datagrams - s.passed
	return s.rate*(cmp.Or(s.base, 100*time.Millisecond)+slack+s.slowness()).Seconds() + reportBytes - float64(inFlight)
}

// SentPiece notes a piece of the reliable stream.
func (s *Sender) SentPiece(size int) {
	s.sent.stream += int64(size + Overhead)
	s.credit -= float64(size + Overhead)
	s.pieces = append(s.pieces, stamp{s.now, s.sent.stream})
}

// SentDatagram notes a datagram, and returns the mark that it must carry to Receiver.Datagram.
func (s *Sender) SentDatagram(size int) (mark byte) {
	if !s.marks[s.mark].at.Equal(s.now) {
		s.mark++
	}
	s.sent.datagrams += int64(size + Overhead)
	s.credit -= float64(size + Overhead)
	s.reserve -= float64(size + Overhead)
	s.marks[s.mark] = stamp{s.now, s.sent.datagrams}
	return s.mark
}

// WantsProbe reports whether to send an empty datagram, in case the last report was lost.
func (s *Sender) WantsProbe() bool {
	return s.room() < reportBytes/2 && s.sent.total() > 0 && s.now.Sub(s.marks[s.mark].at) >= probeEvery
}

// Read takes a report, and ignores one that is out of date or cannot be true.
func (s *Sender) Read(now time.Time, r Report) {
	if r.stream > s.sent.stream || r.stream < s.arrived.stream || r.total() <= s.arrived.total() {
		return
	}
	s.noteStall(now)
	if s.round.began.IsZero() {
		s.round = round{began: now, sent: s.sent.total(), arrived: r.total()}
	}
	var piece stamp
	for len(s.pieces) > 0 && s.pieces[0].count <= r.stream {
		piece, s.pieces = s.pieces[0], s.pieces[1:]
	}
	if piece.count > 0 {
		s.sample(&s.round.stream, now, piece.at, r.streamAge)
	}
	if mark := s.marks[r.mark]; mark.count > s.passed {
		s.passed = mark.count
		s.sample(&s.round.datagram, now, mark.at, r.markAge)
	}
	s.arrived, s.theirSlowness = r.counts, r.slowness
	if now.Sub(s.round.began) >= max(s.round.stream, s.round.datagram, s.shortestRound()) && s.round.last > 0 {
		s.endRound(now)
	}
}

// shortestRound is long enough to measure a rate by, but for the first few.
func (s *Sender) shortestRound() time.Duration {
	if s.settled {
		return 2 * maxQueueing
	}
	return maxQueueing
}

func (s *Sender) sample(quickest *time.Duration, now, sent time.Time, age time.Duration) {
	if age >= unknownAge || sent.Before(s.resumed) {
		return
	}
	trip := max(now.Sub(sent)-age, time.Millisecond)
	s.round.last = trip
	*quickest, s.base = min(cmp.Or(*quickest, trip), trip), min(cmp.Or(s.base, trip), trip)
}

// endRound slows down if the path was full, and otherwise speeds up if the rate was the limit.
func (s *Sender) endRound(now time.Time) {
	r := s.round
	seconds := now.Sub(r.began).Seconds()
	sent, arrived := float64(s.sent.total()-r.sent)/seconds, float64(s.arrived.total()-r.arrived)/seconds
	queueing, allowed := max(r.stream, r.datagram)-s.base, maxQueueing+s.slowness()
	s.round = round{began: now, sent: s.sent.total(), arrived: s.arrived.total()}
	busy := max(sent, arrived) > s.rate/2 || s.room() < 0
	trickle := !busy && sent < 2*minRate // too little to fill any path

	if queueing > allowed {
		s.streak = max(s.streak, 0) + 1
	} else {
		s.streak = min(s.streak, 0) - 1
	}
	// A frame that is a little late at either end looks like a queue too, but does not last.
	full := s.streak > 0 && busy || s.streak >= 3 && !trickle
	switch {
	case full:
		s.rate = max(min(s.rate, 0.9*arrived), s.rate/float64(1+s.streak), minRate)
		s.peak, s.settled = 0.7*s.peak, true
	case s.streak < 0 && sent > s.rate/2 && r.last < s.base+allowed:
		s.rate = max(s.rate, min(s.grown(arrived), maxRate))
	}
	s.peak = max(s.peak, arrived)
	steady := (queueing - s.before).Abs() < maxQueueing/2
	if s.streak >= 4 && steady && sent < 1.2*arrived && r.datagram > s.base+allowed { // sending less has not helped, so the path has grown longer
		s.base, s.rate, s.streak, s.settled = r.datagram, max(s.rate, firstRate), 0, false
	}
	s.before = queueing
	s.quality.observe(now, s, full && busy)
}

// grown returns a higher rate. It is gentle near where the path was last full, and never runs
// far ahead of what arrives, since a queue takes time to show.
func (s *Sender) grown(arrived float64) float64 {
	if !s.settled {
		return min(2*s.rate, 2.5*arrived)
	}
	probing := s.rate * (1 + min(0.006*float64(-s.streak), 0.25))
	return min(max(probing, min(1.25*s.rate, 0.75*s.peak)), 1.5*arrived)
}
