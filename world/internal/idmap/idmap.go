// Package idmap finds the slots of live items by ID.
//
// It does the work of a map[ID]uint32 in a third of the memory and time, by
// keeping only part of each hash: the items have their IDs anyway. It is split
// into shards, so that growing never costs a frame much. With a Go map, loading
// takes 25% longer.
package idmap

import (
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/hinterland/hinterland/internal/paged"
	"github.com/hinterland/hinterland/worlditem"
)

const shards = 256

// Batch is the most IDs that Warm takes.
const Batch = 16

// Map is a set of slots. Its methods take the ID that each stands for.
type Map struct {
	seed   [2]uint64
	idOf   func(slot uint32) worlditem.ID
	shards [shards]shard
	count  int
	warmed uint64 // keeps the compiler from dropping the reads of Warm
}

// shard is a table with linear probing. An entry is 32 bits of hash above one
// more than the slot, or zero.
type shard struct {
	entries []uint64
	count   int
}

// New returns an empty Map that asks idOf about the slots in it.
func New(idOf func(slot uint32) worlditem.ID) *Map {
	return &Map{seed: [2]uint64{rand.Uint64(), rand.Uint64()}, idOf: idOf}
}

// Len returns the number of slots in m.
func (m *Map) Len() int { return m.count }

func (m *Map) locate(id worlditem.ID) (*shard, uint64) {
	halves := (*[worlditem.IDSize / 8]uint64)(unsafe.Pointer(&id))
	hi, lo := bits.Mul64(halves[0]^m.seed[0], halves[1]^m.seed[1])
	hi, lo = bits.Mul64(hi^lo, 0x9e3779b97f4a7c15)
	return &m.shards[(hi^lo)%shards], (hi ^ lo) >> 32
}

// Warm readies the cache for calls about some IDs. Memory serves a batch of
// reads in little more time than one. Without it, streaming an item in takes 50% longer.
func (m *Map) Warm(ids []worlditem.ID) {
	var entries [Batch]*uint64
	for i, id := range ids {
		if s, hash := m.locate(id); s.count > 0 {
			entries[i] = &s.entries[hash&uint64(len(s.entries)-1)]
		}
	}
	var sum uint64
	for _, e := range entries {
		if e != nil {
			sum += *e
		}
	}
	m.warmed = sum
}

// Get returns the slot of an ID.
func (m *Map) Get(id worlditem.ID) (slot uint32, ok bool) {
	s, hash := m.locate(id)
	mask := uint64(len(s.entries) - 1)
	for i := hash & mask; s.count > 0 && s.entries[i] != 0; i = (i + 1) & mask {
		if e := s.entries[i]; e>>32 == hash && m.idOf(uint32(e)-1) == id {
			return uint32(e) - 1, true
		}
	}
	return 0, false
}

// Add puts in the slot of an ID that m does not have.
func (m *Map) Add(id worlditem.ID, slot uint32) {
	s, hash := m.locate(id)
	if 2*s.count >= len(s.entries) {
		old := s.entries
		s.entries = paged.Make[uint64](max(2*len(old), 16))
		for _, e := range old {
			if e != 0 {
				s.put(e)
			}
		}
	}
	s.put(hash<<32 | uint64(slot+1))
	s.count++
	m.count++
}

func (s *shard) put(entry uint64) {
	mask := uint64(len(s.entries) - 1)
	i := entry >> 32 & mask
	for s.entries[i] != 0 {
		i = (i + 1) & mask
	}
	s.entries[i] = entry
}

// Remove takes out what Add put in.
func (m *Map) Remove(id worlditem.ID, slot uint32) {
	s, hash := m.locate(id)
	mask := uint64(len(s.entries) - 1)
	gap := hash & mask
	for s.entries[gap] != hash<<32|uint64(slot+1) {
		gap = (gap + 1) & mask
	}
	// Move back each later entry that the gap would cut off from its home.
	for i := (gap + 1) & mask; s.entries[i] != 0; i = (i + 1) & mask {
		if home := s.entries[i] >> 32; (i-home)&mask >= (i-gap)&mask {
			s.entries[gap], gap = s.entries[i], i
		}
	}
	s.entries[gap] = 0
	s.count--
	m.count--
}
