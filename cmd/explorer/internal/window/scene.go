package window

import (
	"math"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/atlas"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/world/tile"
	"github.com/hinterland/hinterland/worlditem"
)

// demoLand is well within where the demo has ground.
var demoLand = world.Rect{}.Grow(assets.Extent / 2)

// scene draws the world as one player sees it.
type scene struct {
	game   *game
	player *play.Player
	view   *ebitenview.View
	atlas  *atlas.Atlas

	hero       world.Vec
	roof       roof
	walkStates map[uint32]*walkState // by the slot of an item's handle
}

// roof is that of the house that the player last looked into.
type roof struct {
	house  world.Item
	lifted float32 // from 0 to 1
	at     int     // the frame at which it last moved
}

// walkState is what a creature's pose needs to remember.
type walkState struct {
	of      world.Handle
	heading world.Vec
	walked  float64
	tick    int64
}

func newScene(g *game, player *play.Player, notices *play.Notices, layers layerSwitches) *scene {
	s := &scene{game: g, player: player, walkStates: make(map[uint32]*walkState)}
	own := map[string]tile.Set{}
	if player.World.Source().Tileset(art.SetName) == nil { // a map has no picture of the hero
		own[art.SetName] = g.sprites.set
	}
	s.atlas = newAtlas(player.World, player.Demo, own)
	s.view = ebitenview.New(player.World, ebitenview.Options{
		Tilesets: own, Atlas: s.atlas, FarZoom: farZoom, FarTint: dusk(),
		Style: s.style, StyleLayer: layers.style, Warn: func(err error) { notices.Warn(err.Error()) },
	})
	return s
}

func (s *scene) draw(c *ui.Canvas, cam camera) {
	s.drawBackdrop(c, cam)
	s.roof.follow(s.player.OpenHouse(), s.game.frames)
	s.hero = s.player.Viewer.Avatar().SmoothPos(s.game.clock.Fraction()).Vec()
	s.view.Draw(c.Image, cam.view(c))
	if cam.zoom < 1 {
		s.game.sprites.drawPin(c, cam.pointOf(s.hero), ui.Gold)
	}
}

// drawBackdrop paints what shows where there is no ground.
func (s *scene) drawBackdrop(c *ui.Canvas, cam camera) {
	w, area := s.player.World, cam.area()
	// Without a GPU a layer costs milliseconds, so it is left out if the ground will cover it.
	if s.player.Demo != nil && cam.zoom >= 1 && w.TilesLoaded(cam.middle.Space, area.Grow(1)) && demoLand.Union(area) == demoLand {
		return
	}
	background := w.Info().Background
	if background.A < math.MaxUint8 || s.player.Demo != nil {
		background = ui.Night
	}
	c.Image.Fill(background)
}

func (s *scene) close() {
	s.view.Close()
	s.atlas.Close()
}

// follow lifts the roof of an open house, or with a stale Item lets the last one down.
func (r *roof) follow(open world.Item, frame int) {
	const pace = 1. / 12 // a frame
	change := pace * float32(frame-r.at)
	r.at = frame
	if open.Live() {
		r.house, r.lifted = open, min(r.lifted+change, 1)
	} else {
		r.lifted = max(r.lifted-change, 0)
	}
}

// style poses creatures, and shows either the inside or the outside of each house.
func (s *scene) style(item world.Item, sprite *ebitenview.Sprite) {
	what, _, ours := art.Identify(sprite.Look.Tile)
	if !ours {
		return
	}
	sprite.Pos = item.SmoothPos(s.game.clock.Fraction()).Vec()
	inView := s.roof.lifted > 0
	switch room := play.Indoors(item); {
	case item.Kind() == assets.Player && item.ID().Authored() && item.Group().Class != wigroup.Player: // a map's start marker, which has taken the hero's picture
		sprite.Hidden = true
	case !room.IsZero():
		sprite.Hidden = !inView || room != s.roof.house.ID()
	case what >= art.Hero:
		sprite.Look.Tile = s.pose(item, sprite.Look.Tile)
	case inView && (item == s.roof.house || what == art.Smoke && item.Group().Owner == s.roof.house.ID()):
		sprite.Look.Fade = s.roof.lifted
	case s.hides(item, sprite):
		sprite.Look.Fade = .35
	}
	if s.player.Demo == nil { // a map's layers may have any order
		sprite.Look.Layer = math.MaxInt32
	}
}

// hides reports whether a tree or house stands in front of the player.
func (s *scene) hides(item world.Item, sprite *ebitenview.Sprite) bool {
	const margin, height = 6, 8
	head := world.Vec{X: s.hero.X, Y: s.hero.Y - height}
	return sprite.Pos.Y > s.hero.Y && sprite.Look.Bounds.Add(sprite.Pos).Grow(-margin).Contains(head) &&
		(item.Kind() == assets.Tree || item.Kind() == assets.House)
}

// pose works from movement alone, so that it needs nothing of an item's scripts.
func (s *scene) pose(item world.Item, still worlditem.Tile) worlditem.Tile {
	handle, tick := item.Handle(), s.player.World.Tick()
	st := s.walkStates[handle.Slot]
	if st == nil || st.of != handle {
		st = &walkState{of: handle, heading: world.Vec{Y: 1}, tick: tick}
		s.walkStates[handle.Slot] = st
	}
	from, to := item.SmoothPos(0), item.Pos()
	if from == to {
		st.walked = 0
	} else {
		const fastest = 1.75 // units a tick, past which legs would blur
		st.heading = world.Vec{X: to.X - from.X, Y: to.Y - from.Y}
		st.walked += min(from.Dist(to), fastest) * float64(tick-st.tick)
	}
	st.tick = tick
	return art.Pose(still, st.heading, st.walked)
}
