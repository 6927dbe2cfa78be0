package mapfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize bounds, in bytes, any one file of a map.
const MaxFileSize = 256 << 20

var errLFS = errors.New("this is a Git LFS pointer; fetch the file that it stands for")

func isLFS(start []byte) bool { return bytes.HasPrefix(start, []byte("version https://git-lfs")) }

// Malformed marks an error as that of a file which is not text of the format that it should have.
func Malformed(err error) error { return malformed{err} }

type malformed struct{ error }

func (m malformed) Unwrap() error { return m.error }

// Unusable reports whether an error is that of a file which is missing or
// Malformed. The editors carry on without such a file, unless it is the one opened.
func Unusable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrAbsolute) || errors.As(err, &malformed{})
}

// checkFile comes before any Open, which would wait for ever on a named pipe.
func checkFile(fsys fs.FS, name string) error {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("this is a folder, not a file")
	case !info.Mode().IsRegular():
		return errors.New("this is not a regular file")
	case info.Size() > MaxFileSize:
		return fmt.Errorf("the file is %d bytes long; the limit is %d", info.Size(), MaxFileSize)
	}
	return nil
}

// ReadText returns a file of at most MaxFileSize. It drops a byte-order mark,
// and turns UTF-16 that has one into UTF-8.
func ReadText(fsys fs.FS, name string) ([]byte, error) {
	if err := checkFile(fsys, name); err != nil {
		return nil, fileError(name, err)
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, fileError(name, err)
	}
	if isLFS(data) {
		return nil, fileError(name, Malformed(errLFS))
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// ParseWhole reads a whole number. It takes 3.0 and 1e3 too, which tools that rewrite JSON write.
func ParseWhole(text string) (n int64, ok bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return int64(f), err == nil && f == math.Trunc(f) && math.Abs(f) <= 1<<53
}
