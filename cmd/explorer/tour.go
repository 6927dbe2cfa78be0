package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspectcmd"
	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/internal/plain"
)

type tourFlags struct {
	worldFlags
	stops int
	png   string
	json  bool
	party tour.Party
}

func newTour() *cobra.Command {
	var flags tourFlags
	cmd := &cobra.Command{
		Use:   "tour",
		Short: "Play with no window, as fast as possible, checking the engine all the way",
		Long: `Tour travels between places, turns back in mid-unload, enters houses and carries
relics about, saving several times a second. A profile is given 500 relics once,
and must always hold exactly those. The exit code is 1 if a check fails.`,
		Example: `  explorer tour --stops 50 --json
  explorer tour --profile ./tour.db --png route.png
  explorer tour --world island.ldtk
  explorer tour --players 4 --latency 100ms --loss 0.1 --crashes`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.run(cmd) },
	}
	flags.register(cmd)
	cmd.Flags().IntVar(&flags.stops, "stops", 20, "the number `N` of places to visit")
	cmd.Flags().StringVar(&flags.png, "png", "", "draw the route and what is loaded into `FILE`")
	cmd.Flags().BoolVar(&flags.json, "json", false, "report as one JSON object")
	cmd.Flags().IntVar(&flags.party.Players, "players", 1, "the number `N` of players, who meet, part and trade on a simulated network")
	cmd.Flags().DurationVar(&flags.party.Latency, "latency", 0, "that network's round trip, a time `D` such as 100ms")
	cmd.Flags().Float64Var(&flags.party.Loss, "loss", 0, "the chance `P` that it loses a packet")
	cmd.Flags().BoolVar(&flags.party.Crashes, "crashes", false, "crash players now and then, the host too")
	return cmd
}

func (f *tourFlags) check() error {
	switch p := f.party; {
	case f.stops < 0:
		return fmt.Errorf("--stops is %d, and cannot be negative", f.stops)
	case p.Players < 1 || p.Players > tour.MaxPlayers:
		return fmt.Errorf("--players is %d, and must be from 1 to %d", p.Players, tour.MaxPlayers)
	case p.Latency < 0 || p.Latency > time.Second:
		return fmt.Errorf("--latency is %v, and must be from 0 to 1s", p.Latency)
	case !(p.Loss >= 0 && p.Loss <= 0.5):
		return fmt.Errorf("--loss is %g, and must be from 0 to 0.5", p.Loss)
	case p.Players == 1 && p != (tour.Party{Players: 1}):
		return errors.New("--latency, --loss and --crashes need --players of 2 or more")
	}
	if _, err := os.Stat(filepath.Dir(f.png)); err != nil {
		return fmt.Errorf("--png: %w", err)
	}
	return nil
}

func (f *tourFlags) run(cmd *cobra.Command) (err error) {
	if !cmd.Flags().Changed("players") {
		f.party.Players = 1
	}
	if err := f.check(); err != nil {
		return err
	}
	c, err := f.openContent(cmd.Context())
	if err != nil {
		return err
	}
	saves, err := f.openProfile(cmd.Context(), c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, saves.Close()) }()
	c.config.Store = saves

	options := tour.Options{Config: c.config, Demo: c.demo, Stops: f.stops, Seed: f.seed}
	finish := func() error { return nil }
	if term.IsTerminal(int(os.Stderr.Fd())) && f.stops > 0 {
		bar := progressbar.NewOptions(f.stops, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("touring"),
			progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true))
		options.Progress, finish = func(stops int) { _ = bar.Set(stops) }, bar.Finish // a bar that cannot be drawn stops nothing
	}
	var report *tour.Report
	if f.party.Players > 1 {
		report, err = tour.RunParty(cmd.Context(), options, f.party)
	} else {
		report, err = tour.Run(cmd.Context(), options)
	}
	_ = finish()
	if err != nil {
		return withProfilePath(saves, err)
	}
	return f.writeReport(cmd.OutOrStdout(), report)
}

func (f *tourFlags) writeReport(out io.Writer, r *tour.Report) error {
	write := writeTour
	if f.json {
		write = writeJSON
	}
	if err := write(out, r); err != nil {
		return err
	}
	if f.png != "" {
		var picture bytes.Buffer
		if err := errors.Join(r.WritePNG(&picture), os.WriteFile(f.png, picture.Bytes(), 0o666)); err != nil {
			return err
		}
	}
	if r.Violations > 0 {
		return &inspectcmd.ExitError{Code: inspectcmd.ExitNo, Err: fmt.Errorf("%d checks failed; the first: %s", r.Violations, r.Problems[0])}
	}
	return nil
}

func writeJSON[T any](out io.Writer, report T) error {
	e := json.NewEncoder(out)
	e.SetIndent("", "  ")
	return e.Encode(report)
}

func writeTour(out io.Writer, r *tour.Report) error {
	var b bytes.Buffer
	fmt.Fprintf(&b, "%d stops and %d houses in %d ticks (%.1f s)\n", r.Stops, r.HousesEntered, r.Ticks, r.Seconds)
	fmt.Fprintf(&b, "%d groups loaded and %d unloaded; %d unloads cancelled, %d unloaders merged\n",
		r.GroupsLoaded, r.GroupsUnloaded, r.UnloadsCancelled, r.UnloadersMerged)
	fmt.Fprintf(&b, "%d relics after %d moves and %d commits\n", r.Relics, r.RelicMoves, r.Commits)
	fmt.Fprintf(&b, "%d journeys finished and %d wakes fired\n", r.JourneysFinished, r.Wakes)
	if r.PartyReport != nil {
		fmt.Fprintf(&b, "%d players: %d handovers, %d transfers between owners, %d crashes, %d merges; bytes sent: %v\n",
			r.Players, r.Handovers, r.CrossOwnerTransfers, r.Crashes, r.Merges, r.BytesSent)
	}
	for _, text := range r.Warnings {
		fmt.Fprintln(&b, "warning:", plain.Text(text))
	}
	for _, text := range r.Problems {
		fmt.Fprintln(&b, "violation:", plain.Text(text))
	}
	fmt.Fprintf(&b, "%d violations\n", r.Violations)
	_, err := b.WriteTo(out)
	return err
}
