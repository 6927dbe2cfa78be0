package mapscan

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// disk is a folder on disk whose names, unlike those of os.DirFS, may climb out
// of it with "..". It remembers what was read, and what was looked for in vain.
type disk struct {
	root string

	mu   sync.Mutex
	seen map[string]stamp
}

// stamp changes when a file is saved. It is zero for a missing one.
type stamp struct {
	size     int64
	modified time.Time
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UTC()}
}

// AllowsParents tells the map readers that names may begin with "..".
func (*disk) AllowsParents() {}

func (d *disk) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

// note keeps the first stamp, so that a save between two reads is still noticed.
func (d *disk) note(path string) {
	now := stampOf(path)
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, ok := d.seen[path]; !ok {
		d.seen[path] = now
	}
}

// Open implements fs.FS.
func (d *disk) Open(name string) (fs.File, error) {
	d.note(d.path(name))
	return os.Open(d.path(name))
}

// Stat implements fs.StatFS.
func (d *disk) Stat(name string) (fs.FileInfo, error) {
	info, err := os.Stat(d.path(name))
	if err != nil {
		d.note(d.path(name))
	}
	return info, err
}

// ReadDir implements fs.ReadDirFS. A listing is not remembered: a folder's
// stamp changes with any file in it, a game's own saves included.
func (d *disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.path(name)) }

// Changed reports whether a file that was read has since been saved or
// removed, or one that was missing has appeared. Any goroutine may call it.
func (d *disk) Changed() bool {
	d.mu.Lock()
	seen := maps.Clone(d.seen)
	d.mu.Unlock()
	for path, then := range seen {
		if stampOf(path) != then {
			return true
		}
	}
	return false
}
