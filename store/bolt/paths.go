package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/hinterland/hinterland/store/bolt/internal/disk"
	"github.com/hinterland/hinterland/store/internal/slotname"
)

// OpenProfile opens or creates the profile at [ProfilePath].
func OpenProfile(game, slot string) (*Store, error) {
	path, err := ProfilePath(game, slot)
	if err != nil {
		return nil, err
	}
	return Open(path)
}

// ProfilePath returns where a game's save slot belongs: game/slot.profile in
// the XDG data home, Application Support or AppData. Both names must be valid
// file names on Linux, macOS and Windows alike, so that saves can move between them.
func ProfilePath(game, slot string) (string, error) {
	folder, err := gameFolder(game)
	if err != nil {
		return "", err
	}
	if err := slotname.Check("slot", slot); err != nil {
		return "", err
	}
	return filepath.Join(folder, slot+slotname.Extension), nil
}

// Slot is a profile in a game's save folder.
type Slot struct {
	Name string
	Path string
	// Size and Modified are those of the file.
	Size     int64
	Modified time.Time
}

// Slots lists a game's profiles by name, without opening them.
func Slots(game string) ([]Slot, error) {
	folder, err := gameFolder(game)
	if err != nil {
		return nil, err
	}
	return SlotsIn(folder)
}

// SlotsIn is Slots for a folder of the game's choosing.
func SlotsIn(folder string) ([]Slot, error) {
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list profiles: %w", err)
	}
	var slots []Slot
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), slotname.Extension)
		if !ok || slotname.Check("slot", name) != nil {
			continue
		}
		path := filepath.Join(folder, file.Name())
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			slots = append(slots, Slot{Name: name, Path: path, Size: info.Size(), Modified: info.ModTime()})
		}
	}
	slices.SortFunc(slots, func(a, b Slot) int { return strings.Compare(a.Name, b.Name) })
	return slots, nil
}

// DeleteProfile removes a save slot for good. It fails with store.ErrLocked if
// the slot is open, and with fs.ErrNotExist if there is none.
func DeleteProfile(game, slot string) error {
	path, err := ProfilePath(game, slot)
	if err != nil {
		return err
	}
	return Remove(path)
}

// Remove is DeleteProfile for the profile at a path.
func Remove(path string) error { return withPath(path, disk.Remove(path)) }

func gameFolder(game string) (string, error) {
	if err := slotname.Check("game", game); err != nil {
		return "", err
	}
	folder, err := saveFolder()
	if err != nil {
		return "", fmt.Errorf("find the save folder: %w", err)
	}
	return filepath.Join(folder, game), nil
}

func saveFolder() (string, error) {
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" || runtime.GOOS == "ios" {
		return os.UserConfigDir()
	}
	// The XDG specification says to ignore a relative path.
	if folder := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(folder) {
		return folder, nil
	}
	if runtime.GOOS == "android" { // where the home folder is the shared /sdcard
		return "", errors.New("on Android the app must name its own, with slots.Folder.Dir")
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
