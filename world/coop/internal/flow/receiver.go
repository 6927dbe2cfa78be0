package flow

import (
	"encoding/binary"
	"time"
)

const (
	// reportBytes of arrivals are reported every quickly. Fewer wait until slowly, if they are datagrams.
	reportBytes     = 600
	quickly, slowly = 30 * time.Millisecond, 95 * time.Millisecond
	// unknownAge is reported for what arrived long ago, or in a stall.
	unknownAge = 16 * time.Second
)

// Receiver is the receiving end of a path. The zero Receiver is ready to use.
type Receiver struct {
	arrived, reported counts
	mark              byte
	streamAt, markAt  time.Time
	frames            frames
	reportedAt        time.Time
}

// EndFrame notes that a frame has passed. If it followed a stall, what it found may have arrived at any time.
func (r *Receiver) EndFrame(now time.Time) {
	if r.frames.stalled(now) {
		r.streamAt, r.markAt = time.Time{}, time.Time{}
	}
	r.frames.add(now)
}

// Piece notes a piece of the reliable stream.
func (r *Receiver) Piece(now time.Time, size int) {
	r.arrived.stream += int64(size + Overhead)
	r.streamAt = now
}

// Datagram notes a datagram, with the mark that Sender.SentDatagram gave it.
func (r *Receiver) Datagram(now time.Time, size int, mark byte) {
	const overtaken = 32 // the most marks by which one is
	r.arrived.datagrams += int64(size + Overhead)
	if r.mark-mark >= overtaken || r.mark == mark {
		r.mark, r.markAt = mark, now
	}
}

// Due reports whether it is time for a report.
func (r *Receiver) Due(now time.Time) bool {
	since := now.Sub(r.reportedAt)
	return r.arrived.total()-r.reported.total() >= reportBytes && since >= quickly || r.arrived.datagrams > r.reported.datagrams && since >= slowly
}

// AppendReport appends six uvarints: the bytes of the stream and of datagrams so far, the
// newest mark, and the milliseconds since the last piece and since that mark arrived, and
// those by which its frames are slow.
func (r *Receiver) AppendReport(b []byte, now time.Time) []byte {
	r.reported, r.reportedAt = r.arrived, now
	age := func(t time.Time) int64 { return min(max(now.Sub(t), 0), unknownAge).Milliseconds() }
	for _, v := range [...]int64{r.arrived.stream, r.arrived.datagrams, int64(r.mark), age(r.streamAt), age(r.markAt), r.frames.slowness().Milliseconds()} {
		b = binary.AppendUvarint(b, uint64(v))
	}
	return b
}

// Report says what has arrived.
type Report struct {
	counts
	mark               byte
	streamAge, markAge time.Duration
	slowness           time.Duration
}

// ParseReport undoes AppendReport, and returns what follows.
func ParseReport(b []byte) (r Report, rest []byte, ok bool) {
	var values [6]int64
	for i := range values {
		v, n := binary.Uvarint(b)
		if n <= 0 || v > 1<<60 || i >= 2 && v > 1<<16 {
			return r, nil, false
		}
		values[i], b = int64(v), b[n:]
	}
	ms := func(v int64) time.Duration { return time.Duration(v) * time.Millisecond }
	return Report{counts{values[0], values[1]}, byte(values[2]), ms(values[3]), ms(values[4]), ms(values[5])}, b, true
}
