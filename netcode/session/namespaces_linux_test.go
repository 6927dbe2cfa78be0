package session_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hinterland/hinterland/internal/testkit/netns"
)

// In a network namespace of its own, the test joins one more for each peer to a bridge.
func TestRealMulticastDNSPairsPeersOnALocalNetwork(t *testing.T) {
	t.Parallel()
	if !netns.Enter(t) {
		return
	}
	ip := func(command string) { netns.Run(t, "ip "+command) }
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
