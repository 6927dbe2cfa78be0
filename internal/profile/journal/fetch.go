package journal

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// heads are the entries that say where the rest of a group is.
type heads struct{ own, firstPage, overflow store.Entry }

const keysPerGroup = 3

// appendKeys appends the keys of a group's heads.
func appendKeys(keys []string, group wigroup.Key) []string {
	text := group.String()
	own := record.GroupPrefix + text
	return append(keys, own, record.PageKey(own, worlditem.ID{}), record.OverflowPrefix+text)
}

func headsOf(entries []store.Entry) heads { return heads{entries[0], entries[1], entries[2]} }

// ownIsLost reports whether the group's record has pages, and no head to list them.
func (h heads) ownIsLost() bool { return h.own.Value == nil && h.firstPage.Value != nil }

// readGroup returns the entries of a group's record and of its overflow, all from one commit.
func (p *Profile) readGroup(ctx context.Context, from source, group wigroup.Key, detail record.Detail) (own, overflow record.Stored, err error) {
	keys := appendKeys(nil, group)
	entries, err := from.Read(ctx, keys)
	for err == nil {
		h := headsOf(entries)
		var ownKeys, overflowKeys []string
		if own, ownKeys, err = p.openHead(ctx, from, h.own, h.ownIsLost(), detail); err != nil {
			break
		}
		if overflow, overflowKeys, err = p.openHead(ctx, from, h.overflow, false, detail); err != nil || len(ownKeys)+len(overflowKeys) == 0 {
			break
		}
		if entries, err = from.Read(ctx, slices.Concat(keys, ownKeys, overflowKeys)); err != nil {
			break
		}
		// Start again if a commit has split or deleted pages in between.
		if now := headsOf(entries); bytes.Equal(now.own.Value, h.own.Value) && bytes.Equal(now.overflow.Value, h.overflow.Value) {
			pages := entries[keysPerGroup:]
			own.Pages, overflow.Pages = pages[:len(ownKeys)], pages[len(ownKeys):]
			break
		}
	}
	return own, overflow, err
}

// openHead returns a record without its pages, and their keys. If the head cannot tell, it looks for them.
func (p *Profile) openHead(ctx context.Context, from source, head store.Entry, lost bool, detail record.Detail) (record.Stored, []string, error) {
	s, keys, damage := p.framer.OpenHead(head, detail)
	if damage == nil && !lost {
		return s, keys, nil
	}
	err := from.Scan(ctx, record.PagePrefix(head.Key), func(e store.Entry) error {
		keys = append(keys, e.Key)
		return nil
	})
	if errors.Is(err, store.ErrDamaged) {
		err = nil // the group is known to be damaged already
	}
	return s, keys, err
}
