// Command explorer opens a window on a streaming world, tours one with no
// window, scans map files, finds paths through them and inspects saved profiles.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspectcmd"
	"github.com/hinterland/hinterland/internal/plain"
)

// game names the explorer's folder among the OS's saves.
const game = "hinterland"

// version is set by the release script.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	err := newRoot().ExecuteContext(ctx)
	if err != nil {
		fmt.Fprintln(os.Stderr, "explorer:", plain.Lines(withoutPasswords(err.Error())))
	}
	os.Exit(inspectcmd.ExitCode(err))
}

func newRoot() *cobra.Command {
	var flags worldFlags
	root := &cobra.Command{
		Use:   "explorer",
		Short: "Walk and fast-travel through a streaming world, and watch it load and save",
		Example: `  explorer                              # the demo world, where you left it
  explorer --seed 7                     # another land, with a save of its own
  explorer --world island.ldtk          # an LDtk project, or a Tiled map or world
  explorer --profile ./scratch.db       # keep the save in a file of your choosing
  explorer tour --stops 50 --json       # play with no window, and check the engine
  explorer host                         # let others join this world`,
		Version:       buildVersion(),
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return play(cmd, &flags) },
	}
	flags.register(root)
	root.AddCommand(newTour(), newHost(), newJoin(), newPair(), newSwarm(), newWeb(), newRendezvous(), newScan(), newPath(), inspectcmd.New(game))
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
