package netcode

import (
	"bytes"
	"math"
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/patch"
)

const (
	// pieceBits is the most that one piece takes in a snapshot.
	pieceBits = 8*pieceSize + 160
	// minLike is the length from which a patch may be bettered by one from another ghost's blob.
	minLike = 32
	// A piece's state is the tick at which it was last sent, or one of these.
	pieceUnsent = math.MinInt64 / 2
	pieceAcked  = math.MaxInt64 / 2
)

// blobState is how a slot's next entry will give the ghost's blob.
type blobState struct {
	op       blobOp
	sending  *blob // what the receiver will then have
	transfer *transfer
	patch    *patch.Patch // if op is blobPatched
}

// patchCache has the patches to a ghost's blob from the last few that links have as baselines.
// Links to receivers that are about as far away need the same ones.
type patchCache struct {
	entries []cachedPatch
	next    int
}

type cachedPatch struct {
	from, to *blob
	patch    patch.Patch
	fits     bool
}

// find returns a patch that is good until the next call, or nil if it would be too long.
func (c *patchCache) find(from, to *blob) *patch.Patch {
	const size = 4
	at := slices.IndexFunc(c.entries, func(p cachedPatch) bool { return p.from == from && p.to == to })
	if at < 0 {
		at, c.next = c.next, (c.next+1)%size
		if at == len(c.entries) {
			c.entries = append(c.entries, cachedPatch{})
		}
		p := &c.entries[at]
		p.from, p.to, p.fits = from, to, p.patch.Make(from.bytes(), to.bytes(), maxPatch)
	}
	if !c.entries[at].fits {
		return nil
	}
	return &c.entries[at].patch
}

// transfer sends a blob too different from the baseline's for a patch. It goes in
// pieces, and an entry refers to it once they have all been acknowledged.
type transfer struct {
	number  uint64
	blob    *blob
	pieces  []int64
	missing int
}

type sentPiece struct {
	transfer *transfer
	index    int
}

// awaitsTransfer reports whether a slot's first entry must wait, so that no ghost spawns without its blob.
func (s *slot) awaitsTransfer() bool {
	return !s.known && len(s.ghost.Blob()) > maxPatch/2 && !s.planBlob()
}

// planBlob decides how to send the blob, and reports whether the receiver would then have one.
func (s *slot) planBlob() bool {
	c, want := &s.blobState, s.ghost.blob
	var have *blob
	if s.known {
		have = s.base.blob
	}
	if have == want {
		c.op, c.sending, c.transfer = blobKept, have, nil
		return true
	}
	c.patch = s.ghost.patches.find(have, want)
	if c.patch != nil {
		c.op, c.sending, c.transfer = blobPatched, want, nil
		return true
	}
	// Finish a transfer even if the blob changes again: one that keeps changing would never arrive.
	if c.transfer == nil || c.transfer.blob == have {
		s.startTransfer(want)
	}
	if c.transfer.missing == 0 {
		c.op, c.sending = blobTransferred, c.transfer.blob
		return true
	}
	c.op, c.sending = blobKept, have
	return s.known
}

func (s *slot) startTransfer(b *blob) {
	l := s.link
	if !slices.Contains(l.transferring, s) {
		l.transferring = append(l.transferring, s)
	}
	l.transfers++
	n := piecesIn(len(b.data))
	s.blobState.transfer = &transfer{l.transfers, b, slices.Repeat([]int64{pieceUnsent}, n), n}
}

func piecesIn(size int) int { return (size + pieceSize - 1) / pieceSize }

func (s *slot) writeBlob(w *bitio.Writer, at *cursor) {
	c, like := &s.blobState, &s.link.likePatch
	op, p, same := c.op, c.patch, -1
	if op == blobPatched {
		same = slices.IndexFunc(at.edits[:at.known], func(edits []byte) bool { return bytes.Equal(edits, p.Edits) })
	}
	switch {
	case op != blobPatched:
	case len(p.Inserted) > minLike && at.blob != nil && like.Make(at.blob.data, c.sending.bytes(), len(p.Inserted)):
		op, p = blobLike, like
	case same >= 0:
		op = blobRepatched
	}
	at.blob = c.sending
	w.Unary(uint(op - blobRepatched))
	switch op {
	case blobLike:
		w.Bytes(p.Edits)
		w.Raw(p.Inserted)
	case blobPatched:
		if at.known < maxEdits {
			at.edits[at.known], at.known = p.Edits, at.known+1
		}
		w.Bytes(p.Edits)
		w.Raw(p.Inserted)
	case blobRepatched:
		w.Uint(uint64(same))
		w.Raw(p.Inserted)
	case blobTransferred:
		w.Uint(c.transfer.number)
	}
}

// overdue returns the last tick whose pieces should have been acknowledged by now.
func (l *Link) overdue() int64 {
	return l.sender.tick - int64(l.rtt.High()) - int64(l.sender.config.Repeat)
}

func (l *Link) piecesDue() bool {
	l.transferring = slices.DeleteFunc(l.transferring, func(s *slot) bool {
		return s.blobState.transfer == nil || s.blobState.transfer.missing == 0
	})
	overdue := l.overdue()
	return slices.ContainsFunc(l.transferring, func(s *slot) bool { return slices.Min(s.blobState.transfer.pieces) <= overdue })
}

// writePieces fills w up to room bits with pieces that are due, oldest transfer first.
func (l *Link) writePieces(w *bitio.Writer, f *sentSnapshot, room int) {
	overdue := l.overdue()
	for _, s := range l.transferring {
		p, next := s.blobState.transfer, -1
		if p == nil { // an entry has just done without it
			continue
		}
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

func (p sentPiece) onAcked() {
	if p.transfer.pieces[p.index] != pieceAcked {
		p.transfer.pieces[p.index] = pieceAcked
		p.transfer.missing--
	}
}
