package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/postgres"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
	"github.com/hinterland/hinterland/world/coop/dedicated"
	"github.com/hinterland/hinterland/world/coop/dedicated/metrics"
)

// codeVariable gives --code where other users of the machine cannot see it.
const codeVariable = "HINTERLAND_CODE"

// serverFlags are those of a dedicated host.
type serverFlags struct {
	standby                  bool
	advertise, metrics, bans string
	maxPlayers               int
	logJSON                  bool
}

func (f *serverFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&f.standby, "standby", false, "with --headless and a postgres:// profile, wait while the world has a host, and then take over")
	flags.StringVar(&f.advertise, "advertise", "", "with --standby, the `ADDR` at which guests reach this host (default: --listen)")
	flags.StringVar(&f.metrics, "metrics", "", "with --headless, serve /metrics, /healthz and /readyz at the TCP address `ADDR`")
	flags.StringVar(&f.bans, "bans", "", "with --headless, a `FILE` of the IDs that may not play, one on each line")
	flags.IntVar(&f.maxPlayers, "max-players", 63, "with --headless, admit at most `N` players")
	flags.BoolVar(&f.logJSON, "log-json", false, "with --headless, log as JSON")
}

// checkServer is called once the code has been chosen.
func (f *coopFlags) checkServer(cmd *cobra.Command) error {
	for _, name := range []string{"standby", "advertise", "metrics", "bans", "max-players", "log-json"} {
		if cmd.Flags().Changed(name) && !f.headless {
			return fmt.Errorf("--%s is for a dedicated host, and needs --headless", name)
		}
	}
	s := &f.server
	switch {
	case s.maxPlayers < 1 || s.maxPlayers > dedicated.MaxPlayers:
		return fmt.Errorf("--max-players is %d, and must be from 1 to %d", s.maxPlayers, dedicated.MaxPlayers)
	case s.standby && !postgres.IsURL(f.profile):
		return errors.New("--standby needs a --profile that begins with postgres://, since only one machine can reach a file")
	case s.standby && f.madeCode:
		return fmt.Errorf("--standby needs the host's --code, or $%s", codeVariable)
	case s.advertise != "" && !s.standby:
		return errors.New("--advertise needs --standby")
	}
	if host, port, err := net.SplitHostPort(s.advertise); s.advertise != "" && (err != nil || host == "" || port == "" || len(s.advertise) > 256) {
		return errors.New("--advertise should look like game2.example.com:7420")
	}
	return nil
}

// serve is a dedicated host.
func (f *coopFlags) serve(cmd *cobra.Command, c content) (err error) {
	l, err := f.listenForPeers(cmd)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(l.addAdvice(err), l.close()) }()
	if f.via != "" {
		if err := l.meetBeforeServing(cmd.Context(), c); err != nil {
			return err
		}
	}
	cfg := dedicated.Config{World: c.config, Coop: l.Options, Players: f.server.maxPlayers, BanFile: f.server.bans}
	cfg.Ready = func() { l.announce(cmd) }
	cfg.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	if f.server.logJSON {
		cfg.Log = slog.New(slog.NewJSONHandler(cmd.ErrOrStderr(), nil))
	}
	cfg.Prepare = func(ctx context.Context, w *world.Config, o *coop.Options) error {
		if damage := damageOf(w.Store); damage != nil {
			cfg.Log.Warn("the profile is damaged", "err", damage)
		}
		return l.prepare(ctx, w, o)
	}
	addr := f.server.advertise
	if f.server.standby {
		addr = cmp.Or(addr, l.Options.Session.Transport.Addr())
	}
	if at, err := netip.ParseAddrPort(addr); f.server.standby && err == nil && at.Addr().IsUnspecified() {
		return errors.New("a standby that listens on every interface needs --advertise, to tell guests where it is")
	}
	cfg.Open = func(ctx context.Context, report func(error)) (saves store.Store, err error) {
		if f.server.standby {
			saves, err = postgres.OpenStandby(ctx, f.profile, addr, report)
		} else {
			saves, err = f.openProfile(ctx, c)
		}
		if errors.Is(err, store.ErrLocked) && postgres.IsURL(f.profile) {
			return nil, fmt.Errorf("%w; add --standby to wait for it", err)
		}
		return saves, err
	}
	if f.server.metrics != "" {
		monitor, err := metrics.Listen(f.server.metrics)
		if err != nil {
			return fmt.Errorf("%w; choose another --metrics", err)
		}
		defer monitor.Close()
		cfg.Monitor = monitor
		cfg.Log.Info("serving metrics", "url", "http://"+monitor.Addr()+"/metrics")
	}
	return dedicated.Run(cmd.Context(), cfg)
}

// prepare gives a profile its relics. A file is also recorded as its host's own, while
// a world in a database stays that of whoever began it, who can join with their key.
func (l *peerSetup) prepare(ctx context.Context, cfg *world.Config, o *coop.Options) (err error) {
	if err := l.use(ctx, cfg.Store); err != nil {
		return err
	}
	*o = l.Options
	if _, shared := cfg.Store.(store.Fenced); !shared {
		_, err = l.identify(ctx, *cfg)
	}
	if err == nil {
		err = tour.SeedRelics(ctx, *cfg)
	}
	return withProfilePath(cfg.Store, err)
}
