// Package tileedit carries out edits to tiles anywhere, loaded or not, and whoever owns them.
//
// An edit is a job that visits the owners of its chunks in turn. Each loads the chunks,
// changes the cells that are its own, and posts the job to the next in the commit that
// holds those changes. The last one answers. Until then the job is a saved action in
// exactly one group's record, so no crash or handover loses it or runs it twice.
package tileedit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/budget"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxCells and MaxChunks bound one edit, and MaxWaiting those that have yet to be made.
const (
	MaxCells   = 1 << 16
	MaxChunks  = 1 << 10
	MaxWaiting = 1 << 16
)

const (
	// maxHeld is how many holds the waiting edits may have before no further edit begins to load.
	maxHeld = 256
	// maxHops ends a job that peers with different content would pass back and forth.
	maxHops = 250
	// answerWithin is the seconds after which the other owners' silence fails a request.
	answerWithin = 20
	holdReason   = "its tiles are being edited"
)

// Request is world.TileEdit, which converts to it.
type Request struct {
	Cells     []tile.Edit
	AllOrNone bool
	Tell      worlditem.ID
}

// Result is world.TileResult, which converts from it.
type Result struct {
	Request worlditem.ID
	Done    []tile.Change
	Refused []tile.Edit
}

// Groups tells how their loading goes.
type Groups interface {
	Loading(*live.Group) bool
	Err(*live.Group) error
}

// Peers is the way to the other owners.
type Peers interface {
	Origin(wigroup.Key) record.Origin
	Post(seam.Post)
	Reply(seam.Result)
}

// Config is what a Queue needs.
type Config struct {
	Ground  *ground.Ground
	Items   *live.Table
	Groups  Groups
	Peers   Peers
	Changes *journal.Batch
	Clock   *live.Clock
	Log     *event.Log
	Minter  *worlditem.Minter
	// Publish gives the game the result of its request. There is none with ErrInterrupted.
	Publish func(request worlditem.ID, r *Result, err error)
	// Tell sends a result to an item, which was last seen in a group.
	Tell func(item worlditem.ID, in wigroup.Key, r Result)
}

// Queue has the edits that are at this peer, and its own that are at others.
type Queue struct {
	cfg     Config
	visits  []*visit // oldest first
	present map[worlditem.ID]bool
	sent    []sent // oldest first
}

// visit is a job's stay at this peer.
type visit struct {
	job
	id      worlditem.ID  // of its action
	origin  record.Origin // zero if this game waits for it
	savedIn wigroup.Key   // the group whose record has it, if any
	chunks  []wigroup.Key // that it needs
	holds   holds
}

type holds map[wigroup.Key]*wigroup.Hold

func (h holds) release() {
	for _, key := range slices.SortedFunc(maps.Keys(h), compareChunks) {
		h[key].Release()
	}
}

func compareChunks(a, b wigroup.Key) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X))
}

// sent is a request that the other owners have yet to answer. It keeps its holds, so
// that a chunk whose owner leaves comes to this peer, with the job in its record.
type sent struct {
	request worlditem.ID
	due     int64 // the frame
	holds   holds
}

// New returns an empty Queue.
func New(cfg Config) *Queue { return &Queue{cfg: cfg, present: make(map[worlditem.ID]bool)} }

// Add queues an edit, and returns the ID of its result. TellIn is the group of the item to tell.
func (q *Queue) Add(r Request, tellIn wigroup.Key) (worlditem.ID, error) {
	switch {
	case len(r.Cells) > MaxCells:
		return worlditem.ID{}, fmt.Errorf("it has %d cells; the limit is %d", len(r.Cells), MaxCells)
	case len(q.visits) >= MaxWaiting:
		return worlditem.ID{}, fmt.Errorf("%w: %d edits have yet to be made", fault.ErrBacklog, MaxWaiting)
	}
	j, chunks := job{cells: make([]cell, len(r.Cells)), allOrNone: r.AllOrNone, tell: r.Tell, tellIn: tellIn}, make(map[wigroup.Key]bool)
	for i, e := range r.Cells {
		if err := checkCell(e); err != nil {
			return worlditem.ID{}, fmt.Errorf("cell %d: %w", i, err)
		}
		if e.If != nil {
			e.If = new(*e.If)
		}
		j.cells[i].Edit, chunks[q.cfg.Ground.ChunkOf(e.Pos)] = e, true
	}
	if len(chunks) > MaxChunks {
		return worlditem.ID{}, fmt.Errorf("its cells lie in %d chunks; the limit is %d", len(chunks), MaxChunks)
	}
	j.request = q.cfg.Minter.Next()
	q.push(&visit{job: j, id: j.request})
	return j.request, nil
}

