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

// Size is the page size of every profile. bbolt pads each pair of large values
// to whole pages, so a small page wastes less.
const Size = 2048

// ErrForeign reports a file that never was a profile.
var ErrForeign = errors.New("file is not a Hinterland profile")

// ID is a page's position in the file.
type ID uint64

// Offset returns where the page starts.
func (id ID) Offset() int64 { return int64(id) * Size }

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
	maxPages    = 1 << 40 / Size
)

// Meta describes one commit.
type Meta struct {
	// Root lists the buckets, Free lists the unused pages, and End follows the last page.
	Root, Free, End ID
	Tx              uint64
}

// Metas holds both meta pages.
type Metas [firstPage * Size]byte

// Read fills m from the start of a file, with zeros past its end.
func (m *Metas) Read(r io.ReaderAt) error {
	n, err := r.ReadAt(m[:], 0)
	clear(m[n:])
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (m *Metas) fields(page int) []byte { return m[page*Size+headerSize:][:metaSize] }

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
		meta := Meta{Root: ID(u64(b[16:])), Free: ID(u64(b[32:])), End: ID(u64(b[40:])), Tx: u64(b[48:])}
		if u32(b[8:]) != Size || meta.End > maxPages || meta.End <= firstPage {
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
