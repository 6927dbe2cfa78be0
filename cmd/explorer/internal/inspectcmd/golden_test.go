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
	"github.com/hinterland/hinterland/internal/profile/codec"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/profile/record"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/worlditem"
)

// The files in testdata hold the story as each format saved it.
var update = flag.Bool("update", false, "write this format's golden files; never those of a released one")

func TestThisFormatHasGoldenFiles(t *testing.T) {
	name := fmt.Sprint("testdata/format", record.Version)
	if *update {
		s := open(t, filepath.Join(t.TempDir(), "new.profile"))
		story := inspecttest.Play(t, s)
		story.Share(t)
		addPagesAndRemovals(t, story)
		require.NoError(t, s.CopyTo(t.Context(), name+".profile", nil))
		require.NoError(t, os.WriteFile(name+".jsonl", []byte(succeed(t, "export", "--profile", name+".profile")), 0o644))
	}
	succeed(t, "check", "--profile", name+".profile")
	assert.Equal(t, string(readFile(t, name+".jsonl")), succeed(t, "export", "--profile", name+".profile"))
	imported := filepath.Join(t.TempDir(), "new.profile")
	succeed(t, "import", name+".jsonl", "--profile", imported)
	succeed(t, "diff", name+".profile", imported)
}

// addPagesAndRemovals leaves a group of several pages with tile edits, and an item that is no more.
func addPagesAndRemovals(t *testing.T, s inspecttest.Story) {
	profile, ids := journal.NewProfile(s.Config.Store), worlditem.NewMinter(1<<40)
	h, _, err := profile.Header(t.Context())
	require.NoError(t, err)
	var batch journal.Batch
	for n := range 3 {
		item := world.StackItem{ID: ids.Next(), Kind: "Bread", Pos: worldtest.At(300, 5)}
		item.Props, err = codec.AppendValue(nil, world.Props{"Text": strings.Repeat("crumb ", 1400)})
		require.NoError(t, err)
		batch.Put(s.Away, item.ID, codec.AppendItem(nil, &item, codec.Posted))
		batch.EditTile(s.Away, record.TileEdit{Layer: "ground", Center: world.Vec{X: float64(328 - 16*n), Y: 8}})
	}
	batch.Remove(s.Away, ids.Next(), journal.Removal{})
	h.Commit++
	_, err = profile.Commit(t.Context(), &batch, h)
	require.NoError(t, err)
}

func TestReadingAProfileOfFormat1ChangesNothingAndSavingRaisesItsFormat(t *testing.T) {
	path, story := copyOfFormat1(t), inspecttest.Play(t, store.NewMemory())
	before, s := readFile(t, path), open(t, path)
	story.Resume(t, s).Abandon()
	assert.Equal(t, before, readFile(t, path))

	g := story.Resume(t, s)
	worldtest.Set(g, story.Chest, worldtest.Purse{Gold: 8})
	g.Commit()
	versions := make(map[string]byte)
	require.NoError(t, s.Scan(t.Context(), "", func(e store.Entry) error {
		versions[e.Key] = e.Value[4]
		return e.Err
	}))
	assert.Equal(t, []byte{2, 2, 1}, []byte{versions[record.HeaderKey], versions["g/"+story.Home.String()], versions["g/chunk/cellar/0/-20,0"]})
	for _, args := range [][]string{
		{"stats"}, {"tree"}, {"ls"}, {"ls", story.Home.String()}, {"show", story.Posted.String()}, {"find", "--kind", "Bread"},
		{"players"}, {"branches"}, {"posts"}, {"check"}, {"export"}, {"map", path + ".png"}, {"backup", path + ".1"}, {"salvage", path + ".2"},
	} {
		succeed(t, append(args, "--profile", path)...)
	}
	succeed(t, "reset", story.Away.String(), "--profile", path+".1")
	succeed(t, "compact", "--profile", path+".1")
	succeed(t, "check", "--profile", path+".1")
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
