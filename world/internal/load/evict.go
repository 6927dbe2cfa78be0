package load

import (
	"errors"

	"github.com/hinterland/hinterland/unloader"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/catalog"
	"github.com/hinterland/hinterland/world/internal/idmap"
	"github.com/hinterland/hinterland/world/internal/live"
	"github.com/hinterland/hinterland/worlditem"
)

// evictor implements unloader.Items.
type evictor struct {
	loader *Loader
	asked  []worlditem.Handle
}

// Consent implements unloader.Items.
func (e *evictor) Consent(g *wigroup.Group, b unloader.Budget) *unloader.Refusal {
	c := &e.loader.cfg
	if a := e.loader.attemptOf(g); a != nil && a.restored > 0 {
		return &unloader.Refusal{Group: g, Reason: "it is still loading"}
	}
	if c.Actions.SavedIn(g.Key()) {
		return &unloader.Refusal{Group: g, Reason: "it holds an action that is yet to be delivered", Lasting: true}
	}
	e.asked = e.asked[:0]
	for _, h := range g.Items() {
		if it := c.Items.Resolve(h); it.Kind().Hooks&(catalog.PrepareToUnload|catalog.ReadyToUnload) != 0 || !it.Awake() || c.Actions.Awaits(h) || it.HasWake() {
			e.asked = append(e.asked, h)
		}
	}
	b.Spend(len(g.Items())/16 + len(e.asked))
	for _, h := range e.asked {
		if it := c.Items.Resolve(h); it != nil {
			c.Scripts.Call(it, catalog.PrepareToUnload)
		}
	}
	for _, h := range e.asked {
		if it := c.Items.Resolve(h); it != nil && it.Group().Group == g {
			if err := e.refusal(it); err != nil {
				return &unloader.Refusal{Group: g, Item: h, Reason: err.Error()}
			}
		}
	}
	return nil
}

func (e *evictor) refusal(it *live.Item) error {
	switch {
	case it.Dormant():
		return nil
	case !it.Awake():
		return errors.New("it has only just arrived")
	case e.loader.cfg.Actions.Awaits(it.Handle()):
		return errors.New("an action is on its way to it")
	}
	if err := e.loader.cfg.Scripts.WakeRefusal(it); err != nil {
		return err
	}
	return e.loader.cfg.Scripts.Refusal(it)
}

// Evict implements unloader.Items.
func (e *evictor) Evict(g *wigroup.Group, b unloader.Budget) bool {
	items := e.loader.cfg.Items
	for n, left := 0, g.Items(); len(left) > 0; n, left = n+1, g.Items() {
		if n%idmap.Batch == 0 {
			ids := make([]worlditem.ID, 0, idmap.Batch)
			for _, h := range left[max(len(left)-idmap.Batch, 0):] {
				ids = append(ids, items.Resolve(h).ID())
			}
			items.Warm(ids)
		}
		e.loader.cfg.Scripts.Unload(items.Resolve(left[len(left)-1]))
		b.Spend(1)
		if !b.Left() {
			break
		}
	}
	return len(g.Items()) == 0
}
