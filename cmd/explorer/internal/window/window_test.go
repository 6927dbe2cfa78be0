package window

import (
	"errors"
	"image"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/assets"
	"github.com/hinterland/hinterland/cmd/explorer/internal/inspect"
	"github.com/hinterland/hinterland/cmd/explorer/internal/mapscan"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/party"
	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
	"github.com/hinterland/hinterland/store"
	"github.com/hinterland/hinterland/world"
	"github.com/hinterland/hinterland/world/ebitenview"
	"github.com/hinterland/hinterland/worlditem"
)

func open(t *testing.T, source world.Source, saves store.Store) Options {
	t.Helper()
	demo, _ := source.(*assets.Demo)
	kinds := assets.Kinds()
	if demo == nil {
		kinds = assets.GuestKinds()
	}
	cfg := world.Config{Source: source, Store: saves, Kinds: kinds, Synchronous: true, WorkBudget: 1000}
	p, err := party.Open(t.Context(), party.Options{Config: cfg, Name: "Me"})
	require.NoError(t, err)
	t.Cleanup(p.Abandon)
	return Options{Party: p, Demo: demo, Store: saves}
}

func inDemo(t *testing.T) *hand {
	return newHand(t, open(t, assets.New(assets.Options{Seed: 1, Caravans: true}), store.NewMemory()))
}

// approach stands the player just below the nearest item of a kind.
func (h *hand) approach(kind string, gap float64) world.Item {
	h.t.Helper()
	for item := range h.player.World.Near(h.player.Pos(), 1000) {
		if item.Kind() == kind {
			require.NoError(h.t, h.player.Viewer.MoveTo(item.Pos().Add(0, gap)))
			h.wait(2)
			return item
		}
	}
	require.FailNow(h.t, "nothing near of kind "+kind)
	return world.Item{}
}

func (h *hand) colors() int {
	seen := make(map[color.RGBA]bool)
	for y := 100; y < 600; y++ {
		for x := 100; x < 1180; x += 3 {
			seen[h.picture.RGBAAt(x, y)] = true
		}
	}
	return len(seen)
}

// changed returns the share of pixels that differ from an earlier picture.
func (h *hand) changed(before *image.RGBA) float64 {
	n := 0
	for i := 0; i < len(before.Pix); i += 4 {
		if [4]byte(before.Pix[i:]) != [4]byte(h.picture.Pix[i:]) {
			n++
		}
	}
	return 4 * float64(n) / float64(len(before.Pix))
}

func TestWindowShowsTownAndEachOverlay(t *testing.T) {
	h := inDemo(t)
	h.keep("town")
	assert.Greater(t, h.colors(), 50)
	h.press(ebiten.KeyP)
	tick, bare := h.player.World.Tick(), h.picture
	for _, key := range []ebiten.Key{ebiten.KeyG, ebiten.KeyR, ebiten.KeyT, ebiten.KeyF, ebiten.KeyO, ebiten.KeyH} {
		h.press(key)
		assert.Greater(t, h.changed(bare), .001, key)
		h.press(key)
		assert.Zero(t, h.changed(bare), key)
	}
	h.click(h.cam.pointOf(h.player.Pos().Add(0, -36).Vec()), false)
	assert.Greater(t, h.changed(bare), .01, "a click explains the fountain")
	h.press(ebiten.KeyPeriod)
	assert.Equal(t, tick+1, h.player.World.Tick())
}

func TestWindowLootsTradesAndEntersAHouse(t *testing.T) {
	h := inDemo(t)
	h.approach(assets.Chest, 12)
	h.keep("prompt")
	h.press(ebiten.KeyE)
	h.keep("chest")
	h.press(ebiten.KeyE)
	coins := h.player.Count(assets.Coin)
	require.Positive(t, coins)

	h.approach(assets.Merchant, 14)
	h.press(ebiten.KeyE)
	h.click(ui.Vec{X: 440, Y: 558}, false)
	h.keep("trade")
	assert.Equal(t, coins-assets.Wares()[0].Price, h.player.Count(assets.Coin))
	h.press(ebiten.KeyEscape)

	house := h.approach(assets.House, 20)
	h.hold(input{move: world.Vec{Y: -1}}, 40)
	require.Equal(t, house.ID(), h.player.House().ID())
	h.press(ebiten.KeyQ)
	h.wait(20)
	h.keep("house")
	assert.Equal(t, coins-assets.Wares()[0].Price-1, h.player.Count(assets.Coin))
}

