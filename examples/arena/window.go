package main

import (
	"context"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/hinterland/hinterland/netcode/transport"
	"github.com/hinterland/hinterland/netcode/transport/lag"
)

const (
	panelHeight = 80
	// The most that the keys and flags add to the network.
	worstRTT    = 600 * time.Millisecond
	worstJitter = 100 * time.Millisecond
	worstLoss   = 0.5
)

// window plays a client with the keyboard and the mouse.
type window struct {
	*client
	ctx     context.Context // closes the window when done
	network *lag.Transport
	peer    *peer // nil unless the game is peer to peer
}

// play opens a window on the game at addr, with conditions added to t, which it closes.
func play(ctx context.Context, t transport.Transport, addr string, conditions transport.Conditions) error {
	network := lag.Wrap(t, uint64(time.Now().UnixNano()), nil)
	defer network.Close()
	network.SetConditions(conditions)
	c, err := newClient(network, addr)
	if err != nil {
		return err
	}
	defer c.net.Close()
	return (&window{client: c, ctx: ctx, network: network}).open()
}

func (w *window) open() error {
	ebiten.SetWindowTitle("Hinterland arena")
	ebiten.SetWindowSize(width, height+panelHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetTPS(tickRate)
	return ebiten.RunGame(w)
}

func (w *window) Layout(int, int) (int, int) { return width, height + panelHeight }

func (w *window) Update() error {
	if w.ctx.Err() != nil || inpututil.IsKeyJustPressed(ebiten.KeyEscape) {
		return ebiten.Termination
	}
	w.steer()
	w.tune()
	if w.peer == nil {
		return w.update()
	}
	err := w.peer.update(time.Now())
	w.client = w.peer.client
	return err
}

func (w *window) steer() {
	held := func(a, b ebiten.Key) int8 {
		if ebiten.IsKeyPressed(a) || ebiten.IsKeyPressed(b) {
			return 1
		}
		return 0
	}
	w.order.Right = held(ebiten.KeyD, ebiten.KeyRight) - held(ebiten.KeyA, ebiten.KeyLeft)
	w.order.Down = held(ebiten.KeyS, ebiten.KeyDown) - held(ebiten.KeyW, ebiten.KeyUp)
	if inpututil.IsKeyJustPressed(ebiten.KeyR) {
		w.order.Rewind = (w.order.Rewind + 1) % rewinds
	}

	x, y := ebiten.CursorPosition()
	target := vec{X: float64(x), Y: float64(y)}
	switch {
	case ebiten.IsKeyPressed(ebiten.KeySpace):
		target, w.order.Fire = w.nearestBot()
	case inpututil.IsKeyJustReleased(ebiten.KeySpace):
		w.order.Fire = false
	case inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft):
		w.order.Fire = true
	}
	w.aimAt(target)
}

func (w *window) tune() {
	change := func(less, more ebiten.Key) (by int) {
		if inpututil.IsKeyJustPressed(less) {
			by--
		}
		if inpututil.IsKeyJustPressed(more) {
			by++
		}
		return by
	}
	c := w.network.Conditions()
	c.Delay = min(max(c.Delay+time.Duration(change(ebiten.Key1, ebiten.Key2))*25*time.Millisecond, 0), worstRTT/2)
	c.Jitter = min(max(c.Jitter+time.Duration(change(ebiten.Key3, ebiten.Key4))*10*time.Millisecond, 0), worstJitter)
	c.Loss = min(max(c.Loss+float64(change(ebiten.Key5, ebiten.Key6))*0.05, 0), worstLoss)
	if c != w.network.Conditions() {
		w.network.SetConditions(c)
	}
}
