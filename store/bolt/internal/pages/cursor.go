package pages

import (
	"bytes"
	"sort"
)

// maxDepth is beyond any real tree, and ends a loop of branches.
const maxDepth = 48

// Tree is the ordered elements of one commit.
type Tree struct {
	File
	Root ID

	// index stands in for the branches of a damaged file, whose leaves are read by Recover.
	index    *Page
	validKey func(before, e, after *Element) bool
}

// Empty reports whether Repair found nothing.
func (t Tree) Empty() bool { return t.index != nil && len(t.index.Elements) == 0 }

// Cursor is a place in a Tree. It keeps the pages on its path, so a seek
// nearby reads nothing. Where a page is damaged it rests on the whole range
// of keys that the page held.
type Cursor struct {
	tree   Tree
	levels []*level
	depth  int
	lost   bool

	sibling Page
}

type level struct {
	Page
	loaded          bool
	siblingsChecked bool // whether its siblings have been checked
	at              int
}

// Reset points c at another tree, keeping its memory.
func (c *Cursor) Reset(t Tree) {
	c.tree, c.depth = t, 0
	for _, l := range c.levels {
		l.loaded = false
	}
}

// Seek moves to the last element at or before key. Errors are those of the disk.
func (c *Cursor) Seek(key []byte) error { return c.seek(key, 0) }

// SeekBefore moves to the last element before key.
func (c *Cursor) SeekBefore(key []byte) error { return c.seek(key, -1) }

func (c *Cursor) seek(key []byte, atMost int) error {
	id := c.tree.Root
	var first []byte
	for c.depth = 0; ; {
		l, err := c.load(id)
		c.lost = err != nil || len(l.Elements) == 0 || first != nil && !bytes.Equal(first, l.Elements[0].Key)
		if IsDamage(err) {
			return nil
		}
		if c.lost {
			return err
		}
		c.depth++
		l.at = sort.Search(len(l.Elements), func(i int) bool { return bytes.Compare(l.Elements[i].Key, key) > atMost }) - 1
		c.lost = l.at < 0
		if c.lost || l.leaf {
			return nil
		}
		id, first = l.Elements[l.at].child, l.Elements[l.at].Key
	}
}

// load puts a page at the end of the path.
func (c *Cursor) load(id ID) (l *level, err error) {
	if c.depth == maxDepth {
		return nil, Damagef("page %d is in a loop", id)
	}
	if c.depth == len(c.levels) {
		c.levels = append(c.levels, new(level))
	}
	l = c.levels[c.depth]
	if l.loaded && l.id == id {
		return l, nil
	}
	switch {
	case c.tree.index == nil:
		err = l.Load(c.tree.File, id)
	case c.depth == 0:
		l.id, l.leaf, l.Elements = id, false, append(l.Elements[:0], c.tree.index.Elements...)
	default:
		err = l.Recover(c.tree.File, id, c.tree.validKey)
	}
	l.loaded, l.siblingsChecked = err == nil, false
	return l, err
}

// Element returns the element at the cursor, or nil if it is lost or there is none.
func (c *Cursor) Element() *Element {
	if c.lost {
		return nil
	}
	l := c.levels[c.depth-1]
	return &l.Elements[l.at]
}

// Following returns the next key, or nil at the end. It lasts until c moves.
func (c *Cursor) Following() []byte {
	for d := c.depth - 1; d >= 0; d-- {
		if l := c.levels[d]; l.at+1 < len(l.Elements) {
			return l.Elements[l.at+1].Key
		}
	}
	return nil
}

// CheckSiblings loads the pages on either side of the cursor's path, which
// bbolt may merge with it after a deletion.
func (c *Cursor) CheckSiblings() error {
	for d, l := range c.levels[:c.depth-1] {
		below := c.levels[d+1]
		for _, at := range [...]int{l.at - 1, l.at + 1} {
			if below.siblingsChecked || at < 0 || at >= len(l.Elements) {
				continue
			}
			if err := c.sibling.Load(c.tree.File, l.Elements[at].child); err != nil {
				return err
			}
		}
		below.siblingsChecked = true
	}
	return nil
}

// Next moves to the Following key, which must exist.
func (c *Cursor) Next() error {
	if l := c.levels[c.depth-1]; l.leaf && l.at+1 < len(l.Elements) {
		l.at, c.lost = l.at+1, false
		return nil
	}
	return c.Seek(bytes.Clone(c.Following()))
}
