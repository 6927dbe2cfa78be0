package wire

import (
	"slices"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/worlditem"
)

// The first byte of a datagram.
const (
	SnapshotDatagram = iota // then a mark for package flow, and a netcode snapshot or nothing
	ReportDatagram          // then a report for package flow, and a netcode acknowledgement or nothing
	PingDatagram            // then the sender's frame, in 8 bytes
	PongDatagram            // then that frame and the host's tick, in 8 bytes each
)

// SnapshotEvery is the frames between snapshots.
const SnapshotEvery = 2

// The fields of the one type of ghost. The rest of an item is its blob, and its ID is the tag.
const (
	FieldX = iota
	FieldY
	// These are its offset on a carrier.
	FieldSeatX
	FieldSeatY
)

// GhostSchema returns the schema of snapshots.
func GhostSchema() *netcode.Schema {
	var fields []netcode.Field
	for _, name := range [...]string{FieldX: "x", FieldY: "y", FieldSeatX: "seat x", FieldSeatY: "seat y"} {
		fields = append(fields, netcode.Field{Name: name, Precision: 1.0 / 64, Interpolate: true})
	}
	schema, err := netcode.NewSchema([]netcode.Type{{Name: "item", Fields: fields}})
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
