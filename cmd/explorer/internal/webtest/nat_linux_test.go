package webtest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/internal/testkit/netns"
)

const (
	via        = "http://203.0.113.1:7480"
	turnSecret = "a-secret-for-the-tests"
)

// What a router does with what leaves its home.
const (
	ordinary  = "masquerade"              // keeps one public port for a socket, whomever it talks to
	symmetric = "masquerade fully-random" // picks another for each destination
	noUDP     = "meta l4proto tcp masquerade"
)

// internet is a server, on a network with the routers of some homes.
type internet struct {
	t      *testing.T
	server *netns.Machine
	homes  int
}

func newInternet(t *testing.T) *internet {
	built(t, "explorer")
	t.Parallel()
	n := &internet{t: t, server: netns.New(t)}
	n.server.Run("ip link add net up type bridge; ip address add 203.0.113.1/24 dev net; ip route add default via 203.0.113.254")
	return n
}

// home returns a machine behind a router of its own, which lets in only answers.
func (n *internet) home(nat string) *netns.Machine {
	n.homes++
	router, player := netns.New(n.t), netns.New(n.t)
	n.server.Run("ip link add home%d up master net type veth peer name wan netns %d", n.homes, router.PID)
	router.Run(`
		ip address add 203.0.113.1%[1]d/24 dev wan; ip link set wan up
		ip link add lan up type veth peer name eth0 netns %[2]d; ip address add 192.168.%[1]d.1/24 dev lan
		echo 1 > /proc/sys/net/ipv4/ip_forward
		nft 'table ip router {
			chain out { type nat hook postrouting priority srcnat; oifname "wan" %[3]s; }
			chain in { type filter hook input priority filter; iifname "wan" drop; }
			chain through { type filter hook forward priority filter; iifname "wan" ct state new drop; }
		}'`, n.homes, player.PID, nat)
	player.Run("ip address add 192.168.%[1]d.2/24 dev eth0; ip link set eth0 up; ip route add default via 192.168.%[1]d.1", n.homes)
	return player
}

func (n *internet) rendezvous(flags ...string) *process {
	p := explorer(n.t, n.server, append([]string{"rendezvous", "--listen", ":7480"}, flags...)...)
	p.await("Rendezvous at")
	return p
}

// meet starts a host and a guest, each behind a router.
func (n *internet) meet(hostNAT, guestNAT, stops string) (guest *process) {
	host := explorer(n.t, n.home(hostNAT), "host", "--headless", "--via", via)
	code := host.await(`with the code (\S+)\n`)
	return explorer(n.t, n.home(guestNAT), "join", "--headless", "--via", via, "--code", code, "--json", "--stops", stops)
}

const routeLine = `The link to Host is (\w+)`

func TestNATOrdinaryRoutersConnectDirectlyAndPlayOutlivesTheRendezvous(t *testing.T) {
	n := newInternet(t)
	server := n.rendezvous()
	guest := n.meet(ordinary, ordinary, "-1")
	require.Equal(t, "direct", guest.await(routeLine))
	server.signal(syscall.SIGKILL)
	time.Sleep(20 * time.Second) // longer than a link, or a session, takes to give up
	guest.signal(os.Interrupt)
	guest.requireSoundTour() // which has a warning unless its last save reached the host
}

func TestNATSymmetricRoutersConnectThroughTheRelay(t *testing.T) {
	for name, hostNAT := range map[string]string{"Both": symmetric, "One": ordinary} {
		t.Run(name, func(t *testing.T) {
			n := newInternet(t)
			n.rendezvous()
			guest := n.meet(hostNAT, symmetric, "1")
			assert.Equal(t, "relayed", guest.await(routeLine))
			assert.Equal(t, 1, guest.requireSoundTour().Stops)
		})
	}
}

func TestNATWithNoWayThroughTellsThePlayerWhatToTry(t *testing.T) {
	n := newInternet(t)
	n.rendezvous()
	guest := n.meet(ordinary, noUDP, "1")
	assert.NotZero(t, guest.wait())
	assert.Contains(t, guest.printed(), "one may block UDP, so try another network")
}

func TestNATCoturnCarriesAPlayerWhoHasOnlyTCP(t *testing.T) {
	n := newInternet(t)
	dir := t.TempDir()
	start(t, n.server, "turnserver", "-n", "--listening-ip=203.0.113.1", "--relay-ip=203.0.113.1", "--no-tls", "--no-dtls", "--no-cli",
		"--use-auth-secret", "--static-auth-secret="+turnSecret, "--realm=test",
		"--db="+filepath.Join(dir, "db"), "--pidfile="+filepath.Join(dir, "pid"), "--log-file="+filepath.Join(dir, "log"))
	n.rendezvous("--udp", "off", "--turn", "turn:203.0.113.1:3478?transport=tcp")
	guest := n.meet(symmetric, noUDP, "1")
	assert.Equal(t, "relayed", guest.await(routeLine))
	guest.requireSoundTour()
}
