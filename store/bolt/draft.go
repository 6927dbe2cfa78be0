package bolt

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/hinterland/hinterland/store/bolt/internal/disk"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// draft is a new profile under a temporary name beside its target. Nothing in
// it is synced until it is finished.
type draft struct {
	target, temp string
	builder      *builder
	// store is nil until the builder is done.
	store *Store
}

// newDraft returns a finished draft, with what fill put in it.
func newDraft(path string, fill func(*draft) error) (*draft, error) {
	target, err := disk.Resolve(path)
	if err != nil {
		return nil, err
	}
	f, err := disk.Temp(target)
	if err != nil {
		return nil, err
	}
	d, finished := &draft{target: target, temp: f.Name()}, false
	defer func() {
		if !finished {
			d.discard()
		}
	}()
	if d.builder, err = newBuilder(f, pages.NewSize); err != nil {
		disk.Release(f)
		return nil, err
	}
	if err := fill(d); err != nil {
		return nil, err
	}
	if err := d.finish(); err != nil {
		return nil, err
	}
	finished = true
	return d, nil
}

// open ends the building, and returns the draft as a Store.
func (d *draft) open() (*Store, error) {
	if err := d.builder.finish(); err != nil {
		return nil, err
	}
	s, err := open(context.Background(), d.temp, os.O_RDWR)
	if err != nil {
		return nil, err
	}
	d.store, s.path = s, d.target
	if s.damage != nil {
		return nil, s.damage
	}
	s.file.db.NoSync, s.file.db.NoGrowSync = true, true
	return s, nil
}

// finish closes the draft, proves that it opens, and makes it durable.
func (d *draft) finish() error {
	var err error
	if d.store != nil {
		err = d.store.Close()
	} else {
		err = d.builder.finish()
	}
	if err != nil {
		return err
	}
	f, err := disk.OpenLocked(d.temp, os.O_RDWR)
	if err != nil {
		return err
	}
	defer disk.Release(f)
	x, err := examineFile(context.Background(), f)
	if err := cmp.Or(err, x.flaw); err != nil {
		return err
	}
	return errors.Join(f.Truncate(x.meta.Bytes()), f.Sync())
}

// discard removes whatever is left under the temporary name.
func (d *draft) discard() {
	if d.builder != nil {
		d.builder.abandon()
	}
	if d.store != nil {
		_ = d.store.Close()
	}
	_ = os.Remove(d.temp)
}

// replace puts the draft at its target, whether or not a file is there.
func (d *draft) replace(keep bool) error {
	old, err := holdIfExists(d.target)
	if err != nil {
		return err
	}
	defer disk.Release(old)
	_, err = d.swap(old, keep)
	return err
}

// holdIfExists is disk.Hold, but returns nil if there is no file.
func holdIfExists(path string) (*os.File, error) {
	f, err := disk.Hold(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return f, err
}

// swap puts the draft in the place of old, which the caller holds, or which is nil.
func (d *draft) swap(old *os.File, keep bool) (kept string, err error) {
	if old == nil {
		return "", disk.Publish(d.temp, d.target)
	}
	if keep {
		if kept, err = disk.Keep(d.target, old); err != nil {
			return "", err
		}
	}
	err = disk.Swap(d.temp, d.target, old)
	if _, statErr := os.Stat(d.temp); statErr == nil && keep {
		// Nothing was replaced, and retries should not pile up copies.
		_ = os.Remove(kept)
		return "", err
	}
	return kept, err
}

// create makes a profile where no file is, or fails with fs.ErrExist.
func create(path string, fill func(*draft) error) error {
	d, err := newDraft(path, fill)
	if err != nil {
		return err
	}
	defer d.discard()
	return disk.Publish(d.temp, d.target)
}
