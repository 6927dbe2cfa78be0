package record

import (
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Action is a request that was sent to an item, and not yet delivered.
type Action struct {
	ID, Target worlditem.ID
	// Name is empty if it only carries the items in Args back to their sender.
	Name string
	// Args is one encoded value.
	Args []byte
	// Origin is zero unless it has crossed from one player to another.
	Origin Origin
	// Far is set if it goes wherever its target is. Via then has groups to look in, outermost first.
	Far bool
	Via []wigroup.Key
}

// SaveRequest returns the engine's own action that has an authored item saved, since something is in one of its child groups.
func SaveRequest(id, target worlditem.ID) Action {
	return Action{ID: id, Target: target, Args: pack.Nil(nil), Origin: Origin{Group: wigroup.ChildKey(target, ""), Hops: 1}, Far: true}
}

// IsSaveRequest reports whether a is from SaveRequest.
func (a Action) IsSaveRequest() bool {
	return a.Far && a.Name == "" && a.Origin.Group.Owner == a.Target
}

// Origin says where an action came from.
type Origin struct {
	// Peer is who waits for its result.
	Peer string
	// Sender, in Group, is the item whose Script sent it, if one did.
	Sender worlditem.ID
	Group  wigroup.Key
	Script string
	// Seen is the time on the first receiver's timeline that the sender had on screen.
	Seen float64
	// Hops counts the times that it was passed on, after a target that had moved.
	Hops uint8
}

// Append encodes a as [ID, target ID, name, args], followed within the array by
// its origin, if it has one. One that is Far ends with its origin or nil, and [group...].
func (a Action) Append(b []byte) []byte {
	if a.Far {
		return pack.AppendList(a.Origin.appendOrNil(a.appendBody(pack.Array(b, 6))), a.Via, AppendKey)
	}
	if a.Origin == (Origin{}) {
		return a.appendBody(pack.Array(b, 4))
	}
	return a.Origin.Append(a.appendBody(pack.Array(b, 5)))
}

func (a Action) appendBody(b []byte) []byte {
	return append(pack.String(codec.AppendID(codec.AppendID(b, a.ID), a.Target), a.Name), a.Args...)
}

// ReadAction undoes Action.Append.
func ReadAction(r *pack.Reader) Action {
	n := r.Array()
	if n < 4 || n > 6 {
		r.Fail(fmt.Errorf("found a list of %d values where one of 4 should be", n))
	}
	a := Action{ID: codec.ReadID(r), Target: codec.ReadID(r), Name: string(r.Text()), Args: r.Raw(), Far: n == 6}
	if n == 5 || a.Far && !r.SkipNil() {
		a.Origin = ReadOrigin(r)
	}
	if a.Far {
		a.Via = pack.List(r, 1, ReadKey)
	}
	return a
}

func (o Origin) appendOrNil(b []byte) []byte {
	if o == (Origin{}) {
		return pack.Nil(b)
	}
	return o.Append(b)
}

// Append encodes o as [peer, sender ID, group, script, seen, hops].
func (o Origin) Append(b []byte) []byte {
	b = AppendKey(codec.AppendID(pack.String(pack.Array(b, 6), o.Peer), o.Sender), o.Group)
	return pack.Uint(pack.Float(pack.String(b, o.Script), o.Seen), uint64(o.Hops))
}

// ReadOrigin undoes Origin.Append.
func ReadOrigin(r *pack.Reader) Origin {
	wantArray(r, 6)
	return Origin{Peer: string(r.Text()), Sender: codec.ReadID(r), Group: ReadKey(r), Script: string(r.Text()), Seen: r.Float(), Hops: uint8(r.Uint(8))}
}

// AppendKey appends a group's key, as text.
func AppendKey(b []byte, key wigroup.Key) []byte { return pack.String(b, key.String()) }

// ReadKey undoes AppendKey.
func ReadKey(r *pack.Reader) (key wigroup.Key) {
	if err := key.UnmarshalText(r.Text()); err != nil {
		r.Fail(err)
	}
	return key
}
