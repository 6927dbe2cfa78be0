package bolt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hinterland/hinterland/store/bolt/internal/disk"
)

const (
	extension   = ".profile"
	maxNameSize = 128
)

// deviceName matches what Windows opens as a device, whatever the folder or extension.
var deviceName = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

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
	if err := checkName(slot); err != nil {
		return "", fmt.Errorf("slot name %.200q %w", slot, err)
	}
	return filepath.Join(folder, slot+extension), nil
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
	files, err := os.ReadDir(folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list profiles: %w", err)
	}
	var slots []Slot
	for _, file := range files {
		name, ok := strings.CutSuffix(file.Name(), extension)
		if !ok || checkName(name) != nil {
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
	return withPath(path, disk.Remove(path))
}

func gameFolder(game string) (string, error) {
	if err := checkName(game); err != nil {
		return "", fmt.Errorf("game name %.200q %w", game, err)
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
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}

// checkName's errors complete a sentence that starts with the name.
func checkName(name string) error {
	const forbidden = `/\:*?"<>|`
	switch {
	case name == "":
		return errors.New("is empty")
	case len(name) > maxNameSize:
		return fmt.Errorf("is longer than %d bytes", maxNameSize)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("holds a control character or is not UTF-8")
	case strings.ContainsAny(name, forbidden):
		return errors.New("holds one of " + forbidden)
	case strings.Trim(name, ". ") != name:
		return errors.New("starts or ends with a dot or a space")
	case deviceName.MatchString(name):
		return errors.New("is reserved on Windows")
	}
	return nil
}
