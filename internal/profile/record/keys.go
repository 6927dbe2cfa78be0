package record

import (
	"strings"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// The families of keys.
const (
	// HeaderKey holds the Header, and LineageKey all its branches, if it has any.
	HeaderKey  = "meta"
	LineageKey = "lineage"
	// GroupPrefix and a wigroup.Key's text hold a record: a Page, which lists others if the group is large.
	GroupPrefix = "g/"
	// OverflowPrefix and a wigroup.Key's text hold a record too: the changes made
	// while the group's own was damaged, and so could not be overwritten.
	OverflowPrefix = "o/"
	// IndexPrefix and an ID's 16 bytes hold a Place. With only 15 of them, it holds a page of those; see index.go.
	IndexPrefix = "i/"
	// RemovalPrefix and an ID's 16 bytes hold a Removal.
	RemovalPrefix = "r/"
	// WakePrefix and an ID's 16 bytes hold a Wake.
	WakePrefix = "w/"
	// AsidePrefix, another key, "@" and a commit's number hold the damaged value that this commit replaced.
	AsidePrefix = "x/"
	// UnsavedKey holds the list of Unsaved, unless that is empty.
	UnsavedKey = "unsaved"
	// DoomedKey holds the list of child groups that were in use when their owners were destroyed, unless that is empty.
	DoomedKey = "doomed"
	// StagedPrefix and a key hold what a large copy will write there: nothing to delete it, or else a 1 and the value.
	StagedPrefix = "~incoming/"
)

// Replacing stands under HeaderKey, with no frame, while a large copy is moved into place.
const Replacing = "being replaced"

// Reserved reports whether a key is of one of the families.
func Reserved(key string) bool {
	switch key[:min(len(key), len(GroupPrefix))] {
	case GroupPrefix, OverflowPrefix, IndexPrefix, RemovalPrefix, WakePrefix, AsidePrefix:
		return true
	}
	return key == HeaderKey || key == LineageKey || key == UnsavedKey || key == DoomedKey || key == ContentKey || strings.HasPrefix(key, StagedPrefix)
}

// pageMark sorts before all that a group's name can have, so a scan finds a record's pages right after it.
const pageMark = "#"

// IndexKey returns the key of an item's own row of the index. Only an authored item's is sure to be there.
func IndexKey(id worlditem.ID) string { return idKey(IndexPrefix, id) }

// RemovalKey returns the key of an item's Removal.
func RemovalKey(id worlditem.ID) string { return idKey(RemovalPrefix, id) }

func idKey(prefix string, id worlditem.ID) string {
	b := id.Bytes()
	return prefix + string(b[:])
}

// IDOfKey undoes IndexKey or RemovalKey, whose prefix is given.
func IDOfKey(prefix, key string) (worlditem.ID, bool) {
	rest, ok := strings.CutPrefix(key, prefix)
	if !ok || len(rest) != worlditem.IDSize {
		return worlditem.ID{}, false
	}
	return worlditem.IDFromBytes([worlditem.IDSize]byte([]byte(rest))), true
}

// PagePrefix returns what the keys of a record's pages start with.
func PagePrefix(recordKey string) string { return recordKey + pageMark }

// PageKey returns the key of the page of a record that starts at an ID.
func PageKey(recordKey string, first worlditem.ID) string {
	return PagePrefix(recordKey) + first.String()
}

// GroupOf returns the group that the key of a record or page belongs to. It accepts
// only the one spelling of a group's name that a game would look for.
func GroupOf(key string) (wigroup.Key, bool) {
	_, name, _ := strings.Cut(key, "/")
	name, _, _ = strings.Cut(name, pageMark)
	group, err := wigroup.ParseKey(name)
	return group, err == nil && group.String() == name
}

// ChildrenOf returns what the keys of an item's child groups start with, after
// GroupPrefix or OverflowPrefix.
func ChildrenOf(owner worlditem.ID) string { return wigroup.ChildKey(owner, "").String() }

// Roads is what the keys of the groups of travellers start with, after GroupPrefix or OverflowPrefix.
const Roads = "road/"
