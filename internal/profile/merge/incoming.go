package merge

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// maxHolders bounds how many containers may lie around a guest's item.
const maxHolders = 10_000

// incoming is some of a guest's changes, decoded and checked.
type incoming struct {
	pages    []groupPage
	removals map[worlditem.ID]record.Removal
	// items has every item of the pages, at any depth.
	items map[worlditem.ID]*guestItem
	load  load
}

type groupPage struct {
	group wigroup.Key
	record.Page
}

type guestItem struct {
	// page is its index in incoming.pages, and holders counts the items and the action around it.
	page, holders int32
	indexed       bool
	// inHost is set if the host's profile has it, and taken if the guest's state is the one to keep.
	inHost, taken bool
	// halfTracked is set if only one side tracks it. That side may have Refs to it, or things in its child groups.
	halfTracked bool
}

func newIncoming() *incoming {
	return &incoming{removals: make(map[worlditem.ID]record.Removal), items: make(map[worlditem.ID]*guestItem)}
}

func (in *incoming) add(f *record.Framer, part []byte) error {
	payload, err := f.Open(store.Entry{Key: partKey, Value: part})
	if err != nil {
		return err
	}
	var changes []change
	if err := pack.Unmarshal(payload, &changes); err != nil {
		return err
	}
	for _, c := range changes {
		if err := in.addChange(c); err != nil {
			return inRecord(c.Key, err)
		}
	}
	in.load.bytes += len(payload)
	return nil
}

func (in *incoming) addChange(c change) (err error) {
	if id, ok := record.IDOfKey(record.RemovalPrefix, c.Key); ok {
		in.load.entries++
		in.removals[id], err = record.DecodeRemoval(c.Payload)
		return err
	}
	group, ok := record.GroupOf(c.Key)
	if !ok || !strings.HasPrefix(c.Key, record.GroupPrefix) || group.Check() != nil {
		return errors.New("it is neither a group nor a removal")
	}
	p, err := record.DecodePage(c.Payload, record.Everything)
	var decoder codec.ItemDecoder
	p.Walk(func(row codec.Row, holder worlditem.ID) {
		if err == nil {
			err = in.addItem(&decoder, row, holder)
		}
	})
	in.pages = append(in.pages, groupPage{group, p})
	in.load.entries += len(p.Tiles)
	return err
}

func (in *incoming) addItem(decoder *codec.ItemDecoder, row codec.Row, holder worlditem.ID) error {
	it := &guestItem{page: int32(len(in.pages)), indexed: row.Indexed()}
	if outer := in.items[holder]; outer != nil {
		it.holders = outer.holders + 1
	} else if !holder.IsZero() {
		it.holders = 1
	}
	switch err := decoder.Check(row); {
	case err != nil:
		return err
	case in.items[row.ID()] != nil:
		return fmt.Errorf("item %v is saved twice", row.ID())
	case it.holders > maxHolders:
		return fmt.Errorf("item %v lies within more than %d containers", row.ID(), maxHolders)
	}
	in.items[row.ID()] = it
	in.load.entries++
	return nil
}
