package inspectcmd_test

import (
	"bytes"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspectcmd"
	"github.com/hinterland/hinterland/internal/plain"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/bolt"
)

const game = "testgame"

type result struct {
	code     int
	out, err string
}

func runWith(t *testing.T, stdin string, args ...string) result {
	var out bytes.Buffer
	cmd := inspectcmd.New(game)
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetArgs(args)
	err := cmd.ExecuteContext(t.Context())
	r := result{code: inspectcmd.ExitCode(err), out: out.String()}
	if err != nil {
		r.err = err.Error()
	}
	return r
}

func run(t *testing.T, args ...string) result { return runWith(t, "", args...) }

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	r := run(t, args...)
	require.Zero(t, r.code, "%v: %s", args, r.err)
	return r.out
}

// play works in an empty folder, with a save folder whose default slot has the story.
func play(t *testing.T) (story inspecttest.Story, path string) {
	home := t.TempDir()
	for _, name := range []string{"XDG_DATA_HOME", "HOME", "AppData"} {
		t.Setenv(name, home)
	}
	t.Chdir(t.TempDir())
	s, err := bolt.OpenProfile(game, inspectcmd.DefaultProfile)
	require.NoError(t, err)
	story = inspecttest.Play(t, s)
	require.NoError(t, s.Close())
	return story, s.Path()
}

func open(t *testing.T, path string) *bolt.Store {
	s, err := bolt.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func spoil(t *testing.T, path, key string) {
	s := open(t, path)
	require.NoError(t, s.Commit(t.Context(), []store.Write{{Key: key, Value: []byte("spoiled")}}))
	require.NoError(t, s.Close())
}

func readFile(t *testing.T, path string) []byte {
	b, err := os.ReadFile(path)
	require.NoError(t, err)
	return b
}

func TestANameIsASlotAndAnythingElseAPath(t *testing.T) {
	_, slot := play(t)
	for given, want := range map[string]string{"default": slot, "a.db": "a.db", "saves/a": "saves/a", "./a": "./a"} {
		path, err := inspectcmd.ResolveProfile(game, given)
		require.NoError(t, err)
		assert.Equal(t, want, path)
	}
	_, err := inspectcmd.ResolveProfile(game, "")
	assert.ErrorContains(t, err, "empty")
}

func TestReadersReportAsSafeTextOrJSONWhileAGameHasAReadOnlyFileOpen(t *testing.T) {
	s, path := play(t)
	s.Config.Store = open(t, path)
	s.Share(t)
	require.NoError(t, os.Chmod(path, 0o400))
	before := readFile(t, path)
	for command, want := range map[string]string{
		"profiles": "default", "stats": "Bread", "tree": "Cart-0", "ls": "player/hero", "ls " + s.Home.String(): "Old Chest",
		"show " + s.Posted.String(): "here be dragons", "find --space cellar": "Sign", "diff default": "",
		"players": "hero", "branches": "merged", "posts": "ada",
		"map --size 320": "10", "check": "11", "export": `"type":"end"`,
	} {
		for _, flag := range []string{"--json=false", "--json"} {
			out := succeed(t, append(strings.Fields(command), flag)...)
			assert.Contains(t, out, want, command)
			assert.Equal(t, plain.Lines(out), out, command)
			for line := range strings.Lines(out) {
				assert.True(t, flag != "--json" || json.Valid([]byte(line)), "%s: %s", command, line)
			}
		}
	}
	assert.Equal(t, before, readFile(t, path))
	_, err := png.Decode(bytes.NewReader(readFile(t, "map.png")))
	assert.NoError(t, err)
}

func TestProfilesListsPlayTimeAndLastSaveAndWhatIsUnreadable(t *testing.T) {
	_, path := play(t)
	require.NoError(t, os.WriteFile(filepath.Join(filepath.Dir(path), "junk.profile"), []byte("junk"), 0o600))
	var slots []struct {
		Name, SavedAt, Error string
		PlayTimeMs           int
	}
	require.NoError(t, json.Unmarshal([]byte(succeed(t, "profiles", "--json")), &slots))
	require.Len(t, slots, 2)
	assert.Equal(t, "default", slots[0].Name)
	assert.InDelta(t, 50, slots[0].PlayTimeMs, 1)
	assert.NotEmpty(t, slots[0].SavedAt)
	assert.Contains(t, slots[1].Error, "junk.profile")
	assert.Equal(t, "[]\n", succeed(t, "profiles", "--json", "--game", "another"))
}

func TestExitCodesTellNoFromFailureFromInUse(t *testing.T) {
	s, path := play(t)
	open(t, path)
	for command, want := range map[string]result{
		"find --kind Dragon":         {code: inspectcmd.ExitNo, err: "no saved item matches"},
		"show " + s.Smashed.String(): {code: inspectcmd.ExitNo, err: "was destroyed"},
		"show " + s.Statue.String():  {code: inspectcmd.ExitNo, err: "untouched"},
		"ls chunk//0/9,9":            {code: inspectcmd.ExitNo, err: "no saved items"},

		"show " + s.Cart.String()[:8]: {code: inspectcmd.ExitFailed, err: "give more digits"},
		"check --profile absent":      {code: inspectcmd.ExitFailed, err: "absent.profile"},
		"find --area 1,2,3":           {code: inspectcmd.ExitFailed, err: "X,Y,WIDTH,HEIGHT"},
		"find --id xyz":               {code: inspectcmd.ExitFailed, err: "hexadecimal"},
		"map --size 100000":           {code: inspectcmd.ExitFailed, err: "size 100000"},
		"backup default":              {code: inspectcmd.ExitFailed, err: "exists already"},
		"salvage default":             {code: inspectcmd.ExitFailed, err: "exists already"},
		"reset":                       {code: inspectcmd.ExitFailed, err: "name a group"},
		"chekc":                       {code: inspectcmd.ExitFailed, err: "unknown command"},

		"compact":      {code: inspectcmd.ExitInUse, err: "in use"},
		"import":       {code: inspectcmd.ExitInUse, err: "in use"},
		"reset shared": {code: inspectcmd.ExitInUse, err: "in use"},
	} {
		got := run(t, strings.Fields(command)...)
		assert.Equal(t, want.code, got.code, command)
		assert.Contains(t, got.err, want.err, command)
	}
	assert.Contains(t, run(t, "map", path).err, "is not a PNG file")
	assert.NoFileExists(t, filepath.Join(filepath.Dir(path), "absent.profile"))
}

func TestWhateverChangesAProfileKeepsTheOldFile(t *testing.T) {
	s, path := play(t)
	text := succeed(t, "export")
	for _, command := range []string{"compact", "reset " + s.Home.String(), "import"} {
		before := readFile(t, path)
		r := runWith(t, text, append(strings.Fields(command), "--json")...)
		var report struct{ Kept string }
		require.NoError(t, json.Unmarshal([]byte(r.out), &report), r.err)
		assert.Equal(t, before, readFile(t, report.Kept), command)
		succeed(t, "check")
		assert.Equal(t, strings.HasPrefix(command, "reset"), run(t, "diff", report.Kept).code == inspectcmd.ExitNo && text != succeed(t, "export"))
	}
}

func TestAFailedImportChangesNothing(t *testing.T) {
	_, path := play(t)
	before := readFile(t, path)
	require.NoError(t, os.WriteFile("edit.jsonl", []byte("\n{\"type\":\"\\u001b[2J\"}\n"), 0o600))
	for _, slot := range []string{"default", "new"} {
		assert.Equal(t, result{inspectcmd.ExitFailed, "", `edit.jsonl: line 2: the type "\x1b[2J" is unknown`}, run(t, "import", "edit.jsonl", "--profile", slot))
	}
	assert.Equal(t, before, readFile(t, path))
	files, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, files, 1)
}

