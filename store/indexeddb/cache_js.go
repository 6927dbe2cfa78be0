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
	size       int  // of young
	whole      bool // young has every entry of the profile
}

// get returns a value that the caller must not change.
func (c *cache) get(key string) (value []byte, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if value, known = c.young[key]; known || c.whole {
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
		c.whole = false
		return
	}
	c.keep(key, bytes.Clone(value))
}

func (c *cache) keep(key string, value []byte) {
	if c.size > generationSize {
		c.young, c.old, c.size, c.whole = nil, c.young, 0, false
	}
	if c.young == nil {
		c.young = map[string][]byte{}
	}
	if former, ok := c.young[key]; ok {
		c.size -= len(key) + len(former) + entryCost
	}
	c.young[key] = value
	c.size += len(key) + len(value) + entryCost
}

func (c *cache) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.young, c.old, c.size, c.whole = nil, nil, 0, false
}
