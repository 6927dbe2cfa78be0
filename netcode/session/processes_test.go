//go:build unix

package session_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/session/mdns"
	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/quic"
)

// With this variable set, the test binary is one real peer. It reads its orders
// from standard input, writes its status whenever that changes, and ends when
// its input does.
const peerVariable = "HINTERLAND_TEST_PEER"

func TestMain(m *testing.M) {
	if os.Getenv(peerVariable) == "" {
		os.Exit(m.Run())
	}
	if err := bePeer(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type orders struct {
	Name, Listen string
	Setup        [][]string // commands to run first
	Known        session.Addresses
	MDNS         bool
}

type status struct {
	Addr, Host       string
	Mode             session.Mode
	Members, Greeted int // Greeted counts the members whose greeting has arrived
	Depth            int
	Busy, Upsets     int // members that are busy; Left and HostLost events so far
}

func bePeer() (err error) {
	var o orders
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return err
	}
	for _, args := range o.Setup {
		if out, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			return fmt.Errorf("%q: %w: %s", args, err, out)
		}
	}
	endpoint, err := quic.Listen(o.Listen)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, endpoint.Close()) }()
	cfg := session.Config{Transport: endpoint, Discovery: o.Known, Code: code, Key: keyOf(o.Name), Name: o.Name, FanOut: 2}
	if o.MDNS {
		lan, failed := mdns.New(endpoint.Addr())
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, lan.Err(), lan.Close()) }()
		cfg.Discovery = lan
	}
	s, err := session.New(cfg)
	if err != nil {
		return err
	}
	defer s.Stop()
	if err := s.Pair(); err != nil {
		return err
	}
	return playUntilInputEnds(s, endpoint.Addr())
}

func playUntilInputEnds(s *session.Session, addr string) error {
	ended := make(chan error)
	go func() { _, err := io.Copy(io.Discard, os.Stdin); ended <- err }()
	stall := make(chan os.Signal, 1)
	signal.Notify(stall, syscall.SIGUSR1)
	var last status
	upsets := 0
	greeted := map[session.PeerID]bool{}
	for frames := time.Tick(16 * ms); ; {
		select {
		case err := <-ended:
			return err
		case <-stall: // until the next signal
			select {
			case <-stall:
			case err := <-ended:
				return err
			}
		case <-frames:
		}
		for _, ev := range s.Update(time.Now()) {
			switch ev.Kind {
			case session.Joined, session.Replaced:
				_ = s.Send(ev.Peer, transport.Reliable, []byte("hello")) // it may have left in the same frame
			case session.Message:
				greeted[ev.Peer] = true
			case session.Left:
				delete(greeted, ev.Peer)
				upsets++
			case session.HostLost:
				upsets++
			}
		}
		host, _ := s.Member(s.Host())
		me, _ := s.Member(s.ID())
		busy := slices.DeleteFunc(s.Members(), func(m session.Member) bool { return !m.Busy })
		if now := (status{addr, host.Name, s.Mode(), len(s.Members()), len(greeted), me.Depth, len(busy), upsets}); now != last {
			last = now
			if err := json.NewEncoder(os.Stdout).Encode(now); err != nil {
				return err
			}
		}
	}
}

// crew is some real peers, and the latest status of each.
type crew struct {
	t       *testing.T
	procs   map[string]*exec.Cmd
	status  map[string]status
	changed chan func()
}

func newCrew(t *testing.T) *crew {
	return &crew{t, map[string]*exec.Cmd{}, map[string]status{}, make(chan func())}
}

