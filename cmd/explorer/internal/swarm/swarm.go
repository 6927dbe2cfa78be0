// Package swarm loads a host with many light bots, and measures how long it keeps them waiting.
package swarm

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// joinAtOnce is small, since each bot spends 32 MiB and a tenth of a second on the join code.
const joinAtOnce = 4

// Options describe a swarm.
type Options struct {
	Plan
	Players int
	// For is how long to measure, once all have joined.
	For    time.Duration
	Config world.Config
	// Addrs are the host's, and then any standbys'.
	Addrs []string
	// Session needs no Transport, Key or Name.
	Session session.Config
	// Dial returns a Transport for one bot.
	Dial func() transport.Transport
	// Joined is called once all have.
	Joined func()
}

// Run plays until the time is up or ctx ends. It fails if any bot does.
func Run(ctx context.Context, o Options) (Report, error) {
	playing, stop := context.WithCancel(ctx)
	defer stop()
	bots, playing := errgroup.WithContext(playing)
	tally, joining := new(Tally), make(chan struct{}, joinAtOnce)
	for n := 0; n < o.Players && playing.Err() == nil; n++ {
		joining <- struct{}{}
		bots.Go(func() error {
			if err := o.play(playing, n, tally, sync.OnceFunc(func() { <-joining })); err != nil && playing.Err() == nil {
				return fmt.Errorf("%s: %w", o.PlayerName(n), err)
			}
			return nil
		})
	}
	for range joinAtOnce {
		joining <- struct{}{}
	}
	if playing.Err() == nil {
		tally.Start(time.Now())
		o.Joined()
	}
	select {
	case <-time.After(o.For):
	case <-playing.Done():
	}
	report := tally.Report(o.Players, time.Now())
	stop()
	return report, bots.Wait()
}

func (o *Options) play(ctx context.Context, n int, tally *Tally, joined func()) error {
	defer joined()
	options := coop.Options{Session: o.Session, Standbys: o.Addrs[1:], OnTiming: tally.OnTiming}
	s := &options.Session
	s.Transport, s.Name = o.Dial(), o.PlayerName(n)
	defer s.Transport.Close()
	s.Key = session.KeyFrom(sha256.Sum256([]byte(s.Name + " " + s.Code))) // the same on each run, so that it can be banned
	options.Wait = func() error {
		time.Sleep(time.Second / 120)
		return ctx.Err()
	}
	peer, err := coop.Join(o.Addrs[0], options)
	if err != nil {
		return err
	}
	cfg := Light(o.Config)
	cfg.Coop = peer.Coop()
	w, err := world.Open(cfg)
	if err != nil {
		return err
	}
	defer w.Abandon()
	bot, err := NewBot(ctx, w, o.Plan, n, tally, time.Now)
	if err != nil {
		return err
	}
	epochs := peer.Stats().Epochs
	for ticks := time.Tick(time.Second / 60); ctx.Err() == nil; <-ticks {
		if err := w.Update(); err != nil {
			return err
		}
		bot.Step()
		if bot.me.Ready() {
			joined()
		}
		for ; epochs < peer.Stats().Epochs; epochs++ {
			tally.rejoined()
		}
	}
	return nil
}
