package behaviour

import (
	"errors"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/fault"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// maxHops bounds how often an action is passed on after a target that keeps moving.
	maxHops = 8
	// answerWithin is the seconds after which another owner's silence fails a request.
	answerWithin = 20
)

// request is an action that another owner has yet to answer.
type request struct {
	id, target worlditem.ID
	name       string
	result     reflect.Type // nil if it is not known
	due        int64        // the frame
}

// forward dispatches an action whose target is another peer's, and reports whether it did.
func (q *Actions) forward(a *action) bool {
	if a.err != nil || a.Origin.Hops >= maxHops {
		return false
	}
	key, remote := q.remoteGroup(a.Target)
	if remote {
		q.dispatch(a, key)
	}
	return remote
}

// remoteGroup returns the group of a mirror, or of another peer's avatar however far away.
func (q *Actions) remoteGroup(id worlditem.ID) (wigroup.Key, bool) {
	if it := q.items.Find(id); it != nil {
		if to, ok := it.InTransit(); ok {
			return to, true
		}
		return it.Group().Key(), it.Mirror()
	}
	for _, player := range q.peers.Players() {
		if live.AvatarID(player) == id {
			return wigroup.PlayerKey(player), true
		}
	}
	return wigroup.Key{}, false
}

// dispatch passes an action on to the owner of a group.
func (q *Actions) dispatch(a *action, key wigroup.Key) {
	if a.Origin == (record.Origin{}) {
		q.expectAnswer(a)
		a.Origin = q.peers.Origin(key)
		if sender := q.items.Resolve(a.sender); sender != nil {
			a.Origin.Sender, a.Origin.Group, a.Origin.Script = sender.ID(), sender.Group().Key(), a.script
		}
	} else {
		a.Origin.Hops++
	}
	q.runner.cfg.Post(seam.Post{Group: key, Action: a.Action})
}

func (q *Actions) expectAnswer(a *action) {
	r := request{id: a.ID, target: a.Target, name: a.Name, due: q.runner.cfg.Clock.FrameIn(answerWithin)}
	if it := q.items.Find(a.Target); it != nil {
		r.result = it.Kind().Actions[a.Name].Result
	} else if t := q.runner.cfg.Catalog.ActionNamed(a.Name); t != nil {
		r.result = t.Result
	}
	q.requests = append(q.requests, r)
}

func (q *Actions) reply(a *action, result any, err error) {
	r := seam.Result{Peer: a.Origin.Peer, Request: a.ID, Failure: fault.ToRemote(err)}
	r.Value = q.encodeResult(a.Name, result)
	q.peers.Reply(r)
}

func (q *Actions) encodeResult(action string, result any) []byte {
	value, err := codec.AppendValue(nil, result)
	if unsavable, ok := errors.AsType[*codec.Fault](err); ok {
		q.warn(action, "result", []*codec.Fault{unsavable})
		return pack.Nil(nil) // the action was done; only its result cannot travel
	}
	q.warn(action, "result", codec.AuditValue(result))
	return value
}

// Answer gives the game another owner's result.
func (q *Actions) Answer(result seam.Result) {
	i := slices.IndexFunc(q.requests, func(r request) bool { return r.id == result.Request })
	if i < 0 {
		q.Errands.Answer(result)
		return
	}
	r := q.requests[i]
	q.requests = slices.Delete(q.requests, i, i+1)
	done := q.doneEvent(r.id, r.target, r.name)
	if result.Failure != nil {
		done.Err = result.Failure
	} else {
		done.Result = q.runner.cfg.Catalog.DecodeResult(r.result, result.Value)
	}
	q.runner.cfg.Log.Emit(done)
}

// ExtendDeadlines gives every request one more frame.
func (q *Actions) ExtendDeadlines() {
	q.Errands.ExtendDeadlines()
	for i := range q.requests {
		q.requests[i].due++
	}
}

// Expire fails the requests that are overdue.
func (q *Actions) Expire() {
	q.Errands.Expire()
	for ; len(q.requests) > 0 && q.requests[0].due <= q.runner.cfg.Clock.Frame; q.requests = q.requests[1:] {
		q.interrupt(q.requests[0].id, q.requests[0].target, q.requests[0].name)
	}
}

// Reset fails every action that this peer's game waits for, and forgets the rest.
func (q *Actions) Reset() {
	q.Errands.Reset()
	for _, a := range q.queue {
		if a.Origin == (record.Origin{}) {
			q.interrupt(a.ID, a.Target, a.Name)
		}
	}
	for _, r := range q.requests {
		q.interrupt(r.id, r.target, r.name)
	}
	q.queue, q.requests, q.far = nil, nil, 0
	clear(q.runner.askedToRecord)
	clear(q.awaiting)
}

func (q *Actions) interrupt(request, target worlditem.ID, name string) {
	done := q.doneEvent(request, target, name)
	done.Err = fault.ErrInterrupted
	q.runner.cfg.Log.Emit(done)
}
