package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/store"
)

func play(cmd *cobra.Command, flags *worldFlags) error {
	c, err := flags.openContent(cmd.Context())
	if err != nil {
		return err
	}
	s := &windowRun{flags: flags, content: c}
	err = s.run(cmd)
	if !errors.Is(err, window.ErrNoDisplay) {
		return err
	}
	if os.Getenv("DISPLAY") != "" { // a window was expected
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", plain.Text(err.Error()))
	}
	fmt.Fprintln(cmd.OutOrStdout(), "No display was found, so here is a short tour on a throwaway profile.")
	dir, err := os.MkdirTemp("", "hinterland-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	t := tourFlags{worldFlags: *flags, stops: 3}
	t.profile = filepath.Join(dir, "tour.db")
	return t.run(cmd)
}

// windowRun holds what is open while the window is, alone or in a session.
type windowRun struct {
	flags   *worldFlags
	content content
	coop    *coopFlags // nil in solo play

	saves     store.Store
	disk      *slowDisk
	peerSetup *peerSetup
	party     *party.Party
}

// run plays until the window closes. The profile is opened only once there is a window.
func (s *windowRun) run(cmd *cobra.Command) error {
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("DISPLAY") == "" {
		return window.ErrNoDisplay
	}
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	err := window.Run(func() (window.Options, error) { return s.open(ctx, cmd) })
	if s.party != nil {
		s.disk.slow.Store(false)
		if errClose := s.party.Close(); !errors.Is(err, errClose) {
			err = errors.Join(err, warnIfCutOff(cmd, errClose))
		}
		s.party.Abandon()
	}
	if s.peerSetup != nil {
		err = errors.Join(s.peerSetup.addAdvice(err), s.peerSetup.close())
	} else if s.saves != nil {
		err = withProfilePath(s.saves, err)
	}
	if s.saves != nil {
		err = errors.Join(err, s.saves.Close())
	}
	return err
}

func (s *windowRun) open(ctx context.Context, cmd *cobra.Command) (o window.Options, err error) {
	c, options := s.content, party.Options{Name: "Wanderer"}
	if s.coop == nil {
		if s.saves, err = s.flags.openProfile(ctx, c); err == nil {
			options.Identity, err = loadIdentity(s.saves, false)
		}
	} else if s.peerSetup, err = s.coop.open(cmd, c); err == nil {
		s.saves, options = s.peerSetup.saves, party.Options{Identity: s.peerSetup.identity, Name: s.coop.name, Network: &s.peerSetup.Network}
	}
	if err != nil {
		return o, err
	}
	warnOfDamage(cmd, s.saves)
	s.disk = &slowDisk{Store: s.saves}
	options.Config = c.config
	options.Config.Store = keepingFence(s.saves, s.disk)
	if s.party, err = party.Open(ctx, options); err != nil {
		return o, err
	}
	o = window.Options{Party: s.party, Demo: c.demo, Title: c.info.Title, Store: s.saves, SlowDisk: s.disk.slow.Store, Quit: ctx.Done()}
	if s.peerSetup != nil {
		o.Title, o.Invitation = o.Title+" – "+s.coop.name, s.peerSetup.invitation()
		if s.peerSetup.internet != nil {
			o.Trouble = s.peerSetup.internet.Err
		}
		s.peerSetup.announce(cmd)
	} else if c.file != nil {
		o.Reload = watch(ctx, *s.flags, c)
	}
	return o, nil
}

func warnOfDamage(cmd *cobra.Command, saves store.Store) {
	if damage := damageOf(saves); damage != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", plain.Text(damage.Error()))
	}
}

// slowDisk is a Store with a switch that makes it slow enough to watch.
type slowDisk struct {
	store.Store
	slow atomic.Bool
}

func (d *slowDisk) Read(ctx context.Context, keys []string) ([]store.Entry, error) {
	d.sleep(ctx, 120*time.Millisecond)
	return d.Store.Read(ctx, keys)
}

func (d *slowDisk) Commit(ctx context.Context, writes []store.Write) error {
	d.sleep(ctx, time.Second)
	return d.Store.Commit(ctx, writes)
}

func (d *slowDisk) sleep(ctx context.Context, delay time.Duration) {
	if d.slow.Load() {
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
	}
}
