package world

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/live"
)

// maxSight bounds Viewer.SetSight, in chunks.
const maxSight = 64

var errViewerGone = errors.New("the viewer has been removed")

// Viewer is a point that the world loads around, such as a player or a camera.
type Viewer struct {
	w     *World // nil once removed
	name  string
	pos   Pos
	sight float64
	cover *grid.Cover
	trip  *Trip

	avatar Item
	home   *wigroup.Hold // on a player's group
	search carrierSearch

	last     Pos // where it was a tick ago
	velocity Vec
	path     []Pos // where it is expected
	settled  bool  // it has been Ready since it last leapt
}

// AddViewer adds a viewer, whose name appears in Why.
func (w *World) AddViewer(name string, pos Pos) (*Viewer, error) {
	if err := errors.Join(w.log.Err(), pos.Check()); err != nil {
		return nil, fmt.Errorf("add viewer %.80q: %w", name, err)
	}
	v := &Viewer{w: w, name: name, pos: pos, last: pos, cover: w.newCover(fmt.Sprintf("viewer %q is near", name), w.cfg.Grace)}
	w.viewers.list = append(w.viewers.list, v)
	return v, nil
}

func (w *World) newCover(reason string, grace int) *grid.Cover {
	return grid.NewCover(w.catalog.Grid, int64(grace), func(key GroupKey) *wigroup.Hold { return w.items.EnsureRoot(key).Hold(reason) })
}

// AddPlayer loads a player's own group, blocking meanwhile, and adds a viewer that
// moves with the player's avatar. The ID is the player's for ever. A player new to
// the profile gets an avatar made from the Spec; a returning one, their own.
func (w *World) AddPlayer(ctx context.Context, id string, newAvatar Spec) (*Viewer, error) {
	v, err := w.addPlayer(ctx, id, &newAvatar)
	if err != nil {
		return nil, fmt.Errorf("add player %.80q: %w", id, err)
	}
	return v, nil
}

func (w *World) addPlayer(ctx context.Context, id string, spec *Spec) (v *Viewer, err error) {
	var s StackItem
	if err := w.mint(spec, &s); err != nil {
		return nil, err
	}
	g, err := w.items.Ensure(wigroup.PlayerKey(id))
	if err != nil {
		return nil, err
	}
	if g.Home {
		return nil, ErrPlayerTaken
	}
	g.Home = true
	hold := g.Hold("its player is in the world")
	defer func() {
		if err != nil {
			g.Home = false
			hold.Release()
		}
	}()
	w.loader.Reclaim(g.Key()) // it may have been a mere mirror
	if err := w.await(ctx, g); err != nil {
		return nil, err
	}
	if w.items.Receiving(g.Key()) == nil {
		return nil, fmt.Errorf("%w, with %q", ErrPlayerTaken, g.PeerName)
	}
	s.ID = live.AvatarID(id)
	it := w.items.Find(s.ID)
	if it == nil {
		it = w.scripts.Put(g.Key(), &s, event.Spawned)
	}
	if v, err = w.AddViewer(id, it.Pos()); err != nil {
		return nil, err
	}
	it.SetAvatar(&s)
	v.avatar, v.home = w.itemOf(it), hold
	if err := v.awaitCarrier(ctx); err != nil {
		v.Remove()
		return nil, err
	}
	return v, nil
}

// Viewers yields the viewers, oldest first.
func (w *World) Viewers() iter.Seq[*Viewer] { return slices.Values(w.viewers.list) }

// ViewDistance returns the factor from active radii to visible ones.
func (w *World) ViewDistance() float64 { return w.viewers.distance }

// SetViewDistance changes Config.ViewDistance, from the next Update.
func (w *World) SetViewDistance(d float64) error {
	if err := checkViewDistance(d); err != nil {
		return err
	}
	w.viewers.distance = d
	return nil
}

// Name returns the name or player ID that it was added with.
func (v *Viewer) Name() string { return v.name }

