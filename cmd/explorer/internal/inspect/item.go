package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/jsonpack"
	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Item is a saved item, and where the profile has it.
type Item struct {
	worlditem.StackItem
	Flags codec.Flags
	Group wigroup.Key
	// Holder is the item or action that holds it, if any.
	Holder worlditem.ID
	// Revision is the commit that wrote it, if nothing holds it and the profile has branches.
	Revision record.Revision
	// At is where to look for it: its Pos, or that of the outermost item that holds it.
	At worlditem.Pos
	// Size is its bytes before compression, without those of the items that it holds.
	Size int
}

// Items returns a group's saved items, each followed by those that it holds.
func (p *Profile) Items(ctx context.Context, key wigroup.Key) ([]Item, error) {
	g, err := p.readGroup(ctx, key)
	if err != nil {
		return nil, err
	}
	var items []Item
	err = p.itemsOf(g, func(it *Item) error {
		items = append(items, *it)
		return nil
	})
	return items, err
}

// EachItem visits every saved item, group by group. The Item is reused, and
// visit must not call the store.
func (p *Profile) EachItem(ctx context.Context, visit func(*Item) error) error {
	return p.eachGroup(ctx, func(g *group) error { return p.itemsOf(g, visit) })
}

// itemsOf visits the items of a group that can be read.
func (p *Profile) itemsOf(g *group, visit func(*Item) error) (err error) {
	var decoder codec.ItemDecoder
	it := Item{Group: g.key}
	inAction := false
	each := func(row codec.Row, holder worlditem.ID) {
		if err != nil {
			return
		}
		if why := it.decode(&decoder, row); why != nil {
			p.Problems.Add(Problem{Class: Damage, Group: g.key, Item: row.ID(), Text: why.Error()})
			return
		}
		it.Holder, it.Revision = holder, record.Revision{}
		if holder.IsZero() {
			it.Revision = g.Revisions[it.ID]
		}
		if holder.IsZero() || inAction {
			it.At = it.Pos
		}
		err = visit(&it)
	}
	for _, row := range g.Items {
		each(row, worlditem.ID{})
		row.Nested(each)
	}
	inAction = true
	for _, a := range g.Actions {
		codec.FindItems(a.Args, a.ID, each)
	}
	return err
}

func (it *Item) decode(d *codec.ItemDecoder, row codec.Row) (err error) {
	if it.Flags, err = d.Decode(row, &it.StackItem); err != nil {
		return errors.Unwrap(err) // without the ID, which a Problem has
	}
	inProps, errProps := checkMap("props", it.Props)
	inState, errState := checkMap("scripts", it.State)
	it.Size = len(row) - inProps - inState
	return cmp.Or(checkItem(&it.StackItem), errProps, errState)
}

// checkMap checks an item's properties or scripts, and returns the bytes of the items in them.
func checkMap(name string, value []byte) (held int, err error) {
	if len(value) == 0 {
		return 0, nil
	}
	r := pack.NewReader(value)
	r.Map()
	if r.Err() != nil {
		return 0, fmt.Errorf("%s: %w", name, r.Err())
	}
	if held, err = jsonpack.Check(value); err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return held, nil
}

// checkItem returns an error for an item that a world would refuse to load.
func checkItem(s *worlditem.StackItem) error {
	switch {
	case s.ID.IsZero():
		return errors.New("its ID is zero")
	case s.Kind == "":
		return errors.New("its kind is empty")
	case max(len(s.Kind), len(s.Name.Base)) > worlditem.MaxNameSize:
		return fmt.Errorf("its kind or name is longer than %d bytes", worlditem.MaxNameSize)
	case s.Name.Ordinal > worlditem.MaxNameNumber+1:
		return fmt.Errorf("the number in its name is over %d", worlditem.MaxNameNumber)
	}
	err := cmp.Or(s.Pos.Check(), worlditem.CheckRadius(s.Radius))
	if err == nil && s.Look != nil {
		err = s.Look.Check()
	}
	return err
}

func gridOf(h record.Header) grid.Grid { return grid.Grid{Size: h.ChunkSize, Levels: h.Levels} }
