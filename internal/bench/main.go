// Command bench measures the engine through its public API, beside baselines:
//
//	go run ./internal/bench store|stream|net|coop|nav|far|limits [--json] [--quick] [--large]
//
// docs/performance.md describes the workloads.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime/pprof"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/internal/bench/coopsuite"
	"github.com/hinterland/hinterland/internal/bench/farsuite"
	"github.com/hinterland/hinterland/internal/bench/limitsuite"
	"github.com/hinterland/hinterland/internal/bench/measure"
	"github.com/hinterland/hinterland/internal/bench/navsuite"
	"github.com/hinterland/hinterland/internal/bench/netsuite"
	"github.com/hinterland/hinterland/internal/bench/storesuite"
	"github.com/hinterland/hinterland/internal/bench/streamsuite"
)

func main() {
	suites := map[string]func(measure.Options) ([]measure.Figure, error){
		"store": storesuite.Run, "stream": streamsuite.Run, "net": netsuite.Run, "coop": coopsuite.Run, "nav": navsuite.Run, "far": farsuite.Run, "limits": limitsuite.Run,
	}
	var (
		options    measure.Options
		asJSON     bool
		cpuProfile string
	)
	cmd := &cobra.Command{
		Use:          "bench store|stream|net|coop|nav|far|limits",
		Short:        "Measure the engine beside its baselines",
		ValidArgs:    slices.Sorted(maps.Keys(suites)),
		Args:         cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cpuProfile != "" {
				f, err := os.Create(cpuProfile)
				if err != nil {
					return err
				}
				defer f.Close()
				if err := pprof.StartCPUProfile(f); err != nil {
					return err
				}
				defer pprof.StopCPUProfile()
			}
			dir, err := os.MkdirTemp("", "hinterland-bench-")
			if err != nil {
				return err
			}
			defer os.RemoveAll(dir)
			options.Dir = dir
			options.Progress = func(phase string) { fmt.Fprintln(cmd.ErrOrStderr(), phase) }
			figures, err := suites[args[0]](options)
			if err != nil {
				return err
			}
			return write(cmd.OutOrStdout(), figures, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&options.Quick, "quick", false, "run a small workload, only to see that the suite works")
	cmd.Flags().BoolVar(&options.Large, "large", false, "store: also merge and import 3,000,000 items, which takes minutes")
	cmd.Flags().StringVar(&options.Plot, "plot", "", "stream: draw the cost of each frame of fast travel into an SVG `FILE`")
	cmd.Flags().StringVar(&options.Grids, "grids", "", "nav: read the `PATH` of a .map file with its .map.scen, or of a folder of them")
	cmd.Flags().StringVar(&cpuProfile, "cpuprofile", "", "write a CPU profile to `FILE`")
	if cmd.Execute() != nil {
		os.Exit(1)
	}
}

func write(out io.Writer, figures []measure.Figure, asJSON bool) error {
	if asJSON {
		values := make(map[string]float64)
		for _, f := range figures {
			values[f.Key] = f.Value
		}
		return json.NewEncoder(out).Encode(values)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, f := range figures {
		format := "%s\t%.3g\t%s\n"
		if f.Value >= 1000 {
			format = "%s\t%.0f\t%s\n"
		}
		fmt.Fprintf(table, format, f.Key, f.Value, f.Target)
	}
	return table.Flush()
}
