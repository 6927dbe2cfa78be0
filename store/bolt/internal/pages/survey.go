package pages

import (
	"bytes"
	"cmp"
	"context"
	"io"
)

// Survey is what a walk over a commit found. Without a Flaw, every page is well
// formed and has exactly one use, so bbolt can safely write to the file.
type Survey struct {
	// Flaw is the first thing found wrong.
	Flaw error
	// FreeKnown says whether the free list could be read.
	FreeKnown bool

	file         File
	used         set
	free         set
	usesFreePage bool // whether the tree leads to a free page
	leaves       []ID // and pages that may be leaves
	path         [maxDepth]Page
}

// Walk surveys the tree at root, and visits the elements of its well-formed
// leaves. Errors are those of the disk and the context.
func Walk(ctx context.Context, f File, m Meta, root ID, visit func(*Element)) (*Survey, error) {
	s := &Survey{file: f}
	free, span, err := f.freeList(m.Free)
	s.free, s.FreeKnown = free, err == nil
	if s.note(err) != nil {
		return nil, err
	}
	s.claim(m.Free, span)
	s.claim(m.Root, 1)
	if err := s.walk(ctx, root, 0, nil, nil, visit); err != nil {
		return nil, err
	}
	for id := ID(firstPage); id < f.End && s.Flaw == nil; id++ {
		if !s.used.has(id) && !s.free.has(id) {
			s.flag(Damagef("page %d is neither used nor free", id))
		}
	}
	return s, nil
}

func (s *Survey) flag(flaw error) { s.Flaw = cmp.Or(s.Flaw, flaw) }

// note records damage, and returns any other error.
func (s *Survey) note(err error) error {
	if IsDamage(err) {
		s.flag(err)
		return nil
	}
	return err
}

func (s *Survey) claim(first, span ID) {
	for id := first; id < s.file.End && id-first < span; id++ {
		if s.free.has(id) || s.used.has(id) {
			s.usesFreePage = s.usesFreePage || s.free.has(id)
			s.flag(Damagef("page %d has two uses", id))
		}
		s.used.add(id)
	}
}

// walk surveys a page whose keys should start at first and stop before limit.
func (s *Survey) walk(ctx context.Context, id ID, depth int, first, limit []byte, visit func(*Element)) error {
	if depth == maxDepth || s.used.has(id) {
		s.flag(Damagef("page %d has two uses", id))
		return nil
	}
	p := &s.path[depth]
	if err := cmp.Or(ctx.Err(), p.Load(s.file, id)); err != nil {
		if id >= firstPage && id < s.file.End {
			s.claim(id, 1)
			s.leaves = append(s.leaves, id)
		}
		return s.note(err)
	}
	s.claim(id, p.span)
	n := len(p.Elements)
	if n == 0 || first != nil && !bytes.Equal(p.Elements[0].Key, first) || limit != nil && bytes.Compare(p.Elements[n-1].Key, limit) >= 0 {
		s.flag(Damagef("page %d does not hold the keys that its branch says", id))
	}
	if p.leaf {
		s.leaves = append(s.leaves, id)
	}
	for i := range p.Elements {
		e, next := &p.Elements[i], limit
		if e.flags != 0 {
			s.flag(Damagef("element %d of page %d has stray flags", i, id))
		}
		if p.leaf {
			visit(e)
			continue
		}
		if i+1 < n {
			next = p.Elements[i+1].Key
		}
		if err := s.walk(ctx, e.child, depth+1, e.Key, next, visit); err != nil {
			return err
		}
	}
	return nil
}

// Orphans returns the leaves that are not free, though no branch leads to them.
func (s *Survey) Orphans(ctx context.Context) (leaves []ID, err error) {
	var p Page
	for id := ID(firstPage); id < s.file.End; id++ {
		if s.used.has(id) || s.free.has(id) {
			continue
		}
		if err := s.note(cmp.Or(ctx.Err(), p.start(s.file, id))); err != nil {
			return nil, err
		}
		if ID(u64(p.buf)) == id && u16(p.buf[8:]) == leafKind {
			leaves = append(leaves, id)
		}
	}
	return leaves, nil
}

// GuessFile returns all the pages of a file whose meta pages are lost. Each page starts
// with its own number, so the right size is the one that most pages agree with.
func GuessFile(r io.ReaderAt, length int64) File {
	best, most := NewSize, 0
	for _, size := range [...]Size{NewSize, OldSize} {
		matches := 0
		var number [8]byte
		for id := ID(firstPage); id < min(size.Span(length), 1<<16); id++ {
			if _, err := r.ReadAt(number[:], size.Offset(id)); err == nil && ID(u64(number[:])) == id {
				matches++
			}
		}
		if matches > most {
			best, most = size, matches
		}
	}
	return File{r, best, best.Span(length)}
}

// Roots returns every page that may once have been the root page of a commit.
func (f File) Roots(ctx context.Context, name string) (roots []ID, err error) {
	for id := ID(firstPage); id < f.End && ctx.Err() == nil; id++ {
		if _, err := f.Bucket(id, name); err == nil {
			roots = append(roots, id)
		}
	}
	return roots, ctx.Err()
}
