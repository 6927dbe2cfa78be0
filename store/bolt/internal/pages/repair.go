package pages

import (
	"bytes"
	"cmp"
	"context"
	"slices"
)

// Validator is what Repair needs to know of the meaning of elements.
type Validator struct {
	// ValidKey reports whether an element's key is one that was written.
	ValidKey func(before, e, after *Element) bool
	// Checksum returns a number that tells one version of an element from another.
	Checksum func(*Element) uint64
	// Complete reports whether a tree, whose elements have a count and a total
	// checksum, is all of its commit.
	Complete func(t Tree, count, checksum uint64) bool
}

// leafRange is the sound elements of one leaf.
type leafRange struct {
	first, last     []byte
	id              ID
	count, checksum uint64
}

// Repair returns a tree of the leaves that survive in a flawed file, with their
// sound elements. It reads each leaf once.
//
// Free pages hold old leaves that look as good as new ones. So when the
// branches and the free list disagree, either is believed only if the tree
// that it gives is whole; failing that, only what both allow is kept.
func (s *Survey) Repair(ctx context.Context, j Validator) (Tree, error) {
	reached, err := s.recoverLeaves(ctx, s.leaves, j)
	if err != nil {
		return Tree{}, err
	}
	if t, whole := s.index(reached, j); whole || !s.FreeKnown {
		return t, nil
	}
	agreed := slices.DeleteFunc(reached, func(st leafRange) bool { return s.free.has(st.id) })
	leaves, err := s.Orphans(ctx)
	if err != nil {
		return Tree{}, err
	}
	orphans, err := s.recoverLeaves(ctx, leaves, j)
	if err != nil {
		return Tree{}, err
	}
	t, whole := s.index(slices.Concat(agreed, orphans), j)
	if s.usesFreePage && !whole {
		t, _ = s.index(agreed, j)
	}
	return t, nil
}

func (s *Survey) recoverLeaves(ctx context.Context, leaves []ID, j Validator) ([]leafRange, error) {
	ranges := make([]leafRange, 0, len(leaves))
	var p Page
	for _, id := range leaves {
		if err := s.note(cmp.Or(ctx.Err(), p.Recover(s.file, id, j.ValidKey))); err != nil {
			return nil, err
		}
		n := len(p.Elements)
		if n == 0 {
			continue
		}
		st := leafRange{first: bytes.Clone(p.Elements[0].Key), last: bytes.Clone(p.Elements[n-1].Key), id: id, count: uint64(n)}
		for i := range p.Elements {
			st.checksum += j.Checksum(&p.Elements[i])
		}
		ranges = append(ranges, st)
	}
	return ranges, nil
}

// index makes a tree of leaf ranges, which it sorts. Of two whose keys overlap
// one is old, so both are left out.
func (s *Survey) index(ranges []leafRange, j Validator) (t Tree, whole bool) {
	slices.SortFunc(ranges, func(a, b leafRange) int { return bytes.Compare(a.first, b.first) })
	index := &Page{Elements: make([]Element, 0, len(ranges))}
	var reach []byte
	var count, checksum uint64
	for i, st := range ranges {
		if bytes.Compare(reach, st.first) < 0 && (i+1 == len(ranges) || bytes.Compare(st.last, ranges[i+1].first) < 0) {
			index.Elements = append(index.Elements, Element{Key: st.first, child: st.id})
			count, checksum = count+st.count, checksum+st.checksum
		}
		if bytes.Compare(reach, st.last) < 0 {
			reach = st.last
		}
	}
	t = Tree{File: s.file, index: index, validKey: j.ValidKey}
	return t, j.Complete(t, count, checksum)
}
