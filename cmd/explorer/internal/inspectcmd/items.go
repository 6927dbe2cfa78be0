package inspectcmd

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/worlditem"
)

// printItem writes a row of a table, or with --json the item's line of an export.
func (j *job) printItem(it *inspect.Item) error {
	if j.json {
		_, err := j.out.Write(append(it.AppendJSON(j.out.AvailableBuffer()), '\n'))
		return err
	}
	if j.rows == 0 {
		j.row("ID", "KIND", "NAME", "AT", "GROUP", "HOLDER")
	}
	j.row(it.ID, it.Kind, it.Name, it.At, it.Group, idOrNothing(it.Holder))
	return nil
}

func (t *tool) ls() *cobra.Command {
	return t.command(&cobra.Command{
		Use:     "ls [GROUP]",
		Short:   "List the saved groups, or the items of one",
		Example: "  explorer inspect ls\n  explorer inspect ls chunk//0/3,-1",
		Args:    cobra.MaximumNArgs(1),
	}, func(j *job) error {
		if len(j.args) == 0 {
			return j.read(j.listGroups)
		}
		key, err := wigroup.ParseKey(j.args[0])
		if err != nil {
			return err
		}
		return j.read(func(p *inspect.Profile) error {
			items, err := p.Items(j.ctx, key)
			if err == nil && len(items) == 0 {
				return exitf(ExitNo, "group %v has no saved items", key)
			}
			for i := 0; i < len(items) && err == nil; i++ {
				err = j.printItem(&items[i])
			}
			return err
		})
	})
}

func (j *job) listGroups(p *inspect.Profile) error {
	groups, err := p.Groups(j.ctx)
	if err != nil {
		return err
	}
	return j.report(groups, func() { j.printGroups(groups) })
}

func (t *tool) find() *cobra.Command {
	var q inspect.Query
	var area areaFlags
	var where []string
	cmd := t.command(&cobra.Command{
		Use:   "find",
		Short: "List the items that meet every condition",
		Long: `List the items that meet every condition, including those in containers and
actions. With --json, each is its line of an export.

--where takes FIELD, or FIELD with one of = != < <= > >= ~ (contains) and a value.
A field is a property, a field of any script, or SCRIPT.FIELD; more dots go deeper.`,
		Example: `  explorer inspect find --kind Relic --area 0,0,4096,4096
  explorer inspect find --name 'Bread-*' --where 'portable'
  explorer inspect find --where 'container.Capacity>=10' --json`,
	}, func(j *job) (err error) {
		if q.Area, err = area.parse(j.cmd); err != nil {
			return err
		}
		q.Where = make([]inspect.Condition, len(where))
		for i, text := range where {
			if q.Where[i], err = inspect.ParseCondition(text); err != nil {
				return err
			}
		}
		return j.read(func(p *inspect.Profile) error {
			found := false
			err := p.Find(j.ctx, q, func(it *inspect.Item) error {
				found = true
				return j.printItem(it)
			})
			if err == nil && !found {
				return exitf(ExitNo, "no saved item matches")
			}
			return err
		})
	})
	cmd.Flags().StringVar(&q.Kind, "kind", "", "a kind, or a `pattern` with * and ?")
	cmd.Flags().StringVar(&q.Name, "name", "", "a name, with or without its number, or a `pattern`")
	cmd.Flags().StringVar(&q.ID, "id", "", "an ID, or its first or last `digits`")
	cmd.Flags().StringArrayVar(&where, "where", nil, "a `condition` on a field; may be repeated")
	area.add(cmd)
	return cmd
}

func (t *tool) show() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "show ID",
		Short: "Show all that is saved of an item",
		Long:  "Show all that is saved of an item. The first or last digits of its ID will do, if no other has them.",
		Args:  cobra.ExactArgs(1),
	}, reading(func(j *job, p *inspect.Profile) error {
		var first worlditem.ID
		var lines [][]byte // several if the ID is doubled
		err := p.Find(j.ctx, inspect.Query{ID: j.args[0]}, func(it *inspect.Item) error {
			if len(lines) > 0 && it.ID != first {
				return fmt.Errorf("%q could be %v or %v; give more digits", j.args[0], first, it.ID)
			}
			first, lines = it.ID, append(lines, it.AppendJSON(nil))
			return nil
		})
		if err != nil {
			return err
		}
		if len(lines) == 0 {
			return j.explainAbsence(p, j.args[0])
		}
		return j.printLines(lines)
	}))
}

func (j *job) printLines(lines [][]byte) error {
	for _, line := range lines {
		if !j.json {
			var indented bytes.Buffer
			if err := json.Indent(&indented, line, "", "  "); err != nil {
				return err
			}
			line = indented.Bytes()
		}
		fmt.Fprintf(j.out, "%s\n", line)
	}
	return nil
}

func (j *job) explainAbsence(p *inspect.Profile, digits string) error {
	id, err := worlditem.ParseID(digits)
	if err != nil {
		return exitf(ExitNo, "no saved item has an ID that starts or ends with %s", digits)
	}
	switch fate, err := p.Fate(j.ctx, id); {
	case err != nil:
		return err
	case fate != "":
		return exitf(ExitNo, "item %v was %s", id, fate)
	case id.Authored():
		return exitf(ExitNo, "item %v is not saved; if the game's content has it, it is untouched", id)
	}
	return exitf(ExitNo, "item %v is not saved", id)
}
