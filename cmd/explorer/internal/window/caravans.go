package window

import (
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/internal/art"
	"github.com/hinterland/hinterland/world"
)

// caravans are the travellers on the map. It asks for them again whenever it has had an answer.
type caravans struct {
	survey *world.Survey
	found  []world.Traveller
}

func (cs *caravans) draw(s *pane, cam *camera) {
	if cs.survey == nil {
		cs.survey = s.player.World.Travellers(cam.middle.Space, cam.area())
	}
	if cs.survey.Done() {
		cs.found, cs.survey = cs.survey.Result(), nil
	}
	for _, t := range cs.found {
		at := cam.pointOf(t.Pos.Vec())
		s.game.sprites.drawIcon(s.canvas, art.Wagon.Tile(0), ui.Square(at, 14))
	}
}

// at returns the caravan that is drawn at a point, if any.
func (cs *caravans) at(cam *camera, point ui.Vec) (world.Traveller, bool) {
	const snap = 20
	for _, t := range cs.found {
		if t.Pos.Dist(cam.posAt(point))*cam.zoom < snap {
			return t, true
		}
	}
	return world.Traveller{}, false
}

// drawNight darkens the land while the clock is skipped.
func (s *pane) drawNight() {
	if dark := s.player.Darkness(); dark > 0 {
		s.canvas.Fill(s.canvas.Bounds(), ui.Faded(ui.Night, .9*dark))
	}
}