func (q *Queue) push(v *visit) {
	v.holds = make(holds)
	q.visits, q.present[v.id] = append(q.visits, v), true
}

// Resume queues an action from a group's record if it is a job, and reports whether it is.
func (q *Queue) Resume(in wigroup.Key, a record.Action) bool {
	if a.Name != ActionName || !a.Target.IsZero() {
		return false
	}
	if q.present[a.ID] {
		return true
	}
	j, err := decodeJob(a.Args)
	if err != nil {
		q.cfg.Log.Warn(fmt.Errorf("a tile edit that is saved in %v cannot be read, and stays there: %w", in, err))
		return true
	}
	v := &visit{job: j, id: a.ID, origin: a.Origin, savedIn: in}
	q.push(v)
	if ground.Holds(in) { // it must stay ours until the job has left its record
		q.hold(v, in)
	}
	return true
}

func (q *Queue) hold(v *visit, key wigroup.Key) {
	if v.holds[key] == nil {
		v.holds[key] = q.cfg.Items.EnsureRoot(key).Hold(holdReason)
	}
}

// Waiting reports whether Step may have work.
func (q *Queue) Waiting() bool { return len(q.visits) > 0 }

// Step makes the edits whose chunks have loaded, while the budget lasts. Those that share a chunk keep their order.
func (q *Queue) Step(b *budget.Meter) {
	blocked, held, kept, seen := make(map[wigroup.Key]bool), 0, 0, 0
	for ; seen < len(q.visits) && held < maxHeld && b.Left(); seen++ {
		v := q.visits[seen]
		b.Spend(1 + len(v.chunks))
		if q.ready(v) && !slices.ContainsFunc(v.chunks, func(key wigroup.Key) bool { return blocked[key] }) {
			b.Spend(4 * len(v.cells))
			q.run(v)
			continue
		}
		for _, key := range v.chunks {
			blocked[key] = true
		}
		held += len(v.chunks)
		q.visits[kept] = v
		kept++
	}
	q.visits = slices.Delete(q.visits, kept, seen)
}

// ready holds the chunks that a job needs, and reports whether they have all loaded or failed to.
func (q *Queue) ready(v *visit) bool {
	if !q.settled(v.chunks) {
		return false
	}
	// Those that have loaded may have shown that their cells reach into others.
	needed := make(map[wigroup.Key]bool)
	v.chunks = v.chunks[:0]
	for i := range v.cells {
		if c := &v.cells[i]; c.open() {
			for key := range q.cfg.Ground.Around(c.Layer, c.Pos) {
				if !needed[key] {
					needed[key], v.chunks = true, append(v.chunks, key)
					q.hold(v, key)
				}
			}
		}
	}
	// A group that is being read would miss a post.
	listener := q.cfg.Items.Group(v.tellIn)
	return q.settled(v.chunks) && (listener == nil || !q.cfg.Groups.Loading(listener) || q.cfg.Groups.Err(listener) != nil)
}

func (q *Queue) settled(chunks []wigroup.Key) bool {
	return !slices.ContainsFunc(chunks, func(key wigroup.Key) bool {
		g := q.cfg.Items.Group(key)
		return !g.State().Usable() || q.cfg.Groups.Loading(g) && q.cfg.Groups.Err(g) == nil
	})
}

// run does what can be done here, and sends the job on or ends it.
func (q *Queue) run(v *visit) {
	next := q.apply(&v.job)
	if !next.IsZero() && v.origin.Hops < maxHops {
		q.dispatch(v, next)
		return
	}
	for i := range v.cells {
		if c := &v.cells[i]; c.open() {
			c.giveUp()
			v.err = cmp.Or(v.err, errors.New("edit tiles: they have changed owner too often to be reached"))
		}
	}
	q.finish(v)
}

func (q *Queue) finish(v *visit) {
	q.leave(v)
	v.holds.release()
	if !v.tell.IsZero() {
		q.cfg.Tell(v.tell, v.tellIn, v.result())
	}
	if v.origin.Peer == "" {
		q.cfg.Publish(v.request, new(v.result()), v.err)
	} else {
		q.cfg.Peers.Reply(seam.Result{Peer: v.origin.Peer, Request: v.request, Value: v.encode()})
	}
}

