package wire

import (
	"slices"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/worlditem"
)

// The first byte of a datagram.
const (
	SnapshotDatagram = iota // then a netcode snapshot
	AckDatagram             // then a netcode acknowledgement
	PingDatagram            // then the sender's frame, in 8 bytes
	PongDatagram            // then that frame and the host's tick, in 8 bytes each
)

// SnapshotEvery is the frames between snapshots.
const SnapshotEvery = 2

// The fields of the one type of ghost. The rest of an item is its blob, and its ID is the tag.
const (
	FieldX = iota
	FieldY
)

// GhostSchema returns the schema of snapshots.
func GhostSchema() *netcode.Schema {
	const precision = 1.0 / 64
	schema, err := netcode.NewSchema([]netcode.Type{{Name: "item", Fields: []netcode.Field{
		{Name: "x", Precision: precision, Interpolate: true}, {Name: "y", Precision: precision, Interpolate: true},
	}}})
	if err != nil {
		panic(err) // it is a constant
	}
	return schema
}

// MinReach is the least distance at which one peer follows what another has: about a screen.
func MinReach(chunkSize float64) float64 { return 2 * chunkSize }

// Near reports whether any of the eyes is within reach of pos.
func Near(eyes []worlditem.Pos, pos worlditem.Pos, reach float64) bool {
	return slices.ContainsFunc(eyes, func(eye worlditem.Pos) bool { return eye.Dist(pos) <= reach })
}
