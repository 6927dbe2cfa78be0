//go:build browser

package webtest

import (
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/online"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/play"
	"github.com/hinterland/hinterland/netcode/session"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/wigroup"
	"github.com/hinterland/hinterland/world"
)

// desktop is the window's player without the window. It hosts, at 60 frames a second.
type desktop struct {
	t  *testing.T
	mu sync.Mutex
	*play.Player
	left int // guests that it has lost
}

func hostOnDesktop(t *testing.T, inv online.Invitation) *desktop {
	identity := party.Identity{Key: session.NewKey(), New: true}
	network, endpoint, err := online.Meet(t.Context(), inv, session.Config{Key: identity.Key, Session: "hinterland"}, true)
	require.NoError(t, err)
	cfg := demoConfig(store.NewMemory())
	p, err := party.Open(t.Context(), party.Options{Config: cfg, Identity: identity, Name: "Ada", Network: &network})
	require.NoError(t, err)
	d := &desktop{t: t, Player: play.NewPlayer(p.Me.World, p.Me.Viewer, cfg.Source.(*assets.Demo), &play.Notices{})}
	var running sync.WaitGroup
	running.Go(func() {
		for ticks := time.Tick(time.Second / 60); t.Context().Err() == nil; <-ticks {
			d.do(d.frame)
		}
	})
	t.Cleanup(func() {
		running.Wait()
		p.Abandon()
		endpoint.Close()
	})
	return d
}

func (d *desktop) frame() {
	assert.NoError(d.t, d.World.Update())
	d.Observe()
	for _, ev := range d.World.Events() {
		if ev.Type == world.PeerLeft {
			d.left++
		}
	}
}

func (d *desktop) do(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	f()
}

func (d *desktop) until(what string, done func() bool) {
	d.t.Helper()
	until(d.t, what, func() (ok bool) {
		d.do(func() { ok = done() })
		return ok
	})
}

func (d *desktop) put(kind string, at world.Pos) {
	d.do(func() {
		_, err := d.World.Spawn(world.Spec{Kind: kind, Pos: at})
		require.NoError(d.t, err)
	})
}

// mirrors counts the loaded groups that another peer owns, but for players' own.
func (d *desktop) mirrors() (n int) {
	for _, g := range d.World.Groups() {
		if g.Mirror && g.Key.Class == wigroup.Chunk {
			n++
		}
	}
	return n
}

func TestBrowserGuestTradesWithADesktopHostHidesAndReturns(t *testing.T) {
	t.Parallel()
	url, b := serve(t, built(t, "site")), launch(t, t.TempDir())
	inv := online.Invitation{Via: url, Code: session.NewCode(), Seed: 1}
	host := hostOnDesktop(t, inv)
	host.until("the town", host.Viewer.Ready)
	b.open(inv.Link(url))
	spot := b.awaitPlay().Pos
	b.awaitStatus("a direct link", func(s window.Status) bool { return s.Routes["Ada"] == "direct" })
	take := func(kind string) {
		host.put(kind, spot)
		b.awaitStatus(kind+" to appear", offers("Pick up "+kind))
		b.press("KeyE", 2)
		b.awaitStatus(kind+" in the bag", carries(kind, 1))
	}

	t.Log("the guest gives a relic for an apple")
	take(assets.Relic)
	take(assets.Apple)
	b.press("KeyQ", 2)
	host.until("the relic to be offered", func() bool {
		item, _ := host.Target()
		return item.Kind() == assets.Relic
	})
	host.do(host.Use)
	host.until("the relic in the host's bag", func() bool { return host.Count(assets.Relic) == 1 })
	b.awaitStatus("the relic to be gone", carries(assets.Relic, 0))
	b.photograph("traded")

	t.Log("the host goes away and comes back, so that the town is the guest's")
	host.do(func() { host.Jump(spot.Add(30_000, 0), "far away") })
	b.awaitStatus("the town", func(s window.Status) bool { return s.Chunks > 4 })
	host.do(func() { host.Jump(spot.Add(0, 60), "the town") })
	host.until("mirrors of the town", func() bool { return host.Pos().Dist(spot) < 200 && host.mirrors() > 4 })

	t.Log("hidden, the guest hands it over")
	b.another()
	hiddenAt := time.Now()
	until(t, "the tab to be hidden", func() bool { return b.eval("document.hidden") == "true" })
	host.until("the handover", func() bool { return host.mirrors() == 0 })
	t.Logf("that took %.1f s", time.Since(hiddenAt).Seconds())
	time.Sleep(time.Minute - time.Since(hiddenAt))

	b.show()
	assert.Equal(t, 1, b.awaitPlay().Bag[assets.Apple])
	take(assets.Bread)
	host.do(func() { assert.Zero(t, host.left, "the guest lost its place") })
}

func TestBrowserAndDesktopSucceedEachOtherAsHost(t *testing.T) {
	t.Parallel()
	url, b := serve(t, built(t, "site")), launch(t, t.TempDir())
	b.open(url + "#via=" + url + "&code=nobody-has-this")
	b.awaitText("#notice", "Nobody is playing with this code")
	b.photograph("wrong-code")

	t.Log("a page hosts, even while it is hidden, and a desktop joins by its link")
	b.open(url + "#tour=0") // which has the menu, and nothing to draw
	b.awaitText("#notice", "0 violations")
	b.choose("#host")
	until(t, "the link", func() bool { return strings.Contains(b.eval("location.href"), "code=") })
	b.awaitText("#status", ", at ")
	link := b.eval(`document.querySelector("#link").value`)
	b.another()
	desktop := explorer(t, nil, "join", link, "--headless", "--json", "--name", "Ben")
	desktop.await("This peer can take over as host")

	t.Log("the browser dies, and the desktop takes over")
	b.kill()
	desktop.await("This peer is the host now")

	t.Log("another page joins the desktop, and takes over when that dies")
	b = launch(t, t.TempDir())
	b.open(link)
	b.awaitStatus("a copy of the profile", func(s window.Status) bool { return s.Successor })
	desktop.signal(syscall.SIGKILL)
	b.awaitStatus("the page to host", func(s window.Status) bool { return s.Hosting && s.Ready })
	b.photograph("succeeded")
	b.choose("#link")
	assert.Contains(t, inspect(t, "check", "--profile", b.download(b.text("#slots b"))), "Sound")
}
