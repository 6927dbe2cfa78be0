package wire

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/netcode"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxEyes bounds the viewers of one peer that others hear of.
const MaxEyes = 256

// Encode returns one byte, the code of m's type, and then m in MessagePack. Every
// struct is an array of its fields in order, so no Go name is on the wire.
func Encode(m Message) []byte {
	code := slices.IndexFunc(messages, func(other Message) bool { return reflect.TypeOf(other) == reflect.TypeOf(m) })
	return append([]byte{byte(code)}, pack.Marshal(m)...)
}

// Decode undoes Encode. An error means that no correct peer would have sent the data.
func Decode(data []byte) (Message, error) {
	if len(data) == 0 || int(data[0]) >= len(messages) {
		return nil, errors.New("a message is of no known type")
	}
	t := reflect.TypeOf(messages[data[0]]).Elem()
	m := reflect.New(t).Interface().(Message)
	err := pack.Unmarshal(data[1:], m)
	if err == nil {
		err = check(m)
	}
	if err != nil {
		return nil, fmt.Errorf("a %s message: %w", t.Name(), err)
	}
	return m, nil
}

// List is a slice of any length. Its values are encoded one by one, since
// pack.Unmarshal limits how many one call may decode.
type List[T any] []T

// MarshalBinary writes the values end to end.
func (l List[T]) MarshalBinary() (data []byte, _ error) {
	for i := range l {
		data = append(data, pack.Marshal(&l[i])...)
	}
	return data, nil
}

// UnmarshalBinary appends the values that MarshalBinary wrote.
func (l *List[T]) UnmarshalBinary(data []byte) error {
	r := pack.NewReader(data)
	for len(r.Rest()) > 0 && r.Err() == nil {
		var v T
		r.Fail(pack.Unmarshal(r.Raw(), &v))
		*l = append(*l, v)
	}
	return r.Err()
}

// check refuses the values that are wrong whatever the state of their receiver.
func check(m Message) (err error) {
	switch m := m.(type) {
	case *Hello:
		if m.Header != nil {
			_, err = record.DecodeHeader(m.Header)
		}
	case *AskSkip:
		err = checkSkip(0, m.Until)
	case *Skipped:
		err = checkSkip(m.Reached, m.Until)
	case *Claim:
		err = m.Group.Check()
		if m.Group.Class == wigroup.Road {
			err = errors.New("a road cannot be claimed")
		}
	case *Peek:
		err = m.Group.Check()
	case *Commit:
		for i := 0; i < len(m.Posts) && err == nil; i++ {
			err = checkPost(&m.Posts[i])
		}
	case *Welcome:
		err = m.Grid.Check()
		if m.Tick < 0 || m.Tick > netcode.MaxTick {
			err = fmt.Errorf("tick %d is out of range", m.Tick)
		}
	case *Standbys:
		if len(m.Addrs) > session.MaxMembers {
			err = fmt.Errorf("%d addresses are too many", len(m.Addrs))
		}
	case *Receipt:
		for _, a := range m.Answers {
			if a.Item != nil && err == nil {
				err = CheckRow(a.Item)
			}
		}
	case *Post:
		err = checkPost(&m.Post)
	case *MergeRequest:
		_, err = record.DecodeHeader(m.Header)
	case *CopyPart:
		err = store.CheckWrites(m.Writes)
	case *Chat:
		err = m.Check()
	case *Sight:
		if len(m.Eyes) > MaxEyes || len(m.Players) > len(m.Eyes) || slices.ContainsFunc(m.Eyes, func(p worlditem.Pos) bool { return p.Check() != nil }) {
			err = errors.New("its viewers are too many, or nowhere")
		}
	case *Items:
		err = m.check()
	}
	return err
}

// CheckRow returns an error unless row is exactly one item that decodes.
func CheckRow(row codec.Row) error {
	r := pack.NewReader(row)
	codec.ReadSoundRow(&r)
	return r.End()
}

// IsRow reports whether data is exactly one item, which may yet fail to decode.
func IsRow(data []byte) bool {
	r := pack.NewReader(data)
	codec.ReadRow(&r)
	return r.End() == nil
}

// checkPost returns an error unless p can go into a record.
func checkPost(p *seam.Post) error {
	if p.Item != nil {
		return errors.Join(p.Group.Check(), CheckRow(p.Item))
	}
	r := pack.NewReader(p.Action.Args)
	r.Raw()
	return errors.Join(p.Group.Check(), r.End())
}
