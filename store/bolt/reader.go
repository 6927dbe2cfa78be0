package bolt

import (
	"bytes"
	"cmp"
	"context"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// reader reads and checks the entries of one commit.
type reader struct {
	pages.Cursor
	tree pages.Tree
	tx   uint64

	key []byte
	// absent has the last that was found for each family of keys, by their first byte.
	absent [32]absence
}

// absence says that no key lies strictly between from and to, which is empty for the end.
type absence struct{ from, to []byte }

func (a *absence) has(key []byte) bool {
	return len(a.from) > 0 && bytes.Compare(a.from, key) < 0 && before(key, a.to)
}

func newReader(t pages.Tree) *reader {
	r := new(reader)
	r.reset(t, 0)
	return r
}

func (r *reader) reset(t pages.Tree, tx uint64) {
	r.Reset(t)
	r.tree, r.tx = t, tx
	for i := range r.absent {
		r.absent[i].from = r.absent[i].from[:0]
	}
}

// before orders a key and a limit that is empty for the end.
func before(key, limit []byte) bool { return len(limit) == 0 || bytes.Compare(key, limit) < 0 }

// get returns a key's entry. Damage is in the entry; the error is the disk's.
func (r *reader) get(key string) (store.Entry, error) {
	if key == "" {
		return store.Entry{}, nil
	}
	r.key = storedKey(r.key[:0], key)
	absent := &r.absent[int(key[0])%len(r.absent)]
	if absent.has(r.key) {
		return store.Entry{Key: key}, nil
	}
	if err := r.Seek(r.key); err != nil {
		return store.Entry{}, err
	}
	e, next := r.Element(), r.Following()
	switch {
	case e != nil && bytes.Equal(e.Key, r.key):
		return r.entry(key, e)
	case linked(e, next):
		absent.from, absent.to = append(absent.from[:0], e.Key...), append(absent.to[:0], next...)
		return store.Entry{Key: key}, nil
	}
	return store.Entry{Key: key, Err: pages.Damagef("key %.100q may be lost", key)}, nil
}

func (r *reader) entry(key string, e *pages.Element) (store.Entry, error) {
	value, owned, err := r.tree.Value(e)
	switch {
	case err != nil && !pages.IsDamage(err):
		return store.Entry{}, err
	case err != nil || !validValue(e.Key, value):
		return store.Entry{Key: key, Err: pages.Damagef("the value of key %.100q fails its checksum", key)}, nil
	case owned:
		return store.Entry{Key: key, Value: value[dataAt:]}, nil
	}
	return store.Entry{Key: key, Value: bytes.Clone(value[dataAt:])}, nil
}

func (r *reader) manifest() (manifest, error) {
	if err := r.Seek([]byte(manifestKey)); err != nil {
		return manifest{}, err
	}
	if r.Element() == nil {
		return decodeManifest(nil)
	}
	e, err := r.entry(manifestKey, r.Element())
	if err != nil {
		return manifest{}, err
	}
	return decodeManifest(e.Value)
}

// walk calls entry for each element under a stored prefix, and gap for each
// range of the prefix in which keys may be lost.
func (r *reader) walk(ctx context.Context, prefix []byte, entry func(*pages.Element) error, gap func(*GapError) error) error {
	start := prefix
	if len(start) == 0 {
		start = []byte(manifestKey)
	}
	var after []byte
	for err := r.Seek(start); ; err = r.Next() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		e, next := r.Element(), r.Following()
		if e != nil && !isManifest(e.Key) && bytes.HasPrefix(e.Key, prefix) {
			if err := entry(e); err != nil {
				return err
			}
		}
		if e != nil {
			after = append(after[:0], e.Key...)
		}
		if !linked(e, next) {
			if err := gap(&GapError{After: callersKey(after), Before: callersKey(next)}); err != nil {
				return err
			}
		}
		if next == nil || !bytes.HasPrefix(next, prefix) {
			return ctx.Err()
		}
	}
}

// scan is store.Store's Scan. A gap is given the first key that it could hold.
func (r *reader) scan(ctx context.Context, prefix string, visit func(store.Entry) error) error {
	return r.walk(ctx, storedKey(nil, prefix), func(e *pages.Element) error {
		entry, err := r.entry(callersKey(e.Key), e)
		if err != nil {
			return err
		}
		return visit(entry)
	}, func(gap *GapError) error {
		return visit(store.Entry{Key: max(prefix, gap.After+"\x00"), Err: gap})
	})
}
