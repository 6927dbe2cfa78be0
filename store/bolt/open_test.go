package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.etcd.io/bbolt"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// edited returns a file after bbolt itself has changed it.
func edited(t *testing.T, path string, pageSize int, change func(*bbolt.Tx) error) []byte {
	db, err := bbolt.Open(path, 0o644, &bbolt.Options{PageSize: pageSize})
	require.NoError(t, err)
	require.NoError(t, errors.Join(db.Update(change), db.Close()))
	return readFile(t, path)
}

func TestUnusableFileIsRefusedByNameAndLeftAlone(t *testing.T) {
	otherBucket := func(tx *bbolt.Tx) error { _, err := tx.CreateBucket([]byte("other")); return err }
	laterSeal := func(tx *bbolt.Tx) error {
		return tx.Bucket([]byte(bucketName)).Put([]byte(manifestKey), newValue([]byte(manifestKey), binary.LittleEndian.AppendUint64(nil, 7), 0))
	}
	for name, c := range map[string]struct {
		image []byte
		want  error
		says  string
	}{
		"empty":                   {nil, store.ErrDamaged, "empty"},
		"cut short":               {readFile(t, played(t, 5))[:9000], store.ErrDamaged, "cut short, at 9000"},
		"text":                    {[]byte("dear diary\n"), ErrNotProfile, "not a Hinterland profile"},
		"zeros":                   {make([]byte, 1<<16), ErrNotProfile, "start is destroyed"},
		"other database":          {edited(t, tempPath(t), 8192, otherBucket), ErrNotProfile, ""},
		"other, same page size":   {edited(t, tempPath(t), pageSize, otherBucket), ErrNotProfile, ""},
		"from a later Hinterland": {edited(t, played(t, 5), 0, laterSeal), ErrNewer, "version 7"},
	} {
		path := tempPath(t)
		writeFile(t, path, c.image)
		_, errOpen := Open(path)
		_, errRead := OpenReadOnly(path)
		_, errSnapshot := OpenSnapshot(t.Context(), path, nil)
		_, errCompact := Compact(t.Context(), path, nil)
		for _, err := range []error{errOpen, errRead, errSnapshot, errCompact} {
			assert.ErrorIs(t, err, c.want, name)
			assert.ErrorContains(t, err, path, name)
			assert.ErrorContains(t, err, c.says, name)
		}
		assert.True(t, bytes.Equal(c.image, readFile(t, path)), name)
		assert.Len(t, namesIn(t, filepath.Dir(path)), 1, name)
	}
}

func TestOnlyOpenCreatesAFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "folder", "a.profile")
	_, errRead := OpenReadOnly(path)
	_, errSnapshot := OpenSnapshot(t.Context(), path, nil)
	_, errCompact := Compact(t.Context(), path, nil)
	for _, err := range []error{errRead, errSnapshot, errCompact} {
		assert.ErrorIs(t, err, fs.ErrNotExist)
	}
	requireSound(t, mustOpen(t, path), model{})
	assert.Equal(t, []string{"a.profile"}, namesIn(t, filepath.Dir(path)))
	_, err := Open(filepath.Dir(path))
	assert.ErrorContains(t, err, "folder")
}

func TestOneOfSeveralRacingCreatorsWins(t *testing.T) {
	path := tempPath(t)
	var stores [4]*Store
	var errs [4]error
	var racers sync.WaitGroup
	for i := range stores {
		racers.Go(func() { stores[i], errs[i] = Open(path) })
	}
	racers.Wait()
	winners := 0
	for i, s := range stores {
		if s == nil {
			assert.ErrorIs(t, errs[i], store.ErrLocked)
			continue
		}
		winners++
		play(t, s, 1, 1)
		require.NoError(t, s.Close())
	}
	assert.Equal(t, 1, winners)
}

func TestOpenProfileKeepsOthersOut(t *testing.T) {
	s, other := mustOpen(t, played(t, 2)), mustOpen(t, tempPath(t))
	var tries sync.WaitGroup
	for _, try := range []func() error{
		func() error { _, err := Open(s.Path()); return err },
		func() error { _, err := OpenReadOnly(s.Path()); return err },
		func() error { _, err := Compact(t.Context(), s.Path(), nil); return err },
		func() error { _, err := Replace(t.Context(), s.Path(), nil); return err },
		func() error { return other.CopyTo(t.Context(), s.Path(), nil) },
		func() error { return s.CopyTo(t.Context(), s.Path(), nil) },
	} {
		tries.Go(func() {
			err := try()
			assert.ErrorIs(t, err, store.ErrLocked)
			assert.ErrorContains(t, err, s.Path())
		})
	}
	tries.Wait()
	requireSound(t, s, after(2))
}

