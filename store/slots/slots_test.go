package slots_test

import (
	"bytes"
	"io"
	"io/fs"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/slots"
)

// These tests run on files, and in a browser on IndexedDB.

func newFolder(t *testing.T) slots.Folder {
	if runtime.GOOS == "js" {
		return slots.Folder{Game: t.Name()}
	}
	return slots.Folder{Dir: t.TempDir()}
}

// play opens a slot and saves one key in it.
func play(t *testing.T, f slots.Folder, slot, key string) store.Store {
	s, err := f.Open(t.Context(), slot)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, s.Close()) })
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: key, Value: []byte("saved")}}))
	return s
}

func keysIn(t *testing.T, f slots.Folder, slot string) (keys []string) {
	s, err := f.Open(t.Context(), slot)
	require.NoError(t, err)
	defer s.Close()
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		keys = append(keys, e.Key)
		return e.Err
	}))
	return keys
}

func names(t *testing.T, f slots.Folder) (names []string) {
	list, err := f.List(t.Context())
	require.NoError(t, err)
	for _, slot := range list {
		names = append(names, slot.Name)
		assert.WithinDuration(t, time.Now(), slot.Modified, time.Hour)
	}
	return names
}

func TestSlotsAreListedCopiedAndDeleted(t *testing.T) {
	f, ctx := newFolder(t), t.Context()
	assert.Empty(t, names(t, f))
	play(t, f, "één", "new")
	other := play(t, f, "Slot 2", "old")
	assert.Equal(t, []string{"Slot 2", "één"}, names(t, f))

	require.ErrorIs(t, f.Copy(ctx, "één", "Slot 2"), store.ErrLocked)
	require.ErrorIs(t, f.Delete(ctx, "Slot 2"), store.ErrLocked)
	require.NoError(t, other.Close())
	require.NoError(t, f.Copy(ctx, "één", "Slot 2"), "from a slot that is in play")
	assert.Equal(t, []string{"new"}, keysIn(t, f, "Slot 2"))

	require.NoError(t, f.Delete(ctx, "Slot 2"))
	assert.ErrorIs(t, f.Delete(ctx, "Slot 2"), fs.ErrNotExist)
	assert.ErrorIs(t, f.Copy(ctx, "Slot 2", "three"), fs.ErrNotExist)
	assert.ErrorIs(t, f.Export(ctx, "Slot 2", io.Discard), fs.ErrNotExist)
	assert.Equal(t, []string{"één"}, names(t, f))
}

func TestOnlyASoundArchiveReplacesASlot(t *testing.T) {
	f, ctx := newFolder(t), t.Context()
	play(t, f, "one", "new")
	require.NoError(t, play(t, f, "two", "old").Close())
	var file bytes.Buffer
	require.NoError(t, f.Export(ctx, "one", &file))

	for _, slot := range []string{"two", "three"} {
		require.ErrorIs(t, f.Import(ctx, slot, bytes.NewReader(file.Bytes()[:file.Len()-1])), store.ErrDamaged)
	}
	assert.Equal(t, []string{"one", "two"}, names(t, f))
	assert.Equal(t, []string{"old"}, keysIn(t, f, "two"))
	require.NoError(t, f.Import(ctx, "two", &file))
	assert.Equal(t, []string{"new"}, keysIn(t, f, "two"))
}

func TestANameThatSomeSystemForbidsIsRefusedOnAll(t *testing.T) {
	for _, name := range []string{"", "../up", "NUL", "a:b"} {
		_, err := newFolder(t).Open(t.Context(), name)
		assert.ErrorContains(t, err, "slot name")
	}
}
