package world

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
)

const (
	// maxHops bounds how often an action is passed on after a target that keeps moving.
	maxHops = 8
	// answerWithin is the seconds after which another owner's silence fails a request.
	answerWithin = 20
)

// post sends an item to a group that is not ours right now. It leaves with the next commit.
func (w *World) post(key GroupKey, s *StackItem) {
	w.scratch = codec.AppendItem(w.scratch[:0], s, codec.Posted)
	if w.coop == nil {
		w.saver.open.Put(key, s.ID, w.scratch)
	} else {
		w.mail(seam.Post{Group: key, Item: slices.Clone(w.scratch)})
	}
}

func (w *World) mail(p seam.Post) {
	const overhead = 256
	w.coop.outbox.Posts = append(w.coop.outbox.Posts, p)
	w.coop.outboxed += overhead + len(p.Item) + len(p.Action.Args)
}

// request is an action that another owner has yet to answer.
type request struct {
	id, target ID
	name       string
	result     reflect.Type // nil if it is not known
	due        int64        // the frame
}

// dispatch passes an action on to the owner of a group.
func (w *World) dispatch(a *action, key GroupKey) {
	if a.Origin == (record.Origin{}) {
		r := request{id: a.ID, target: a.Target, name: a.Name, due: w.frame + int64(answerWithin*w.cfg.TickRate)}
		if it := w.find(a.Target); it != nil {
			r.result = it.kind.actions[a.Name].result
		} else if t := w.catalog.actionsByName[a.Name]; t != nil {
			r.result = t.result
		}
		w.coop.requests = append(w.coop.requests, r)
		a.Origin = record.Origin{Peer: w.coop.link.Name(), Seen: w.coop.link.Seen(key)}
		if sender := w.resolve(a.sender); sender != nil {
			a.Origin.Sender, a.Origin.Group, a.Origin.Script = sender.id, sender.group.Key(), a.script
		}
	} else {
		a.Origin.Hops++
	}
	w.mail(seam.Post{Group: key, Action: a.Action})
}

// forward dispatches an action whose target is another peer's, and reports whether it did.
func (w *World) forward(a *action) bool {
	if w.coop == nil || a.err != nil || a.Origin.Hops >= maxHops {
		return false
	}
	key, abroad := w.abroad(a.Target)
	if abroad {
		w.dispatch(a, key)
	}
	return abroad
}

// abroad returns the group of a mirror, or of another peer's avatar however far away.
func (w *World) abroad(id ID) (GroupKey, bool) {
	if it := w.find(id); it != nil {
		if to, crossing := w.crossing(it); crossing {
			return to, true
		}
		return it.group.Key(), it.is(mirror)
	}
	for _, player := range w.coop.link.Players() {
		if avatarID(player) == id {
			return wigroup.PlayerKey(player), true
		}
	}
	return GroupKey{}, false
}

// reply answers another peer's action, in the commit that holds its effect.
func (w *World) reply(a *action, result any, err error) {
	r := seam.Result{Peer: a.Origin.Peer, Request: a.ID}
	if err == nil {
		if r.Value, err = codec.AppendValue(nil, result); err != nil {
			r.Value, err = pack.Nil(nil), nil // the action was done; only its result cannot travel
		}
	}
	if err != nil {
		r.Failed = err.Error()
	}
	w.coop.outbox.Results = append(w.coop.outbox.Results, r)
}

func (p peerSide) Answer(result seam.Result) {
	c := p.coop
	i := slices.IndexFunc(c.requests, func(r request) bool { return r.id == result.Request })
	if i < 0 {
		return
	}
	r := c.requests[i]
	c.requests = slices.Delete(c.requests, i, i+1)
	done := p.actionDone(r.id, r.target, r.name)
	if result.Value == nil {
		done.Err = remoteError(result.Failed)
	} else if r.result != nil {
		done.Result = p.catalog.decodeResult(r.result, result.Value)
	}
	p.emit(done)
}

// decodeResult returns nil for a result that cannot be decoded.
func (c *catalog) decodeResult(t reflect.Type, encoded []byte) any {
	compiled, value, r := c.results[t], reflect.New(t), pack.NewReader(encoded)
	if compiled == nil {
		return nil
	}
	if _, err := compiled.Decode(&r, value.UnsafePointer()); err != nil {
		return nil
	}
	return value.Elem().Interface()
}

