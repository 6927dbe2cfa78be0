package inspectcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/store/bolt"
)

// checkResult is the outcome of a check.
type checkResult struct {
	OK bool `json:"ok"`
	inspect.Checked
	Problems []inspect.Problem `json:"problems"`
	// More counts the problems that are not listed.
	More int `json:"more"`
}

func (t *tool) check() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "check",
		Short: "Look for damage, missing records, orphans, doubled IDs and a wrong index",
	}, func(j *job) error {
		v, err := j.examine(j.path)
		if err != nil {
			return err
		}
		err = j.report(v, func() { j.printCheckResult(v) })
		if err == nil && !v.OK {
			return exitf(ExitDamaged, `%s has %s; "inspect salvage" writes what can be saved to a new file`,
				j.path, counted(len(v.Problems)+v.More, "problem"))
		}
		return err
	})
}

// examine checks a profile's records, and then the file around them.
func (j *job) examine(path string) (v checkResult, err error) {
	s, err := j.snapshot(path)
	if ExitCode(err) == ExitDamaged {
		return checkResult{Problems: []inspect.Problem{{Class: inspect.Damage, Text: err.Error()}}}, nil
	}
	if err != nil {
		return v, err
	}
	defer s.Close()
	p := j.inspector(s)
	if v.Checked, err = p.Check(j.ctx); err != nil {
		return v, fmt.Errorf("%s: %w", path, err)
	}
	if p.Problems.Count() == 0 { // or it would repeat them, without their groups
		report, err := s.Verify(j.ctx, j.meter.stage("verifying"))
		if err != nil {
			return v, err
		}
		addReport(&p.Problems, report)
	}
	v.OK, v.Problems, v.More = p.Problems.Count() == 0, append([]inspect.Problem{}, p.Problems.List...), p.Problems.More
	return v, nil
}

func addReport(problems *inspect.Problems, report bolt.Report) {
	for _, err := range report.Problems {
		problems.Add(inspect.Problem{Class: inspect.Damage, Text: err.Error()})
	}
	problems.More += int(report.Damaged) - len(report.Problems)
}

func (j *job) printCheckResult(v checkResult) {
	j.printProblems(v.Problems, v.More)
	outcome := "Sound:"
	if !v.OK {
		outcome = "Could read"
	}
	j.printf("%s %s, %s and %s.", outcome, counted(v.Groups, "group"), counted(v.Items, "item"), counted(v.IndexRows, "index row"))
}

func (j *job) printProblems(problems []inspect.Problem, more int) {
	for _, p := range problems {
		j.row(p.Class, p)
	}
	if more > 0 {
		j.printf("and %d more", more)
	}
}
