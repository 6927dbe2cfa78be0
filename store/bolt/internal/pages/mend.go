package pages

import (
	"bytes"
	"cmp"
	"context"
	"slices"
)

// Judge is what Mend needs to know of the meaning of elements.
type Judge struct {
	// Sound reports whether an element's key is one that was written.
	Sound func(before, e, after *Element) bool
	// Weigh returns a number that tells one version of an element from another.
	Weigh func(*Element) uint64
	// Whole reports whether a tree, whose elements have a count and a total
	// weight, is all of its commit.
	Whole func(t Tree, count, weight uint64) bool
}

// stretch is the sound elements of one leaf.
type stretch struct {
	first, last   []byte
	id            ID
	count, weight uint64
}

// Mend returns a tree of the leaves that survive in a flawed file, with their
// sound elements. It reads each leaf once.
//
// Free pages hold old leaves that look as good as new ones. So when the
// branches and the free list disagree, either is believed only if the tree
// that it gives is whole; failing that, only what both allow is kept.
func (s *Survey) Mend(ctx context.Context, j Judge) (Tree, error) {
	reached, err := s.glean(ctx, s.leaves, j)
	if err != nil {
		return Tree{}, err
	}
	if t, whole := s.index(reached, j); whole || !s.FreeKnown {
		return t, nil
	}
	agreed := slices.DeleteFunc(reached, func(st stretch) bool { return s.free.has(st.id) })
	leaves, err := s.Orphans(ctx)
	if err != nil {
		return Tree{}, err
	}
	orphans, err := s.glean(ctx, leaves, j)
	if err != nil {
		return Tree{}, err
	}
	t, whole := s.index(slices.Concat(agreed, orphans), j)
	if s.contested && !whole {
		t, _ = s.index(agreed, j)
	}
	return t, nil
}

func (s *Survey) glean(ctx context.Context, leaves []ID, j Judge) ([]stretch, error) {
	stretches := make([]stretch, 0, len(leaves))
	var p Page
	for _, id := range leaves {
		if err := s.note(cmp.Or(ctx.Err(), p.Glean(s.file, id, j.Sound))); err != nil {
			return nil, err
		}
		n := len(p.Elements)
		if n == 0 {
			continue
		}
		st := stretch{first: bytes.Clone(p.Elements[0].Key), last: bytes.Clone(p.Elements[n-1].Key), id: id, count: uint64(n)}
		for i := range p.Elements {
			st.weight += j.Weigh(&p.Elements[i])
		}
		stretches = append(stretches, st)
	}
	return stretches, nil
}

// index makes a tree of stretches, which it sorts. Of two whose keys overlap
// one is old, so both are left out.
func (s *Survey) index(stretches []stretch, j Judge) (t Tree, whole bool) {
	slices.SortFunc(stretches, func(a, b stretch) int { return bytes.Compare(a.first, b.first) })
	index := &Page{Elements: make([]Element, 0, len(stretches))}
	var reach []byte
	var count, weight uint64
	for i, st := range stretches {
		if bytes.Compare(reach, st.first) < 0 && (i+1 == len(stretches) || bytes.Compare(st.last, stretches[i+1].first) < 0) {
			index.Elements = append(index.Elements, Element{Key: st.first, child: st.id})
			count, weight = count+st.count, weight+st.weight
		}
		if bytes.Compare(reach, st.last) < 0 {
			reach = st.last
		}
	}
	t = Tree{File: s.file, index: index, sound: j.Sound}
	return t, j.Whole(t, count, weight)
}
