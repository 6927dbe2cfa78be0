package netns

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// Enter runs the test again in a new namespace, takes on its result and reports false.
// In there it reports true, with every interface down.
func Enter(t *testing.T) bool {
	if os.Getenv(insideVariable) != "" {
		ifaces, err := net.Interfaces()
		require.NoError(t, err)
		for _, iface := range ifaces {
			require.Zero(t, iface.Flags&net.FlagUp, "%s is up, so this is not a fresh namespace", iface.Name)
		}
		return true
	}
	var out bytes.Buffer
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), insideVariable+"=1"), &out, &out
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skip("cannot make a network namespace:", err)
	}
	require.NoError(t, cmd.Wait(), &out)
	if strings.Contains(out.String(), "--- SKIP") {
		t.Skip(out.String())
	}
	require.Contains(t, out.String(), "--- PASS")
	t.Log(out.String())
	return false
}

// Run runs a command of iproute2 in the namespace, and skips the test if this system cannot.
func Run(t *testing.T, command string) {
	require.NotEmpty(t, os.Getenv(insideVariable), "the test is not in a namespace")
	words := strings.Fields(command)
	if out, err := exec.Command(words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Skipf("cannot build a network here: %s: %v: %s", command, err, out)
	}
}
