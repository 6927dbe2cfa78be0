//go:build browser

package webtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/tour"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/store/archive"
	"github.com/hinterland/hinterland/store/bolt"
	"github.com/hinterland/hinterland/world"
)

func demoConfig(saves store.Store) world.Config {
	return world.Config{Source: assets.New(assets.Options{Seed: 1, Caravans: true}), Kinds: append(assets.Kinds(), tour.Kind()), Store: saves}
}

func inspect(t *testing.T, args ...string) string {
	p := explorer(t, nil, append([]string{"inspect"}, args...)...)
	require.Zero(t, p.wait())
	return p.out.String()
}

// saveWithARelic returns a desktop's save, packed for upload, in which a relic lies at the player's feet.
func saveWithARelic(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "desktop.profile")
	saves, err := bolt.Open(path)
	require.NoError(t, err)
	w, err := world.Open(demoConfig(saves))
	require.NoError(t, err)
	_, err = w.Spawn(world.Spec{Kind: assets.Relic, Pos: w.Info().Start})
	require.NoError(t, errors.Join(err, w.Close(), saves.Close()))
	packed := filepath.Join(t.TempDir(), "gift.save")
	inspect(t, "pack", "--profile", path, packed)
	return packed
}

func carries(kind string, n int) func(window.Status) bool {
	return func(s window.Status) bool { return s.Bag[kind] == n }
}

func offers(prompt string) func(window.Status) bool {
	return func(s window.Status) bool { return s.Prompt == prompt }
}

func TestBrowserKeepsWhatWasPlayed(t *testing.T) {
	t.Parallel()
	url, b := serve(t, built(t, "site")), launch(t, t.TempDir())
	b.open(url)
	start := b.awaitPlay()
	b.photograph("start")

	t.Log("a change that is made just before a reload is there after it")
	b.upload(saveWithARelic(t))
	b.awaitText("#slots", "gift")
	b.photograph("menu")
	b.choose(slotButton("gift", "play"))
	b.awaitStatus("the uploaded relic", offers("Pick up Relic"))
	b.press("KeyE", 2)
	b.do(chromedp.Reload())
	b.awaitStatus("the relic in the bag", carries(assets.Relic, 1))

	t.Log("a second tab is refused")
	second := b.another()
	second.open(url + "#profile=gift")
	second.awaitText("#notice", "open in another tab")
	second.photograph("second-tab")

	t.Log("a download can be inspected, and uploaded again")
	file := second.download("gift")
	assert.Contains(t, inspect(t, "check", "--profile", file), "Sound")
	assert.Contains(t, inspect(t, "find", "--kind", assets.Relic, "--profile", file), "wanderer")
	second.upload(file)
	second.awaitText("#slots", "gift 2")
	second.do(chromedp.EmulateViewport(844, 390, chromedp.EmulateMobile, chromedp.EmulateTouch))
	second.choose(slotButton("gift 2", "play"))
	second.awaitText("#status", ", at ")
	second.awaitStatus("the relic in the copy", carries(assets.Relic, 1))

	t.Log("fingers walk, and press buttons")
	second.touch(200, 200, 0, 40, 6)
	second.awaitStatus("a walk", func(s window.Status) bool { return s.Pos.Y > start.Pos.Y })
	second.photograph("phone")
	second.touch(815, 257, 0, 0, 0)
	second.awaitStatus("the relic to be dropped", carries(assets.Relic, 0))
}

func TestBrowserKilledInMidTourKeepsEveryRelic(t *testing.T) {
	t.Parallel()
	url, data := serve(t, built(t, "site")), t.TempDir()
	for range 2 {
		b := launch(t, data)
		b.open(url + "#tour=1000")
		b.awaitText("#notice", "Touring")
		for range 4 {
			before := b.lastCommit("default")
			until(t, "a commit", func() bool { return b.lastCommit("default") != before })
		}
		b.kill()
	}
	b := launch(t, data)
	b.open(url + "#tour=0&profile=other") // so that nothing touches the save before it is counted
	b.awaitText("#notice", "violations")
	assert.Equal(t, 500, relicsIn(t, b.download("default")))
}

// lastCommit returns the time of a slot's last commit, as text.
func (b *tab) lastCommit(slot string) string {
	script := fmt.Sprintf(`new Promise(resolve => indexedDB.open(%q).onsuccess = ({target: {result: db}}) => {
		db.transaction("about").objectStore("about").get("modified").onsuccess = e => resolve(String(e.target.result));
		db.close();
	})`, "hinterland/hinterland/"+slot)
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return at
}

// relicsIn counts those in a download, which must be sound.
func relicsIn(t *testing.T, path string) int {
	t.Log(strings.TrimSpace(inspect(t, "check", "--profile", path)))
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	saved := store.NewMemory()
	require.NoError(t, archive.Read(t.Context(), file, saved))
	relics, err := tour.CountRelics(saved)
	require.NoError(t, err)
	return relics
}

func TestBrowserPlaysTheAdventureByTouch(t *testing.T) {
	t.Parallel()
	b := launch(t, t.TempDir())
	b.do(chromedp.EmulateViewport(640, 360, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.open(serve(t, built(t, "adventure")))
	saves := func() string {
		names, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("indexedDB.databases().then(JSON.stringify)", chromedp.EvalAwaitPromise))
		return names
	}
	until(t, "a tap to start a game", func() bool {
		b.touch(320, 148, 0, 0, 0)
		return strings.Contains(saves(), "hinterland-adventure/slot1")
	})
	b.awaitFrames(20)
	b.touch(150, 200, 40, 0, 10)
	b.photograph("play")
	locks := func() string {
		held, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string]("navigator.locks.query().then(JSON.stringify)", chromedp.EvalAwaitPromise))
		return held
	}
	require.Contains(t, locks(), "slot1")
	until(t, "a tap to save and leave", func() bool {
		b.touch(36, 68, 0, 0, 0)
		return !strings.Contains(locks(), "slot1")
	})
	b.awaitFrames(5)
	b.photograph("title")
	assert.Empty(t, b.text("#notice"))
}
