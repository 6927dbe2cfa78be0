// Package inspectcmd is the command line of package inspect.
package inspectcmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/store/bolt"
)

// DefaultProfile is the save slot that commands use when none is named.
const DefaultProfile = "default"

// ResolveProfile returns the file that a --profile flag means, which need not
// exist. A bare name is a slot in the game's save folder; anything with a
// separator or an extension is a path.
func ResolveProfile(game, nameOrPath string) (path string, err error) {
	if strings.ContainsAny(nameOrPath, "./"+string(filepath.Separator)) {
		return nameOrPath, nil
	}
	return bolt.ProfilePath(game, nameOrPath)
}

// New returns the inspect command, for a game whose save folder has that name.
// Pass the errors of its subcommands to ExitCode.
func New(game string) *cobra.Command {
	t := &tool{game: game}
	root := &cobra.Command{
		Use:   "inspect",
		Short: "Read, compare and repair saved profiles",
		Long: `Read, compare and repair the profile of any game that is built on Hinterland.

Reading works on a copy of one commit, so a running game is not disturbed.
Whatever changes a profile needs it closed, and keeps the old file.

Exit codes: 0 done; 1 nothing matched, or the profiles differ; 2 failed;
3 the profile is damaged; 4 a game has the profile open.`,
		Example: `  explorer inspect profiles
  explorer inspect find --kind Chest --where 'Gold>100'
  explorer inspect check --profile saves/slot1.profile`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.PersistentFlags().StringVar(&t.profile, "profile", DefaultProfile, "a save slot's `name`, the path of a profile, or a postgres:// URL")
	root.PersistentFlags().StringVar(&t.game, "game", game, "the `name` of the save folder that slots are in")
	root.AddCommand(
		t.profiles(), t.stats(), t.tree(), t.ls(), t.show(), t.find(), t.diff(), t.chart(), t.players(), t.branches(), t.posts(),
		t.journeys(), t.wakes(), t.layers(), t.patch(), t.check(), t.export(), t.importing(), t.reset(), t.compact(), t.backup(), t.pack(), t.salvage(),
	)
	return root
}

// tool holds the flags that subcommands share.
type tool struct {
	game, profile string
	json          bool
	urls          map[string]string // of the worlds in databases, by their paths
}

// job is one run of a subcommand.
type job struct {
	*tool
	*output
	ctx  context.Context
	cmd  *cobra.Command
	args []string
	// path is the file that --profile means.
	path    string
	scratch []string // folders to remove
}

// command completes a subcommand that reports, and so takes --json.
func (t *tool) command(cmd *cobra.Command, run func(*job) error) *cobra.Command {
	cmd.Flags().BoolVar(&t.json, "json", false, "report as JSON")
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		cmd.SilenceUsage = true
		j := &job{tool: t, output: newOutput(cmd), ctx: cmd.Context(), cmd: cmd, args: args}
		var err error
		if j.path, err = t.resolve(t.profile); err == nil {
			err = j.explainArchive(run(j))
		}
		if err = errors.Join(err, j.close(), j.removeScratch()); err != nil {
			return &ExitError{ExitCode(err), err}
		}
		return nil
	}
	return cmd
}

func (t *tool) resolve(nameOrPath string) (string, error) {
	if inDatabase(nameOrPath) {
		return t.resolveURL(nameOrPath)
	}
	return ResolveProfile(t.game, nameOrPath)
}

// report writes v with --json, and otherwise calls printText.
func (j *job) report(v any, printText func()) error {
	if j.json {
		return j.encode(v)
	}
	printText()
	return nil
}

// snapshot opens a private copy of a profile.
func (j *job) snapshot(path string) (*bolt.Store, error) {
	if inDatabase(path) {
		file, err := j.download(path)
		if err != nil {
			return nil, err
		}
		return bolt.OpenReadOnly(file)
	}
	if isArchive(path) {
		return j.unpack(path)
	}
	s, err := bolt.OpenSnapshot(j.ctx, path, j.meter.stage("copying"))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf(`%w; "inspect profiles" lists the save slots`, err)
	}
	return s, err
}

// inspector wraps a store, noting what is wrong with its file.
func (j *job) inspector(s *bolt.Store) *inspect.Profile {
	p := inspect.New(s)
	p.Progress = j.meter.count("reading")
	if err := s.Damage(); err != nil {
		p.Problems.Add(inspect.Problem{Class: inspect.Damage, Text: err.Error()})
	}
	return p
}

// reading returns a subcommand that only reads the profile.
func reading(use func(*job, *inspect.Profile) error) func(*job) error {
	return func(j *job) error {
		return j.read(func(p *inspect.Profile) error { return use(j, p) })
	}
}

// read calls use with a copy of the profile. If that turns out to be damaged, so that the
// answer may be incomplete, it says so in place of any negative answer.
func (j *job) read(use func(*inspect.Profile) error) error { return j.readAt(j.path, use) }

func (j *job) readAt(path string, use func(*inspect.Profile) error) error {
	s, err := j.snapshot(path)
	if err != nil {
		return err
	}
	defer s.Close()
	p := j.inspector(s)
	if _, _, err := p.Header(j.ctx); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	err = use(p)
	if p.Problems.Count() == 0 || ExitCode(err) > ExitNo {
		return err
	}
	return exitf(ExitDamaged, "%s is damaged, so this is only what can be read; \"inspect check\" lists every problem, the first being: %v",
		path, p.Problems.List[0])
}