// expireRequests fails those that are overdue, or all of them.
func (w *World) expireRequests(all bool) {
	c := w.coop
	for len(c.requests) > 0 && (all || c.requests[0].due <= w.frame) {
		done := w.actionDone(c.requests[0].id, c.requests[0].target, c.requests[0].name)
		done.Err, c.requests = ErrInterrupted, c.requests[1:]
		w.emit(done)
	}
}

func (p peerSide) Deliver(post seam.Post) {
	p.inGroup(post.Group, true, func(g *group) {
		if post.Item == nil {
			p.resend(post.Group, post.Action)
			return
		}
		var a arrival
		if err := a.decode(new(codec.ItemDecoder), post.Item); err != nil {
			p.warn(fmt.Errorf("an item sent to %v: %w", post.Group, err))
		} else if it := p.bringIn(&a, g); it != nil {
			p.rehome(it) // it may have moved after its chunk was chosen
			if !p.tree.Waits(it.handle) {
				p.wake(it, Stacked)
			}
		}
	})
}

// inGroup runs f on a group that is in use as ours, or else as a mirror. If it is
// being loaded from a grant that f's news came after, f runs once that is done.
func (w *World) inGroup(key GroupKey, owned bool, f func(*group)) {
	switch g := w.groups[key]; {
	case g == nil:
	case g.load != nil:
		if l := g.load; l.fetch != nil && l.fetch.grant != nil && l.fetch.grant.Owned == owned {
			l.later = append(l.later, func() { w.inGroup(key, owned, f) })
		}
	case g.State().Usable() && g.owned == owned && !g.void:
		f(g)
	}
}

// emigrant is an item bound for a group that is not ours. It leaves between
// hooks, so that its scripts' last writes go with it.
type emigrant struct {
	handle Handle
	to     GroupKey // zero for whichever chunk suits it by then
}

func (w *World) bindFor(it *item, key GroupKey) {
	if !it.is(emigrating) || !key.IsZero() {
		it.flags |= emigrating
		w.coop.emigrants = append(w.coop.emigrants, emigrant{it.handle, key})
	}
}

func (w *World) emigrate() {
	c := w.coop
	for i := 0; i < len(c.emigrants); i++ { //nolint:intrange // hooks may add to it
		it, key := w.resolve(c.emigrants[i].handle), c.emigrants[i].to
		if it == nil || it.is(mirror) {
			continue
		}
		if it.flags &^= emigrating; key.IsZero() {
			if key = it.group.Key(); w.strays(it) {
				key = w.catalog.grid.Key(it.pos, w.levelOf(it))
			}
		}
		switch g := w.receiving(key); {
		case key == it.group.Key():
		case g != nil:
			w.transfer(it, g)
		default:
			w.sendAbroad(it, key)
		}
	}
	c.emigrants = shrink(c.emigrants, len(c.emigrants))
}

// sendAbroad posts a live item. It stays in view, as a mirror, until it turns up there.
func (w *World) sendAbroad(it *item, key GroupKey) {
	w.touch(it)
	s := w.stack(it)
	w.unrecord(it, false)
	w.post(key, &s)
	w.stirOut(it, seam.ItemChange{To: key})
	w.demote(it)
	w.awaitArrival(it, key)
}

// SeenWithin reports whether the item was within a distance of pos on the screen
// of whoever sent the action in progress. That is how to judge an attack: another
// player aims at a mirror, which lags. It looks back at most 120 frames.
// Otherwise it goes by where the item is now.
func (c *Ctx) SeenWithin(pos Pos, distance float64) bool {
	now := c.item.Pos()
	if w := c.item.w; w.coop != nil && c.origin != nil && c.origin.Hops == 0 && pos.Space == now.Space {
		if within, known := w.coop.link.Saw(*c.origin, c.item.id, pos.Vec(), distance); known {
			return within
		}
	}
	return c.item.Live() && now.Dist(pos) <= distance
}

var errTooManyHops = errors.New("it has changed owner too often to be reached")
