package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/swarm"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/world/coop/dedicated"
)

type swarmFlags struct {
	worldFlags
	swarm.Options
	json bool
}

func newSwarm() *cobra.Command {
	var f swarmFlags
	cmd := &cobra.Command{
		Use:   "swarm ADDR --code CODE --players N",
		Short: "Join a host with many light bots, and measure how long it keeps them waiting",
		Long: `Swarm joins bots that roam in pairs and trade, and reports the latency of grants,
commits and actions. They are real players, and what they do is saved: aim them
at a copy of a world that matters.`,
		Example: "  explorer swarm 127.0.0.1:7420 --code our-long-secret --players 50 --for 1m",
		Args:    cobra.ExactArgs(1),
		RunE:    f.run,
	}
	f.register(cmd)
	_ = cmd.Flags().MarkHidden("profile") // it exists
	cmd.Flags().StringVar(&f.Session.Code, "code", "", "the session's secret `CODE` (default: $"+codeVariable+")")
	cmd.Flags().IntVar(&f.Players, "players", 16, "the number `N` of bots")
	cmd.Flags().DurationVar(&f.For, "for", 30*time.Second, "how long to measure once all have joined, a time `D`")
	cmd.Flags().Float64Var(&f.Spread, "spread", 20_000, "about how far apart the pairs are, in `UNITS`; at 0 all are in one place")
	cmd.Flags().StringVar(&f.Name, "name", "bot", "the `NAME` that the bots' numbers follow; swarms that run at once need different ones")
	cmd.Flags().BoolVar(&f.json, "json", false, "report as one JSON object")
	return cmd
}

func (f *swarmFlags) check() error {
	switch {
	case f.Session.Code == "":
		return errors.New("--code is needed: every player of a session gives the same one")
	case f.profile != "":
		return errors.New("bots keep no --profile")
	case f.Players < 1 || f.Players > dedicated.MaxPlayers:
		return fmt.Errorf("--players is %d, and must be from 1 to %d", f.Players, dedicated.MaxPlayers)
	case f.For <= 0:
		return fmt.Errorf("--for is %v, and must be more than 0", f.For)
	case math.IsNaN(f.Spread) || f.Spread < 0 || f.Spread > 1e9:
		return fmt.Errorf("--spread is %g, and must be from 0 to 1e9", f.Spread)
	}
	return nil
}

func (f *swarmFlags) run(cmd *cobra.Command, args []string) (err error) {
	f.Session.Code, f.Session.Session = cmp.Or(f.Session.Code, os.Getenv(codeVariable)), game
	if err := f.check(); err != nil {
		return err
	}
	if f.Addrs, _, err = hostAddrs(args[0]); err != nil {
		return err
	}
	c, err := f.openContent(cmd.Context())
	if err != nil {
		return err
	}
	f.Config = c.config
	f.Dial = func() transport.Transport { return quic.NewClient() }
	f.Joined = func() { fmt.Fprintf(cmd.ErrOrStderr(), "All %d have joined; measuring for %v\n", f.Players, f.For) }
	report, err := swarm.Run(cmd.Context(), f.Options)
	switch {
	case err != nil:
		return err
	case report.Players == 0:
		return errors.New("stopped before all the bots had joined")
	case f.json:
		return writeJSON(cmd.OutOrStdout(), report)
	}
	return writeSwarm(cmd.OutOrStdout(), report)
}

func writeSwarm(out io.Writer, r swarm.Report) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, "%d players for %.0f s, at %.0f frames a second\n", r.Players, r.Seconds, r.FrameRate)
	table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "\tcount\tmedian\t99%\tslowest\t")
	row := func(name string, l swarm.Latency) {
		fmt.Fprintf(table, "%s\t%d\t%d ms\t%d ms\t%d ms\t\n", name, l.Count, l.P50, l.P99, l.Max)
	}
	row("grants", r.Grants)
	row("commits", r.Commits)
	row("actions", r.Actions)
	_ = table.Flush() // to memory
	fmt.Fprintf(&b, "%d failed actions, %d rejoins; the longest time between two commits was %d ms\n", r.FailedActions, r.Rejoins, r.LongestUnsavedMs)
	if r.FrameRate < 50 {
		fmt.Fprintln(&b, "warning: this machine is too slow for so many bots, and adds to these times")
	}
	_, err := b.WriteTo(out)
	return err
}
