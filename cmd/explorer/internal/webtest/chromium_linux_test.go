//go:build browser

package webtest

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window"
)

// plugIn gives the namespace a network that leads nowhere. With only loopback, Chromium makes no WebRTC connection.
var plugIn = sync.OnceValue(func() error {
	return exec.Command("sh", "-ec", `ip link add eth0 up type veth peer name far; ip link set far up
		ip address add 198.51.100.2/24 dev eth0; ip route add default via 198.51.100.1`).Run()
})

// tab is a page in Chromium, which slows and hides pages as it does for a player.
type tab struct {
	t         *testing.T
	ctx       context.Context
	downloads string
}

// launch starts Chromium on a folder of its own data, and returns its first tab.
func launch(t *testing.T, data string) *tab {
	built(t, "")
	require.NoError(t, plugIn())
	path, err := exec.LookPath("chromium")
	require.NoError(t, err)
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.UserDataDir(data), chromedp.Headless, chromedp.NoFirstRun, chromedp.WindowSize(800, 600),
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("password-store", "basic"),
		chromedp.ModifyCmdFunc(func(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL} }),
	}
	for _, flag := range []string{
		"enable-unsafe-swiftshader", "disable-background-networking", "disable-component-update", "disable-sync", "disable-quic",
		"disable-dev-shm-usage", "disable-breakpad",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Getenv(shotsVariable) == "" { // most of the time goes to drawing without a GPU
		options = append(options, chromedp.Flag("force-device-scale-factor", "0.5"))
	}
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	first := (&tab{t: t, ctx: allocator, downloads: t.TempDir()}).another()
	t.Cleanup(func() {
		if t.Failed() {
			first.photograph("failure")
		}
		first.kill()
		stop()
	})
	_, err = chromedp.CallBrowser(first.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: first.downloads})
	require.NoError(t, err)
	return first
}

// another opens a tab in front of this one.
func (b *tab) another() *tab {
	ctx, _ := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(false)) // it ends with the browser
	require.NoError(b.t, chromedp.Do(ctx))
	next := &tab{b.t, ctx, b.downloads}
	next.show()
	return next
}

func (b *tab) show() { call(b, page.BringToFront, cdp.Empty{}) }

// kill ends all of the browser's processes at once, as a crash would.
func (b *tab) kill() {
	running := chromedp.FromContext(b.ctx).Browser
	select {
	case <-running.LostConnection:
	default:
		_ = syscall.Kill(-running.Process().Pid, syscall.SIGKILL) // it may have just ended
		<-running.LostConnection
	}
}

func call[P, R any](b *tab, command cdp.Command[P, R], params P) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	_, err := chromedp.Call(ctx, command, params)
	require.NoError(b.t, err)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) open(url string) { b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(url)) }

// eval returns an expression as text, or "" while the page is between loads.
func (b *tab) eval(format string, args ...any) string {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("String(("+fmt.Sprintf(format, args...)+") ?? '')"))
	return text
}

func (b *tab) text(selector string) string {
	return b.eval("document.querySelector(%q)?.textContent", selector)
}

func (b *tab) awaitText(selector, part string) {
	b.t.Helper()
	until(b.t, part, func() bool {
		notice := b.text("#notice")
		require.False(b.t, strings.Contains(notice, "has stopped"), notice)
		return strings.Contains(b.text(selector), part)
	})
}

// awaitStatus waits for the explorer's player to stand in some way.
func (b *tab) awaitStatus(what string, holds func(window.Status) bool) (s window.Status) {
	b.t.Helper()
	until(b.t, what, func() bool {
		notice := b.text("#notice")
		require.True(b.t, notice == "" || strings.Contains(notice, "…") || strings.Contains(notice, "needs JavaScript"), notice)
		s = window.Status{}
		return json.Unmarshal([]byte(b.eval(`document.querySelector("#status")?.dataset.json`)), &s) == nil && holds(s)
	})
	return s
}

func (b *tab) awaitPlay() window.Status {
	b.t.Helper()
	return b.awaitStatus("play", func(s window.Status) bool { return s.Ready })
}

// awaitFrames lets the page draw, so that it has seen what was pressed.
func (b *tab) awaitFrames(n int) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	script := fmt.Sprintf("(async () => { for (let i = 0; i < %d; i++) await new Promise(requestAnimationFrame); return true })()", n)
	_, err := chromedp.Run(ctx, chromedp.Evaluate[bool](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
}

// press holds a key, such as "KeyE", for some frames.
func (b *tab) press(code string, frames int) {
	b.eval(`document.querySelector("canvas").focus()`)
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Code: code})
	b.awaitFrames(frames)
	call(b, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyUp", Code: code})
	b.awaitFrames(2)
}

// touch puts a finger down, drags it, holds it for some frames and lifts it.
func (b *tab) touch(x, y, dx, dy float64, frames int) {
	send := func(kind input.DispatchTouchEventType, points ...*input.TouchPoint) {
		call(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: append([]*input.TouchPoint{}, points...)})
		b.awaitFrames(3)
	}
	send("touchStart", &input.TouchPoint{X: x, Y: y})
	if dx != 0 || dy != 0 {
		send("touchMove", &input.TouchPoint{X: x + dx, Y: y + dy})
		b.awaitFrames(frames)
	}
	send("touchEnd")
}

// choose clicks a button of the explorer's menu.
func (b *tab) choose(selector string) {
	b.t.Helper()
	if b.eval(`document.querySelector("#menu").open`) != "true" {
		b.do(chromedp.Click(chromedp.CSS("#menu summary")))
		b.awaitText("#slots", "Play")
	}
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func slotButton(slot, name string) string { return fmt.Sprintf("[data-slot=%q] [name=%s]", slot, name) }

func (b *tab) download(slot string) (file string) {
	b.choose(slotButton(slot, "download"))
	file = filepath.Join(b.downloads, slot+".save")
	until(b.t, file, func() bool {
		info, err := os.Stat(file)
		return err == nil && info.Size() > 0
	})
	return file
}

func (b *tab) upload(file string) {
	call(b, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: true})
	b.choose("#upload")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{file}, chromedp.NodeReady))
}

// shotsVariable may name a folder for pictures of what the tests saw.
const shotsVariable = "HINTERLAND_SHOTS"

func (b *tab) photograph(name string) {
	dir := os.Getenv(shotsVariable)
	if dir == "" {
		return
	}
	ctx, cancel := context.WithTimeout(b.ctx, 20*time.Second)
	defer cancel()
	if picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot()); err == nil {
		require.NoError(b.t, os.WriteFile(filepath.Join(dir, strings.ReplaceAll(b.t.Name(), "/", "-")+"-"+name+".png"), picture, 0o644))
	}
}
