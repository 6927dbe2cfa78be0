// Package pages reads a bbolt file without trusting it. bbolt's own reader
// follows offsets through mapped memory, where one flipped bit can end the
// process; this one checks every offset and uses plain reads.
package pages

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"io"

	"github.com/hinterland/hinterland/store"
)

// Size is a file's page size, in bytes.
type Size int64

const (
	// NewSize is that of new files. It is a drive's sector, so a write that power
	// loss garbles cannot harm a page of an earlier commit.
	NewSize Size = 4096
	// OldSize is that of the files that the first release made.
	OldSize Size = 2048
)

// Offset returns where a page starts.
func (s Size) Offset(id ID) int64 { return int64(id) * int64(s) }

// Span returns how many pages hold so many bytes.
func (s Size) Span(bytes int64) ID { return ID((bytes + int64(s) - 1) / int64(s)) }

// ErrForeign reports a file that never was a profile.
var ErrForeign = errors.New("file is not a Hinterland profile")

// ID is a page's position in the file.
type ID uint64

// Pages 0 and 1 take turns to describe the last commit. After the page header,
// in the machine's byte order:
//
//	0   magic, version, page size, flags   4 bytes each
//	16  root page, sequence                8 bytes each
//	32  free list, end, transaction        8 bytes each
//	56  FNV-1a of the above
const (
	metaSize    = 64
	metaMagic   = 0xED0CDAED
	metaVersion = 2
	firstPage   = 2
	maxPages    = 1 << 29
)

// Meta describes one commit.
type Meta struct {
	// Root lists the buckets, Free lists the unused pages, and End follows the last page.
	Root, Free, End ID
	Tx              uint64
	Size
}

// Bytes returns the length of the file that the commit spans.
func (m Meta) Bytes() int64 { return m.Offset(m.End) }

// Metas holds both meta pages.
type Metas struct {
	raw  [NewSize + headerSize + metaSize]byte
	size Size
}

// Read fills m from the start of a file, with zeros past its end.
func (m *Metas) Read(r io.ReaderAt) error {
	n, err := r.ReadAt(m.raw[:], 0)
	clear(m.raw[n:])
	m.size = m.findSize()
	clear(m.raw[len(m.bytes()):]) // with small pages, this is the start of a third
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// findSize goes by what the first meta page says, and if that is damaged, by where the second starts.
func (m *Metas) findSize() Size {
	first := m.raw[headerSize:][:metaSize]
	saysNew := Size(u32(first[8:])) == NewSize
	startsAt := func(s Size) bool { return u32(m.raw[s+headerSize:]) == metaMagic }
	switch {
	case validMeta(first) && saysNew:
		return NewSize
	case validMeta(first), startsAt(OldSize):
		return OldSize
	case startsAt(NewSize), saysNew:
		return NewSize
	}
	return OldSize // so that Copy takes every page but the first two, whatever their size
}

func (m *Metas) bytes() []byte { return m.raw[:min(m.size.Offset(firstPage), int64(len(m.raw)))] }

func (m *Metas) fields(page int) []byte { return m.raw[m.size.Offset(ID(page))+headerSize:][:metaSize] }

// Usable reports whether bbolt would accept either page.
func (m *Metas) Usable() bool { return validMeta(m.fields(0)) || validMeta(m.fields(1)) }

// Newest returns the last commit. If damage hides which that is, it returns an
// error along with the newest that it can read, if any. Flaw is damage that it
// could see past.
func (m *Metas) Newest() (newest Meta, flaw, err error) {
	unread := -1
	for page := range firstPage {
		b := m.fields(page)
		if !validMeta(b) {
			flaw = Damagef("meta page %d fails its checksum", page)
			b = corrected(b)
			if b == nil {
				unread = page
				continue
			}
		}
		meta := Meta{Root: ID(u64(b[16:])), Free: ID(u64(b[32:])), End: ID(u64(b[40:])), Tx: u64(b[48:]), Size: m.size}
		if Size(u32(b[8:])) != m.size || meta.End > maxPages || meta.End <= firstPage {
			return Meta{}, nil, ErrForeign
		}
		if meta.Tx >= newest.Tx {
			newest = meta
		}
	}
	switch {
	case newest.End == 0 && u32(m.fields(0)) != metaMagic && u32(m.fields(1)) != metaMagic:
		err = fmt.Errorf("%w, or its start is destroyed", ErrForeign)
	case newest.End == 0:
		err = Damagef("both meta pages are unreadable")
	case unread >= 0 && u64(m.fields(unread)[48:]) != newest.Tx-1:
		err = Damagef("meta page %d is unreadable, and may have held the last commit", unread)
	}
	return newest, flaw, err
}

func validMeta(b []byte) bool {
	h := fnv.New64a()
	h.Write(b[:56])
	return u32(b) == metaMagic && u32(b[4:]) == metaVersion && u64(b[56:]) == h.Sum64()
}

// corrected returns the sound meta that is one bit away from b, or nil.
func corrected(b []byte) []byte {
	for bit := range 8 * metaSize {
		guess := [metaSize]byte(b)
		guess[bit/8] ^= 1 << (bit % 8)
		if validMeta(guess[:]) {
			return guess[:]
		}
	}
	return nil
}

// Damagef returns an error that wraps store.ErrDamaged.
func Damagef(format string, args ...any) error {
	return fmt.Errorf("%w: %s", store.ErrDamaged, fmt.Sprintf(format, args...))
}

// IsDamage tells bad bytes from a failure to read them.
func IsDamage(err error) bool { return errors.Is(err, store.ErrDamaged) }

func u16(b []byte) uint16 { return binary.NativeEndian.Uint16(b) }
func u32(b []byte) uint32 { return binary.NativeEndian.Uint32(b) }
func u64(b []byte) uint64 { return binary.NativeEndian.Uint64(b) }
