package host

import (
	"context"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/coop/internal/disk"
	"github.com/hinterland/hinterland/world/coop/internal/wire"
)

// maxPeeked bounds the groups whose changes one member waits to hear of. Past
// that it is told that all are outdated.
const maxPeeked = 1 << 18

// interest is what of a group a member has read, and not been told to be outdated.
type interest struct{ tiles, items bool }

// peek answers with a group's saved state, whoever owns it.
func (r *Role) peek(from *guest, p *wire.Peek) {
	if from.epoch == 0 {
		return
	}
	if len(from.peeked) >= maxPeeked {
		from.peeked = nil
		r.sendAfter(memberLock(from), from.epoch, &wire.Outdated{All: true})
	}
	if from.peeked == nil {
		from.peeked = make(map[wigroup.Key]interest)
	}
	from.peeked[p.Group] = interest{tiles: true, items: p.Items || from.peeked[p.Group].items}
	answer := &wire.Peeked{Grant: wire.Grant{Token: p.Token, Group: p.Group}}
	r.answer(from, answer, Job{
		Locks: []disk.Lock{groupLock(p.Group), requestLock(from)},
		Run: func(ctx context.Context, profile *Profile) error {
			return profile.fill(ctx, &answer.Grant, p.Authored, p.Items)
		},
	})
}

// outdate tells the members that have peeked at a group of a change to its tiles, or else its items.
func (r *Role) outdate(key wigroup.Key, tiles bool) {
	for _, g := range r.guests {
		was := g.peeked[key]
		now := interest{tiles: was.tiles && !tiles, items: was.items && tiles}
		if now == was {
			continue
		}
		g.peeked[key] = now
		if now == (interest{}) {
			delete(g.peeked, key)
		}
		r.sendAfter(groupLock(key), g.epoch, &wire.Outdated{Group: key, Tiles: tiles})
	}
}
