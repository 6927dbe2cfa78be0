package disk

import (
	"crypto/rand"
	"errors"
	"math"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

var fullErrors = [...]error{windows.ERROR_DISK_FULL, windows.ERROR_HANDLE_DISK_FULL, windows.ERROR_DISK_QUOTA_EXCEEDED}

// lockedByte is the one that bbolt locks. It is past any data, so reading needs no lock.
func lockedByte() *windows.Overlapped {
	return &windows.Overlapped{Offset: math.MaxUint32, OffsetHigh: math.MaxUint32}
}

func tryLock(f *os.File, exclusive bool) (bool, error) {
	how := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		how |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(f.Fd()), how, 0, 1, 0, lockedByte())
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}

func unlock(f *os.File) { _ = windows.UnlockFileEx(windows.Handle(f.Fd()), 0, 1, 0, lockedByte()) }

// HandOverLock readies a locked file for bbolt to lock. Here not even its holder may lock it again.
func HandOverLock(f *os.File) { unlock(f) }

// releaseForReplace readies a file to be replaced or removed. Here it must be closed; if
// another program opens it meanwhile, the change fails.
func releaseForReplace(f *os.File) { Release(f) }

// isShared reports whether a file could not be opened because another program keeps it to itself.
func isShared(err error) bool { return errors.Is(err, windows.ERROR_SHARING_VIOLATION) }

// isOpenElsewhere is isShared for a rename or a removal, which any open handle can deny.
func isOpenElsewhere(err error) bool {
	return isShared(err) || errors.Is(err, windows.ERROR_ACCESS_DENIED)
}

// syncName makes a file's new name durable: flushing the file flushes the journal that holds it.
func syncName(path string) error {
	if f, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
		return errors.Join(f.Sync(), f.Close())
	}
	return nil
}

// syncFolder does nothing: Windows cannot sync a folder.
func syncFolder(string) error { return nil }

// Scratch creates a file that goes when it is closed, or its process ends.
func Scratch() (*os.File, error) {
	path := filepath.Join(os.TempDir(), "hinterland-"+rand.Text()+tempSuffix)
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
}
