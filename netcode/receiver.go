package netcode

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
	"github.com/hinterland/hinterland/netcode/internal/timing"
)

// ReceiverConfig tunes a Receiver. The zero value suits a snapshot every tick.
type ReceiverConfig struct {
	// Buffer is how many ticks interpolation stays behind the slowest usual
	// snapshot. The default, 2, bridges one lost snapshot at one a tick; for a
	// sender that skips ticks, use twice its interval.
	Buffer int
	// Classify, if not nil, has the last word on whether a new ghost is
	// predicted. It is given the default choice and the ghost's first state, and
	// is not asked about types whose Mode is Interpolated.
	Classify func(g *Ghost, predicted bool) bool
}

// Receiver rebuilds the ghosts of one Link from its snapshots.
//
// Its methods take now, a local count of ticks that need not agree with the
// sender's: the Receiver learns the difference.
type Receiver struct {
	schema *Schema
	config ReceiverConfig

	seq     uint64 // of the newest snapshot
	missing uint64 // bit i is set if snapshot seq-1-i has not been applied
	tick    int64  // of the newest snapshot
	settled int64  // the newest tick at which every predictable ghost's state is known
	slots   []receiverSlot
	parsed  parsed

	timeline timing.Timeline
	time     float64
	byIndex  map[uint32]*Ghost // the newest user of each index
	byID     map[ID]*Ghost     // the live ghosts
	live     []*Ghost          // the same, in order of spawning
	pending  []*Ghost          // ghosts with something still to show
	arrived  uint64            // how many ghosts there have been
	events   []Event
	// adopt lets a Client put one of its predicted spawns in a new ghost's place.
	adopt func(*Ghost) *Ghost
}

// receiverSlot is the receiver's side of a slot.
type receiverSlot struct {
	since    uint64 // the first snapshot to use it
	ghost    *Ghost
	transfer *reassembly
}

// NewReceiver returns a Receiver that has only the pre-spawned ghosts, which
// its first Update reports.
func NewReceiver(schema *Schema, config ReceiverConfig) *Receiver {
	config.Buffer = cmp.Or(max(config.Buffer, 0), 2)
	r := &Receiver{schema: schema, config: config, tick: beforeStart, settled: beforeStart, time: beforeStart,
		byIndex: map[uint32]*Ghost{}, byID: map[ID]*Ghost{}}
	for i := range schema.prespawned {
		g := newGhost(schema.Prespawned(i), schema.prespawned[i].clone(), beforeStart)
		g.frames = []keyframe{g.restKeyframe(beforeStart)}
		g.slot, r.slots = i, append(r.slots, receiverSlot{ghost: g})
		r.enqueue(g)
	}
	return r
}

// Receive takes a datagram from Link.Snapshot. They may be lost, repeated or
// reordered. Nothing that the game can see changes until Update.
func (r *Receiver) Receive(now int64, msg []byte) error {
	p := &r.parsed
	err := r.parse(p, msg)
	switch {
	case err == nil:
		r.timeline.Observe(now, p.tick)
		r.apply(p)
	case !p.late:
		return fmt.Errorf("%w: snapshot: %w", ErrMalformed, err)
	}
	// A late snapshot may rest on what has since gone, and then counts as lost.
	return nil
}

// Ack appends a datagram for Link.Ack to dst. Send one in every tick in which
// a snapshot arrived. It is at most 20 bytes.
func (r *Receiver) Ack(dst []byte) []byte {
	w := bitio.NewWriter(dst)
	w.Wide(r.seq)
	w.Uint(r.missing)
	return w.Finish()
}

// Update moves the timelines on to now, and returns what that changed. The
// slice is valid until the next call.
func (r *Receiver) Update(now int64) []Event {
	r.events = r.events[:0]
	r.showPredicted(r.tick)
	r.showInterpolated(now)
	return r.events
}

// Time returns the sender's tick, with its fraction, that interpolated ghosts
// now show. It is -1 before the first snapshot, never goes back, and pauses 12
// ticks past the newest snapshot.
func (r *Receiver) Time() float64 { return r.time }

// Newest returns the tick of the newest snapshot, or -1.
func (r *Receiver) Newest() int64 { return r.tick }

// Ghost returns the live ghost with an ID, or nil.
func (r *Receiver) Ghost(id ID) *Ghost { return r.byID[id] }

// Ghosts yields the live ghosts in the order in which they spawned.
func (r *Receiver) Ghosts() iter.Seq[*Ghost] { return slices.Values(r.live) }

// apply makes the changes of a snapshot that parsed.
func (r *Receiver) apply(p *parsed) {
	if p.late {
		r.missing &^= 1 << (r.seq - p.seq - 1)
	} else {
		gap := p.seq - r.seq
		r.missing = r.missing<<gap | (1<<(gap-1) - 1)
		r.seq, r.tick = p.seq, p.tick
	}
	if p.settled {
		r.settled = max(r.settled, p.tick)
	}
	for _, d := range p.despawns {
		// A late despawn may be meant for the slot's previous ghost.
		if d.slot < len(r.slots) && r.slots[d.slot].since < p.seq {
			if g := r.slots[d.slot].ghost; g != nil {
				r.end(g, d.tick, d.destroyed)
			}
			r.slots[d.slot] = receiverSlot{}
		}
	}
	for i := range p.entries {
		e := &p.entries[i]
		s := r.useSlot(e.slot, p.seq)
		if s.ghost == nil {
			s.ghost = e.ghost
			r.enqueue(e.ghost)
		}
		s.ghost.addKeyframe(e.keyframe, e.baseline, r.time-s.ghost.lag)
		r.markPending(s.ghost)
	}
	for _, piece := range p.pieces {
		r.useSlot(piece.slot, p.seq).store(piece)
	}
}

// useSlot returns a slot, and notes seq if that is the first snapshot to use it.
func (r *Receiver) useSlot(slot int, seq uint64) *receiverSlot {
	if slot >= len(r.slots) {
		r.slots = append(r.slots, make([]receiverSlot, slot+1-len(r.slots))...)
	}
	s := &r.slots[slot]
	if s.ghost == nil && s.transfer == nil {
		s.since = seq
	}
	return s
}
