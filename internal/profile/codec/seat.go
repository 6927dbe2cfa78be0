package codec

import (
	"encoding/binary"
	"math"

	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/worlditem"
)

// A seat is extension 4, found only directly inside an item: the carrier's ID,
// and then the offset as two big-endian 64-bit floats.
const (
	tagSeat  = 4
	seatSize = worlditem.IDSize + 16
)

func appendSeat(b []byte, s *worlditem.Seat) []byte {
	id := s.Carrier.Bytes()
	b = append(pack.Ext(b, tagSeat, seatSize), id[:]...)
	b = binary.BigEndian.AppendUint64(b, math.Float64bits(s.Offset.X))
	return binary.BigEndian.AppendUint64(b, math.Float64bits(s.Offset.Y))
}

// splitSeat takes a seat from the start of b, if one is there.
func splitSeat(b []byte) (s *worlditem.Seat, rest []byte) {
	if len(b) < 3+seatSize || b[2] != tagSeat || b[0] != shortExt || b[1] != seatSize {
		return nil, b
	}
	b = b[3:]
	s = &worlditem.Seat{Carrier: worlditem.IDFromBytes([worlditem.IDSize]byte(b))}
	s.Offset.X = math.Float64frombits(binary.BigEndian.Uint64(b[worlditem.IDSize:]))
	s.Offset.Y = math.Float64frombits(binary.BigEndian.Uint64(b[worlditem.IDSize+8:]))
	return s, b[seatSize:]
}
