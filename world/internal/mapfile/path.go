// Package mapfile holds what every reader of map editors' files needs: finding
// and reading files as people save them, images, limits, and cutting a large
// map into chunks.
package mapfile

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The causes for which a path is refused.
var (
	ErrOutside  = errors.New("the path leads outside the file system; open the map from a folder higher up")
	ErrAbsolute = errors.New("the path is absolute; make it relative to the file that holds it")
)

// Reaches reports whether a clean, relative name lies within fsys.
func Reaches(fsys fs.FS, name string) bool {
	_, climbs := fsys.(interface{ AllowsParents() }) // as the explorer's does
	return climbs || name != ".." && !strings.HasPrefix(name, "../")
}

// Resolve finds the file that ref names from the folder dir, and returns its
// name in fsys. Either slash will do. If nothing has the exact name, it takes
// one that differs only in case or in how accents are encoded, as the editor's
// own operating system may have.
func Resolve(fsys fs.FS, dir, ref string) (string, error) {
	slashed := strings.ReplaceAll(ref, `\`, "/")
	name := path.Join(dir, slashed)
	if isAbsolute(slashed) {
		return "", fmt.Errorf("%.300q: %w", ref, ErrAbsolute)
	}
	if !Reaches(fsys, name) {
		return "", fmt.Errorf("%.300q: %w", ref, ErrOutside)
	}
	if _, err := fs.Stat(fsys, name); err == nil {
		return name, nil
	}
	found := "."
	for part := range strings.SplitSeq(name, "/") {
		entry, err := findEntry(fsys, found, part)
		if err != nil {
			return "", fileError(name, err)
		}
		found = path.Join(found, entry)
	}
	return found, nil
}

func isAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || len(name) > 2 && name[1:3] == ":/"
}

func findEntry(fsys fs.FS, dir, want string) (string, error) {
	if _, err := fs.Stat(fsys, path.Join(dir, want)); err == nil {
		return want, nil
	}
	entries, err := fs.ReadDir(fsys, dir)
	if err != nil {
		return "", err
	}
	want = norm.NFC.String(want)
	for _, entry := range entries {
		if strings.EqualFold(norm.NFC.String(entry.Name()), want) {
			return entry.Name(), nil
		}
	}
	return "", fs.ErrNotExist
}

// fileError names the file once, quoted: a PathError would repeat it raw. It returns nil for nil.
func fileError(name string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("%.300q: %w", name, err)
}
