package page

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/hinterland/hinterland/world"
)

const (
	// flushWait bounds the wait for a save, which goes on afterwards. A guest may have no host.
	flushWait = 2 * time.Second
	// maxCatchUp is the most frames that are run at once, after the browser has held the page back.
	maxCatchUp = 4
)

// Options tell a Tab about the game. Their functions are never called during Update or Draw.
type Options struct {
	// World returns the world that is in play, or nil, and whether the game is in a
	// session or on its way into one.
	World func() (w *world.World, shared bool)
	// Step runs one frame with no input, and draws nothing. It is needed if World can say shared.
	Step func() error
	// TickRate is the Steps in a second. The default is 60.
	TickRate int
}

// Tab looks after a game whose page is hidden, when a browser runs no frames and may end it
// without warning. It saves at once. In a session it also sets the viewers [world.Viewer.SetAway],
// and calls Step, so that a guest keeps its place and a host goes on serving.
type Tab struct {
	opts    Options
	browser visibility
	stop    context.CancelFunc
	stopped chan struct{}
	changed chan struct{} // holds a token when run should look again

	mu   sync.Mutex   // held by whoever is using the world
	err  error        // of a Step, for the next Update
	left *world.World // the one that has been saved since the page was hidden
}

// visibility is what a Tab needs of a browser.
type visibility interface {
	hidden() bool
	// watch calls changed, which must not block, when hidden may have.
	watch(changed func()) (stop func())
	// keepAwake keeps Go's timers on time, which a browser slows in a hidden page.
	keepAwake() (stop func())
}

// Watch returns a Tab, through which the game must run its Update and its Draw.
func Watch(o Options) *Tab { return watch(o, newDocument()) }

func watch(o Options, browser visibility) *Tab {
	t := &Tab{opts: o, browser: browser, stopped: make(chan struct{}), changed: make(chan struct{}, 1)}
	var ctx context.Context
	ctx, t.stop = context.WithCancel(context.Background())
	go t.run(ctx)
	return t
}

// Update calls update, unless a Step has failed; then it returns that error.
func (t *Tab) Update(update func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.err != nil {
		return t.err
	}
	// A page that was opened in the background may be about to get its world. And a browser does not always say that one is shown.
	if t.browser.hidden() || t.left != nil {
		t.wake()
	}
	return update()
}

// Draw calls draw, while nothing else is using the world.
func (t *Tab) Draw(draw func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	draw()
}

// Close returns once the Tab has let go of the world for good. Do not call it within Update.
func (t *Tab) Close() {
	t.stop()
	<-t.stopped
}

func (t *Tab) wake() {
	select {
	case t.changed <- struct{}{}:
	default:
	}
}

func (t *Tab) run(ctx context.Context) {
	defer close(t.stopped)
	defer t.browser.watch(t.wake)()
	for {
		if t.browser.hidden() {
			t.attend(ctx)
		} else {
			t.comeBack()
		}
		select {
		case <-t.changed:
		case <-ctx.Done():
			return
		}
	}
}

// attend returns when the page is shown, or there is no more to do.
func (t *Tab) attend(ctx context.Context) {
	defer t.browser.keepAwake()()
	frame := time.Second / time.Duration(cmp.Or(t.opts.TickRate, 60))
	for due := time.Now(); t.browser.hidden() && ctx.Err() == nil && t.step(ctx); {
		due = due.Add(frame)
		if time.Since(due) > maxCatchUp*frame {
			due = time.Now().Add(frame / 4) // and not at once, so that the browser has a turn
		}
		time.Sleep(time.Until(due))
	}
}

// step reports whether another is needed.
func (t *Tab) step(ctx context.Context) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	w, shared := t.opts.World()
	if w != nil && w != t.left {
		t.left = w
		setAway(w, shared)
		ctx, cancel := context.WithTimeout(ctx, flushWait)
		defer cancel()
		_ = w.Flush(ctx) // a failure is also an event, or the error of the next Update
	}
	if shared && t.err == nil {
		t.err = t.opts.Step()
	}
	return shared && t.err == nil
}

func (t *Tab) comeBack() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if w, _ := t.opts.World(); w != nil && w == t.left {
		setAway(w, false)
	}
	t.left = nil
}

func setAway(w *world.World, away bool) {
	for v := range w.Viewers() {
		v.SetAway(away)
	}
}
