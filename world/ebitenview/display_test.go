package ebitenview_test

import (
	"fmt"
	"image"
	"os"
	"runtime"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"
)

func haveDisplay() bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY") != ""
}

// TestMain runs the tests inside a hidden window's first tick, or without one if there is no display.
func TestMain(m *testing.M) {
	if !haveDisplay() {
		os.Exit(m.Run())
	}
	r := &runner{m: m, status: -1}
	ebiten.SetWindowVisible(false)
	if err := ebiten.RunGameWithOptions(r, &ebiten.RunGameOptions{InitUnfocused: true}); err != nil && r.status < 0 {
		fmt.Println("skipping every test, as the display cannot be used:", err)
		return
	}
	os.Exit(r.status)
}

type runner struct {
	m      *testing.M
	status int
}

func (r *runner) Update() error {
	r.status = r.m.Run()
	return ebiten.Termination
}

func (*runner) Draw(*ebiten.Image)         {}
func (*runner) Layout(int, int) (w, h int) { return 16, 16 }

// pixelsOf returns a copy of an image. With no display it skips the rest of the test.
func pixelsOf(t testing.TB, img *ebiten.Image) *image.RGBA {
	t.Helper()
	if !haveDisplay() {
		t.Skip("reading pixels needs a display; on Linux, run under xvfb-run")
	}
	pixels := image.NewRGBA(img.Bounds())
	img.ReadPixels(pixels.Pix)
	return pixels
}
