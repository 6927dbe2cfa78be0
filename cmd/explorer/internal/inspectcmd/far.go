package inspectcmd

import (
	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/worlditem"
)

func (t *tool) journeys() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "journeys",
		Short: "List the items that are on journeys",
		Long:  "List the items that are on journeys, and where each is at the profile's tick. With --json, each is a line.",
	}, reading(func(j *job, p *inspect.Profile) error {
		if !j.json {
			j.row("ID", "KIND", "AT", "BOUND FOR", "SPEED", "ARRIVES AT TICK", "GROUP")
		}
		return p.EachTraveller(j.ctx, func(t inspect.Traveller) error {
			if j.json {
				return j.encode(t)
			}
			j.row(t.Item, t.Kind, worlditem.Pos{Space: t.Space, X: t.X, Y: t.Y}, worlditem.Pos{X: t.ToX, Y: t.ToY}, t.Speed, t.Arrives, t.Group)
			return nil
		})
	}))
}

func (t *tool) wakes() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "wakes",
		Short: "List the timers that fire though their items are not loaded",
		Long:  "List the timers that fire though their items are not loaded, earliest first. With --json, each is a line.",
	}, reading(func(j *job, p *inspect.Profile) error {
		wakes, err := p.Wakes(j.ctx)
		if !j.json && err == nil {
			j.row("DUE AT TICK", "ID", "NAME", "SCRIPT", "TIMER", "GROUP", "HOLDER")
		}
		for i := 0; i < len(wakes) && err == nil; i++ {
			if w := wakes[i]; j.json {
				err = j.encode(w)
			} else {
				j.row(w.Due, w.Item, w.Name, w.Script, w.Timer, w.Group, idOrNothing(w.Holder))
			}
		}
		return err
	}))
}