func TestReadersShareAReadOnlyFile(t *testing.T) {
	path := played(t, 2)
	require.NoError(t, os.Chmod(path, 0o444))
	s, err := OpenReadOnly(path)
	require.NoError(t, err)
	defer s.Close()
	requireSoundFile(t, path, after(2))
	assert.ErrorIs(t, s.Commit(t.Context(), turn(3)), store.ErrReadOnly)
}

func TestFullDiskLosesNothingAndARetrySucceeds(t *testing.T) {
	s := mustOpen(t, played(t, 5))
	writes := append(turn(6), ballast(0, 200, 1)...)
	s.file.db.MaxSize = int(s.Size())
	for range 2 {
		err := s.Commit(t.Context(), writes)
		require.ErrorIs(t, err, store.ErrFull)
		require.ErrorContains(t, err, s.Path())
		requireSound(t, s, after(5))
	}
	s.file.db.MaxSize = 0
	require.NoError(t, s.Commit(t.Context(), writes))
	requireSound(t, s, after(5).apply(writes))
}

func TestCommitThatStandsUnacknowledgedIsMadeDurableInANewFile(t *testing.T) {
	s := mustOpen(t, played(t, 5))
	play(t, s, 6, 6)
	s.file.tx.Add(^uint64(0)) // As if its last sync had failed.
	require.ErrorIs(t, s.Commit(t.Context(), turn(6)), store.ErrDamaged)
	play(t, s, 6, 7)
	requireSound(t, s, after(7))
	requireSoundFile(t, s.Path()+".1.bak", after(6))
}

func TestCommitToADeletedFileFailsAndCopyToRescuesIt(t *testing.T) {
	s := mustOpen(t, played(t, 5))
	if err := os.Remove(s.Path()); err != nil {
		t.Skip("this system does not delete open files")
	}
	assert.ErrorContains(t, s.Commit(t.Context(), turn(6)), "deleted")
	require.NoError(t, s.CopyTo(t.Context(), s.Path(), nil))
	requireSoundFile(t, s.Path(), after(5))
}

// failing is a disk whose nth read fails.
type failing struct {
	*bytes.Reader
	n *int
}

func (f failing) ReadAt(b []byte, at int64) (int, error) {
	*f.n--
	if *f.n == -1 {
		return 0, syscall.EIO
	}
	return f.Reader.ReadAt(b, at)
}

func TestEachFailedReadIsAnErrorAndNotAnAnswer(t *testing.T) {
	image := readFile(t, played(t, 6))
	for skip, left := 0, -1; left < 0; skip++ {
		left = skip
		x, err := examine(t.Context(), failing{bytes.NewReader(image), &left}, int64(len(image)))
		if err == nil {
			_, err = compare(t.Context(), &Store{file: &file{opened: x}}, after(6))
		}
		if left < 0 {
			require.ErrorIs(t, err, syscall.EIO, "read %d", skip)
			require.NotErrorIs(t, err, store.ErrDamaged)
		} else {
			require.NoError(t, err)
		}
	}
}

func TestBboltFindsNothingWrongWithAProfile(t *testing.T) {
	edited(t, played(t, 40), 0, func(tx *bbolt.Tx) error { return <-tx.Check() })
}

func TestFirstFormatStillOpens(t *testing.T) {
	path := tempPath(t)
	writeFile(t, path, readFile(t, "testdata/format1.profile"))
	s := mustOpen(t, path)
	requireSound(t, s, after(6))
	play(t, s, 7, 7)
	requireSound(t, s, after(7))
}

func TestSmallPagesAreReadByEveryToolAndRewrittenAsLargeOnes(t *testing.T) {
	sizeOf := func(path string) pages.Size {
		requireSoundFile(t, path, after(6))
		x, err := examine(t.Context(), bytes.NewReader(readFile(t, path)), int64(len(readFile(t, path))))
		require.NoError(t, err)
		return x.meta.Size
	}
	old, image := tempPath(t), readFile(t, "testdata/format1.profile")
	writeFile(t, old, image)
	require.Equal(t, pages.OldSize, sizeOf(old))

	snapshot, err := OpenSnapshot(t.Context(), old, nil)
	require.NoError(t, err)
	defer snapshot.Close()
	copied := tempPath(t)
	require.NoError(t, snapshot.CopyTo(t.Context(), copied, nil))
	assert.Equal(t, pages.NewSize, sizeOf(copied))

	kept, err := Compact(t.Context(), old, nil)
	require.NoError(t, err)
	assert.Equal(t, pages.NewSize, sizeOf(old))
	assert.Equal(t, image, readFile(t, kept))

	clear(image[:2*pages.OldSize])
	writeFile(t, old, image)
	salvaged := tempPath(t)
	_, err = Salvage(t.Context(), old, salvaged, nil)
	require.NoError(t, err)
	assert.Equal(t, pages.NewSize, sizeOf(salvaged))
}
