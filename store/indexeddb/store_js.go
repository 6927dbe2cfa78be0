package indexeddb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall/js"
	"time"

	"github.com/hinterland/hinterland/internal/browser"
	"github.com/hinterland/hinterland/store"
)

// A profile is one database. Its keys and values are ArrayBuffers in entryTable,
// where IndexedDB orders them by their bytes. aboutTable has the time of the last commit.
const (
	namePrefix  = "hinterland/"
	entryTable  = "entries"
	aboutTable  = "about"
	modifiedKey = "modified"

	scanPage = 256 // entries fetched at a time
)

// Store is a profile in IndexedDB.
type Store struct {
	name   string
	db     browser.Database
	unlock func()
	cache  cache

	// mu is shared by reads, and held alone to commit or close. A transaction cannot
	// outlive a visitor that blocks, so this is what keeps a Scan to one commit.
	mu     sync.RWMutex
	closed bool
}

var _ store.Store = (*Store)(nil)

// Open opens the site's profile of that name, creating it if it is missing. It fails with
// store.ErrLocked if any tab has it open. It asks the browser not to evict the site's
// data, without waiting for the answer: see [Persisted].
func Open(ctx context.Context, name string) (*Store, error) {
	unlock, err := lock(ctx, name)
	if err != nil {
		return nil, named(name, err)
	}
	db, err := browser.OpenDatabase(namePrefix+name, entryTable, aboutTable)
	if err != nil {
		unlock()
		return nil, named(name, err)
	}
	go askStorage(context.WithoutCancel(ctx), "persist") // Firefox asks the player, who need not answer
	s := &Store{name: name, db: db, unlock: unlock}
	s.preload(ctx)
	return s, nil
}

// preload reads the whole profile into the cache, if it fits and is sound.
func (s *Store) preload(ctx context.Context) {
	s.cache.whole = true
	err := s.Scan(ctx, "", func(e store.Entry) error {
		s.cache.put(e.Key, e.Value)
		if !s.cache.whole {
			return store.ErrTooLarge
		}
		return e.Err
	})
	if err != nil { // a Read will meet it again, if it matters
		s.cache.clear()
	}
}

// Persisted reports whether the browser has promised to keep the site's data until the
// player removes it. If not, it may evict that when the disk is short or the site unused.
func Persisted(ctx context.Context) bool { return askStorage(ctx, "persisted") }

func askStorage(ctx context.Context, question string) bool {
	storage := js.Global().Get("navigator").Get("storage")
	if !storage.Truthy() || !storage.Get(question).Truthy() {
		return false
	}
	answer, err := browser.Await(ctx, storage, question)
	return err == nil && answer.Truthy()
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if err := s.usable(ctx); err != nil {
		return nil, err
	}
	entries := make([]store.Entry, len(keys))
	var missed []*store.Entry
	for i, key := range keys {
		value, known := s.cache.get(key)
		entries[i] = store.Entry{Key: key, Value: bytes.Clone(value)}
		if !known && key != "" {
			missed = append(missed, &entries[i])
		}
	}
	if len(missed) == 0 {
		return entries, nil
	}
	requests := make([]js.Value, len(missed))
	if err := s.db.View(entryTable, func(table js.Value) {
		for i, e := range missed {
			requests[i] = table.Call("get", buffer(e.Key))
		}
	}); err != nil {
		return nil, named(s.name, err)
	}
	for i, e := range missed {
		if result := requests[i].Get("result"); !result.IsUndefined() {
			*e = entry(e.Key, result)
		}
		if e.Err == nil {
			s.cache.put(e.Key, e.Value)
		}
	}
	return entries, nil
}

// Commit implements [store.Store], as one transaction with strict durability.
func (s *Store) Commit(ctx context.Context, writes []store.Write) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := errors.Join(s.usable(ctx), store.CheckWrites(writes)); err != nil {
		return err
	}
	if err := s.db.Update(func(tx js.Value) { write(tx, writes) }); err != nil {
		s.cache.clear()
		return named(s.name, err)
	}
	for _, w := range writes {
		s.cache.put(w.Key, w.Value)
	}
	return nil
}

