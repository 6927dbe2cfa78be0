package pages

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/hinterland/hinterland/store"
)

const (
	// copyRun is how many pages are copied between looks at the meta pages.
	copyRun = 128
	// maxPasses bounds the work that a writer can cause by outrunning the copy.
	maxPasses = 1000
)

var errOutrun = fmt.Errorf("%w, which changes it faster than it can be copied", store.ErrLocked)

// Source is a file that another process may be committing to.
type Source interface {
	io.ReaderAt
	io.Seeker
}

// Copy writes one whole commit of src to dst, without any lock.
//
// A commit writes only to pages that the one before it left free. So a page,
// once copied, stays good until some commit lists it as free. Copy reads the
// free list of each commit as it appears, and goes round again for the pages
// that have come back into use. If it misses a commit it starts afresh.
func Copy(ctx context.Context, dst *os.File, src Source, progress func(done, total int64)) error {
	c := copier{src: src, dst: dst, buf: make([]byte, copyRun*NewSize)}
	for pass := range maxPasses {
		if err := c.follow(); err != nil {
			return err
		}
		// The first pass takes free pages too, in case the free list is what is damaged.
		wanted := func(id ID) bool { return id < c.end && !c.good.has(id) && (pass == 0 || !c.free.has(id)) }
		settled := true
		for id := ID(firstPage); id < c.end; {
			n := ID(0)
			for n < copyRun && wanted(id+n) {
				n++
			}
			if n > 0 {
				settled = false
				if err := errors.Join(ctx.Err(), c.copy(id, n), c.follow()); err != nil {
					return err
				}
				if pass == 0 {
					progress(c.offset(min(id+n, c.end)), c.offset(c.end))
				}
			}
			id += max(n, 1)
		}
		if settled {
			_, err := dst.WriteAt(c.metas.bytes(), 0)
			return errors.Join(err, dst.Truncate(min(c.size, c.offset(c.end))))
		}
	}
	return errOutrun
}

type copier struct {
	src Source
	dst *os.File
	buf []byte

	// These describe the last commit seen.
	metas Metas
	seen  bool
	tx    uint64
	size  int64
	end   ID
	free  set

	good set // pages whose copy belongs to that commit
}

func (c *copier) offset(id ID) int64 { return c.metas.size.Offset(id) }

func (c *copier) copy(first, n ID) error {
	got, err := c.src.ReadAt(c.buf[:c.offset(n)], c.offset(first))
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for id := first; id < first+n; id++ {
		if !c.free.has(id) {
			c.good.add(id)
		}
	}
	_, err = c.dst.WriteAt(c.buf[:got], c.offset(first))
	return err
}

// follow catches up with the writer. A free list counts only if the meta pages
// are the same after it is read as before.
func (c *copier) follow() error {
	var now Metas
	for range maxPasses {
		if err := now.Read(c.src); err != nil || c.seen && now == c.metas {
			return err
		}
		if err := c.advance(&now); err != nil {
			return err
		}
	}
	return errOutrun
}

func (c *copier) advance(now *Metas) (err error) {
	if c.size, err = c.src.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	c.end, c.free = now.size.Span(c.size), nil
	meta, _, err := now.Newest()
	if err == nil {
		c.end = min(c.end, meta.End)
		if c.free, _, err = (File{c.src, now.size, c.end}).freeList(meta.Free); err != nil && !IsDamage(err) {
			return err
		}
	}
	var after Metas
	if err := after.Read(c.src); err != nil {
		return err
	}
	if err != nil || meta.Tx != c.tx+1 || after != *now {
		c.good = nil
	}
	c.good.subtract(c.free)
	c.metas, c.tx, c.seen = *now, meta.Tx, true
	return nil
}
