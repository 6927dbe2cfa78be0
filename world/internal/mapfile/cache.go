package mapfile

import (
	"container/list"
	"sync"
)

// Cache keeps the most recently used of some parsed files, up to a total size.
// Goroutines that want the same one share a single load.
type Cache[V any] struct {
	mu      sync.Mutex
	room    int
	entries map[string]*cacheEntry[V]
	recent  list.List // of keys, newest first
}

type cacheEntry[V any] struct {
	get   func() (V, error) // loads once
	size  int
	place *list.Element // nil until it has loaded
}

// NewCache returns a cache of the given total size. It keeps the newest value
// even if that alone is larger.
func NewCache[V any](limit int) *Cache[V] {
	return &Cache[V]{room: limit, entries: map[string]*cacheEntry[V]{}}
}

// Get returns the value under key, calling load if there is none. A failure is
// not kept, so a file that was caught half written is read again.
func (c *Cache[V]) Get(key string, load func() (value V, size int, err error)) (V, error) {
	c.mu.Lock()
	entry := c.entries[key]
	if entry == nil {
		entry = &cacheEntry[V]{get: sync.OnceValues(func() (V, error) { return c.fill(key, load) })}
		c.entries[key] = entry
	} else if entry.place != nil {
		c.recent.MoveToFront(entry.place)
	}
	c.mu.Unlock()
	return entry.get()
}

// fill loads a value, and evicts the oldest others to make room for it.
func (c *Cache[V]) fill(key string, load func() (V, int, error)) (V, error) {
	value, size, err := load()
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		delete(c.entries, key)
		return value, err
	}
	c.entries[key].size, c.entries[key].place = size, c.recent.PushFront(key)
	c.room -= size
	for c.room < 0 && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(string)
		c.room += c.entries[oldest].size
		delete(c.entries, oldest)
	}
	return value, nil
}