// Avatar returns the item that it moves with, which is stale unless it is a player's.
func (v *Viewer) Avatar() Item { return v.avatar }

// Pos returns where it is.
func (v *Viewer) Pos() Pos {
	if it := v.avatar.live(); it != nil {
		return it.Pos()
	}
	return v.pos
}

// MoveTo moves the viewer and its avatar at once. To go far, use Travel or Jump.
func (v *Viewer) MoveTo(pos Pos) error {
	if v.w == nil {
		return errViewerGone
	}
	if err := pos.Check(); err != nil {
		return err
	}
	v.pos = pos
	switch it := v.avatar.live(); {
	case it == nil:
	case it.Mirror(): // its group is being claimed again
		v.w.items.MoveMirror(it, pos)
	default:
		return v.avatar.MoveTo(pos)
	}
	return nil
}

// SetSight has all the ground and items loaded that are drawn within a distance, such as
// that to the corner of the screen. It may be up to 64 chunks.
func (v *Viewer) SetSight(distance float64) error {
	if v.w == nil {
		return errViewerGone
	}
	if most := maxSight * v.w.catalog.Grid.Size; !(distance >= 0 && distance <= most) {
		return fmt.Errorf("sight %g is not a number from 0 to %g", distance, most)
	}
	v.sight = distance
	return nil
}

// Ready reports whether all that the viewer can see has loaded, or failed to.
func (v *Viewer) Ready() bool { return v.w != nil && v.sees(v.cover, v.Pos()) }

func (v *Viewer) view() grid.View { return grid.View{Distance: v.w.viewers.distance, Sight: v.sight} }

// sees reports whether a cover has all that can be seen from pos.
func (v *Viewer) sees(c *grid.Cover, pos Pos) bool {
	if !c.Follows(pos, v.view()) || v.w.far.road.Busy() {
		return false
	}
	for g := range c.InView(pos) {
		if !v.w.complete(g) {
			return false
		}
	}
	return true
}

// complete reports whether a chunk has loaded, with all beneath it and the travellers that the host has promised.
func (w *World) complete(g *wigroup.Group) bool {
	return w.loader.Complete(g) && !w.far.road.Expects(g.Key())
}

// Remove takes the viewer out of the world, and with it a player's group.
func (v *Viewer) Remove() {
	if v.w == nil {
		return
	}
	v.cancelTrip()
	v.pos = v.Pos()
	v.cover.Release()
	if it := v.avatar.live(); it != nil {
		it.SetAvatar(nil)
		it.Group().Home = false
		v.home.Release()
	}
	v.w.viewers.list = slices.DeleteFunc(slices.Clone(v.w.viewers.list), func(other *Viewer) bool { return other == v })
	v.w, v.avatar = nil, Item{}
}

func (v *Viewer) follow(ticked bool) {
	w := v.w
	v.seekCarrier()
	v.pos = v.Pos()
	if v.pos.Dist(v.last) > w.catalog.Grid.Size {
		v.last, v.velocity, v.settled = v.pos, Vec{}, false
	}
	if ticked {
		const ease = 0.25 // so that a jitter does not swing the prefetch about
		v.velocity.X += ease * (v.pos.X - v.last.X - v.velocity.X)
		v.velocity.Y += ease * (v.pos.Y - v.last.Y - v.velocity.Y)
		v.last = v.pos
	}
	ahead := float64(w.cfg.Prefetch)
	v.path = append(v.path[:0], v.pos)
	if t := v.trip; t != nil && t.destination == nil {
		v.path = t.appendAhead(v.path, ahead)
	} else {
		v.path = append(v.path, v.pos.Add(v.velocity.X*ahead, v.velocity.Y*ahead))
	}
	v.settled = v.settled && v.cover.Views(v.view())
	v.cover.Update(w.clock.Frame, v.path, v.view())
	v.settled = v.settled || v.Ready()
}
