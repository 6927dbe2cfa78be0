package bolt

import (
	"errors"
	"fmt"
	"runtime/debug"

	berrors "go.etcd.io/bbolt/errors"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/disk"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// Reasons for refusing a file, besides those of package store.
var (
	// ErrNotProfile is a file of another sort, or a profile whose start is destroyed.
	ErrNotProfile = pages.ErrForeign
	// ErrNewer is a file format that this build does not know.
	ErrNewer = errors.New("profile was saved by a newer version of Hinterland")
)

// GapError says that keys may be missing between two others. It wraps store.ErrDamaged.
type GapError struct {
	// After and Before are empty at the start and the end of the store.
	After, Before string
}

// Error quotes the two keys.
func (e *GapError) Error() string {
	from, to := "the start", "the end"
	if e.After != "" {
		from = fmt.Sprintf("%.100q", e.After)
	}
	if e.Before != "" {
		to = fmt.Sprintf("%.100q", e.Before)
	}
	return fmt.Sprintf("%v: keys between %s and %s may be lost", store.ErrDamaged, from, to)
}

// Unwrap returns store.ErrDamaged.
func (e *GapError) Unwrap() error { return store.ErrDamaged }

// gapOf returns the GapError in err, or nil.
func gapOf(err error) *GapError {
	gap, _ := errors.AsType[*GapError](err)
	return gap
}

// fileError is an error that names its profile.
type fileError struct {
	path string
	err  error
}

func (e *fileError) Error() string { return fmt.Sprintf("profile %#q: %v", e.path, e.err) }
func (e *fileError) Unwrap() error { return e.err }

// withPath adds a file's name to an error that has none, and says it in the terms of package store.
func withPath(path string, err error) error {
	if _, done := errors.AsType[*fileError](err); err == nil || done {
		return err
	}
	switch {
	case errors.Is(err, berrors.ErrTimeout):
		err = store.ErrLocked
	case errors.Is(err, berrors.ErrMaxSizeReached) || disk.IsFull(err):
		err = fmt.Errorf("%w: %w", store.ErrFull, err)
	}
	return &fileError{path, err}
}

// isUnmapped reports whether bbolt has given up on a file. To grow its mapping
// it drops the old one first, and on Windows a full disk then denies it a new one.
func isUnmapped(err error) bool { return errors.Is(err, berrors.ErrInvalidMapping) }

var errPanicked = fmt.Errorf("%w: the file changed or became unreadable while in use", store.ErrDamaged)

// guard calls into bbolt, which panics or faults where its mapped file is not as it left it.
func guard(call func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w (%v)", errPanicked, r)
		}
	}()
	return call()
}
