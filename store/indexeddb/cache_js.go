package indexeddb

import (
	"bytes"
	"sync"
)

const (
	generationSize = 8 << 20
	entryCost      = 64
)

// cache holds what has lately been read or written, absences too. A commit reads before it
// writes, and a page that is closing does not live to hear the answers. With them at
// hand, its last transaction has begun before the page goes.
type cache struct {
	mu         sync.Mutex
	young, old map[string][]byte
	size       int // of young
}

// get returns a value that the caller must not change.
func (c *cache) get(key string) (value []byte, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, known = c.young[key]; known {
		return value, true
	}
	if value, known = c.old[key]; known {
		c.keep(key, value)
	}
	return value, known
}

func (c *cache) put(key string, value []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(value) > generationSize/4 {
		delete(c.young, key)
		delete(c.old, key)
		return
	}
	c.keep(key, bytes.Clone(value))
}

func (c *cache) keep(key string, value []byte) {
	if c.young == nil || c.size > generationSize {
		c.young, c.old, c.size = map[string][]byte{}, c.young, 0
	}
	c.young[key] = value
	c.size += len(key) + len(value) + entryCost
}

func (c *cache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old, c.size = nil, nil, 0
}
