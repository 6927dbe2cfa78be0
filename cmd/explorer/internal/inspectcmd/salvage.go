package inspectcmd

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/store/bolt"
)

// salvaged is the outcome of a salvage.
type salvaged struct {
	Path string `json:"path"`
	inspect.Repaired
	// Losses were unreadable in the old file; MoreLosses counts those not listed.
	Losses     []inspect.Problem `json:"losses"`
	MoreLosses int               `json:"moreLosses"`
	// Check is of the new file.
	Check checkResult `json:"check"`
}

func (t *tool) salvage() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "salvage NEW",
		Short: "Write what can be read of a damaged profile to a new slot or file",
		Long: `Write what can be read of a damaged profile to a new slot or file, and make that
consistent. Lost authored items return to their authored state, and what has lost
its owner drops to the ground. The damaged file is not changed.`,
		Example: "  explorer inspect salvage --profile slot1 slot1-saved",
		Args:    cobra.ExactArgs(1),
	}, func(j *job) error {
		to, err := j.newProfile(j.args[0])
		if err != nil {
			return err
		}
		from := j.path
		if inDatabase(to) {
			return errors.New(`salvage writes to a file; "inspect backup" can then copy that into a database`)
		} else if inDatabase(from) {
			if from, err = j.download(from); err != nil {
				return err
			}
		}
		report, err := bolt.Salvage(j.ctx, from, to, j.meter.stage("salvaging"))
		if err != nil {
			return err
		}
		s, err := j.repair(to, report)
		if err != nil {
			return errors.Join(err, os.Remove(to))
		}
		err = j.report(s, func() { j.printSalvaged(s) })
		switch {
		case s.NewHeader:
			return exitf(ExitDamaged, `the header was lost, so no game will open %s yet: export it, copy "world", "chunkSize" and "levels" `+
				"into the first line from the export of another save of that game, and import it", to)
		case !s.Check.OK:
			return exitf(ExitDamaged, "%s still has problems; export it, mend them by hand and import it", to)
		}
		return err
	})
}

func (j *job) repair(path string, report bolt.Report) (salvaged, error) {
	s, err := bolt.Open(path)
	if err != nil {
		return salvaged{}, err
	}
	p := j.inspector(s)
	addReport(&p.Problems, report)
	repaired, err := p.Repair(j.ctx)
	if err = errors.Join(err, s.Close()); err != nil {
		return salvaged{}, err
	}
	v, err := j.examine(path)
	return salvaged{path, repaired, append([]inspect.Problem{}, p.Problems.List...), p.Problems.More, v}, err
}

func (j *job) printSalvaged(s salvaged) {
	j.printProblems(s.Losses, s.MoreLosses)
	for _, step := range [...]struct {
		n            int
		format, noun string
	}{
		{s.Restored, "Restored %s from the game's content.", "lost item"},
		{s.Lost, "Marked %s as destroyed.", "lost item"},
		{s.Dropped, "Put %s on the ground.", "ownerless item"},
		{s.Doubles, "Removed %s.", "double"},
	} {
		if step.n > 0 {
			j.printf(step.format, counted(step.n, step.noun))
		}
	}
	for _, player := range s.Players {
		j.printf("The avatar of player %q is lost, so they will start afresh.", player)
	}
	j.printf("Wrote %s.", s.Path)
	s.Check.OK = s.Check.OK && !s.NewHeader // no game opens it, so it is not called sound
	j.printCheckResult(s.Check)
}