// start starts a peer, and waits until it listens. Its orders may depend on its process ID.
func (c *crew) start(name string, attr *syscall.SysProcAttr, order func(pid int) orders) {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr, cmd.SysProcAttr = append(os.Environ(), peerVariable+"=1"), os.Stderr, attr
	in, err := cmd.StdinPipe()
	require.NoError(c.t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(c.t, err)
	require.NoError(c.t, cmd.Start())
	c.procs[name] = cmd
	var reader sync.WaitGroup
	reader.Go(func() {
		for lines := bufio.NewScanner(out); lines.Scan(); {
			var s status
			assert.NoError(c.t, json.Unmarshal(lines.Bytes(), &s))
			select {
			case c.changed <- func() { c.note(name, cmd, s) }:
			case <-c.t.Context().Done():
			}
		}
	})
	c.t.Cleanup(func() {
		in.Close()
		reader.Wait()
		if err := cmd.Wait(); c.procs[name] == cmd && !c.t.Skipped() {
			assert.NoError(c.t, err, name)
		}
	})
	o := order(cmd.Process.Pid)
	o.Name = name
	require.NoError(c.t, json.NewEncoder(in).Encode(o))
	c.await(name+" to listen", func() bool { return c.status[name].Addr != "" })
}

func (c *crew) note(name string, cmd *exec.Cmd, s status) {
	if c.procs[name] == cmd {
		c.status[name] = s
	}
}

func (c *crew) kill(name string) {
	require.NoError(c.t, c.procs[name].Process.Signal(syscall.SIGKILL))
	delete(c.procs, name)
	delete(c.status, name)
}

func (c *crew) await(what string, done func() bool) {
	c.t.Helper()
	for limit := time.After(time.Minute); !done(); {
		select {
		case change := <-c.changed:
			change()
		case <-limit:
			c.t.Fatalf("gave up waiting for %s: %+v", what, c.status)
		}
	}
}

// unite waits until the peers have one server, and each has heard from every
// other. It returns the server's name.
func (c *crew) unite() (host string) {
	c.t.Helper()
	c.await("one session", func() bool {
		all := slices.Collect(maps.Values(c.status))
		host = all[0].Host
		return c.status[host].Mode == session.Server && !slices.ContainsFunc(all, func(s status) bool {
			return s.Host != host || s.Members != len(all) || s.Greeted != len(all)-1 || s.Depth < 0
		})
	})
	return host
}

func TestRealProcessesPairRelayAndOutliveTheirServer(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	var known session.Addresses
	start := func(name string) {
		c.start(name, nil, func(int) orders { return orders{Listen: "127.0.0.1:0", Known: known} })
		known = append(known, c.status[name].Addr)
	}
	for _, name := range []string{"ann", "bob", "cat", "dan", "eve"} {
		start(name)
	}
	first := c.unite()
	assert.True(t, slices.ContainsFunc(slices.Collect(maps.Values(c.status)), func(s status) bool { return s.Depth > 1 }),
		"five peers at a fan-out of two need a relay")

	c.kill(first)
	killed := time.Now()
	second := c.unite()
	took := time.Since(killed)
	t.Logf("%v after kill -9 of %s, every survivor was under %s and had heard from every other", took, first, second)
	if os.Getenv("HINTERLAND_SOAK") == "1" { // a busy machine must not fail the default run
		assert.Less(t, took, 5*time.Second)
	}

	start(first)
	assert.Equal(t, second, c.unite(), "the old server comes back as a member")
}

func TestARealProcessThatStallsIsBusyAndOneThatIsStoppedIsLost(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.start("ann", nil, func(int) orders { return orders{Listen: "127.0.0.1:0"} })
	c.start("bob", nil, func(int) orders { return orders{Listen: "127.0.0.1:0", Known: session.Addresses{c.status["ann"].Addr}} })
	host := c.unite()
	guest := map[string]string{"ann": "bob", "bob": "ann"}[host]

	require.NoError(t, c.procs[host].Process.Signal(syscall.SIGUSR1))
	c.await("the host to be busy", func() bool { return c.status[guest].Busy == 1 })
	require.NoError(t, c.procs[host].Process.Signal(syscall.SIGSTOP))
	stopped := time.Now()
	c.await("the host to be lost", func() bool { return c.status[guest].Upsets > 0 })
	t.Logf("the host was lost %v after SIGSTOP", time.Since(stopped))
	c.kill(host)
}
