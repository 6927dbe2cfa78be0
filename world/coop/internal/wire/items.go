package wire

import (
	"errors"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxItems bounds those in an Items message, or a Resend.
const MaxItems = 1024

// Items brings a visitor up to date on some items, each of which it names once. It tells how
// things stand and not what has happened, so an item is no longer in any other group of its
// sender's. A group is named by the Token of its Watch, and 0 is none.
type Items struct {
	Puts List[Put]
	// Moved have gone to other groups, and their ghosts tell the rest. Places has two
	// numbers for each: its group, and the ordinal of its name there.
	Moved  IDs
	Places []uint64
	Gone   List[Gone]
}

// Put is an item's whole state.
type Put struct {
	Group uint64
	// From is the group that it has left, which may have had it as the Source does.
	From uint64
	Item codec.Row
	// Final is set if its ghost is ending, and Moving if that is on the move.
	Final, Moving bool
}

// Gone is an item that is in none of the watched groups.
type Gone struct {
	ID   worlditem.ID
	From uint64
	// These are as seam.ItemChange has them.
	To               wigroup.Key
	Taken, Destroyed bool
	// WithGhost is set if it is to stay in view for as long as its ghost does.
	WithGhost bool
}

// Resend asks for the whole states of items that have Moved from groups which its sender had just let go.
type Resend struct{ Items IDs }

// Quality says whether its sender finds the link to its receiver poor.
type Quality struct{ Poor bool }

func (*Items) message()   {}
func (*Resend) message()  {}
func (*Quality) message() {}

func (m *Items) check() error {
	if len(m.Places) != 2*len(m.Moved) {
		return errors.New("the items that have moved lack places")
	}
	for _, put := range m.Puts {
		if err := CheckRow(put.Item); err != nil {
			return err
		}
	}
	return nil
}
