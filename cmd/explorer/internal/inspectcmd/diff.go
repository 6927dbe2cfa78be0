package inspectcmd

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
)

func (t *tool) diff() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "diff [OLD] NEW",
		Short: "Compare two profiles item by item",
		Long: `Compare two profiles item by item, and exit with 1 if they differ. OLD defaults
to --profile. With --json, each difference is a line.`,
		Example: "  explorer inspect diff before.profile after.profile",
		Args:    cobra.RangeArgs(1, 2),
	}, func(j *job) (err error) {
		paths := []string{j.path}
		for _, arg := range j.args {
			path, err := j.resolve(arg)
			if err != nil {
				return err
			}
			paths = append(paths, path)
		}
		paths = paths[len(paths)-2:]
		return j.readAt(paths[0], func(from *inspect.Profile) error {
			return j.readAt(paths[1], func(to *inspect.Profile) error {
				differences := 0
				err := inspect.Diff(j.ctx, from, to, func(c inspect.Change) error {
					differences++
					return j.printChange(c)
				})
				if err == nil && differences > 0 {
					return exitf(ExitNo, "the profiles have %s", counted(differences, "difference"))
				}
				return err
			})
		})
	})
}

func (j *job) printChange(c inspect.Change) error {
	if j.json {
		return j.encode(c)
	}
	what := strings.TrimSpace(c.Type + " " + c.Subject)
	if c.Kind != "" {
		what += fmt.Sprintf(": %s %s in %s", c.Kind, c.Name, c.Group)
	}
	j.printf("%s %s", map[string]string{"added": "+", "removed": "-", "changed": "~"}[c.Change], what)
	for _, f := range c.Fields {
		j.printf("    %s: %s -> %s", f.Path, orNothing(f.Old), orNothing(f.New))
	}
	return nil
}

func orNothing(value json.RawMessage) string {
	if len(value) == 0 {
		return "nothing"
	}
	return string(value)
}
