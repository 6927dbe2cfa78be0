// Package disk locks, creates and replaces files so that a crash leaves the old
// file or the new one.
package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hinterland/hinterland/store"
)

const (
	// retryFor is how long a file that is in use is waited for.
	retryFor   = 200 * time.Millisecond
	retryEvery = 10 * time.Millisecond

	tempSuffix = ".tmp"
	// abandonedAfter is the age from which an unlocked temporary file is taken to be left by a crash.
	abandonedAfter = time.Minute
)

// Open opens a regular file. Anything else is refused, since opening a pipe would block.
func Open(path string, flag int) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is a folder or a device, not a file")
	}
	var f *os.File
	err = retry(retryFor, isShared, func() (err error) {
		f, err = os.OpenFile(path, flag, 0)
		return err
	})
	return f, err
}

// retry repeats a call while another program is in its way, as virus
// scanners and indexers are for a moment on Windows.
func retry(limit time.Duration, busy func(error) bool, call func() error) error {
	for waited := time.Duration(0); ; waited += retryEvery {
		err := call()
		if !busy(err) {
			return err
		}
		if waited >= limit {
			return fmt.Errorf("%w, or is protected: %w", store.ErrLocked, err)
		}
		time.Sleep(retryEvery)
	}
}

func rename(from, to string) error {
	if err := retry(4*retryFor, isOpenElsewhere, func() error { return os.Rename(from, to) }); err != nil {
		return err
	}
	return syncName(to)
}

func remove(path string) error {
	return retry(4*retryFor, isOpenElsewhere, func() error { return os.Remove(path) })
}

// OpenLocked opens a file under the lock that bbolt uses: shared if flag is
// os.O_RDONLY, else exclusive.
func OpenLocked(path string, flag int) (*os.File, error) {
	return openLocked(path, flag, flag != os.O_RDONLY)
}

// Hold keeps every other user out of a file. It need not be writable, except on
// NFS, which locks only what is open for writing.
func Hold(path string) (*os.File, error) {
	f, err := openLocked(path, os.O_RDWR, true)
	if errors.Is(err, fs.ErrPermission) {
		return openLocked(path, os.O_RDONLY, true)
	}
	return f, err
}

func openLocked(path string, flag int, exclusive bool) (*os.File, error) {
	for range retryFor / retryEvery {
		f, err := Open(path, flag)
		if err != nil {
			return nil, err
		}
		locked, err := tryLock(f, exclusive)
		// The last holder may have replaced the file.
		if locked && IsAt(f, path) {
			return f, nil
		}
		f.Close()
		if err != nil {
			return nil, fmt.Errorf("lock: %w", err)
		}
		time.Sleep(retryEvery)
	}
	return nil, store.ErrLocked
}

// Release unlocks and closes a file, if it is still open. Closing alone would
// leave the lock with a mapping, or with a child process that is starting.
func Release(f *os.File) {
	if f != nil {
		unlock(f)
		f.Close()
	}
}

// IsAt reports whether path still names f.
func IsAt(f *os.File, path string) bool {
	opened, errOpened := f.Stat()
	named, errNamed := os.Stat(path)
	return errOpened == nil && errNamed == nil && os.SameFile(opened, named)
}

// Resolve returns the absolute path of the file that a link leads to, so that
// replacing it keeps the link.
func Resolve(path string) (string, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return filepath.Abs(path)
}

// Temp creates a file beside path, and removes those that crashes left there.
func Temp(path string) (*os.File, error) {
	folder, prefix := filepath.Dir(path), fmt.Sprintf(".%.150s.", filepath.Base(path))
	if err := makeFolder(folder); err != nil {
		return nil, err
	}
	files, _ := os.ReadDir(folder) // Tidying is not worth failing for.
	unique := rand.Text()
	for _, file := range files {
		name := file.Name()
		if len(name) == len(prefix+unique+tempSuffix) && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, tempSuffix) {
			removeIfAbandoned(filepath.Join(folder, name))
		}
	}
	return os.OpenFile(filepath.Join(folder, prefix+unique+tempSuffix), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o644)
}

func removeIfAbandoned(path string) {
	if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > abandonedAfter {
		_ = Remove(path)
	}
}

// makeFolder creates a folder and its parents, durably.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(path) == path {
		return err
	}
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// Publish gives a synced file a name that nothing has, or fails with fs.ErrExist.
func Publish(temp, path string) error {
	err := os.Link(temp, path)
	if err == nil {
		_ = remove(temp) // The file has its name. Temp tidies up a spare one.
		return syncName(path)
	}
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	return rename(temp, path) // This file system has no links.
}

// Swap puts a synced file in the place of old, which the caller has locked at
// path. On Windows it closes old.
func Swap(temp, path string, old *os.File) error {
	info, err := old.Stat()
	if err != nil {
		return err
	}
	_ = os.Chmod(temp, info.Mode().Perm()) // Some file systems have no modes.
	releaseForReplace(old)
	return rename(temp, path)
}

// Keep gives the file at path a second name, path.N.bak, and returns it.
func Keep(path string, f *os.File) (string, error) {
	for n := 1; ; n++ {
		kept := fmt.Sprintf("%s.%d.bak", path, n)
		if _, err := os.Lstat(kept); err == nil {
			continue
		}
		if os.Link(path, kept) == nil {
			return kept, syncName(kept)
		}
		return kept, duplicate(f, kept)
	}
}

func duplicate(f *os.File, path string) error {
	temp, err := Temp(path)
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = io.Copy(temp, io.NewSectionReader(f, 0, 1<<62))
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return Publish(temp.Name(), path)
}

// Remove deletes a file unless it is locked.
func Remove(path string) error {
	f, err := Hold(path)
	if err != nil {
		return err
	}
	defer Release(f)
	releaseForReplace(f)
	if err := remove(path); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(path))
}

// IsFull reports whether err says that a disk or quota is used up. It goes by
// the text, which is all that bbolt keeps of some errors.
func IsFull(err error) bool {
	return slices.ContainsFunc(fullErrors[:], func(full error) bool {
		return strings.HasSuffix(err.Error(), full.Error()) || errors.Is(err, full)
	})
}
