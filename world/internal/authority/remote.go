package authority

import (
	"cmp"
	"context"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/seam"
	"github.com/hinterland/hinterland/worlditem"
)

// entrySize is about what a post, a reply or a release costs, besides its bytes.
const entrySize = 256

// Remote is the authority of co-op: the host, reached through a link.
type Remote struct {
	seam.Link

	outbox, cut seam.Commit // what leaves with the next cut, and with the last
	queued      int
	// releasing counts each group's releases that are not yet in a durable commit.
	// A claim of such a group waits, or its grant would lack that commit's changes.
	releasing map[wigroup.Key]int
	waiting   []claim
	peeks     []func() // likewise
}

type claim struct {
	seam.Claim
	done func(Grant)
}

// NewRemote returns the authority behind a link.
func NewRemote(link seam.Link) *Remote {
	return &Remote{Link: link, releasing: make(map[wigroup.Key]int)}
}

// AlwaysOurs implements Leases.
func (*Remote) AlwaysOurs(wigroup.Key) bool { return false }

// Fetch implements Leases.
func (*Remote) Fetch(wigroup.Key) Grant { return Grant{} }

// Claim implements Leases.
func (r *Remote) Claim(c seam.Claim, done func(Grant)) {
	if r.releasing[c.Group] > 0 {
		r.waiting = append(r.waiting, claim{c, done})
		return
	}
	r.Link.Claim(c, func(g seam.Grant) {
		done(Grant{g.Owned, g.Owner, g.OwnerName, func(_ context.Context, authored []worlditem.ID) (Saved, error) {
			return decodeGrant(&g, authored), nil
		}})
	})
}

// Peek implements Leases.
func (r *Remote) Peek(p seam.Peek, done func(Grant)) {
	if r.releasing[p.Group] > 0 {
		r.peeks = append(r.peeks, func() { r.Peek(p, done) })
		return
	}
	r.Link.Peek(p, func(g seam.Grant) {
		done(Grant{Owned: true, Read: func(_ context.Context, authored []worlditem.ID) (Saved, error) {
			return decodeGrant(&g, authored), nil
		}})
	})
}

func decodeGrant(g *seam.Grant, authored []worlditem.ID) (s Saved) {
	s.Group, s.Damage = record.DecodeGroup(g.Record)
	s.Damage = cmp.Or(g.Damage.Err(), s.Damage)
	s.Elsewhere = byID(g.Elsewhere)
	untouched := slices.SortedFunc(slices.Values(g.Untouched), worlditem.ID.Compare)
	s.Untouched = make([]bool, len(authored))
	for i, id := range authored {
		_, s.Untouched[i] = slices.BinarySearchFunc(untouched, id, worlditem.ID.Compare)
	}
	return s
}

// Release implements Leases.
func (r *Remote) Release(key wigroup.Key) {
	r.waiting = slices.DeleteFunc(r.waiting, func(c claim) bool { return c.Group == key })
	r.releasing[key]++
	r.outbox.Releases = append(r.outbox.Releases, key)
	r.queued += entrySize
	r.Link.Release(key)
}

// Post implements Commits.
func (r *Remote) Post(p seam.Post) {
	r.outbox.Posts = append(r.outbox.Posts, p)
	r.queued += entrySize + len(p.Item) + len(p.Action.Args)
}

// Queued implements Commits.
func (r *Remote) Queued() int { return r.queued }

// Cut implements Commits.
func (r *Remote) Cut(changes *journal.Batch) {
	r.cut, r.outbox, r.queued = r.outbox, seam.Commit{}, 0
	r.cut.Changes = changes
}

// Commit implements Commits. The host writes its own header, and tries again by itself.
func (r *Remote) Commit(c Commit, done func(Outcome)) {
	sent := r.cut
	r.cut, sent.Lookups, sent.Searches = seam.Commit{}, c.Lookups, c.Searches
	r.Link.Commit(sent, func(answers []journal.Found) {
		for _, key := range sent.Releases {
			r.releasing[key]--
			if r.releasing[key] == 0 {
				delete(r.releasing, key)
			}
		}
		waiting, peeks := r.waiting, r.peeks
		r.waiting, r.peeks = nil, nil
		for _, again := range peeks {
			again()
		}
		for _, w := range waiting {
			r.Claim(w.Claim, w.done)
		}
		done(Outcome{Answers: answers})
	})
}

// Reset implements Commits.
func (r *Remote) Reset() { *r = *NewRemote(r.Link) }

// Wait implements Peers. The network may have news at any time, so it never sleeps long.
func (r *Remote) Wait(ctx context.Context, _ bool) error { return r.Link.Wait(ctx) }

// Origin implements Peers.
func (r *Remote) Origin(key wigroup.Key) record.Origin {
	return record.Origin{Peer: r.Name(), Seen: r.Seen(key)}
}

// Reply implements Peers.
func (r *Remote) Reply(result seam.Result) {
	r.outbox.Results = append(r.outbox.Results, result)
	r.queued += entrySize + len(result.Value)
}
