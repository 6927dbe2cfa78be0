package pages

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/hinterland/hinterland/store"
)

// A page is a header, a table of elements, and then their keys and values with
// no space between. It runs on over as many further pages as the header says.
//
//	header  id (8), kind (2), count (2), further pages (4)
//	branch  key's offset from this element (4), key size (4), child page (8)
//	leaf    flags (4), key's offset from this element (4), key size (4), value size (4)
const (
	headerSize  = 16
	elementSize = 16

	branchKind = 0x01
	leafKind   = 0x02
	freeKind   = 0x10

	bucketFlag = 0x01
	bucketSize = 16 // its root page and a sequence
)

const (
	// HeadSize is how much of each value is loaded with its key.
	HeadSize = 12

	maxKeySize   = store.MaxKeySize + 1
	maxValueSize = store.MaxValueSize + HeadSize
	// eagerSize is the largest page that is read whole.
	eagerSize = 32 << 10
)

// File is the pages of one commit.
type File struct {
	io.ReaderAt
	Size
	End ID
}

// FileOf returns the pages of the commit that m describes.
func FileOf(r io.ReaderAt, m Meta) File { return File{r, m.Size, m.End} }

// Bytes returns the length of the pages.
func (f File) Bytes() int64 { return f.Offset(f.End) }

func (f File) maxElements() int { return (int(f.Size) - headerSize) / elementSize }

func (f File) read(b []byte, at int64) error {
	_, err := f.ReadAt(b, at)
	if errors.Is(err, io.EOF) {
		return Damagef("the file ends before byte %d", at+int64(len(b)))
	}
	return err
}

// Element is a key with its child page or its value. It lasts until its Page is loaded again.
type Element struct {
	Key []byte
	// Head is the start of the value: all of it if that is at hand, else HeadSize bytes.
	Head []byte

	child ID
	at    int64 // of the value
	size  uint32
	flags uint32
}

// Value returns the whole of e's value, and whether the caller may keep it.
func (f File) Value(e *Element) (value []byte, owned bool, err error) {
	if len(e.Head) == int(e.size) {
		return e.Head, false, nil
	}
	value = make([]byte, e.size)
	return value, true, f.read(value, e.at)
}

// Page is a branch or a leaf. Loading it again reuses its memory.
type Page struct {
	Elements []Element

	id   ID
	span ID
	leaf bool
	buf  []byte
	// found holds the elements that Recover has yet to check.
	found []Element
}

// Load reads a page, and requires it to be exactly as bbolt writes one.
func (p *Page) Load(f File, id ID) error {
	if err := p.start(f, id); err != nil {
		return err
	}
	kind, count := u16(p.buf[8:]), int(u16(p.buf[10:]))
	if ID(u64(p.buf)) != id || kind != leafKind && kind != branchKind || count > f.maxElements() || p.span > f.End-id {
		return Damagef("page %d has a bad header", id)
	}
	p.leaf = kind == leafKind
	if err := p.readRest(f); err != nil {
		return err
	}
	next := int64(headerSize + count*elementSize)
	p.Elements = slices.Grow(p.Elements, count)[:count]
	for i := range p.Elements {
		e := &p.Elements[i]
		if err := p.element(f, i, p.span, e); err != nil {
			return err
		}
		if e.at-int64(len(e.Key)) != f.Offset(id)+next || i > 0 && bytes.Compare(p.Elements[i-1].Key, e.Key) >= 0 {
			return Damagef("element %d of page %d is out of place", i, id)
		}
		next += int64(len(e.Key)) + int64(e.size)
	}
	if f.Span(next) != p.span || count == 0 && !p.leaf {
		return Damagef("page %d has the wrong length", id)
	}
	return nil
}

