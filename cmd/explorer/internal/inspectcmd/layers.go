package inspectcmd

import (
	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
)

func (t *tool) layers() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "layers",
		Short: "List the content layers that are on, or that something saved depends on",
	}, reading(func(j *job, p *inspect.Profile) error {
		layers, err := p.ContentLayers(j.ctx)
		if err != nil {
			return err
		}
		return j.report(layers, func() {
			j.row("LAYER", "STATE", "SINCE TICK", "ITEMS", "TILE EDITS")
			for _, l := range layers {
				if l.On {
					j.row(l.Name, "on", l.Since, l.Items, l.TileEdits)
				} else {
					j.row(l.Name, "off", "", l.Items, l.TileEdits)
				}
			}
		})
	}))
}
