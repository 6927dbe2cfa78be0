package pages

// set is a set of pages.
type set []uint64

func (s set) has(id ID) bool { return id/64 < ID(len(s)) && s[id/64]&(1<<(id%64)) != 0 }

func (s *set) add(id ID) {
	for id/64 >= ID(len(*s)) {
		*s = append(*s, 0)
	}
	(*s)[id/64] |= 1 << (id % 64)
}

func (s set) subtract(other set) {
	for i := range min(len(s), len(other)) {
		s[i] &^= other[i]
	}
}

// CheckFreeList reports whether a commit's free list is well formed.
func (f File) CheckFreeList(m Meta) error {
	_, _, err := f.freeList(m.Free)
	return err
}

// freeList returns the unused pages, and how many pages the list itself spans.
// The list is a page header and ascending IDs. A count of 0xFFFF means that the
// true count comes first.
func (f File) freeList(id ID) (free set, span ID, err error) {
	var p Page
	if err := p.start(f, id); err != nil {
		return nil, 0, err
	}
	count, start := uint64(u16(p.buf[10:])), int64(headerSize)
	if count == 0xFFFF {
		count, start = u64(p.buf[headerSize:]), headerSize+8
	}
	if ID(u64(p.buf)) != id || u16(p.buf[8:]) != freeKind || p.span > f.End-id ||
		count > uint64(f.End) || f.Span(start+8*int64(count)) > p.span {
		return nil, 0, Damagef("the free list at page %d has a bad header", id)
	}
	ids := make([]byte, 8*count)
	if err := f.read(ids, f.Offset(id)+start); err != nil {
		return nil, 0, err
	}
	for last := ID(firstPage - 1); len(ids) > 0; ids = ids[8:] {
		next := ID(u64(ids))
		if next <= last || next >= f.End {
			return nil, 0, Damagef("the free list at page %d is out of order", id)
		}
		free.add(next)
		last = next
	}
	return free, p.span, nil
}
