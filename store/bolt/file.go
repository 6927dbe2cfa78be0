package bolt

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"

	"go.etcd.io/bbolt"

	"github.com/hinterland/hinterland/store/bolt/internal/disk"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// file is an open profile. bbolt writes it, and keeps the pages of a commit
// from being reused while they are read; package pages does the reading.
type file struct {
	os *os.File
	// opened is the file as it was found, and is what is read while db is nil.
	opened examined
	// db is nil if the file is read-only or flawed.
	db *bbolt.DB

	tx      atomic.Uint64 // the last acknowledged
	size    atomic.Int64
	wedged  atomic.Bool // bbolt panicked while holding a lock
	readers sync.Pool
}

// load takes over f, which the caller has locked if need be.
func load(ctx context.Context, f *os.File, writable bool) (_ *file, err error) {
	defer func() {
		if err != nil {
			disk.Release(f)
		}
	}()
	x, err := examineFile(ctx, f)
	if err != nil {
		return nil, err
	}
	x.survey = nil // Only Salvage needs it, and it grows with the file.
	loaded := &file{os: f, opened: x}
	loaded.tx.Store(x.meta.Tx)
	loaded.size.Store(x.meta.Bytes())
	if writable && x.flaw == nil {
		loaded.db, err = openDB(f, x.meta)
	}
	return loaded, err
}

func examineFile(ctx context.Context, f *os.File) (examined, error) {
	info, err := f.Stat()
	if err != nil {
		return examined{}, err
	}
	return examine(ctx, f, info.Size())
}

func openDB(f *os.File, meta pages.Meta) (db *bbolt.DB, err error) {
	options := &bbolt.Options{
		Timeout: 1, PageSize: int(meta.Size), NoStatistics: true,
		OpenFile: func(string, int, os.FileMode) (*os.File, error) { return f, nil },
	}
	// To map more of the file, a commit must wait for every reader. Address space
	// is free, except on Windows, where the file would grow to fill it.
	if runtime.GOOS != "windows" && strconv.IntSize == 64 {
		options.InitialMmapSize = int(max(1<<30, 2*meta.Bytes()))
	}
	disk.HandOverLock(f)
	err = guard(func() (err error) {
		db, err = bbolt.Open(f.Name(), 0, options)
		return err
	})
	return db, err
}

func (f *file) close() (err error) {
	if f.db != nil && !f.wedged.Load() {
		err = guard(f.db.Close)
	}
	disk.Release(f.os)
	return err
}

// begin starts a transaction. bbolt cannot recover from a panic there, so the
// cause of one is looked for first.
func (f *file) begin(writable bool) (tx *bbolt.Tx, err error) {
	var metas pages.Metas
	if err := metas.Read(f.os); err != nil {
		return nil, err
	}
	if !metas.Usable() || f.wedged.Load() {
		return nil, errPanicked
	}
	err = guard(func() (err error) {
		tx, err = f.db.Begin(writable)
		return err
	})
	if errors.Is(err, errPanicked) {
		f.wedged.Store(true)
	}
	return tx, err
}

// end releases a transaction, unless it has been committed.
func (f *file) end(tx *bbolt.Tx) {
	if !f.wedged.Load() && errors.Is(guard(tx.Rollback), errPanicked) {
		f.wedged.Store(true)
	}
}

// read calls use with a reader of the last commit.
func (f *file) read(use func(*reader) error) error {
	if f.db == nil {
		return f.withReader(0, func() (pages.Tree, error) { return f.opened.tree, nil }, use)
	}
	acknowledged := f.tx.Load()
	tx, err := f.begin(false)
	if isUnmapped(err) { // so nothing can write either
		return f.withReader(f.tx.Load(), f.lastTree, use)
	}
	if err != nil {
		return err
	}
	defer f.end(tx)
	if uint64(tx.ID()) < acknowledged {
		return errPanicked
	}
	return f.withReader(uint64(tx.ID()), func() (pages.Tree, error) { return f.treeOf(tx) }, use)
}

// withReader reuses a reader, with the pages that it holds if they are of the same commit.
// Without that, loading small groups takes 30% longer.
func (f *file) withReader(tx uint64, tree func() (pages.Tree, error), use func(*reader) error) error {
	pooled, _ := f.readers.Get().(*reader)
	r := cmp.Or(pooled, new(reader))
	if pooled == nil || r.tx != tx {
		t, err := tree()
		if err != nil {
			return err
		}
		r.reset(t, tx)
	}
	defer f.readers.Put(r)
	return use(r)
}

// treeOf returns the entries as they stood when tx began.
func (f *file) treeOf(tx *bbolt.Tx) (pages.Tree, error) {
	return f.tree(pages.ID(tx.Cursor().Bucket().Root()), f.opened.meta.Span(tx.Size()))
}

// lastTree returns the entries that the meta pages lead to.
func (f *file) lastTree() (pages.Tree, error) {
	meta, err := f.newest()
	if err != nil {
		return pages.Tree{}, err
	}
	return f.tree(meta.Root, meta.End)
}

func (f *file) tree(buckets, end pages.ID) (pages.Tree, error) {
	file := pages.File{ReaderAt: f.os, Size: f.opened.meta.Size, End: end}
	root, err := file.Bucket(buckets, bucketName)
	return pages.Tree{File: file, Root: root}, err
}
