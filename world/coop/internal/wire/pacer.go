package wire

import "time"

const (
	// The bulk lane's window starts at the least. The most fills 100 Mbit/s over a round trip of 150 ms.
	minBulkWindow, maxBulkWindow = 2 * pieceSize, 2 << 20
	// minQueueing is the delay that the bulk lane may add to play, or half the round trip if that is more.
	minQueueing = 40 * time.Millisecond
)

// pacer sizes the bulk lane's window. Both lanes share one stream, so whatever is
// sent beyond what the path holds waits in front of play. The pacer measures the
// rate and the least round trip, and keeps only a little more than their product in flight.
type pacer struct {
	window   int
	minTrip  time.Duration
	sent     int64 // in both lanes
	inFlight []sentPiece
}

// sentPiece is a piece of the bulk lane.
type sentPiece struct {
	at      time.Time
	end     int64 // the pacer's sent, with this piece
	unacked int   // as it left, itself included
}

// note records a piece that has raised the unacknowledged bytes from before to after.
func (p *pacer) note(now time.Time, before, after int, bulk bool) {
	p.sent += int64(after - before)
	if bulk {
		p.inFlight = append(p.inFlight, sentPiece{now, p.sent, after})
	}
}

// acknowledge adjusts the window to the newest piece that has arrived.
func (p *pacer) acknowledge(now time.Time, unacked int, idle bool) {
	var newest sentPiece
	for len(p.inFlight) > 0 && p.inFlight[0].end <= p.sent-int64(unacked) {
		newest, p.inFlight = p.inFlight[0], p.inFlight[1:]
	}
	if p.window == 0 || idle && len(p.inFlight) == 0 { // the path may change before the next piece
		p.window, p.minTrip = minBulkWindow, time.Minute
		return
	}
	if newest.unacked == 0 {
		return
	}
	trip := max(now.Sub(newest.at), time.Millisecond)
	p.minTrip = min(p.minTrip, trip)
	target := p.minTrip + max(minQueueing, p.minTrip/2)
	window := int(float64(newest.unacked) * min(target.Seconds()/trip.Seconds(), 2))
	if trip < target { // the piece may have left before the window was full
		window = max(window, p.window)
	}
	p.window = min(max(window, minBulkWindow), maxBulkWindow)
}
