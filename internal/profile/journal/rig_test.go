package journal_test

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

var home, away = wigroup.ChunkKey("", 0, 0, 0), wigroup.ChunkKey("", 0, 9, 0)

// rig commits batches to a store that counts what it is handed.
type rig struct {
	*journal.Profile
	*store.Memory
	t       *testing.T
	header  record.Header
	ids     worlditem.Minter
	written int // by the last commit
	// fail is returned by the store's next Commit, after that has taken effect.
	fail error
	// beforeRead is called once, by the Read that skips counts down to.
	beforeRead func()
	skips      int
}

type countingStore struct {
	*store.Memory
	r *rig
}

func (s countingStore) Commit(ctx context.Context, writes []store.Write) error {
	s.r.written = 0
	for _, w := range writes {
		s.r.written += len(w.Key) + len(w.Value)
	}
	err := cmp.Or(s.Memory.Commit(ctx, writes), s.r.fail)
	s.r.fail = nil
	return err
}

func (s countingStore) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	s.r.skips--
	if call := s.r.beforeRead; call != nil && s.r.skips < 0 {
		s.r.beforeRead = nil
		call()
	}
	return s.Memory.Read(ctx, keys)
}

func newRig(t *testing.T) *rig {
	r := &rig{Memory: store.NewMemory(), t: t, header: record.Header{ChunkSize: 256, Levels: 4}, ids: worlditem.NewMinter(1 << 40)}
	r.Profile = journal.NewProfile(countingStore{r.Memory, r})
	return r
}

func (r *rig) commit(fill func(*journal.Batch)) journal.Report {
	r.t.Helper()
	var b journal.Batch
	fill(&b)
	r.header.Commit++
	r.header.Tick++
	report, err := r.Profile.Commit(r.t.Context(), &b, r.header)
	require.NoError(r.t, err)
	return report
}

// item returns a tracked item that stands in home.
func (r *rig) item(holds ...worlditem.StackItem) worlditem.StackItem {
	s := worlditem.StackItem{ID: r.ids.Next(), Kind: "Thing", Pos: worlditem.Pos{X: 5, Y: 5}, Tracked: true}
	return r.holding(s, holds...)
}

func (r *rig) holding(s worlditem.StackItem, items ...worlditem.StackItem) worlditem.StackItem {
	s.State = r.value(worlditem.Props{"box": items})
	return s
}

func (r *rig) value(v any) []byte {
	b, err := codec.AppendValue(nil, v)
	require.NoError(r.t, err)
	return b
}

func put(b *journal.Batch, group wigroup.Key, items ...worlditem.StackItem) {
	for _, s := range items {
		b.Put(group, s.ID, codec.AppendItem(nil, &s, 0))
	}
}

func remove(b *journal.Batch, group wigroup.Key, s worlditem.StackItem) {
	b.Remove(group, s.ID, journal.Removal{Indexed: s.Tracked})
}

func within(owner worlditem.StackItem) wigroup.Key { return wigroup.ChildKey(owner.ID, "in") }

func (r *rig) load(group wigroup.Key) journal.Saved {
	saved, err := r.Group(r.t.Context(), group, nil)
	require.NoError(r.t, err)
	return saved
}

// all returns the IDs of a group's items, at any depth.
func (r *rig) all(group wigroup.Key) (ids []worlditem.ID) {
	saved := r.load(group)
	saved.Walk(func(row codec.Row, _ worlditem.ID) { ids = append(ids, row.ID()) })
	return ids
}

func (r *rig) place(s worlditem.StackItem) record.Place {
	found := r.Find(r.t.Context(), s.ID)
	require.NoError(r.t, found.Err)
	return found.Place
}

func (r *rig) keys(prefix string) (keys []string) {
	require.NoError(r.t, r.Scan(r.t.Context(), prefix, func(e store.Entry) error {
		keys = append(keys, e.Key)
		return nil
	}))
	return keys
}

// swap gives a key another value, and returns the one that it had.
func (r *rig) swap(key string, value []byte) []byte {
	entries, err := r.Read(r.t.Context(), []string{key})
	require.NoError(r.t, err)
	require.NoError(r.t, r.Memory.Commit(r.t.Context(), []store.Write{{Key: key, Value: value}}))
	return entries[0].Value
}

// bulky returns untracked items of about a kilobyte each.
func (r *rig) bulky(n int) []worlditem.StackItem {
	items := make([]worlditem.StackItem, n)
	for i := range items {
		items[i] = worlditem.StackItem{ID: r.ids.Next(), Kind: "Book", State: r.value(worlditem.Props{"text": strings.Repeat("a", 1000)})}
	}
	return items
}

func ids(items ...worlditem.StackItem) (ids []worlditem.ID) {
	for _, s := range items {
		ids = append(ids, s.ID)
	}
	return ids
}
