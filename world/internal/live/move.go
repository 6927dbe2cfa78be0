package live

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// moves lists the items that have moved.
type moves struct {
	open, published []worlditem.Handle
	frames          uint32 // how often they have been published
	// emigrants are bound for groups that are not ours. They leave between hooks, so
	// that their scripts' last writes go with them.
	emigrants []worlditem.Handle
	// roamers are the transient items that are over no chunk of ours.
	roamers []worlditem.Handle
}

// motion is an item's last move. Its times are the low bits of the world's.
type motion struct {
	backX, backY float32 // to where it stood before that tick
	tick         int32
	listedIn     uint32 // the last frame of moves that has it
}

// MoveTo puts an item at pos, and in the chunk that suits it there.
func (t *Table) MoveTo(it *Item, pos worlditem.Pos) {
	from := it.pos
	sameSpace := pos.Space == from.Space
	if sameSpace && pos.X == from.X && pos.Y == from.Y {
		return
	}
	t.touch(it)
	leaves := !it.group.Limits.Contains(pos.Vec()) || !sameSpace || it.is(anchored)
	it.flags &^= anchored
	if sameSpace {
		t.step(it, pos.Vec())
	} else {
		t.setPos(it, pos)
	}
	if it.is(seated) || it.group.Carried {
		t.stepAboard(it, from)
	}
	if leaves {
		t.Rehome(it)
	}
}

func (t *Table) setPos(it *Item, pos worlditem.Pos) {
	if pos.Space == it.pos.Space {
		t.step(it, pos.Vec())
		return
	}
	m := t.noteMove(it)
	m.backX, m.backY, it.pos = 0, 0, pos
	if it.is(located) {
		t.nearby.Move(it.handle.Slot, pos)
	}
	if it.kind.Carries {
		t.carry(it)
	}
}

// step is setPos within the item's space.
func (t *Table) step(it *Item, to worlditem.Vec) {
	m := t.noteMove(it)
	dx, dy, r := to.X-it.pos.X, to.Y-it.pos.Y, it.Radius()
	if dx*dx+dy*dy > r*r {
		m.backX, m.backY = 0, 0
	} else {
		m.backX, m.backY = m.backX-float32(dx), m.backY-float32(dy)
	}
	it.pos.X, it.pos.Y = to.X, to.Y
	if it.is(located) {
		t.nearby.Step(it.handle.Slot, to)
	}
	if it.kind.Carries {
		t.carry(it)
	}
}

// noteMove lists an item as moved, and returns its motion in this tick.
func (t *Table) noteMove(it *Item) *motion {
	m, tick := &it.motion, int32(t.cfg.Clock.Tick)
	if !t.cfg.Clock.Ticking {
		tick++ // a move between ticks belongs to the next
	}
	if !it.is(hasMotion) || m.listedIn != t.moves.frames {
		m.listedIn = t.moves.frames
		t.moves.open = append(t.moves.open, it.handle)
	}
	if !it.is(hasMotion) || m.tick != tick {
		m.backX, m.backY, m.tick = 0, 0, tick
		it.flags |= hasMotion
	}
	return m
}

// SmoothPos returns a point on an item's move in the last tick, from its start at 0 to its end at 1.
func (t *Table) SmoothPos(it *Item, fraction float64) worlditem.Pos {
	if it.motion.tick-int32(t.cfg.Clock.Tick) < 0 {
		return it.pos
	}
	back := 1 - min(max(fraction, 0), 1)
	return it.pos.Add(float64(it.motion.backX)*back, float64(it.motion.backY)*back)
}

// PublishMoves ends a frame.
func (t *Table) PublishMoves() {
	m := &t.moves
	m.published, m.open = m.open, m.published[:0]
	m.frames++
}

// ForgetStaleMoves bounds the moves of a world that streams without ever ending a frame.
func (t *Table) ForgetStaleMoves() {
	t.moves.open = slices.DeleteFunc(t.moves.open, func(h worlditem.Handle) bool { return t.Resolve(h) == nil })
}

// Moved returns the items that moved in the last frame.
func (t *Table) Moved() []worlditem.Handle { return t.moves.published }

// OnGround reports whether a key stands for the ground: whichever chunk suits an item.
func OnGround(key wigroup.Key) bool {
	return key.IsZero() || key.Class == wigroup.Chunk || key.Class == wigroup.Road
}

// MoveInto moves an item to another group, where it stands.
func (t *Table) MoveInto(it *Item, key wigroup.Key) error {
	if it.is(departing) {
		return fmt.Errorf("item %v: %w", it.id, fault.ErrStale)
	}
	if OnGround(key) {
		key = t.chunkFor(it)
	}
	if key == it.Place() {
		return nil
	}
	owner, err := t.CheckEntry(it.id, key)
	if err != nil {
		return err
	}
	if owner != nil {
		t.Track(owner) // so that destroying it takes its groups along
	}
	switch {
	case it.is(transient):
		if g := t.Receiving(key); g == nil || !g.State().Usable() {
			return fmt.Errorf("item %v is transient, and %v is %w or not this peer's", it.id, key, fault.ErrNotLoaded)
		}
		t.send(it, key)
	case key == it.group.Key(): // it has come back before it left
		it.unbind()
	default:
		t.send(it, key)
	}
	t.setSeat(it, t.SeatIn(key, it.pos))
	return nil
}

