package netcode

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

const (
	// beforeStart is the tick of pre-spawned ghosts, before any other.
	beforeStart = -1
	// minRest is the fewest unchanged ticks that are worth calling a rest.
	minRest = 3
)

// SenderConfig tunes a Sender. A zero or negative field takes its default.
type SenderConfig struct {
	// DespawnsPerSnapshot is the most despawns in one snapshot: 100 by default.
	DespawnsPerSnapshot int
	// Repeat is how many ticks pass before an unacknowledged despawn is sent
	// again: 5 by default.
	Repeat int
}

// Sender has the originals of some ghosts, and a Link for each receiver of them.
type Sender struct {
	schema    *Schema
	config    SenderConfig
	tick      int64
	originals []*Original // by index; the first is never used
	free      []ID        // the last users of vacant indexes, oldest first
}

// NewSender returns a Sender at tick 0, holding the schema's pre-spawned ghosts.
func NewSender(schema *Schema, config SenderConfig) *Sender {
	config.DespawnsPerSnapshot = cmp.Or(max(config.DespawnsPerSnapshot, 0), 100)
	config.Repeat = cmp.Or(max(config.Repeat, 0), 5)
	s := &Sender{schema: schema, config: config, originals: []*Original{nil}}
	for i := range schema.prespawned {
		s.originals = append(s.originals, s.newOriginal(schema.Prespawned(i), schema.prespawned[i].clone(), beforeStart))
	}
	return s
}

// Tick returns the tick to which changes and snapshots now belong.
func (s *Sender) Tick() int64 { return s.tick }

// Begin starts a tick. Ticks may be skipped, but cannot go back.
func (s *Sender) Begin(tick int64) error {
	if tick < s.tick || tick > MaxTick {
		return fmt.Errorf("netcode: tick %d is not between the present one, %d, and %d", tick, s.tick, int64(MaxTick))
	}
	s.tick = tick
	return nil
}

// Spawn makes a ghost with zero fields, relevant to no one. Its tag, which may
// be empty, reaches receivers with the spawn: the game's own name for it, say.
func (s *Sender) Spawn(typ int, tag []byte) (*Original, error) {
	state, err := s.schema.newState(typ, tag)
	if err != nil {
		return nil, err
	}
	id := ID{Index: uint32(len(s.originals)), Tick: uint32(s.tick)}
	// Taking the index of a ghost spawned in this tick would repeat its ID.
	if len(s.free) > 0 && s.free[0].Tick != id.Tick {
		id.Index, s.free = s.free[0].Index, s.free[1:]
	} else {
		s.originals = append(s.originals, nil)
	}
	s.originals[id.Index] = s.newOriginal(id, state, s.tick)
	return s.originals[id.Index], nil
}

// Ghost returns the original with an ID, or nil if it has been despawned.
func (s *Sender) Ghost(id ID) *Original {
	if uint64(id.Index) < uint64(len(s.originals)) {
		if o := s.originals[id.Index]; o != nil && o.id == id {
			return o
		}
	}
	return nil
}

// Ghosts yields the originals by index. The loop may spawn and despawn.
func (s *Sender) Ghosts() iter.Seq[*Original] {
	return func(yield func(*Original) bool) {
		for _, o := range s.originals {
			if o != nil && !o.gone && !yield(o) {
				return
			}
		}
	}
}

func (s *Sender) newOriginal(id ID, state State, tick int64) *Original {
	o := &Original{State: state, sender: s, id: id, changed: tick, jumped: beforeStart}
	o.original = o
	o.rest.until = beforeStart
	return o
}

// Original is the true copy of a ghost, on its Sender.
type Original struct {
	version uint64 // counts changes
	// rest is the last version to have stood for a while, and its last tick.
	rest struct {
		version uint64
		until   int64
	}
	changed, jumped int64 // ticks
	State

	sender *Sender
	id     ID
	owner  *Link
	slots  []*slot // one on each link that it is relevant to
	gone   bool
	// settled is set if any of the slots may be missing from its link's unacked.
	settled bool
	patches patchCache
}

// ID returns the name by which receivers know the ghost.
func (o *Original) ID() ID { return o.id }

// Teleport marks this tick's move as a jump, which receivers do not smooth.
func (o *Original) Teleport() {
	o.touch()
	o.jumped = o.sender.tick
}

// SetOwner makes the ghost Owned on one link, or on none if it is nil. A
// receiver that gains or loses a ghost that it already has sees it spawn afresh.
func (o *Original) SetOwner(owner *Link) error {
	was := o.owner
	o.owner = owner
	for _, l := range [...]*Link{was, owner} {
		if s := o.slotOn(l); s != nil && was != owner {
			l.endRelevance(s)
			if s.despawn.wanted {
				continue
			}
			if err := l.Show(o); err != nil {
				return err
			}
			o.slotOn(l).weight = s.weight
		}
	}
	return nil
}

// Despawn destroys the ghost at this tick, and frees its index at once.
// Despawning it again does nothing.
func (o *Original) Despawn() {
	if o.gone {
		return
	}
	o.gone = true
	for len(o.slots) > 0 {
		o.slots[0].link.endRelevance(o.slots[0])
	}
	o.sender.originals[o.id.Index] = nil
	o.sender.free = append(o.sender.free, o.id)
}

// touch notes a change. A nil Original ignores it.
func (o *Original) touch() {
	if o == nil {
		return
	}
	tick := o.sender.tick
	if tick-o.changed > minRest {
		o.rest.version, o.rest.until = o.version, tick-1
	}
	o.version++
	o.changed = tick
	if o.settled {
		o.settled = false
		for _, s := range o.slots {
			s.link.unacked.add(s.number)
		}
	}
}

func (o *Original) slotOn(l *Link) *slot {
	if i := slices.IndexFunc(o.slots, func(s *slot) bool { return s.link == l }); i >= 0 {
		return o.slots[i]
	}
	return nil
}
