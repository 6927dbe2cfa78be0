package netcode

import (
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
)

// reassembly is a transfer being put together. It takes memory only as pieces come,
// whatever size they claim.
type reassembly struct {
	number uint64
	size   int
	pieces map[int][pieceSize]byte
	whole  *blob
}

type piece struct {
	slot, size, index int
	number            uint64
	data              [pieceSize]byte
}

func (r *Receiver) parsePieces(p *parsed, in *bitio.Reader) {
	var at piece
	for in.Bool() {
		if in.Bool() {
			at.index++
		} else {
			at.slot = int(in.UpTo(MaxGhosts-1, "a transfer's slot"))
			at.number = in.Uint()
			at.size = int(in.UpTo(MaxBlob, "a transfer's size"))
			at.index = int(in.UpTo(MaxBlob, "a piece's index"))
		}
		if at.index >= piecesIn(at.size) {
			in.Fail(fmt.Errorf("a transfer of %d bytes has no piece %d", at.size, at.index))
			return
		}
		if a := r.slotAt(at.slot).transfer; p.late && (a == nil || a.number != at.number) {
			in.Fail(errors.New("its transfer may have been given up"))
		}
		in.Raw(at.data[:min(at.size-at.index*pieceSize, pieceSize)])
		p.pieces = append(p.pieces, at)
	}
}

func (s *receiverSlot) store(p piece) {
	a := s.transfer
	if a == nil || a.number != p.number || a.size != p.size {
		a = &reassembly{number: p.number, size: p.size, pieces: map[int][pieceSize]byte{}}
		s.transfer = a
	}
	if a.whole != nil {
		return
	}
	a.pieces[p.index] = p.data
	if len(a.pieces) == piecesIn(a.size) {
		data := make([]byte, a.size)
		for i, part := range a.pieces {
			copy(data[i*pieceSize:], part[:])
		}
		a.whole, a.pieces = &blob{data}, nil
	}
}
