// Package play holds the explorer's rules: what one player can do in a world,
// and how time passes. It knows nothing of keys or drawing, and any number of
// Players may share a World.
package play

import (
	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/nav"
)

// Player acts in a world through an avatar.
type Player struct {
	World  *world.World
	Viewer *world.Viewer
	// Demo is nil on a map file.
	Demo *assets.Demo
	// Walls makes a map file's collision layers block the way.
	Walls bool

	notices     *Notices
	facing      world.Vec
	partner     world.Item          // the open chest, or the merchant
	merchantPin *world.Pin          // keeps a merchant who is a mirror, and so cannot refuse to unload
	doorRequest world.ID            // the last request to open a door
	requests    map[world.ID]string // what to say when each succeeds
	working     world.ID            // the edit of tiles that has yet to be answered
	journey     Journey
	stroke      stroke
	compass     compass
	sleep       sleep
	nav         *nav.Map
}

// NewPlayer returns the Player of a viewer from World.AddPlayer, who is told things through notices.
func NewPlayer(w *world.World, v *world.Viewer, demo *assets.Demo, notices *Notices) *Player {
	return &Player{World: w, Viewer: v, Demo: demo, notices: notices, facing: world.Vec{Y: 1}, requests: make(map[world.ID]string)}
}

// Pos returns where the player stands.
func (p *Player) Pos() world.Pos { return p.Viewer.Pos() }

// Observe takes in what has happened. Call it after every World.Update or Stream.
func (p *Player) Observe() {
	for _, ev := range p.World.Events() {
		p.observeWork(&ev)
		if success, ours := p.requests[ev.Request]; ours && ev.Type == world.ActionDone {
			delete(p.requests, ev.Request)
			if !p.failed(ev.Err) && success != "" {
				p.notices.Say(success)
			}
		}
		if ev.Type == world.OwnerChanged && ev.Group == p.partner.Group() && p.Trading() {
			p.beginTrade() // the new owner knows nothing of it
		}
	}
	p.followCompass()
	p.followSleep()
	if trip := p.journey.Trip; trip != nil && trip.Done() {
		if trip.Arrived() {
			p.notices.Say("Arrived at " + p.journey.Name)
		}
		p.journey = Journey{}
	}
}

// Place names where the player is, or returns "" for nowhere in particular.
func (p *Player) Place() string {
	const cityReach, siteReach = 520, 160
	pos := p.Pos()
	if p.Demo == nil {
		for _, area := range p.World.Info().Areas {
			if area.Space == pos.Space && area.Bounds.Contains(pos.Vec()) {
				return area.Name
			}
		}
		return ""
	}
	if house := p.House(); house.Live() {
		return house.Name()
	}
	for item := range p.World.Near(pos, cityReach) {
		kind := item.Kind()
		if kind == assets.City || (kind == assets.Den || kind == assets.Landmark || kind == assets.Village) && item.Pos().Dist(pos) < siteReach {
			return item.Name()
		}
	}
	return ""
}

func (p *Player) send(target world.Item, action any) (request world.ID) {
	request = p.World.Send(target.ID(), action)
	p.requests[request] = ""
	return request
}

// failed tells the player of an error, if there is one.
func (p *Player) failed(err error) bool {
	if err != nil {
		p.notices.Warn(err.Error())
	}
	return err != nil
}
