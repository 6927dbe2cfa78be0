package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image/color"
	"image/png"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store/bolt"
)

// With this variable set, the test binary is the explorer.
const explorerVariable = "HINTERLAND_TEST_EXPLORER"

// With this one, the explorer is the Windows program that it names, run by Wine.
const wineVariable = "HINTERLAND_TEST_WINE"

func TestMain(m *testing.M) {
	if os.Getenv(explorerVariable) != "" {
		main()
	}
	m.Run()
}

// pond has 3 tiles and 2 objects.
const pond = `<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16">
 <tileset firstgid="1" name="ground" tilewidth="16" tileheight="16" tilecount="1" columns="1">
  <image source="ground.png" width="16" height="16"/>
 </tileset>
 <layer id="1" name="Ground" width="2" height="2"><data encoding="csv">1,1,0,1</data></layer>
 <objectgroup id="2" name="Things">
  <object id="1" type="Frog" x="4" y="4"/>
  <object id="2" type="Reed" x="20" y="20"/>
 </objectgroup>
</map>`

// user has no display, and one folder for home, saves, temporary files and work.
type user struct {
	t    *testing.T
	home string
	// display is the value of DISPLAY, which must name none that exists.
	display string
}

func newUser(t *testing.T) user {
	t.Parallel()
	return user{t: t, home: t.TempDir()}
}

func (u user) path(name string) string { return filepath.Join(u.home, name) }

func (u user) write(name, text string) {
	require.NoError(u.t, os.WriteFile(u.path(name), []byte(text), 0o600))
}

// files returns a checksum for each of the user's files.
func (u user) files() map[string]string {
	sums, home := map[string]string{}, os.DirFS(u.home)
	require.NoError(u.t, fs.WalkDir(home, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(home, name)
		sums[name] = fmt.Sprintf("%x", sha256.Sum256(data))
		return err
	}))
	return sums
}

// command returns an explorer that ends with the test, if not before.
func (u user) command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(u.t, err)
	if windowsBuild := os.Getenv(wineVariable); windowsBuild != "" {
		self, args = "wine", append([]string{windowsBuild}, args...)
	}
	cmd := exec.CommandContext(u.t.Context(), self, args...)
	cmd.Dir, cmd.Env = u.home, append(os.Environ(), explorerVariable+"=1", "DISPLAY="+u.display, "WAYLAND_DISPLAY=")
	for _, name := range strings.Fields(`HOME TMPDIR XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME
		USERPROFILE APPDATA LOCALAPPDATA TMP TEMP`) {
		cmd.Env = append(cmd.Env, name+"="+u.home)
	}
	return cmd
}

type outcome struct {
	code     int
	out, err string
}

func (u user) run(args ...string) outcome {
	var out, errOut strings.Builder
	cmd := u.command(args...)
	cmd.Stdout, cmd.Stderr = &out, &errOut
	err := cmd.Run()
	require.NotNil(u.t, cmd.ProcessState, "%v", err)
	return outcome{cmd.ProcessState.ExitCode(), out.String(), errOut.String()}
}

func (u user) succeed(args ...string) string {
	u.t.Helper()
	o := u.run(args...)
	require.Zero(u.t, o.code, "explorer %v:\n%s%s", args, o.out, o.err)
	return o.out
}

// report returns the one JSON object that a command prints, key by key.
func (u user) report(args ...string) (report map[string]json.RawMessage) {
	u.t.Helper()
	require.NoError(u.t, json.Unmarshal([]byte(u.succeed(args...)), &report))
	return report
}

// refused checks that a command fails with one line that has every word, and changes no file.
func (u user) refused(args []string, code int, words ...string) {
	u.t.Helper()
	before := u.files()
	o := u.run(args...)
	assert.Equal(u.t, code, o.code, args)
	assert.Empty(u.t, o.out, args)
	assert.Regexp(u.t, `^explorer: [^\n]+\n$`, o.err, args)
	for _, word := range words {
		assert.Contains(u.t, o.err, word, args)
	}
	assert.Equal(u.t, before, u.files(), args)
}

func TestWithNoDisplayItSaysSoToursAndLeavesNothing(t *testing.T) {
	u := newUser(t)
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		t.Skip("this OS always has a display")
	}
	first, rest, _ := strings.Cut(u.succeed(), "\n")
	assert.Contains(t, first, "No display")
	assert.NotContains(t, rest, "display")
	assert.Regexp(t, `(?m)^[1-9]\d* stops`, rest)
	assert.Regexp(t, `(?m)^0 violations`, rest)
	left, err := os.ReadDir(u.home)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestADisplayThatCannotBeOpenedIsNamedAndLeavesNothing(t *testing.T) {
	u := newUser(t)
	if runtime.GOOS == "windows" || runtime.GOOS == "darwin" {
		t.Skip("this OS has no DISPLAY")
	}
	u.display = "nonsense" // with no colon it is no address, so nothing is dialled
	o := u.run("--profile", "new.db")
	assert.Zero(t, o.code, o.err)
	assert.Contains(t, o.err, "display nonsense")
	assert.Contains(t, o.out, "No display")
	u.refused([]string{"host", "--listen", "127.0.0.1:0"}, 2, "display nonsense", "--headless")
	assert.Empty(t, u.files())
}

