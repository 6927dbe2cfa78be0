package bolt

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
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

// powerLoss returns a file as power failing in the commit from old to fresh may leave it.
// A commit writes its pages, syncs, writes a meta page, and syncs again. Each sector that it
// was writing is left old, new or garbled, along with anything else in that sector.
func powerLoss(rng *rand.Rand, old, fresh []byte, size pages.Size, sector int, inMeta bool) []byte {
	metas := 2 * int(size)
	image, from, to := make([]byte, len(fresh)), metas, len(fresh)
	copy(image, old)
	if inMeta {
		copy(image[metas:], fresh[metas:])
		from, to = 0, metas
	}
	for at := from; at < to; at += sector {
		was, now := image[at:min(at+sector, to)], fresh[at:min(at+sector, to)]
		switch fate := rng.IntN(5); {
		case bytes.Equal(was, now) || fate < 2:
		case fate == 2:
			for i := range was {
				was[i] = byte(rng.Uint32())
			}
		default:
			copy(was, now)
		}
	}
	if !inMeta && rng.IntN(3) == 0 {
		return image[:len(old)]
	}
	return image
}

// losePower plays on a file, and returns what was wrong after each loss of power that did harm.
func losePower(t *testing.T, size pages.Size, sector, turns int) (harm []error) {
	s, crashed, rng := mustOpen(t, emptyProfile(t, size)), tempPath(t), rand.New(rand.NewPCG(7, 0))
	for n := 1; n <= turns; n++ {
		old := readFile(t, s.Path())
		play(t, s, n, n)
		fresh := readFile(t, s.Path())
		for try := range 8 {
			inMeta := try >= 5
			writeFile(t, crashed, powerLoss(rng, old, fresh, size, sector, inMeta))
			if err := checkCrashed(t, crashed, n, inMeta); err != nil {
				harm = append(harm, fmt.Errorf("turn %d, try %d: %w", n, try, err))
			}
		}
	}
	return harm
}

// checkCrashed wants a file whole at the turn before n, or at n if the meta page was being written.
func checkCrashed(t *testing.T, path string, n int, inMeta bool) error {
	s, err := OpenReadOnly(path)
	if err != nil {
		return err
	}
	defer s.Close()
	damaged, err := compare(t.Context(), s, after(n-1))
	if err != nil && inMeta {
		damaged, err = compare(t.Context(), s, after(n))
	}
	if damaged > 0 {
		return fmt.Errorf("%d keys are damaged", damaged)
	}
	if !inMeta {
		return cmp.Or(err, s.Damage())
	}
	return err
}

func TestPowerLossLeavesAWholeAcknowledgedCommit(t *testing.T) {
	assert.Empty(t, losePower(t, pages.NewSize, 4096, rounds(10, 300)))
	assert.Empty(t, losePower(t, pages.NewSize, 512, rounds(4, 300)))
	assert.Empty(t, losePower(t, pages.OldSize, 512, rounds(4, 300)))
}

func TestPagesSmallerThanASectorDoNotSurvivePowerLoss(t *testing.T) {
	turns := rounds(6, 300)
	harm := losePower(t, pages.OldSize, 4096, turns)
	t.Logf("%d of %d losses of power did harm", len(harm), 8*turns)
	assert.NotEmpty(t, harm)
}

func TestAGameSavesOnAfterItsMetaPageIsGarbled(t *testing.T) {
	for _, n := range []int{5, 6} { // one for each meta page
		path := played(t, n-1)
		old := readFile(t, path)
		s := mustOpen(t, path)
		play(t, s, n, n)
		require.NoError(t, s.Close())
		image, at := readFile(t, path), 0
		if bytes.Equal(old[:pageSize], image[:pageSize]) {
			at = pageSize
		}
		copy(image[at:], bytes.Repeat([]byte{0xA5}, pageSize))
		writeFile(t, path, image)

		snapshot, err := OpenSnapshot(t.Context(), path, nil)
		require.NoError(t, err)
		assert.Equal(t, n, turnOf(t, snapshot))
		require.NoError(t, snapshot.Close())
		s = mustOpen(t, path)
		assert.ErrorContains(t, s.Damage(), "found whole")
		play(t, s, n+1, n+1)
		requireSound(t, s, after(n+1))
	}
}
