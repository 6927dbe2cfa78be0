package tour

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

const (
	// napEvery is the stops between skips of the clock, each of which is long enough for a caravan's trip.
	napEvery = 5
	napTicks = 6000
)

// nap skips the clock now and then, unless it is another's session.
func (b *bot) nap() {
	if b.stops%napEvery != 1 || b.Config.Coop != nil || b.w.SkipTo(b.w.Tick()+napTicks) != nil {
		return
	}
	b.until("the nap is over", func() bool {
		_, skipping := b.w.Skipping()
		return !skipping
	})
}

// checkCaravans looks for one that is listed twice, or as elsewhere than it is.
func (b *bot) checkCaravans() {
	travellers := b.w.Travellers("", world.Rect{}.Grow(assets.Extent)).Result()
	for i, t := range travellers {
		if item, live := b.w.Item(t.ID); i > 0 && travellers[i-1].ID == t.ID || live && item.Pos() != t.Pos {
			b.report.violate("tick %d: caravan %v is in two places", b.w.Tick(), t.ID)
		}
	}
}

// auditCaravans requires that a profile has each caravan that has been seen exactly once, unless it is still as authored.
func (r *Report) auditCaravans(s store.Store) error {
	saved, err := savedItems(s, assets.Caravan)
	if errors.Is(err, errDoubled) {
		r.violate("%v", err)
		return nil
	}
	profile := journal.NewProfile(s)
	for _, id := range slices.SortedFunc(maps.Keys(r.caravans), world.ID.Compare) {
		if _, ok := saved[id]; !ok && err == nil {
			if found := profile.Find(context.Background(), id); found.Fate != 0 {
				r.violate("caravan %v has set out, and is nowhere in the profile", id)
			}
		}
	}
	return err
}