// write makes a commit's requests.
func write(tx js.Value, writes []store.Write) {
	table := tx.Call("objectStore", entryTable)
	for _, w := range writes {
		if w.Value == nil {
			table.Call("delete", buffer(w.Key))
		} else {
			table.Call("put", browser.Array(w.Value).Get("buffer"), buffer(w.Key))
		}
	}
	tx.Call("objectStore", aboutTable).Call("put", time.Now().UnixMilli(), modifiedKey)
}

// Scan implements [store.Store]. Commits wait until it ends.
func (s *Store) Scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if err := s.usable(ctx); err != nil {
		return err
	}
	for from := prefix; ; {
		page, err := readRange(s.db, keyRange(from, prefix), scanPage)
		if err != nil {
			return named(s.name, err)
		}
		for _, e := range page {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(e); err != nil {
				return err
			}
		}
		if len(page) < scanPage {
			return nil
		}
		from = page[scanPage-1].Key + "\x00"
	}
}

// Close implements [store.Store]. It waits for calls in progress.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.closed = true
		s.cache.clear()
		s.db.Close()
		s.unlock()
	}
	return nil
}

func (s *Store) usable(ctx context.Context) error {
	if s.closed {
		return store.ErrClosed
	}
	return ctx.Err()
}

func buffer(key string) js.Value { return browser.Array([]byte(key)).Get("buffer") }

// entry returns what is stored, which another script of the site may have written.
func entry(key string, value js.Value) store.Entry {
	if !value.InstanceOf(js.Global().Get("ArrayBuffer")) {
		return store.Entry{Key: key, Err: fmt.Errorf("key %.80q: %w: its value is not bytes", key, store.ErrDamaged)}
	}
	return store.Entry{Key: key, Value: browser.Bytes(value)}
}

// keyRange returns the keys with a prefix, from one on.
func keyRange(from, prefix string) js.Value {
	end := []byte(prefix)
	for len(end) > 0 && end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	ranges, lower := js.Global().Get("IDBKeyRange"), buffer(max(from, "\x00"))
	if len(end) == 0 {
		return ranges.Call("lowerBound", lower)
	}
	end[len(end)-1]++
	return ranges.Call("bound", lower, buffer(string(end)), false, true)
}

// readRange returns the first entries in a range, or all if limit is 0.
func readRange(db browser.Database, within js.Value, limit int) ([]store.Entry, error) {
	var keys, values js.Value
	if err := db.View(entryTable, func(table js.Value) {
		keys, values = table.Call("getAllKeys", within, limit), table.Call("getAll", within, limit)
	}); err != nil {
		return nil, err
	}
	keys, values = keys.Get("result"), values.Get("result")
	entries := make([]store.Entry, keys.Length())
	for i := range entries {
		entries[i] = entry(string(browser.Bytes(keys.Index(i))), values.Index(i))
	}
	return entries, nil
}

// named gives an error its profile's name, and its meaning in package store.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	if thrown, ok := errors.AsType[*browser.Error](err); ok {
		switch thrown.Name {
		case "QuotaExceededError":
			err = fmt.Errorf("%w: the browser's quota for this site is used up", store.ErrFull)
		case "NotReadableError":
			err = fmt.Errorf("%w: %w", store.ErrDamaged, err)
		case "SecurityError": // as in another site's frame, where third-party cookies are blocked
			err = fmt.Errorf("%w (%w)", browser.ErrNoStorage, err)
		case "InvalidStateError":
			err = fmt.Errorf("the browser has closed it, as when a site's data is cleared; reload the page: %w", err)
		}
	}
	return fmt.Errorf("profile %.200q: %w", name, err)
}
