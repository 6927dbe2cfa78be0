package mapfile

import (
	"container/list"
	"errors"
	"sync"
)

// Cache keeps the most recently used of some parsed files, up to a total size.
// Goroutines that want the same one share a single load.
type Cache[V any] struct {
	mu      sync.Mutex
	room    int
	entries map[string]*cacheEntry[V]
	recent  list.List // of keys, newest first; only those that have loaded
}

type cacheEntry[V any] struct {
	ready chan struct{}
	value V
	err   error
	size  int
	place *list.Element
}

// NewCache returns a cache of the given total size. It keeps the newest value
// even if that alone is larger.
func NewCache[V any](limit int) *Cache[V] {
	return &Cache[V]{room: limit, entries: map[string]*cacheEntry[V]{}}
}

// Get returns the value under key, calling load if there is none. A failure is
// not kept, so a file that was caught half written is read again.
func (c *Cache[V]) Get(key string, load func() (value V, size int, err error)) (V, error) {
	entry, isNew := c.claim(key)
	if !isNew {
		<-entry.ready
		return entry.value, entry.err
	}
	defer c.settle(key, entry)
	entry.err = errors.New("reading the file panicked") // what waiters see unless load returns
	entry.value, entry.size, entry.err = load()
	return entry.value, entry.err
}

func (c *Cache[V]) claim(key string) (entry *cacheEntry[V], isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries[key]
	if !ok {
		entry = &cacheEntry[V]{ready: make(chan struct{})}
		c.entries[key] = entry
	} else if entry.place != nil {
		c.recent.MoveToFront(entry.place)
	}
	return entry, !ok
}

func (c *Cache[V]) settle(key string, entry *cacheEntry[V]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(entry.ready)
	if entry.err != nil {
		delete(c.entries, key)
		return
	}
	entry.place = c.recent.PushFront(key)
	c.room -= entry.size
	for c.room < 0 && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(string)
		c.room += c.entries[oldest].size
		delete(c.entries, oldest)
	}
}
