package tour

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/scripts"
)

// Relics is how many a profile is given.
const Relics = 500

const markerKind = "RelicCharter"

// Kind declares the item whose presence in the shared group says that a profile
// has had its relics.
func Kind() world.Kind { return world.Kind{Name: markerKind} }

func hasRelics(w *world.World) bool {
	return slices.ContainsFunc(slices.Collect(w.ItemsIn(wigroup.SharedKey())), func(i world.Item) bool { return i.Kind() == markerKind })
}

// createRelics creates the relics and their marker, all in one tick: some in a bag, if
// there is one, and the rest around a place.
func createRelics(w *world.World, here world.Pos, bag world.Item) error {
	const inBag, spread = 100, 400
	_, err := w.SpawnIn(wigroup.SharedKey(), world.Spec{Kind: markerKind, Pos: world.Pos{Space: "charter"}})
	for i := 0; i < Relics && err == nil; i++ {
		sin, cos := math.Sincos(float64(i) * math.Pi * (3 - math.Sqrt(5))) // a sunflower
		far := spread * math.Sqrt(float64(i)/Relics)
		var relic world.StackItem
		if relic, err = w.NewStack(world.Spec{Kind: assets.Relic, Pos: here.Add(cos*far, sin*far), Tracked: true}); err != nil {
			break
		}
		if i < inBag && bag.Live() {
			w.Send(bag.ID(), scripts.Put{Item: relic})
		} else {
			_, err = w.Place(relic, relic.Pos)
		}
	}
	return err
}

// relicsIn returns the relics in a live container.
func relicsIn(item world.Item) (ids []world.ID) {
	c, _ := world.Get[scripts.Container](item)
	for s := range c.All() {
		if s.Kind == assets.Relic {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// takeSome returns up to n of the relics in a container.
func (b *bot) takeSome(from world.Item, n int) []world.ID {
	ids := relicsIn(from)
	b.rand.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
	return ids[:min(len(ids), 1+b.rand.IntN(n))]
}

// move sends an action that moves a relic.
func (b *bot) move(target world.ID, action any) { b.pending[b.w.Send(target, action)] = true }

// gather picks up some of the relics that lie about.
func (b *bot) gather() {
	left := 1 + b.rand.IntN(12)
	for item := range world.Near[scripts.Portable](b.w, b.me.Pos(), 200) {
		if item.Kind() == assets.Relic && left > 0 {
			b.move(item.ID(), scripts.PickUp{By: b.me.Avatar().ID()})
			left--
		}
	}
	b.untilAnswered()
}

// scatter leaves some relics in a group, or on the ground if that is zero.
func (b *bot) scatter(group world.GroupKey) {
	for _, id := range b.takeSome(b.me.Avatar(), 4) {
		at := b.me.Pos().Add(b.rand.Float64()*24-12, b.rand.Float64()*24-12)
		b.move(b.me.Avatar().ID(), scripts.Drop{Item: id, At: at, Group: group})
	}
	b.untilAnswered()
}

// trade swaps relics with the nearest containers: chests, and other players.
func (b *bot) trade() {
	me := b.me.Avatar()
	others := slices.DeleteFunc(slices.Collect(world.Near[scripts.Container](b.w, b.me.Pos(), 400)), func(i world.Item) bool { return i == me })
	for _, other := range others[:min(len(others), 2)] {
		for _, id := range b.takeSome(other, 3) {
			b.move(other.ID(), scripts.Give{Item: id, To: me.ID()})
		}
		for _, id := range b.takeSome(me, 3) {
			b.move(me.ID(), scripts.Give{Item: id, To: other.ID()})
		}
		b.untilAnswered()
	}
}

var errDoubled = errors.New("an item is saved twice")

// CountRelics counts those in a profile, wherever they are held.
func CountRelics(s store.Store) (int, error) {
	saved, err := savedItems(s, assets.Relic)
	return len(saved), err
}

// savedItems returns the key of the record that has each item of a kind.
func savedItems(s store.Store, kind string) (map[world.ID]string, error) {
	seen, framer := make(map[world.ID]string), record.NewFramer()
	var decoder codec.ItemDecoder
	err := s.Scan(context.Background(), record.GroupPrefix, func(e store.Entry) error {
		group, err := framer.OpenGroup(e)
		group.Walk(func(row codec.Row, _ world.ID) {
			var item world.StackItem
			if _, errItem := decoder.Decode(row, &item); errItem != nil || item.Kind != kind {
				return
			}
			if first, twice := seen[item.ID]; twice {
				err = fmt.Errorf("%w: %s %v is in %q too", errDoubled, kind, item.ID, first)
			}
			seen[item.ID] = e.Key
		})
		if err != nil {
			return fmt.Errorf("record %q: %w", e.Key, err)
		}
		return nil
	})
	return seen, err
}
