package record

import (
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// The families of keys.
const (
	// HeaderKey holds the Header.
	HeaderKey = "meta"
	// GroupPrefix and a wigroup.Key's text hold a Group.
	GroupPrefix = "g/"
	// IndexPrefix and an ID's 16 bytes hold a Place.
	IndexPrefix = "i/"
	// OverflowPrefix and a wigroup.Key's text hold a Group: the changes made
	// while its own record was damaged, and so could not be overwritten.
	OverflowPrefix = "o/"
)

// IndexKey returns the key of an item's Place.
func IndexKey(id worlditem.ID) string {
	b := id.Bytes()
	return IndexPrefix + string(b[:])
}

// ChildrenOf returns what the keys of an item's child groups start with, after
// GroupPrefix or OverflowPrefix.
func ChildrenOf(owner worlditem.ID) string { return wigroup.ChildKey(owner, "").String() }
