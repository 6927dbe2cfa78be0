package inspectcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/wigroup"
)

// written reports a new file, and where the one that it replaced is.
type written struct {
	Path      string `json:"path"`
	FileBytes int64  `json:"fileBytes"`
	Kept      string `json:"kept,omitempty"`
}

func (j *job) written(kept string) written { return written{j.path, fileSize(j.path), kept} }

func (j *job) printKept(kept string) {
	if kept != "" && inDatabase(j.path) {
		j.printf("The old world is %s, in the same database.", kept)
	} else if kept != "" {
		j.printf("The old file is %s.", kept)
	}
}

func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

func (t *tool) reset() *cobra.Command {
	var flags areaFlags
	cmd := t.command(&cobra.Command{
		Use:   "reset [GROUP]...",
		Short: "Take groups or an area back to their authored state",
		Long: `Take groups or an area back to their authored state. Authored items there are as
the game's content has them again; items made in play are removed, with all that
they hold. An item that was carried away stays where it is, so nothing is doubled.`,
		Example: "  explorer inspect reset chunk//0/3,-1\n  explorer inspect reset --area 0,0,1024,1024",
		Args:    cobra.ArbitraryArgs,
	}, func(j *job) error {
		area, err := flags.parse(j.cmd)
		keys := make([]wigroup.Key, len(j.args))
		for i := 0; i < len(keys) && err == nil; i++ {
			keys[i], err = wigroup.ParseKey(j.args[i])
		}
		switch {
		case err != nil:
			return err
		case area == nil && len(keys) == 0:
			return errors.New("name a group to reset, or give --area or --space")
		}
		return j.resetProfile(keys, area)
	})
	flags.add(cmd)
	return cmd
}

func (j *job) resetProfile(keys []wigroup.Key, area *inspect.Area) error {
	var u inspect.Undone
	kept, err := j.edit(func(s *bolt.Store) (err error) {
		u, err = j.inspector(s).Reset(j.ctx, keys, area)
		return err
	})
	switch {
	case errors.Is(err, inspect.ErrUntouched):
		return &ExitError{ExitNo, err}
	case err != nil:
		return err
	case j.json:
		return j.encode(struct {
			written
			inspect.Undone
		}{j.written(kept), u})
	}
	j.printf("Reset %s: restored %s, removed %s and undid %s.",
		counted(u.Groups, "group"), counted(u.Restored, "authored item"), counted(u.Removed, "other item"), counted(u.Tiles, "tile edit"))
	if u.Away > 0 {
		j.printf("Left %s that had been taken elsewhere.", counted(u.Away, "authored item"))
	}
	j.printKept(kept)
	return nil
}

func (t *tool) compact() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "compact",
		Short: "Rewrite the profile without its free space",
	}, func(j *job) error {
		if inDatabase(j.path) {
			return errors.New("only a file can be compacted; PostgreSQL reuses its free space by itself")
		}
		kept, err := bolt.Compact(j.ctx, j.path, j.meter.stage("compacting"))
		switch {
		case err != nil:
			return err
		case j.json:
			return j.encode(j.written(kept))
		}
		j.printf("Compacted %s from %s to %s.", j.path, formatBytes(fileSize(kept)), formatBytes(fileSize(j.path)))
		j.printKept(kept)
		return nil
	})
}

// newProfile resolves where to write a profile that must not replace anything.
func (j *job) newProfile(nameOrPath string) (string, error) {
	path, err := j.resolve(nameOrPath)
	if _, absent := os.Lstat(path); err == nil && absent == nil {
		return "", fmt.Errorf("%s exists already", path)
	}
	return path, err
}

func (t *tool) backup() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "backup NEW",
		Short: "Copy the last commit to a new slot, file or world in a database, even while a game runs",
		Example: "  explorer inspect backup before-the-boss\n  explorer inspect backup --profile slot1 /tmp/report.profile\n" +
			"  explorer inspect backup --profile slot1 'postgres:///game?world=saltmarsh'",
		Args: cobra.ExactArgs(1),
	}, func(j *job) error {
		to, err := j.newProfile(j.args[0])
		if err != nil {
			return err
		}
		s, err := j.snapshot(j.path)
		if err != nil {
			return err
		}
		defer s.Close()
		report, err := s.Verify(j.ctx, j.meter.stage("verifying"))
		if err != nil {
			return err
		}
		if err := j.copyTo(to, s); err != nil {
			return err
		}
		backup := written{Path: to, FileBytes: fileSize(to)}
		err = j.report(backup, func() { j.printf("Wrote %s (%s).", to, formatBytes(cmp.Or(backup.FileBytes, report.Bytes))) })
		if err == nil && report.Damaged > 0 {
			return fmt.Errorf("the backup lacks what the profile has lost: %w", report.Problems[0])
		}
		return err
	})
}
