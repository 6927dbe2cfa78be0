package indexeddb

import (
	"context"
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/hinterland/hinterland/internal/browser"
	"github.com/hinterland/hinterland/store"
)

// lockWait is how long a page that has just been reloaded is given to let go.
const lockWait = time.Second

// lock takes a profile's Web Lock, which the browser releases if the tab dies.
func lock(ctx context.Context, name string) (unlock func(), err error) {
	locks := js.Global().Get("navigator").Get("locks")
	if !locks.Truthy() {
		return nil, errors.New("a browser can save only on a page that comes over HTTPS, or from localhost")
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// The lock is held until the promise that the callback returns is resolved.
	held := js.Global().Get("Promise").Call("withResolvers")
	outcome := make(chan error, 2)
	granted := js.FuncOf(func(js.Value, []js.Value) any {
		outcome <- nil
		return held.Get("promise")
	})
	defer granted.Release()
	giveUp := js.Global().Get("AbortSignal").Call("timeout", lockWait.Milliseconds())
	go func() {
		_, err := browser.Await(context.WithoutCancel(ctx), locks, "request", namePrefix+name, map[string]any{"signal": giveUp}, granted)
		outcome <- err
	}()
	switch err := <-outcome; {
	case err == nil:
		return func() { held.Call("resolve") }, nil
	case giveUp.Get("aborted").Bool():
		return nil, fmt.Errorf("%w; close the other tab that has it open", store.ErrLocked)
	default:
		return nil, err
	}
}
