//go:build !js

package session

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// LoadKey returns the key kept in a file. If there is no such file it makes
// one that only its owner can read. A damaged file is an error and is left as
// it is, because a new key would be a new player. In a browser the path
// is only a name, under which the site keeps the key.
func LoadKey(path string) (Key, error) {
	key, err := readKey(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = writeKey(path, NewKey()); err == nil {
			key, err = readKey(path)
		}
	}
	if err != nil {
		return Key{}, fmt.Errorf("key file %q: %w", path, err)
	}
	return key, nil
}

func readKey(path string) (key Key, err error) {
	f, err := os.Open(path)
	if err != nil {
		return key, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, 1024))
	if err == nil {
		err = key.UnmarshalText(text)
	}
	return key, err
}

// writeKey makes the file whole or not at all. Of two processes that race, the
// first keeps its key.
func writeKey(path string, key Key) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = fmt.Fprintf(f, "%x\n", key.private.Bytes())
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Link(f.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(f.Name(), path) // the file system has no hard links
}
