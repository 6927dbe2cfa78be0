package netcode

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/motion"
	"github.com/hinterland/hinterland/netcode/internal/patch"
	"github.com/hinterland/hinterland/netcode/internal/timing"
)

// Link is a Sender's side of the conversation with one Receiver: which ghosts
// are relevant to it, and what it is known to have. The two last as a pair. To
// start again, make both anew and let no message of the old pair reach them.
type Link struct {
	sender *Sender
	closed bool

	slots        []*slot
	freeSlots    bitset
	unacked      bitset  // slots whose newest state has not been acknowledged
	despawning   []*slot // slots with an unacknowledged despawn, longest unsent first
	hiding       []*slot // slots hidden since the last snapshot
	transferring []*slot // slots with a transfer
	transfers    uint64  // how many have been started
	pacing       pacing

	seq       uint64 // of the last snapshot; the first is 1
	sentAt    int64
	acked     uint64 // the newest that the receiver has
	ackedTick int64
	sent      [window]sentSnapshot
	spare     []*contents
	rtt       timing.Estimate

	due, chosen []*slot // scratch
	queue       byUrgency
	likePatch   patch.Patch
	dueBits     int // about how many the due entries have
}

// slot is a link's state for one ghost, from Show to despawn. Snapshots name a ghost by
// its slot, because slot numbers are dense where indexes are sparse.
type slot struct {
	ghost  *Original // nil once it is hidden or despawned
	number int

	// base is the newest sample that the receiver has acknowledged, if known,
	// and tracks are its fields. last is the newest one sent.
	base, last sample
	tracks     []motion.Track
	known      bool
	pace       uint8
	bits       int32 // of the last entry
	used       bool  // the receiver may know of the slot
	waiting    int64 // since when it has had something to send, or notWaiting
	shown      int64
	blobState  blobState

	link    *Link
	weight  float64
	despawn despawn
}

// sample is what a link remembers of a ghost's entry in a snapshot.
type sample struct {
	tick    int64
	nth     uint64 // among those sent in this slot
	version uint64
	blob    *blob
	pace    uint8
}

// NewLink returns a link to which only the pre-spawned ghosts are relevant.
func (s *Sender) NewLink() *Link {
	l := &Link{sender: s, sentAt: beforeStart}
	for i, first := range s.schema.prespawned {
		at := l.allocSlot(beforeStart)
		at.used, at.known = true, true
		at.base = sample{tick: beforeStart, blob: first.blob}
		o := s.Ghost(s.schema.Prespawned(i))
		if o == nil {
			l.despawning = append(l.despawning, at)
			continue
		}
		at.attach(o)
		at.tracks = first.restKeyframe(beforeStart).tracks
		if o.version == 0 {
			at.settle()
		}
	}
	return l
}

// Close frees the link, which sends nothing more.
func (l *Link) Close() {
	for _, s := range l.slots {
		if s != nil && s.ghost != nil {
			s.detach()
		}
	}
	*l = Link{sender: l.sender, closed: true}
}

// Show makes a ghost relevant, if it is not, so that the receiver spawns it.
func (l *Link) Show(o *Original) error {
	switch s := o.slotOn(l); {
	case s != nil:
		s.despawn.wanted = false
		return nil
	case l.closed:
		return errors.New("netcode: the link is closed")
	case o.gone || o.sender != l.sender:
		return fmt.Errorf("netcode: ghost %v is despawned, or belongs to another sender", o.id)
	case len(l.slots) == MaxGhosts && l.freeSlots.first() < 0:
		return fmt.Errorf("netcode: cannot show ghost %v: a link holds at most %d", o.id, MaxGhosts)
	}
	l.allocSlot(l.sender.tick).attach(o)
	return nil
}

// Hide makes a ghost irrelevant, if it is not, so that the receiver despawns it.
// A Show before the next Snapshot or Pending takes that back.
func (l *Link) Hide(o *Original) {
	switch s := o.slotOn(l); {
	case s == nil || s.despawn.wanted:
	case !s.used:
		l.endRelevance(s)
	default:
		if !s.despawn.listed {
			l.hiding = append(l.hiding, s)
		}
		s.despawn = despawn{tick: l.sender.tick, wanted: true, listed: true}
	}
}

// Shows reports whether a ghost is relevant.
func (l *Link) Shows(o *Original) bool {
	s := o.slotOn(l)
	return s != nil && !s.despawn.wanted
}

// SetPriority multiplies the priority of a ghost's type on this link, for as
// long as it stays relevant. The factor is kept between 1/1000 and 1000.
func (l *Link) SetPriority(o *Original, factor float64) {
	if s := o.slotOn(l); s != nil && factor >= 0 {
		s.weight = o.layout.priority * min(max(factor, 1e-3), 1e3)
	}
}

// RTT returns the smoothed round trip in ticks, or zero before the first Ack.
func (l *Link) RTT() float64 { return l.rtt.Mean }

// Plausible limits a receiver's claim to have seen a certain Receiver.Time. The
// result is no later than this tick, and no earlier than the measured round
// trip and its jitter, plus slack ticks for the receiver's buffering, allow.
func (l *Link) Plausible(seen, slack float64) float64 {
	now := float64(l.sender.tick)
	if seen <= now {
		return max(seen, now-l.rtt.High()-2*l.rtt.Jitter-slack)
	}
	return now
}

func (l *Link) allocSlot(shown int64) *slot {
	n := l.freeSlots.first()
	if n < 0 {
		n, l.slots = len(l.slots), append(l.slots, nil)
	}
	l.freeSlots.remove(n)
	l.slots[n] = &slot{link: l, number: n, shown: shown, last: sample{tick: beforeStart}, waiting: notWaiting}
	return l.slots[n]
}

func (l *Link) freeSlot(s *slot) {
	l.slots[s.number] = nil
	l.freeSlots.add(s.number)
}

func (s *slot) attach(o *Original) {
	s.ghost, s.weight = o, o.layout.priority
	s.tracks = make([]motion.Track, len(o.values))
	o.slots = append(o.slots, s)
	s.link.unacked.add(s.number)
}

func (s *slot) detach() {
	s.ghost.slots = slices.DeleteFunc(s.ghost.slots, func(t *slot) bool { return t == s })
	s.ghost, s.blobState = nil, blobState{}
	s.link.unacked.remove(s.number)
	s.link.pacing.set(s, 0)
}

// settle notes that the receiver has the ghost's newest state.
func (s *slot) settle() {
	s.link.unacked.remove(s.number)
	s.ghost.settled = true
}

// bitset is a set of slot numbers.
type bitset []uint64

func (b *bitset) add(n int) {
	for n>>6 >= len(*b) {
		*b = append(*b, 0)
	}
	(*b)[n>>6] |= 1 << (n & 63)
}

func (b *bitset) remove(n int) {
	if n>>6 < len(*b) {
		(*b)[n>>6] &^= 1 << (n & 63)
	}
}

// first returns the lowest member, or -1.
func (b *bitset) first() int {
	for i, word := range *b {
		if word != 0 {
			return i<<6 + bits.TrailingZeros64(word)
		}
	}
	return -1
}
