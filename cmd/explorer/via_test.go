package main

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lastWord starts the explorer, and returns the end of one of the first lines that it prints.
func (u user) lastWord(line int, args ...string) string {
	cmd := u.command(args...)
	pipe, err := cmd.StdoutPipe()
	require.NoError(u.t, err)
	require.NoError(u.t, cmd.Start())
	u.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it
	lines := bufio.NewScanner(pipe)
	for range line {
		require.True(u.t, lines.Scan(), "explorer %v has ended", args)
	}
	return lines.Text()[strings.LastIndex(lines.Text(), " ")+1:]
}

func TestAGuestJoinsByTheLinkThatAHostPrints(t *testing.T) {
	needSignals(t)
	u := newUser(t)
	via := u.lastWord(1, "rendezvous", "--listen", "127.0.0.1:0", "--udp", "127.0.0.1:0")
	assert.Contains(t, u.run("join", "--headless", "--via", via, "--code", testCode).err, "nobody is playing with this code")

	link := u.lastWord(2, "host", "--headless", "--via", via, "--seed", "7")
	joined := u.run("join", link, "--headless", "--stops", "0")
	assert.Zero(t, joined.code, joined.err)
	assert.Contains(t, joined.out, "0 violations")
	assert.Contains(t, u.run("join", link[:len(link)/3], "--headless").err, "the link is not whole")
}

func TestASaveGoesToABrowserAndBack(t *testing.T) {
	u := newUser(t)
	u.succeed("tour", "--stops", "1", "--profile", "desk")
	u.succeed("inspect", "pack", "--profile", "desk", "desk.save")
	assert.Contains(t, u.succeed("inspect", "check", "--profile", "desk.save"), "Sound")
	assert.Contains(t, u.run("inspect", "compact", "--profile", "desk.save").err, "can only be read")
	assert.NotZero(t, u.run("inspect", "pack", "--profile", "desk", "desk.save").code, "it replaces nothing")
	u.succeed("inspect", "backup", "--profile", "desk.save", "back")
	assert.Equal(t, u.succeed("inspect", "export", "--profile", "desk"), u.succeed("inspect", "export", "--profile", "back"))
}

func TestOnlyTheNearestProxyIsBelieved(t *testing.T) {
	r := &http.Request{Header: http.Header{"X-Forwarded-For": {"192.0.2.1", "192.0.2.2, 192.0.2.3"}}}
	assert.Equal(t, "192.0.2.3", forwardedFor(r).String())
}
