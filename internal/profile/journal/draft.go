package journal

import (
	"context"

	"github.com/hinterland/hinterland/store"
)

// Draft is a Store that only gathers its commits, and reads another as they would leave it.
// It is for one goroutine, and keeps the values that it is given.
type Draft struct{ *staging }

// NewDraft returns a Draft of no changes to s.
func NewDraft(s store.Store) Draft { return Draft{newStaging(s)} }

// Commit implements store.Store. It never fails.
func (d Draft) Commit(_ context.Context, writes []store.Write) error {
	for _, w := range writes {
		d.put(w.Key, w.Value)
	}
	return nil
}

// Close implements store.Store, and does nothing.
func (Draft) Close() error { return nil }

// Writes returns the last write to each key.
func (d Draft) Writes() []store.Write { return d.writes }

// On returns a Profile like p on another store. It is far cheaper than NewProfile.
func (p *Profile) On(s store.Store) *Profile {
	return &Profile{store: s, framer: p.framer, maxItem: p.maxItem, witness: p.witness}
}
