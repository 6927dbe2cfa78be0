//go:build unix

package disk

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

var fullErrors = [...]error{syscall.ENOSPC, syscall.EDQUOT, syscall.EFBIG}

func tryLock(f *os.File, exclusive bool) (bool, error) {
	how := syscall.LOCK_SH
	if exclusive {
		how = syscall.LOCK_EX
	}
	err := syscall.Flock(int(f.Fd()), how|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

func unlock(f *os.File) { _ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN) }

// HandOverLock readies a locked file for bbolt to lock. Here a holder may lock again.
func HandOverLock(*os.File) {}

// releaseForReplace readies a file to be replaced or removed. Here it can stay open and locked.
func releaseForReplace(*os.File) {}

// Here an open file is in nobody's way.
func isShared(error) bool        { return false }
func isOpenElsewhere(error) bool { return false }

// syncName makes a file's new name durable.
func syncName(path string) error { return syncFolder(filepath.Dir(path)) }

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// Scratch creates a file that goes when it is closed, or its process ends.
func Scratch() (*os.File, error) {
	f, err := os.CreateTemp("", "hinterland-*"+tempSuffix)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(f.Name()) // At worst it stays among the temporary files.
	return f, nil
}
