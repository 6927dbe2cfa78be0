package codec

import "slices"

// traits say what a type has in it, at any depth.
type traits uint8

const (
	hasUnsaved traits = 1 << iota // a field that is left out
	hasSlice                      // or bytes, or an item
	hasMap
	hasPointer
	hasInterface
	hasMarshaler
	hasLoss // a place, other than those, where an audit may find something

	allTraits = hasLoss<<1 - 1
)

// shape is what is known of all the values of a type, so that most pay for no checks.
type shape struct {
	traits   traits
	height   int // of its deepest value, which is over MaxDepth if that has no bound
	maps     int // how many a value can have, counting up to 2
	analysed bool
}

// analyse works out the shapes of n and all beneath it.
func (n *node) analyse() {
	if n.analysed {
		return
	}
	// This is what it shows to a node within it, which is then part of a recursive type.
	n.shape = shape{traits: allTraits, height: MaxDepth + 1, maps: 2, analysed: true}
	s := shape{traits: n.ownTraits(), analysed: true}
	include := func(child *node, times int) {
		if child != nil {
			child.analyse()
			s.traits |= child.traits
			s.height, s.maps = max(s.height, child.height+1), min(s.maps+times*child.maps, 2)
		}
	}
	for _, f := range n.fields {
		include(f.node, 1)
	}
	include(n.key, 2)
	include(n.elem, 2)
	if n.op == opMap {
		s.maps = min(s.maps+1, 2)
		if n.key.traits&hasUnsaved != 0 {
			s.traits |= hasLoss // two keys may be saved as one
		}
	}
	n.shape = s
}

func (n *node) ownTraits() traits {
	switch {
	case n.op == opBytes, n.op == opSlice, n.op == opItem, n.typ == keyType:
		return hasSlice
	case n.op == opMap:
		return hasMap
	case n.op == opPointer:
		return hasPointer
	case n.op == opAny:
		return hasInterface
	case n.op == opMarshaled:
		return hasMarshaler
	case len(n.unsaved) > 0:
		return hasUnsaved
	}
	return 0
}

// mayFail reports whether a field of this type can hold what cannot be saved.
func (n *node) mayFail() bool {
	return n.traits&(hasInterface|hasMarshaler) != 0 || n.height >= MaxDepth-1
}

// mayLose reports whether an audit can find anything in a value, which may be a script.
func (n *node) mayLose(script bool) bool {
	if n.traits&(hasPointer|hasInterface|hasMarshaler|hasLoss) != 0 || n.maps > 1 {
		return true
	}
	// What is left is not recursive.
	return slices.ContainsFunc(n.unsaved, func(u unsaved) bool { return u.watched(script) }) ||
		slices.ContainsFunc(n.fields, func(f field) bool { return f.node.mayLose(false) }) ||
		n.elem != nil && n.elem.mayLose(false)
}

// watched reports whether state in the field is a loss to warn of.
func (u *unsaved) watched(inScript bool) bool { return u.reason != "" && (!inScript || !u.scratch) }
