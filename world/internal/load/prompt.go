package load

import (
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/live"
)

// promptness is what a Reader that follows live items remembers: its answer for the last kind that changed.
type promptness struct {
	kind   *catalog.Kind
	chosen bool
}

// MakePrompt has a Reader told of its kinds' live items as they change, and not as any item of their group is committed.
func (l *Loader) MakePrompt(r *Reader) {
	if r.items != nil {
		r.prompt = new(promptness)
		l.cfg.Items.Watch(l.itemChanged)
	}
}

func (l *Loader) itemChanged(it *live.Item) {
	for _, r := range l.readers.all {
		p := r.prompt
		if p == nil {
			continue
		}
		if p.kind != it.Kind() {
			*p = promptness{it.Kind(), r.items(it.Kind().Name)}
		}
		// Items that come and go with their group have not changed.
		if g := it.Group(); p.chosen && (g.State().Usable() || it.Changed()) {
			r.outdate(g.Key())
		}
	}
}

// followsLive reports whether a Reader has heard already of all that a commit could tell it of a group's items.
func (l *Loader) followsLive(r *Reader, key wigroup.Key) bool {
	if r.prompt == nil {
		return false
	}
	g := l.cfg.Items.Group(key)
	return g != nil && g.State().Usable() && !l.Loading(g)
}