func TestABackupOfARunningGameIsOneCommit(t *testing.T) {
	s, path := play(t)
	g := s.Resume(t, open(t, path))
	worldtest.Set(g, s.Chest, worldtest.Purse{Gold: 8})
	g.Commit()
	succeed(t, "backup", "earlier")
	worldtest.Set(g, s.Chest, worldtest.Purse{Gold: 9})
	g.Commit()
	r := run(t, "diff", "earlier", "default")
	assert.Equal(t, inspectcmd.ExitNo, r.code)
	assert.Contains(t, r.out, "Chest Old Chest in chunk//0/0,0\n    scripts.purse.Gold: 8 -> 9\n")
}

func TestDamageIsNeverASilentAnswerAndSalvageGivesAPlayableProfile(t *testing.T) {
	s, path := play(t)
	spoil(t, path, "g/"+s.Away.String())
	before := readFile(t, path)
	for _, command := range []string{"check", "stats", "tree", "ls", "find --kind Cart", "find --kind Mule", "diff default", "map --size 320", "export"} {
		r := run(t, strings.Fields(command)...)
		assert.Equal(t, inspectcmd.ExitDamaged, r.code, command)
		assert.Contains(t, r.out+r.err, "group chunk//0/1,0", command)
	}
	assert.Contains(t, succeed(t, "salvage", "saved.db"), "Put 1 ownerless item on the ground.")
	assert.Equal(t, before, readFile(t, path))
	assert.True(t, s.Resume(t, open(t, "saved.db")).IsLive(s.Cargo))
}

func TestSalvageSaysWhenTheHeaderIsLost(t *testing.T) {
	_, path := play(t)
	spoil(t, path, "meta")
	r := run(t, "salvage", "saved")
	assert.Equal(t, inspectcmd.ExitDamaged, r.code)
	assert.Contains(t, r.err, "the header was lost")
	assert.NotContains(t, r.out, "Sound")
	assert.Contains(t, succeed(t, "check", "--profile", "saved"), "11 items")
}

func TestSalvageNamesAPlayerWhoseAvatarIsLost(t *testing.T) {
	s, path := play(t)
	spoil(t, path, "g/"+s.Hero.String())
	assert.Contains(t, succeed(t, "salvage", "saved"), `The avatar of player "hero" is lost`)
}
