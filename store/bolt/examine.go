package bolt

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// examined is the last commit of a file, ready to read.
type examined struct {
	tree   pages.Tree
	meta   pages.Meta
	survey *pages.Survey
	// flaw is why bbolt must not write to the file, if it must not.
	flaw error
	// stale is why sound-looking entries may be out of date, if they may.
	stale error
}

// examine checks the structure of a whole file, though not each value.
func examine(ctx context.Context, r io.ReaderAt, size int64) (examined, error) {
	if size == 0 {
		return examined{}, pages.Damagef("the file is empty")
	}
	var metas pages.Metas
	if err := metas.Read(r); err != nil {
		return examined{}, err
	}
	meta, flaw, err := metas.Newest()
	if pages.IsDamage(err) && meta.End > 0 {
		return examineNext(ctx, pages.File{ReaderAt: r, Size: meta.Size, End: meta.Span(size)}, meta.Tx+1, err)
	}
	if err != nil {
		return examined{}, err
	}
	if size < meta.Bytes() {
		return examined{}, truncated(size, meta)
	}
	if err := prefetch(ctx, r, meta.Bytes()); err != nil {
		return examined{}, err
	}
	x, err := examineCommit(ctx, pages.FileOf(r, meta), meta)
	if err == nil && x.tree.Empty() {
		return x, fmt.Errorf("%w, or nothing is left of it", ErrNotProfile)
	}
	x.flaw = cmp.Or(flaw, x.flaw)
	return x, cmp.Or(err, x.stale)
}

// examineNext finds commit tx without its meta page, which power loss can garble as it is
// written. The commit's other pages were synced first. Unless exactly one whole tree has that
// number, it returns the flaw as its error.
func examineNext(ctx context.Context, f pages.File, tx uint64, flaw error) (examined, error) {
	roots, err := f.Roots(ctx, bucketName)
	if err != nil {
		return examined{}, err
	}
	var found pages.ID
	for _, root := range roots {
		entries, _ := f.Bucket(root, bucketName) // Roots has read it.
		if entries == found || !isWholeCommit(ctx, pages.Tree{File: f, Root: entries}, tx) {
			continue
		}
		if found != 0 {
			return examined{}, flaw
		}
		found = entries
	}
	if found == 0 {
		return examined{}, cmp.Or(ctx.Err(), flaw)
	}
	return examined{
		tree: pages.Tree{File: f, Root: found}, meta: pages.Meta{End: f.End, Tx: tx, Size: f.Size},
		flaw: pages.Damagef("a meta page is unreadable, and commit %d was found whole without it", tx),
	}, nil
}

// isWholeCommit reports whether t has the manifest of commit tx, and every value that it counts.
func isWholeCommit(ctx context.Context, t pages.Tree, tx uint64) bool {
	r := newReader(t)
	want, err := r.manifest()
	if err != nil || want.tx != tx {
		return false
	}
	var found totals
	err = r.walk(ctx, nil, func(e *pages.Element) error {
		found.add(e.Head)
		entry, err := r.entry("", e)
		return cmp.Or(err, entry.Err)
	}, func(*GapError) error { return nil }) // Gaps may be older than the commit; a lost page shows in the totals.
	return err == nil && found == want.totals
}

// prefetch reads a file in order, which on a cold disk is far quicker than the tree's order.
func prefetch(ctx context.Context, r io.ReaderAt, size int64) error {
	buf := make([]byte, min(size, 256<<10))
	for at := int64(0); at < size && ctx.Err() == nil; at += int64(len(buf)) {
		if _, err := r.ReadAt(buf[:min(int64(len(buf)), size-at)], at); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func truncated(size int64, meta pages.Meta) error {
	return pages.Damagef("the file is cut short, at %d of %d bytes", size, meta.Bytes())
}

func examineCommit(ctx context.Context, f pages.File, meta pages.Meta) (x examined, err error) {
	root, rootFlaw := f.Bucket(meta.Root, bucketName)
	if rootFlaw != nil && !pages.IsDamage(rootFlaw) {
		return x, rootFlaw
	}
	x = examined{tree: pages.Tree{File: f, Root: root}, meta: meta}
	var found totals
	x.survey, err = pages.Walk(ctx, f, meta, root, func(e *pages.Element) {
		if !isManifest(e.Key) {
			found.add(e.Head)
		}
	})
	if err != nil {
		return x, err
	}
	x.flaw = cmp.Or(rootFlaw, x.survey.Flaw)
	if x.flaw != nil {
		if x.tree, err = x.survey.Repair(ctx, validator(f, meta.Tx)); err != nil {
			return x, err
		}
	}
	saved, err := newReader(x.tree).manifest()
	switch {
	case pages.IsDamage(err):
		x.flaw = cmp.Or(x.flaw, err)
	case err != nil:
		return x, err
	case saved.tx != meta.Tx:
		x.stale = pages.Damagef("the file mixes commits %d and %d", saved.tx, meta.Tx)
	case x.flaw == nil && saved.totals != found:
		x.flaw = pages.Damagef("the entries do not add up to the manifest")
		if saved.count != found.count || !hasBadValue(ctx, x.tree) {
			x.stale = fmt.Errorf("%w, so some are of another commit", x.flaw)
		}
	}
	return x, ctx.Err()
}

// keyValidator returns a test of whether an element's key is one that was written.
func keyValidator(f pages.File) func(previous, e, next *pages.Element) bool {
	return func(previous, e, next *pages.Element) bool {
		if linked(previous, e.Key) || linked(e, next.Key) {
			return true
		}
		value, _, err := f.Value(e)
		return err == nil && validValue(e.Key, value)
	}
}

// validator accepts a tree as complete if its entries match the manifest of a transaction.
func validator(f pages.File, tx uint64) pages.Validator {
	return pages.Validator{
		ValidKey: keyValidator(f),
		Checksum: func(e *pages.Element) uint64 {
			if isManifest(e.Key) {
				return 0
			}
			return uint64(word(e.Head, sumAt))
		},
		Complete: func(t pages.Tree, count, sums uint64) bool {
			saved, err := newReader(t).manifest()
			return err == nil && saved == manifest{tx, totals{count - 1, sums}} // the manifest does not count itself
		},
	}
}

func hasBadValue(ctx context.Context, t pages.Tree) bool {
	return pages.IsDamage(newReader(t).scan(ctx, "", func(e store.Entry) error {
		if gapOf(e.Err) != nil {
			return nil
		}
		return e.Err
	}))
}
