package bolt

import (
	"bytes"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store"
)

// salvaged returns what Salvage makes of an image, which must be a sound profile.
func salvaged(t *testing.T, image []byte) (model, Report) {
	from, to := tempPath(t), tempPath(t)
	writeFile(t, from, image)
	report, err := Salvage(t.Context(), from, to, nil)
	require.NoError(t, err)
	require.True(t, bytes.Equal(image, readFile(t, from)))
	s, got := mustOpen(t, to), model{}
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		got[e.Key] = e.Value
		return e.Err
	}))
	requireSound(t, s, got)
	require.EqualValues(t, len(got), report.Entries)
	return got, report
}

func TestSalvageOfASoundFileIsACopy(t *testing.T) {
	v := newVictim(t)
	got, report := salvaged(t, v.image)
	assert.Equal(t, v.want, got)
	assert.Empty(t, report.Problems)
}

func TestSalvageDropsOnlyWhatIsLostAndSaysWhere(t *testing.T) {
	v := newVictim(t)
	image, _ := v.spoilt(t)
	got, report := salvaged(t, image)
	gap := gapOf(report.Problems[len(report.Problems)-1])
	require.NotNil(t, gap)
	for key := range v.want {
		if key > gap.After && key < gap.Before {
			delete(v.want, key)
		}
	}
	assert.Equal(t, v.want, got)
}

func TestSalvageFindsTheLastCommitWithoutTheMetaPages(t *testing.T) {
	v := newVictim(t)
	clear(v.image[:2*pageSize])
	got, report := salvaged(t, v.image)
	assert.Equal(t, v.want, got)
	assert.NotZero(t, report.Damaged)
}

func TestSalvageOfACutFileKeepsTheNewestValueThatSurvives(t *testing.T) {
	v := newVictim(t)
	for _, quarters := range []int{1, 2, 3} {
		image := v.image[:len(v.image)*quarters/4/pageSize*pageSize]
		got, report := salvaged(t, image)
		assert.ErrorContains(t, report.Problems[0], "cut short")
		for key, value := range v.want {
			if len(value) > 10 && bytes.Contains(image, value) {
				assert.Equal(t, string(value), string(got[key]))
			}
		}
	}
}

func TestSalvageReadsAProfileThatIsOpen(t *testing.T) {
	s, to := mustOpen(t, played(t, 4)), tempPath(t)
	_, err := Salvage(t.Context(), s.Path(), to, nil)
	require.NoError(t, err)
	requireSoundFile(t, to, after(4))
}

func TestSalvageOverwritesNothingAndMakesNoEmptyProfile(t *testing.T) {
	from, to := played(t, 2), tempPath(t)
	_, err := Salvage(t.Context(), from, from, nil)
	assert.ErrorIs(t, err, fs.ErrExist)

	require.NoError(t, os.Truncate(from, 2*pageSize))
	_, err = Salvage(t.Context(), from, to, nil)
	assert.ErrorIs(t, err, store.ErrDamaged)
	writeFile(t, from, []byte("dear diary"))
	_, err = Salvage(t.Context(), from, to, nil)
	assert.ErrorIs(t, err, ErrNotProfile)
	assert.NoFileExists(t, to)
}
