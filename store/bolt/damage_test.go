package bolt

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

const victimTurns = 25

// victim is a profile three levels deep, with old pages in its free space.
type victim struct {
	image []byte
	want  model
	path  string
}

func newVictim(t testing.TB) victim {
	s := mustOpen(t, tempPath(t))
	play(t, s, 1, victimTurns)
	return victim{readFile(t, s.Path())[:s.Size()], after(victimTurns), tempPath(t)}
}

func flipped(image []byte, bit int) []byte {
	image = bytes.Clone(image)
	image[bit/8] ^= 1 << (bit % 8)
	return image
}

// someBit favours the starts of pages, where the structure is.
func (v victim) someBit(rng *rand.Rand) int {
	page := rng.IntN(len(v.image) / pageSize)
	return 8*page*pageSize + rng.IntN(8*[]int{32, 256, pageSize}[rng.IntN(3)])
}

// suffer requires a damaged image to be refused, or to give no wrong answer.
// It returns how many keys are damaged, or -1 for a refusal.
func (v victim) suffer(t testing.TB, image []byte, commit bool, what string) int {
	writeFile(t, v.path, image)
	s, err := Open(v.path)
	if err != nil {
		require.True(t, errors.Is(err, store.ErrDamaged) || errors.Is(err, ErrNotProfile), "%s: %v", what, err)
		require.ErrorContains(t, err, v.path)
		require.True(t, bytes.Equal(image, readFile(t, v.path)), "%s: the file changed", what)
		return -1
	}
	defer s.Close()
	damaged, err := compare(t.Context(), s, v.want)
	require.NoError(t, err, what)
	if damaged > 0 {
		report, err := s.Verify(t.Context(), nil)
		require.NoError(t, err, what)
		require.NotZero(t, report.Damaged, what)
	}
	require.True(t, bytes.HasPrefix(readFile(t, v.path), image), "%s: the file changed", what)
	if commit {
		want := maps.Clone(v.want).apply(turn(victimTurns + 1))
		require.NoError(t, s.Commit(t.Context(), turn(victimTurns+1)), what)
		require.NoError(t, s.Close())
		s, err = OpenReadOnly(v.path)
		require.NoError(t, err, what)
		defer s.Close()
		_, err := compare(t.Context(), s, want)
		require.NoError(t, errors.Join(err, s.Damage()), "%s, then a commit", what)
		_ = os.Remove(v.path + ".1.bak")
	}
	return damaged
}

func TestNoBitFlipOrTruncationGivesAWrongAnswer(t *testing.T) {
	v, rng := newVictim(t), rand.New(rand.NewPCG(3, 0))
	outcomes := map[int]int{}
	for i := range rounds(1000, 20000) {
		if i%10 == 0 {
			size := rng.IntN(len(v.image))
			require.Equal(t, -1, v.suffer(t, v.image[:size], false, fmt.Sprint("cut to ", size)))
			continue
		}
		bit := v.someBit(rng)
		damaged := v.suffer(t, flipped(v.image, bit), soaking || i%10 == 1, fmt.Sprint("bit ", bit))
		require.NotEqual(t, -1, damaged, "one flipped bit, %d, keeps the whole profile shut", bit)
		outcomes[min(damaged, 2)]++
	}
	t.Logf("flips that cost no key: %d, one key: %d, more: %d", outcomes[0], outcomes[1], outcomes[2])
	assert.NotZero(t, outcomes[1])
}

func TestNoFlipInAPageHeaderKeepsTheProfileShut(t *testing.T) {
	v := newVictim(t)
	var metas pages.Metas
	require.NoError(t, metas.Read(bytes.NewReader(v.image)))
	meta, _, _ := metas.Newest()
	for page := range meta.End {
		// The root page is the one way in, so it is always tried.
		for bit := 0; bit < 8*56 && (soaking || page == meta.Root); bit++ {
			bit := 8*int(meta.Offset(page)) + bit
			require.NotEqual(t, -1, v.suffer(t, flipped(v.image, bit), false, fmt.Sprint("bit ", bit)), "bit %d", bit)
		}
	}
}

// A flip in a page number can lead to an old page, whose checksums are all good.
func TestFlipInABranchOrTheFreeListLosesNothing(t *testing.T) {
	v, tried := newVictim(t), 0
	for at := 2 * pageSize; at < len(v.image); at += pageSize {
		page := v.image[at:]
		first, stride := map[byte]int{0x01: 24, 0x10: 16}[page[8]], map[byte]int{0x01: 16, 0x10: 8}[page[8]]
		for i := 0; first > 0 && i < int(page[10]); i += rounds(5, 1) {
			for bit := range 7 {
				bit += 8 * (at + first + i*stride)
				require.Zero(t, v.suffer(t, flipped(v.image, bit), soaking, fmt.Sprint("bit ", bit)))
				tried++
			}
		}
	}
	assert.Greater(t, tried, 100)
}

// Versions of a leaf have the same layout, so an offset that is whole pages out can land on an old entry.
func TestOffsetIntoAnOldLeafIsNotFollowed(t *testing.T) {
	s := mustOpen(t, tempPath(t))
	v := victim{path: tempPath(t), want: model{}}
	for _, value := range []string{"first", "other", "third"} {
		writes := []store.Write{{Key: "g/01", Value: []byte(value)}}
		require.NoError(t, s.Commit(t.Context(), writes))
		v.want.apply(writes)
	}
	image := readFile(t, s.Path())
	live, old := bytes.Index(image, []byte("third")), bytes.Index(image, []byte("other"))
	require.Greater(t, old, live)
	offset := image[live/pageSize*pageSize+36:] // of the second element
	binary.NativeEndian.PutUint32(offset, binary.NativeEndian.Uint32(offset)+uint32(old-live))
	assert.Positive(t, v.suffer(t, image, false, "moved offset"))
}

