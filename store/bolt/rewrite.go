package bolt

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/hinterland/hinterland/store/bolt/internal/disk"
)

// CopyTo writes the last commit to path as a compact profile, replacing any
// file there; a crash leaves the old file or the new one. Commits go on
// meanwhile, and still go to s. It fails with store.ErrLocked if path is open.
func (s *Store) CopyTo(ctx context.Context, path string, progress Progress) error {
	// Refuse before the work, though only the lock taken after it counts.
	old, err := holdIfExists(path)
	if err != nil {
		return withPath(path, err)
	}
	disk.Release(old)
	d, err := newDraft(path, func(d *draft) error {
		var copyErr error
		err := s.read(ctx, func(r *reader) error {
			copyErr = d.builder.copy(ctx, r, progress)
			return nil
		})
		return errors.Join(withPath(s.path, err), copyErr)
	})
	if err != nil {
		return withPath(path, err)
	}
	defer d.discard()
	return withPath(path, d.replace(false))
}

// Compact rewrites a profile without its free space, as [Edit] does.
func Compact(ctx context.Context, path string, progress Progress) (kept string, err error) {
	return Edit(ctx, path, progress, func(*Store) error { return nil })
}

// Edit passes change a copy of a profile that is not open. If change returns nil,
// all its commits take effect at once, and the old file is kept as path.N.bak.
// Otherwise, or after a crash, the profile is as it was.
func Edit(ctx context.Context, path string, progress Progress, change func(*Store) error) (kept string, err error) {
	old, err := disk.Hold(path)
	if err != nil {
		return "", withPath(path, err)
	}
	defer disk.Release(old)
	x, err := examineFile(ctx, old)
	if err != nil {
		return "", withPath(path, err)
	}
	return rewrite(ctx, path, old, change, func(b *builder) error { return b.copy(ctx, newReader(x.tree), progress) })
}

// Replace is [Edit] starting from an empty profile. The old file need not be
// readable, nor exist; if there was none, kept is empty.
func Replace(ctx context.Context, path string, fill func(*Store) error) (kept string, err error) {
	old, err := holdIfExists(path)
	if err != nil {
		return "", withPath(path, err)
	}
	defer disk.Release(old)
	return rewrite(ctx, path, old, fill, func(*builder) error { return nil })
}

// rewrite builds a draft, passes it to change, and puts it in the place of old, which may be nil.
// An error of change is returned as it is.
func rewrite(ctx context.Context, path string, old *os.File, change func(*Store) error, build func(*builder) error) (string, error) {
	var changeErr error
	d, err := newDraft(path, func(d *draft) error {
		if err := build(d.builder); err != nil {
			return err
		}
		s, err := d.open()
		if err != nil {
			return err
		}
		changeErr = change(s)
		return errors.Join(changeErr, ctx.Err())
	})
	if err != nil {
		return "", cmp.Or(changeErr, withPath(path, err))
	}
	defer d.discard()
	kept, err := d.swap(old, true)
	return kept, withPath(path, err)
}
