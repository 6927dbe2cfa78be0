package bolt

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/disk"
)

func TestSaveAsIsOneCommitWhileTheGamePlaysOn(t *testing.T) {
	s, slot := mustOpen(t, played(t, 5)), played(t, 2)
	require.NoError(t, s.Commit(t.Context(), ballast(0, 1500, 1)))
	playing := make(chan error, 1)
	var reports [][2]int64
	require.NoError(t, s.CopyTo(t.Context(), slot, func(done, total int64) {
		reports = append(reports, [2]int64{done, total})
		if len(reports) == 1 {
			go func() { playing <- s.Commit(t.Context(), append(turn(6), ballast(1400, 100, 2)...)) }()
		}
	}))
	require.NoError(t, <-playing)
	requireSoundFile(t, slot, after(5).apply(ballast(0, 1500, 1)))
	assert.Equal(t, 6, turnOf(t, s))
	assert.Equal(t, []string{"slot.profile"}, namesIn(t, filepath.Dir(slot)))
	require.Greater(t, len(reports), 5)
	assert.Equal(t, reports[0][1], reports[len(reports)-1][0], "progress ends at its total")
}

func TestCancelledSaveAsLeavesTheOldSlot(t *testing.T) {
	s, slot := mustOpen(t, tempPath(t)), played(t, 2)
	require.NoError(t, s.Commit(t.Context(), ballast(0, 500, 1)))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	require.ErrorIs(t, s.CopyTo(ctx, slot, func(int64, int64) { cancel() }), context.Canceled)
	requireSoundFile(t, slot, after(2))
	assert.Equal(t, []string{"slot.profile"}, namesIn(t, filepath.Dir(slot)))
}

func TestCopyKeepsDamageAsDamage(t *testing.T) {
	v := newVictim(t)
	image, _ := v.spoilt(t)
	for _, key := range gameKeys[:40] {
		if value := v.want[key]; len(value) > 100 {
			image = bytes.ReplaceAll(image, value, flipped(value, 400))
			break
		}
	}
	before := v.suffer(t, image, false, "the original")
	copied := tempPath(t)
	s := mustOpen(t, v.path)
	require.NoError(t, errors.Join(s.CopyTo(t.Context(), copied, nil), s.Close()))
	assert.Equal(t, before, v.suffer(t, readFile(t, copied), false, "the copy"))
}

func TestCompactShrinksAndKeepsEachOldFile(t *testing.T) {
	s := mustOpen(t, played(t, 10))
	writes := ballast(0, 200, 1)
	require.NoError(t, s.Commit(t.Context(), writes))
	for i := range writes {
		writes[i].Value = nil
	}
	require.NoError(t, errors.Join(s.Commit(t.Context(), writes), s.Close()))
	for _, suffix := range []string{".1.bak", ".2.bak"} {
		old := readFile(t, s.Path())
		kept, err := Compact(t.Context(), s.Path(), nil)
		require.NoError(t, err)
		assert.Equal(t, "slot.profile"+suffix, filepath.Base(kept))
		assert.True(t, bytes.Equal(old, readFile(t, kept)))
		assert.Less(t, len(readFile(t, s.Path())), 150_000)
		requireSoundFile(t, s.Path(), after(10))
	}
}

func TestEditTakesEffectWhollyOrNotAtAll(t *testing.T) {
	path, changedMind := played(t, 3), errors.New("changed my mind")
	for _, outcome := range []error{changedMind, nil} {
		requireSoundFile(t, path, after(3))
		assert.Len(t, namesIn(t, filepath.Dir(path)), 1)
		_, err := Edit(t.Context(), path, nil, func(s *Store) error {
			play(t, s, 4, 6)
			return outcome
		})
		require.Equal(t, outcome, err)
	}
	requireSoundFile(t, path, after(6))
	requireSoundFile(t, path+".1.bak", after(3))
}

func TestReplaceNeedsNoReadableOldFile(t *testing.T) {
	path := tempPath(t)
	fill := func(s *Store) error { return s.Commit(t.Context(), turn(1)) }
	kept, err := Replace(t.Context(), path, fill)
	require.NoError(t, err)
	assert.Empty(t, kept)

	writeFile(t, path, []byte("junk"))
	kept, err = Replace(t.Context(), path, fill)
	require.NoError(t, err)
	assert.Equal(t, "junk", string(readFile(t, kept)))
	requireSoundFile(t, path, after(1))
}

func TestRewritingKeepsALinkAndTheMode(t *testing.T) {
	path, link := played(t, 2), tempPath(t)
	if err := os.Symlink(path, link); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	require.NoError(t, os.Chmod(path, 0o600))
	before, _ := os.Stat(path)
	_, err := Edit(t.Context(), link, nil, func(s *Store) error { return s.Commit(t.Context(), turn(3)) })
	require.NoError(t, err)
	requireSoundFile(t, path, after(3))
	now, _ := os.Stat(path)
	assert.Equal(t, before.Mode(), now.Mode())
}

func TestDraftLeftByACrashIsClearedAway(t *testing.T) {
	s, slot := mustOpen(t, tempPath(t)), tempPath(t)
	var drafts [2]string
	for i := range drafts {
		f, err := disk.Temp(slot)
		require.NoError(t, err)
		require.NoError(t, f.Close())
		drafts[i] = f.Name()
	}
	require.NoError(t, os.Chtimes(drafts[0], time.Time{}, time.Unix(1e9, 0)))
	require.NoError(t, s.CopyTo(t.Context(), slot, nil))
	assert.NoFileExists(t, drafts[0])
	assert.FileExists(t, drafts[1], "a recent one may be in use")
}

func TestSlotsAreListedAndDeleted(t *testing.T) {
	for _, name := range []string{"XDG_DATA_HOME", "HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	slots, err := Slots("saltmarsh")
	require.NoError(t, err)
	assert.Empty(t, slots)

	s, err := OpenProfile("saltmarsh", "b")
	require.NoError(t, err)
	defer s.Close()
	other, err := ProfilePath("saltmarsh", "a é")
	require.NoError(t, err)
	require.NoError(t, s.CopyTo(t.Context(), other, nil))
	writeFile(t, other+".1.bak", nil)

	slots, err = Slots("saltmarsh")
	require.NoError(t, err)
	require.Len(t, slots, 2)
	info, _ := os.Stat(other)
	assert.Equal(t, Slot{Name: "a é", Path: other, Size: info.Size(), Modified: info.ModTime()}, slots[0])

	assert.ErrorIs(t, DeleteProfile("saltmarsh", "b"), store.ErrLocked)
	assert.NoError(t, DeleteProfile("saltmarsh", "a é"))
	assert.ErrorIs(t, DeleteProfile("saltmarsh", "a é"), fs.ErrNotExist)
}

func TestSlotNameMustSuitEverySystem(t *testing.T) {
	for _, name := range []string{"", "..", "../up", `a\b`, "a:b", "NUL", "com1.x", "end.", " lead", "\x1b[2J", "\xff", string(make([]byte, 200))} {
		_, err := ProfilePath("saltmarsh", name)
		assert.ErrorContains(t, err, "slot name", "%q", name)
		_, err = Slots(name)
		assert.ErrorContains(t, err, "game name", "%q", name)
	}
}
