package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Wake is a row of the schedule: an item or an action for whose sake a group must be loaded by a
// tick. The schedule follows from the records, as the index does. The item itself has the timer,
// so a row that is lost or out of date can make a wake late, but never lose or double it.
type Wake struct {
	ID    worlditem.ID
	Group wigroup.Key
	// Due is 0 for a posted action, and for a traveller, who cannot stay in a group that is not loaded.
	Due int64
	// Kind and Journey are set for a traveller.
	Kind    string
	Journey *worlditem.Journey
}

// Scheduled reports whether the schedule covers a group. Others are loaded without it, or wait for their player.
func Scheduled(group wigroup.Key) bool {
	return group.Class == wigroup.Chunk || group.Class == wigroup.Child
}

// WakeOfItem returns the row for one of a group's items, with all that it holds, if it needs one.
func WakeOfItem(group wigroup.Key, row codec.Row) (Wake, bool) {
	if !Scheduled(group) {
		return Wake{}, false
	}
	if row.Travelling() {
		var s worlditem.StackItem
		_, err := new(codec.ItemDecoder).Decode(row, &s)
		return Wake{ID: s.ID, Group: group, Kind: s.Kind, Journey: s.Journey}, err == nil
	}
	due := row.NextWake()
	if due == codec.Never {
		return Wake{}, false
	}
	return Wake{ID: row.ID(), Group: group, Due: max(due, 0)}, true
}

// WakeOfAction is WakeOfItem for an action.
func WakeOfAction(group wigroup.Key, a Action) (Wake, bool) {
	var due int64
	if !a.Far {
		due = max(codec.NextWakeIn(a.Args), 0)
	}
	return Wake{ID: a.ID, Group: group, Due: due}, Scheduled(group) && due != codec.Never
}

// Wakes returns the rows for all of a group's record.
func (g *Group) Wakes(key wigroup.Key) (wakes []Wake) {
	for _, row := range g.Items {
		if w, ok := WakeOfItem(key, row); ok {
			wakes = append(wakes, w)
		}
	}
	for _, a := range g.Actions {
		if w, ok := WakeOfAction(key, a); ok {
			wakes = append(wakes, w)
		}
	}
	return wakes
}

// WakeKey returns the key of an item's or an action's Wake.
func WakeKey(id worlditem.ID) string { return idKey(WakePrefix, id) }

// Encode returns [group, due], or for a traveller [group, due, kind, journey].
func (w Wake) Encode() []byte {
	if w.Journey == nil {
		return pack.Int(AppendKey(pack.Array(nil, 2), w.Group), w.Due)
	}
	b := pack.Int(AppendKey(pack.Array(nil, 4), w.Group), w.Due)
	return codec.AppendJourney(pack.String(b, w.Kind), w.Journey)
}

// Equal reports whether two rows for one ID say the same.
func (w Wake) Equal(other Wake) bool { return bytes.Equal(w.Encode(), other.Encode()) }

// DecodeWake undoes Wake.Encode.
func DecodeWake(id worlditem.ID, payload []byte) (Wake, error) {
	r := pack.NewReader(payload)
	long := wantArrayOf(&r, 2, 4)
	w := Wake{ID: id, Group: ReadKey(&r), Due: int64(r.Uint(63))}
	if long {
		w.Kind, w.Journey = string(r.Text()), codec.ReadJourney(&r)
	}
	if r.Err() == nil && !Scheduled(w.Group) {
		r.Fail(fmt.Errorf("group %v cannot be woken", w.Group))
	}
	if err := r.End(); err != nil {
		return Wake{ID: id}, damaged(err)
	}
	return w, nil
}

// OpenWake opens and decodes a row of the schedule. After an error it still has its ID, if its key does.
func (f *Framer) OpenWake(e store.Entry) (Wake, error) {
	id, named := IDOfKey(WakePrefix, e.Key)
	payload, err := f.Open(e)
	if err == nil && !named {
		err = damaged(errors.New("its key names no item"))
	}
	if err != nil {
		return Wake{ID: id}, err
	}
	return DecodeWake(id, payload)
}

// causedBit marks the second half of a caused ID. No counter gets that high.
const causedBit = 1 << 63

// Cause stands for an item, within the IDs of what its wakes make and send.
type Cause uint64

// CauseFor returns the Cause that stands for an item.
func CauseFor(item worlditem.ID) Cause {
	b := item.Sub(0).Bytes()
	return Cause(binary.BigEndian.Uint64(b[:]) &^ causedBit)
}

// Mark turns a freshly minted ID into one that tells its cause. Two branches may each fire
// one wake; a merge then keeps only what it made in the branch whose state of the item is kept.
func (c Cause) Mark(minted worlditem.ID) worlditem.ID {
	b := minted.Bytes()
	unique := binary.BigEndian.Uint64(b[:]) + binary.BigEndian.Uint64(b[8:])
	binary.BigEndian.PutUint64(b[:], uint64(c))
	binary.BigEndian.PutUint64(b[8:], unique|causedBit)
	return worlditem.IDFromBytes(b)
}

// CauseOf undoes Cause.Mark, for an ID that has been through it.
func CauseOf(id worlditem.ID) (c Cause, ok bool) {
	b := id.Bytes()
	return Cause(binary.BigEndian.Uint64(b[:])), !id.Authored() && binary.BigEndian.Uint64(b[8:])&causedBit != 0
}
