package bolt

import (
	"context"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

const maxProblems = 1000

// Report is the outcome of [Store.Verify] or [Salvage].
type Report struct {
	// Entries counts those that are sound, and Bytes their keys and values.
	Entries, Bytes int64
	// Damaged counts the problems, and is 0 for a sound file.
	Damaged int64
	// Problems holds the first 1,000. Each wraps store.ErrDamaged.
	Problems []error
}

func (r *Report) problem(err error) {
	if err == nil {
		return
	}
	r.Damaged++
	if len(r.Problems) < maxProblems {
		r.Problems = append(r.Problems, err)
	}
}

func (r *Report) count(e store.Entry) {
	r.problem(e.Err)
	if e.Err == nil {
		r.Entries++
		r.Bytes += int64(len(e.Key) + len(e.Value))
	}
}

// Verify checks the file's structure, every value, every link and the manifest.
// Damage goes in the Report; an error means that the check could not be made.
// Commits wait while it checks the structure.
func (s *Store) Verify(ctx context.Context, progress Progress) (report Report, err error) {
	s.writing.Lock()
	err = s.use(ctx, func(f *file) error {
		x, err := examineFile(ctx, f.os)
		if pages.IsDamage(err) {
			x.flaw, err = err, nil
		}
		report.problem(x.flaw)
		return err
	})
	s.writing.Unlock()
	if err != nil {
		return Report{}, withPath(s.path, err)
	}
	err = s.read(ctx, func(pooled *reader) error {
		m := meter{progress: progress, total: pooled.tree.Bytes()}
		// A new reader holds no pages, so each comes from the file.
		return m.finish(newReader(pooled.tree).scan(ctx, "", func(e store.Entry) error {
			report.count(e)
			m.add(len(e.Key), len(e.Value))
			return nil
		}))
	})
	if pages.IsDamage(err) {
		report.problem(err)
		return report, nil
	}
	return report, withPath(s.path, err)
}