// Recover reads a page as a leaf whatever its header says, and keeps the
// elements that lie within the file and that validKey accepts.
func (p *Page) Recover(f File, id ID, validKey func(before, e, after *Element) bool) error {
	if err := p.start(f, id); err != nil {
		return err
	}
	if err := p.readRest(f); err != nil {
		return err
	}
	p.leaf = true
	// The table ends where the first key starts. That and the count seldom both lie.
	count := max(int(u16(p.buf[10:])), int(u32(p.buf[headerSize+4:])/elementSize))
	p.found = append(p.found[:0], Element{}) // with an empty element at each end
	var last int64
	for i := range min(count, f.maxElements()) {
		var e Element
		if err := p.element(f, i, f.End-id, &e); IsDamage(err) {
			continue
		} else if err != nil {
			return err
		}
		// Beyond the page lie old leaves, where a wrong offset can find an old
		// entry. Only one that follows on from the last may outrun the header.
		if start := e.at - int64(len(e.Key)); start < f.Offset(id+p.span) || start == last {
			p.found, last = append(p.found, e), e.at+int64(e.size)
		}
	}
	p.found = append(p.found, Element{})
	found := p.found
	for i := 1; i < len(found)-1; i++ {
		e, n := &found[i], len(p.Elements)
		if (n == 0 || bytes.Compare(p.Elements[n-1].Key, e.Key) < 0) && validKey(&found[i-1], e, &found[i+1]) {
			p.Elements = append(p.Elements, *e)
		}
	}
	return nil
}

func (p *Page) start(f File, id ID) error {
	p.id, p.Elements = id, p.Elements[:0]
	if id < firstPage || id >= f.End {
		return Damagef("page %d is outside the file", id)
	}
	p.buf = slices.Grow(p.buf[:0], int(f.Size))[:f.Size]
	err := f.read(p.buf, f.Offset(id))
	p.span = ID(u32(p.buf[12:])) + 1
	return err
}

// readRest reads the further pages of one that is small enough to be read whole.
func (p *Page) readRest(f File) error {
	have, size := len(p.buf), int(min(f.Offset(p.span), eagerSize+1))
	if size == have || size > eagerSize || p.span > f.End-p.id {
		return nil
	}
	p.buf = slices.Grow(p.buf, size-have)[:size]
	return f.read(p.buf[have:], f.Offset(p.id+1))
}

// element decodes the ith element, which must lie within span pages.
func (p *Page) element(f File, i int, span ID, e *Element) error {
	place := headerSize + i*elementSize
	b := p.buf[place:][:elementSize]
	var offset, keySize int64
	if p.leaf {
		e.child, e.flags, e.size = 0, u32(b), u32(b[12:])
		offset, keySize = int64(u32(b[4:])), int64(u32(b[8:]))
	} else {
		e.child, e.flags, e.size = ID(u64(b[8:])), 0, 0
		offset, keySize = int64(u32(b)), int64(u32(b[4:]))
	}
	start := int64(place) + offset
	end := start + keySize + int64(e.size)
	if keySize == 0 || keySize > maxKeySize || e.size > maxValueSize || end > f.Offset(span) {
		return Damagef("element %d of page %d is out of bounds", i, p.id)
	}
	if end <= int64(len(p.buf)) {
		b = p.buf[start:end:end]
	} else {
		b = make([]byte, keySize+int64(min(e.size, HeadSize)))
		if err := f.read(b, f.Offset(p.id)+start); err != nil {
			return err
		}
	}
	e.Key, e.Head, e.at = b[:keySize:keySize], b[keySize:], f.Offset(p.id)+start+keySize
	return nil
}

// Bucket returns the root of the one bucket that a commit's root page lists.
func (f File) Bucket(root ID, name string) (ID, error) {
	var p Page
	if err := p.Load(f, root); err != nil {
		return 0, err
	}
	if e := p.Elements; len(e) == 1 && string(e[0].Key) == name && e[0].flags == bucketFlag && e[0].size == bucketSize {
		return ID(u64(e[0].Head)), nil
	}
	return 0, Damagef("root page %d does not list the entries", root)
}
