package inspectcmd

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hinterland/hinterland/store/archive"
	"github.com/hinterland/hinterland/store/bolt"
)

// A save that was downloaded from a browser is an archive. Commands read it through a private copy.

func isArchive(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // opening a pipe would block
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return archive.Is(f)
}

func (j *job) unpack(path string) (*bolt.Store, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	file, err := j.scratchFile()
	if err != nil {
		return nil, err
	}
	s, err := bolt.Open(file)
	if err != nil {
		return nil, err
	}
	if err := archive.Read(j.ctx, in, s); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), s.Close())
	}
	return s, nil
}

// explainArchive replaces the error of a command that would have changed an archive.
func (j *job) explainArchive(err error) error {
	if errors.Is(err, bolt.ErrNotProfile) && isArchive(j.path) {
		return fmt.Errorf(`%s is a browser's download, which can only be read; "inspect backup" makes a profile of it, and "inspect pack" the reverse`, j.path)
	}
	return err
}

func (t *tool) pack() *cobra.Command {
	return t.command(&cobra.Command{
		Use:   "pack FILE",
		Short: "Write the last commit as a new file that a game in a browser can upload",
		Long: `Write the last commit as a new file that a game in a browser can upload. Every command
that only reads takes such a file as its --profile, and backup makes a profile of it.`,
		Example: "  explorer inspect pack --profile slot1 slot1.save\n  explorer inspect backup --profile ./slot1.save slot2",
		Args:    cobra.ExactArgs(1),
	}, func(j *job) error {
		s, err := j.snapshot(j.path)
		if err != nil {
			return err
		}
		defer s.Close()
		to := j.args[0]
		out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		if err := errors.Join(archive.Write(j.ctx, out, s), out.Sync(), out.Close()); err != nil {
			return errors.Join(err, os.Remove(to))
		}
		return j.report(written{Path: to, FileBytes: fileSize(to)}, func() { j.printf("Packed %s into %s (%s).", j.path, to, formatBytes(fileSize(to))) })
	})
}
