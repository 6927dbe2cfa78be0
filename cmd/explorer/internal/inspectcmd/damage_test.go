package inspectcmd_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect/inspecttest"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspectcmd"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
)

func soaking() bool { return os.Getenv("HINTERLAND_SOAK") == "1" }

// linesOf returns the lines of an export.
func linesOf(text string, into map[string]bool) {
	for line := range strings.Lines(text) {
		into[line] = true
	}
}

func TestFlippedBitsAndTruncationNeverGiveASilentWrongAnswer(t *testing.T) {
	t.Run("format 2", func(t *testing.T) {
		s, path := play(t)
		s.Config.Store = open(t, path)
		s.Share(t)
		damageAtRandom(t, s)
	})
	t.Run("in mid-upgrade", func(t *testing.T) {
		old := readFile(t, "testdata/format1.profile")
		s, path := play(t)
		require.NoError(t, os.WriteFile(path, old, 0o600))
		s.Config.Store = open(t, path)
		damageAtRandom(t, s)
	})
}

// damageAtRandom plays on in the default slot, until that has pages and removals, and then damages copies of it.
func damageAtRandom(t *testing.T, s inspecttest.Story) {
	g, path := s.Resume(t, s.Config.Store), s.Config.Store.(*bolt.Store).Path()
	for range 6 {
		_, err := g.Spawn(world.Spec{Kind: "Bread", Pos: worldtest.At(9, 9), Props: world.Props{"Text": strings.Repeat("crumb ", 1500)}})
		require.NoError(t, err)
	}
	require.NoError(t, g.Live(s.Mule).Destroy())
	// Damage to the newest commit may expose the one before, but never silently.
	once, want := make(map[string]bool), ""
	for round := range 3 {
		for i := range 100 {
			_, err := g.Spawn(world.Spec{Kind: "Gem", Pos: worldtest.At(float64(i%25*256), float64(round)), Tracked: true})
			require.NoError(t, err)
		}
		g.Run(1)
		g.Commit()
		want = succeed(t, "export")
		linesOf(want, once)
	}
	sound, trials := readFile(t, path), 20
	if soaking() {
		trials = 1000
	}
	r, outcomes := rand.New(rand.NewPCG(1, 2)), make(map[string]int)
	for trial := range trials {
		damaged, how := damage(r, sound)
		require.NoError(t, os.WriteFile("damaged.db", damaged, 0o600))
		check, export := run(t, "check", "--profile", "damaged.db"), run(t, "export", "--profile", "damaged.db")
		outcomes[fmt.Sprintf("check %d, export %d", check.code, export.code)]++
		if check.code == 0 || export.code == 0 {
			require.Equal(t, want, export.out, "trial %d: %s", trial, how)
		}
		for line := range strings.Lines(export.out) {
			aboutDamage := strings.HasPrefix(line, `{"type":"damage"`) || strings.HasPrefix(line, `{"type":"end"`) ||
				strings.HasPrefix(line, `{"type":"header"`) && strings.Contains(export.out, `"problem":"lineage: `)
			require.True(t, once[line] || aboutDamage, "trial %d: %s gave %s", trial, how, line)
		}
		if check.code != 0 {
			require.Contains(t, check.err, "damaged.db", how)
			requireSalvageable(t, how)
		}
		require.Equal(t, damaged, readFile(t, "damaged.db"), how)
	}
	t.Logf("%d bytes: %v", len(sound), outcomes)
	require.NotZero(t, outcomes["check 3, export 3"])
}

func damage(r *rand.Rand, sound []byte) (damaged []byte, how string) {
	at := r.IntN(len(sound))
	if r.IntN(5) == 0 {
		return sound[:at], fmt.Sprintf("cut at %d", at)
	}
	for sound[at] == 0 && r.IntN(10) > 0 { // most zeros are unused
		at = r.IntN(len(sound))
	}
	bit := r.IntN(8)
	damaged = slices.Clone(sound)
	damaged[at] ^= 1 << bit
	return damaged, fmt.Sprintf("bit %d of byte %d", bit, at)
}

func requireSalvageable(t *testing.T, how string) {
	r := run(t, "salvage", "--profile", "damaged.db", "saved.db")
	if r.code == 0 || strings.Contains(r.err, "the header was lost") {
		succeed(t, "check", "--profile", "saved.db")
		require.NoError(t, os.Remove("saved.db"))
		return
	}
	require.NotEqual(t, inspectcmd.ExitNo, r.code)
	require.NoFileExists(t, "saved.db", "%s: %s", how, r.err)
}
