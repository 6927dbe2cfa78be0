package wire

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"

	"github.com/klauspost/compress/s2"

	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/world/coop/internal/delta"
)

// In a lane, a message may begin with one of these in place of its type.
const (
	packedMessage     = 0xff // then as delta.Cache.Pack has it
	compressedMessage = 0xfe // then a block of S2, which may hold a packed message
)

const (
	// LargeItem is the length of a row from which a lane sends only how it has changed.
	LargeItem = 512
	// Messages between these lengths are compressed.
	minCompressed, maxCompressed = 512, 16 << 20
)

// shrink returns what a lane sends for a message.
func shrink(cache *delta.Cache, m Message) []byte {
	data := Encode(m)
	var parts []delta.Part
	if commit, ok := m.(*CopyPart); ok && commit.Total == 0 {
		parts = largeValues(data, commit)
	} else if !isBulk(m) {
		parts = largeItems(data)
	}
	if len(parts) > 0 {
		data = cache.Pack([]byte{packedMessage}, data, parts)
	}
	if len(data) < minCompressed || len(data) > maxCompressed || isBulk(m) { // a store's values are compressed already
		return data
	}
	block := make([]byte, 1+s2.MaxEncodedLen(len(data)))
	block[0] = compressedMessage
	if size := 1 + len(s2.Encode(block[1:], data)); size < len(data) {
		return block[:size]
	}
	return data
}

// expand undoes shrink, as far as Decode.
func expand(cache *delta.Cache, data []byte) (_ []byte, err error) {
	if len(data) > 0 && data[0] == compressedMessage {
		if size, _ := s2.DecodedLen(data[1:]); size > maxCompressed {
			return nil, errors.New("a compressed message is over 16 MiB")
		}
		if data, err = s2.Decode(nil, data[1:]); err != nil {
			return nil, fmt.Errorf("a compressed message: %w", err)
		}
	}
	if len(data) > 0 && data[0] == packedMessage {
		return cache.Unpack(data[1:], maxMessage)
	}
	return data, nil
}

// largeItems finds them wherever an encoded message has them: in a commit, a post, a state or a change.
func largeItems(data []byte) (parts []delta.Part) {
	for at := 0; ; {
		start, row := codec.NextLongRow(data[at:], LargeItem)
		if row == nil {
			return parts
		}
		at += start + len(row)
		if id := row.ID().Bytes(); len(row) <= delta.Capacity {
			parts = append(parts, delta.Part{Key: keyOf(id[:]), Start: at - len(row), End: at})
		}
	}
}

// largeValues finds those that a commit has written. They are compressed, but a small change to one mostly stays small.
func largeValues(data []byte, commit *CopyPart) (parts []delta.Part) {
	const head = 64
	at := 0
	for _, w := range commit.Writes {
		if len(w.Value) < LargeItem || len(w.Value) > delta.Capacity {
			continue
		}
		if start := bytes.Index(data[at:], w.Value[:head]); start >= 0 && at+start+len(w.Value) <= len(data) {
			at += start + len(w.Value)
			parts = append(parts, delta.Part{Key: keyOf([]byte(w.Key)), Start: at - len(w.Value), End: at})
		}
	}
	return parts
}

func keyOf(name []byte) uint64 {
	sum := fnv.New64a()
	sum.Write(name)
	return sum.Sum64()
}
