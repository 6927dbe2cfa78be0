package world

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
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

	avatar    Item
	newAvatar StackItem     // what it was made from, or would have been
	home      *wigroup.Hold // on a player's group

	last     Pos // where it was a tick ago
	velocity Vec
	path     []Pos // where it is expected
	settled  bool  // it has been Ready since it last leapt
}

// AddViewer adds a viewer, whose name appears in Why.
func (w *World) AddViewer(name string, pos Pos) (*Viewer, error) {
	if err := errors.Join(w.fatal, pos.Check()); err != nil {
		return nil, fmt.Errorf("add viewer %.80q: %w", name, err)
	}
	v := &Viewer{w: w, name: name, pos: pos, last: pos, cover: w.newCover(fmt.Sprintf("viewer %q is near", name), w.cfg.Grace)}
	w.viewers = append(w.viewers, v)
	return v, nil
}

func (w *World) newCover(reason string, grace int) *grid.Cover {
	return grid.NewCover(w.catalog.grid, int64(grace), func(key GroupKey) *wigroup.Hold { return w.ensureRoot(key).Hold(reason) })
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
	g, err := w.ensure(wigroup.PlayerKey(id))
	if err != nil {
		return nil, err
	}
	if g.home {
		return nil, ErrPlayerTaken
	}
	g.home = true
	hold := g.Hold("its player is in the world")
	defer func() {
		if err != nil {
			g.home = false
			hold.Release()
		}
	}()
	if w.coop != nil {
		peerSide{w}.Reclaim(g.Key()) // it may have been a mere mirror
	}
	if err := w.await(ctx, g); err != nil {
		return nil, err
	}
	if w.receiving(g.Key()) == nil {
		return nil, fmt.Errorf("%w, with %q", ErrPlayerTaken, g.peerName)
	}
	s.ID = avatarID(id)
	it := w.find(s.ID)
	if it == nil {
		it = w.put(g.Key(), &s, Spawned).live()
	}
	if v, err = w.AddViewer(id, it.pos); err != nil {
		return nil, err
	}
	it.flags |= avatar
	v.avatar, v.newAvatar, v.home = w.itemOf(it), s, hold
	return v, nil
}

func avatarID(player string) ID { return worlditem.AuthoredID(wigroup.PlayerKey(player).String()) }

// Viewers yields the viewers, oldest first.
func (w *World) Viewers() iter.Seq[*Viewer] { return slices.Values(w.viewers) }

// ViewDistance returns the factor from active radii to visible ones.
func (w *World) ViewDistance() float64 { return w.viewDistance }

// SetViewDistance changes Config.ViewDistance, from the next Update.
func (w *World) SetViewDistance(d float64) error {
	if err := checkViewDistance(d); err != nil {
		return err
	}
	w.viewDistance = d
	return nil
}

// Name returns the name or player ID that it was added with.
func (v *Viewer) Name() string { return v.name }

// Avatar returns the item that it moves with, which is stale unless it is a player's.
func (v *Viewer) Avatar() Item { return v.avatar }

// Pos returns where it is.
func (v *Viewer) Pos() Pos {
	if it := v.avatar.live(); it != nil {
		return it.pos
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
	case it.is(mirror): // its group is being claimed again
		v.w.glide(it, pos)
	default:
		return v.avatar.MoveTo(pos)
	}
	return nil
}

// player returns the ID of the viewer's player, or "".
func (v *Viewer) player() string {
	if v.home == nil {
		return ""
	}
	return v.name
}

func (w *World) viewerOf(it *item) *Viewer {
	return w.viewers[slices.IndexFunc(w.viewers, func(v *Viewer) bool { return v.avatar.handle == it.handle })]
}

// SetSight has the ground loaded to at least the given distance, such as that to
// the corner of the screen. It may be up to 64 chunks.
func (v *Viewer) SetSight(distance float64) error {
	if v.w == nil {
		return errViewerGone
	}
	if most := maxSight * v.w.catalog.grid.Size; !(distance >= 0 && distance <= most) {
		return fmt.Errorf("sight %g is not a number from 0 to %g", distance, most)
	}
	v.sight = distance
	return nil
}

// Ready reports whether all that the viewer can see has loaded, or failed to.
func (v *Viewer) Ready() bool { return v.w != nil && v.sees(v.cover, v.Pos()) }

func (v *Viewer) view() grid.View { return grid.View{Distance: v.w.viewDistance, Sight: v.sight} }

// sees reports whether a cover has all that can be seen from pos.
func (v *Viewer) sees(c *grid.Cover, pos Pos) bool {
	if !c.Follows(pos, v.view()) {
		return false
	}
	for g := range c.InView(pos) {
		if !loadedThrough(g) {
			return false
		}
	}
	return true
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
		it.flags, it.group.home = it.flags&^avatar, false
		v.home.Release()
	}
	v.w.viewers = slices.DeleteFunc(slices.Clone(v.w.viewers), func(other *Viewer) bool { return other == v })
	v.w, v.avatar = nil, Item{}
}

// followViewers has each viewer hold the chunks that it needs now or soon will.
func (w *World) followViewers(ticked bool) {
	w.eyes = w.eyes[:0]
	for _, v := range w.viewers {
		v.follow(ticked)
		w.eyes = append(w.eyes, v.pos)
	}
	for _, v := range w.viewers {
		if t := v.trip; t != nil && t.scout != nil {
			t.scout.Update(w.frame, t.route, v.view())
			w.eyes, t.scouted = append(w.eyes, t.route[0]), true
		}
	}
	if c := w.coop; c != nil {
		c.ownEyes, w.eyes = len(w.eyes), append(w.eyes, c.visitors...)
	}
}

func (v *Viewer) follow(ticked bool) {
	w := v.w
	v.pos = v.Pos()
	if v.pos.Dist(v.last) > w.catalog.grid.Size {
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
	if t := v.trip; t != nil && t.scout == nil {
		v.path = t.appendAhead(v.path, ahead)
	} else {
		v.path = append(v.path, v.pos.Add(v.velocity.X*ahead, v.velocity.Y*ahead))
	}
	v.settled = v.settled && v.cover.Views(v.view())
	v.cover.Update(w.frame, v.path, v.view())
	v.settled = v.settled || v.Ready()
}

// viewersMoved reports whether a frame would find a viewer somewhere new.
func (w *World) viewersMoved() bool {
	if len(w.eyes) < len(w.viewers) {
		return true
	}
	for i, v := range w.viewers {
		if v.Pos() != w.eyes[i] {
			return true
		}
	}
	return false
}

// seenWithin reports whether a viewer, going on as it is, will see a chunk in some
// ticks. One that has just been added or has leapt does not count.
func (w *World) seenWithin(key GroupKey, ticks float64) bool {
	bounds := w.catalog.grid.Bounds(key)
	return key.Class == wigroup.Chunk && slices.ContainsFunc(w.viewers, func(v *Viewer) bool {
		then := v.pos.Add(v.velocity.X*ticks, v.velocity.Y*ticks)
		return v.settled && then.Space == key.Name && bounds.Dist(then.Vec()) <= w.catalog.grid.Reach(key.Level, v.view())
	})
}

// pressed reports whether a chunk that waits to be admitted is about to be late.
func (w *World) pressed() bool {
	const soon = 20 // ticks
	ready := w.loader.ready
	return slices.ContainsFunc(ready[:min(len(ready), minLoads)], func(l *load) bool { return w.seenWithin(l.group.Key(), soon) })
}