func TestFlipInAMetaPageDoesNotLoseTheLastCommit(t *testing.T) {
	v := newVictim(t)
	for bit := 0; bit < 8*80; bit += rounds(13, 1) {
		for page := range 2 {
			require.Zero(t, v.suffer(t, flipped(v.image, 8*page*pageSize+bit), soaking, fmt.Sprint("bit ", bit)))
		}
	}
}

func TestWorseDamageToAMetaPageNeverRollsBackTheLastCommit(t *testing.T) {
	v := newVictim(t)
	var metas pages.Metas
	require.NoError(t, metas.Read(bytes.NewReader(v.image)))
	meta, _, _ := metas.Newest()
	for page := range 2 {
		image := bytes.Clone(v.image)
		copy(image[page*pageSize+32:], "scribble")
		assert.Zero(t, v.suffer(t, image, true, "scribble"))
		if page == int(meta.Tx%2) {
			clear(image[meta.Offset(meta.Root):][:pageSize])
			assert.Equal(t, -1, v.suffer(t, image, true, "scribble, and no root"))
		}
	}
}

func TestLostPageCostsOnlyItsOwnKeys(t *testing.T) {
	v := newVictim(t)
	for at := 2 * pageSize; at < len(v.image); at += pageSize {
		image := bytes.Clone(v.image)
		clear(image[at:][:pageSize])
		damaged := v.suffer(t, image, soaking, fmt.Sprint("zeros at ", at))
		require.True(t, damaged >= 0 && damaged < len(gameKeys)/4, "zeros at %d cost %d keys", at, damaged)
	}
}

func TestPageOfAnOlderCommitIsNoticed(t *testing.T) {
	v := victim{path: tempPath(t)}
	var images [2][]byte
	for i, value := range []string{"old", "new"} {
		s := mustOpen(t, tempPath(t))
		v.want = model{"g/01": bytes.Repeat([]byte(value), 10)}
		require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: "g/01", Value: v.want["g/01"]}}))
		images[i] = readFile(t, s.Path())
	}
	at := bytes.Index(images[1], v.want["g/01"])
	copy(images[1][at-dataAt:], images[0][at-dataAt:at+30])
	assert.Equal(t, -1, v.suffer(t, images[1], false, "old entry"))
}

// spoilt returns the victim with the page of a live index row zeroed.
func (v victim) spoilt(t *testing.T) (image []byte, damaged int) {
	for at := 2 * pageSize; ; at += pageSize {
		image = bytes.Clone(v.image)
		clear(image[at:][:pageSize])
		damaged = v.suffer(t, image, false, "zeros")
		if damaged > 20 && bytes.Contains(v.image[at:][:pageSize], []byte("i/000")) {
			return image, damaged
		}
	}
}

func TestFirstCommitRebuildsAFlawedFileAndKeepsIt(t *testing.T) {
	v := newVictim(t)
	image, before := v.spoilt(t)
	s := mustOpen(t, v.path)
	require.ErrorIs(t, s.Damage(), store.ErrDamaged)
	entries, err := s.Read(t.Context(), gameKeys)
	require.NoError(t, err)
	lost := entries[slices.IndexFunc(entries, func(e store.Entry) bool { return e.Err != nil })+5]
	require.ErrorContains(t, lost.Err, v.path)

	writes := []store.Write{{Key: lost.Key, Value: []byte("anew")}}
	require.NoError(t, s.Commit(t.Context(), writes))
	damaged, err := compare(t.Context(), s, v.want.apply(writes))
	require.NoError(t, err)
	assert.Equal(t, before-1, damaged, "the other lost keys are still known to be lost")
	assert.Equal(t, image, readFile(t, v.path+".1.bak"))
	assert.Equal(t, []string{"slot.profile", "slot.profile.1.bak"}, namesIn(t, filepath.Dir(v.path)))
}

func TestDamageWhileOpenGivesErrorsAndNoCrash(t *testing.T) {
	v, rng := newVictim(t), rand.New(rand.NewPCG(4, 0))
	for i := range rounds(60, 5000) {
		writeFile(t, v.path, v.image)
		s := mustOpen(t, v.path)
		f, err := os.OpenFile(v.path, os.O_RDWR, 0)
		require.NoError(t, err)
		at := int64(v.someBit(rng) / 8)
		switch i % 3 {
		case 0:
			_ = f.Truncate(at / int64(1+i%2*100)) // Windows refuses.
		case 1:
			_, err = f.WriteAt(make([]byte, 3000), at)
		case 2:
			_, err = f.WriteAt([]byte{0xFF, 0xFF}, at/pageSize*pageSize+10+2*rng.Int64N(8))
		}
		require.NoError(t, errors.Join(err, f.Close()))
		if _, err := compare(t.Context(), s, v.want); err != nil {
			require.ErrorIs(t, err, store.ErrDamaged, "round %d", i)
		}
		writes := turn(100 + i)
		if err = s.Commit(t.Context(), writes); err != nil {
			err = s.Commit(t.Context(), writes) // This one rebuilds.
		}
		if err == nil {
			_, err := compare(t.Context(), s, maps.Clone(v.want).apply(writes))
			require.NoError(t, err, "round %d", i)
		}
		require.NoError(t, s.Close())
		_ = os.Remove(v.path + ".1.bak")
	}
}

func TestCheckerNoticesAWrongAnswer(t *testing.T) {
	s := mustOpen(t, played(t, 3))
	for _, wrong := range []model{after(2), after(3).apply([]store.Write{{Key: "z", Value: []byte("missing")}})} {
		_, err := compare(t.Context(), s, wrong)
		assert.Error(t, err)
	}
}
