package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// runHeadless is a guest that tours.
func (f *coopFlags) runHeadless(cmd *cobra.Command, c content) (err error) {
	ctx := cmd.Context()
	l, err := f.open(cmd, c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(l.addAdvice(err), l.close(), l.saves.Close()) }()
	warnOfDamage(cmd, l.saves)
	c.config.Store = l.saves
	player, err := l.identify(ctx, c.config)
	if err != nil {
		return withProfilePath(l.saves, err)
	}
	peer, err := l.connect(ctx)
	if err != nil {
		return err
	}
	l.announce(cmd)
	c.config.Coop = peer.Coop()
	options := tour.Options{Config: c.config, Demo: c.demo, Stops: f.stops, Seed: f.seed}
	if l.internet != nil {
		options.EachTick = narrate(cmd.ErrOrStderr(), peer)
	}
	report, err := tour.Visit(ctx, options, player)
	if err != nil {
		return err
	}
	return f.writeReport(cmd.OutOrStdout(), report)
}

// identify finds the player's ID in this peer's own profile. A host records that the profile is its own.
func (l *peerSetup) identify(ctx context.Context, cfg world.Config) (player string, err error) {
	w, err := world.Open(cfg)
	if err != nil {
		return "", err
	}
	defer w.Abandon()
	if l.flags.role != hosting {
		return l.identity.Player(w, false), nil
	}
	return "", errors.Join(l.identity.Claim(w), w.Flush(ctx))
}

// connect makes a peer whose first wait for a host ends with ctx. Later waits are for saves, and outlast it.
func (l *peerSetup) connect(ctx context.Context) (peer *coop.Peer, err error) {
	o := l.Options
	o.Wait = func() error {
		time.Sleep(time.Millisecond)
		if peer.Stats().Epochs == 0 {
			return ctx.Err()
		}
		return nil
	}
	return l.Connect(o)
}
