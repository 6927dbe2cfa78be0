package session_test

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The test runs itself again in a network namespace of its own, with this
// variable set, and there it joins one more namespace for each peer to a bridge.
// No packet can leave them, and they vanish with their processes.
const bridgeVariable = "HINTERLAND_TEST_BRIDGE"

func TestRealMulticastDNSPairsPeersOnALocalNetwork(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("ip"); err != nil {
		t.Skip("building a network needs ip, from iproute2:", err)
	}
	if os.Getenv(bridgeVariable) == "" {
		rerunInNamespace(t)
		return
	}
	ifaces, err := net.Interfaces()
	require.NoError(t, err)
	for _, iface := range ifaces {
		require.Zero(t, iface.Flags&net.FlagUp, "%s is up, so this is not a fresh namespace", iface.Name)
	}
	ip := func(command string) {
		if out, err := exec.Command("ip", strings.Fields(command)...).CombinedOutput(); err != nil {
			t.Skipf("cannot build a network here: ip %s: %v: %s", command, err, out)
		}
	}
	ip("link add lan up type bridge mcast_snooping 0")

	c := newCrew(t)
	for i, name := range []string{"ann", "bob", "cat", "dan"} {
		c.start(name, &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}, func(pid int) orders {
			ip(fmt.Sprintf("link add %s up master lan type veth peer name eth0 netns %d", name, pid))
			return orders{Listen: ":0", MDNS: true, Setup: [][]string{
				{"ip", "address", "add", fmt.Sprintf("192.0.2.%d/24", i+1), "dev", "eth0"},
				{"ip", "link", "set", "eth0", "up"},
				{"ip", "route", "add", "default", "dev", "eth0"},
			}}
		})
	}
	first := c.unite()
	c.kill(first)
	assert.NotEqual(t, first, c.unite())
}

func rerunInNamespace(t *testing.T) {
	var out bytes.Buffer
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), bridgeVariable+"=1"), &out, &out
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skip("cannot make a network namespace:", err)
	}
	err := cmd.Wait()
	require.NoError(t, err, out.String())
	if strings.Contains(out.String(), "--- SKIP") {
		t.Skip(out.String())
	}
	assert.Contains(t, out.String(), "--- PASS")
}
