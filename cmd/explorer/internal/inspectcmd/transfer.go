package inspectcmd

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/store/bolt"
)

func (t *tool) export() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "export",
		Short: "Write the whole profile as JSON Lines",
		Long: `Write the whole profile as JSON Lines on standard output. Every saved item has
exactly one line, with the keys id, kind and group. All other lines have a type instead.`,
		Example: "  explorer inspect export --profile slot1 > slot1.jsonl",
	}, reading(func(j *job, p *inspect.Profile) error { return p.Export(j.ctx, j.out) }))
}

func (t *tool) importing() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "import [FILE]",
		Short: "Build a profile from an export",
		Long: `Build a profile from an export, which comes from standard input if FILE is - or
absent. A profile that is there already is kept as a backup. After a mistake,
whose line is named, nothing has changed.`,
		Example: "  explorer inspect import --profile slot2 slot1.jsonl",
		Args:    cobra.MaximumNArgs(1),
	}, func(j *job) error {
		in, name := j.cmd.InOrStdin(), "standard input"
		if len(j.args) > 0 && j.args[0] != "-" {
			f, err := os.Open(j.args[0])
			if err != nil {
				return err
			}
			defer f.Close()
			in, name = f, j.args[0]
		}
		var items int
		kept, err := j.replace(func(s *bolt.Store) (err error) {
			p := inspect.New(s)
			p.Progress = j.meter.count("importing")
			if items, err = p.Import(j.ctx, in); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			return nil
		})
		switch {
		case err != nil:
			return err
		case j.json:
			return j.encode(struct {
				written
				Items int `json:"items"`
			}{j.written(kept), items})
		}
		j.printf("Imported %s into %s.", counted(items, "item"), j.path)
		j.printKept(kept)
		return nil
	})
}
