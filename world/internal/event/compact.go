package event

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// MaxWaiting is how many events may wait for a frame before Compact drops any.
const MaxWaiting = 1 << 16

// Compact bounds the events of a world that streams without ever ending a frame.
// It drops those that a later one has undone, so that the rest still take a game
// from the last frame to the present. It reports whether it had to look.
// InMemory counts the items and groups, whose events it would keep in any case.
func (l *Log) Compact(inMemory int) bool {
	if int(l.open.count) <= MaxWaiting+max(2*int(l.compacted), 4*inMemory) {
		return false
	}
	all := slices.Collect(l.open.all())
	l.open = frame{}
	for i, stale := range outdated(all) {
		switch e := &all[i]; {
		case stale:
		case e.About.Type != 0:
			*l.Item() = e.About
		default:
			l.Emit(*e)
		}
	}
	l.compacted = l.open.count
	if int(l.compacted) < len(all) {
		l.Warn(fmt.Errorf("over %d events were waiting for an Update or a Stream, so those that later ones had undone were left out", MaxWaiting))
	}
	return true
}

// outdated marks the events of what both came and went, and all but the last of those that repeat.
func outdated(all []Event) []bool {
	type subject struct {
		typ    Type
		handle worlditem.Handle
		group  wigroup.Key
		peer   string
	}
	stale, last := make([]bool, len(all)), make(map[subject]int)
	forget := func(s subject, as Type) bool {
		s.typ = as
		i, found := last[s]
		if found {
			stale[i] = true
			delete(last, s)
		}
		return found
	}
	for i, e := range all {
		s := subject{e.Type, e.About.Handle, e.Group, e.Peer}
		if e.About.Type != 0 {
			s.group = wigroup.Key{} // an item may change groups
		}
		switch e.Type {
		case ActionDone, TilesEdited, Warning:
		case ItemRemoved:
			forget(s, ItemStateChanged)
			stale[i] = forget(s, ItemAdded)
		case GroupUnloaded:
			forget(s, TilesChanged)
			stale[i] = forget(s, GroupLoaded)
		case PeerLeft:
			stale[i] = forget(s, PeerJoined)
		default:
			forget(s, e.Type)
			last[s] = i
		}
	}
	return stale
}
