// Package tour plays a world with no window, as fast as it can, and checks the
// engine all the way. It uses only what a game can.
package tour

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

// Options describe a tour.
type Options struct {
	// Config is the world to play; the tour adjusts a copy. Its Store must be set.
	Config world.Config
	// Demo is the Config's Source, or nil if that is a map file.
	Demo  *assets.Demo
	Stops int
	// Seed chooses the way.
	Seed uint64
	// Progress, if set, is told of each stop.
	Progress func(stops int)
	// EachTick, if set, is called after each tick of Run or Visit.
	EachTick func()
}

// Report is what a tour saw. Its JSON keys are the explorer's, and must stay.
type Report struct {
	Stops            int     `json:"stops"`
	Ticks            int64   `json:"ticks"`
	Seconds          float64 `json:"seconds"`
	GroupsLoaded     int     `json:"groups_loaded"`
	GroupsUnloaded   int     `json:"groups_unloaded"`
	UnloadsCancelled int     `json:"unloads_cancelled"`
	UnloadersMerged  int     `json:"unloaders_merged"`
	HousesEntered    int     `json:"houses_entered"`
	Commits          int     `json:"commits"`
	RelicMoves       int     `json:"relic_moves"`
	// JourneysFinished counts the caravans' arrivals, and Wakes the ends of their rests.
	JourneysFinished int `json:"journeys_finished"`
	Wakes            int `json:"wakes"`
	// Relics counts those in the profile at the end.
	Relics int `json:"relics"`
	// Violations counts the checks that failed, and Problems describes the first of them.
	Violations int      `json:"violations"`
	Problems   []string `json:"problems"`
	Warnings   []string `json:"warnings"`
	*PartyReport

	routeMap routeMap
	caravans map[world.ID]bool // all that have been seen
}

func (r *Report) violate(format string, args ...any) {
	const listed = 20
	r.Violations++
	if r.Violations <= listed {
		r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
	}
}

func (r *Report) add(s world.Stats) {
	r.GroupsLoaded, r.GroupsUnloaded = r.GroupsLoaded+s.GroupsLoaded, r.GroupsUnloaded+s.GroupsUnloaded
	r.UnloadsCancelled, r.UnloadersMerged = r.UnloadsCancelled+s.UnloadsCancelled, r.UnloadersMerged+s.UnloadersMerged
	r.Commits += s.Commits
	r.JourneysFinished, r.Wakes = r.JourneysFinished+s.JourneysEnded, r.Wakes+s.Wakes
}

func newReport(o Options) *Report {
	return &Report{Problems: []string{}, Warnings: []string{}, routeMap: routeMap{demo: o.Demo}, caravans: make(map[world.ID]bool)}
}

// tuned returns the Config that a tour plays with. Its short grace and slow
// unloaders leave many unloads half done, to be merged and called off.
func tuned(cfg world.Config) world.Config {
	cfg.Grace, cfg.UnloadPause, cfg.Autosave = 10, 12, 30
	return cfg
}

// Run plays a tour alone. If ctx ends, it saves and reports on the stops so far.
func Run(ctx context.Context, o Options) (*Report, error) {
	r, err := playOne(ctx, o, "tourist", func() bool { return ctx.Err() == nil })
	if err != nil {
		return nil, err
	}
	return r, r.audit(o.Config.Store)
}

// playOne plays one world while next says so. It has a report even if the last save fails.
func playOne(ctx context.Context, o Options, player string, next func() bool) (*Report, error) {
	start, r := time.Now(), newReport(o)
	w, err := world.Open(tuned(o.Config))
	if err != nil {
		return nil, err
	}
	defer w.Abandon()
	b, err := newBot(ctx, w, player, o, r)
	if err != nil {
		return nil, err
	}
	defer b.stop()
	b.createsRelics = o.Config.Coop == nil
	b.now, b.timeout = time.Now, 2*time.Minute
	for ; next() && b.step(); r.Ticks++ {
		if err := w.Update(); err != nil {
			return nil, err
		}
		b.check()
		if o.EachTick != nil {
			o.EachTick()
		}
	}
	r.routeMap.noteLoaded(w)
	err = w.Close()
	r.add(w.Stats())
	r.Stops, r.Seconds = b.stops, time.Since(start).Seconds()
	return r, err
}

// audit counts the relics and the caravans in a profile that nothing is writing to.
func (r *Report) audit(s store.Store) error {
	n, err := CountRelics(s)
	r.Relics = n
	switch {
	case errors.Is(err, errDoubled), errors.Is(err, store.ErrDamaged):
		r.violate("%v", err)
	case err != nil:
		return err
	case n != Relics && (n != 0 || r.Stops > 0):
		r.violate("the profile holds %d relics, not %d", n, Relics)
	default:
		return r.auditCaravans(s)
	}
	return nil
}
