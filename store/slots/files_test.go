//go:build !js

package slots

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store/bolt"
)

func TestAPhoneNeedsAFolderFromTheGame(t *testing.T) {
	for _, system := range []string{"android", "ios"} {
		_, err := Folder{Game: "game"}.dir(system)
		assert.ErrorContains(t, err, "Folder.Dir")
		dir, err := Folder{Game: "game", Dir: "files"}.dir(system)
		require.NoError(t, err)
		assert.Equal(t, "files", dir)
	}
}

func TestADesktopSlotIsThatOfPackageBolt(t *testing.T) {
	want, err := bolt.ProfilePath("game", "one")
	require.NoError(t, err)
	got, err := Folder{Game: "game"}.Path("one")
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