func TestWindowShowsAJumpAndStopsIt(t *testing.T) {
	h := inDemo(t)
	h.press(ebiten.KeyP, ebiten.KeyM)
	h.click(ui.Vec{X: 200, Y: 200}, true)
	trip := h.player.Journey().Trip
	require.NotNil(t, trip)
	assert.False(t, h.player.Journey().Riding())
	h.click(ui.Vec{X: 770, Y: 33}, false)
	assert.True(t, trip.Done() && !trip.Arrived())
}

func TestWindowRidesByMapAndJumpsBackToASavedItem(t *testing.T) {
	h := inDemo(t)
	bread := h.approach(assets.Bread, 8).ID()
	h.press(ebiten.KeyE)
	h.press(ebiten.KeyQ)
	home := h.player.Pos()

	h.press(ebiten.KeyM)
	city := h.player.Demo.Places(worlditem.XYWH(4096, 0, 4096, 4096))[0]
	h.click(h.dialog.(*travelMap).cam.pointOf(city.Pos.Vec()), false)
	require.Equal(t, city.Name, h.player.Journey().Name)
	h.wait(150)
	h.keep("ride")
	h.wait(400)
	require.Equal(t, city.Pos, h.player.Pos())

	h.press(ebiten.KeyB)
	b := h.dialog.(*browser)
	h.until("the tree is read", func() bool { return b.groups.rows != nil && b.items.rows != nil })
	h.keep("browser")
	at := slices.IndexFunc(b.items.rows, func(item inspect.Item) bool { return item.ID == bread })
	require.GreaterOrEqual(t, at, 0, "the bread's chunk is listed first")
	h.click(ui.Vec{X: 800, Y: 116 + float64(at)*rowHeight}, false)
	h.wait(40)
	assert.Less(t, h.player.Pos().Dist(home), 30.0)
}

const walledMap = `<map orientation="orthogonal" width="4" height="2" tilewidth="64" tileheight="64">
 <tileset firstgid="1" name="stone" tilewidth="64" tileheight="64" tilecount="1" columns="1"><image source="stone.png" width="64" height="64"/></tileset>
 <layer id="1" name="Collisions" width="4" height="2"><data encoding="csv">0,0,0,1,0,0,0,1</data></layer>
 <objectgroup id="2"><object id="1" type="Key" x="100" y="40" width="8" height="8"/></objectgroup>
</map>`

func TestWindowPlaysAMapFileAndKeepsChangesOverAReload(t *testing.T) {
	dir, saves := t.TempDir(), store.NewMemory()
	stone := image.NewPaletted(image.Rect(0, 0, 64, 64), color.Palette{color.RGBA{10, 200, 90, 255}})
	require.NoError(t, writePNG(filepath.Join(dir, "stone.png"), stone))
	openMap := func(text string) world.Source {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "a.tmx"), []byte(text), 0o600))
		source, err := mapscan.Open(filepath.Join(dir, "a.tmx"))
		require.NoError(t, err)
		return source
	}
	h := newHand(t, open(t, openMap(walledMap), saves))
	next := openMap(strings.Replace(walledMap, "0,0,0,1,0", "0,0,0,1,1", 1))
	stoneAt := func(x, y float64) bool {
		at := h.cam.pointOf(world.Vec{X: x, Y: y})
		return h.picture.At(int(at.X), int(at.Y)) == stone.Palette[0]
	}
	h.keep("mapfile")
	assert.True(t, stoneAt(224, 96))
	assert.False(t, stoneAt(32, 96))
	for _, shown := range []bool{false, true} {
		h.press(ebiten.KeyK)
		h.keep("layers")
		list := h.canvas.Centered(300, 420)
		h.click(ui.Vec{X: h.canvas.Bounds().Max.X - 150, Y: list.Min.Y + 44 + rowHeight/2}, false)
		h.press(ebiten.KeyK)
		assert.Equal(t, shown, stoneAt(224, 96))
	}
	h.approach("Key", 4)
	h.press(ebiten.KeyE, ebiten.KeyC)
	h.hold(input{move: world.Vec{X: 1}}, 200)
	assert.InDelta(t, 192-3, h.player.Pos().X, 0.1, "the body, of radius 3, rests against the stone")

	h.game.opts.Reload = func() (world.Source, error) { return nil, errors.New("half\x1b written") }
	h.wait(reloadEvery)
	assert.Contains(t, h.notices.List[len(h.notices.List)-1].Text, "written")

	h.game.frames = reloadEvery - 1
	h.game.opts.Reload = func() (world.Source, error) {
		h.game.opts.Reload = nil
		return next, nil
	}
	h.wait(reloadEvery + 10)
	h.keep("reloaded")
	assert.True(t, stoneAt(32, 96))
	assert.Equal(t, 1, h.player.Count("Key"))
}

