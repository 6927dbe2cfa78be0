package inspectcmd_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspectcmd"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
)

// The files in testdata hold the story as each format saved it.
var update = flag.Bool("update", false, "write this format's golden files; never those of a released one")

func TestThisFormatHasGoldenFiles(t *testing.T) {
	name := fmt.Sprint("testdata/format", record.Version)
	if *update {
		s := open(t, filepath.Join(t.TempDir(), "new.profile"))
		inspecttest.Play(t, s).Share(t)
		require.NoError(t, s.CopyTo(t.Context(), name+".profile", nil))
		require.NoError(t, os.WriteFile(name+".jsonl", []byte(succeed(t, "export", "--profile", name+".profile")), 0o644))
	}
	succeed(t, "check", "--profile", name+".profile")
}

func copyOfFormat1(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "old.profile")
	require.NoError(t, os.WriteFile(path, readFile(t, "testdata/format1.profile"), 0o600))
	return path
}

func TestANewerFormatIsRefusedByName(t *testing.T) {
	path := copyOfFormat1(t)
	s := open(t, path)
	frame := []byte{record.Version + 1, 0, 0xc0}
	sum := crc32.Checksum(append([]byte(record.HeaderKey), frame...), crc32.MakeTable(crc32.Castagnoli))
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: record.HeaderKey, Value: append(binary.BigEndian.AppendUint32(nil, sum), frame...)}}))
	want := fmt.Sprint("newer version of Hinterland: its format is version ", record.Version+1)
	_, err := world.Open(world.Config{Store: s})
	assert.ErrorContains(t, err, want)
	require.NoError(t, s.Close())
	for _, args := range [][]string{{"check"}, {"export"}, {"reset", "shared"}, {"salvage", path + ".new"}} {
		r := run(t, append(args, "--profile", path)...)
		assert.Equal(t, inspectcmd.ExitFailed, r.code, args)
		assert.Contains(t, r.err, want, args)
	}
}

func TestAProfileOfFormat1StillPlays(t *testing.T) {
	path := copyOfFormat1(t)
	s := inspecttest.Play(t, store.NewMemory())
	g := s.Resume(t, open(t, path))
	assert.Equal(t, "oats", worldtest.Script[inspecttest.Diet](g, s.Mule).Meals[6])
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