// leave takes a job out of the record that has it, if any, in the commit that holds its effects.
func (q *Queue) leave(v *visit) {
	delete(q.present, v.id)
	if v.savedIn.IsZero() {
		return
	}
	q.cfg.Changes.Delivered(v.savedIn, v.id)
	if g := q.cfg.Items.Group(v.savedIn); g != nil {
		g.NoteLeft(v.id)
	}
}

// dispatch passes a job on to the owner of a group.
func (q *Queue) dispatch(v *visit, to wigroup.Key) {
	q.leave(v)
	if v.origin.Peer == "" {
		v.origin.Peer = q.cfg.Peers.Origin(to).Peer
		q.sent = append(q.sent, sent{v.request, q.cfg.Clock.FrameIn(answerWithin), v.holds})
	} else {
		v.origin.Hops++
		v.holds.release()
	}
	v.id = q.cfg.Minter.Next()
	q.cfg.Peers.Post(seam.Post{Group: to, Action: v.action()})
}

func (v *visit) action() record.Action {
	return record.Action{ID: v.id, Name: ActionName, Args: v.encode(), Origin: v.origin}
}

// Unsaved reports whether any edit is in no commit yet.
func (q *Queue) Unsaved() bool {
	return len(q.visits) > 0 && slices.ContainsFunc(q.visits, func(v *visit) bool { return v.savedIn.IsZero() })
}

// Save has the commit being cut hold the edits that are yet to be made.
func (q *Queue) Save() {
	q.visits = slices.DeleteFunc(q.visits, func(v *visit) bool {
		if !v.savedIn.IsZero() {
			return false
		}
		home := q.home(v)
		if ground.Holds(home) {
			q.hold(v, home)
		}
		if !q.cfg.Items.Ours(home) {
			q.dispatch(v, home)
			return true
		}
		v.savedIn = home
		q.cfg.Changes.Post(home, v.action())
		return false
	})
}

// home returns the group to save a job in. The shared one is always loaded, so a job there
// goes on after a crash wherever the players are. But a chunk at hand spares a guest a detour.
func (q *Queue) home(v *visit) wigroup.Key {
	if len(v.cells) > 0 && !q.cfg.Items.Ours(wigroup.SharedKey()) {
		if first := q.cfg.Ground.ChunkOf(v.cells[0].Pos); q.cfg.Ground.Has(first) {
			return first
		}
	}
	return wigroup.SharedKey()
}

// Answer gives the game the last owner's result, if that is of one of its edits.
func (q *Queue) Answer(r seam.Result) {
	i := slices.IndexFunc(q.sent, func(s sent) bool { return s.request == r.Request })
	if i < 0 {
		return
	}
	q.sent[i].holds.release()
	q.sent = slices.Delete(q.sent, i, i+1)
	if j, err := decodeJob(r.Value); err != nil {
		q.cfg.Publish(r.Request, nil, fmt.Errorf("%w readably: %w", fault.ErrInterrupted, err))
	} else {
		q.cfg.Publish(r.Request, new(j.result()), j.err)
	}
}

// ExtendDeadlines gives every request one more frame.
func (q *Queue) ExtendDeadlines() {
	for i := range q.sent {
		q.sent[i].due++
	}
}

// Expire fails the requests that are overdue.
func (q *Queue) Expire() {
	for ; len(q.sent) > 0 && q.sent[0].due <= q.cfg.Clock.Frame; q.sent = q.sent[1:] {
		q.interrupt(q.sent[0].request, q.sent[0].holds)
	}
}

// Reset fails every edit that this peer's game waits for, and forgets the rest.
func (q *Queue) Reset() {
	for _, v := range q.visits {
		if v.origin.Peer == "" {
			q.interrupt(v.request, v.holds)
		} else {
			v.holds.release()
		}
	}
	for _, s := range q.sent {
		q.interrupt(s.request, s.holds)
	}
	q.visits, q.sent = nil, nil
	clear(q.present)
}

func (q *Queue) interrupt(request worlditem.ID, h holds) {
	h.release()
	q.cfg.Publish(request, nil, fmt.Errorf("edit tiles: %w", fault.ErrInterrupted))
}
