// Package slots opens, lists, copies and deletes a game's saves, in the same way on every
// platform. A slot is a bbolt file on a desktop or a phone, and IndexedDB in a browser.
//
// Every call blocks. To go on drawing meanwhile, make it in a page.Task.
package slots

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/archive"
)

// Folder is where a game keeps its saves. Its name and its slots' must be valid
// file names on Linux, macOS and Windows alike.
type Folder struct {
	// Game names the folder, within the system's usual place for saves.
	Game string
	// Dir, if set, is the folder itself. Android and iOS need it, as an absolute path, since only
	// an app's own code can ask the system where its files belong. A browser ignores it.
	Dir string
}

// Slot is one save.
type Slot struct {
	Name string
	// Modified is about when it was last saved.
	Modified time.Time
}

// Path returns where a slot is kept: its file, or in a browser its name in package indexeddb.
// With ".key" added, it is a good place for session.LoadKey.
func (f Folder) Path(slot string) (string, error) { return f.path(slot) }

// List returns the slots by name, without opening them.
func (f Folder) List(ctx context.Context) ([]Slot, error) { return f.list(ctx) }

// Open opens a slot, creating it if it is missing. It fails with store.ErrLocked if
// another program or tab has it open.
func (f Folder) Open(ctx context.Context, slot string) (store.Store, error) {
	path, err := f.path(slot)
	if err != nil {
		return nil, err
	}
	return open(ctx, path)
}

// Delete removes a slot for good. It fails with store.ErrLocked if the slot is open,
// and with fs.ErrNotExist if there is none.
func (f Folder) Delete(ctx context.Context, slot string) error {
	path, err := f.path(slot)
	if err != nil {
		return err
	}
	return remove(ctx, path)
}

// Copy replaces the slot to with the last commit of from, which may be in play.
// After a failure or a crash, to is as it was, though a browser's crash can leave a new slot empty.
// It fails with store.ErrLocked if to is open.
func (f Folder) Copy(ctx context.Context, from, to string) error {
	if from == to {
		return fmt.Errorf("slot %.200q cannot be copied onto itself", from)
	}
	path, err := f.path(to)
	if err != nil {
		return err
	}
	source, err := f.snapshot(ctx, from)
	if err != nil {
		return err
	}
	return errors.Join(copyTo(ctx, source, path), source.Close())
}

// Export writes the last commit of a slot, which may be in play, as an [archive].
func (f Folder) Export(ctx context.Context, slot string, w io.Writer) error {
	source, err := f.snapshot(ctx, slot)
	if err != nil {
		return err
	}
	return errors.Join(archive.Write(ctx, w, source), source.Close())
}

// Import replaces a slot with what Export wrote, on this platform or another. Unless the
// whole archive is sound, the slot stays as it was. It fails with store.ErrLocked if the slot is open.
func (f Folder) Import(ctx context.Context, slot string, r io.Reader) error {
	path, err := f.path(slot)
	if err != nil {
		return err
	}
	return unpack(ctx, r, path)
}

func (f Folder) snapshot(ctx context.Context, slot string) (*snapshot, error) {
	path, err := f.path(slot)
	if err != nil {
		return nil, err
	}
	return takeSnapshot(ctx, path)
}
