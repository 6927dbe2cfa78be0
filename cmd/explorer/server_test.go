//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspectcmd"
	"github.com/hinterland/hinterland/cmd/explorer/internal/swarm"
	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/internal/profile/journal"
	"github.com/hinterland/hinterland/internal/testkit/pgtest"
	"github.com/hinterland/hinterland/internal/testkit/worldtest"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/netcode/transport/quic"
	"github.com/hinterland/hinterland/store/postgres"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/coop"
)

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}

// server is a dedicated host in a process of its own.
type server struct {
	t   *testing.T
	cmd *exec.Cmd
	log string // the path of all that it prints
}

func (u user) serve(url string, flags ...string) *server {
	log, err := os.CreateTemp(u.home, "log")
	require.NoError(u.t, err)
	defer log.Close()
	s := &server{t: u.t, log: log.Name()}
	s.cmd = u.command(append([]string{"host", "--headless", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--profile", url}, flags...)...)
	s.cmd.Env, s.cmd.Stdout, s.cmd.Stderr = append(s.cmd.Env, codeVariable+"="+testCode), log, log
	require.NoError(u.t, s.cmd.Start())
	u.t.Cleanup(func() {
		_ = s.cmd.Wait() // the test's context has killed it, if it was running
		assert.NotContains(u.t, s.printed(), pgtest.Password)
		assert.NotContains(u.t, s.printed(), testCode)
		if u.t.Failed() {
			u.t.Log(s.printed())
		}
	})
	return s
}

func (s *server) printed() string {
	text, err := os.ReadFile(s.log)
	require.NoError(s.t, err)
	return string(text)
}

// await returns the last group of a pattern, once the server has printed that.
func (s *server) await(pattern string) string {
	s.t.Helper()
	var match []string
	eventually(s.t, "a host prints "+pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(s.printed())
		return match != nil
	})
	return match[len(match)-1]
}

func (s *server) get(path string) string {
	answer, err := http.Get(s.await(`url=(\S+)/metrics`) + path)
	require.NoError(s.t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	require.NoError(s.t, err)
	return fmt.Sprint(answer.StatusCode, " ", string(body))
}

func (s *server) hosting() bool { return s.get("/readyz") == "200 hosting\n" }

func (s *server) signal(sig syscall.Signal) { require.NoError(s.t, s.cmd.Process.Signal(sig)) }

// trader is a guest over QUIC that trades relics, and keeps leaving a shell and saving.
type trader struct {
	mu    sync.Mutex
	saved []world.ID // the shells whose commits were acknowledged
	asOf  time.Time  // when the last of those was left
	gifts int        // the relics that it has had from its partner
}

func (tr *trader) play(ctx context.Context, cfg world.Config, addr string, number int) error {
	network := quic.NewClient()
	defer network.Close()
	peer, err := coop.Join(addr, coop.Options{Session: session.Config{Transport: network, Code: testCode, Session: game}})
	if err != nil {
		return err
	}
	cfg.Coop = peer.Coop()
	w, err := world.Open(cfg)
	if err != nil {
		return err
	}
	defer w.Abandon()
	bot, err := swarm.NewBot(ctx, w, swarm.Plan{Name: "trader", TradeEvery: 10}, number, new(swarm.Tally), time.Now)
	var shell world.ID
	var leftAt time.Time
	var receipt *world.Receipt
	for ticks := time.Tick(time.Second / 60); err == nil && ctx.Err() == nil; <-ticks {
		err = w.Update()
		bot.Step()
		if receipt != nil && !receipt.Done() {
			continue
		}
		tr.mu.Lock()
		if receipt != nil && receipt.Err() == nil {
			tr.saved, tr.asOf, tr.gifts = append(tr.saved, shell), leftAt, bot.RelicsTaken()
		}
		tr.mu.Unlock()
		receipt = nil
		if item, err := w.Spawn(world.Spec{Kind: assets.Shell, Pos: world.Pos{Space: "beach", X: float64(w.Tick())}}); err == nil {
			shell, leftAt, receipt = item.ID(), time.Now(), w.Save()
		}
	}
	return err
}

// market is some traders in one world.
type market struct {
	t       *testing.T
	url     string
	traders [4]trader
}

func openMarket(t *testing.T, url, addr string) *market {
	c, err := (&worldFlags{seed: defaultSeed}).openContent(t.Context())
	require.NoError(t, err)
	m := &market{t: t, url: url}
	var playing sync.WaitGroup
	t.Cleanup(playing.Wait)
	for i := range m.traders {
		playing.Go(func() { assert.NoError(t, m.traders[i].play(t.Context(), swarm.Light(c.config), addr, i)) })
	}
	return m
}

func (m *market) state() (saved []world.ID, asOf time.Time, gifts int) {
	asOf = time.Now()
	for i := range m.traders {
		tr := &m.traders[i]
		tr.mu.Lock()
		saved, gifts = append(saved, tr.saved...), gifts+tr.gifts
		if tr.asOf.Before(asOf) {
			asOf = tr.asOf
		}
		tr.mu.Unlock()
	}
	return saved, asOf, gifts
}

// survives returns how long it is from the end of a fault until every trader has saved something new.
// Once they have traded again, it requires every relic and every acknowledged commit.
func (m *market) survives(what string, fault func()) time.Duration {
	fault()
	start := time.Now()
	eventually(m.t, "all have saved after "+what, func() bool {
		_, asOf, _ := m.state()
		return asOf.After(start)
	})
	took := time.Since(start)
	_, _, before := m.state()
	eventually(m.t, "relics change hands after "+what, func() bool {
		_, _, gifts := m.state()
		return gifts >= before+4
	})

	saved, _, gifts := m.state()
	db, err := postgres.OpenReadOnly(m.t.Context(), m.url)
	require.NoError(m.t, err)
	defer db.Close()
	relics, err := tour.CountRelics(db)
	require.NoError(m.t, err, what)
	require.Equal(m.t, tour.Relics, relics, what)
	shells := worldtest.Saved(m.t, db, assets.Shell)
	for _, id := range saved {
		require.Contains(m.t, shells, id, "a commit is lost after %s", what)
	}
	header, _, err := journal.NewProfile(db).Header(m.t.Context())
	require.NoError(m.t, err)
	require.Empty(m.t, header.Branches, what)
	m.t.Logf("%s: all play after %.1f s; %d relics, traded %d times; all %d acknowledged commits kept", what, took.Seconds(), relics, gifts, len(saved))
	return took
}

func TestRelicsOutlastEveryFailureOfAServerOnPostgres(t *testing.T) {
	const limit = 10 * time.Second
	primary := pgtest.Start(t)
	replica := primary.Standby(true)
	u, url := user{t: t, home: t.TempDir()}, pgtest.URL("market", primary.Addr, replica.Addr)
	standBy := func(host *server) *server {
		standby := u.serve(url, "--standby")
		standby.await("standing by")
		eventually(t, "the host knows of its standby", func() bool { return strings.Contains(host.get("/metrics"), "hinterland_standbys 1") })
		return standby
	}
	a := u.serve(url)
	m := openMarket(t, url, a.await(`Hosting at (\S+)`))
	b := standBy(a)
	m.survives("the start", func() {})
	assert.Equal(t, "200 standing by\n", b.get("/healthz"))
	assert.Contains(t, a.get("/metrics"), "hinterland_players 4")
	assert.Equal(t, inspectcmd.ExitInUse, u.run("tour", "--profile", url).code)

	assert.Less(t, m.survives("kill -9 of the host", func() { a.signal(syscall.SIGKILL) }), limit)
	require.True(t, b.hosting())

	a = standBy(b)
	assert.Less(t, m.survives("SIGSTOP of the host", func() { b.signal(syscall.SIGSTOP) }), limit)
	m.survives("its SIGCONT", func() {
		b.signal(syscall.SIGCONT)
		b.await(`(?s)another has taken over.*standing by`)
	})
	require.True(t, a.hosting())

	m.survives("a crash of the database", func() {
		primary.Crash()
		eventually(t, "the health check fails", func() bool { return strings.HasPrefix(a.get("/healthz"), "503") })
		primary.Restart()
	})
	m.survives("promotion of the database's standby", func() {
		primary.Crash()
		replica.Promote()
	})

	if b.hosting() { // it may have been the first to find the database again
		a, b = b, a
	}
	assert.Less(t, m.survives("SIGTERM of the host", func() { a.signal(syscall.SIGTERM) }), limit)
	require.NoError(t, a.cmd.Wait())
	u.succeed("inspect", "check", "--profile", url)
}

func TestTheExplorerTakesAURLForAProfileOnPostgres(t *testing.T) {
	db := pgtest.Start(t)
	u, url, other := user{t: t, home: t.TempDir()}, pgtest.URL("one", db.Addr), pgtest.URL("two", db.Addr)
	run := func(code int, args ...string) string {
		t.Helper()
		o := u.run(args...)
		require.Equal(t, code, o.code, "%v: %s", args, o.err)
		assert.NotContains(t, o.out+o.err, pgtest.Password)
		return o.out + o.err
	}
	assert.Contains(t, run(inspectcmd.ExitFailed, "inspect", "reset", "shared", "--profile", url), "no such world")
	assert.Contains(t, run(0, "tour", "--stops", "1", "--profile", url), "500 relics")

	host := u.serve(url, "--max-players", "2")
	addr := host.await(`Hosting at (\S+)`)
	var report swarm.Report
	require.NoError(t, json.Unmarshal([]byte(u.succeed("swarm", addr, "--code", testCode, "--players", "2", "--for", "2s", "--json")), &report))
	assert.Positive(t, report.Commits.Count)
	run(0, "inspect", "stats", "--json", "--profile", url)
	run(0, "inspect", "backup", "--profile", url, "live.profile")
	run(inspectcmd.ExitInUse, "inspect", "reset", "shared", "--profile", url)
	host.signal(syscall.SIGTERM)
	require.NoError(t, host.cmd.Wait())

	run(0, "inspect", "backup", "--profile", "live.profile", other)
	run(0, "inspect", "diff", "live.profile", other)
	assert.Contains(t, run(inspectcmd.ExitFailed, "inspect", "backup", "--profile", url, other), "exists already")
	u.write("export.jsonl", u.succeed("inspect", "export", "--profile", other))
	assert.Contains(t, run(0, "inspect", "import", "--profile", url, "export.jsonl"), "one.1.bak")
	assert.Contains(t, run(0, "inspect", "reset", "player/bot-1", "--profile", url), "one.2.bak")
	run(0, "inspect", "check", "--profile", url)
	assert.Regexp(t, `(?s)one .*one\.1\.bak .*one\.2\.bak .*two `, run(0, "inspect", "profiles", "--profile", strings.TrimSuffix(url, "&world=one")))
	run(0, "inspect", "profiles", "--json", "--profile", url)
	for name := range u.files() {
		assert.NotContains(t, name, "hinterland-", "a copy is left behind")
	}
}

func TestServerFlagsAreCheckedAndNoPasswordIsShown(t *testing.T) {
	const url = "postgres://game:" + pgtest.Password + "@db.invalid/game"
	u := newUser(t)
	for cause, args := range map[string]string{
		"needs --headless":    "host --metrics 127.0.0.1:0",
		"postgres://":         "host --headless --standby --code c",
		"the host's --code":   "host --headless --standby --profile " + url,
		"--max-players":       "host --headless --max-players 256",
		"read the bans":       "host --headless --listen 127.0.0.1:0 --bans missing.txt",
		"--players":           "swarm 127.0.0.1:1 --code c --players 0",
		"%40":                 "inspect stats --profile " + url + "@",
		"sslmode is invalid":  "tour --profile " + url + "?sslmode=maybe",
		"game:xxxxx@db.inval": url,
	} {
		o := u.run(strings.Fields(args)...)
		assert.NotZero(t, o.code, args)
		assert.Contains(t, o.err, cause)
		assert.NotContains(t, o.out+o.err, pgtest.Password)
	}
	assert.Empty(t, u.files())
}
