package merge

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/pack"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/worlditem"
)

const (
	// partSize is about how much a part holds before compression, unless that is one large item.
	partSize = 512 << 10
	// partKey is what the frame of a part is sealed with.
	partKey = "changes"
)

// A part is a frame whose payload is a list of changes.

// change is a key of the guest's profile, with as much of its payload as the host has not seen.
type change struct {
	Key     string
	Payload []byte
}

// Changes is what a guest's profile has that its host's lacks. The guest's store must
// not change until the last part has been read.
type Changes struct {
	store  store.Store
	framer *record.Framer
	host   record.History
	// keys are those still to be sent. Removals come first, so that no step of a merge puts on the ground what a later one removes.
	keys        []sizedKey
	done, total int64
}

type sizedKey struct {
	key  string
	size int
}

// ListChanges reads a guest's whole profile, and keeps only the keys of what the host
// has not seen. It refuses a damaged profile.
func ListChanges(ctx context.Context, guest store.Store, host record.Header) (*Changes, error) {
	c := &Changes{store: guest, framer: record.NewFramer(), host: host.History()}
	err := guest.Scan(ctx, record.RemovalPrefix, func(e store.Entry) error {
		payload, err := c.unseen(e)
		c.list(e.Key, payload)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = eachPage(ctx, guest, c.framer, func(key string, p record.Page) { c.list(key, c.unseenOf(p)) })
	return c, err
}

func (c *Changes) list(key string, payload []byte) {
	if payload != nil {
		c.keys = append(c.keys, sizedKey{key, len(key) + len(payload)})
		c.total += int64(len(key) + len(payload))
	}
}

// Progress returns how many bytes Next has read, and will have read in the end, before compression.
func (c *Changes) Progress() (done, total int64) { return c.done, c.total }

// Next returns the next part for Merge.Add, or nil after the last.
func (c *Changes) Next(ctx context.Context) ([]byte, error) {
	var keys []string
	size := 0
	for _, k := range c.keys {
		if size >= partSize {
			break
		}
		keys, size = append(keys, k.key), size+k.size
	}
	if keys == nil {
		return nil, nil
	}
	entries, err := c.store.Read(ctx, keys)
	if err != nil {
		return nil, err
	}
	changes := make([]change, len(entries))
	for i, e := range entries {
		changes[i].Key = e.Key
		if changes[i].Payload, err = c.unseen(e); err != nil {
			return nil, err
		}
	}
	c.keys, c.done = c.keys[len(keys):], c.done+int64(size)
	return c.framer.Seal(partKey, pack.Marshal(changes)), nil
}

// unseen returns what the host lacks of a removal or a page, or nil.
func (c *Changes) unseen(e store.Entry) ([]byte, error) {
	if !strings.HasPrefix(e.Key, record.RemovalPrefix) {
		p, err := c.framer.OpenPage(e, record.Everything)
		return c.unseenOf(p), inRecord(e.Key, err)
	}
	removal, err := c.framer.OpenRemoval(e)
	if err != nil || c.host.Has(removal.Revision) {
		return nil, inRecord(e.Key, err)
	}
	return removal.Encode(), nil
}

func (c *Changes) unseenOf(p record.Page) []byte {
	seen := func(id worlditem.ID) bool { return c.host.Has(p.Revisions[id]) }
	unseen := record.Page{Revisions: p.Revisions}
	unseen.Items = slices.DeleteFunc(p.Items, func(row codec.Row) bool { return seen(row.ID()) })
	unseen.Tiles = slices.DeleteFunc(p.Tiles, func(e record.TileEdit) bool { return seen(e.ID()) })
	unseen.Actions = slices.DeleteFunc(p.Actions, func(a record.Action) bool { return seen(a.ID) })
	if unseen.Empty() {
		return nil
	}
	return unseen.Append(nil)
}

// eachPage visits the pages of a profile's groups, and stops at any damage.
func eachPage(ctx context.Context, s store.Store, f *record.Framer, visit func(key string, p record.Page)) error {
	err := s.Scan(ctx, record.OverflowPrefix, func(e store.Entry) error {
		return inRecord(e.Key, fmt.Errorf("%w: it holds changes to a record that awaits repair", store.ErrDamaged))
	})
	if err != nil {
		return err
	}
	scan := func(visit func(store.Entry) error) error { return s.Scan(ctx, record.GroupPrefix, visit) }
	return record.ScanRecords(scan, func(r record.Stored) error {
		return inRecord(r.Head.Key, f.EachPage(r, record.Everything, visit))
	})
}

func inRecord(key string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("record %.200q: %w", key, err)
}
