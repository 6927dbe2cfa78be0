package main

import (
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/mappath"
	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/world"
)

func newPath() *cobra.Command {
	var (
		query          mappath.Query
		space, picture string
		asJSON         bool
	)
	cmd := &cobra.Command{
		Use:   "path FILE --from X,Y --to X,Y",
		Short: "Find a way for a point through an LDtk or Tiled world",
		Example: `  explorer path island.ldtk --from 40,120 --to 900,300 --solid Collisions --png way.png
  explorer path maps/overworld.world --from=-200,16 --to 640,480 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("space") {
				query.Space = &space
			}
			result, err := findPath(cmd.Context(), args[0], query, picture)
			switch {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), result)
			}
			for _, warning := range result.Warnings {
				fmt.Fprintln(cmd.ErrOrStderr(), "warning:", plain.Lines(warning))
			}
			return writePath(cmd.OutOrStdout(), result)
		},
	}
	flags := cmd.Flags()
	flags.Var((*pointFlag)(&query.From), "from", "start at this point, in the map's pixels")
	flags.Var((*pointFlag)(&query.To), "to", "end at this point")
	flags.StringArrayVar(&query.Solid, "solid", nil, "only this `LAYER` is solid, or LAYER=VALUE, or a kind of object; may be repeated (default: guess from names and collision shapes)")
	flags.StringVar(&space, "space", "", "search the space of this `NAME`, in a project with several worlds or floors")
	flags.StringVar(&picture, "png", "", "draw the solids and the way into the file `OUT`")
	flags.BoolVar(&asJSON, "json", false, "report as one JSON object")
	_, _ = cmd.MarkFlagRequired("from"), cmd.MarkFlagRequired("to") // both exist
	return cmd
}

func findPath(ctx context.Context, file string, query mappath.Query, pictureFile string) (result mappath.Result, err error) {
	m, err := mapscan.Open(file)
	if err != nil {
		return result, err
	}
	finder, err := mappath.Open(ctx, m, query)
	if err != nil {
		return result, err
	}
	defer finder.Close()
	if result, err = finder.Find(ctx); err != nil || pictureFile == "" {
		return result, err
	}
	picture, err := finder.Draw(ctx, result)
	if err != nil {
		return result, err
	}
	out, err := os.Create(pictureFile)
	if err != nil {
		return result, err
	}
	return result, errors.Join(png.Encode(out, picture), out.Close())
}

func writePath(out io.Writer, r mappath.Result) error {
	var text strings.Builder
	if r.Found {
		fmt.Fprintf(&text, "A way of length %.1f, through %d points:\n", r.Length, len(r.Points))
	} else {
		fmt.Fprintf(&text, "There is no way: %s.\n", r.Reason)
	}
	for _, p := range r.Points {
		fmt.Fprintf(&text, "  %s\n", &pointFlag{X: p[0], Y: p[1]})
	}
	_, err := io.WriteString(out, text.String())
	return err
}

// pointFlag is a flag of the form X,Y.
type pointFlag world.Vec

func (*pointFlag) Type() string { return "X,Y" }

func (p *pointFlag) String() string {
	return strconv.FormatFloat(p.X, 'f', -1, 64) + "," + strconv.FormatFloat(p.Y, 'f', -1, 64)
}

func (p *pointFlag) Set(text string) error {
	xs, ys, _ := strings.Cut(text, ",")
	x, errX := strconv.ParseFloat(strings.TrimSpace(xs), 64)
	y, errY := strconv.ParseFloat(strings.TrimSpace(ys), 64)
	if errX != nil || errY != nil {
		return errors.New("it is not two numbers with a comma between them")
	}
	*p = pointFlag{X: x, Y: y}
	return world.Pos{X: x, Y: y}.Check()
}