func TestATourReportsInJSONAndDrawsItsRoute(t *testing.T) {
	u := newUser(t)
	report := u.report("tour", "--stops", "3", "--json", "--png", "route.png")
	for key, want := range map[string]string{
		"stops": `^3$`, "violations": `^0$`, "relics": `^500$`,
		"groups_loaded": `^[1-9]\d*$`, "groups_unloaded": `^[1-9]\d*$`,
		"unloads_cancelled": `^\d+$`, "unloaders_merged": `^\d+$`,
	} {
		assert.Regexp(t, want, string(report[key]), key)
	}

	file, err := os.Open(u.path("route.png"))
	require.NoError(t, err)
	defer file.Close()
	picture, err := png.Decode(file)
	require.NoError(t, err)
	colours, bounds := map[color.Color]bool{}, picture.Bounds()
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			colours[picture.At(x, y)] = true
		}
	}
	assert.Greater(t, len(colours), 4, "the picture is blank")

	u.succeed("inspect", "check") // both commands default to the same profile
}

func TestAMapIsSetIntoTheDemoWorld(t *testing.T) {
	u := newUser(t)
	u.write("pond.tmx", strings.Replace(pond, `type="Frog"`, `type="Chest"`, 1))
	report := u.report("tour", "--place", "pond.tmx", "--stops", "1", "--json")
	assert.Equal(t, "0", string(report["violations"]))
	assert.Contains(t, string(report["warnings"]), "ground.png", "the map was read")
}

func TestScanCountsAWorldAndWritesNothing(t *testing.T) {
	u := newUser(t)
	u.write("pond.tmx", pond)
	before := u.files()
	report := u.report("scan", "pond.tmx", "--json")
	for key, want := range map[string]string{
		"levels": `1`, "objects": `2`, "tiles": `3`, "kinds": `{"Frog": 1, "Reed": 1}`,
		"bounds": `[{"space": "", "x": 0, "y": 0, "width": 32, "height": 32}]`,
	} {
		assert.JSONEq(t, want, string(report[key]), key)
	}
	assert.Contains(t, string(report["warnings"]), "ground.png")
	assert.Equal(t, before, u.files())
}

func TestAMissingOrMalformedWorldIsRefusedByName(t *testing.T) {
	u := newUser(t)
	u.write("cut.tmx", pond[:len(pond)/2])
	u.write("cut.ldtk", `{"jsonVersion": "1.5.3", "levels": [`)
	u.write("empty.world", "")
	u.write("notes.txt", "buy milk")
	for _, file := range []string{"absent.ldtk", "cut.tmx", "cut.ldtk", "empty.world", "notes.txt"} {
		u.refused([]string{"--world", file}, 2, file)
		u.refused([]string{"tour", "--world", file}, 2, file)
		u.refused([]string{"scan", file, "--json"}, 2, file)
	}
}

func TestAProfileInUseIsRefused(t *testing.T) {
	u := newUser(t)
	u.succeed("tour", "--stops", "0", "--profile", "busy.db")
	held, err := bolt.Open(u.path("busy.db"))
	require.NoError(t, err)
	defer held.Close()
	u.refused([]string{"tour", "--profile", "busy.db"}, 4, "busy.db", "in use")
}

func TestAProfileOfAnotherWorldIsRefused(t *testing.T) {
	u := newUser(t)
	u.write("pond.tmx", pond)
	u.succeed("tour", "--stops", "0", "--seed", "7", "--profile", "seven.db")
	u.refused([]string{"tour", "--seed", "8", "--profile", "seven.db"}, 2, "seven.db", "another world")
	u.refused([]string{"tour", "--world", "pond.tmx", "--profile", "seven.db"}, 2, "seven.db", "another world")
}

func TestAFileThatIsNoProfileIsLeftAlone(t *testing.T) {
	u := newUser(t)
	u.write("letter.txt", strings.Repeat("Dear all,\n", 2000))
	u.refused([]string{"tour", "--profile", "letter.txt"}, 2, "letter.txt")
}

func TestAMistakenCommandIsRefusedBeforeAnyWork(t *testing.T) {
	u := newUser(t)
	u.refused([]string{"tour", "--stops", "-1"}, 2, "--stops")
	u.refused([]string{"tour", "--seed", "many"}, 2, "--seed")
	u.refused([]string{"tour", "--png", "absent/route.png"}, 2, "--png", "absent")
	u.refused([]string{"wander"}, 2, "wander")
}