func TestWindowSplitsAndGivesTheKeysToEitherPlayer(t *testing.T) {
	h := inDemo(t)
	h.press(ebiten.KeyJ)
	require.Len(t, h.game.panes, 2)
	second := h.game.panes[1]
	h.until("each sees the other", func() bool {
		return len(h.others()) == 1 && len(second.others()) == 1 && h.others()[0].Avatar.Live() && second.player.Viewer.Ready()
	})
	assert.Equal(t, "Me", second.others()[0].Name)

	h.press(ebiten.KeySemicolon)
	h.hold(input{letters: []rune("Jo!!"), keys: []ebiten.Key{ebiten.KeyJ, ebiten.KeyBackspace}}, 1)
	h.press(ebiten.KeyEnter)
	h.until("the other has heard", func() bool { return len(second.chat.lines) > 0 })
	assert.Equal(t, "Me: Jo!", second.chat.lines[0].text)

	mine, theirs := h.player.Pos(), second.player.Pos()
	h.press(ebiten.KeyTab, ebiten.KeyY, ebiten.KeyU)
	h.hold(input{move: world.Vec{X: 1}}, 30)
	h.wait(90)
	h.keep("split")
	assert.Equal(t, mine, h.player.Pos())
	assert.Greater(t, second.player.Pos().X, theirs.X)
	assert.InDelta(t, second.player.Pos().X, h.others()[0].Avatar.Pos().X, 1)
	assert.InDelta(t, 200, h.roster.Rows[1].RTT.Milliseconds(), 60)

	h.click(ui.Vec{X: 320, Y: 600}, false)
	assert.Zero(t, h.game.focus)
	h.press(ebiten.KeyH)
	h.keep("split-help")
	h.press(ebiten.KeyJ)
	assert.Len(t, h.game.panes, 1)
	assert.Nil(t, h.member.Peer)
	assert.Equal(t, mine, h.player.Pos())
}

func TestQuitEndsTheLoopAndLeavesTheWorldOpen(t *testing.T) {
	quit := make(chan struct{})
	opts := open(t, nil, nil)
	opts.Quit = quit
	g, err := newGame(opts)
	require.NoError(t, err)
	defer g.stop()
	require.NoError(t, g.advance(input{}))
	close(quit)
	require.ErrorIs(t, g.advance(input{}), ebiten.Termination)
	assert.NoError(t, opts.Party.Me.World.Update())
}

func TestNoKeyDoesTwoThings(t *testing.T) {
	taken := map[ebiten.Key]string{ebiten.KeyW: "walk", ebiten.KeyA: "walk", ebiten.KeyS: "walk", ebiten.KeyD: "walk"}
	for _, b := range bindings() {
		for _, key := range b.keys {
			assert.Empty(t, taken[key], key)
			taken[key] = b.help
		}
	}
}

func TestTheHeroIsDrawn(t *testing.T) {
	g, err := newGame(open(t, assets.New(assets.Options{Seed: 1, Caravans: true}), store.NewMemory()))
	require.NoError(t, err)
	defer g.stop()
	hero := g.panes[0].player.Viewer.Avatar()
	sprite := ebitenview.Sprite{Look: hero.Look()}
	g.panes[0].scene.style(hero, &sprite)
	assert.False(t, sprite.Hidden)
}
