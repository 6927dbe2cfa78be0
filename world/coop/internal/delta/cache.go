// Package delta shortens the messages of an ordered stream, when large parts of them are
// nearly as they were in earlier ones. Each end keeps a Cache, and changes it alike.
package delta

import (
	"container/list"
	"encoding/binary"
	"errors"
	"slices"
)

// Capacity bounds the bytes in a Cache, and so those of one Part.
const Capacity = 8 << 20

var errMalformed = errors.New("a message refers to earlier ones in a way that makes no sense")

// Part is a range of a message. Its Key names what it is a version of.
type Part struct {
	Key        uint64
	Start, End int
}

// Cache has the last version of the most recent parts. The zero Cache is ready to use.
type Cache struct {
	byKey  map[uint64]*list.Element
	recent list.List // of *version, the newest first
	size   int
	differ differ
}

type version struct {
	key  uint64
	data []byte
}

// Pack appends a message, whose parts must be in order and at most Capacity long. For each
// there is a run of plain bytes, its key in 8 bytes and a diff; a last run follows.
func (c *Cache) Pack(b, message []byte, parts []Part) []byte {
	at := 0
	for _, p := range parts {
		b = binary.BigEndian.AppendUint64(appendRun(b, message[at:p.Start]), p.Key)
		b = c.differ.append(b, c.find(p.Key), message[p.Start:p.End])
		c.keep(p.Key, message[p.Start:p.End])
		at = p.End
	}
	return appendRun(b, message[at:])
}

// Unpack undoes Pack, for a message of at most limit bytes.
func (c *Cache) Unpack(packed []byte, limit int) (message []byte, err error) {
	r := reader{rest: packed}
	for {
		message = append(message, r.run()...)
		if r.failed || len(r.rest) < 8 || len(message) > limit {
			break
		}
		key, start := binary.BigEndian.Uint64(r.take(8)), len(message)
		message = r.applyDiff(message, c.find(key), min(limit, start+Capacity))
		c.keep(key, message[start:])
	}
	if r.failed || len(r.rest) > 0 || len(message) > limit {
		return nil, errMalformed
	}
	return message, nil
}

func (c *Cache) find(key uint64) []byte {
	if e := c.byKey[key]; e != nil {
		return e.Value.(*version).data
	}
	return nil
}

func (c *Cache) keep(key uint64, data []byte) {
	const overhead = 128
	e := c.byKey[key]
	if e == nil {
		if c.byKey == nil {
			c.byKey = make(map[uint64]*list.Element)
		}
		e = c.recent.PushFront(&version{key: key})
		c.byKey[key], c.size = e, c.size+overhead
	}
	c.recent.MoveToFront(e)
	v := e.Value.(*version)
	c.size += len(data) - len(v.data)
	if cap(v.data) > 2*len(data) {
		v.data = slices.Clone(data)
	} else {
		v.data = append(v.data[:0], data...)
	}
	for c.size > Capacity && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(*version)
		delete(c.byKey, oldest.key)
		c.size -= len(oldest.data) + overhead
	}
}
