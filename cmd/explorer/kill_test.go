package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/worldtest"
)

// The seed fixes the delays, but the OS decides what a kill interrupts. This
// tests the death of a process, and not the loss of power.
func TestAKilledTourLeavesEveryRelicExactlyOnce(t *testing.T) { killTours(t, nil) }

// The kills fall before, in and after the commit that raises the profile's format.
func TestAKilledUpgradeLeavesEveryRelicExactlyOnce(t *testing.T) {
	old, err := os.ReadFile("testdata/format1-demo.profile")
	require.NoError(t, err)
	killTours(t, old)
}

// killTours starts each round from a profile with all the relics, or from none if that is nil.
func killTours(t *testing.T, start []byte) {
	u := newUser(t)
	const killsPerProfile = 5
	random, found := rand.New(rand.NewPCG(1, 2)), map[int]int{}
	for round := range worldtest.Runs(1, 200/killsPerProfile) {
		profile, before := fmt.Sprintf("killed-%d.db", round), 0
		kills := killsPerProfile
		if start != nil {
			require.NoError(t, os.WriteFile(u.path(profile), start, 0o600))
			before, kills = 500, worldtest.Runs(2, killsPerProfile)
		}
		for kill := range kills {
			// The first kills fall around the making of the file and of the
			// relics, and the later ones among the commits of play.
			writes, delay := kill, time.Duration(random.Int64N(int64(10*time.Millisecond)<<kill))
			u.killTour(profile, delay, func() {
				u.awaitWrites(profile, writes)
				for kill == killsPerProfile-1 && u.relics(profile) == 0 {
					u.awaitWrites(profile, 1)
				}
			})

			relics := 0
			if _, err := os.Stat(u.path(profile)); !errors.Is(err, fs.ErrNotExist) {
				u.succeed("inspect", "check", "--profile", profile)
				relics = u.relics(profile)
			}
			require.Contains(t, []int{before, 500}, relics, "round %d, kill %d", round, kill)
			before = relics
			found[relics]++
		}
		require.Equal(t, 500, before)
	}
	t.Logf("%d kills left 500 relics, and %d came before the first commit", found[500], found[0])
}

// killTour starts an endless tour, and kills it some time after wait returns.
func (u user) killTour(profile string, delay time.Duration, wait func()) {
	cmd := u.command("tour", "--stops", "1000000", "--profile", profile)
	cmd.Stderr = u.t.Output()
	cmd.WaitDelay = 5 * time.Second // Wine, killed as it starts, leaves a server that holds the pipe open
	require.NoError(u.t, cmd.Start())
	defer func() {
		_ = cmd.Process.Kill() // Wait tells if it had already ended
		require.Error(u.t, cmd.Wait())
		if runtime.GOOS != "windows" {
			require.False(u.t, cmd.ProcessState.Exited(), "the tour ended by itself")
		}
	}()
	wait()
	time.Sleep(delay)
}

// awaitWrites returns once a file has been seen to change n times.
func (u user) awaitWrites(name string, n int) {
	modified := func() time.Time {
		if info, err := os.Stat(u.path(name)); err == nil {
			return info.ModTime()
		}
		return time.Time{}
	}
	for range n {
		last := modified()
		require.Eventually(u.t, func() bool { return !modified().Equal(last) }, time.Minute, time.Millisecond, "the tour does not save")
	}
}

// relics counts the relics in an export, and fails if two have one ID.
func (u user) relics(profile string) int {
	ids := map[string]bool{}
	for line := range strings.Lines(u.succeed("inspect", "export", "--profile", profile)) {
		var item struct{ ID, Kind string }
		require.NoError(u.t, json.Unmarshal([]byte(line), &item), line)
		if item.Kind == "Relic" {
			require.False(u.t, ids[item.ID], "relic %s is doubled", item.ID)
			ids[item.ID] = true
		}
	}
	return len(ids)
}
