package inspectcmd

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/store/postgres"
)

// Commands work on a world in a database through a private copy in a file. Its "path"
// is its URL without the password, so that nothing which is printed can have that.

// resolveURL returns the path of a world in a database.
func (t *tool) resolveURL(url string) (string, error) {
	path, err := postgres.Describe(url)
	if t.urls == nil {
		t.urls = make(map[string]string)
	}
	t.urls[path] = url
	return path, err
}

func inDatabase(path string) bool { return postgres.IsURL(path) }

// scratchFile returns a new path in a folder that goes when the job ends.
func (j *job) scratchFile() (string, error) {
	dir, err := os.MkdirTemp("", "hinterland-")
	if err != nil {
		return "", err
	}
	j.scratch = append(j.scratch, dir)
	return filepath.Join(dir, "copy.profile"), nil
}

func (j *job) removeScratch() (err error) {
	for _, dir := range j.scratch {
		err = errors.Join(err, os.RemoveAll(dir))
	}
	return err
}

// download copies one commit of a world to a scratch file.
func (j *job) download(path string) (file string, err error) {
	from, err := postgres.OpenReadOnly(j.ctx, j.urls[path])
	if err != nil {
		return "", err
	}
	defer from.Close()
	if file, err = j.scratchFile(); err != nil {
		return "", err
	}
	_, err = bolt.Replace(j.ctx, file, func(to *bolt.Store) error { return copyAll(j.ctx, to, from, j.meter.count("copying")) })
	return file, err
}

func copyAll(ctx context.Context, to, from store.Store, progress func(bytes int)) error {
	const perCommit = 8 << 20
	var writes []store.Write
	var size int
	err := from.Scan(ctx, "", func(e store.Entry) error {
		writes = append(writes, store.Write{Key: e.Key, Value: e.Value})
		size += len(e.Key) + len(e.Value)
		if size < perCommit {
			return nil
		}
		progress(size)
		batch := writes
		writes, size = nil, 0
		return to.Commit(ctx, batch)
	})
	if err != nil {
		return err
	}
	return to.Commit(ctx, writes)
}

// edit is bolt.Edit, for a file or a database.
func (j *job) edit(change func(*bolt.Store) error) (kept string, err error) {
	if !inDatabase(j.path) {
		return bolt.Edit(j.ctx, j.path, j.meter.stage("copying"), change)
	}
	existing, err := postgres.OpenReadOnly(j.ctx, j.urls[j.path]) // or a mistyped name would make a world
	if err != nil {
		return "", err
	}
	defer existing.Close()
	return j.upload(func() (string, error) { return j.download(j.path) }, change)
}

// replace is bolt.Replace, for a file or a database.
func (j *job) replace(fill func(*bolt.Store) error) (kept string, err error) {
	if !inDatabase(j.path) {
		return bolt.Replace(j.ctx, j.path, fill)
	}
	return j.upload(j.scratchFile, fill)
}

// upload becomes the world's writer, changes a file, and then replaces the world with that.
func (j *job) upload(makeFile func() (string, error), change func(*bolt.Store) error) (kept string, err error) {
	to, err := postgres.Open(j.ctx, j.urls[j.path])
	if err != nil {
		return "", err
	}
	defer to.Close()
	file, err := makeFile()
	if err != nil {
		return "", err
	}
	draft, err := bolt.Open(file)
	if err != nil {
		return "", err
	}
	defer draft.Close()
	if err := change(draft); err != nil {
		return "", err
	}
	return to.Replace(j.ctx, draft)
}

// copyTo writes a profile to a file, or to a world that has nothing in it.
func (j *job) copyTo(path string, from *bolt.Store) error {
	if !inDatabase(path) {
		return from.CopyTo(j.ctx, path, j.meter.stage("writing"))
	}
	to, err := postgres.Open(j.ctx, j.urls[path])
	if err != nil {
		return err
	}
	defer to.Close()
	if err := to.Scan(j.ctx, "", func(store.Entry) error { return fmt.Errorf("%s exists already", path) }); err != nil {
		return err
	}
	_, err = to.Replace(j.ctx, from)
	return err
}

// worldsInDatabase lists them all if --profile names none, and otherwise that one.
func (j *job) worldsInDatabase() (slots []bolt.Slot, _ error) {
	base := j.urls[j.path]
	_, query, hasQuery := strings.Cut(base[strings.Index(base, "@")+1:], "?")
	if strings.Contains("&"+query, "&world=") {
		_, name, _ := strings.Cut(j.path, "?world=")
		name, err := url.PathUnescape(name)
		return []bolt.Slot{{Name: name, Path: j.path}}, err
	}
	separator := "?"
	if hasQuery {
		separator = "&"
	}
	names, err := postgres.Worlds(j.ctx, base)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		path, err := j.resolveURL(strings.TrimRight(base, "&") + separator + "world=" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20"))
		if err != nil {
			return nil, err
		}
		slots = append(slots, bolt.Slot{Name: name, Path: path})
	}
	return slots, nil
}

// headerInDatabase reads a world's header without copying the world.
func (j *job) headerInDatabase(path string) (record.Header, error) {
	s, err := postgres.OpenReadOnly(j.ctx, j.urls[path])
	if err != nil {
		return record.Header{}, err
	}
	h, _, err := record.NewFramer().ReadHeader(j.ctx, s)
	return h, errors.Join(err, s.Close())
}
