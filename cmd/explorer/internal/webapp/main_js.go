// Command webapp is the explorer in a browser: its window, and a menu of saves and
// sessions around that. `explorer web` builds it.
package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/online"
	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/internal/browser"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/slots"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// game is the name that the desktop's explorer also gives its saves and its sessions.
const game = "hinterland"

// visit is one load of the page. To change slot or session, the page is loaded again.
type visit struct {
	settings
	folder slots.Folder
	demo   *assets.Demo
	config world.Config
	menu   *menu
}

func main() {
	ctx, leave := context.WithCancel(context.Background())
	v := &visit{folder: slots.Folder{Game: game}}
	err := v.prepare(ctx)
	v.menu = newMenu(v, leave)
	if err == nil {
		err = v.run(ctx)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		v.menu.fail(advise(err))
	}
	v.menu.awaitDeparture()
}

func (v *visit) prepare(ctx context.Context) (err error) {
	if v.settings, err = readSettings(); err != nil {
		return err
	}
	v.demo = assets.New(assets.Options{Seed: v.Seed, Caravans: true})
	const autosave = 60 // a page can be ended with no warning
	v.config = world.Config{Source: v.demo, Kinds: append(assets.Kinds(), tour.Kind()), Autosave: autosave}
	info, err := v.demo.Describe(ctx)
	switch {
	case v.profile != "":
	case v.role == joining:
		v.profile = fmt.Sprintf("join-%08x", crc32.ChecksumIEEE([]byte(info.ID)))
	case v.Seed != defaultSeed:
		v.profile = fmt.Sprint("seed-", v.Seed)
	default:
		v.profile = "default"
	}
	return err
}

func (v *visit) run(ctx context.Context) (err error) {
	v.menu.notice("Opening the save…")
	saves, err := v.folder.Open(ctx, v.profile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, saves.Close()) }()
	v.config.Store = saves
	if v.tour >= 0 {
		return v.runTour(ctx)
	}
	options := party.Options{Config: v.config, Name: v.name}
	if options.Identity, err = v.identity(); err != nil {
		return err
	}
	shown := window.Options{Demo: v.demo, Store: saves, Quit: ctx.Done(), Observe: v.menu.observe}
	if v.role != alone {
		v.menu.notice("Meeting the others…")
		network, endpoint, err := online.Meet(ctx, v.Invitation, session.Config{Key: options.Identity.Key, Session: game}, v.role == hosting)
		if err != nil {
			return err
		}
		defer endpoint.Close()
		network.Options.Backup = func(ctx context.Context) error { return v.folder.Copy(ctx, v.profile, v.profile+" before merging") }
		options.Network, shown.Invitation, shown.Trouble = &network, "Code "+v.Code, endpoint.Err
	}
	return v.play(ctx, options, shown)
}

func (v *visit) play(ctx context.Context, options party.Options, shown window.Options) (err error) {
	if shown.Party, err = party.Open(ctx, options); err != nil {
		return err
	}
	defer shown.Party.Abandon()
	err = window.Run(func() (window.Options, error) {
		v.menu.notice("")
		return shown, nil
	})
	v.menu.notice("Saving…")
	if errClose := shown.Party.Close(); err == nil && errClose != nil && !errors.Is(errClose, coop.ErrCutOff) {
		return fmt.Errorf("the last changes were not saved: %w", errClose)
	}
	return err
}

// identity is party.LoadIdentity, for a key that the browser keeps.
func (v *visit) identity() (id party.Identity, err error) {
	path, err := v.folder.Path(v.profile)
	if err != nil {
		return id, err
	}
	kept, err := browser.Secret(path+".key", "")
	if err != nil || kept == "" && v.role == alone {
		return id, err
	}
	id.New = kept == ""
	id.Key, err = session.LoadKey(path + ".key")
	return id, err
}

// runTour is `explorer tour`, which shows how a browser copes.
func (v *visit) runTour(ctx context.Context) error {
	rested, stops, ticks := time.Now(), 0, 0
	r, err := tour.Run(ctx, tour.Options{
		Config: v.config, Demo: v.demo, Stops: v.tour, Seed: v.Seed, Progress: func(n int) { stops = n },
		EachTick: func() {
			ticks++
			if ticks%30 == 1 {
				v.menu.notice(fmt.Sprintf("Touring: %d ticks, and %d of %d stops", ticks, stops, v.tour))
			}
			if time.Since(rested) > 8*time.Millisecond { // or the browser would never get its thread back
				time.Sleep(2 * time.Millisecond)
				rested = time.Now()
			}
		},
	})
	if err == nil {
		v.menu.notice(fmt.Sprintf("%d stops and %d ticks in %.1f s\n%d relics after %d moves and %d commits\n%d violations\n%s",
			r.Stops, r.Ticks, r.Seconds, r.Relics, r.RelicMoves, r.Commits, r.Violations, strings.Join(r.Problems, "\n")))
	}
	return err
}

// advise adds to an error what the player can do about it.
func advise(err error) error {
	switch {
	case errors.Is(err, store.ErrLocked):
		return errors.New("this save is open in another tab; close that and reload, or play another from the menu")
	case errors.Is(err, window.ErrNoDisplay):
		return fmt.Errorf("this browser cannot draw the game; turn on its graphics acceleration, or use another (%w)", err)
	case errors.Is(err, world.ErrOtherWorld), errors.Is(err, coop.ErrOtherContent):
		return fmt.Errorf("%w; put the right #seed= in the address, or play another save from the menu", err)
	}
	return online.Explain(err)
}
