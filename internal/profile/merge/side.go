package merge

import (
	"context"
	"fmt"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// side is all that one profile holds.
type side struct {
	groups map[wigroup.Key]*record.Group
	keys   []wigroup.Key // in order
	items  map[worlditem.ID]*version
	gone   map[worlditem.ID]record.Fate // those that the index says are no more
}

// version is an item as one side has it.
type version struct {
	worlditem.StackItem
	flags  codec.Flags
	group  wigroup.Key
	holder worlditem.ID
	// changed is a tick at which it, or whatever holds it, last changed.
	changed int64
}

func readSide(ctx context.Context, s store.Store) (*side, error) {
	out := &side{groups: make(map[wigroup.Key]*record.Group), items: make(map[worlditem.ID]*version), gone: make(map[worlditem.ID]record.Fate)}
	framer := record.NewFramer()
	var decoder codec.ItemDecoder
	err := s.Scan(ctx, "", func(e store.Entry) error {
		payload, err := framer.Open(e)
		switch {
		case err != nil:
		case strings.HasPrefix(e.Key, record.OverflowPrefix):
			err = fmt.Errorf("%w: it holds changes to a record that awaits repair", store.ErrDamaged)
		case strings.HasPrefix(e.Key, record.GroupPrefix):
			err = out.addGroup(e.Key[len(record.GroupPrefix):], payload, &decoder)
		case strings.HasPrefix(e.Key, record.IndexPrefix) && len(e.Key) == len(record.IndexPrefix)+worlditem.IDSize:
			var place record.Place
			if place, err = record.DecodePlace(payload); err == nil && place.Fate != record.Kept {
				out.gone[worlditem.IDFromBytes([worlditem.IDSize]byte([]byte(e.Key[len(record.IndexPrefix):])))] = place.Fate
			}
		}
		if err != nil {
			return fmt.Errorf("record %q: %w", e.Key, err)
		}
		return nil
	})
	return out, err
}

func (s *side) addGroup(name string, payload []byte, decoder *codec.ItemDecoder) error {
	key, err := wigroup.ParseKey(name)
	if err != nil {
		return err
	}
	g, err := record.DecodeGroup(payload)
	s.groups[key], s.keys = &g, append(s.keys, key)
	g.Walk(func(row codec.Row, holder worlditem.ID) {
		v := &version{group: key, holder: holder}
		flags, errItem := decoder.Decode(row, &v.StackItem)
		if errItem != nil {
			err = errItem
			return
		}
		v.flags, v.changed = flags, v.Stamp
		if !holder.IsZero() {
			v.changed = g.Stamp
			if s.items[holder] != nil { // else an action holds it
				v.changed = max(v.Stamp, s.items[holder].changed)
			}
		}
		s.items[v.ID] = v
	})
	return err
}
