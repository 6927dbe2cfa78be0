package slots

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/archive"
	"github.com/hinterland/hinterland/store/indexeddb"
	"github.com/hinterland/hinterland/store/internal/slotname"
)

type snapshot = store.Memory

func (f Folder) path(slot string) (string, error) {
	if err := errors.Join(slotname.Check("game", f.Game), slotname.Check("slot", slot)); err != nil {
		return "", err
	}
	return f.Game + "/" + slot, nil
}

func (f Folder) list(ctx context.Context) (list []Slot, err error) {
	if err := slotname.Check("game", f.Game); err != nil {
		return nil, err
	}
	profiles, err := indexeddb.Profiles(ctx, f.Game+"/")
	for _, p := range profiles {
		list = append(list, Slot{strings.TrimPrefix(p.Name, f.Game+"/"), p.Modified})
	}
	return list, err
}

func open(ctx context.Context, path string) (store.Store, error) {
	s, err := indexeddb.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	return s, nil
}

func remove(ctx context.Context, path string) error { return indexeddb.DeleteProfile(ctx, path) }

func takeSnapshot(ctx context.Context, path string) (*snapshot, error) {
	return indexeddb.OpenSnapshot(ctx, path)
}

func copyTo(ctx context.Context, from *snapshot, path string) error {
	return indexeddb.Replace(ctx, path, from)
}

func unpack(ctx context.Context, r io.Reader, path string) error {
	whole := store.NewMemory()
	if err := archive.Read(ctx, r, whole); err != nil {
		return err
	}
	return copyTo(ctx, whole, path)
}
