package window

import (
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/require"

	"github.com/hinterland/hinterland/cmd/explorer/internal/window/ui"
)

// The tests that need a window run when HINTERLAND_WINDOW=1, as under xvfb-run.
// HINTERLAND_SHOTS may name a folder for what they saw.
var stage *loop

func TestMain(m *testing.M) {
	if os.Getenv("HINTERLAND_WINDOW") != "1" {
		os.Exit(m.Run())
	}
	stage = &loop{shots: make(chan *shot)}
	var code int
	go func() {
		code = m.Run()
		close(stage.shots)
	}()
	if err := openWindow("Test", stage); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(code)
}

// loop lends the window's goroutine to the tests, a frame at a time.
type loop struct {
	shots   chan *shot
	current *shot
}

// shot is some ticks of a game, and then a picture of it.
type shot struct {
	game    *game
	inputs  []input
	picture *image.RGBA
	done    chan error
	err     error
}

func (l *loop) Update() error {
	if s := l.current; s != nil && s.picture == nil {
		return nil
	} else if s != nil {
		s.done <- s.err
	}
	l.current = <-l.shots
	if l.current == nil {
		return ebiten.Termination
	}
	for _, in := range l.current.inputs {
		l.current.err = errors.Join(l.current.err, l.current.game.advance(in))
	}
	return nil
}

func (l *loop) Draw(screen *ebiten.Image) {
	if s := l.current; s != nil && s.picture == nil {
		s.game.Draw(screen)
		s.picture = image.NewRGBA(screen.Bounds())
		screen.ReadPixels(s.picture.Pix)
	}
}

func (*loop) Layout(int, int) (int, int) { return 1280, 720 }

// hand plays a game in the window, with made-up input.
type hand struct {
	*pane
	t       *testing.T
	picture *image.RGBA
}

func newHand(t *testing.T, opts Options) *hand {
	t.Helper()
	if stage == nil {
		t.Skip("needs a display, and HINTERLAND_WINDOW=1")
	}
	g, err := newGame(opts)
	require.NoError(t, err)
	t.Cleanup(g.stop)
	h := &hand{pane: g.panes[0], t: t}
	h.wait(1)
	h.wait(20)
	return h
}

func (h *hand) play(inputs ...input) error {
	s := &shot{game: h.game, inputs: inputs, done: make(chan error)}
	stage.shots <- s
	err := <-s.done
	h.picture = s.picture
	return err
}

// hold gives an input for some ticks.
func (h *hand) hold(in input, ticks int) {
	h.t.Helper()
	require.NoError(h.t, h.play(slices.Repeat([]input{in}, ticks)...))
}

func (h *hand) wait(ticks int) { h.hold(input{mouse: ui.Mouse{At: h.canvas.Cursor()}}, ticks) }

// until ticks a few times between frames until something is so.
func (h *hand) until(what string, so func() bool) {
	h.t.Helper()
	for frames := 0; !so(); frames++ {
		require.Less(h.t, frames, 2000, "waiting until "+what)
		h.wait(10)
	}
}

func (h *hand) press(keys ...ebiten.Key) {
	h.t.Helper()
	require.NoError(h.t, h.play(input{keys: keys}, input{}, input{}, input{}))
}

func (h *hand) click(at ui.Vec, alt bool) {
	h.t.Helper()
	there := input{mouse: ui.Mouse{At: at}}
	require.NoError(h.t, h.play(input{mouse: ui.Mouse{At: at, Click: true, Alt: alt}}, there, there, there))
}

// keep saves the last picture, if the user has asked for them.
func (h *hand) keep(name string) {
	h.t.Helper()
	if dir := os.Getenv("HINTERLAND_SHOTS"); dir != "" {
		require.NoError(h.t, writePNG(filepath.Join(dir, name+".png"), h.picture))
	}
}

func writePNG(path string, picture image.Image) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(f, picture), f.Close())
}
