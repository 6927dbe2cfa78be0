package world

import (
	"fmt"
	"slices"

	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/mirror"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Coop is a world's part in a session of several players. Package coop makes them.
type Coop struct{ link seam.Link }

// NewCoop is for package coop, which alone can make its argument.
func NewCoop(link seam.Link) *Coop { return &Coop{link} }

// content describes all that peers must agree on.
func (w *World) content() []string {
	return slices.Concat([]string{fmt.Sprintf("the world %q", w.info.ID)}, w.catalog.Describe(), []string{fmt.Sprintf("%d ticks a second", w.cfg.TickRate)})
}

// peerSide implements seam.World. Most of that is about mirrors.
type peerSide struct {
	*mirror.Mirrors
	w *World
}

func (p peerSide) Tick() int64          { return p.w.clock.Tick }
func (p peerSide) Skip(tick int64)      { p.w.clock.Tick = max(p.w.clock.Tick, tick) }
func (p peerSide) Reclaim(key GroupKey) { p.w.loader.Reclaim(key) }
func (p peerSide) Answer(r seam.Result) { p.w.actions.Answer(r) }
func (p peerSide) Fail(err error)       { p.w.log.Fail(err) }
func (p peerSide) Sight() seam.Sight    { return p.w.viewers.sight() }

func (p peerSide) Tell(n seam.News) {
	if n.Kind == seam.Warning {
		p.w.log.Warn(n.Err)
		return
	}
	types := [...]event.Type{
		seam.PeerJoined: event.PeerJoined, seam.PeerLeft: event.PeerLeft,
		seam.HostLost: event.HostLost, seam.HostChanged: event.HostChanged, seam.StoreFailed: event.SaveFailed,
	}
	p.w.log.Emit(event.Event{Type: types[n.Kind], Peer: n.Peer, Err: n.Err})
}

func (p peerSide) Reset(tick int64) {
	w := p.w
	w.clock.Tick = tick
	w.saver.Reset()
	w.actions.Reset()
	w.mirrors.Reset()
	for g := range w.items.Groups() {
		w.loader.Reclaim(g.Key())
	}
}
