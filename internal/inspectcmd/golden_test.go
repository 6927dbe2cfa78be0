package inspectcmd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/internal/worldtest"
	"github.com/hinterland/hinterland/store"
)

// The files in testdata hold the story as format 1 saved it. They never change.

func TestAProfileOfFormat1StillPlays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.profile")
	require.NoError(t, os.WriteFile(path, readFile(t, "testdata/format1.profile"), 0o600))
	s := inspecttest.Play(t, store.NewMemory())
	g := s.Resume(t, open(t, path))
	assert.Equal(t, 7, worldtest.Script[worldtest.Purse](g, s.Chest).Gold)
	assert.Equal(t, worldtest.At(100, 100), g.Live(s.Mule).Pos())
	assert.False(t, g.IsLive(s.Smashed) || g.IsLive(s.Eaten) || g.IsLive(s.Carried))
	g.Run(1)
	g.Commit()
	succeed(t, "check", "--profile", path)
}

func TestAProfileAndAnExportOfFormat1StillAgree(t *testing.T) {
	const old = "testdata/format1.profile"
	path := filepath.Join(t.TempDir(), "new.profile")
	succeed(t, "import", "testdata/format1.jsonl", "--profile", path)
	succeed(t, "diff", old, path)
	_, want, _ := strings.Cut(string(readFile(t, "testdata/format1.jsonl")), "\n")
	_, got, _ := strings.Cut(succeed(t, "export", "--profile", old), "\n")
	assert.Equal(t, want, got)
}
