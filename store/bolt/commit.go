package bolt

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// fill is how full a split leaves a page. Keys mostly arrive in ascending runs.
const fill = 0.9

// commit applies writes in one transaction. After an error that wraps
// store.ErrDamaged, bbolt must not write to this file again.
func (f *file) commit(ctx context.Context, writes []store.Write) error {
	tx, err := f.begin(true)
	if err != nil {
		return err
	}
	defer f.end(tx)
	if err := f.checkUnchanged(); err != nil {
		return err
	}
	tree, err := f.treeOf(tx)
	if err != nil {
		return err
	}
	f.db.AllocSize = int(min(tree.Offset(tree.End/8), 16<<20)) // bbolt's own 16 MB would dwarf a small save
	err = guard(func() error {
		ed := editor{old: newReader(tree), bucket: tx.Bucket([]byte(bucketName)), tx: uint64(tx.ID())}
		ed.bucket.FillPercent = fill
		if err := ed.apply(ctx, writes); err != nil {
			return err
		}
		return tx.Commit()
	})
	if err != nil {
		return err
	}
	meta, err := f.newest()
	if err == nil {
		f.tx.Store(meta.Tx)
		f.size.Store(meta.Bytes())
	}
	return err
}

func (f *file) newest() (pages.Meta, error) {
	var metas pages.Metas
	if err := metas.Read(f.os); err != nil {
		return pages.Meta{}, err
	}
	meta, flaw, err := metas.Newest()
	return meta, cmp.Or(err, flaw)
}

// checkUnchanged makes sure that the file is at the last acknowledged commit.
// After a failed sync of its meta page a later one stands, but may not be on
// disk, and bbolt would go on to overwrite the one that is.
func (f *file) checkUnchanged() error {
	meta, err := f.newest()
	if err != nil {
		return err
	}
	if meta.Tx != f.tx.Load() {
		return pages.Damagef("the file is at commit %d, not %d", meta.Tx, f.tx.Load())
	}
	return pages.FileOf(f.os, meta).CheckFreeList(meta)
}

// editor merges writes into the chain of entries, in order of key.
type editor struct {
	old    *reader
	bucket *bbolt.Bucket
	tx     uint64
	totals totals

	// open is the entry whose link is not settled yet, if its key is not nil.
	open struct {
		key, value []byte
		next       []byte // the old key that follows it, or nil
		complete   bool   // whether nothing is lost between them
	}
}

func (ed *editor) apply(ctx context.Context, writes []store.Write) error {
	saved, err := ed.old.manifest()
	if err != nil {
		return err
	}
	ed.totals = saved.totals
	for _, w := range lastWrites(writes) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := ed.write(storedKey(nil, w.Key), w.Value); err != nil {
			return err
		}
	}
	if err := ed.flushOpen(ed.open.next); err != nil {
		return err
	}
	return putManifest(ed.bucket, manifest{ed.tx, ed.totals}, ed.old.tree.Size)
}

// putManifest replaces the manifest, and keeps its link.
func putManifest(b *bbolt.Bucket, s manifest, size pages.Size) error {
	value := s.value(size)
	copy(value[:sumAt], b.Get([]byte(manifestKey)))
	return b.Put([]byte(manifestKey), value)
}

// lastWrites returns the last write to each key, in order of key.
func lastWrites(writes []store.Write) []*store.Write {
	sorted := make([]*store.Write, len(writes))
	for i := range writes {
		sorted[len(writes)-1-i] = &writes[i]
	}
	slices.SortStableFunc(sorted, func(a, b *store.Write) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(sorted, func(a, b *store.Write) bool { return a.Key == b.Key })
}

func (ed *editor) write(key, data []byte) error {
	if ed.open.next != nil && bytes.Compare(ed.open.next, key) < 0 {
		if err := ed.flushOpen(ed.open.next); err != nil {
			return err
		}
	}
	e, err := ed.find(ed.old.Seek, key)
	if err != nil {
		return err
	}
	exists := bytes.Equal(e.Key, key)
	if !exists && data == nil {
		return nil
	}
	next := bytes.Clone(ed.old.Following())
	complete := linked(e, next)
	if exists {
		ed.totals.remove(e.Head)
	}
	if data == nil {
		if err := ed.old.CheckSiblings(); err != nil {
			return err
		}
	}
	// Adding or removing a key changes the link of the one before.
	if ed.open.key == nil && (!exists || data == nil) {
		if err := ed.reopenBefore(key); err != nil {
			return err
		}
	}
	if data == nil {
		ed.open.next, ed.open.complete = next, ed.open.complete && complete
		return ed.bucket.Delete(key)
	}
	if err := ed.flushOpen(key); err != nil {
		return err
	}
	ed.open.key, ed.open.value = key, newValue(key, data, uint32(ed.tx))
	ed.open.next, ed.open.complete = next, complete
	ed.totals.add(ed.open.value)
	return nil
}

// find also makes sure of the pages that bbolt is about to follow.
func (ed *editor) find(seek func([]byte) error, key []byte) (*pages.Element, error) {
	if err := seek(key); err != nil {
		return nil, err
	}
	if ed.old.Element() == nil {
		return nil, pages.Damagef("the page for key %.100q is unreadable", callersKey(key))
	}
	return ed.old.Element(), nil
}

func (ed *editor) reopenBefore(key []byte) error {
	e, err := ed.find(ed.old.SeekBefore, key)
	if err != nil {
		return err
	}
	value, _, err := ed.old.tree.Value(e)
	ed.open.key, ed.open.value = bytes.Clone(e.Key), make([]byte, max(len(value), dataAt))
	copy(ed.open.value, value)
	ed.open.next = bytes.Clone(ed.old.Following())
	ed.open.complete = linked(e, ed.open.next)
	return err
}

// flushOpen links the open entry to next, and stores it.
func (ed *editor) flushOpen(next []byte) error {
	open := ed.open
	if open.key == nil {
		return nil
	}
	ed.open.key, ed.open.next = nil, nil
	setLink(open.value, open.key, next, open.complete)
	return ed.bucket.Put(open.key, open.value)
}
