package netcode

import (
	"math"
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/patch"
)

const (
	// pieceBits is the most that one piece takes in a snapshot.
	pieceBits = 8*pieceSize + 160
	// A piece's state is the tick at which it was last sent, or one of these.
	pieceUnsent  = math.MinInt64 / 2
	pieceArrived = math.MaxInt64 / 2
)

// cargo is how a slot's next entry will give the ghost's blob.
type cargo struct {
	op      blobOp
	sending *blob // what the receiver will then have
	parcel  *parcel

	// patch leads from one blob to another, if it fits.
	from, to *blob
	patch    []byte
	fits     bool
}

// parcel is a blob too different from the baseline's for a patch. It goes in
// pieces, and an entry refers to it once they have all been acknowledged.
type parcel struct {
	number  uint64
	blob    *blob
	pieces  []int64
	missing int
}

type sentPiece struct {
	parcel *parcel
	index  int
}

// load decides the slot's cargo, and reports whether an entry can be sent: the
// first one waits for its parcel, so that no ghost spawns without its blob.
func (s *slot) load() bool {
	c, want := &s.cargo, s.ghost.blob
	var have *blob
	if s.known {
		have = s.base.blob
	}
	if have == want {
		c.op, c.sending, c.parcel = blobKept, have, nil
		return true
	}
	if c.from != have || c.to != want {
		c.from, c.to = have, want
		c.patch, c.fits = patch.Append(c.patch[:0], have.bytes(), want.bytes(), longestPatch)
	}
	if c.fits {
		c.op, c.sending, c.parcel = blobPatched, want, nil
		return true
	}
	// A parcel is finished even if the blob changes again, or none might ever be.
	if c.parcel == nil || c.parcel.blob == have {
		s.wrapParcel(want)
	}
	if c.parcel.missing == 0 {
		c.op, c.sending = blobParcel, c.parcel.blob
		return true
	}
	c.op, c.sending = blobKept, have
	return s.known
}

func (s *slot) wrapParcel(b *blob) {
	l := s.link
	if !slices.Contains(l.parcelled, s) {
		l.parcelled = append(l.parcelled, s)
	}
	l.parcels++
	n := piecesIn(len(b.data))
	s.cargo.parcel = &parcel{l.parcels, b, slices.Repeat([]int64{pieceUnsent}, n), n}
}

func piecesIn(size int) int { return (size + pieceSize - 1) / pieceSize }

func (c *cargo) write(w *bitio.Writer) {
	w.Unary(uint(c.op))
	switch c.op {
	case blobPatched:
		w.Bytes(c.patch)
	case blobParcel:
		w.Uint(c.parcel.number)
	}
}

// overdue returns the last tick whose pieces should have been acknowledged by now.
func (l *Link) overdue() int64 {
	return l.sender.tick - int64(l.rtt.High()) - int64(l.sender.config.Repeat)
}

func (l *Link) piecesDue() bool {
	l.parcelled = slices.DeleteFunc(l.parcelled, func(s *slot) bool {
		return s.cargo.parcel == nil || s.cargo.parcel.missing == 0
	})
	overdue := l.overdue()
	return slices.ContainsFunc(l.parcelled, func(s *slot) bool { return slices.Min(s.cargo.parcel.pieces) <= overdue })
}

// writePieces fills w up to room bits with pieces that are due, oldest parcel first.
func (l *Link) writePieces(w *bitio.Writer, f *flight, room int) {
	overdue := l.overdue()
	for _, s := range l.parcelled {
		p, next := s.cargo.parcel, -1
		for i, sent := range p.pieces {
			if sent > overdue {
				continue
			}
			if w.Len()+pieceBits > room {
				return
			}
			w.Bool(true)
			w.Bool(i == next)
			if i != next {
				w.Uint(uint64(s.number))
				w.Uint(p.number)
				w.Uint(uint64(len(p.blob.data)))
				w.Uint(uint64(i))
			}
			w.Raw(p.blob.data[i*pieceSize : min((i+1)*pieceSize, len(p.blob.data))])
			p.pieces[i], next, s.used = f.tick, i+1, true
			f.pieces = append(f.pieces, sentPiece{p, i})
		}
	}
}

func (p sentPiece) arrived() {
	if p.parcel.pieces[p.index] != pieceArrived {
		p.parcel.pieces[p.index] = pieceArrived
		p.parcel.missing--
	}
}
