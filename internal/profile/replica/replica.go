// Package replica makes one store a copy of another, sending only what differs.
//
// Keys fall into buckets by their hash. The receiver sends a digest of each bucket, and the
// sender answers with all that it has in those that differ. It works on keys and bytes, so it
// carries every family of keys, and needs nothing of how the two stores came to differ.
package replica

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/bits"

	"github.com/hinterland/hinterland/store"
)

const (
	// maxBuckets keeps a digest to 1 MiB.
	maxBuckets = 1 << 17
	sumSize    = 8
	// partSize is about how many bytes Sender.Next returns.
	partSize = 256 << 10
)

// bucketOf needs a count of buckets that is a power of two.
func bucketOf(key string, buckets int) int {
	return int(crc32.ChecksumIEEE([]byte(key))) & (buckets - 1)
}

// sumBuckets adds up the hashes of each bucket's entries, and counts the keys. It refuses a damaged store.
func sumBuckets(ctx context.Context, s store.Store, buckets int) (sums []uint64, keys int, err error) {
	sums = make([]uint64, buckets)
	var b []byte
	err = s.Scan(ctx, "", func(e store.Entry) error {
		b = append(append(binary.AppendUvarint(b[:0], uint64(len(e.Key))), e.Key...), e.Value...)
		hash := sha256.Sum256(b)
		sums[bucketOf(e.Key, buckets)] += binary.BigEndian.Uint64(hash[:])
		keys++
		return e.Err
	})
	return sums, keys, err
}

// Digest describes the receiver's store, which must not change until its Receiver has finished.
func Digest(ctx context.Context, s store.Store) ([]byte, error) {
	sums, keys, err := sumBuckets(ctx, s, maxBuckets)
	if err != nil {
		return nil, err
	}
	buckets := min(1<<bits.Len(uint(2*keys)), maxBuckets)
	for i := buckets; i < maxBuckets; i++ {
		sums[i%buckets] += sums[i]
	}
	return binary.Append(nil, binary.BigEndian, sums[:buckets])
}

func checkBuckets(n int) error {
	if bits.OnesCount(uint(n)) != 1 || n > maxBuckets {
		return fmt.Errorf("%d buckets are not a power of two up to %d", n, maxBuckets)
	}
	return nil
}

// Sender reads what a receiver lacks. Commits may go on between calls of its methods, if
// each one made since NewSender reaches the receiver in order with the parts.
type Sender struct {
	store       store.Store
	stale       []byte
	keys        []sizedKey // those still to be sent
	done, total int64
}

type sizedKey struct {
	key  string
	size int
}

// NewSender compares a store with a receiver's Digest. It keeps only the keys of what differs.
func NewSender(ctx context.Context, s store.Store, digest []byte) (*Sender, error) {
	buckets := len(digest) / sumSize
	if checkBuckets(buckets) != nil || len(digest)%sumSize != 0 {
		return nil, fmt.Errorf("a digest of %d bytes is malformed", len(digest))
	}
	sums, _, err := sumBuckets(ctx, s, buckets)
	if err != nil {
		return nil, err
	}
	sender := &Sender{store: s, stale: make([]byte, buckets)}
	for i, sum := range sums {
		if sum != binary.BigEndian.Uint64(digest[sumSize*i:]) {
			sender.stale[i] = 1
		}
	}
	err = s.Scan(ctx, "", func(e store.Entry) error {
		if sender.stale[bucketOf(e.Key, buckets)] != 0 {
			size := len(e.Key) + len(e.Value)
			sender.keys = append(sender.keys, sizedKey{e.Key, size})
			sender.total += int64(size)
		}
		return e.Err
	})
	return sender, err
}

// Stale returns a byte for each bucket, which is 1 if the receiver is to discard what it has there.
func (s *Sender) Stale() []byte { return s.stale }

// Progress returns about how many bytes Next has returned, and will have returned in the end.
func (s *Sender) Progress() (done, total int64) { return s.done, s.total }

// Next returns the present values of some more keys, or nil after the last.
func (s *Sender) Next(ctx context.Context) ([]store.Write, error) {
	var keys []string
	size := 0
	for _, k := range s.keys {
		if size >= partSize {
			break
		}
		keys, size = append(keys, k.key), size+k.size
	}
	if keys == nil {
		return nil, nil
	}
	entries, err := s.store.Read(ctx, keys)
	if err != nil {
		return nil, err
	}
	writes := make([]store.Write, len(entries))
	for i, e := range entries {
		if e.Err != nil {
			return nil, e.Err
		}
		writes[i] = store.Write{Key: e.Key, Value: e.Value}
	}
	s.keys, s.done = s.keys[len(keys):], s.done+int64(size)
	return writes, nil
}
