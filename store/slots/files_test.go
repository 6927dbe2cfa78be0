//go:build !js

package slots

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store/bolt"
)

func TestAPhoneNeedsAFolderFromTheGame(t *testing.T) {
	given, err := filepath.Abs("files")
	require.NoError(t, err)
	for _, system := range []string{"android", "ios"} {
		for _, wrong := range []string{"", "files"} {
			_, err := Folder{Game: "game", Dir: wrong}.dir(system)
			assert.ErrorContains(t, err, "Folder.Dir")
		}
		dir, err := Folder{Game: "game", Dir: given}.dir(system)
		require.NoError(t, err)
		assert.Equal(t, given, dir)
	}
}

func TestADesktopSlotIsThatOfPackageBolt(t *testing.T) {
	want, err := bolt.ProfilePath("game", "one")
	require.NoError(t, err)
	got, err := Folder{Game: "game"}.Path("one")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
