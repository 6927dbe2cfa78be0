package inspect_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// save is a store with the story in it, and ways to tamper with that.
type save struct {
	store.Store
	inspecttest.Story
	t testing.TB
}

func play(t testing.TB) save {
	s := store.NewMemory()
	return save{s, inspecttest.Play(t, s), t}
}

func (s save) write(key string, value []byte) {
	require.NoError(s.t, s.Commit(s.t.Context(), []store.Write{{Key: key, Value: value}}))
}

func (s save) seal(key string, payload []byte) { s.write(key, record.NewFramer().Seal(key, payload)) }

func (s save) spoil(key string) { s.write(key, []byte("not a record")) }

func (s save) group(key wigroup.Key) record.Group {
	entries, err := s.Read(s.t.Context(), []string{recordKey(key)})
	require.NoError(s.t, err)
	g, err := record.NewFramer().OpenGroup(entries[0])
	require.NoError(s.t, err)
	return g
}

// row returns an item of a group, held or not.
func (s save) row(key wigroup.Key, id worlditem.ID) (found codec.Row) {
	g := s.group(key)
	g.Walk(func(row codec.Row, _ worlditem.ID) {
		if row.ID() == id {
			found = row
		}
	})
	return found
}

func (s save) insert(key wigroup.Key, row codec.Row) {
	g := s.group(key)
	i, _ := g.Find(row.ID())
	g.Items = slices.Insert(g.Items, i, row)
	s.seal(recordKey(key), g.Append(nil))
}

func recordKey(key wigroup.Key) string { return record.GroupPrefix + key.String() }

// contents returns every key's value.
func contents(t testing.TB, s store.Store) map[string][]byte {
	all := make(map[string][]byte)
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		all[e.Key] = e.Value
		return e.Err
	}))
	return all
}

func export(t testing.TB, s store.Store) string {
	var out bytes.Buffer
	require.NoError(t, inspect.New(s).Export(t.Context(), &out))
	return out.String()
}

func imported(t testing.TB, text string) store.Store {
	s := store.NewMemory()
	_, err := inspect.New(s).Import(t.Context(), strings.NewReader(text))
	require.NoError(t, err)
	return s
}

func problems(t testing.TB, s store.Store) []inspect.Problem {
	p := inspect.New(s)
	_, err := p.Check(t.Context())
	require.NoError(t, err)
	return p.Problems.List
}

func found(t testing.TB, s store.Store, q inspect.Query) (ids []worlditem.ID) {
	require.NoError(t, inspect.New(s).Find(t.Context(), q, func(it *inspect.Item) error {
		ids = append(ids, it.ID)
		return nil
	}))
	return ids
}

// lineOf returns the index of an item's line.
func lineOf(lines []string, id worlditem.ID) int {
	return slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, `{"id":"`+id.String()) })
}

// edited returns an export with one replacement in an item's line, or of all of it if from is empty.
func edited(t testing.TB, text string, id worlditem.ID, from, to string) string {
	lines := strings.Split(text, "\n")
	i := lineOf(lines, id)
	if from == "" {
		from = lines[i]
	}
	require.Contains(t, lines[i], from)
	lines[i] = strings.Replace(lines[i], from, to, 1)
	return strings.Join(lines, "\n")
}
