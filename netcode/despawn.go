package netcode

import (
	"slices"

	"github.com/hinterland/hinterland/netcode/internal/bitio"
)

// despawn tells a receiver that a ghost is gone, and repeats until acknowledged. It
// holds no pointer to the Original, so a silent receiver cannot keep that in memory.
type despawn struct {
	id           ID
	tick, sentAt int64
	destroyed    bool
	// wanted is set from a Hide until a Show, and listed while in Link.hiding.
	wanted, listed bool
	sent, acked    bool
}

// endRelevance detaches a slot's ghost, and queues a despawn if the receiver may know of it.
func (l *Link) endRelevance(s *slot) {
	if !s.despawn.wanted {
		s.despawn.tick = l.sender.tick
	}
	s.despawn.id, s.despawn.sentAt = s.ghost.id, beforeStart
	s.detach()
	if s.used {
		l.despawning = append(l.despawning, s)
	} else {
		l.freeSlot(s)
	}
}

// hide carries out the Hides that still stand.
func (l *Link) hide() {
	for _, s := range l.hiding {
		s.despawn.listed = false
		if s.despawn.wanted && s.ghost != nil {
			l.endRelevance(s)
		}
	}
	l.hiding = slices.Delete(l.hiding, 0, len(l.hiding))
}

func (l *Link) despawnDue(s *slot) bool {
	return !s.despawn.sent || l.sender.tick-s.despawn.sentAt >= int64(l.sender.config.Repeat)
}

// writeDespawns writes the despawns that are due, destruction before relevancy,
// until w holds room bits.
func (l *Link) writeDespawns(w *bitio.Writer, f *sentSnapshot, room int) {
	for _, s := range l.despawning {
		// A ghost that was hidden may have been destroyed since.
		s.despawn.destroyed = l.sender.Ghost(s.despawn.id) == nil
	}
	next := 0
	for _, destroyed := range [...]bool{true, false} {
		for _, s := range l.despawning {
			if s.despawn.destroyed != destroyed || !l.despawnDue(s) {
				continue
			}
			if len(f.despawns) == l.sender.config.DespawnsPerSnapshot || w.Len() >= room {
				break
			}
			w.Bool(true)
			w.Int(int64(s.number - next))
			w.Uint(uint64(f.tick - s.despawn.tick))
			w.Bool(destroyed)
			next = s.number + 1
			s.despawn.sent, s.despawn.sentAt = true, f.tick
			f.despawns = append(f.despawns, s)
		}
	}
	w.Bool(false)
	if len(f.despawns) > 0 { // Those just sent go to the back of the queue.
		l.despawning = slices.DeleteFunc(l.despawning, func(s *slot) bool {
			return s.despawn.sentAt == f.tick && slices.Contains(f.despawns, s)
		})
		l.despawning = append(l.despawning, f.despawns...)
	}
}

// onDespawnsAcked frees the slots whose despawns were in f.
func (l *Link) onDespawnsAcked(f *sentSnapshot) {
	for _, s := range f.despawns {
		if !s.despawn.acked {
			s.despawn.acked = true
			l.freeSlot(s)
		}
	}
	if len(f.despawns) > 0 {
		l.despawning = slices.DeleteFunc(l.despawning, func(s *slot) bool { return s.despawn.acked })
	}
}
