// Package dedicated runs a host that has no player of its own, with what its operator needs: logs, a clean
// stop, a cap on players, bans, and taking over as a standby. Package metrics adds figures and a health check.
// See docs/server.md.
package dedicated

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

// MaxPlayers is the most that one host can admit.
const MaxPlayers = session.MaxMembers - 1

// Config describes a host. It needs Open, and the Transport and Code of the Coop's Session.
type Config struct {
	// World is the game. Its Store and Coop are set by Run.
	World world.Config
	// Coop is how guests meet the host. Run sets the Session's MaxMembers, and by default its FanOut holds
	// everyone. If it has no Key and the store is a [store.Fenced], the key is the one that all its hosts share.
	Coop coop.Options

	// Open returns the profile, which Run closes. A standby blocks here, and meanwhile calls report every
	// second or so with what keeps it from taking over, or with nil. Open is called again if another host takes over.
	Open func(ctx context.Context, report func(error)) (store.Store, error)
	// Prepare, if set, is called once the store is open and before anyone can join. It may
	// play the world alone, and change the settings of the term that follows.
	Prepare func(context.Context, *world.Config, *coop.Options) error
	// Ready, if set, is called when guests can join.
	Ready func()
	// Frame, if set, is called after each Update, on the world's goroutine. An error stops the host.
	Frame func(*world.World) error

	// Players is how many it admits: 63 if zero, and at most MaxPlayers.
	Players int
	// BanFile, if set, names a file of the peers that may not play: an ID on each line, with comments from a #.
	// It is read again every second, and a player who is added to it is removed at once.
	BanFile string
	// Log defaults to slog.Default().
	Log *slog.Logger
	// Monitor, if set, is told how the host is doing.
	Monitor Monitor
}

// Monitor follows a host. Calls come one at a time, and must not block.
type Monitor interface {
	// Status is called a few times a second, unless the host is stuck.
	Status(Status)
	// Frame is told how long each Update took.
	Frame(time.Duration)
	// Served is told of each grant and commit that the host has answered.
	Served(coop.Timing)
}

// Status is how a host is doing.
type Status struct {
	// Hosting is set while guests can join.
	Hosting bool
	// Err is why it cannot save, or as a standby could not take over. It is nil if all is well.
	Err error
	// Standbys counts the hosts that wait to take over from this one.
	Players, MaxPlayers, Standbys int
	// Terms counts the times that it has begun to host, and SaveFailures those that its store has failed.
	Terms, SaveFailures int
	// Stats are those of the present term.
	coop.Stats
	// BytesSent and BytesReceived are likewise.
	BytesSent, BytesReceived uint64
}

// server is one call of Run.
type server struct {
	Config
	bans   *banList
	status Status
	// complaint is the last error that was logged as a lasting one.
	complaint string
}

// Run hosts until ctx ends, or the process gets SIGTERM or an interrupt. It then saves, says
// goodbye to the guests, frees the profile for a standby, and returns nil.
func Run(ctx context.Context, cfg Config) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	return run(ctx, cfg)
}

func run(ctx context.Context, cfg Config) error {
	cfg.Players, cfg.Log = cmp.Or(cfg.Players, 63), cmp.Or(cfg.Log, slog.Default())
	switch {
	case cfg.Open == nil:
		return errors.New("a dedicated host needs Open")
	case cfg.Players < 1 || cfg.Players > MaxPlayers:
		return fmt.Errorf("a host cannot admit %d players, only from 1 to %d", cfg.Players, MaxPlayers)
	}
	if _, err := coop.Host(cfg.Coop); err != nil { // now, and not when a standby is needed
		return err
	}
	bans, err := watchBans(cfg.BanFile, cfg.Log)
	if err != nil {
		return err
	}
	defer bans.close()
	s := &server{Config: cfg, bans: bans, status: Status{MaxPlayers: cfg.Players}}
	for {
		err := s.term(ctx)
		switch {
		case errors.Is(err, store.ErrFenced), errors.Is(err, errSteppedDown):
			s.Log.Error("no longer hosting", "err", err)
		case err != nil && (ctx.Err() == nil || !errors.Is(err, ctx.Err())):
			return err
		}
		if ctx.Err() != nil {
			s.Log.Info("stopped")
			return nil
		}
	}
}

// term opens the profile, and hosts for as long as it has it.
func (s *server) term(ctx context.Context) (err error) {
	saves, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, saves.Close()) }()
	t := &term{server: s, names: make(map[string]string)}
	t.fenced, _ = saves.(store.Fenced)
	if err := t.begin(ctx, saves); err != nil {
		return err
	}
	defer t.end()
	return t.run(ctx)
}

// open turns callers away while it waits, so that they soon try again.
func (s *server) open(ctx context.Context) (store.Store, error) {
	waiting := false
	return s.Open(ctx, func(err error) {
		if !waiting {
			waiting = true
			s.Log.Info("standing by", "addr", s.Coop.Session.Transport.Addr())
		}
		network := s.Coop.Session.Transport
		for _, e := range network.Poll(nil) {
			network.Disconnect(e.Link, "this host is standing by")
		}
		s.report(err)
	})
}

// report tells the Monitor, and logs an error that lasts only as it comes and goes.
func (s *server) report(err error) {
	switch {
	case err != nil && err.Error() != s.complaint:
		s.complaint = err.Error()
		s.Log.Error("the store is failing", "err", err)
	case err == nil && s.complaint != "":
		s.complaint = ""
		s.Log.Info("the store works again")
	}
	s.status.Err = err
	if s.Monitor != nil {
		s.Monitor.Status(s.status)
	}
}
