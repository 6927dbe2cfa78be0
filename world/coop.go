package world

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/patch"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world/internal/authority"
	"github.com/hinterland/hinterland/world/internal/event"
	"github.com/hinterland/hinterland/world/internal/mirror"
	"github.com/hinterland/hinterland/world/internal/seam"
)

// Coop is a world's part in a session of several players. Package coop makes them.
type Coop struct{ link seam.Link }

// NewCoop is for package coop, which alone can make its argument.
func NewCoop(link seam.Link) *Coop { return &Coop{link} }

// content describes all that peers must agree on.
func (w *World) content(places *patch.Content) []string {
	lines := slices.Concat([]string{fmt.Sprintf("the world %q", w.info.ID)}, w.catalog.Describe(), describeLayers(w.cfg.TileLayers), []string{fmt.Sprintf("%d ticks a second", w.cfg.TickRate)})
	if len(places.Areas) > 0 {
		lines = append(lines, fmt.Sprintf("the areas of the map in layout %08x", crc32.ChecksumIEEE(places.Layout())))
	}
	return lines
}

// join waits to be admitted to a session, and takes the grid of the host's profile.
func (w *World) join(link seam.Link, saved *openedProfile) error {
	header := saved.header
	w.wire(authority.NewRemote(link), new(journal.Batch), header, link.Random())
	side := &peerSide{w.mirrors, &w.far, w}
	fence, _ := saved.given.(store.Fenced)
	err := link.Attach(side, seam.Setup{
		Store: w.cfg.Store, Fence: fence, Durable: saved.given != nil, Header: header, Witness: patch.Witness(saved.content),
		Content: w.content(saved.content), TickRate: w.cfg.TickRate, Synchronous: w.cfg.Synchronous,
	})
	if err != nil {
		return err
	}
	err = w.runUntil(context.Background(), false, func() (done, idle bool, err error) { return link.Grid().Levels > 0, true, nil })
	if err == nil && link.Grid() != w.catalog.Grid {
		err = side.regrid(link, header)
	}
	if err != nil {
		w.Abandon()
	}
	return err
}

// regrid makes the parts again on the host's grid. Nothing may be loaded yet.
func (p *peerSide) regrid(link seam.Link, header record.Header) error {
	w, cells, tick := p.w, link.Grid(), p.Tick()
	kinds, err := newCatalog(w.cfg.Kinds, cells)
	if err != nil {
		return fmt.Errorf("take the host's grid: %w", err)
	}
	w.catalog, header.ChunkSize, header.Levels = kinds, cells.Size, cells.Levels
	w.wire(w.authority, new(journal.Batch), header, link.Random())
	p.Mirrors = w.mirrors
	p.Reset(tick)
	return nil
}

// peerSide implements seam.World. Most of that is about mirrors.
type peerSide struct {
	*mirror.Mirrors
	seam.FarWorld
	w *World
}

func (p peerSide) Tick() int64          { return p.w.clock.Tick }
func (p peerSide) ExtendDeadlines()     { p.w.actions.ExtendDeadlines() }
func (p peerSide) Reclaim(key GroupKey) { p.w.loader.Reclaim(key) }
func (p peerSide) Answer(r seam.Result) { p.w.actions.Answer(r) }
func (p peerSide) Fail(err error)       { p.w.log.Fail(err) }
func (p peerSide) Sight() seam.Sight    { return p.w.viewers.sight() }

func (p peerSide) Outdate(key GroupKey, tiles bool) { p.w.loader.Outdate(key, tiles) }
func (p peerSide) OutdateAll()                      { p.w.loader.OutdateAll() }

func (p peerSide) EditTile(c seam.TileChange) {
	p.Mirrors.EditTile(c)
	p.Outdate(c.Group, true)
}

func (p peerSide) Skip(tick int64) {
	if !p.w.far.skipper.Active() {
		p.w.clock.Tick = max(p.w.clock.Tick, tick)
	}
}

func (p peerSide) Deliver(post seam.Post) {
	if post.Group.Class == wigroup.Road {
		p.w.far.road.Receive(post)
	} else {
		p.Mirrors.Deliver(post)
	}
}

func (p peerSide) Tell(n seam.News) {
	if n.Kind == seam.HostLost {
		p.w.far.skipper.Stop()
	}
	if n.Kind == seam.Warning {
		p.w.log.Warn(n.Err)
		return
	}
	types := [...]event.Type{
		seam.PeerJoined: event.PeerJoined, seam.PeerLeft: event.PeerLeft, seam.PeerBusy: event.PeerBusy, seam.PeerResumed: event.PeerResumed,
		seam.LinkPoor: event.LinkPoor, seam.LinkRecovered: event.LinkRecovered,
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
	w.far.reset()
	w.loader.OutdateAll()
	for g := range w.items.Groups() {
		w.loader.Reclaim(g.Key())
	}
}
