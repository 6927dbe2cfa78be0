package load

import (
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/ground"
	"github.com/hinterland/hinterland/worlditem"
)

// anchorReason marks the holds that do not pass on, or two chunks could keep each other loaded for ever.
const anchorReason = "something that stands here reaches into sight"

// anchored is a loaded chunk that large things reach into from other chunks.
type anchored struct {
	group *status
	needs []wigroup.Key
	holds []*wigroup.Hold // on those, while the group is wanted for its own sake
}

// noteAnchors follows a chunk that has just loaded.
func (l *Loader) noteAnchors(s *status, anchors []worlditem.Pos) {
	if s.anchored != nil || !ground.Holds(s.Key()) {
		return
	}
	if needs := anchorChunks(l.cfg.Catalog.Grid, s.Key(), anchors); len(needs) > 0 {
		s.anchored = &anchored{group: s, needs: needs}
		l.anchored = append(l.anchored, s.anchored)
	}
}

// anchorChunks returns those that may have the things which reach into a chunk, but for the chunks above it.
func anchorChunks(cells grid.Grid, into wigroup.Key, anchors []worlditem.Pos) (chunks []wigroup.Key) {
	middle := cells.Bounds(into).Center()
	for _, at := range anchors {
		for level := uint8(0); int(level) < cells.Levels && at.Check() == nil; level++ {
			key := cells.Key(at, level)
			if (key.Name != into.Name || !cells.Bounds(key).Contains(middle)) && !slices.Contains(chunks, key) {
				chunks = append(chunks, key)
			}
		}
	}
	return chunks
}

// holdAnchors keeps the holds in step with the chunks that are wanted.
func (l *Loader) holdAnchors() {
	l.anchored = slices.DeleteFunc(l.anchored, func(a *anchored) bool {
		loaded := l.groups[a.group.Group.Group] == a.group
		switch wanted := loaded && a.wanted(); {
		case wanted && a.holds == nil:
			for _, key := range a.needs {
				a.holds = append(a.holds, l.cfg.Items.EnsureRoot(key).Hold(anchorReason))
			}
		case !wanted:
			for _, h := range a.holds {
				h.Release()
			}
			a.holds = nil
		}
		return !loaded
	})
}

func (a *anchored) wanted() bool {
	for h := range a.group.Holds() {
		if h.Reason() != anchorReason {
			return true
		}
	}
	return false
}

// Complete reports whether a group is usable, with all that reaches into it, and nothing beneath it is on its way in.
func (l *Loader) Complete(g *wigroup.Group) bool {
	if !g.State().Usable() {
		return false
	}
	for child := range g.Children() {
		if !child.Leaving() && !l.Complete(child) {
			return false
		}
	}
	if len(l.anchored) == 0 || l.groups[g].anchored == nil {
		return true
	}
	return !slices.ContainsFunc(l.groups[g].anchored.needs, func(key wigroup.Key) bool {
		needed := l.cfg.Items.Group(key)
		return needed == nil || !needed.State().Usable()
	})
}
