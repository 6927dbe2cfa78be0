package world

import (
	"slices"

	"github.com/hinterland/hinterland/internal/grid"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/chat"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// viewers are the points that a world loads around. It implements load.Viewers.
type viewers struct {
	grid     grid.Grid
	list     []*Viewer
	distance float64 // the view distance
	// eyes are the viewers, then where they are jumping to, and from own on those of other peers.
	eyes []Pos
	own  int

	others []seam.Player // of other peers
	chat   chat.Box
}

// follow has each viewer hold the chunks that it needs now or soon will.
func (vs *viewers) follow(ticked bool, visitors []Pos) {
	vs.eyes = vs.eyes[:0]
	for _, v := range vs.list {
		v.follow(ticked)
		vs.eyes = append(vs.eyes, v.pos)
	}
	for _, v := range vs.list {
		if t := v.trip; t != nil && t.destination != nil {
			t.destination.Update(v.w.clock.Frame, t.route, v.view())
			t.looked = true
			vs.eyes = append(vs.eyes, t.route[0])
		}
	}
	vs.own = len(vs.eyes)
	vs.eyes = append(vs.eyes, visitors...)
}

// moved reports whether a frame would find a viewer somewhere new.
func (vs *viewers) moved() bool {
	return len(vs.eyes) < len(vs.list) || !slices.EqualFunc(vs.list, vs.eyes[:len(vs.list)], func(v *Viewer, eye Pos) bool { return v.Pos() == eye && v.cover.Views(v.view()) })
}

func (vs *viewers) Eyes() ([]Pos, float64) { return vs.eyes, vs.distance }

// WillSee passes over a viewer that has just been added or has leapt.
func (vs *viewers) WillSee(key GroupKey, ticks float64) bool {
	return key.Class == wigroup.Chunk && slices.ContainsFunc(vs.list, func(v *Viewer) bool {
		then := v.pos.Add(v.velocity.X*ticks, v.velocity.Y*ticks)
		return v.settled && then.Space == key.Name && vs.grid.Bounds(key).Dist(then.Vec()) <= vs.grid.Reach(key.Level, v.view())
	})
}

// sight is what other peers are told of them.
func (vs *viewers) sight() seam.Sight {
	s := seam.Sight{Eyes: vs.eyes[:vs.own], ViewDistance: vs.distance}
	s.Players = make([]string, min(len(vs.list), vs.own))
	for i, v := range vs.list[:len(s.Players)] {
		s.Distance = max(s.Distance, v.sight)
		if avatar := v.avatar.live(); avatar != nil {
			s.Players[i] = v.name
			s.AvatarRadius, s.AvatarReach = max(s.AvatarRadius, avatar.Radius()), max(s.AvatarReach, avatar.Reach())
		}
	}
	return s
}
