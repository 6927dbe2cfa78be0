package journal

import (
	"context"
	"slices"
	"strings"

	"github.com/hinterland/hinterland/store"
)

// source is what records are read from: a store, or a commit's view of one.
type source interface {
	Read(ctx context.Context, keys []string) ([]store.Entry, error)
	Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error
}

// staging gathers the writes of a commit, and reads a store as they would leave it.
type staging struct {
	store  store.Store
	writes []store.Write
	at     map[string]int // index in writes, by key
	// valued has the keys that were given a value, and is sorted up to index sorted.
	valued []string
	sorted int
}

func newStaging(s store.Store) *staging { return &staging{store: s, at: make(map[string]int)} }

// put writes a value, or deletes the key if it is nil.
func (s *staging) put(key string, value []byte) {
	if value != nil {
		s.valued = append(s.valued, key)
	}
	if i, ok := s.at[key]; ok {
		s.writes[i].Value = value
		return
	}
	s.at[key] = len(s.writes)
	s.putLast(key, value)
}

// putLast is a cheaper put for a key that the commit neither reads nor writes again.
func (s *staging) putLast(key string, value []byte) {
	s.writes = append(s.writes, store.Write{Key: key, Value: value})
}

func (s *staging) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	entries, err := s.store.Read(ctx, keys)
	for n, e := range entries {
		if i, ok := s.at[e.Key]; ok {
			entries[n] = store.Entry{Key: e.Key, Value: s.writes[i].Value}
		}
	}
	return entries, err
}

func (s *staging) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	var entries []store.Entry
	err := s.store.Scan(ctx, prefix, func(e store.Entry) error {
		if _, replaced := s.at[e.Key]; !replaced {
			entries = append(entries, e)
		}
		return nil
	})
	if s.sorted < len(s.valued) {
		slices.Sort(s.valued)
		s.valued = slices.Compact(s.valued)
		s.sorted = len(s.valued)
	}
	for i, _ := slices.BinarySearch(s.valued, prefix); i < len(s.valued) && strings.HasPrefix(s.valued[i], prefix); i++ {
		if w := s.writes[s.at[s.valued[i]]]; w.Value != nil {
			entries = append(entries, store.Entry{Key: w.Key, Value: w.Value})
		}
	}
	slices.SortFunc(entries, func(a, b store.Entry) int { return strings.Compare(a.Key, b.Key) })
	for i := 0; i < len(entries) && err == nil; i++ {
		err = visit(entries[i])
	}
	return err
}
