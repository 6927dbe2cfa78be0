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

// List returns, by name, the profiles whose names have a prefix. They may be open.
func List(ctx context.Context, prefix string) ([]Profile, error) {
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

// Snapshot returns a copy in memory of a profile's last commit. It takes no lock, so
// the profile may be in play. It fails with fs.ErrNotExist if there is none.
func Snapshot(ctx context.Context, name string) (*store.Memory, error) {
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

// Delete removes a profile for good. It fails with store.ErrLocked if the profile
// is open, and with fs.ErrNotExist if there is none.
func Delete(ctx context.Context, name string) error {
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
