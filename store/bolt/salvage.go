package bolt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"sort"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/disk"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// Salvage writes what can be read of a profile, even one that Open refuses, to
// a new file. There, damaged and lost keys are simply absent. The Report counts
// what was saved, and its Problems say what was lost or may be out of date.
// Salvage does not change from, and fails with fs.ErrExist if to exists.
func Salvage(ctx context.Context, from, to string, progress Progress) (Report, error) {
	if _, err := os.Lstat(to); err == nil {
		return Report{}, withPath(to, fs.ErrExist)
	}
	f, err := disk.OpenLocked(from, os.O_RDONLY)
	if errors.Is(err, store.ErrLocked) {
		f, err = snapshot(ctx, from, nil)
	}
	if err != nil {
		return Report{}, withPath(from, err)
	}
	defer disk.Release(f)
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return Report{}, withPath(from, err)
	}
	var s salvage
	if err := s.examine(ctx, zeroFillReader{f}, size); err != nil {
		return Report{}, withPath(from, err)
	}
	err = create(to, func(d *draft) error {
		if err := s.copy(ctx, d.builder, progress); err != nil {
			return err
		}
		if err := s.fillGaps(ctx, d); err != nil {
			return err
		}
		if s.report.Entries == 0 && s.report.Damaged > 0 {
			return withPath(from, errors.Join(errors.New("nothing could be salvaged"), s.report.Problems[0]))
		}
		return nil
	})
	return s.report, withPath(to, err)
}

// zeroFillReader reads zeros where a disk cannot read, and past the end.
type zeroFillReader struct{ io.ReaderAt }

func (f zeroFillReader) ReadAt(b []byte, at int64) (int, error) {
	n, _ := f.ReaderAt.ReadAt(b, at)
	clear(b[n:])
	return len(b), nil
}

type salvage struct {
	examined
	report Report
	gaps   []*GapError
}

func (s *salvage) examine(ctx context.Context, r io.ReaderAt, size int64) (err error) {
	var metas pages.Metas
	if err := metas.Read(r); err != nil {
		return err
	}
	meta, flaw, unknown := metas.Newest()
	file := pages.FileOf(r, meta)
	if unknown != nil {
		file = pages.GuessFile(r, size)
		if meta, err = guessCommit(ctx, file); err != nil {
			return err
		}
		if meta.Root == 0 && errors.Is(unknown, ErrNotProfile) {
			return unknown
		}
		flaw = pages.Damagef("the meta pages do not say which commit is the last, so the newest in the file was taken")
	}
	if size < meta.Bytes() {
		flaw = truncated(size, meta)
	}
	file.End = min(file.End, file.Span(size))
	s.examined, err = examineCommit(ctx, file, meta)
	s.report.problem(cmp.Or(flaw, s.flaw))
	s.report.problem(s.stale)
	return err
}

// guessCommit finds the newest commit by its manifest, without the meta pages.
func guessCommit(ctx context.Context, f pages.File) (newest pages.Meta, err error) {
	roots, err := f.Roots(ctx, bucketName)
	for _, root := range roots {
		entries, _ := f.Bucket(root, bucketName)
		if saved, err := newReader(pages.Tree{File: f, Root: entries}).manifest(); err == nil && saved.tx > newest.Tx {
			newest = pages.Meta{Root: root, Tx: saved.tx}
		}
	}
	return newest, err
}

// copy adds the sound entries of the commit.
func (s *salvage) copy(ctx context.Context, b *builder, progress Progress) error {
	m := meter{progress: progress, total: s.tree.Bytes()}
	return m.finish(newReader(s.tree).scan(ctx, "", func(e store.Entry) error {
		s.report.count(e)
		m.add(len(e.Key), len(e.Value))
		if gap := gapOf(e.Err); gap != nil {
			s.gaps = append(s.gaps, gap)
		}
		if e.Err != nil {
			return nil
		}
		key := storedKey(nil, e.Key)
		return b.add(key, newValue(key, e.Value, 0))
	}))
}

// fillGaps fills the gaps from leaves that no branch leads to. It is for when the
// free list is lost too, so that live leaves cannot be told from old ones.
func (s *salvage) fillGaps(ctx context.Context, d *draft) error {
	if s.survey.FreeKnown || len(s.gaps) == 0 {
		return nil
	}
	leaves, err := s.orphansByAge(ctx)
	if err != nil {
		return err
	}
	out, err := d.open()
	if err != nil {
		return err
	}
	var page pages.Page
	var writes []store.Write
	r, held := newReader(s.tree), 0
	for i, id := range leaves {
		if err := page.Recover(s.tree.File, id, keyValidator(s.tree.File)); err != nil {
			return err
		}
		for j := range page.Elements {
			e, err := r.entry(callersKey(page.Elements[j].Key), &page.Elements[j])
			if err == nil && e.Err == nil && s.inGap(e.Key) {
				writes = append(writes, store.Write{Key: e.Key, Value: e.Value})
				held += len(e.Key) + len(e.Value) + 8*entryCost
			}
		}
		if held > batchSize || i == len(leaves)-1 {
			if err := out.Commit(ctx, writes); err != nil {
				return err
			}
			writes, held = nil, 0
		}
	}
	all, err := out.Verify(ctx, nil)
	if added := all.Entries - s.report.Entries; added > 0 {
		s.report.Entries, s.report.Bytes = all.Entries, all.Bytes
		s.report.problem(pages.Damagef("loose pages gave %d of the entries, which may be out of date or once deleted", added))
	}
	return err
}

// orphansByAge orders the loose leaves so that a key's newest value comes last.
func (s *salvage) orphansByAge(ctx context.Context) ([]pages.ID, error) {
	leaves, err := s.survey.Orphans(ctx)
	if err != nil {
		return nil, err
	}
	var page pages.Page
	stamps := make(map[pages.ID]uint32, len(leaves))
	for _, id := range leaves {
		if err := cmp.Or(ctx.Err(), page.Recover(s.tree.File, id, keyValidator(s.tree.File))); err != nil {
			return nil, err
		}
		for _, e := range page.Elements {
			stamps[id] = max(stamps[id], word(e.Head, stampAt))
		}
	}
	slices.SortStableFunc(leaves, func(a, b pages.ID) int { return cmp.Compare(stamps[a], stamps[b]) })
	return leaves, nil
}

func (s *salvage) inGap(key string) bool {
	i := sort.Search(len(s.gaps), func(i int) bool { return s.gaps[i].Before == "" || key < s.gaps[i].Before })
	return i < len(s.gaps) && key > s.gaps[i].After
}
