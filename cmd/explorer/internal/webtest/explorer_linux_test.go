package webtest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/internal/testkit/netns"
)

// builtVariable names the folder in which .ci/run has built the explorer, and whatever else a step needs.
const builtVariable = "HINTERLAND_BUILT"

const patience = 5 * time.Minute

func TestMain(m *testing.M) {
	if os.Getenv(builtVariable) == "" {
		os.Exit(m.Run())
	}
	os.Exit(netns.Main(m))
}

func built(t *testing.T, name string) string {
	if os.Getenv(builtVariable) == "" {
		t.Skip("this needs network namespaces and a built explorer: run .ci/run nat, or .ci/run browser")
	}
	return filepath.Join(os.Getenv(builtVariable), name)
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

// transcript is a buffer that can be read while it is written.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (s *transcript) Write(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(b)
}

func (s *transcript) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// process is a running command.
type process struct {
	t           *testing.T
	cmd         *exec.Cmd
	out, errors transcript
	ended       context.Context
}

// explorer starts the explorer, on a machine if that is not nil.
func explorer(t *testing.T, on *netns.Machine, args ...string) *process {
	return start(t, on, append([]string{built(t, "explorer")}, args...)...)
}

func start(t *testing.T, on *netns.Machine, args ...string) *process {
	if on != nil {
		args = slices.Concat(on.Prefix(), args)
	}
	p := &process{t: t, cmd: exec.CommandContext(t.Context(), args[0], args[1:]...)}
	p.cmd.Env = append(os.Environ(), "XDG_DATA_HOME="+t.TempDir(), "HINTERLAND_TURN_SECRET="+turnSecret)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.SysProcAttr = &p.out, &p.errors, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, p.cmd.Start())
	ended, end := context.WithCancelCause(context.Background())
	p.ended = ended
	go func() { end(p.cmd.Wait()) }()
	t.Cleanup(func() {
		<-p.ended.Done()
		if t.Failed() {
			t.Logf("%v:\n%.4000s", args, p.printed())
		}
	})
	return p
}

func (p *process) printed() string { return fmt.Sprint(&p.out, &p.errors) }

// await returns the last group of a pattern, once the process has printed it.
func (p *process) await(pattern string) string {
	p.t.Helper()
	var found []string
	until(p.t, pattern, func() bool {
		over := p.ended.Err() != nil
		found = regexp.MustCompile(pattern).FindStringSubmatch(p.printed())
		require.False(p.t, over && found == nil, "it ended without printing %s", pattern)
		return found != nil
	})
	return found[len(found)-1]
}

// wait returns the exit code.
func (p *process) wait() int {
	p.t.Helper()
	until(p.t, "the process to end", func() bool { return p.ended.Err() != nil })
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) signal(s os.Signal) {
	require.NoError(p.t, p.cmd.Process.Signal(s))
	p.wait()
}

// requireSoundTour checks the report of a guest that was run with --json.
func (p *process) requireSoundTour() tour.Report {
	p.t.Helper()
	require.Zero(p.t, p.wait())
	var report tour.Report
	require.NoError(p.t, json.Unmarshal([]byte(p.out.String()), &report))
	require.Positive(p.t, report.Commits)
	require.Empty(p.t, append(report.Problems, report.Warnings...))
	return report
}
