package merge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

// hostPast looks up what the host's profile has removed.
type hostPast struct {
	ctx    context.Context
	store  store.Store
	framer *record.Framer
}

// each visits the removal of each item, which is zero if there is none. One that
// only the index tells of, having left no record of its commit, has only a Fate.
func (p hostPast) each(ids []worlditem.ID, visit func(worlditem.ID, record.Removal) error) error {
	const readAtOnce = 4096
	for some := range slices.Chunk(ids, readAtOnce) {
		keys := make([]string, len(some))
		for i, id := range some {
			keys[i] = record.RemovalKey(id)
		}
		rows, errRows := p.framer.ReadIndex(p.ctx, p.store, some...)
		entries, err := p.store.Read(p.ctx, keys)
		if err := cmp.Or(errRows, err); err != nil {
			return err
		}
		for i, id := range some {
			place := rows[i].Place
			removal, errRemoval := p.framer.OpenRemoval(entries[i])
			if err := cmp.Or(rows[i].Err, errRemoval); err != nil {
				return fmt.Errorf("item %v: %w", id, err)
			}
			if place.Fate == record.Kept {
				removal = record.Removal{}
			} else if place.Fate != 0 {
				removal.Fate = place.Fate
			}
			if err := visit(id, removal); err != nil {
				return err
			}
		}
	}
	return nil
}
