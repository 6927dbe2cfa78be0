package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"

	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// A profile is one bucket. Each value in it starts with three little-endian words:
//
//	0  link   CRC-32C of the key and then the next key, plus the key's length
//	4  sum    CRC-32C of the key and then bytes 8..
//	8  stamp  the transaction that wrote the value
//
// The sum checks the value, and the link proves that no key is missing before
// the next. Where keys may have been lost, the link is stored inverted.
const (
	bucketName = "hinterland"
	sumAt      = 4
	stampAt    = 8
	dataAt     = pages.HeadSize
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// storedKey leaves room for manifestKey before all others, and keeps their order.
func storedKey(dst []byte, key string) []byte {
	if key != "" && key[0] == 0 {
		dst = append(dst, 0)
	}
	return append(dst, key...)
}

func callersKey(stored []byte) string { return string(bytes.TrimPrefix(stored, []byte{0})) }

func checksum(key, rest []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, rest)
}

func link(key, next []byte) uint32 { return checksum(key, next) + uint32(len(key)) }

// newValue returns a stored value, still without its link.
func newValue(key, data []byte, stamp uint32) []byte {
	value := append(make([]byte, dataAt, dataAt+len(data)), data...)
	binary.LittleEndian.PutUint32(value[stampAt:], stamp)
	binary.LittleEndian.PutUint32(value[sumAt:], checksum(key, value[stampAt:]))
	return value
}

func setLink(value, key, next []byte, complete bool) {
	l := link(key, next)
	if !complete {
		l = ^l
	}
	binary.LittleEndian.PutUint32(value, l)
}

// word returns a word of a stored value, or 0 if the value is too short to be one.
func word(value []byte, at int) uint32 {
	if len(value) < dataAt {
		return 0
	}
	return binary.LittleEndian.Uint32(value[at:])
}

func validValue(key, value []byte) bool {
	return len(value) >= dataAt && word(value, sumAt) == checksum(key, value[stampAt:])
}

// linked reports whether e's link proves that no key lies between its own and next.
func linked(e *pages.Element, next []byte) bool {
	return e != nil && len(e.Head) >= dataAt && word(e.Head, 0) == link(e.Key, next)
}

// The first entry is the manifest, which every commit rewrites. Its version comes
// first in all formats.
//
//	0   format version   8 bytes each, little-endian
//	8   transaction
//	16  count of the other entries
//	24  total of their sums
const (
	manifestKey   = "\x00"
	formatVersion = 1
)

type manifest struct {
	tx uint64
	totals
}

// totals sums up a set of entries, to detect one that is missing or out of date.
type totals struct{ count, sums uint64 }

func (t *totals) add(value []byte)    { t.count++; t.sums += uint64(word(value, sumAt)) }
func (t *totals) remove(value []byte) { t.count--; t.sums -= uint64(word(value, sumAt)) }

func isManifest(key []byte) bool { return string(key) == manifestKey }

// value pads the manifest to a quarter of a page, so that bbolt always gives the bucket pages of its own.
func (s manifest) value(size pages.Size) []byte {
	data := make([]byte, size/4)
	for i, n := range [...]uint64{formatVersion, s.tx, s.count, s.sums} {
		binary.LittleEndian.PutUint64(data[8*i:], n)
	}
	return newValue([]byte(manifestKey), data, 0)
}

func decodeManifest(data []byte) (manifest, error) {
	u64 := binary.LittleEndian.Uint64
	switch {
	case len(data) >= 8 && u64(data) > formatVersion:
		return manifest{}, fmt.Errorf("%w: its file format is version %d, and this build reads up to version %d", ErrNewer, u64(data), formatVersion)
	case len(data) < 32:
		return manifest{}, pages.Damagef("the manifest is unreadable")
	}
	return manifest{tx: u64(data[8:]), totals: totals{count: u64(data[16:]), sums: u64(data[24:])}}, nil
}
