package member

import (
	"cmp"
	"encoding/binary"
	"math"

	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// maxDrift is the error, in ticks, past which a clock is set and not steered.
const maxDrift = 30

// Ticks returns how many to run in a frame, to stay on the host's clock.
func (r *Role) Ticks(frame int64) int {
	if !r.welcomed || !r.clock.Synced() {
		return 1
	}
	if remote := int64(r.clock.Remote(frame)); remote-r.cfg.World.Tick() > maxDrift {
		r.cfg.World.Skip(remote - 1)
	}
	return r.clock.Steps(frame, r.cfg.World.Tick(), 0)
}

// Ping now and then sends the frame to the host, which returns it with its tick.
func (r *Role) Ping(frame int64) {
	const every = 20 // frames
	if r.welcomed && r.host != r.cfg.Self && frame-r.pingedAt >= every {
		r.pingedAt = frame
		r.cfg.Net.SendDatagram(r.host, binary.BigEndian.AppendUint64([]byte{wire.PingDatagram}, uint64(frame)))
	}
}

// ReadPong takes the host's answer to a Ping, and ignores a bad one.
func (r *Role) ReadPong(frame int64, pong []byte) {
	if len(pong) != 16 && len(pong) != 24 {
		return
	}
	sent, tick := int64(binary.BigEndian.Uint64(pong)), int64(binary.BigEndian.Uint64(pong[8:]))
	if sent < 0 || sent > frame || tick < 0 || tick > netcode.MaxTick {
		return
	}
	// One from before a skip is out of date. One that has overtaken the news of a skip would make the clock leap over it.
	if tick < r.skipped || len(pong) == 24 && int64(binary.BigEndian.Uint64(pong[16:])) > r.skipped {
		return
	}
	if r.isHeldUp(sent, frame) {
		return
	}
	if r.clock.Synced() && math.Abs(r.clock.Remote((sent+frame)/2)-float64(tick)) > maxDrift {
		r.clock = netcode.Clock{} // the host has paused, or this peer has
	}
	r.clock.Observe(sent, tick, frame)
}

// isHeldUp reports whether a ping took far longer than usual. A stalled host or relay answers
// all its old pings at once, and they would set the clock ahead by half the stall. If pings
// stay slow, it is the network that has changed, and they count again.
func (r *Role) isHeldUp(sent, frame int64) bool {
	const lasting = 120 // frames
	if !r.clock.Synced() || float64(frame-sent) <= r.clock.RTT()+maxDrift {
		r.slowSince = 0
		return false
	}
	r.slowSince = cmp.Or(r.slowSince, frame)
	return frame-r.slowSince < lasting
}
