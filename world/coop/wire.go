package coop

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// wireVersion must rise with any change to the messages.
const wireVersion = 1

// message is sent as one byte, its place in messageTypes, and then its fields as a script's are saved.
type message interface {
	// handle acts on it. An error means that no correct peer would have sent it.
	handle(l *link, from *stay) error
}

func messageTypes() []message {
	return []message{
		new(hello), new(claim), new(commit), new(copied),
		new(welcome), new(refusal), new(restart), new(summons), new(grant), new(handover), new(receipt), new(post), new(result),
		new(part),
		new(sight), new(watch), new(unwatch), new(state), new(news),
	}
}

// From a member to its host.
type (
	// hello asks for an epoch. Answers name the Attempt, so that old ones can be told apart.
	hello struct {
		Attempt uint64
		Content []string
		// Header is that of the peer's own store, or nil if that is empty.
		Header []byte
		// Heir is set if it would keep a copy.
		Heir bool
	}
	claim struct {
		Token    uint64
		Group    wigroup.Key
		Authored []byte // see packIDs
		Visit    bool
	}
	commit struct {
		Number   uint64
		Changes  []byte // a journal.Batch
		Posts    []seam.Post
		Results  []seam.Result
		Releases []wigroup.Key
		Lookups  []worlditem.ID
	}
	// copied says whether the peer has a whole copy of the profile.
	copied struct {
		Attempt uint64
		Whole   bool
	}
)

// From the host to a member.
type (
	welcome struct {
		Attempt uint64
		Tick    int64
	}
	// refusal turns a peer away for good.
	refusal struct {
		Reason       string
		OtherContent bool
	}
	// restart ends the epoch. The peer discards what it has, and says hello again.
	restart struct{ Attempt uint64 }
	// summons asks for the peer's profile, to merge it.
	summons struct{ Attempt uint64 }
	// grant answers a claim. Only the owner gets the group's state.
	grant struct {
		Token     uint64
		Group     wigroup.Key
		Owner     session.PeerID
		Record    []byte
		Untouched []byte
		Damage    string
	}
	// handover tells a visitor to claim a group again.
	handover struct{ Group wigroup.Key }
	// receipt says that the commit in flight is durable.
	receipt struct{ Answers []answer }
	answer  struct {
		Place record.Place
		Item  codec.Row
		Err   string
	}
	post   struct{ seam.Post }
	result struct{ seam.Result }
)

// part is some of a whole profile, or, if it is neither First nor Last nor
// between them, one commit to it. It goes either way.
type part struct {
	Attempt     uint64
	First, Last bool
	Writes      []store.Write
}

// Between any two peers.
type (
	sight struct{ seam.Sight }
	// watch asks an owner for a group's state and then its news, which name the Token.
	watch struct {
		Token uint64
		Group wigroup.Key
	}
	unwatch struct{ Group wigroup.Key }
	state   struct {
		Token     uint64
		Group     wigroup.Key
		Record    []byte
		Untouched []byte
	}
	// news is one change: an Item's whole state, a Removal or a Tile.
	news struct {
		Token uint64
		Group wigroup.Key
		Item  codec.Row
		// Final marks the state of an item whose ghost is ending.
		Final   bool
		Removal *seam.ItemChange
		Tile    *record.TileEdit
	}
)

// wire encodes and decodes messages.
type wire struct {
	types  []reflect.Type
	codecs []*codec.Type
	codes  map[reflect.Type]byte
}

func newWire() wire {
	w := wire{codes: make(map[reflect.Type]byte)}
	for i, m := range messageTypes() {
		t := reflect.TypeOf(m).Elem()
		compiled, err := codec.Compile(t, 0)
		if err != nil {
			panic(err) // the types are ours
		}
		w.types, w.codecs, w.codes[t] = append(w.types, t), append(w.codecs, compiled), byte(i)
	}
	return w
}

func (w *wire) encode(m message) []byte {
	v := reflect.ValueOf(m)
	code := w.codes[v.Type().Elem()]
	data, err := w.codecs[code].Append([]byte{code}, v.UnsafePointer())
	if err != nil {
		panic(err) // they have no field that can fail
	}
	return data
}

func (w *wire) decode(data []byte) (message, error) {
	if len(data) == 0 || int(data[0]) >= len(w.types) {
		return nil, errors.New("a message is of no known type")
	}
	v, r := reflect.New(w.types[data[0]]), pack.NewReader(data[1:])
	_, err := w.codecs[data[0]].Decode(&r, v.UnsafePointer())
	if err = errors.Join(err, r.End()); err != nil {
		return nil, fmt.Errorf("a %s message: %w", w.types[data[0]].Name(), err)
	}
	return v.Interface().(message), nil
}

// maxIDs bounds a list of IDs.
const maxIDs = 1 << 22

// packIDs writes each ID as a uvarint: how far it follows the one before, or 0 and
// then its 16 bytes. The items of a generated chunk take about a byte each.
func packIDs(ids []worlditem.ID) (packed []byte) {
	var last [worlditem.IDSize]byte
	for _, id := range ids {
		b := id.Bytes()
		step := binary.BigEndian.Uint64(b[8:]) - binary.BigEndian.Uint64(last[8:])
		if [8]byte(b[:]) == [8]byte(last[:]) && step != 0 {
			packed = binary.AppendUvarint(packed, step)
		} else {
			packed = append(append(packed, 0), b[:]...)
		}
		last = b
	}
	return packed
}

func unpackIDs(packed []byte) (ids []worlditem.ID, err error) {
	var b [worlditem.IDSize]byte
	for len(packed) > 0 {
		step, n := binary.Uvarint(packed)
		switch {
		case n <= 0 || step == 0 && len(packed) < n+len(b) || len(ids) == maxIDs:
			return nil, errors.New("a list of IDs is malformed or too long")
		case step == 0:
			n += copy(b[:], packed[n:])
		default:
			binary.BigEndian.PutUint64(b[8:], binary.BigEndian.Uint64(b[8:])+step)
		}
		ids, packed = append(ids, worlditem.IDFromBytes(b)), packed[n:]
	}
	return ids, nil
}

// checkRow returns an error unless row is exactly one item that decodes.
func checkRow(row codec.Row) error {
	r := pack.NewReader(row)
	codec.ReadSoundRow(&r)
	return r.End()
}

// checkPost returns an error unless p can go into a record.
func checkPost(p *seam.Post) error {
	if p.Item != nil {
		return errors.Join(p.Group.Check(), checkRow(p.Item))
	}
	r := pack.NewReader(p.Action.Args)
	r.Raw()
	return errors.Join(p.Group.Check(), r.End())
}
