// Package mapscan opens map editors' files on disk, and reports what a world holds.
package mapscan

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ldtk"
	"github.com/hinterland/hinterland/world/tiled"
)

// Map is a Source read from files on disk. To see them as they are after a
// save, call Open again.
type Map struct {
	world.Source
	info world.Info
	*disk
}

// Open reads an LDtk project, a Tiled map or a Tiled world. It fails if that
// file is missing or malformed; faults in the files of distant levels show when
// they are loaded. What the file refers to may lie above its folder.
func Open(path string) (*Map, error) {
	if path == "" {
		return nil, errors.New("no map file was named")
	}
	full, err := filepath.Abs(path)
	if err = cmp.Or(err, checkFile(full)); err != nil {
		return nil, fmt.Errorf("open map %q: %w", path, err)
	}
	m := &Map{disk: &disk{root: filepath.Dir(full), seen: map[string]stamp{}}}
	if m.Source, err = choose(m.disk, filepath.Base(full)); err == nil {
		m.info, err = m.Source.Describe(context.Background())
	}
	if err != nil {
		return nil, fmt.Errorf("open map %q: %w", path, err)
	}
	return m, nil
}

func checkFile(path string) error {
	info, err := os.Stat(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if err == nil && info.IsDir() {
		return errors.New("this is a folder; name the map file in it")
	}
	return err
}

func choose(fsys fs.FS, name string) (world.Source, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".ldtk", ".ldtkl":
		return ldtk.Source(fsys, name), nil
	case ".tmx", ".tmj", ".world", ".xml", ".tsx", ".tsj", ".tx", ".tj": // the last four, for Tiled's reader to explain
		return tiled.Source(fsys, name), nil
	case ".json":
		if isLDtk(fsys, name) {
			return ldtk.Source(fsys, name), nil
		}
		return tiled.Source(fsys, name), nil
	}
	return nil, errors.New("its name does not end in .ldtk, .tmx, .tmj, .json or .world")
}

// isLDtk reports whether a JSON file has LDtk's version key. If it cannot be read, Tiled's reader says why.
func isLDtk(fsys fs.FS, name string) bool {
	const maxSize = 256 << 20 // as the readers have it
	if info, err := fs.Stat(fsys, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize {
		return false
	}
	data, _ := fs.ReadFile(fsys, name)
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	var doc struct{ JSONVersion *string }
	return json.Unmarshal(text, &doc) == nil && doc.JSONVersion != nil
}

// Describe returns what Open read.
func (m *Map) Describe(context.Context) (world.Info, error) { return m.info, nil }
