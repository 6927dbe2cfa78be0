// Package page is what a game needs to run well as a web page: waiting without freezing,
// keeping its world in order while the tab is hidden, and giving and taking files.
//
// It compiles everywhere, so a game needs no build tags. Outside a browser the tab
// is never hidden. See docs/web.md.
package page

import (
	"context"
	"runtime"
)

// InBrowser reports whether the game has been built for a page.
const InBrowser = runtime.GOOS == "js"

// Download has the browser save a file. Elsewhere it fails with errors.ErrUnsupported.
func Download(name string, data []byte) error { return download(name, data) }

// Upload asks the player for a file, and blocks until they have chosen. If they decline it
// fails with context.Canceled, and outside a browser with errors.ErrUnsupported.
// It also fails unless it comes just after a click, a tap or a key. The file may have 512 MiB.
func Upload(ctx context.Context) (name string, data []byte, err error) { return upload(ctx) }

// Task is a call that blocks, made on another goroutine so that the game goes on drawing:
// opening a slot and its world, joining a session, or closing. A World belongs to
// the Task that opens or closes it until that is Done.
type Task[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// Go starts a Task.
func Go[T any](call func() (T, error)) *Task[T] {
	t := &Task[T]{done: make(chan struct{})}
	go func() {
		defer close(t.done)
		t.value, t.err = call()
	}()
	return t
}

// Done reports whether the call has returned.
func (t *Task[T]) Done() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// Result returns what the call did, and blocks until it has.
func (t *Task[T]) Result() (T, error) {
	<-t.done
	return t.value, t.err
}
