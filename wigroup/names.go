package wigroup

import "github.com/hinterland/hinterland/worlditem"

// ordinals is the set of numbers in use with one base name. It is a bitmap as
// far as they are dense, so that a stray "Bread-9999999" costs no more than a bread.
type ordinals struct {
	dense  []uint64
	sparse map[uint32]bool
	count  uint32
	floor  uint32 // every ordinal from 1 to floor is taken
}

// denseSlack is how far beyond the count of names the bitmap may reach.
const denseSlack = 4096

// names has the numbers in use for each base.
type names map[string]*ordinals

// recentBases spares most look-ups in a group's names. Without it, loading takes 6% longer.
type recentBases [32]struct {
	group *Group
	base  string
	*ordinals
}

func (g *Group) ordinalsOf(base string) *ordinals {
	hash := len(base)
	if base != "" {
		hash += 7*int(base[0]) + int(base[len(base)-1])
	}
	recent := &g.tree.recent[hash%len(g.tree.recent)]
	if recent.group != g || recent.base != base {
		recent.group, recent.base, recent.ordinals = g, base, g.findOrdinals(base)
	}
	return recent.ordinals
}

func (g *Group) findOrdinals(base string) *ordinals {
	o := g.names[base]
	if o == nil {
		if g.names == nil {
			g.names = make(names)
		}
		o = new(ordinals)
		g.names[base] = o
	}
	return o
}

// claim takes the wanted name, or else the lowest free number with its base.
func (g *Group) claim(want worlditem.Name) worlditem.Name {
	o := g.ordinalsOf(want.Base)
	if o.take(want.Ordinal) {
		return want
	}
	for {
		o.floor++
		if o.take(o.floor) {
			return worlditem.Name{Base: want.Base, Ordinal: o.floor}
		}
	}
}

// take adds n, and reports whether it was free.
func (o *ordinals) take(n uint32) bool {
	word, bit := int(n/64), uint64(1)<<(n%64)
	if word < len(o.dense) && o.dense[word]&bit != 0 || o.sparse != nil && o.sparse[n] {
		return false
	}
	o.count++
	if word >= len(o.dense) && n > o.count+denseSlack {
		if o.sparse == nil {
			o.sparse = make(map[uint32]bool)
		}
		o.sparse[n] = true
		return true
	}
	if word >= len(o.dense) {
		o.dense = append(o.dense, make([]uint64, max(word+1-len(o.dense), 4))...)
	}
	o.dense[word] |= bit
	return true
}

func (o *ordinals) free(n uint32) {
	if word := int(n / 64); word < len(o.dense) {
		o.dense[word] &^= 1 << (n % 64)
	}
	delete(o.sparse, n)
	o.count--
	if n > 0 {
		o.floor = min(o.floor, n-1)
	}
}
