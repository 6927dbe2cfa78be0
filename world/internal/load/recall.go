package load

import (
	"slices"

	"github.com/hinterland/hinterland/internal/profile/origin"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// recall is an authored item that a patch has moved into a group that has loaded,
// but that is saved in another. That group is loaded too, to let the item follow.
type recall struct {
	content catalog.Authored
	from    *live.Group
	hold    *wigroup.Hold
}

// startRecalls holds the groups that a fetch has found its items to be in. Each item is recalled once in a run.
func (l *Loader) startRecalls(g *live.Group, f *fetch) {
	for _, moved := range f.elsewhere {
		if l.recalled[moved.spec.ID] {
			continue
		}
		if from, err := l.cfg.Items.Ensure(moved.in); err == nil {
			l.recalled[moved.spec.ID] = true
			content := catalog.Authored{Spec: moved.spec, Home: g.HomeOfItems(l.finder.revision)}
			l.recalls = append(l.recalls, recall{content, from, from.Hold("a patch has moved one of its items")})
		}
	}
}

// finishRecalls updates the items whose groups have loaded.
func (l *Loader) finishRecalls() {
	for i := 0; i < len(l.recalls); {
		r := l.recalls[i]
		if !r.from.State().Usable() {
			i++
			continue
		}
		l.recalls = slices.Delete(l.recalls, i, i+1)
		if it := l.cfg.Items.Find(r.content.Spec.ID); it != nil && !it.Mirror() {
			l.update(it, &r.content)
		}
		r.hold.Release()
	}
}

// update replaces a live item with one that follows its content, unless it does already.
func (l *Loader) update(it *live.Item, content *catalog.Authored) {
	items, scripts := l.cfg.Items, l.cfg.Scripts
	var s worlditem.StackItem
	items.Describe(it, &s)
	if o, _ := origin.Decode(s.Origin); o.Home == nil || o.Home.Pos == content.Spec.Pos && !o.Home.Lost {
		return
	}
	if !scripts.CallLastHooks(it, catalog.OnUnload) {
		return
	}
	key := it.Group().Key()
	items.Displace(it)
	s = items.Withdraw(it, false)
	scripts.Remove(it, event.Streamed)
	if l.cfg.Catalog.Rebase(&s, key, content) {
		key = content.Home.Group
	}
	if live.OnGround(key) {
		key = l.cfg.Catalog.ChunkFor(&s)
	}
	scripts.Put(key, &s, event.Streamed)
}
