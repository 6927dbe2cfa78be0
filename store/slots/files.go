//go:build !js

package slots

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/archive"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/store/internal/slotname"
)

type snapshot = bolt.Store

// dir returns the folder on a system, which is a value of GOOS.
func (f Folder) dir(system string) (string, error) {
	switch {
	case (system == "android" || system == "ios") && !filepath.IsAbs(f.Dir): // an app does not start in a folder of its own
		return "", fmt.Errorf("on %s, Folder.Dir must be the absolute path of a folder that the app has from the system", system)
	case f.Dir != "":
		return f.Dir, nil
	}
	path, err := bolt.ProfilePath(f.Game, "any")
	return filepath.Dir(path), err
}

func (f Folder) path(slot string) (string, error) {
	dir, err := f.dir(runtime.GOOS)
	if err != nil {
		return "", err
	}
	if err := slotname.Check("slot", slot); err != nil {
		return "", err
	}
	return filepath.Join(dir, slot+slotname.Extension), nil
}

func (f Folder) list(context.Context) (list []Slot, err error) {
	dir, err := f.dir(runtime.GOOS)
	if err != nil {
		return nil, err
	}
	files, err := bolt.SlotsIn(dir)
	for _, file := range files {
		list = append(list, Slot{file.Name, file.Modified})
	}
	return list, err
}

func open(_ context.Context, path string) (store.Store, error) {
	s, err := bolt.Open(path)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func remove(_ context.Context, path string) error { return bolt.Remove(path) }

func takeSnapshot(ctx context.Context, path string) (*snapshot, error) {
	return bolt.OpenSnapshot(ctx, path, nil)
}

func copyTo(ctx context.Context, from *snapshot, path string) error {
	return from.CopyTo(ctx, path, nil)
}

func unpack(ctx context.Context, r io.Reader, path string) error {
	_, err := bolt.Replace(ctx, path, func(s *bolt.Store) error { return archive.Read(ctx, r, s) })
	return err
}
