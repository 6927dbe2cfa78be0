package main

import (
	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
)

func newScan() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "scan FILE",
		Short: "Read a whole LDtk or Tiled world as a game would, and count what is in it",
		Example: `  explorer scan island.ldtk
  explorer scan maps/overworld.world --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := mapscan.Open(args[0])
			if err != nil {
				return err
			}
			report, err := mapscan.Scan(cmd.Context(), m)
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), report)
			}
			return report.WriteText(cmd.OutOrStdout())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "report as one JSON object")
	return cmd
}
