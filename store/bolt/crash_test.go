package bolt

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/store/bolt/internal/pages"
)

// TestMain runs the test binary as a game when a test starts it as one.
func TestMain(m *testing.M) {
	if path := os.Getenv("BOLT_TEST_GAME"); path != "" {
		go func() {
			_, _ = io.Copy(io.Discard, os.Stdin)
			os.Exit(0) // The test has gone.
		}()
		fmt.Println(runGame(path, os.Getenv("BOLT_TEST_SLOT")))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// runGame plays on for ever, and prints each turn once it is durable: in its own
// profile, and then in slot if there is one.
func runGame(path, slot string) error {
	ctx := context.Background()
	fmt.Println(0)
	s, err := Open(path)
	if err != nil {
		return err
	}
	entries, err := s.Read(ctx, []string{"meta"})
	if err != nil {
		return err
	}
	n, _ := strconv.Atoi(string(entries[0].Value))
	for {
		n++
		if err = s.Commit(ctx, turn(n)); err == nil && slot != "" {
			err = s.CopyTo(ctx, slot, nil)
		}
		if err != nil {
			return err
		}
		fmt.Println(n)
	}
}

type game struct {
	t            *testing.T
	cmd          *exec.Cmd
	lines        *bufio.Scanner
	acknowledged int
}

func startGame(t *testing.T, path, slot string) *game {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), "BOLT_TEST_GAME="+path, "BOLT_TEST_SLOT="+slot)
	cmd.Stderr = os.Stderr
	_, err := cmd.StdinPipe()
	require.NoError(t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	g := &game{t: t, cmd: cmd, lines: bufio.NewScanner(out)}
	require.True(t, g.await())
	return g
}

// await waits for the next acknowledgement.
func (g *game) await() bool {
	if !g.lines.Scan() {
		return false
	}
	n, err := strconv.Atoi(g.lines.Text())
	require.NoError(g.t, err, "the game failed")
	g.acknowledged = n
	return true
}

// kill returns the last turn that the game acknowledged.
func (g *game) kill() int {
	require.NoError(g.t, g.cmd.Process.Kill())
	for g.await() {
		continue
	}
	require.Error(g.t, g.cmd.Wait())
	return g.acknowledged
}

// killSoon picks a moment while the game starts, or some turns in. Any moment must pass.
func (g *game) killSoon(rng *rand.Rand) int {
	for range rng.IntN(4) {
		require.True(g.t, g.await())
	}
	time.Sleep(time.Duration(rng.IntN(5000)) * time.Microsecond)
	return g.kill()
}

// requireWholeTurn returns the turn that a file stands at. Only before the first may there be no file.
func requireWholeTurn(t *testing.T, path string, atLeast int) int {
	if _, err := os.Stat(path); err != nil && atLeast == 0 {
		return 0
	}
	s := mustOpen(t, path)
	defer s.Close()
	n := turnOf(t, s)
	require.GreaterOrEqual(t, n, atLeast)
	requireSound(t, s, after(n))
	return n
}

func TestKilledGameLeavesAWholeAcknowledgedCommit(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 0))
	for range rounds(20, 1000) / 5 {
		path, n := tempPath(t), 0
		for range 5 {
			n = requireWholeTurn(t, path, max(n, startGame(t, path, "").killSoon(rng)))
		}
	}
}

func TestCrashWhileASlotIsOverwrittenLeavesTheOldOrTheNew(t *testing.T) {
	rng := rand.New(rand.NewPCG(6, 0))
	for range rounds(10, 1000) / 10 {
		path, slot, n := played(t, 10), played(t, 3), 3
		for range 10 {
			n = requireWholeTurn(t, slot, max(n, startGame(t, path, slot).killSoon(rng)))
		}
	}
}

// A commit writes its pages, syncs, writes a meta page, and syncs again. Power
// that fails before the first sync leaves any of the sectors written, or torn.
func TestPowerLossLeavesAWholeAcknowledgedCommit(t *testing.T) {
	const sector, metas = 512, 2 * pages.Size
	s, crashed, rng := mustOpen(t, tempPath(t)), tempPath(t), rand.New(rand.NewPCG(7, 0))
	for n := 1; n <= rounds(15, 300); n++ {
		old := readFile(t, s.Path())
		play(t, s, n, n)
		fresh := readFile(t, s.Path())
		for try := range 8 {
			image, from, to := make([]byte, len(fresh)), metas, len(fresh)
			copy(image, old)
			if try >= 6 {
				copy(image[metas:], fresh[metas:])
				from, to = 0, metas
			}
			for at := from; at < to; at += sector {
				switch now, fate := fresh[at:at+sector], rng.IntN(5); {
				case bytes.Equal(image[at:at+sector], now) || fate < 2:
				case fate == 2 && at >= metas:
					copy(image[at:], bytes.Repeat([]byte{byte(rng.Uint32())}, sector))
				default:
					copy(image[at:], now)
				}
			}
			if try < 2 {
				image = image[:len(old)]
			}
			writeFile(t, crashed, image)
			if got := requireWholeTurn(t, crashed, n-1); try < 6 {
				require.Equal(t, n-1, got)
			}
		}
	}
}
