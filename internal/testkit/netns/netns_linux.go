package netns

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const insideVariable = "HINTERLAND_TEST_NAMESPACE"

// Main is m.Run in a new network namespace, which has only loopback, and vanishes with the tests.
func Main(m *testing.M) int {
	if os.Getenv(insideVariable) != "" {
		if out, err := exec.Command("ip", "link", "set", "lo", "up").CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "cannot build a network: %v: %s\n", err, out)
			return 1
		}
		return m.Run()
	}
	cmd := exec.Command(os.Args[0], os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), insideVariable+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	err := cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran {
		fmt.Fprintln(os.Stderr, "cannot make a network namespace:", err)
	}
	if err != nil {
		return 1
	}
	return 0
}

// Machine is a further namespace, with loopback up.
type Machine struct {
	t *testing.T
	// PID is that of a process in it, which is how ip names it.
	PID int
}

// New returns a Machine that lasts as long as the test.
func New(t *testing.T) *Machine {
	require.NotEmpty(t, os.Getenv(insideVariable), "the tests must be run by netns.Main")
	holder := exec.CommandContext(t.Context(), "sleep", "3600")
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	require.NoError(t, holder.Start())
	t.Cleanup(func() { _ = holder.Wait() }) // it has been killed
	m := &Machine{t, holder.Process.Pid}
	m.Run("ip link set lo up")
	return m
}

// Prefix returns what goes before a command to run it on the machine.
func (m *Machine) Prefix() []string {
	return []string{"nsenter", "--target", strconv.Itoa(m.PID), "--net"}
}

// Run runs a shell script on the machine.
func (m *Machine) Run(format string, args ...any) {
	m.t.Helper()
	script := fmt.Sprintf(format, args...)
	cmd := exec.Command(m.Prefix()[0], append(m.Prefix()[1:], "sh", "-e")...)
	cmd.Stdin = strings.NewReader(script)
	out, err := cmd.CombinedOutput()
	require.NoError(m.t, err, "%s\n%s", script, out)
}
