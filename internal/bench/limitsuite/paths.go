package limitsuite

import (
	"errors"
	"math/rand/v2"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/bench/navsuite"
	"github.com/hinterland/hinterland/internal/testkit/gridland"
	"github.com/hinterland/hinterland/world/nav"
)

// rooms has ten times the cells of a map in the nav suite.
func rooms() *gridland.Land { return gridland.Rooms(rand.New(rand.NewPCG(1, 1)), 1620, 15, 1, 0.6) }

// manyChasers finds a way from corner to corner, and then has 5,000 agents chase a player.
func manyChasers(t *trial) error {
	land := t.w.Source().(*gridland.Land)
	last := t.Size(100)*16 + 8
	if err := t.find("across", navsuite.Rules, nav.Request{From: land.Center(8, 8), To: land.Center(last, last)}); err != nil {
		return err
	}
	chase, err := navsuite.NewChase(t.w, land, t.Size(5000))
	if err != nil {
		return err
	}
	ticks := t.Size(600)
	err = t.frames("chase", func(frame int) bool {
		chase.MovePlayer()
		return frame < ticks
	})
	t.note("walking_share", chase.Walked()/float64(ticks*t.Size(5000)))
	return err
}

// longWay finds one on foot to a city ten away, over land that has never loaded.
func longWay(t *trial) error {
	const betweenCities = 4096
	from := t.w.Info().Start
	to := from.Add(float64(t.Size(10)*betweenCities), 0)
	err := t.find("walk", assets.Solids, nav.Request{From: from, To: to, Body: nav.Circle(3), Within: 64})
	t.note("heap_mb", measure.LiveHeap()/(1<<20))
	return err
}

func (t *trial) find(phase string, rules *nav.Rules, r nav.Request) error {
	p := nav.For(t.w, rules).Find(r)
	err := t.until(phase, func() bool { return p.Status() != nav.Searching })
	return errors.Join(err, p.Err())
}
