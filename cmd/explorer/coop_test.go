package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/store/bolt"
)

const testCode = "a-code-for-the-tests"

// process is a peer with no window, on loopback.
type process struct {
	user
	profile, addr string
	cmd           *exec.Cmd
	report        bytes.Buffer
}

var announcement = regexp.MustCompile(`^(?:Hosting|Listening) at (127\.0\.0\.1:\d+)`)

func (u user) host(profile string) *process {
	p := &process{user: u, profile: profile}
	p.cmd = u.command("host", "--headless", "--listen", "127.0.0.1:0", "--code", testCode, "--profile", profile)
	p.cmd.Stderr = u.t.Output()
	p.start(p.cmd.StdoutPipe())
	return p
}

func (u user) join(via *process, profile string) *process {
	p := &process{user: u, profile: profile}
	p.cmd = u.command("join", via.addr, "--headless", "--json", "--code", testCode, "--profile", profile, "--name", profile)
	p.cmd.Stdout = &p.report
	p.start(p.cmd.StderrPipe())
	return p
}

// start returns once the peer has told its address on a pipe.
func (p *process) start(pipe io.Reader, err error) {
	require.NoError(p.t, err)
	require.NoError(p.t, p.cmd.Start())
	lines, copied := bufio.NewReader(pipe), make(chan struct{})
	first, _ := lines.ReadString('\n')
	go func() {
		defer close(copied)
		_, _ = lines.WriteTo(p.t.Output()) // it ends with the process
	}()
	p.t.Cleanup(func() {
		_ = p.cmd.Wait() // the test's context has killed it, if it was running
		<-copied
	})
	match := announcement.FindStringSubmatch(first)
	require.NotNil(p.t, match, first)
	p.addr = match[1]
}

func (p *process) kill() {
	require.NoError(p.t, p.cmd.Process.Kill())
	require.Error(p.t, p.cmd.Wait())
	require.False(p.t, p.cmd.ProcessState.Exited(), "%s had ended by itself: %s", p.profile, &p.report)
}

// interrupt requires a clean exit, and of a guest a report with no violations.
func (p *process) interrupt() (r tour.Report) {
	require.NoError(p.t, p.cmd.Process.Signal(os.Interrupt))
	require.NoError(p.t, p.cmd.Wait(), "%s: %s", p.profile, &p.report)
	if p.cmd.Stdout == &p.report {
		require.NoError(p.t, json.Unmarshal(p.report.Bytes(), &r))
	}
	return r
}

// census counts the relics in a snapshot of the peer's profile.
func (p *process) census() int {
	snapshot, err := bolt.OpenSnapshot(p.t.Context(), p.path(p.profile), nil)
	require.NoError(p.t, err)
	defer snapshot.Close()
	n, err := tour.CountRelics(snapshot)
	require.NoError(p.t, err, p.profile)
	return n
}

// follow waits until the peer has a whole copy, and then counts after each of some commits.
func (p *process) follow(commits int) {
	for deadline := time.Now().Add(time.Minute); p.census() == 0; time.Sleep(50 * time.Millisecond) {
		require.True(p.t, time.Now().Before(deadline), "%s gets no copy", p.profile)
	}
	for range commits {
		p.awaitWrites(p.profile, 1)
		require.Equal(p.t, tour.Relics, p.census(), p.profile)
	}
}

func needSignals(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot interrupt a process")
	}
}

func TestHostAndGuestSaveAndExitOnAnInterrupt(t *testing.T) {
	needSignals(t)
	u := newUser(t)
	host := u.host("host.db")
	guest := u.join(host, "guest.db")
	guest.follow(3)
	assert.Positive(t, guest.interrupt().Ticks)
	host.interrupt()
	assert.Equal(t, tour.Relics, u.relics("host.db"))
	u.succeed("inspect", "check", "--profile", "host.db")
}

// Each peer is killed in turn, and comes back as a guest. Whoever is the host by
// then, every profile is the host's or a successor's copy.
func TestRelicsOutlastTheKillingOfAnyPeer(t *testing.T) {
	needSignals(t)
	rounds := worldtest.Runs(0, 3)
	if rounds == 0 {
		t.Skip("it runs in real time, and needs HINTERLAND_SOAK=1")
	}
	u := newUser(t)
	peers := []*process{u.host("a.db")}
	peers = append(peers, u.join(peers[0], "b.db"), u.join(peers[0], "c.db"))
	followAll := func() {
		for _, p := range peers {
			p.follow(25)
		}
	}
	followAll()
	for range rounds {
		for _, i := range []int{1, 0, 2} {
			victim, survivor := peers[i], peers[(i+1)%len(peers)]
			victim.kill()
			require.Equal(t, tour.Relics, victim.census())
			survivor.follow(25)
			peers[i] = u.join(survivor, victim.profile)
			followAll()
		}
	}
	moves := 0
	for _, p := range peers {
		moves += p.interrupt().RelicMoves
		assert.Equal(t, tour.Relics, u.relics(p.profile))
		u.succeed("inspect", "check", "--profile", p.profile)
	}
	assert.Positive(t, moves)
	t.Logf("%d kills; the last three processes moved relics %d times", 3*rounds, moves)
}

func TestAPartyToursABadNetworkAndKeepsEveryRelic(t *testing.T) {
	u := newUser(t)
	var r tour.Report
	stops := fmt.Sprint(worldtest.Runs(3, 20))
	out := u.succeed("tour", "--players", "4", "--latency", "100ms", "--loss", "0.1", "--crashes", "--stops", stops, "--json", "--profile", "party.db")
	require.NoError(t, json.Unmarshal([]byte(out), &r))
	assert.Zero(t, r.Violations)
	assert.Positive(t, min(r.Handovers, r.CrossOwnerTransfers, r.Crashes), out)
	assert.Len(t, r.BytesSent, 4)
	assert.Equal(t, tour.Relics, u.relics("party.db"))
	assert.Contains(t, u.succeed("inspect", "players", "--profile", "party.db"), "tourist-4")
}

func TestCoopRefusesBadFlagsAndMakesNothing(t *testing.T) {
	u := newUser(t)
	for cause, args := range map[string][]string{
		"--code":       {"join", "127.0.0.1:1", "--headless"},
		"missing port": {"join", "127.0.0.1", "--code", testCode, "--headless"},
		"--name":       {"host", "--name", "", "--headless"},
		"--listen":     {"host", "--listen", "127.0.0.1:99999", "--headless"},
		"--headless":   {"host"},
		"--players":    {"tour", "--crashes"},
		"--loss":       {"tour", "--players", "2", "--loss", "NaN"},
	} {
		out, err := u.command(args...).CombinedOutput()
		require.Error(t, err, args)
		assert.Contains(t, string(out), cause)
	}
	assert.Empty(t, u.files())
}
