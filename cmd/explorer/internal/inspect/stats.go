package inspect

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// Stats says what a profile holds, and where its bytes go.
type Stats struct {
	// Held counts those of the Items that are in containers and actions.
	Items   int `json:"items"`
	Held    int `json:"held"`
	Players int `json:"players"`
	// Posts counts the items and actions that wait to be delivered.
	Posts int `json:"posts"`
	// Tombstones counts those of the IndexRows whose items are destroyed or consumed.
	IndexRows  int `json:"indexRows"`
	Tombstones int `json:"tombstones"`
	// GroupBytes and IndexBytes are sizes in the store.
	GroupBytes int `json:"groupBytes"`
	IndexBytes int `json:"indexBytes"`
	// Kinds and Groups have the largest first.
	Kinds  []KindStats `json:"kinds"`
	Groups []Summary   `json:"groups"`
}

// KindStats counts the items of a kind, and their bytes before compression.
type KindStats struct {
	Kind  string `json:"kind"`
	Items int    `json:"items"`
	Bytes int    `json:"bytes"`
}

// Stats reads the whole profile.
func (p *Profile) Stats(ctx context.Context) (s Stats, err error) {
	kinds := make(map[string]KindStats)
	s.Groups, err = p.summarize(ctx, func(it *Item) {
		k := kinds[it.Kind]
		kinds[it.Kind] = KindStats{it.Kind, k.Items + 1, k.Bytes + it.Size}
		s.Items++
		if !it.Holder.IsZero() {
			s.Held++
		}
		if it.Flags&codec.Posted != 0 {
			s.Posts++
		}
	})
	if err != nil {
		return s, err
	}
	for _, g := range s.Groups {
		s.GroupBytes += g.Bytes
		s.Posts += g.Actions
		if g.Key.Class == wigroup.Player {
			s.Players++
		}
	}
	s.Kinds = slices.AppendSeq([]KindStats{}, maps.Values(kinds))
	slices.SortFunc(s.Kinds, func(a, b KindStats) int { return cmp.Or(b.Bytes-a.Bytes, cmp.Compare(a.Kind, b.Kind)) })
	slices.SortStableFunc(s.Groups, func(a, b Summary) int { return b.Bytes - a.Bytes })
	err = p.eachPlace(ctx, func(_ worlditem.ID, place record.Place, stored int) error {
		s.IndexRows++
		s.IndexBytes += stored
		if tombstone(place.Fate) != "" {
			s.Tombstones++
		}
		return nil
	})
	return s, err
}
