package worldtest

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

// Location is where a store has an item.
type Location struct {
	Kind string
	// Parent is the item or action that holds it, or else the owner of its group.
	Parent world.ID
	// InAction is set if an action holds it.
	InAction bool
}

// Locations returns every item in a store. One that is there twice fails the test.
func Locations(t testing.TB, s store.Store) map[world.ID]Location {
	t.Helper()
	items := make(map[world.ID]Location)
	var decoder codec.ItemDecoder
	require.NoError(t, s.Scan(context.Background(), record.GroupPrefix, func(e store.Entry) error {
		key, _ := record.GroupOf(e.Key)
		group, err := framer().OpenGroup(e)
		group.Walk(func(row codec.Row, holder world.ID) {
			var item world.StackItem
			_, err := decoder.Decode(row, &item)
			if _, twice := items[item.ID]; twice || err != nil {
				t.Fatalf("%s %v is unreadable or saved twice, once in %s: %v", item.Kind, item.ID, e.Key, err)
			}
			inAction := slices.ContainsFunc(group.Actions, func(a record.Action) bool { return a.ID == holder })
			items[item.ID] = Location{item.Kind, cmp.Or(holder, key.Owner), inAction}
		})
		return err
	}))
	return items
}