// CheckEntry returns an error unless an item may go into a group, and otherwise the group's owner, if it has one.
func (t *Table) CheckEntry(id worlditem.ID, key wigroup.Key) (*Item, error) {
	owner, err := t.OwnerOf(key)
	return owner, cmp.Or(err, t.CheckOutside(key, func(within worlditem.ID) bool { return within == id }))
}

// levelOf returns the level whose chunks are loaded from far enough away for an item's radius and bounds.
func (t *Table) levelOf(it *Item) uint8 {
	size := max(it.Radius(), it.kind.Reach)
	if !it.is(anchored) {
		size = max(size, catalog.ReachOf(it.look))
	}
	level := t.cfg.Catalog.Grid.Level(size)
	if key := &it.group.key; !it.kind.Declared && it.readExtra().radius == 0 && key.Class == wigroup.Chunk {
		return max(key.Level, level) // its true radius is not known
	}
	return level
}

func (t *Table) chunkFor(it *Item) wigroup.Key { return t.cfg.Catalog.Grid.Key(it.pos, t.levelOf(it)) }

// Strays reports whether an owned item must move to the chunk that suits it.
func (t *Table) Strays(it *Item) bool { return !it.is(mirror|transient) && t.outside(it) }

// outside reports whether an item is in a chunk that no longer suits it.
func (t *Table) outside(it *Item) bool {
	key := &it.group.key
	return key.Class == wigroup.Chunk && (!it.group.Limits.Contains(it.pos.Vec()) || key.Name != it.pos.Space || key.Level != t.levelOf(it))
}

// Rehome moves an item that is outside its chunk to the one that suits it.
func (t *Table) Rehome(it *Item) {
	if it.is(transient) {
		t.rehomeTransient(it)
	} else if t.Strays(it) && !it.is(departing) && OnGround(it.Place()) {
		t.send(it, t.chunkFor(it))
	}
}

// send moves an item to a sound group: at once if that is ours, and otherwise in TakeEmigrants.
func (t *Table) send(it *Item, key wigroup.Key) {
	if t.Ours(key) {
		it.unbind()
		g, _ := t.Ensure(key)
		t.transfer(it, g)
		return
	}
	t.touch(it)
	if it.readExtra().boundFor == nil {
		t.moves.emigrants = append(t.moves.emigrants, it.handle)
	}
	it.writeExtra().boundFor = new(key)
}

func (it *Item) unbind() {
	if it.extra != nil {
		it.extra.boundFor = nil
	}
}

// Destination returns the group that an owned item has been sent to, or has
// strayed to, and is not yet in.
func (t *Table) Destination(it *Item) (key wigroup.Key, ok bool) {
	bound := it.readExtra().boundFor
	switch {
	case it.is(mirror):
		return key, false
	case bound != nil && !OnGround(*bound):
		return *bound, true
	case bound != nil, t.Strays(it):
		key = t.chunkFor(it)
		return key, key != it.group.Key()
	}
	return key, false
}

// GroupOf returns an item's group as it would be if no move had to wait.
func (t *Table) GroupOf(it *Item) wigroup.Key {
	if it.readExtra().boundFor != nil {
		if key, leaves := t.Destination(it); leaves {
			return key
		}
	}
	return it.group.Key()
}

// TakeEmigrants completes the moves that had to wait, and passes post the items
// whose destinations are still not ours.
func (t *Table) TakeEmigrants(post func(it *Item, to wigroup.Key)) {
	m := &t.moves
	for i := 0; i < len(m.emigrants); i++ { //nolint:intrange // hooks may add to it
		it := t.Resolve(m.emigrants[i])
		if it == nil || it.is(mirror) || it.readExtra().boundFor == nil {
			continue
		}
		key, leaves := t.Destination(it)
		it.unbind()
		switch g := t.Receiving(key); {
		case !leaves:
		case g != nil:
			t.transfer(it, g)
		default:
			post(it, key)
		}
	}
	m.emigrants = paged.DropFirst(m.emigrants, len(m.emigrants))
}

// transfer moves an item between groups. If g is not usable, the item waits there
// and keeps it loading.
func (t *Table) transfer(it *Item, g *Group) {
	if !g.State().Usable() && g.arrivals == nil {
		g.arrivals = g.Hold("an item has moved in")
	}
	name := t.Name(it)
	t.touch(it)
	t.unrecord(it, false)
	t.feedDeparture(it, seam.ItemChange{})
	t.leave(it)
	it.group = g
	t.feedChange(it)
	t.join(it, name, event.Streamed)
}

// join adds an item to its group, and sees that it is woken if it has not been.
func (t *Table) join(it *Item, name worlditem.Name, cause event.Cause) {
	if it.group.Key().Class == wigroup.Child && it.HasWake() {
		t.reviewLater(it)
	}
	if it.Changed() {
		t.noteFilled(it.group)
	}
	t.locate(it)
	if !it.group.Add(it.handle, name) {
		it.group.waiters = append(it.group.waiters, Newcomer{it.handle, cause})
		return
	}
	t.AdoptChildren(it)
	if !it.is(awake) {
		t.newcomers = append(t.newcomers, Newcomer{it.handle, cause})
	}
}

// leave takes an item out of its group in memory.
func (t *Table) leave(it *Item) {
	if !it.is(mirror) {
		it.group.NoteLeft(it.id)
	}
	it.group.Remove(it.handle)
}
