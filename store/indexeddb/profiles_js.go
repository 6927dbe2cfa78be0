package indexeddb

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/hinterland/hinterland/internal/browser"
	"github.com/hinterland/hinterland/store"
)

// Profile is one of the site's profiles.
type Profile struct {
	Name string
	// Modified is the time of its last commit, or zero if it has had none.
	Modified time.Time
}

// Profiles returns, by name, the profiles whose names have a prefix. They may be open.
func Profiles(ctx context.Context, prefix string) ([]Profile, error) {
	factory, err := browser.Factory()
	if err != nil {
		return nil, err
	}
	databases, err := browser.Await(ctx, factory, "databases")
	if err != nil {
		return nil, err
	}
	var profiles []Profile
	for i := range databases.Length() {
		name, ours := strings.CutPrefix(databases.Index(i).Get("name").String(), namePrefix)
		if !ours || !strings.HasPrefix(name, prefix) {
			continue
		}
		if modified, err := modifiedAt(name); !errors.Is(err, fs.ErrNotExist) { // one that cannot be read is still there
			profiles = append(profiles, Profile{name, modified})
		}
	}
	slices.SortFunc(profiles, func(a, b Profile) int { return strings.Compare(a.Name, b.Name) })
	return profiles, nil
}

func modifiedAt(name string) (time.Time, error) {
	db, err := browser.OpenDatabase(namePrefix + name)
	if err != nil {
		return time.Time{}, err
	}
	defer db.Close()
	var request js.Value
	err = db.View(aboutTable, func(table js.Value) { request = table.Call("get", modifiedKey) })
	if err != nil || request.Get("result").Type() != js.TypeNumber {
		return time.Time{}, err
	}
	return time.UnixMilli(int64(request.Get("result").Float())), nil
}

// OpenSnapshot returns a copy in memory of a profile's last commit. It takes no lock, so
// the profile may be in play. It fails with fs.ErrNotExist if there is none.
func OpenSnapshot(ctx context.Context, name string) (*store.Memory, error) {
	db, err := browser.OpenDatabase(namePrefix + name)
	if err != nil {
		return nil, named(name, err)
	}
	defer db.Close()
	entries, err := readRange(db, keyRange("", ""), 0)
	if err != nil {
		return nil, named(name, err)
	}
	snapshot := store.NewMemory()
	for i, e := range entries {
		if err := errors.Join(e.Err, snapshot.Commit(ctx, []store.Write{{Key: e.Key, Value: e.Value}})); err != nil {
			return nil, named(name, err)
		}
		entries[i].Value = nil // so that the profile is not in memory twice
	}
	return snapshot, nil
}

// Replace makes a profile a copy of another store, in one transaction. After a failure it is as it
// was, though a crash can leave a new one empty. It fails with store.ErrLocked if the profile is open.
func Replace(ctx context.Context, name string, from store.Store) error {
	var writes []store.Write
	if err := from.Scan(ctx, "", func(e store.Entry) error {
		writes = append(writes, store.Write{Key: e.Key, Value: e.Value})
		return e.Err
	}); err != nil {
		return err
	}
	unlock, err := lock(ctx, name)
	if err != nil {
		return named(name, err)
	}
	defer unlock()
	_, err = modifiedAt(name)
	isNew := errors.Is(err, fs.ErrNotExist)
	db, err := browser.OpenDatabase(namePrefix+name, entryTable, aboutTable)
	if err != nil {
		return named(name, err)
	}
	err = db.Update(func(tx js.Value) {
		tx.Call("objectStore", entryTable).Call("clear")
		write(tx, writes)
	})
	db.Close()
	if err != nil && isNew {
		err = errors.Join(err, browser.DeleteDatabase(namePrefix+name))
	}
	return named(name, err)
}

// DeleteProfile removes a profile for good. It fails with store.ErrLocked if the profile
// is open, and with fs.ErrNotExist if there is none.
func DeleteProfile(ctx context.Context, name string) error {
	unlock, err := lock(ctx, name)
	if err != nil {
		return named(name, err)
	}
	defer unlock()
	if _, err := modifiedAt(name); errors.Is(err, fs.ErrNotExist) {
		return named(name, err)
	}
	return named(name, browser.DeleteDatabase(namePrefix+name))
}
