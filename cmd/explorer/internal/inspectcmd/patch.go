package inspectcmd

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
	"github.com/hinterland/hinterland/world"
)

func (t *tool) patch() *cobra.Command {
	var file string
	var layers, tilesets, spaces []string
	cmd := t.command(&cobra.Command{
		Use:   "patch --world FILE",
		Short: "Show what a new version of a map would do to a profile",
		Long: `Show what a new version of a map would do to a profile, and change nothing.

A line that starts with "!" is of something that is kept, although the map has
no place for it. The game's own kinds are not known here, so what follows from
changes to them is not shown.`,
		Example: `  explorer inspect patch --profile slot1 --world island.ldtk
  explorer inspect patch --world town.world --rename-layer Walls=Buildings --json`,
	}, func(j *job) (err error) {
		var cfg world.Config
		former := &cfg.FormerNames
		former.Layers = formerNames(layers, &err)
		former.Tilesets = formerNames(tilesets, &err)
		former.Spaces = formerNames(spaces, &err)
		if err != nil {
			return err
		}
		if cfg.Source, err = mapscan.Open(file); err != nil {
			return err
		}
		return j.previewPatch(cfg)
	})
	cmd.Flags().StringVar(&file, "world", "", "the new version: an LDtk or Tiled `FILE`")
	cmd.Flags().StringArrayVar(&layers, "rename-layer", nil, "a tile layer's former and present names, as `OLD=NEW`")
	cmd.Flags().StringArrayVar(&tilesets, "rename-tileset", nil, "a tileset's former and present names, as `OLD=NEW`")
	cmd.Flags().StringArrayVar(&spaces, "rename-space", nil, "a space's former and present names, as `OLD=NEW`")
	_ = cmd.MarkFlagRequired("world") // it exists
	return cmd
}

func formerNames(pairs []string, err *error) map[string][]string {
	names := make(map[string][]string)
	for _, pair := range pairs {
		from, to, ok := strings.Cut(pair, "=")
		if !ok {
			*err = fmt.Errorf("the rename %.80q is not of the form OLD=NEW", pair)
		}
		names[to] = append(names[to], from)
	}
	return names
}

func (j *job) previewPatch(cfg world.Config) error {
	s, err := j.snapshot(j.path)
	if err != nil {
		return err
	}
	defer s.Close()
	cfg.Store = s
	notes, err := world.PreviewPatch(j.ctx, cfg)
	if err != nil {
		return fmt.Errorf("%s: %w", j.path, err)
	}
	report := struct {
		Changes  []world.PatchNote `json:"changes"`
		Unplaced int               `json:"unplaced"`
	}{Changes: append([]world.PatchNote{}, notes...)}
	for _, n := range notes {
		if n.Unplaced {
			report.Unplaced += n.Items + n.TileEdits + n.Actions
		}
	}
	return j.report(report, func() {
		for _, n := range notes {
			j.printf("%s %v", map[bool]string{false: "~", true: "!"}[n.Unplaced], n)
		}
		if len(notes) == 0 {
			j.printf("Nothing that is saved would change.")
		}
	})
}
